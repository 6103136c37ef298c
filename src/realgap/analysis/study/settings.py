"""What a study is asked."""

from __future__ import annotations

from collections.abc import Callable

from realgap.analysis.disclosure import MIN_GROUP_SIZE
from realgap.checks import check_positive, whole
from realgap.options.declare import option
from realgap.options.judging import Confidence


class StudySettings(Confidence):
    """The options of `realgap.study` that its result records."""

    epsilon: float | None = option("D", default=None, check=check_positive)
    """A seed is near-best if its validation value is within D of the best. Default: 0.01 for the AUC or a rate, and
    otherwise a fifth of an audit's tolerance."""
    equal_size: int | None = option("N", default=None, check=whole(2))
    """Cut groups to N rows, leaving out smaller ones. Default: the smallest of 30 or more, and at most 2,000."""
    draws: int = option("N", default=5, check=whole(1, 1000))
    """Equal-size draws for each seed."""
    resamples: int = option("N", default=1000, check=whole(100, 100_000))
    """Bootstrap resamples for the gaps in rates, which only a yes or no has."""
    resample_rows: bool = False
    """Bootstrap rows even if the run has clusters."""
    random_state: int = option("N", default=0, check=whole(0, 2**32 - 1))
    """Fixes the draws and the resamples."""
    min_group_size: int = option("N", default=MIN_GROUP_SIZE, check=whole(1))
    """Smaller groups keep their figures, but are compared with none."""
    metric: str | Callable[..., float] | None = option("NAME", default=None)
    """Any one that an audit of the run takes, and for one class such as 'recall[sepsis]'. Default: auc, or
    balanced_accuracy for several classes, or mae for a number.

    Also a function ``f(y_true, y_pred)``.
    """
    better: str | None = option(default=None, choices=("higher", "lower"))
    """Which way is good, for a metric that does not say, such as selection_rate."""

    def __post_init__(self) -> None:
        super().__post_init__()
        plain = {"epsilon": float, "confidence_level": float, "resample_rows": bool}
        for name, value in self.of(StudySettings).items():  # JSON takes no NumPy scalars
            if value is not None and name not in ("metric", "better"):
                vars(self)[name] = plain.get(name, int)(value)
