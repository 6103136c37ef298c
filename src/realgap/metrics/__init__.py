"""The metrics. Every rate is a ratio of two sums over the confusion table's cells."""

from dataclasses import dataclass

from realgap.metrics.scales import AREA, RATE, Scale

CELLS = ("tp", "fp", "fn", "tn")


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    plain: str
    """The same in everyday words."""
    top: tuple[str, ...]
    """The cells above the line. The AUC, which is no rate, has none."""
    bottom: tuple[str, ...]
    cases: str
    """What a group must have for the metric to be defined."""
    wanted: tuple[int, int]
    """Whether a group gains (1) or loses (-1) by a higher value, if a flag is a benefit and if it is a
    harm. 0 where that is a matter of opinion: a low PPV for a benefit is both unreliable and lenient."""
    mirror_of: str | None = None
    """The metric that this is 1 minus. The two are one test."""

    @property
    def better(self) -> int:
        """1 if a higher value means fewer errors, -1 if a lower one does, and 0 if it is no matter of errors."""
        return int(set(self.top) <= {"tp", "tn"}) - int(self.is_rate and set(self.top) <= {"fp", "fn"})

    @property
    def scale(self) -> Scale:
        return RATE if self.top else AREA

    @property
    def is_rate(self) -> bool:
        return bool(self.top)


METRICS = {
    metric.name: metric
    for metric in (
        Metric("auc", "AUC", "ranking quality", (), (), "positive and negative cases", (1, 1)),
        Metric("selection_rate", "selection rate", "share flagged", ("tp", "fp"), CELLS, "rows with weight", (1, -1)),
        Metric("tpr", "true positive rate", "true cases caught", ("tp",), ("tp", "fn"), "positive cases", (1, -1)),
        Metric("fpr", "false positive rate", "false alarms", ("fp",), ("fp", "tn"), "negative cases", (1, -1)),
        Metric("ppv", "PPV", "flags that are right", ("tp",), ("tp", "fp"), "flagged rows", (0, 1)),
        Metric("npv", "NPV", "all-clears that are right", ("tn",), ("tn", "fn"), "unflagged rows", (1, 0)),
        Metric("accuracy", "accuracy", "decisions that are right", ("tp", "tn"), CELLS, "rows with weight", (1, 1)),
        Metric(
            "fnr", "false negative rate", "true cases missed", ("fn",), ("tp", "fn"), "positive cases", (-1, 1), "tpr"
        ),
        Metric(
            "specificity", "specificity", "non-cases cleared", ("tn",), ("fp", "tn"), "negative cases", (-1, 1), "fpr"
        ),
    )
}
BASE_RATE = Metric("base_rate", "base rate", "share with the outcome", ("tp", "fn"), CELLS, "rows with weight", (0, 0))
"""A fact of the data, which no audit tests."""
DEFAULT_METRICS = tuple(metric for metric in METRICS.values() if metric.mirror_of is None)
