"""Checks of the numbers and words that options take."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real

from realgap.errors import RealgapError, did_you_mean


def check_range(option: str, value: object, low: float, high: float) -> None:
    """Refuse anything but None or a number strictly between the limits."""
    if value is None or (isinstance(value, Real) and low < float(value) < high):
        return
    wanted = f"a number between {low:g} and {high:g}" if math.isfinite(high) else "a finite number"
    percent = 95 if low else 5
    hint = f" For {percent}%, write {percent / 100}." if high == 1 else ""
    raise RealgapError(f"{option} must be {wanted}, not {value!r}.{hint}")


def check_positive(option: str, value: object, what: str = "a number") -> None:
    """Refuse anything but None or a finite number above 0."""
    check_range(option, value, -math.inf, math.inf)
    if isinstance(value, Real) and value <= 0:
        raise RealgapError(f"{option} must be {what} above 0, not {value!r}.")


def check_count(option: str, value: int | None, least: int, most: int) -> None:
    if value is not None and not (isinstance(value, Real) and least <= value <= most and value == int(value)):
        raise RealgapError(f"{option} must be a whole number from {least} to {most:,}, not {value!r}.")


def check_choice(option: str, value: str | None, choices: Iterable[str]) -> None:
    if value is not None and value not in choices:
        hint = did_you_mean(str(value), choices)
        raise RealgapError(f'{option} cannot be "{value}".{hint} Choose from: {", ".join(choices)}.')


def between(low: float, high: float) -> Callable[[str, object], None]:
    return partial(check_range, low=low, high=high)


def whole(least: int, most: int = 10**9) -> Callable[[str, int | None], None]:
    return partial(check_count, least=least, most=most)


FINITE, FRACTION = between(-math.inf, math.inf), between(0, 1)
