"""The scales on which metrics are judged and shown."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Scale:
    """How a metric's limits are found, which of its gaps matter, and how its values are written."""

    is_proportion: bool = True
    """A proportion, or a multiple of one, gets Clopper-Pearson limits. Any other number gets Student's, or wider."""
    least: float = -math.inf
    """What a number that is no proportion cannot be below."""
    tolerance: float = 0.05
    """The largest gap that does not matter, unless the user says otherwise."""
    relative_tolerance: float | None = None
    """A tighter bound near 0 or 1, as a share of the distance from there: 1% against 4% is no small gap."""
    is_ratio: bool = False
    """Whether it is a factor, which has no upper end and whose gaps grow with it."""
    tolerance_in_words: str = ""
    takes_plain_tolerance: bool = False
    """Whether a tolerance that names no metric applies."""
    factor: int = 1
    """What a value is multiplied by for print."""
    digits: int = 3
    """Decimal places in print."""
    unit: str = ""
    gap_unit: str = ""
    """The unit of a difference between two values."""
    gap_axis: str = ""
    """The same in full, for an axis. Without one, the metric's title serves."""

    def default_tolerance(self, *values: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
        """For gaps between these values."""
        distance = np.max([abs(each) if self.is_ratio else np.minimum(each, 1 - each) for each in values], axis=0)
        if self.relative_tolerance is None:
            return np.full(distance.shape, self.tolerance)
        return np.asarray(np.minimum(self.tolerance, self.relative_tolerance * distance))

    def for_gaps_of(self, size: float) -> Self:
        """With the digits to show a gap of this size."""
        return replace(self, digits=max(0, 1 - math.floor(math.log10(size))) if size > 0 else self.digits)

    def with_tolerance(self, tolerance: float, why: str) -> Self:
        """One that follows from the rows, and is rounded so that it can be stated."""
        tolerance = float(f"{tolerance:.2g}")
        words = f"{np.format_float_positional(tolerance, trim='-')} {why}"
        return replace(self.for_gaps_of(tolerance), tolerance=tolerance, tolerance_in_words=words)


def relative(share: float, whose: str, **more: Any) -> Scale:
    """For a number in the user's units, whose tolerance is a share of it."""
    words = f"{share:.0%} of the larger of the two values for {whose}"
    tolerance: dict[str, Any] = {
        "tolerance": math.inf,
        "relative_tolerance": share,
        "is_ratio": True,
        "tolerance_in_words": words,
    }
    return replace(AMOUNT, **tolerance | more)


RATE = Scale(
    relative_tolerance=0.2,
    tolerance_in_words="5 points for a rate (less for rates near 0 or 100%)",
    takes_plain_tolerance=True,
    factor=100,
    digits=1,
    unit="%",
    gap_unit=" pts",
    gap_axis="percentage points",
)
AREA = Scale(tolerance_in_words="0.05 for the AUC", takes_plain_tolerance=True)
AMOUNT = Scale(is_proportion=False, takes_plain_tolerance=True)
"""A number in the user's units, which are known only from the rows."""
ERROR = relative(0.1, "the size of errors", least=0.0)
LOSS = relative(0.1, "the log loss", least=0.0, takes_plain_tolerance=False)
EVENT_RATIO = Scale(
    tolerance=0.1,
    relative_tolerance=0.1,
    is_ratio=True,
    tolerance_in_words="0.1 for observed over expected (less below 1)",
    digits=2,
)
SLOPE = Scale(
    is_proportion=False,
    tolerance=0.2,
    relative_tolerance=0.2,
    is_ratio=True,
    tolerance_in_words="0.2 for the calibration slope (less below 1)",
    digits=2,
)
SQUARED_ERROR = Scale(
    tolerance=0.02, relative_tolerance=0.2, tolerance_in_words="0.02 for the Brier score (less below a score of 0.1)"
)
