"""The metrics. Every rate is a ratio of two sums over the confusion table's cells."""

from dataclasses import dataclass

CELLS = ("tp", "fp", "fn", "tn")


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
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
    def is_rate(self) -> bool:
        return bool(self.top)


METRICS = {
    metric.name: metric
    for metric in (
        Metric("auc", "AUC", (), (), "positive and negative cases", (1, 1)),
        Metric("selection_rate", "selection rate", ("tp", "fp"), CELLS, "rows with weight", (1, -1)),
        Metric("tpr", "true positive rate", ("tp",), ("tp", "fn"), "positive cases", (1, -1)),
        Metric("fpr", "false positive rate", ("fp",), ("fp", "tn"), "negative cases", (1, -1)),
        Metric("ppv", "PPV", ("tp",), ("tp", "fp"), "flagged rows", (0, 1)),
        Metric("npv", "NPV", ("tn",), ("tn", "fn"), "unflagged rows", (1, 0)),
        Metric("accuracy", "accuracy", ("tp", "tn"), CELLS, "rows with weight", (1, 1)),
        Metric("fnr", "false negative rate", ("fn",), ("tp", "fn"), "positive cases", (-1, 1), "tpr"),
        Metric("specificity", "specificity", ("tn",), ("fp", "tn"), "negative cases", (-1, 1), "fpr"),
    )
}
BASE_RATE = Metric("base_rate", "base rate", ("tp", "fn"), CELLS, "rows with weight", (0, 0))
"""A fact of the data, which no audit tests."""
DEFAULT_METRICS = tuple(metric for metric in METRICS.values() if metric.mirror_of is None)
