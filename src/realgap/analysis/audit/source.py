"""What an audit keeps, so that its further analyses can be worked out when they are asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from realgap.analysis.measure import Measured, measure, measure_rules
from realgap.analysis.settings import Settings
from realgap.data.predictions import Attribute, Predictions
from realgap.metrics import BASE_RATE, METRICS, Metric
from realgap.stats.arrays import Bools, Floats, divide
from realgap.stats.tally import Rule, Sample
from realgap.stats.thresholds import above_median

SMALLEST_GROUP = 11
BINS = 10
QUANTILES = np.array([1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 85, 90, 95, 97.5, 99]) / 100
RATES = (BASE_RATE, *(METRICS[name] for name in ("selection_rate", "fpr", "fnr", "ppv", "npv")))


@dataclass(frozen=True, eq=False)
class Source:
    predictions: Predictions
    sample: Sample
    attributes: list[Attribute]
    references: list[int]
    measured: Measured
    settings: Settings
    withhold_below: int = 0
    """Groups with fewer rows than this must leave no trace in other groups' figures."""
    real: "Source | None" = None
    """For a decoy, the source whose thresholds it keeps."""

    @property
    def sizes(self) -> np.ndarray:
        return np.asarray(self.measured.groups.counts.sum(axis=1))

    @property
    def flagged(self) -> bool:
        return self.sample.flagged

    @property
    def can_lead(self) -> Bools:
        """The groups that may set a standard for others, as the most selected or the least precise."""
        return self.measured.known & (self.sizes >= max(SMALLEST_GROUP, self.withhold_below))

    @cached_property
    def has_probabilities(self) -> bool:
        scores = self.sample.scores
        in_range = self.predictions.labelled and scores.min() >= 0 and scores.max() <= 1
        return bool(in_range and any(((row > 0) & (row < 1)).any() for row in scores))

    @cached_property
    def medians(self) -> Floats:
        """For each seed, the threshold that flags the scores above its median."""
        return self.real.medians if self.real else above_median(self.sample.scores, self.sample.weight)

    @cached_property
    def rates(self) -> Measured:
        """Every group's `RATES`, whichever metrics were audited."""
        return measure(self.sample, self.attributes, self.largest, RATES)

    @property
    def largest(self) -> list[int]:
        """References for when none is needed. Unlike the rest, they cost no pass of their own."""
        return [max(reference, 0) for reference in self.references]

    def under(self, rules: list[Rule], *metrics: Metric, references: list[int] | None = None) -> list[Measured]:
        return measure_rules(self.sample, self.attributes, references or self.largest, metrics, rules)

    @cached_property
    def cuts(self) -> Floats:
        """The thresholds of the curves."""
        return self.real.cuts if self.real else _cuts(self._pool, QUANTILES)

    @cached_property
    def deciles(self) -> Floats:
        """Those of the `cuts` that are nearest to the scores' deciles, or all if there are no more."""
        if self.real:
            return self.real.deciles
        if len(self.cuts) <= BINS:
            return self.cuts
        exact = np.quantile(self._pool, np.arange(1, BINS) / BINS, method="lower")
        return np.unique(self.cuts[abs(self.cuts - exact[:, None]).argmin(axis=1)])

    @property
    def _pool(self) -> Floats:
        scores = self.sample.scores
        return np.concatenate([scores[seed] for seed in self.sample.seed_index[: max(1, 2**21 // scores.shape[1])]])

    def by_bin(self, edges: Floats) -> tuple[Floats, Floats]:
        """Groups × bins: the rows in each, averaged over seeds, and their mean score."""
        sample, n_bins = self.sample, len(edges) + 1
        weight = np.ones(len(sample.label)) if sample.weight is None else sample.weight / sample.weight.max()
        sums = [np.zeros((3, len(attribute.groups) * n_bins)) for attribute in self.attributes]
        for seed in sample.seed_index:
            scores = sample.scores[seed]
            bins = edges.astype(scores.dtype).searchsorted(scores, side="right")
            for attribute, total in zip(self.attributes, sums, strict=True):
                cell = attribute.codes * n_bins + bins
                total += [np.bincount(cell, each, total.shape[1]) for each in (None, weight, weight * scores)]
        counts, weights, weighted = np.hstack(sums).reshape(3, -1, n_bins)
        return counts / len(sample.seed_index), divide(weighted, weights)


def _cuts(scores: Floats, quantiles: Floats) -> Floats:
    """Scores at about these quantiles, or every distinct score if there are as few.

    They are rounded as far as keeps them apart, so that none is one row's own score.
    """
    distinct = np.unique(scores)
    if len(distinct) <= len(quantiles) + 1:
        return np.array([float(str(value)) for value in distinct])
    exact = np.unique(np.quantile(scores, quantiles, method="lower")).astype(np.float64)
    for digits in range(2, 17):
        rounded = np.array([float(f"{value:.{digits}g}") for value in exact])
        if len(exact) < 2 or abs(rounded - exact).max() == 0 or (abs(rounded - exact) < np.gradient(exact) / 8).all():
            break
    return np.unique(rounded)
