"""Whether the model does any better than chance. One that does not treats every group alike, and helps nobody."""

from collections.abc import Callable, Iterator

import numpy as np

from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import Measured, measure
from realgap.analysis.metric_choice import choose_metrics
from realgap.analysis.model import Model
from realgap.analysis.settings import Settings
from realgap.analysis.tables import limits
from realgap.metrics import ANY_METRIC
from realgap.notes import Note
from realgap.stats.arrays import Floats
from realgap.stats.contrasts import level
from realgap.stats.sample import WHOLE

NO_SKILL = ("no-better-than-chance", "backward-scores")
"""The codes of the notes that say so."""
_NEXT_TO_CHANCE = 0.02
"""An AUC within this of 0.5 is chance for any use, however many rows show it."""
_PROMISING_AUC, _PROMISING_ODDS = 0.6, 2.0
"""A model that seems this good is not called chance merely because its rows are few. The two are about equal."""
_BACKWARD = "Check that the scores or flags point towards the positive label, and which value --positive names."


def about_chance(model: Model, measured: Measured, confidence_level: float) -> Iterator[Note]:
    def overall(name: str) -> Floats:
        """A metric's estimate and limits, whether or not it was audited."""
        if (place := measured.place_of(name)) is None:
            metric, *_ = choose_metrics(model, Settings(metrics=(ANY_METRIC[name],)))
            own = measure(model.sample, Grouping([], []), [metric.at(model.rule)]).estimates[[WHOLE], 0]
        else:
            own = measured.estimates[[WHOLE], place]
        return limits(level(own), confidence_level)[:, 0]

    rows = model.predictions
    if rows.outcome == "multiclass":
        yield from _by_classes(model, measured, overall)
    elif rows.outcome == "continuous":
        yield from _by_errors(overall("rmse")[0], float(np.cov(rows.label, aweights=rows.weight, ddof=0)) ** 0.5)
    if not measured.label_weights[WHOLE].all():
        return
    cells = measured.cells(model.rule)[WHOLE]
    tp, fp, fn, tn = cells / cells.sum()
    ranked, flags_promise = model.predictions.kind == "score", tp * tn > _PROMISING_ODDS * fp * fn
    if measured.place_of("auc") is not None or (ranked and not flags_promise):
        yield from _by_ranking(*overall("auc"))
    if not flags_promise and tp + fp and fn + tn and (not ranked or model.predictions.decisions is not None):
        yield from _by_flags(overall("tpr"), overall("fpr"))


def _by_ranking(auc: float, low: float, high: float) -> Iterator[Note]:
    seen = f"The overall AUC is {auc:.2f} ({low:.2f} to {high:.2f}), where chance gives 0.50."
    if high < 0.5 - _NEXT_TO_CHANCE:
        yield Note("backward-scores", f"The model is worse than chance. {seen} {_BACKWARD}")
    elif low < 0.5 + _NEXT_TO_CHANCE and auc < _PROMISING_AUC:
        yield _no_better(seen, barely=low > 0.5)


def _by_flags(among_positives: Floats, among_negatives: Floats) -> Iterator[Note]:
    (tpr, tpr_low, tpr_high), (fpr, fpr_low, fpr_high) = among_positives, among_negatives
    seen = f"It flags {tpr:.0%} of the positive cases and {fpr:.0%} of the negative ones."
    if tpr_high < fpr_low:
        yield Note("backward-scores", f"The model is worse than chance. {seen} {_BACKWARD}")
    elif tpr_low <= fpr_high:
        yield _no_better(seen)


def _by_classes(model: Model, measured: Measured, overall: Callable[[str], Floats]) -> Iterator[Note]:
    """A model may always predict the commonest class, and yet rank the others well."""
    rows = model.predictions
    sizes = np.bincount(rows.label, rows.weight)
    shares, (accuracy, low, high) = sizes[sizes > 0] / sizes.sum(), overall("balanced_accuracy")
    chance = 1 / len(shares)
    if low > chance + _NEXT_TO_CHANCE / 2 or accuracy > chance + 0.1 or len(shares) < 2:
        return
    seen = f"Its balanced accuracy is {accuracy:.0%}, where chance gives {chance:.0%}."
    if high < chance - _NEXT_TO_CHANCE:
        yield Note("backward-scores", f"The model is worse than chance. {seen} Check that the classes are in order.")
    elif measured.place_of("log_loss") is None or overall("log_loss")[2] >= -(shares @ np.log(shares)):
        yield _no_better(seen, barely=low > chance)


def _by_errors(rmse: float, spread: float) -> Iterator[Note]:
    if rmse > (1 - _NEXT_TO_CHANCE / 10) * spread > 0:
        yield _no_better("Its squared errors are as large as those of always forecasting the mean.")


def _no_better(seen: str, *, barely: bool = False) -> Note:
    verdict = "next to no better than chance" if barely else "no better than chance, as far as these rows show"
    return Note("no-better-than-chance", f"The model is {verdict}. {seen} Small gaps are then no sign of fairness.")
