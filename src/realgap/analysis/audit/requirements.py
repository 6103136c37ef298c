"""Levels that every known group must be shown to reach.

A requirement is met only if each group's own interval clears it, which needs no correction (an intersection-union
test). To say that some group misses it is a search among groups, and is corrected as in `stats.extremes`.
"""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from realgap.analysis.audit import impact
from realgap.analysis.audit.source import Source
from realgap.analysis.measure import Measured
from realgap.analysis.metric_choice import choose_metrics
from realgap.analysis.model import Model
from realgap.analysis.probabilities import certainty
from realgap.analysis.references import excluded_groups
from realgap.analysis.tables import first_that_holds, group_keys, limits, named, table, text, whole, why_undefined
from realgap.errors import RealgapError
from realgap.metrics import ANY_METRIC, Metric
from realgap.metrics.names import metric_key, split_name
from realgap.options.amounts import IMPACT_RATIO, Requirement, names_for
from realgap.stats.arrays import Bools, Floats
from realgap.stats.contrasts import gap_failures, level, level_failures
from realgap.stats.failures import Failures
from realgap.stats.intervals import significance_level
from realgap.wording import listing


def requirements(source: Source) -> pl.DataFrame:
    """A row for each requirement, each of its classes or thresholds, and each known group that is not excluded."""
    required = source.settings.require
    excluded, _ = excluded_groups((source.real or source).grouping.attributes, source.settings.exclude)
    judged = source.grouping.known & ~excluded
    tables = []
    for each in required:
        if each.metric == IMPACT_RATIO:
            tables.append(_of_impact(source, each, judged))
        else:
            model, metrics = required_metrics(source, each)
            audited = all(any(metric is other for other in source.chosen) for metric in metrics)
            measured = (
                source.measured
                if audited
                else replace(source, model=model).measure([m.at(model.rule) for m in metrics])
            )
            tables += [_of_level(source, each, judged, measured, metric.name, len(metrics)) for metric in metrics]
    return pl.concat(tables).filter(np.tile(judged, len(tables)))


def _of_level(
    source: Source, required: Requirement, judged: Bools, measured: Measured, name: str, n_metrics: int
) -> pl.DataFrame:
    metric, confidence_level = measured.names.index(name), source.settings.confidence_level
    estimate = measured.groups[:, metric]
    values, defined = level(estimate), ~np.isnan(estimate.value)
    searched = [
        values[own].interval(1 - (1 - confidence_level) / max(n_metrics * (judged & defined)[own].sum(), 1))
        for own in source.grouping.by_attribute
    ]
    at_best = np.hstack(searched)[0 if required.is_ceiling else 1]
    reasons = why_undefined([measured], [measured.grouping.domain], np.full(len(judged), metric))
    room, figures = abs(estimate.value - required.level), limits(values, confidence_level)
    return _judged(source, required, figures, at_best, level_failures(estimate), room).with_columns(
        metric=pl.lit(name),
        reason=text(reasons),
        n_seeds_missing=(~required.holds(estimate.per_seed) & ~np.isnan(estimate.per_seed)).sum(axis=1),
    )


def required_metrics(source: Source, required: Requirement) -> tuple[Model, list[Metric]]:
    """One that is not audited is measured for the gate alone, and adds nothing to the family of tests."""
    key, model, candidates = metric_key(required.metric), source.model, source.chosen
    if not any(key in names_for(each) for each in candidates) and (asked := ANY_METRIC.get(split_name(key)[0])):
        settings = replace(source.settings, metrics=(asked,), tolerance=None)
        if asked.needs_risks:  # how the scores are read can depend on the metrics that are asked for
            model = replace(model, certainty=certainty(source.predictions, asked=True))
        try:
            candidates = choose_metrics(model, settings)
        except RealgapError as error:
            message = re.sub(r"^--metric \S+", lambda _: f'--require "{required}"', error.on_command_line)
            raise RealgapError(message) from None
    if not (metrics := [each for each in candidates if key in names_for(each)]):
        raise RealgapError(f'--require "{required}" fits none of {listing([each.name for each in candidates], 12)}.')
    required.check_level(metrics[0])
    return model, metrics


def _of_impact(source: Source, required: Requirement, judged: Bools) -> pl.DataFrame:
    """On the decisions, if there are any."""
    if source.predictions.outcome != "binary":
        raise RealgapError(f'"{required}" is about who is selected, so it needs predictions of a yes or no.')
    for attribute in source.grouping.attributes:
        if sum(attribute.known) < 2:
            raise RealgapError(f'"{attribute.name}" has one known group only, so "{required}" would check nothing.')
    found = impact.ratios(source, next(iter(impact.good_outcomes(source).values())))
    own, most = found.measured.groups[:, 0], found.measured.groups[found.most_selected, 0]
    room = own.value - required.level * most.value
    rows = _judged(source, required, found.limits, found.limits[2], gap_failures(own, most), room)
    lacking = {"no rows": np.isnan(own.value), "no large group gets the good outcome": np.isnan(found.limits[0])}
    return rows.with_columns(reason=text(first_that_holds(lacking)), n_seeds_missing=pl.lit(None, pl.Int64))


def _judged(
    source: Source, required: Requirement, figures: Floats, at_best: Floats, failures: Failures, room: Floats
) -> pl.DataFrame:
    alpha, met = significance_level(source.settings.confidence_level), required.holds(figures[1 + required.is_ceiling])
    missed = ~required.holds(at_best) & ~np.isnan(at_best)
    cases = {"undefined": np.isnan(figures[0]), "met": met, "missed": missed}
    return table(
        requirement=text([str(required)] * len(met)),
        **group_keys(source.measured),
        metric=text([required.metric] * len(met)),
        **named("estimate", np.where(np.isfinite(figures), figures, np.nan)),
        verdict=text(first_that_holds(cases, "inconclusive")),
        scope=text(np.where(met, failures.scope(room, alpha), np.array(None))),
        seeds_for_recipe=whole(np.where(met, failures.seeds_for_recipe(room, alpha), np.nan)),
    )
