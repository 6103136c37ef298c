"""Which columns a model may learn from, and what kind each is."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns import numbering
from realgap.data.columns.categories import to_categories
from realgap.data.columns.column import Column
from realgap.data.columns.ids import id_like
from realgap.data.columns.quantities import Quantity, read_quantity
from realgap.data.columns.spelling import BLANK, fold, tidy
from realgap.data.load import leaks
from realgap.data.load.cohort import Cohort
from realgap.data.predictions import Rows
from realgap.data.tables.names import Header
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import listing

_ID_NAME = re.compile(r"(.*[\W_])?(id|nbr|key|idx|row)|(?-i:.*[a-z](Id|ID))|no|number|unnamed: \d+", re.IGNORECASE)
_ID_OR_MEASURE = re.compile(r".*[\W_](no|number|index)", re.IGNORECASE)
"""Such as account_number, and body_mass_index."""
_INDEX_NAME = re.compile(r"index|level_\d+|row_?(names?|n(r|o|um|umber))", re.IGNORECASE)
"""What pandas, Polars and R call an index that became a column."""
_FEW_VALUES, _NEARLY_ALL = 20, 0.9

_ROW_NUMBER, _NOT_PLAIN = "like a row number", "lists or other objects"
_WORTH_A_NOTE = (_ROW_NUMBER, _NOT_PLAIN, *leaks.UNEXPECTED)
"""Reasons for leaving a column out that its name would not lead anyone to expect."""


class Choice(NamedTuple):
    """The user's say, as column names or patterns."""

    features: Sequence[str] = ()
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    group_features: bool = False


class Features(NamedTuple):
    frame: pl.DataFrame
    """The columns as the user has them: numbers and times as floats, all else as text, and null for a blank."""
    codes: Mapping[str, NDArray[np.int32]]
    """For each column of categories, a number per row. Spellings are merged, and blank is a category."""
    left_out: Mapping[str, str]
    """The table's other columns, and why each is no feature."""
    notes: tuple[Note, ...] = ()

    @property
    def numeric(self) -> list[str]:
        return [name for name in self.frame.columns if name not in self.codes]

    def in_words(self) -> Iterator[str]:
        """Which columns are features, and why the others are not."""
        for kind, names in (("numbers", self.numeric), ("categories", list(self.codes))):
            if names:
                yield f"Features as {kind} ({len(names):,}): {', '.join(names)}"
        by_reason = defaultdict(list)
        for name, why in self.left_out.items():
            by_reason[why].append(name)
        if by_reason:
            yield "Not features: " + "; ".join(f"{', '.join(names)} ({why})" for why, names in by_reason.items())


def load_features(cohort: Cohort, choice: Choice) -> Features:
    """The columns that the user names, or else all but those with a role, groups, ids and the index.

    A column that is named in full, as a feature or as categorical, is not judged by its values.
    """
    header = cohort.table.header
    wanted, left_out = _by_name(cohort, choice)
    trusted = _in_full(header, [*choice.features, *choice.categorical])
    as_categories = set(_matching(header, choice.categorical))
    left_out |= dict.fromkeys(_unreadable(cohort, [name for name in wanted if name not in trusted]), _NOT_PLAIN)

    values, codes, readings = [], {}, {}
    for name, column in _read(cohort, [name for name in wanted if name not in left_out]):
        reading = readings[name] = Quantity() if name in as_categories else read_quantity(column)
        series = _text(column) if reading.numbers is None else reading.numbers
        if name not in trusted and (why := _unfit(name, series, cohort.rows, is_time=reading.is_time)):
            left_out[name] = why
            continue
        values.append(series.alias(name))
        if reading.numbers is None:
            codes[name] = to_categories(column).codes
    if not values:
        raise RealgapError("No column is left to learn from. Add features to the table, or name them with --feature.")
    for pattern in choice.categorical:
        if not codes.keys() & header.match(pattern):
            raise RealgapError(f'--categorical "{pattern}" is no feature. Omit it, or name it with --feature too.')
    shown = {tidy(name): why for name, why in left_out.items()}
    return Features(pl.DataFrame(values), codes, shown, tuple(_notes(readings, left_out)))


