"""Measure the whole test set, each group and each group's reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from realgap.analysis.grouping import Grouping
from realgap.limits import check_size
from realgap.metrics import Metric
from realgap.metrics.classification import BASE_RATE
from realgap.metrics.formulas import CONCORDANCE, Confusion, Flagged, Formula, Terms
from realgap.metrics.rules import Rule, TopShare
from realgap.options.amounts import given_tolerance
from realgap.stats.across_metrics import MetricCovariance, joint_products
from realgap.stats.arrays import Floats, Ints, divide
from realgap.stats.contrasts import Contrast, gap, gap_failures
from realgap.stats.estimate import Estimate, estimate
from realgap.stats.inference import Hypotheses
from realgap.stats.moments import Moments, moments
from realgap.stats.multiplicity import Subjects, correlations
from realgap.stats.sample import WHOLE, Sample
from realgap.stats.sums.domains import domain_totals, sum_domains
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
    sums: Mapping[Terms, SufficientStatistics]
    influence_on_terms: Floats
    """Domains × metrics × each one's own terms."""

    @classmethod
    def of(
        cls, sample: Sample, grouping: Grouping, metrics: Sequence[Metric], sums: Mapping[Terms, SufficientStatistics]
    ) -> Self:
        near_cut = {terms: _near_cut(sample, grouping, terms) for terms in sums}
        columns = [
            moments(each, sums[each.formula.terms], near_cut[each.formula.terms]) for each in metrics or [BASE_RATE]
        ]
        found, first = Moments.column_stack(columns)[:, : len(metrics)], min(sums.items(), key=_has_view)[1]
        estimates = estimate(found, first)
        totals = {terms: each.mean for terms, each in sums.items()}
        return cls(
            sample, grouping, metrics, estimates, first.counts, first.label_weights, totals, sums, found.influence
        )

    @property
    def names(self) -> list[str]:
        return [metric.name for metric in self.metrics]

    def place_of(self, base: str) -> int | None:
        """Of the first metric that is the catalogue's of this name, and no single class's."""
        return next((m for m, each in enumerate(self.metrics) if each.base == base and each.of_class is None), None)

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

    def cells_at(self, metric: Metric, rule: Rule | None) -> Floats:
        """The confusion table at a metric's own threshold, or else under the rule."""
        terms = metric.formula.terms
        return self.cells(terms.rule if metric.threshold is not None and isinstance(terms, Flagged) else rule)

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

    def by_attribute_and_metric(self, group: Ints, metric: Ints) -> tuple[Ints, Ints]:
        """Of rows with these groups and metrics: the first of each attribute and metric, and each row's set."""
        attribute = np.repeat(np.arange(len(self.grouping.by_attribute)), [*map(len, self.grouping.by_attribute)])
        _, first, sets = np.unique(
            attribute[group] * len(self.metrics) + metric, return_index=True, return_inverse=True
        )
        return first, sets

    @property
    def group_rows(self) -> tuple[Ints, Ints]:
        return self.table_rows(np.arange(len(self.grouping.group)))

    @cached_property
    def gap_rows(self) -> tuple[Ints, Ints]:
        return self.table_rows(np.flatnonzero(self.grouping.compared))

    @property
    def gap_domains(self) -> Ints:
        """For the `gap_rows`: the domains of the groups, and those of their references."""
        return self.compared_domains.repeat(len(self.metrics), axis=1)

    @cached_property
    def gap_sides(self) -> tuple[Estimate, Estimate]:
        return self.groups[self.gap_rows], self.references[self.gap_rows]

    @cached_property
    def gaps(self) -> Contrast:
        return gap(*self.gap_sides)

    def gap_hypotheses(self, given: Mapping[str | None, float]) -> Hypotheses:
        """For the `gap_rows`, with the tolerances that the user has `given`."""
        (group, metric), (own, other) = self.gap_rows, self.gap_sides
        tolerances = self.tolerances(metric, given, own.value, other.value)
        tests = self.tests(self.grouping.pair[group], metric)
        return Hypotheses(self.gaps, tolerances, tests, gap_failures(own, other), self.gap_subjects)

    @cached_property
    def gap_subjects(self) -> Subjects:
        domains = self.compared_domains
        return Subjects(self.cases[domains].min(axis=0), correlations(self.covariance.of_gaps(*domains)))

    @property
    def compared_domains(self) -> Ints:
        """Those of the compared groups, and those of their references."""
        return np.array([self.grouping.domain, self.grouping.reference_domain])[:, self.grouping.compared]

    @cached_property
    def cases(self) -> Floats:
        """Each domain's fewest rows that a metric rests on, as far as the labels tell."""
        by_label = [formula.cases @ formula.terms.complete(np.eye(2) / 2, np.eye(2)) > 0 for formula in self._formulas]
        own = (self.sums[formula.terms].counts @ each.T for formula, each in zip(self._formulas, by_label, strict=True))
        counts = np.column_stack([self.n, *own])
        return np.asarray(np.where(counts > 0, counts, np.inf).min(axis=1))

    @cached_property
    def influence(self) -> Floats:
        """Domains × metrics × kinds of terms × terms."""
        has_kind = np.array([[formula.terms == terms for terms in self.sums] for formula in self._formulas])
        return np.asarray(np.nan_to_num(self.influence_on_terms[:, :, None] * has_kind.reshape(-1, len(self.sums), 1)))

    @property
    def covariance(self) -> MetricCovariance:
        sums = list(self.sums.values())
        rankings = [number for number, terms in enumerate(self.sums) if terms == CONCORDANCE.terms]
        between = {(i, j): each.ranking_products for i in rankings for j, each in enumerate(sums) if i != j}
        products = joint_products([each.products for each in sums], between)
        return MetricCovariance.of(self.influence, products, self.estimates.per_seed)

    @property
    def _formulas(self) -> list[Formula]:
        return [metric.formula for metric in self.metrics]

    def tolerances(self, metric: Ints, given: Mapping[str | None, float], *values: Floats) -> Floats:
        """For differences between these values of these metrics."""
        return tolerances(self.metrics, metric, given, *values)

    def tests(self, subject: Ints, metric: Ints) -> Ints:
        """A number for each test of a metric on something numbered. Mirror images share one."""
        names = [each.mirror_of or each.name for each in self.metrics]
        return np.asarray(subject * len(names) + np.array([names.index(name) for name in names], int)[metric])


