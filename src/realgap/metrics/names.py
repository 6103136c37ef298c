"""Which metrics each kind of outcome has, and the other names that they go by."""

import re
from collections.abc import Callable
from functools import partial

from realgap.metrics.amounts import CONTINUOUS, MEAN
from realgap.metrics.classification import METRICS
from realgap.metrics.multiclass import MULTICLASS

CATALOGUES = {"binary": METRICS, "multiclass": MULTICLASS, "continuous": CONTINUOUS, "value": {"mean": MEAN}}
ANY_METRIC = METRICS | {name: each for own in CATALOGUES.values() for name, each in own.items() if name not in METRICS}

_ALSO_CALLED = {
    "tpr": "recall recall_score sensitivity true_positive_rate",
    "ppv": "precision precision_score",
    "auc": "roc_auc roc_auc_score",
    "fpr": "false_positive_rate",
    "fnr": "false_negative_rate",
    "specificity": "true_negative_rate",
    "accuracy": "accuracy_score",
    "balanced_accuracy": "balanced_accuracy_score",
    "f1": "f1_score",
    "macro_f1": "f1_macro",
    "average_precision": "average_precision_score",
    "brier": "brier_score_loss",
    "mae": "mean_absolute_error",
    "rmse": "root_mean_squared_error",
}
OTHER_NAMES = {other: name for name, others in _ALSO_CALLED.items() for other in others.split()}
_LIBRARIES = ("sklearn.metrics.", "fairlearn.metrics.")
_MACRO = {"f1": "macro_f1", "tpr": "balanced_accuracy"}


def metric_key(name: object) -> str:
    """Our name for a metric, whatever its case, and with dashes or spaces for its underscores.

    >>> metric_key("ROC-AUC"), metric_key("Recall[High]"), metric_key("recall @ 0.30")
    ('auc', 'tpr[high]', 'tpr@0.3')
    """
    base, mark = split_name(str(name).strip().lower())
    base = plain_name(base)
    if re.fullmatch(r"@\s*-?\d*\.?\d+", mark):
        mark = f"@{float(mark[1:]):.10g}"
    return OTHER_NAMES.get(base, base) + mark


def plain_name(name: str) -> str:
    return re.sub(r"[-\s]+", "_", name.strip().lower())


def split_name(name: str) -> tuple[str, str]:
    """A metric's name, and what follows it to tell one class or threshold."""
    base = re.split(r"[\[@]", name)[0]
    return base, name[len(base) :]


def name_of(function: Callable[..., object]) -> str | None:
    """Ours for a function of scikit-learn or Fairlearn, if we have that metric."""
    if isinstance(function, partial):
        is_macro = not function.args and function.keywords == {"average": "macro"}
        return _MACRO.get(name_of(function.func) or "") if is_macro else None
    if not str(getattr(function, "__module__", "")).startswith(_LIBRARIES):
        return None
    name = metric_key(getattr(function, "__name__", ""))
    return name if name in ANY_METRIC else None
