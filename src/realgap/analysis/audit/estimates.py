"""The tables of what was measured: overall, by group and by seed, and the noise floor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.measure import Measured
from realgap.analysis.schemas import empty_table
from realgap.analysis.tables import keys, limits, named, only, table, text, why_undefined
from realgap.metrics.formulas import CELLS
from realgap.stats.arrays import Bools, Ints
from realgap.stats.contrasts import level
from realgap.stats.noise import noise_floor
from realgap.stats.sample import WHOLE


def overall_table(source: Source) -> pl.DataFrame:
    measured = source.measured
    domain, metric = measured.table_rows([WHOLE])
    return table(metric=text(measured.names), n=measured.n[domain]).hstack(_estimates(source, domain, metric))


def group_table(source: Source) -> pl.DataFrame:
    group, metric = source.measured.group_rows
    return table(**keys(source.measured, group, metric)).hstack(
        _estimates(source, source.grouping.domain[group], metric)
    )


def _estimates(source: Source, domain: Ints, metric: Ints) -> pl.DataFrame:
    measured = source.measured
    estimate = measured.estimates[domain, metric]
    by_metric = np.array([measured.cells_at(each, source.model.rule) for each in measured.metrics])
    defined, cells = ~np.isnan(estimate.value), by_metric.reshape(-1, len(measured.n), len(CELLS))[metric, domain]
    outcomes = {"n_positive": measured.counts[domain, 0], "base_rate": measured.base_rate[domain]}
    return table(
        **outcomes | dict(zip(CELLS, cells.T, strict=True)) if source.predictions.has_positives else {},
        **named("estimate", limits(level(estimate), source.settings.confidence_level)),
        **only(defined, n_effective=estimate.rows.n_effective),
        reason=text(why_undefined([measured], [domain], metric)),
    )


def seed_table(measured: Measured, seeds: Sequence[str]) -> pl.DataFrame:
    values = measured.groups.per_seed
    gaps = np.where(measured.grouping.compared[:, None, None], values - measured.references.per_seed, np.nan)
    group, metric, seed = np.indices(values.shape).reshape(3, -1)
    names = {name: column for name, column in keys(measured, group, metric).items() if name != "n"}
    return table(**names, seed=text(seeds, seed), estimate=values.ravel(), gap=gaps.ravel())


def floor_table(measured: Measured, shown: Bools) -> pl.DataFrame:
    """Highest minus lowest known group, beside what equal groups of the same sizes would show."""
    grouping, estimates = measured.grouping, measured.groups
    rows: list[tuple[Any, ...]] = []
    for attribute, own in zip(grouping.attributes, grouping.by_attribute, strict=True):
        for m, metric in enumerate(measured.metrics):
            groups = own[(grouping.known & shown & ~np.isnan(estimates.value[:, m]))[own]]
            if len(groups) < 2 or not metric.is_out_of_one:  # the floor is drawn for proportions
                rows.append((attribute.name, metric.name, len(groups), None, None, None, None, None))
                continue
            values, sizes = (
                estimates.value[groups, m],
                estimates.kish_n[groups, m] / estimates.prior_dispersion[groups, m],
            )
            lowest, highest = (grouping.group[group] for group in groups[values.round(12).argsort()[[0, -1]]])
            floor = noise_floor(measured.estimates.value[WHOLE, m], sizes)
            rows.append((attribute.name, metric.name, len(groups), highest, lowest, float(np.ptp(values)), *floor))
    return pl.DataFrame(rows, empty_table("audit", "noise_floor").schema, orient="row")
