"""Checks of the numbers and words that options take."""

import math
from collections.abc import Iterable
from numbers import Real

from realgap.errors import RealgapError, did_you_mean


def check_range(option: str, value: object, low: float, high: float) -> None:
    """Refuse anything but None or a number strictly between the limits."""
    if value is None or (isinstance(value, Real) and low < float(value) < high):
        return
    wanted = f"a number between {low:g} and {high:g}" if math.isfinite(high) else "a finite number"
    hint = " For 5%, write 0.05." if high == 1 else ""
    raise RealgapError(f"{option} must be {wanted}, not {value!r}.{hint}")


def check_count(option: str, value: int | None, least: int, most: int) -> None:
    if value is not None and not (isinstance(value, Real) and least <= value <= most and value == int(value)):
        raise RealgapError(f"{option} must be a whole number from {least} to {most:,}, not {value!r}.")


def check_choice(option: str, value: str | None, choices: Iterable[str]) -> None:
    if value is not None and value not in choices:
        raise RealgapError(
            f'{option} cannot be "{value}".{did_you_mean(str(value), choices)} Choose from: {", ".join(choices)}.'
        )
