"""A column as numbers, whether it was written with decimal points or decimal commas."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import Column, is_packed_text
from realgap.data.columns.precision import from_half
from realgap.data.columns.spelling import BLANK, NOT_AVAILABLE, is_unknown
from realgap.errors import RealgapError

_FIX = "Correct the cell or, if it stands for a blank, pass its text as --missing."
_CURRENCY = r"(?:US|CA?|AU?|NZ|HK|R)?\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR"
_FIRST_LOOK = 100
"""So many cells nearly always show a column of words to be one, which spares reading the rest."""
_HEAVIEST = 1e299
"""The sum of all rows' weights then still fits a float."""
Floats = NDArray[np.floating[Any]]


def to_numbers(column: Column, fix: str = _FIX) -> Floats:
    """The column's numbers, with NaN for a blank. Floats keep their precision and are not copied."""
    if is_typed_number(column.values):
        dtype = column.values.dtype
        exact = dtype if dtype.is_float() else pl.Float32() if dtype == pl.Boolean else pl.Float64()
        return _without_missing(as_floats(column.values.cast(exact).to_numpy()), column.missing)
    (reading, unread), *others = _readings(column)
    if unread.any():
        (reading, unread), *others = _readings(_with_unknowns_missing(column, unread))
    if unread.any():
        raise RealgapError(f'Column "{column.name}" must hold numbers, but {column.locate(unread)} does not. {fix}')
    for other, other_unread in others:
        if not other_unread.any() and (differ := other.ne_missing(reading)).any():
            raise RealgapError(
                f'Column "{column.name}" is ambiguous: in {column.locate(differ.to_numpy())} a comma or '
                "point could mark decimals or thousands. Save it with commas between fields, decimal "
                "points and no thousands marks."
            )
    return _without_missing(reading.to_numpy(), column.missing)


def holds_numbers(column: Column) -> bool:
    """Whether every cell is a number or a blank. A column of declared categories is not numeric."""
    values = column.values
    if is_packed_text(values):
        values = values.unique().cast(pl.String)
        if values.str.contains(r"^\d+$").all():  # a frame holds bare digits as text only if they are codes
            return False
    if values.dtype != pl.String:
        return is_typed_number(values)
    parts = (values.head(_FIRST_LOOK), values)
    return not any(_readings(replace(column, values=part))[0][1].any() for part in parts)


def is_typed_number(values: pl.Series) -> bool:
    """Whether the values are stored as numbers, so that there is no text to read."""
    return values.dtype.is_numeric() or values.dtype == pl.Boolean


def is_zero_one(numbers: Floats) -> bool:
    """Whether every number is 0, 1 or blank."""
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())


def as_floats(numbers: NDArray[Any]) -> Floats:
    """The numbers as float32 or float64; the same array if they already are."""
    if numbers.dtype.kind == "f" and numbers.itemsize == 2:
        return from_half(numbers)
    narrow = np.can_cast(numbers.dtype, np.float32)
    return numbers.astype(np.float32 if narrow else np.float64, copy=False)


def _without_missing(numbers: Floats, missing: frozenset[str]) -> Floats:
    """The numbers with NaN for the codes that mean blank, such as -999. Copies only if there are some."""
    for text in missing:
        with suppress(ValueError):
            if (found := numbers == float(text)).any():
                numbers = np.where(found, np.nan, numbers)
    return numbers


def _with_unknowns_missing(column: Column, unread: NDArray[np.bool_]) -> Column:
    """The column with the rarer words for unknown, such as "Declined", among those that mean blank."""
    words = column.values.filter(pl.Series(unread)).unique().head(_FIRST_LOOK).cast(pl.String)
    blanks = {word for word in words.str.strip_chars().str.to_lowercase() if is_unknown(word)}
    return replace(column, missing=column.missing | blanks)


def _readings(column: Column) -> list[tuple[pl.Series, NDArray[np.bool_]]]:
    """Each plausible way to read the text, with the cells that it cannot read. The best comes first."""
    text = column.values.cast(pl.String)
    plain = text.cast(pl.Float64, strict=False)
    if plain.null_count() == text.null_count() and not column.semicolons:
        return [(plain, np.zeros(len(text), dtype=np.bool_))]
    text = text.str.strip_chars().str.replace("\N{MINUS SIGN}", "-", literal=True, n=2)
    text = text.set(text.str.to_lowercase().is_in([BLANK, *NOT_AVAILABLE, *column.missing]), None)
    amounts = bool(text.str.contains(rf"{_CURRENCY}|^\(").any())
    continental = column.semicolons or text.str.contains("[,€]").any()
    digits = _without_currency(text) if amounts else text
    readings = [_read(digits, decimal=".", thousands=",")]
    if continental:
        readings.append(_read(digits, decimal=",", thousands="."))
    scored = [(reading, (reading.is_null() & text.is_not_null()).to_numpy()) for reading in readings]
    if amounts:  # money has no third decimal, so of two readings the one with thousands is right
        return [min(scored, key=lambda pair: (int(pair[1].sum()), -pair[0].abs().sum()))]
    return sorted(scored, key=lambda pair: int(pair[1].sum()))


def _without_currency(text: pl.Series) -> pl.Series:
    """Amounts as bare numbers, with a minus for an accountant's brackets. A second currency is left unread."""
    text = text.str.replace(r"^\((.+)\)$", "-$1")
    for currency in text.str.extract(f"({_CURRENCY})").drop_nulls().head(1):
        sign = pl.escape_regex(currency)
        text = text.str.replace(rf"^([+-]?)\s*{sign}\s*|\s*{sign}$", "$1")
    return text.str.replace(r"^\((.+)\)$", "-$1")


def _read(text: pl.Series, *, decimal: str, thousands: str) -> pl.Series:
    """Null where the text is not a number under this convention."""
    mark = rf"[{thousands}\s'’]"
    grouped = text.str.contains(rf"^[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+([{decimal}]\d*)?$")
    if grouped.any():
        text = text.str.replace_all(mark, "").zip_with(grouped, text)
    text = text.set(text.str.contains(thousands, literal=True), None)
    numbers = text.str.replace(decimal, ".", literal=True).str.replace(r"\s*%$", "e-2").cast(pl.Float64, strict=False)
    percent = text.str.ends_with("%")
    return numbers.set(~percent & (numbers.abs() > 1), None) if percent.any() else numbers  # 45 beside 45%


def to_weights(column: Column) -> NDArray[np.float64]:
    """Finite weights, none negative and not all zero, in memory of their own."""
    weights = to_numbers(column).astype(np.float64)
    for problem, bad in (("blank", np.isnan(weights)), ("negative", weights < 0), ("infinite", weights == np.inf)):
        if bad.any():
            raise RealgapError(
                f'The weight in column "{column.name}" is {problem} in {column.locate(bad)}. '
                "Give every row its weight, or remove the rows that have none."
            )
    if (huge := weights > _HEAVIEST).any():
        raise RealgapError(
            f'The weight in column "{column.name}" is too large to add up in {column.locate(huge)}. '
            "Divide all weights by the same number, which changes no verdict."
        )
    if not weights.any():
        raise RealgapError(f'Every weight in column "{column.name}" is 0. Correct them, or omit --weight.')
    return weights
