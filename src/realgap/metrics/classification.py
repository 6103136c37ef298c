"""The metrics of a binary classifier. One that is listed here reaches every verb, output and common test."""

from realgap.metrics.formulas import (
    CONCORDANCE,
    FEWEST_TO_FIT,
    FN,
    FP,
    TN,
    TP,
    fitted,
    mean_of,
    observed_over,
    ratio,
    row_ratio,
)
from realgap.metrics.metric import Metric
from realgap.metrics.scales import AREA, EVENT_RATIO, SLOPE, SQUARED_ERROR

_ALL = TP + FP + FN + TN
_A_FIT = f"fit, which takes {FEWEST_TO_FIT} cases of each outcome and scores that overlap,"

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
)
# fmt: on
METRICS = {metric.name: metric for metric in _LISTED}
DEFAULT_METRICS = tuple(metric for metric in _LISTED if metric.by_default)

# These describe the data and the calibration. No audit tests them.
BASE_RATE = Metric("base_rate", "base rate", "share with the outcome", ratio(TP + FN, _ALL), better=0)
MEAN_RISK = Metric("expected", "mean risk", "outcomes expected", row_ratio(lambda _, risk: risk), better=0)
INTERCEPT = Metric("intercept", "intercept", "shift in log odds", fitted("intercept"), _A_FIT, better=0, scale=SLOPE)