def measure(sample: Sample, grouping: Grouping, metrics: Sequence[Metric]) -> Measured:
    """Metrics that share their terms, as the rates at one threshold do, share a pass over the scores."""
    check_domains(sample, grouping)
    metrics = as_needed(sample, metrics)
    return Measured.of(sample, grouping, metrics, sum_domains(sample, grouping.divisions, terms_of(metrics)))


def as_needed(sample: Sample, metrics: Sequence[Metric]) -> Sequence[Metric]:
    """Who is flagged is known even where the outcome is censored."""
    return (
        [each if each.needs_label else each.seen_as("uncensored") for each in metrics] if sample.follow_up else metrics
    )


def _has_view(item: tuple[Terms, SufficientStatistics]) -> bool:
    return item[0].view is not None


def tolerances(metrics: Sequence[Metric], metric: Ints, given: Mapping[str | None, float], *values: Floats) -> Floats:
    found = np.empty(len(metric))
    for number, each in enumerate(metrics):
        own = metric == number
        found[own] = given_tolerance(each, given) or each.scale.default_tolerance(*(value[own] for value in values))
    return found


def terms_of(metrics: Sequence[Metric]) -> list[Terms]:
    """If no metric sees the rows as they are, there are still rows and outcomes to count."""
    terms = [each.formula.terms for each in metrics]
    return list(dict.fromkeys([*terms, BASE_RATE.formula.terms] if all(each.view for each in terms) else terms))


def _near_cut(sample: Sample, grouping: Grouping, terms: Terms) -> Floats | None:
    """Where the rows set their own threshold: the weight of each domain's positives and negatives that lie near it."""
    if not (isinstance(terms, Confusion) and isinstance(terms.rule, TopShare)):
        return None
    near = sum(
        terms.rule.near(sample.scores[[seed]], np.array([seed]))[0].astype(np.int32) for seed in sample.seed_index
    )
    return domain_totals(grouping.divisions, np.stack([sample.label, ~sample.label]) * (near * sample.relative_weight))


def check_domains(sample: Sample, grouping: Grouping) -> None:
    check_size("The input", "groups × seeds", len(grouping.group) * len(sample.seed_index), "Take fewer of either.")