def _by_name(cohort: Cohort, choice: Choice) -> tuple[list[str], dict[str, str]]:
    """The columns to read, and why each of the others that could have been a feature is not."""
    header = cohort.table.header
    groups = [header.find(name) for name in cohort.groups]
    if choice.group_features and not groups:
        raise RealgapError("The groups are not columns of the table, so they cannot be features. Add them to it.")
    barred = {header.find(name): role for name, role in cohort.roles.items()}
    implied = {name: "like an id" for name in header.names if id_like(name)}
    implied |= dict.fromkeys(header.index_names, "index")
    implied |= dict.fromkeys(() if choice.group_features else groups, "group")

    named = _matching(header, choice.features, barred.keys() | implied.keys())
    if clash := next((name for name in named if name in barred), None):
        raise RealgapError(f'"{clash}" is the {barred[clash]}, so it cannot be a --feature.')
    if both := _in_full(header, choice.features) & _in_full(header, choice.drop):
        raise RealgapError(f"{listing(sorted(both))} cannot be both a --feature and a --drop.")
    if named and choice.group_features:
        named += [name for name in groups if name not in named]
    left_out = {name: why for name, why in implied.items() if name not in named} | barred
    left_out |= {name: "dropped" for name in _matching(header, choice.drop) if name not in left_out}
    return [name for name in named or header.names if name.strip() and name not in left_out], left_out


def _matching(header: Header, patterns: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    return list(dict.fromkeys(name for pattern in patterns for name in header.match(pattern, taken=taken)))


def _in_full(header: Header, patterns: Sequence[str]) -> set[str]:
    """The columns that are named, as opposed to fitting a pattern."""
    return {name for pattern in patterns for name in header.match(pattern) if fold(name) == fold(pattern)}


def _unreadable(cohort: Cohort, names: Sequence[str]) -> Iterator[str]:
    """The columns whose cells are not one number, word or time each."""
    table = cohort.table
    plain = set(table.head(names, 1000).columns)
    for name in (each for each in names if each not in plain and each in table.header.places):
        try:
            table.read({name: name})
        except RealgapError:
            yield name


def _read(cohort: Cohort, names: Sequence[str]) -> Iterator[tuple[str, Column]]:
    own = {cohort.table.header.find(name): name for name in names}
    for name, column in cohort.table.read(own, cohort.missing).items() if names else ():
        yield name, column if cohort.kept is None else column.take(cohort.kept)


def _text(column: Column) -> pl.Series:
    text = column.values.cast(pl.String)
    return text.set(text.str.strip_chars().str.to_lowercase().is_in([BLANK, "nan", *column.missing]), None)


def _unfit(name: str, series: pl.Series, rows: Rows, *, is_time: bool) -> str | None:
    """Whether the values themselves show a column to be empty, the label again, or a way of telling rows apart."""
    known, filled = series.drop_nulls(), series.is_not_null().to_numpy()
    if known.is_empty():
        return "empty"
    distinct = known.n_unique()
    if leak := leaks.find_leak(series, rows):
        return leak
    if distinct <= _FEW_VALUES or is_time:
        return None
    if known.dtype == pl.String:
        return "like an id or free text" if distinct > len(known) // 2 else None
    return _as_numbering(name.strip(), known.to_numpy(), distinct, leaks.as_yes_or_no(rows)[filled])


def _as_numbering(name: str, numbers: NDArray[np.float64], distinct: int, label: NDArray[np.bool_]) -> str | None:
    if (numbers % 1).any():
        return None
    if distinct > len(numbers) // 2 and _ID_NAME.fullmatch(name):
        return "like an id"
    if _INDEX_NAME.fullmatch(name) or (distinct > _NEARLY_ALL * len(numbers) and _ID_OR_MEASURE.fullmatch(name)):
        return _ROW_NUMBER
    if distinct < len(numbers):
        return None
    if numbering.number_the_rows(numbers):
        return _ROW_NUMBER
    if numbering.sort_the_labels(numbers, label):
        raise RealgapError(
            f'"{name}" has another whole number in every row, and in its order the labels fall into blocks. If it '
            f'numbers the rows, --drop it. If it is a measurement, add --feature "*" --feature "{name}".'
        )
    return None


def _notes(readings: Mapping[str, Quantity], left_out: Mapping[str, str]) -> Iterator[Note]:
    if unexpected := [f'"{name}" ({why})' for name, why in left_out.items() if why in _WORTH_A_NOTE]:
        yield Note(
            "columns-left-out",
            f"The model did not learn from {', '.join(unexpected)}. To use such a column, name it with --feature.",
        )
    if names := [name for name, reading in readings.items() if reading.stray_words and name not in left_out]:
        yield Note(
            "stray-words",
            f"Read as numbers or times, with the cells that are neither as blanks: {listing(names, 5)}. If they are "
            "codes, train again with --categorical.",
        )
    if names := [name for name, reading in readings.items() if reading.mixed]:
        yield Note(
            "mixed-features",
            f"Not read as numbers, since they mix numbers with codes or much text: {listing(names, 5)}. If they are "
            "measurements, correct the other cells and train again.",
        )
