"""A feature as numbers, if it is a quantity of any kind: a number, an amount, a measurement or a time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from realgap.data.columns.column import Column, is_packed_text
from realgap.data.columns.numbers import holds_numbers, to_numbers
from realgap.data.columns.spelling import BLANK, NOT_AVAILABLE
from realgap.errors import RealgapError

_FEW_CELLS = 0.1
_FEW_VALUES = 10
"""As categories, so few numbers lose nothing. And so few words are remarks, such as "pending", however common."""
_MOST_SHAPES = 200
"""Numbers are written in fewer patterns of digits and signs than this."""
_LONGEST = 60
"""Letters in a typical cell, past which it is no number or date."""

_BOUND = r"^[<>≤≥]=?\s*|\s*\+$"
_UNIT = r"^([-+<>≤≥=]*\s*[\d.,]+)\s*([\p{L}°][\p{L}/²]*?)s?$"
_CODE = r"^[A-Za-z]\d[\d.]*$"
"""Such as the diagnosis V57 among 428 and 250.01."""


class Quantity(NamedTuple):
    """How a feature was read."""

    numbers: pl.Series | None = None
    """With null for a blank. None if the column holds categories."""
    is_time: bool = False
    stray_words: bool = False
    """Whether text was taken for blanks."""
    mixed: bool = False
    """Whether the categories are mostly numbers."""


def read_quantity(column: Column) -> Quantity:
    from realgap.data.columns.times import typed_days, written_days  # dateutil is slow to load

    values = column.values
    if values.dtype.is_temporal():
        return Quantity(typed_days(values), is_time=True)
    if holds_numbers(column):
        return Quantity(_numbers(column))
    if values.dtype != pl.String and not is_packed_text(values):  # the user's own categories
        return Quantity()
    text = values.cast(pl.String).str.strip_chars()
    text = text.set(text.str.to_lowercase().is_in([BLANK, "nan", "nat", *NOT_AVAILABLE, *column.missing]), None)
    glance = text.drop_nulls().head(1000)
    if glance.is_empty() or np.median(glance.str.len_chars()) > _LONGEST:
        return Quantity()
    days = written_days(text, column.name)
    if days is not None and _are_strays(text, days.is_not_null()):
        return Quantity(days, is_time=True, stray_words=days.count() < text.count())
    return _among_words(replace(column, values=_without_unit(text)))


def _numbers(column: Column) -> pl.Series:
    numbers = to_numbers(column, "Write every cell in the same unit, or --drop the column.").astype(np.float64)
    if (infinite := np.isinf(numbers)).any():
        raise RealgapError(
            f'Feature "{column.name}" is infinite in {column.locate(infinite)}. Correct it, or --drop the column.'
        )
    return pl.Series(numbers, nan_to_null=True)


def _among_words(column: Column) -> Quantity:
    """A bound such as "<0.01" or "90+" counts as its number, and a stray word as a blank."""
    text = column.values
    if text.str.contains(r"^\d+$").all() and text.n_unique() <= 2 * _FEW_VALUES:  # codes that a frame holds as text
        return Quantity()
    bare = text.str.replace(_BOUND, "")
    is_number = _is_number(replace(column, values=bare))
    exact = text.filter(is_number & (bare == text)).n_unique()
    words = text.filter(~is_number)
    has_codes = words.filter(words.str.contains(_CODE)).n_unique() > 1
    if 2 * exact > text.filter(is_number).n_unique() and _are_strays(text, is_number) and not has_codes:
        numbers = _numbers(replace(column, values=bare.set(~is_number, None)))
        return Quantity(numbers, stray_words=bool(words.count()))
    return Quantity(mixed=exact > 2 * _FEW_VALUES and is_number.sum() > words.count())


def _is_number(column: Column) -> pl.Series:
    """Which cells are numbers. Those that differ only in their digits are judged together."""
    shapes = column.values.str.replace_all(r"[0-9]", "1")
    candidates = shapes.filter(shapes.str.contains("1")).alias("shape").value_counts(sort=True)["shape"]
    candidates = candidates.filter(~candidates.str.contains(r"\p{L}{4}")).head(_MOST_SHAPES)
    numeric = [shape for shape in candidates if holds_numbers(replace(column, values=pl.Series([shape])))]
    return shapes.is_in(numeric).fill_null(False)


def _are_strays(text: pl.Series, is_value: pl.Series) -> bool:
    """Whether the other cells are exceptions among the values, and not categories beside them."""
    others, n_values = text.filter(~is_value).drop_nulls(), text.filter(is_value).n_unique()
    if others.n_unique() >= n_values:
        return False
    return len(others) <= _FEW_CELLS * text.count() or others.n_unique() <= _FEW_VALUES < n_values


def _without_unit(text: pl.Series) -> pl.Series:
    """The bare number of "72 kg", if many values have a unit and it is always the same."""
    measured = text.filter(text.str.contains(_UNIT))
    if measured.n_unique() <= _FEW_VALUES or measured.str.extract(_UNIT, 2).str.to_lowercase().n_unique() > 1:
        return text
    return text.str.replace(_UNIT, "$1")
