"""Which columns a model may learn from, and what kind each is."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.categories import to_categories
from realgap.data.column import Column
from realgap.data.ids import id_like
from realgap.data.numbers import holds_numbers, to_numbers
from realgap.data.spelling import BLANK, tidy
from realgap.data.table import Table
from realgap.errors import RealgapError

_NUMBERING = re.compile(
    r"(.*[\W_])?(id|nbr|no|number|key|idx|index|row)|(?-i:.*[a-z](Id|ID))|unnamed: \d+", re.IGNORECASE
)
_FEW_VALUES = 20


@dataclass(frozen=True, eq=False)
class Features:
    frame: pl.DataFrame
    """The columns as the user has them: numbers as floats, all else as text, and null for a blank."""
    codes: Mapping[str, NDArray[np.int32]]
    """For each column of categories, a number per row. Spellings are merged, and blank is a category."""
    left_out: Mapping[str, str]
    """The table's other columns, and why each is no feature."""

    @property
    def numeric(self) -> list[str]:
        return [name for name in self.frame.columns if name not in self.codes]


def load_features(
    table: Table,
    kept: NDArray[np.intp] | None,
    missing: frozenset[str],
    *,
    label: NDArray[np.bool_],
    roles: Mapping[str, str],
    groups: Collection[str],
    features: Sequence[str] = (),
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
) -> Features:
    """The columns named in `features`, or else all but those with a role, the `groups` and ids.

    `roles` maps columns to what they are used as. A name or pattern in `features` overrides the
    rules for groups and ids, but never that for roles.
    """
    header = table.header

    def matching(patterns: Sequence[str], taken: Collection[str] = ()) -> list[str]:
        return list(dict.fromkeys(name for pattern in patterns for name in header.match(pattern, taken=taken)))

    barred = {header.find(name): role for name, role in roles.items()}
    implied = {header.find(name): "group" for name in groups} | {n: "like an id" for n in header.names if id_like(n)}
    named = matching(features, barred.keys() | implied.keys())
    if clash := next((name for name in named if name in barred), None):
        raise RealgapError(f'"{clash}" is the {barred[clash]}, so it cannot be a --feature.')
    left_out = {name: why for name, why in implied.items() if name not in named} | barred
    left_out |= {name: "dropped" for name in matching(drop) if name not in left_out}
    wanted = [name for name in named or header.names if name.strip() and name not in left_out]
    as_categories = set(matching(categorical))

    values, codes = [], {}
    for name, whole in table.read({header.find(name): name for name in wanted}, missing).items() if wanted else ():
        column = whole if kept is None else whole.take(kept)
        series = _cleaned(column, is_number=name not in as_categories and holds_numbers(column))
        if name not in features and (why := _unfit(column, series, label)):
            left_out[name] = why
            continue
        values.append(series.alias(name))
        if series.dtype == pl.String:
            codes[name] = to_categories(column).codes
    if not values:
        raise RealgapError("No column is left to learn from. Add features to the table, or name them with --feature.")
    return Features(pl.DataFrame(values), codes, {tidy(name): why for name, why in left_out.items()})


def _cleaned(column: Column, *, is_number: bool) -> pl.Series:
    if is_number:
        numbers = to_numbers(column).astype(np.float64)
        if (infinite := np.isinf(numbers)).any():
            raise RealgapError(
                f'Feature "{column.name}" is infinite in {column.locate(infinite)}. Correct it, or --drop the column.'
            )
        return pl.Series(numbers, nan_to_null=True)
    text = column.values.cast(pl.String)
    return text.set(text.str.strip_chars().str.to_lowercase().is_in([BLANK, "nan", *column.missing]), None)


def _unfit(column: Column, series: pl.Series, label: NDArray[np.bool_]) -> str | None:
    """Whether the values themselves show a column to be empty, the label again, or a way of telling rows apart."""
    known = series.drop_nulls()
    if known.is_empty():
        return "empty"
    distinct = known.n_unique()
    agrees = series.eq_missing(known[0]).to_numpy() == label
    if distinct <= 2 and len(np.unique(agrees if distinct == 1 else agrees[series.is_not_null().to_numpy()])) == 1:
        return "a copy of the label"
    if distinct <= max(_FEW_VALUES, len(known) // 2):
        return None
    if _NUMBERING.fullmatch(column.name.strip()):
        return "like an id"
    if known.dtype == pl.String:
        if 0 < known.cast(pl.Float64, strict=False).null_count() < len(known) / 10:
            to_numbers(column)  # numbers with a few stray words: this names the first, and the fix
        return "like an id or free text"
    numbers = known.to_numpy()
    counts_up = distinct == len(known) and (numbers % 1 == 0).all()
    return "like an id" if counts_up and (np.ptp(numbers) == distinct - 1 or known.is_sorted()) else None
