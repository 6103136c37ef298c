"""Columns whose values show that they were made from the label, and would give it away."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.predictions import Rows

_COPY, _DERIVED = "a copy of the label", "follows from the label"
_BLANK_FOR_ONE, _BLANK_FOR_SOME = "blank for one label only", "blank for some labels only"
UNEXPECTED = (_DERIVED, _BLANK_FOR_ONE, _BLANK_FOR_SOME)
"""The reasons that a column's name would not lead anyone to expect."""

_FEWEST_ROWS = 10
"""Fewer can line up with the label by chance."""


def find_leak(series: pl.Series, rows: Rows) -> str | None:
    """How a column that is not empty gives the label away, if it does."""
    filled = series.is_not_null().to_numpy()
    if rows.has_positives:
        return _of_yes_or_no(series, filled, rows.label)
    follows = _follows_classes if rows.outcome == "multiclass" else _follows_number
    known, label = series.drop_nulls(), rows.label[filled]
    if follows(known, label):
        return _COPY if known.n_unique() == len(np.unique(label)) else _DERIVED
    return _BLANK_FOR_SOME if follows(series.is_null().cast(pl.Float64), rows.label) else None


def as_yes_or_no(rows: Rows) -> NDArray[np.bool_]:
    """A division of the labels in two: the commonest class against the rest, or the numbers above the middle."""
    if rows.outcome == "multiclass":
        return np.asarray(rows.label == np.bincount(rows.label).argmax())
    return rows.label if rows.has_positives else np.asarray(rows.label > np.median(rows.label))


def _of_yes_or_no(series: pl.Series, filled: NDArray[np.bool_], label: NDArray[np.bool_]) -> str | None:
    known = series.drop_nulls()
    distinct, agrees = known.n_unique(), series.eq_missing(known[0]).to_numpy() == label
    if distinct <= 2 and len(np.unique(agrees if distinct == 1 else agrees[filled])) == 1:
        return _COPY
    if (filled == label).all() or (filled != label).all():  # such as a date of death
        return _BLANK_FOR_ONE
    return None


def _follows_classes(values: pl.Series, label: NDArray[Any]) -> bool:
    """Whether the class settles the value, as it does a code for it or a flag for one of the classes."""
    return _varies(values, label) and _n_pairs(values, label) == len(np.unique(label))


def _follows_number(values: pl.Series, label: NDArray[Any]) -> bool:
    """Whether they are the number in other units, or one of the two is the other cut into ranges."""
    if not _varies(values, label):
        return False
    pairs = pl.DataFrame({"label": label, "value": values}).unique().sort("label", "value")
    n_labels, n_values, ordered = pairs["label"].n_unique(), values.n_unique(), pairs["value"]
    if values.dtype == pl.String:  # names of ranges, each of which then comes in one stretch
        return len(pairs) == n_labels and n_values <= len(values) // 2 and len(ordered.rle()) == n_values
    falling = pairs.sort("label", "value", descending=[True, False])["value"]
    return len(pairs) in (n_labels, n_values) and (ordered.is_sorted() or falling.is_sorted())


def _varies(values: pl.Series, label: NDArray[Any]) -> bool:
    return len(values) >= _FEWEST_ROWS and values.n_unique() > 1 and bool((label != label[0]).any())


def _n_pairs(values: pl.Series, label: NDArray[Any]) -> int:
    return pl.DataFrame({"label": label, "value": values}).n_unique()
