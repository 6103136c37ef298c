"""Numbers that are averaged: true amounts, forecasts of them, and each row's value."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.codes import amount_codes, code_advice, is_code
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels
from realgap.data.columns.numbers import Floats, to_numbers
from realgap.data.columns.spelling import spell
from realgap.errors import RealgapError

LARGEST = 1e30
"""The third moment of a squared error then still fits a float. Fill values such as 9.97e36 lie beyond it."""


def to_amount_labels(column: Column, numbers: Floats | None = None) -> Labels:
    """The true numbers, in memory of their own. `numbers` are the column's, if they have been read."""
    values = (to_numbers(column) if numbers is None else numbers).astype(np.float64)
    check_amounts(f'Column "{column.name}"', values, column)
    return Labels(values, np.isnan(values), outcome="continuous")


def check_amounts(what: str, numbers: NDArray[Any], rows: Column, *, forecast: bool = False) -> None:
    """Refuse an infinity or a code such as -999, either of which would ruin a mean. `rows` locates them."""
    low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
    if low < -LARGEST or high > LARGEST:
        raise RealgapError(
            f"{what} is infinite, or beyond {LARGEST:g}, in {rows.locate(np.abs(numbers) > LARGEST)}, so it has no "
            "mean. Correct it, or leave it blank."
        )
    if (is_code(low) or is_code(high)) and (codes := amount_codes(numbers, forecast=forecast)):
        code = spell(codes[0])
        raise RealgapError(
            f"{what} is {code} in {rows.locate(numbers == codes[0])}, apart from all its other values. "
            f"{code_advice(code)} If it is a real value, write it as {codes[0] + 0.001:.3f}."
        )


def to_denominators(column: Column) -> NDArray[np.float64]:
    """What each row's value is counted per, with NaN for a blank."""
    numbers = to_numbers(column).astype(np.float64)
    check_amounts(f'Column "{column.name}"', numbers, column)
    if (negative := numbers < 0).any():
        raise RealgapError(
            f'Column "{column.name}" is negative in {column.locate(negative)}. --per takes an amount that the values '
            "are counted per, such as each row's words. If that number means a blank, pass it as --missing."
        )
    return numbers
