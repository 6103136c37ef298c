"""From `Predictions` to what the statistics take: independent seeds and a rule for flagging."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from realgap.analysis.probabilities import certainty
from realgap.analysis.settings import Settings
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.metrics.rules import Cut, Rule, Threshold, recorded
from realgap.stats.arrays import Ints
from realgap.stats.sample import Sample
from realgap.stats.seed_checks import count_distinct, first_alike
from realgap.stats.thresholds import top_share

OUTCOMES = {
    "binary": "a yes or no",
    "multiclass": "an outcome of several classes",
    "continuous": "a forecast of a number",
    "value": "a value for each row",
}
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
    more_cuts: tuple[float, ...] = ()
    """The thresholds after the first, if there are several."""

    @classmethod
    def of(cls, predictions: Predictions, settings: Settings) -> Self:
        wanted = predictions.outcome == "multiclass" or any(metric.needs_risks for metric in settings.metrics)
        top, cuts = certainty(predictions, asked=True) if wanted else None, _thresholds(predictions, settings)
        return cls(predictions, _counted_seeds(predictions), cuts, top, settings.thresholds[1:])

    @cached_property
    def sample(self) -> Sample:
        rows = self.predictions
        has_truth, seen = rows.outcome in ("multiclass", "continuous"), rows.follow_up
        return Sample(
            rows.scores,
            np.zeros(len(rows.label), bool) if has_truth else rows.label,
            rows.weight,
            rows.cluster,
            self.seeds,
            self.certainty or 1.0,
            truth=rows.label if has_truth else rows.per,
            class_scores=rows.class_scores,
            follow_up=seen and (seen.time.clip(max=seen.horizon), seen.censored(rows.label)),
        )

    @cached_property
    def rule(self) -> Rule | None:
        """None if there are only scores, and no row is flagged."""
        if self.predictions.decisions is not None:
            return recorded(self.predictions.decisions)
        return self.cuts

    @cached_property
    def rules(self) -> list[Rule]:
        """One for each threshold. They are made once, so that the rates at a threshold share a pass."""
        return [self.rule, *map(Threshold, self.more_cuts)] if self.rule else []

    @property
    def thresholds(self) -> Cut | None:
        return self.cuts.cut if self.cuts else None

    @property
    def seed_names(self) -> list[str]:
        return [self.predictions.seeds[seed] for seed in self.seeds]


def distinguishing_scores(predictions: Predictions) -> NDArray[Any]:
    """Seeds × rows. Models may differ in their scores for a class, and yet predict the same classes."""
    return predictions.scores if predictions.class_scores is None else predictions.class_scores[:, 0]


def _counted_seeds(predictions: Predictions) -> Ints:
    """The independent seeds, less copies, which would make the intervals too narrow."""
    seeds, scores = predictions.independent, distinguishing_scores(predictions)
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


def _thresholds(predictions: Predictions, settings: Settings) -> Threshold | None:
    n_seeds = len(predictions.scores)
    if predictions.outcome != "binary":
        if settings.threshold is not None or settings.flag_rate is not None:
            what = OUTCOMES[predictions.outcome]
            raise RealgapError(f"A --threshold or --flag-rate is for a yes or no, and this is {what}. Omit it.")
        return None
    if predictions.kind == "decision" or predictions.decisions is not None:
        if settings.threshold is not None or settings.flag_rate is not None:
            raise RealgapError("Predictions are already 0 or 1, so they take no --threshold or --flag-rate.")
        return Threshold(np.ones(n_seeds)) if predictions.kind == "decision" else None
    if settings.threshold is not None:
        return Threshold(np.full(n_seeds, settings.thresholds[0]))
    if settings.flag_rate is not None:
        return top_share(predictions.scores, settings.flag_rate, predictions.weight)
    return None if predictions.thresholds is None else Threshold(predictions.thresholds)
