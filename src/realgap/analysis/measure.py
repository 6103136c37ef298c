"""Measure the whole test set, each group and each group's reference."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from realgap.analysis.grouping import Grouping
from realgap.data.predictions import Attribute, Predictions
from realgap.limits import check_size
from realgap.metrics import Metric
from realgap.metrics.classification import BASE_RATE
from realgap.metrics.formulas import CONCORDANCE, Confusion, Terms
from realgap.metrics.rules import Rule
from realgap.stats.arrays import Floats, Ints, divide
from realgap.stats.contrasts import gap, gap_failures
from realgap.stats.estimate import Estimate, estimate
from realgap.stats.inference import Hypotheses
from realgap.stats.linearisation import evaluate
from realgap.stats.paired import PairedEstimate, PairedSums, pair, sum_pairs
from realgap.stats.sample import WHOLE, Sample
from realgap.stats.sums.domains import all_passes, sum_domains
from realgap.stats.sums.sufficient import SufficientStatistics


@dataclass(frozen=True, eq=False)
class Measured:
    """Some metrics on one sample. The arrays have an entry for each domain."""

    sample: Sample
    grouping: Grouping
    metrics: Sequence[Metric]
    estimates: Estimate
    """Domains × metrics."""
    counts: Ints
    """Positive and negative rows."""
    label_weights: Floats
    totals: dict[Terms, Floats]

    @classmethod
    def of(
        cls, sample: Sample, grouping: Grouping, metrics: Sequence[Metric], sums: Mapping[Terms, SufficientStatistics]
    ) -> Self:
        columns = [estimate(each, sums[each.formula.terms]) for each in metrics or [BASE_RATE]]
        estimates, (first, *_) = Estimate.column_stack(columns)[:, : len(metrics)], sums.values()
        totals = {terms: each.mean for terms, each in sums.items()}
        return cls(sample, grouping, metrics, estimates, first.counts, first.label_weights, totals)

    @property
    def names(self) -> list[str]:
        return [metric.name for metric in self.metrics]

    @cached_property
    def overall(self) -> Estimate:
        return self.estimates[WHOLE]

    @cached_property
    def groups(self) -> Estimate:
        return self.estimates[self.grouping.domain]

    @cached_property
    def references(self) -> Estimate:
        return self.estimates[self.grouping.reference_domain]

    @cached_property
    def n(self) -> Ints:
        return np.asarray(self.counts.sum(axis=1))

    @property
    def base_rate(self) -> Floats:
        return divide(self.label_weights[:, 0], self.label_weights.sum(axis=1))

    def cells(self, rule: Rule | None) -> Floats:
        """The confusion table under a rule: weighted, and averaged over seeds. NaN without one."""
        terms = Confusion(rule)
        if rule is None:
            return np.full((len(self.counts), 4), np.nan)
        if terms not in self.totals:
            self.totals[terms] = sum_domains(self.sample, self.grouping.divisions, [terms])[terms].mean
        return self.totals[terms] * (1.0 if self.sample.weight is None else self.sample.weight.max())

    def table_rows(self, groups: Sequence[int] | Ints) -> tuple[Ints, Ints]:
        """The group and the metric of each row, in a table that has every metric for these groups."""
        return np.repeat(groups, len(self.metrics)), np.tile(np.arange(len(self.metrics)), len(groups))

    @property
    def group_rows(self) -> tuple[Ints, Ints]:
        return self.table_rows(np.arange(len(self.grouping.group)))

    @cached_property
    def gap_rows(self) -> tuple[Ints, Ints]:
        return self.table_rows(np.flatnonzero(self.grouping.compared))

    @property
    def gap_domains(self) -> Ints:
        """For the `gap_rows`: the domains of the groups, and those of their references."""
        return np.array([self.grouping.domain, self.grouping.reference_domain])[:, self.gap_rows[0]]

    def gap_hypotheses(self, given: Mapping[str, float]) -> Hypotheses:
        """For the `gap_rows`, with the tolerances that the user has `given`."""
        group, metric = at = self.gap_rows
        own, other = self.groups[at], self.references[at]
        tolerances = self.tolerances(metric, given, own.value, other.value)
        tests = self.tests(self.grouping.pair[group], metric)
        return Hypotheses(gap(own, other), tolerances, tests, gap_failures(own, other))

    def tolerances(self, metric: Ints, given: Mapping[str, float], *values: Floats) -> Floats:
        """For differences between these values of these metrics."""
        tolerances = np.empty(len(metric))
        for number, each in enumerate(self.metrics):
            own = metric == number
            tolerances[own] = given.get(each.name) or each.scale.default_tolerance(*(value[own] for value in values))
        return tolerances

    def tests(self, subject: Ints, metric: Ints) -> Ints:
        """A number for each test of a metric on something numbered. Mirror images share one."""
        names = [each.mirror_of or each.name for each in self.metrics]
        return np.asarray(subject * len(names) + np.array([names.index(name) for name in names], int)[metric])


def measure(sample: Sample, grouping: Grouping, metrics: Sequence[Metric]) -> Measured:
    """Metrics that share their terms, as the rates at one threshold do, share a pass over the scores."""
    _check_size(sample, grouping)
    return Measured.of(sample, grouping, metrics, sum_domains(sample, grouping.divisions, _terms(metrics)))


def measure_paired(
    samples: Sequence[Sample], grouping: Grouping, metrics: Sequence[Sequence[Metric]]
) -> tuple[Measured, Measured, PairedEstimate]:
    """A baseline and a candidate on the same rows, each with the same metrics at its own threshold."""
    for sample in samples:
        _check_size(sample, grouping)
    passes = [all_passes(sample, grouping.divisions, _terms(own)) for sample, own in zip(samples, metrics, strict=True)]
    old_sums, new_sums, paired_sums = defaultdict(list), defaultdict(list), defaultdict(list)
    for before, after in zip(*passes, strict=True):
        old_sums[before.terms].append(before.sums)
        new_sums[after.terms].append(after.sums)
        for metric in metrics[0]:
            if metric.formula.terms == before.terms:
                paired_sums[metric].append(sum_pairs(metric, before, after))
    sums = [{terms: SufficientStatistics.concatenate(own[terms]) for terms in own} for own in (old_sums, new_sums)]
    old, new = (Measured.of(samples[side], grouping, metrics[side], sums[side]) for side in range(2))
    paired = []
    for m, metric in enumerate(metrics[0]):
        both, reference = PairedSums.concatenate(paired_sums[metric]), sums[0][metric.formula.terms].reference
        paired.append(pair(metric, old.estimates[:, m], new.estimates[:, m], both, reference))
    return old, new, PairedEstimate.column_stack(paired)


def seed_aucs(rows: Predictions, attributes: Sequence[Attribute]) -> tuple[Floats, Floats, Ints]:
    """Every seed's AUC overall and in each group, and those groups' positive and negative rows."""
    grouping = Grouping(attributes, [0] * len(attributes))
    (sums,) = sum_domains(
        Sample(rows.scores, rows.label, rows.weight), grouping.divisions, [CONCORDANCE.terms]
    ).values()
    aucs = evaluate(CONCORDANCE, sums.per_seed)
    return aucs[WHOLE], aucs[grouping.domain], sums.counts[grouping.domain]


def _terms(metrics: Sequence[Metric]) -> list[Terms]:
    """With no metric there are still rows to count."""
    return list(dict.fromkeys(each.formula.terms for each in metrics or [BASE_RATE]))


def _check_size(sample: Sample, grouping: Grouping) -> None:
    check_size("The input", "groups × seeds", len(grouping.group) * len(sample.seed_index), "Take fewer of either.")
