"""The metrics of a classifier with several classes."""

from dataclasses import replace

import numpy as np

from realgap.metrics.classification import METRICS, surprise
from realgap.metrics.formulas import Amounts, ClassAverage, OneClass, first_over_second, row_ratio
from realgap.metrics.metric import Metric
from realgap.metrics.rules import predicted
from realgap.metrics.scales import AREA

_EVERY_CLASS = "cases of some class"
_LOG_LOSS = first_over_second(Amounts(lambda _, chance: surprise(chance), of_true_class=True))

# fmt: off
_OF_ALL = (
    Metric("accuracy", "accuracy", "predictions that are right", row_ratio(np.equal), by_default=True),
    Metric("balanced_accuracy", "balanced accuracy", "right predictions, each class alike",
           first_over_second(ClassAverage("recall")), cases=_EVERY_CLASS, is_error=True, by_default=True),
    Metric("macro_f1", "macro F1", "cases caught and calls right, each class alike",
           first_over_second(ClassAverage("f1")), cases=_EVERY_CLASS, by_default=True),
    replace(METRICS["log_loss"], formula=_LOG_LOSS, follows_base_rate=False, by_default=True),
)
_OF_EACH = (
    Metric("recall", "recall", "cases caught", METRICS["tpr"].formula,
           cases="cases of the class", is_error=True, base="tpr"),
    Metric("precision", "precision", "calls that are right", METRICS["ppv"].formula,
           cases="predictions of the class", base="ppv"),
    Metric("f1", "F1 score", "cases caught and calls right", METRICS["f1"].formula,
           cases="cases or predictions of the class"),
    Metric("auc", "AUC", "ranking quality", METRICS["auc"].formula,
           cases="cases both of the class and of others", scale=AREA, is_error=True),
)
# fmt: on
PER_CLASS = {metric.base: metric for metric in _OF_EACH}
MULTICLASS = {metric.name: metric for metric in _OF_ALL} | PER_CLASS


def for_class(metric: Metric, number: int, name: str) -> Metric:
    """One of `PER_CLASS`, for that class against the rest."""
    own = metric.variant(f"[{name}]", f"for {name}")
    return own.seen_as(OneClass(number, by_score=not metric.needs_flags)).at(predicted(number))
