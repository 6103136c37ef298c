"""The scales on which metrics are measured and shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """How a metric's values are written."""

    factor: int = 1
    """What a value is multiplied by for print."""
    digits: int = 3
    """Decimal places in print."""
    unit: str = ""
    gap_unit: str = ""
    """The unit of a difference between two values."""
    gap_axis: str = ""
    """The same in full, for an axis. Without one, the metric's title serves."""


RATE = Scale(100, 1, "%", " pts", "percentage points")
AREA = Scale()
