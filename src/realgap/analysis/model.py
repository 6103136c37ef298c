"""From `Predictions` to what the statistics take: independent seeds, a rule for flagging, and the metrics."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from realgap.analysis.probabilities import certainty
from realgap.analysis.settings import Settings
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.metrics import DEFAULT_METRICS, Metric
from realgap.metrics.rules import Cut, Rule, Threshold, recorded
from realgap.stats.arrays import Ints
from realgap.stats.sample import Sample
from realgap.stats.seed_checks import count_distinct, first_alike
from realgap.stats.thresholds import top_share

_FEW_VALUES = 10
"""Trainings can end alike on so few scores, as when they flag nobody. On more, one is a copy of the other."""


@dataclass(frozen=True, eq=False)
class Model:
    """One model, or one recipe's, as it is judged."""

    predictions: Predictions
    seeds: Ints
    """Those that count."""
    cuts: Threshold | None
    certainty: float | None = None
    """The score that means certain, if a metric that needs probabilities was asked for and the scores are such."""

    @classmethod
    def of(cls, predictions: Predictions, settings: Settings) -> Self:
        top = certainty(predictions, asked=True) if any(metric.needs_risks for metric in settings.metrics) else None
        return cls(predictions, _counted_seeds(predictions), _thresholds(predictions, settings), top)

    @cached_property
    def sample(self) -> Sample:
        rows = self.predictions
        return Sample(rows.scores, rows.label, rows.weight, rows.cluster, self.seeds, self.certainty or 1.0)

    @cached_property
    def rule(self) -> Rule | None:
        """None if there are only scores, and no row is flagged."""
        if self.predictions.decisions is not None:
            return recorded(self.predictions.decisions)
        return self.cuts

    @property
    def thresholds(self) -> Cut | None:
        return self.cuts.cut if self.cuts else None

    @property
    def seed_names(self) -> list[str]:
        return [self.predictions.seeds[seed] for seed in self.seeds]


def _counted_seeds(predictions: Predictions) -> Ints:
    """The independent seeds, less copies, which would make the intervals too narrow."""
    seeds, scores = predictions.independent, predictions.scores
    decisions = predictions.decisions
    if decisions is not None and count_distinct(decisions, seeds) > count_distinct(scores, seeds):
        return seeds
    repeats = first_alike(scores, seeds) != seeds
    if repeats[1:].all():
        return seeds[:1]
    if predictions.pairs is not None:  # a sweep did train each
        return seeds
    copies = [seed for seed in seeds[repeats] if len(np.unique(scores[seed])) > _FEW_VALUES]
    return np.setdiff1d(seeds, copies).astype(seeds.dtype)


def choose_metrics(model: Model, settings: Settings) -> tuple[Metric, ...]:
    """The metrics asked for, or all of the default set that these predictions allow."""

    def obstacle(metric: Metric) -> str | None:
        if metric.needs_label and not model.predictions.labelled:
            return "a --label"
        if metric.needs_flags and model.rule is None:
            return "a --threshold or a --flag-rate. There is no default threshold"
        if metric.needs_risks and model.certainty is None:
            return "probabilities, from 0 to 1 or as percentages. Deciles, points, log odds and 0/1 decisions are none"
        if not metric.needs_flags and model.predictions.kind != "score":
            return "scores to rank, and these predictions are only 0 or 1"
        return None

    for metric in settings.metrics:
        if need := obstacle(metric):
            raise RealgapError(f"--metric {metric.name} needs {need}.")
    metrics = settings.metrics or tuple(metric for metric in DEFAULT_METRICS if not obstacle(metric))
    if not metrics and settings.tolerances:
        raise RealgapError(
            "--tolerance is for gaps, and scores have none without a --label, --threshold or --flag-rate."
        )
    return metrics


def _thresholds(predictions: Predictions, settings: Settings) -> Threshold | None:
    n_seeds = len(predictions.scores)
    if predictions.kind == "decision" or predictions.decisions is not None:
        if settings.threshold is not None or settings.flag_rate is not None:
            raise RealgapError("Predictions are already 0 or 1, so they take no --threshold or --flag-rate.")
        return Threshold(np.ones(n_seeds)) if predictions.kind == "decision" else None
    if settings.threshold is not None:
        return Threshold(np.full(n_seeds, float(settings.threshold)))
    if settings.flag_rate is not None:
        return top_share(predictions.scores, settings.flag_rate, predictions.weight)
    return None if predictions.thresholds is None else Threshold(predictions.thresholds)
