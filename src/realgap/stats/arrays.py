"""Array types, and the array operations that the statistics share."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


class Arrays:
    """The base of a dataclass whose fields are arrays with the same first axes."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[index] for field in fields(self)))

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def divide(top: Floats | float, bottom: Floats, otherwise: float = np.nan) -> Floats:
    """`top / bottom`, or `otherwise` where the bottom is not positive."""
    out = np.full(np.broadcast(top, bottom).shape, float(otherwise))
    np.divide(top, bottom, out=out, where=bottom > 0)
    return out


def crossing(rising: Callable[[Floats], Floats], low: Floats, high: Floats, precision: float = 1e-9) -> Floats:
    """Where each element of a rising function crosses 0: `low` if it starts above, `high` if it ends below.

    False position with the Anderson-Björck step. SciPy's `find_root` does this job too, but loading
    and calling it costs more than a whole audit of a few thousand rows.
    """
    f_low, f_high = rising(low), rising(high)
    active = (f_low < 0) & (f_high > 0)
    new = np.where(f_low >= 0, low, high)
    old, f_old, f_new = low, f_low, f_high
    for _ in range(100):
        if not active.any():
            break
        x = np.where(active, new + (old - new) * divide(abs(f_new), abs(f_new) + abs(f_old), 0), new)
        f = rising(x)
        crossed = f * f_new < 0
        damping = 1 - divide(abs(f), abs(f_new), 0)
        f_old = np.where(crossed, f_new, f_old * np.where(damping > 0.1, damping, 0.5))
        old = np.where(crossed, new, old)
        new, f_new = x, f
        active &= (abs(f) > precision) & (abs(new - old) > 1e-13)
    return new
