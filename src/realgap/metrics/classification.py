"""The metrics of a binary classifier. One that is listed here reaches every verb, output and common test."""

from dataclasses import replace

import numpy as np

from realgap.metrics.formulas import (
    CONCORDANCE,
    FEWEST_TO_FIT,
    FN,
    FP,
    TN,
    TP,
    Amounts,
    Array,
    Benefits,
    Precisions,
    first_over_second,
    fitted,
    mean_of,
    observed_over,
    ratio,
    row_ratio,
)
from realgap.metrics.metric import Metric
from realgap.metrics.scales import AMOUNT, AREA, EVENT_RATIO, LOSS, SLOPE, SQUARED_ERROR

_ALL = TP + FP + FN + TN
_A_FIT = f"fit, which takes {FEWEST_TO_FIT} cases of each outcome and scores that overlap,"

_PRECISIONS = replace(
    AREA, tolerance_in_words="0.05 for the average precision (less near 0 or 1)", relative_tolerance=0.2
)
_CERTAIN = np.finfo(float).eps


def surprise(chance: Array) -> Array:
    """At what happened, if it had this chance. As in scikit-learn, nothing is quite impossible."""
    return np.asarray(-np.log(chance.clip(_CERTAIN, 1 - _CERTAIN)))


# fmt: off
_LISTED = (
    Metric("auc", "AUC", "ranking quality", CONCORDANCE,
           cases=None, gain=(1, 1), scale=AREA, by_default=True),
    Metric("selection_rate", "selection rate", "share flagged", ratio(TP + FP, _ALL),
           better=0, follows_base_rate=True, by_default=True),
    Metric("tpr", "true positive rate", "true cases caught", ratio(TP, TP + FN),
           cases="positive cases", gain=(1, 0), by_default=True),
    Metric("fpr", "false positive rate", "false alarms", ratio(FP, FP + TN),
           cases="negative cases", better=-1, gain=(0, -1), by_default=True),
    Metric("ppv", "PPV", "flags that are right", ratio(TP, TP + FP),
           cases="flagged rows", follows_base_rate=True, by_default=True),
    Metric("npv", "NPV", "all-clears that are right", ratio(TN, TN + FN),
           cases="unflagged rows", follows_base_rate=True, by_default=True),
    Metric("accuracy", "accuracy", "decisions that are right", ratio(TP + TN, _ALL),
           follows_base_rate=True, by_default=True),
    Metric("fnr", "false negative rate", "true cases missed", ratio(FN, TP + FN),
           cases="positive cases", better=-1, gain=(-1, 0), mirror_of="tpr"),
    Metric("specificity", "specificity", "non-cases cleared", ratio(TN, FP + TN),
           cases="negative cases", gain=(0, 1), mirror_of="fpr"),
    Metric("f1", "F1 score", "cases caught and flags right", ratio(2 * TP, 2 * TP + FP + FN),
           cases="positive cases or flagged rows", follows_base_rate=True),
    Metric("balanced_accuracy", "balanced accuracy", "right decisions, each outcome alike",
           mean_of(ratio(TP, TP + FN), ratio(TN, FP + TN)), cases=None, gain=(1, 1)),
    Metric("observed_over_expected", "observed over expected", "actual cases per predicted case",
           observed_over(lambda _, risk: risk),
           cases="risk above 0", better=0, ideal=1, needs_risks=True, scale=EVENT_RATIO),
    Metric("calibration_slope", "calibration slope", "how far high and low risks come true", fitted("slope"),
           cases=_A_FIT, better=0, ideal=1, needs_risks=True, scale=SLOPE),
    Metric("brier", "Brier score", "squared error of the risks", row_ratio(lambda label, risk: (risk - label) ** 2),
           better=-1, needs_risks=True, scale=SQUARED_ERROR, follows_base_rate=True),
    Metric("log_loss", "log loss", "surprise at the outcomes",
           first_over_second(Amounts(lambda label, risk: surprise(np.where(label, risk, 1 - risk)))),
           better=-1, needs_risks=True, scale=LOSS, follows_base_rate=True),
    Metric("average_precision", "average precision", "flags that are right, over all thresholds",
           first_over_second(Precisions()), cases="positive cases", scale=_PRECISIONS, follows_base_rate=True),
    Metric("net_benefit", "net benefit", "cases caught less false alarms' cost", first_over_second(Benefits()),
           needs_risks=True, scale=replace(AMOUNT, takes_plain_tolerance=False), follows_base_rate=True),
)
# fmt: on
METRICS = {metric.name: metric for metric in _LISTED}
DEFAULT_METRICS = tuple(metric for metric in _LISTED if metric.by_default)


def net_benefit(threshold: float) -> Metric:
    """For someone who would act at this risk, and so weighs a false alarm at its odds (Vickers and Elkin 2006, Medical
    Decision Making 26:565)."""
    odds = threshold / (1 - threshold)
    return replace(METRICS["net_benefit"], formula=first_over_second(Benefits(odds=odds), support=(-odds, 1.0)))


def treating_all(base_rate: Array, odds: Array | float) -> Array:
    """The net benefit of flagging every row."""
    return np.asarray(base_rate - odds * (1 - base_rate))


# These describe the data and the calibration. No audit tests them.
BASE_RATE = Metric("base_rate", "base rate", "share with the outcome", ratio(TP + FN, _ALL), better=0)
MEAN_RISK = Metric("expected", "mean risk", "outcomes expected", row_ratio(lambda _, risk: risk), better=0)
INTERCEPT = Metric("intercept", "intercept", "shift in log odds", fitted("intercept"), _A_FIT, better=0, scale=SLOPE)
