"""Whether the model does any better than chance. One that does not treats every group alike, and helps nobody."""

from collections.abc import Iterator

import numpy as np

from realgap.analysis.measure import Measured, Sets, measure_overall
from realgap.metrics import METRICS
from realgap.notes import Note
from realgap.stats.intervals import side_interval
from realgap.stats.tally import Sample

NO_SKILL = ("no-better-than-chance", "backward-scores")
"""The codes of the notes that say so."""
_NEXT_TO_CHANCE = 0.02
"""An AUC within this of 0.5 is chance for any use, however many rows show it."""
_PROMISING_AUC, _PROMISING_ODDS = 0.6, 2.0
"""A model that seems this good is not called chance merely because its rows are few. The two are about equal."""
_BACKWARD = "Check that the scores or flags point towards the positive label, and which value --positive names."


def about_chance(sample: Sample, measured: Measured, *, ranked: bool) -> Iterator[Note]:
    """`ranked` is False for 0/1 predictions."""
    tp, fp, fn, tn = measured.overall.cells[0] / measured.overall.cells[0].sum()
    if not (tp + fn and fp + tn):
        return
    auc, flags_promise = METRICS["auc"], tp * tn > _PROMISING_ODDS * fp * fn
    if auc in measured.metrics:
        yield from _by_ranking(*_limits(measured.overall)[:, measured.metrics.index(auc)])
    elif ranked and not flags_promise:
        yield from _by_ranking(*_limits(measure_overall(sample, (auc,)))[:, 0])
    if not flags_promise and tp + fp and fn + tn and (not ranked or sample.decisions is not None):
        yield from _by_flags(sample)


def _limits(overall: Sets) -> np.ndarray:
    """The estimate, lower limit and upper limit of each metric."""
    sides = overall.sides[0]
    return np.array([sides.estimate, *side_interval(sides)])


def _by_ranking(auc: float, low: float, high: float) -> Iterator[Note]:
    seen = f"The overall AUC is {auc:.2f} ({low:.2f} to {high:.2f}), where chance gives 0.50."
    if high < 0.5 - _NEXT_TO_CHANCE:
        yield Note("backward-scores", f"The model is worse than chance. {seen} {_BACKWARD}")
    elif low < 0.5 + _NEXT_TO_CHANCE and auc < _PROMISING_AUC:
        yield _no_better(seen, barely=low > 0.5)


def _by_flags(sample: Sample) -> Iterator[Note]:
    rates = measure_overall(sample, (METRICS["tpr"], METRICS["fpr"]))
    (tpr, fpr), (tpr_low, fpr_low), (tpr_high, fpr_high) = _limits(rates)
    seen = f"It flags {tpr:.0%} of the positive cases and {fpr:.0%} of the negative ones."
    if tpr_high < fpr_low:
        yield Note("backward-scores", f"The model is worse than chance. {seen} {_BACKWARD}")
    elif tpr_low <= fpr_high:
        yield _no_better(seen)


def _no_better(seen: str, *, barely: bool = False) -> Note:
    verdict = "next to no better than chance" if barely else "no better than chance, as far as these rows show"
    return Note("no-better-than-chance", f"The model is {verdict}. {seen} Small gaps are then no sign of fairness.")
