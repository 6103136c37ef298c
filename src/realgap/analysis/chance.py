"""Whether the model does any better than chance. One that does not treats every group alike, and helps nobody."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import Measured, measure
from realgap.analysis.metric_choice import choose_metrics
from realgap.analysis.model import Model
from realgap.analysis.settings import Settings
from realgap.analysis.tables import limits
from realgap.metrics import ANY_METRIC
from realgap.metrics.classification import treating_all
from realgap.metrics.formulas import Benefits, ClassAverage, first_over_second
from realgap.metrics.multiclass import MULTICLASS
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
CASES_OF_A_CLASS = 11
"""A class with fewer rows says nothing of the model's skill."""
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
        yield from _by_classes(model, measured, overall, confidence_level)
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


def _by_classes(
    model: Model, measured: Measured, overall: Callable[[str], Floats], confidence_level: float
) -> Iterator[Note]:
    """A model may always predict the commonest class, and yet rank the others well."""
    rows = model.predictions
    sizes = np.bincount(rows.label, rows.weight)
    shares = sizes[sizes > 0] / sizes.sum()
    counted = np.bincount(rows.label, minlength=len(rows.classes)) >= CASES_OF_A_CLASS
    if counted.sum() < 2:
        return
    if counted.sum() == len(shares):
        accuracy, low, high = overall("balanced_accuracy")
    else:
        formula = first_over_second(ClassAverage("recall", tuple(counted.tolist())))
        of_common = measure(model.sample, Grouping([], []), [replace(MULTICLASS["balanced_accuracy"], formula=formula)])
        accuracy, low, high = limits(level(of_common.overall), confidence_level)[:, 0]
    chance = 1 / counted.sum()
    if low > chance + _NEXT_TO_CHANCE / 2 or accuracy > chance + 0.1:
        return
    seen = f"Its balanced accuracy is {accuracy:.0%}, where chance gives {chance:.0%}."
    if high < chance - _NEXT_TO_CHANCE:
        yield Note("backward-scores", f"The model is worse than chance. {seen} Check that the classes are in order.")
    elif measured.place_of("log_loss") is None or overall("log_loss")[2] >= -(shares @ np.log(shares)):
        yield _no_better(seen, barely=low > chance)


def _by_errors(rmse: float, spread: float) -> Iterator[Note]:
    if rmse > (1 - _NEXT_TO_CHANCE / 10) * spread > 0:
        yield _no_better("Its squared errors are as large as those of always forecasting the mean.")


def about_net_benefit(measured: Measured, confidence_level: float) -> Iterator[Note]:
    """Equal net benefits are no good news if treating all, or none, gives more."""
    for m, metric in enumerate(measured.metrics):
        if not isinstance(terms := metric.formula.terms, Benefits):
            continue
        of_all = treating_all(measured.base_rate, terms.odds)
        (value, _, high), without_model = limits(level(measured.estimates[:, m]), confidence_level), of_all.clip(0)
        if value[WHOLE] <= without_model[WHOLE] + 1e-12:
            words = (
                f"no higher than that of treating {'all' if of_all[WHOLE] > 0 else 'none'}, so the model does not help"
            )
        elif (high < without_model)[measured.grouping.domain].any():
            words = "below that of treating all or none in some group: see the decision curves"
        else:
            continue
        yield Note("no-net-benefit", f"The {metric.title} is {words}.")


def _no_better(seen: str, *, barely: bool = False) -> Note:
    verdict = "next to no better than chance" if barely else "no better than chance, as far as these rows show"
    return Note("no-better-than-chance", f"The model is {verdict}. {seen} Small gaps are then no sign of fairness.")
