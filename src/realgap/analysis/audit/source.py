"""What an audit keeps, so that its further analyses can be worked out when they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from realgap.analysis.disclosure.small_groups import people_of, too_small
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import Measured, measure
from realgap.analysis.model import Model
from realgap.analysis.probabilities import certainty
from realgap.analysis.settings import Settings
from realgap.analysis.tables import limits
from realgap.data.predictions import Predictions
from realgap.metrics import METRICS, Metric
from realgap.metrics.classification import BASE_RATE
from realgap.metrics.rules import Threshold
from realgap.stats.arrays import Bools, Floats, Ints, divide
from realgap.stats.contrasts import level
from realgap.stats.thresholds import above_median

SMALLEST_GROUP = 11
BINS = 10
QUANTILES = np.array([1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 85, 90, 95, 97.5, 99]) / 100
_RISKS = np.array([1, 2, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 60, 70, 80, 90]) / 100
RATES = (BASE_RATE, *(METRICS[name] for name in ("fpr", "fnr", "ppv", "npv")))


@dataclass(frozen=True, eq=False)
class Source:
    model: Model
    measured: Measured
    settings: Settings
    chosen: Sequence[Metric]
    """The metrics, before they were given the model's rule."""
    withhold_below: int = 0
    """Groups with fewer rows or people than this must leave no trace in other groups' figures."""
    real: "Source | None" = None
    """For a decoy, the source whose thresholds it keeps."""

    @property
    def predictions(self) -> Predictions:
        return self.model.predictions

    @property
    def grouping(self) -> Grouping:
        return self.measured.grouping

    @property
    def sizes(self) -> Ints:
        return self.measured.n[self.grouping.domain]

    @cached_property
    def people(self) -> Ints | None:
        return people_of(self.predictions)

    @cached_property
    def shown(self) -> Bools:
        """The groups that are not withheld. A decoy's are the real ones."""
        if self.real:
            return self.real.shown
        return ~too_small(self.grouping.attributes, self.people if self.withhold_below else None, self.withhold_below)

    @property
    def can_lead(self) -> Bools:
        """The groups that may set a standard for others, as the most selected or the least precise."""
        return np.asarray(self.grouping.known & self.shown & (self.sizes >= SMALLEST_GROUP))

    @property
    def has_scores(self) -> bool:
        """Whether a yes or no is scored, so that other thresholds can be tried."""
        return self.predictions.outcome == "binary" and self.predictions.kind == "score"

    @property
    def has_errors(self) -> bool:
        """Whether there are both decisions and outcomes to hold them against."""
        return self.model.rule is not None and self.predictions.labelled

    @cached_property
    def certainty(self) -> float | None:
        """The score that means certain, if the scores are probabilities."""
        if self.real:
            return self.real.certainty
        asked = any(metric.needs_risks for metric in self.settings.metrics)
        return certainty(self.predictions, asked=asked) if self.predictions.has_positives else None

    @cached_property
    def decision_cuts(self) -> Floats:
        """The thresholds of the decision curves, which are drawn where the net benefit is audited."""
        if self.measured.place_of("net_benefit") is None:
            return np.empty(0)
        return np.union1d((_RISKS * (self.certainty or 1)).round(10), self.settings.thresholds)

    def measure(self, metrics: Sequence[Metric], references: Sequence[int] | None = None) -> Measured:
        """Without `references`, each attribute gets one that, unlike the rest, costs nothing."""
        chosen = references or [max(reference, 0) for reference in self.grouping.references]
        return measure(self.model.sample, Grouping(self.grouping.attributes, chosen), metrics)

    def group_limits(self, measured: Measured) -> Floats:
        """The value and its limits × groups × metrics."""
        return limits(level(measured.groups), self.settings.confidence_level)

    @cached_property
    def rates(self) -> Measured:
        """Every group's `RATES`, whichever metrics were audited."""
        return self.measure([metric.at(self.model.rule) for metric in RATES])

    @cached_property
    def rate_limits(self) -> dict[str, Floats]:
        found = self.group_limits(self.rates)
        return {metric.name: found[..., m] for m, metric in enumerate(RATES)}

    @cached_property
    def above_median(self) -> Threshold:
        sample = self.model.sample
        return self.real.above_median if self.real else Threshold(above_median(sample.scores, sample.weight))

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
        scores = self.predictions.scores
        return np.concatenate([scores[seed] for seed in self.model.seeds[: max(1, 2**21 // scores.shape[1])]])

    def by_bin(self, edges: Floats) -> tuple[Floats, Floats]:
        """Groups × bins: the rows in each, averaged over seeds, and their mean score."""
        sample, attributes, n_bins = self.model.sample, self.grouping.attributes, len(edges) + 1
        weight = sample.relative_weight
        sums = [np.zeros((3, len(attribute.groups) * n_bins)) for attribute in attributes]
        for seed in sample.seed_index:
            scores = sample.scores[seed]
            bins = edges.astype(scores.dtype).searchsorted(scores, side="right")
            for attribute, total in zip(attributes, sums, strict=True):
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
