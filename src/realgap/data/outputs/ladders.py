"""An ordered category, such as Low, Medium and High, as a score."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from realgap.data.columns.categories import to_categories
from realgap.data.columns.codes import as_number
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import Floats, is_typed_number
from realgap.data.columns.spelling import bare_key, tidy, unknown_among
from realgap.errors import RealgapError
from realgap.notes import Note

_LADDERS = (
    ("low", "medium", "high", "very high", "critical"),
    ("very low", "low", "medium", "high", "very high", "critical"),
    ("minimal", "low", "medium", "high", "very high", "critical"),
    ("none", "minimal", "mild", "medium", "severe", "very severe"),
)
"""The first that has all of a column's words gives their order."""
_OPTIONAL = {"none", "minimal", "very high"}
"""Rungs that are counted only where they occur, so that Low, Medium and High keep their numbers in any sample."""
_MEDIUM = re.compile(r"moderate|intermediate|middle|mid|med")
_FIRST_LOOK = 100
_MOST_LEVELS_SHOWN = 20


def to_ranks(column: Column) -> tuple[Floats, Note] | None:
    """Each row's rank from 0, with NaN for a blank, and a note of each level's. None if the column has no order."""
    if is_typed_number(column.values) or not _may_be_levels(column):
        return None
    values = to_categories(column)
    unknown = unknown_among(values.keys)
    keys = [each for each in values.keys if each not in unknown]
    by_words = _ranks_by_words(keys)
    ranks = _declared_ranks(column, by_words) if isinstance(column.values.dtype, pl.Enum) else by_words
    if not ranks:
        return None
    names = dict(zip(values.keys, values.names, strict=True))
    shown = [f'"{tidy(names[each])}" = {ranks[each]}' for each in sorted(keys, key=ranks.__getitem__)]
    if len(shown) > _MOST_LEVELS_SHOWN:
        shown = [*shown[: _MOST_LEVELS_SHOWN - 1], f"and so on to {shown[-1]}"]
    advice = "--threshold takes these numbers, and flags that level and above."
    note = Note("ranked-levels", f'"{column.name}" was ranked: {", ".join(shown)}. {advice}')
    return np.array([ranks.get(each, np.nan) for each in values.keys], np.float32).take(values.codes), note


def _may_be_levels(column: Column) -> bool:
    """Whether the first values are words, which spares a column of numbers a look at each."""
    first = replace(column, values=column.values.drop_nulls().head(_FIRST_LOOK).cast(pl.String))
    keys = to_categories(first).keys
    words = set(keys) - unknown_among(keys)
    if isinstance(column.values.dtype, pl.Enum):
        return any(as_number(each) is None for each in map(bare_key, column.values.dtype.categories) if each)
    return _ranks_by_words(words) is not None and len(column.distinct[0]) <= _FIRST_LOOK


def _ranks_by_words(keys: Collection[str]) -> dict[str, int] | None:
    words = {each: _rung(each) for each in keys}
    for ladder in _LADDERS:
        if set(words.values()) <= set(ladder):
            rungs = [rung for rung in ladder if rung not in _OPTIONAL or rung in words.values()]
            return {each: rungs.index(word) for each, word in words.items()}
    return None


def _rung(key: str) -> str:
    word = re.sub(r"[_-]", " ", key).removesuffix(" risk")
    return "medium" if _MEDIUM.fullmatch(word) else word


def _declared_ranks(column: Column, by_words: dict[str, int] | None) -> dict[str, int] | None:
    """The order of the column's type, unless its words show that to be an accident."""
    assert isinstance(column.values.dtype, pl.Enum)
    declared = list(dict.fromkeys(map(bare_key, column.values.dtype.categories)))
    blanks = unknown_among(declared) | set(map(bare_key, column.missing))
    levels = [each for each in declared if each not in blanks]
    if all(as_number(each) is not None for each in levels):
        return None
    steps = np.diff([by_words[each] for each in levels if each in by_words]) if by_words else np.empty(0)
    if (steps > 0).any() and (steps < 0).any():
        raise RealgapError(
            f'The categories of "{column.name}" are declared in another order than their words have. '
            "Declare them from lowest to highest, or pass them as plain text."
        )
    return {each: rank for rank, each in enumerate(levels)}
