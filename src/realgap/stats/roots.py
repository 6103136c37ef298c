"""Solving many equations at once, by false position with the step of Anderson and Björck (1973, BIT 13:253).

SciPy's `find_root` does this job too, but loading and calling it costs more than a whole audit of a few thousand rows.
"""

from collections.abc import Callable

import numpy as np

from realgap.stats.arrays import Floats, divide

_MOST_STEPS = 100


def find_root(rising: Callable[[Floats], Floats], low: Floats, high: Floats, precision: float = 1e-9) -> Floats:
    """Where each element of a rising function crosses 0: `low` if it starts above, `high` if it ends below."""
    f_low, f_high = rising(low), rising(high)
    active = (f_low < 0) & (f_high > 0)
    new = np.where(f_low >= 0, low, high)
    old, f_old, f_new = low, f_low, f_high
    for _ in range(_MOST_STEPS):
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


def excess(value: Floats, limit: Floats) -> Floats:
    """By how much a value exceeds a limit, on a scale that stays tame when they are far apart."""
    return np.arcsinh((value - limit) / (limit + 1e-100))
