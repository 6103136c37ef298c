"""Numbers such as -999 that stand for a blank, among classes or measurements."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NINES = [10**digits - 1 for digits in range(2, 10)]
_LONG_CODES = [
    *(nines - less for nines in _NINES for less in (0, 1, 2)),
    *(nines // 9 * digit for nines in _NINES for digit in (7, 8)),
    *(99.9, 99.99, 999.9, 999.99, 9999.9),
]
_CODES = np.array([*range(-9, 0), 9, -100, -1000, -10000, *_LONG_CODES, *(-code for code in _LONG_CODES)])
_CODE_SET = {*_CODES.tolist(), *_CODES.astype(np.float32).tolist()}
_CLASS_CODES = {*_CODES.tolist(), 7, 8, 255}
"""Surveys use 7 and 8 for a refusal, and image masks 255. Among measurements these are too common to ask about."""

_FEWEST_OTHERS = 7
"""A lone short code, such as -1, stands out only among so many other values."""
_LONE_GAP = 3
"""A heavy tail can put one value this many ranges beyond the rest, but not the same value twice."""
_WIDEST_STEP = 2
"""A scale of points may skip a number."""
_DECILES = 9
"""A scale of whole numbers that ends below this may well start at -1."""


def as_number(text: str) -> float | None:
    """The number that a value's key spells, if it does."""
    try:
        return float(text)
    except ValueError:
        return None


def class_codes(keys: Collection[str]) -> list[str]:
    """Those of a label's values that stand apart from its classes as codes do: 9 or -1 beside 0 and 1."""
    numbers = {each: number for each in keys if (number := as_number(each)) is not None}
    suspects = {each: number for each, number in numbers.items() if number in _CLASS_CODES}
    highest = max((number for each, number in numbers.items() if each not in suspects), default=0)
    for each, number in sorted(suspects.items(), key=lambda pair: pair[1]):
        if 0 < number <= highest + 1 or (number in (7, 8) and highest > 2):  # the next of many classes
            highest = max(highest, suspects.pop(each))
    classes = len(keys) - len(suspects)
    if not classes or (highest > 1 and min(numbers.values()) == -highest):  # a scale such as -2 to 2
        return []
    return [each for each, number in suspects.items() if classes > 1 or not -1 <= number < 10]


def may_hold_codes(numbers: NDArray[np.floating[Any]]) -> bool:
    """Whether the lowest or the highest number is a common code: a quick test that most columns fail."""
    ends = [np.fmin.reduce(numbers, axis=None, initial=np.inf), np.fmax.reduce(numbers, axis=None, initial=-np.inf)]
    return bool(np.isin(ends, _CODES.astype(numbers.dtype)).any())


def stray_codes(numbers: NDArray[np.floating[Any]]) -> list[float]:
    """The common codes that lie where the other measurements say that no real one could."""
    if not may_hold_codes(numbers):
        return []
    values, sizes = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    is_code = np.isin(values, _CODES.astype(values.dtype))
    is_code &= ~_lowest_steps(values, is_code)
    others = values[~is_code]
    if not len(others):
        return []
    is_short = np.abs(values) < 10
    too_few = len(others) < 3 or ((sizes == 1) & (sizes[~is_code].sum() < _FEWEST_OTHERS))
    strays = is_code & (_far(values, sizes, others) | ((values < 0) & (others[0] >= 0))) & ~(is_short & too_few)
    return [float(str(value)) for value in values[strays]]


def is_code(number: float) -> bool:
    """Whether a number is a common code."""
    return float(number) in _CODE_SET


def amount_codes(numbers: NDArray[np.floating[Any]], *, forecast: bool) -> list[float]:
    """The `stray_codes` among amounts, which may well dip below 0, as a linear forecast does.

    A short negative number is a code only if it is far from the rest, or if rows heap up on it.
    """
    values, sizes = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    if values[0] >= 0 and set(values[:-1].tolist()) == {0, 1} and values[-1] == 9:
        return [9.0]
    codes = stray_codes(numbers)
    is_stray = np.isin(values, np.array(codes, values.dtype))
    if not codes or (others := values[~is_stray])[0] < 0:
        return codes
    is_heaped = sizes > sizes[~is_stray][0]
    if _are_whole(others):
        is_heaped = (is_heaped | (others[0] > 0)) & (not forecast)
    is_sure = _far(values, sizes, others) | is_heaped | (values < -10)
    return [float(str(value)) for value in values[is_stray & is_sure]]


def code_advice(code: str) -> str:
    """What to do about a code, in words that do no harm to another column where it is a real value."""
    return f"If {code} means that there is no value, add --missing={code}, which applies to every column used."


def _far(values: NDArray[Any], sizes: NDArray[Any], others: NDArray[Any]) -> NDArray[np.bool_]:
    """Which values lie further from the others than those do from each other."""
    low, high = others[0], others[-1]
    gap = np.maximum(low - values, values - high)
    lone_short_count = (sizes == 1) & (np.abs(values) < 10) & _are_whole(others)
    return np.asarray((gap >= max(high - low, 1) * np.where(sizes > 1, 1, _LONE_GAP)) & ~lone_short_count)


def _lowest_steps(values: NDArray[Any], is_code: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The small negative numbers that only continue a scale of points. -1 alone does so for a short scale only."""
    runs = np.cumsum(np.diff(values, prepend=values[:1]) > _WIDEST_STEP)
    steps = is_code & (values < 0) & (values > -10) & np.isin(runs, runs[~is_code])
    is_short = 0 in values and values[np.isin(runs, runs[steps])].max(initial=0) < _DECILES
    return np.asarray(steps & (_are_whole(values) and (steps.sum() > 1 or is_short)))


def _are_whole(numbers: NDArray[Any]) -> bool:
    return bool((numbers % 1 == 0).all())
