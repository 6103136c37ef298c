"""Every seed's value of a metric, in groups or on any rows, and each row's influence on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from realgap.analysis.grouping import Grouping
from realgap.analysis.model import Model
from realgap.analysis.settings import Settings
from realgap.data.predictions import Attribute, Predictions
from realgap.metrics import Metric
from realgap.metrics.formulas import ClassAverage, Placements, Resampled
from realgap.stats.arrays import Bools, Floats, Ints, blocks
from realgap.stats.clusters import Clusters, effective_cases, kish_n
from realgap.stats.linearisation import evaluate, linearise
from realgap.stats.ranking import auc_influence, aucs_on
from realgap.stats.sample import WHOLE, Partition, Sample
from realgap.stats.sums.domains import sum_domains
from realgap.stats.sums.layout import Layout
from realgap.stats.sums.terms import prepare, within_domains

_BLOCK = 2**17
"""The scores that are worked on at a time."""


@dataclass(frozen=True)
class Values:
    """A metric on one set of rows. NaN is undefined."""

    overall: Floats
    groups: Floats
    """Groups × seeds."""
    counts: Ints
    """Groups × 2: positive and other rows."""
    cases: Floats
    """For each group and then for all rows: how many rows the metric rests on, such as the positives for a recall."""
    rarest: Floats
    """For the same: how many rows the rarest label there has. For a number, that is all of them."""

    @cached_property
    def differences(self) -> Floats:
        return self.groups - self.overall

    @cached_property
    def valued(self) -> Bools:
        """The seeds that have an overall value, as one that flags nobody has no PPV."""
        return ~np.isnan(self.overall)

    @cached_property
    def defined(self) -> Bools:
        """The groups that have a value under each of those seeds."""
        return np.asarray(~np.isnan(self.groups[:, self.valued]).any(axis=1) & self.valued.any())

    def mean_over(self, values: Floats, scope: Bools) -> Floats:
        """Each seed's mean over the groups of a scope that are `defined`, if two or more are."""
        chosen = values[scope & self.defined]
        return chosen.mean(axis=0) if len(chosen) > 1 else np.full(len(self.overall), np.nan)


def every_seed(predictions: Predictions, metric: Metric) -> Model:
    """An audit leaves out copies, and a grid's seeds off the diagonal."""
    return replace(Model.of(predictions, Settings(metrics=(metric,))), seeds=np.arange(len(predictions.seeds)))


def seed_values(model: Model, metric: Metric, attributes: Sequence[Attribute]) -> Values:
    """By the sums and the formula of an audit, less its variances."""
    grouping, formula = Grouping(attributes, [0] * len(attributes)), metric.at(model.rule).formula
    sample, domains = _for_values(model.sample, metric), np.append(grouping.domain, WHOLE)
    (sums,) = sum_domains(sample, grouping.divisions, [formula.terms]).values()
    values = evaluate(formula, sums.per_seed)
    if sample.weight is not None:
        (sums,) = sum_domains(replace(sample, weight=None), grouping.divisions, [formula.terms]).values()
    counts, rarest = sums.counts[domains], _rarest(model.predictions, attributes)
    cases = np.minimum((sums.mean[domains] @ formula.cases.T).min(axis=1), counts.sum(axis=1))
    if isinstance(formula.terms, ClassAverage):
        cases = np.minimum(cases, rarest)
    return Values(values[WHOLE], values[grouping.domain], counts[:-1], cases, rarest)


def values_on(sample: Sample, metric: Metric, seeds: Ints, lines: Ints) -> Floats:
    """Seeds × lines: the metric on each line of rows. The `lines` are each seed's own, or else the same for all."""
    terms, sample = metric.formula.terms, _for_values(sample, metric).seen_as(metric.formula.terms.view)
    n_lines, size = lines.shape[-2:]
    if isinstance(terms, Placements):
        if lines.ndim == 3:
            return aucs_on(sample, seeds.repeat(n_lines), lines.reshape(-1, size)).reshape(-1, n_lines)
        return np.array([aucs_on(sample, seeds, np.broadcast_to(line, (len(seeds), size))) for line in lines]).T
    if lines.ndim == 3:
        work = zip(seeds[:, None], lines, strict=True)
    else:
        work = ((block, lines) for block in blocks(seeds, _BLOCK // len(sample.label)))  # type: ignore[assignment]
    totals = [_terms(sample, metric, block, own)[0].sum(axis=-1).transpose(1, 2, 0) for block, own in work]
    return evaluate(metric.formula, np.concatenate(totals))


class Influence(NamedTuple):
    by_row: Floats
    """Sums × rows."""
    cases: float
    """The effective number of clusters that the metric rests on, or 0 if its resamples cannot be trusted."""


def influence_on(sample: Sample, metric: Metric, rows: Ints, coefficients: Floats) -> Influence:
    """Of each of these rows on sums over the sample's seeds of coefficient × the metric of these rows."""
    sample, n_seeds = sample.seen_as(metric.formula.terms.view), len(sample.seed_index)
    if isinstance(metric.formula.terms, Placements):
        return Influence(auc_influence(sample, rows, coefficients), effective_cases(sample, rows))
    total, case_weights, is_trusted = np.zeros((len(coefficients), len(rows))), 0.0, True
    for block in blocks(np.arange(n_seeds), _BLOCK // len(sample.label)):
        by_line, doubts = _terms(sample, metric, sample.seed_index[block], rows[None])
        terms = by_line[:, :, 0]
        slopes = linearise(metric, terms.sum(axis=-1).T).influence
        total += coefficients[:, block] @ np.einsum("st,tsr->sr", slopes, terms)
        case_weights += metric.formula.cases @ terms.sum(axis=1)
        is_trusted &= not doubts.any()
    cases = kish_n(Clusters.among(sample, rows).sum(np.asarray(case_weights))).min()
    return Influence(total, float(cases) if is_trusted else 0.0)


def _terms(sample: Sample, metric: Metric, seeds: Ints, lines: Ints) -> tuple[Floats, Ints]:
    """Terms × seeds × lines × rows, weighted; and any doubt about each line's resamples."""
    terms, rows, doubts = metric.formula.terms, lines.ravel(), np.zeros(len(lines), int)
    block, weight = prepare(sample, terms, seeds, rows, large=False), sample.relative_weight[rows]
    if (varying := block.values) is None:
        partition = Partition(np.arange(len(lines)).repeat(lines.shape[1]), len(lines))
        layout = Layout(partition, sample.label[rows], weight, None if sample.cluster is None else sample.cluster[rows])
        varying = within_domains(terms, block, layout, doubts)
    by_row = terms.complete(varying * weight, sample.label_weights(rows)[:, None])
    return by_row.reshape(-1, len(seeds), *lines.shape), doubts


def _for_values(sample: Sample, metric: Metric) -> Sample:
    """A value does not depend on the clusters. The user's function is not resampled if all rows are one cluster."""
    is_resampled = isinstance(metric.formula.terms, Resampled)
    return replace(sample, cluster=np.zeros(len(sample.label), np.int64) if is_resampled else None)


def _rarest(rows: Predictions, attributes: Sequence[Attribute]) -> Floats:
    label = rows.label.astype(np.intp) if rows.classes or rows.has_positives else np.zeros(len(rows.label), np.intp)
    n_labels = label.max() + 1
    tables = [np.bincount(each.codes * n_labels + label, minlength=len(each.groups) * n_labels) for each in attributes]
    sizes = np.concatenate([*tables, np.bincount(label)]).reshape(-1, n_labels)
    return np.asarray(np.where(sizes > 0, sizes, sizes.sum(axis=1, keepdims=True)).min(axis=1), float)
