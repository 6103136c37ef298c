"""Rows that are no cases: totals and other statistics, a row of units, footnotes.

A word such as "Total" or "Average" may be an ordinary value, so it is never enough. The row's numbers or blanks must
show that it sums others up.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import Column
from realgap.data.columns.numbers import is_typed_number
from realgap.data.tables.cells import REMARK, SUMMARY_PHRASE, SUMMARY_WORD, TOTAL, Cells, Vocabulary, is_summary_phrase
from realgap.notes import Note
from realgap.wording import count

Mask = NDArray[np.bool_]
_Table = Sequence[Cells]
TOTALS, UNITS, TEXT = "totals or averages", "units or descriptions", "text, such as a footnote"
_TOP, _FOOT = 3, 10
"""How many rows at each end may be other than data."""
_WINDOW = 200
"""So many rows at each end show what a column is like."""
_MOSTLY = 0.8
_STANDS_OUT = 1.5
"""A sum is no ordinary value if it is so many times the largest of its terms."""
_MOST_DECIMALS, _FLOAT_ERROR = 6, 1e-6
_SUM_ERROR = 0.005
"""A sum may have been taken before its terms were rounded."""


def left_out_note(source: str, rows: Mapping[str, int]) -> tuple[Note, ...]:
    """Say how many rows of each sort were left out, if any were."""
    sorts = [f"{count(number, 'row')} of {sort}" for sort, number in rows.items() if number]
    return (Note("not-cases", f"Left out of {source}, as no cases: {'; '.join(sorts)}."),) if sorts else ()


def may_have_non_cases(column: Column) -> bool:
    """A quick look at a column that is used, in which a row that is no case shows if it could do harm."""
    values = column.values
    if len(values) < 2:
        return False
    ends = Cells(values if len(values) <= 2 * _WINDOW else pl.concat([values.head(_WINDOW), values.tail(_WINDOW)]))
    if ends.is_blank[[0, -1]].any() and (len(values) <= 2 * _WINDOW or ends.is_blank.sum() <= _WINDOW / 2):
        return True
    if ends.holds_numbers:
        sizes, is_fraction = np.nan_to_num(np.abs(ends.numbers)), np.nan_to_num(ends.numbers) % 1 > 0
        usual = np.sort(sizes)[(len(sizes) - 1) * 9 // 10]
        stands_out = sizes > max(1.0, usual * max(_STANDS_OUT, len(values) / _WINDOW))
        return bool((ends.is_word | stands_out | (is_fraction & (is_fraction.sum() <= _FOOT)))[[0, -1]].any())
    if is_typed_number(values) or ends.words.n_unique() > _WINDOW:  # ids or free text
        return bool(ends.fit(SUMMARY_WORD).any())
    return bool(ends.is_lone_word[[0, -1]].any() or column.distinct[0].str.contains(TOTAL).any())


def non_cases(columns: Sequence[pl.Series], used: Collection[str]) -> dict[str, Mask]:
    """The rows of each sort that are no cases. `used` names the columns that the user did."""
    table = [Cells(values, is_used=values.name in used) for values in columns]
    units = _at_one_end(table, range(_TOP), _is_units)
    text = _at_one_end(table, range(-1, -_FOOT - 1, -1), _is_footnote) & ~units
    return {TOTALS: _totals(table, ~units & ~text), UNITS: units, TEXT: text}


def _at_one_end(table: _Table, rows: range, test: Callable[[_Table, int], bool]) -> Mask:
    """The unbroken run of these rows that pass the test."""
    found = np.zeros(len(table[0].values), np.bool_)
    found[list(takewhile(lambda row: test(table, row), rows[: len(found) - 1]))] = True
    return found


def _is_units(table: _Table, row: int) -> bool:
    """Whether a row gives units: only blanks and words that occur once, one of them above a used column of numbers."""
    if not all(cells.is_blank[row] or cells.is_lone_word[row] for cells in table):
        return False
    return any(cells.is_word[row] and cells.is_used and cells.holds_numbers for cells in table)


def _is_footnote(table: _Table, row: int) -> bool:
    """Whether a row is text that is unlike its column, and is alone in its row or starts as a remark does."""
    filled = [cells for cells in table if not cells.is_blank[row]]
    if not filled or len(table) == 1 or not filled[0].is_word[row]:
        return not filled and row < -1  # a frame may have an empty row above its footnotes
    text = filled[0].words[row]
    if REMARK.match(text):
        is_remark = sum(cells.is_used for cells in filled) <= 1
    else:  # a single word may be a rare group
        is_remark = len(filled) == 1 and (" " in text or is_summary_phrase(text))
    return bool(is_remark) and Vocabulary(filled[0].values[:row].tail(_WINDOW**2)).is_foreign(text)


def _totals(table: _Table, among: Mask) -> Mask:
    """The rows of totals `among` these. Subtotals are found first, since a grand total does not count them."""
    marked = [cells.fit(SUMMARY_PHRASE) & among for cells in table]
    found = np.zeros_like(among)
    for cells, rows in zip(table, marked, strict=True):
        for family in _families(cells, rows):
            found |= _subtotals(table, family, among & ~family)
    lone = [rows & cells.is_lone_word for cells, rows in zip(table, marked, strict=True)]
    data = among & ~found & ~np.logical_or.reduce(lone)
    for cells, rows in zip(table, lone, strict=True):
        candidates = np.flatnonzero(rows & ~found)
        for row in map(int, {*candidates[:_FOOT], *candidates[-_FOOT:]}):
            found[row] = _is_summary(table, cells, row, data)
    for end in (-1, 0):
        if len(rest := np.flatnonzero(among & ~found)):
            found[rest[end]] = _is_bare_total(table, int(rest[end]), np.delete(rest, end))
    return found


def _families(cells: Cells, marked: Mask) -> Iterator[Mask]:
    """The rows that may be subtotals of one kind: all totals, all averages and so on."""
    if marked.sum() > 1:
        kinds = cells.words.filter(marked).str.to_lowercase().str.extract(f"({TOTAL}|sum|all|average|avg|mean)")
        for kind in kinds.drop_nulls().unique():
            family = np.zeros_like(marked)
            family[marked] = kinds.eq_missing(kind).to_numpy()
            yield family


def _subtotals(table: _Table, family: Mask, data: Mask) -> Mask:
    """All of these rows if most sum up the run of rows above them, or most the run below, and otherwise none."""
    rows, cases = np.flatnonzero(family), np.flatnonzero(data)
    if 1 < len(rows) <= len(cases):
        runs = np.split(cases, cases.searchsorted(rows[: _WINDOW + 1]))
        for beside in (runs[:-1], runs[1:]):
            pairs = [(int(row), run) for row, run in zip(rows[:_WINDOW], beside, strict=False) if len(run)]
            fits = [_fit(table, row, run) for row, run in pairs]
            agreeing = sum(fit >= _Fit.AGREES for fit in fits)
            if _Fit.TELLS in fits and agreeing >= max(2, _MOSTLY * len(fits), len(rows[:_WINDOW]) / 2):
                return family
    return np.zeros_like(family)


def _is_summary(table: _Table, heading: Cells, row: int, data: Mask) -> bool:
    """Whether a row that alone has a word such as "Total" in its `heading` column is what the word says."""
    cases = np.flatnonzero(data)
    if len(cases) < 2:
        return False
    if _fit(table, row, cases) == _Fit.TELLS:
        return True
    text, at_an_end = heading.words[row], not cases[0] < row < cases[-1]
    if not re.search(SUMMARY_WORD, text) and not (at_an_end and re.search(TOTAL, text)):
        return False
    others = [cells for cells in table if cells is not heading]
    if any(cells.is_word[row] and not cells.is_lone_word[row] and not cells.fit(SUMMARY_WORD)[row] for cells in others):
        return False  # it has an ordinary group or label
    numbers = [cells for cells in others if cells.is_used and cells.holds_numbers]
    if not heading.is_used and numbers and not any(_is_no_value(cells, row, cases) for cells in numbers):
        return False  # such as a patient with the leukaemia "ALL" and no recorded race
    return any(cells.is_used and _is_no_value(cells, row, cases) for cells in others)


def _is_no_value(cells: Cells, row: int, cases: NDArray[np.intp]) -> bool:
    """Whether a cell is the only blank, a fraction among 0 and 1, or further beyond the rest than they are spread."""
    if not cells.is_number[row]:
        return bool(cells.is_blank[row] and not cells.is_blank[cases].any())
    value, numbers = cells.numbers[row], cells.numbers[cases][cells.is_number[cases]]
    if not len(numbers) or np.isin(numbers, (0, 1)).all():
        return bool(len(numbers)) and value not in (0, 1)
    return bool(value > max(1, numbers.max() + 2 * np.ptp(numbers)))


def _is_bare_total(table: _Table, row: int, cases: NDArray[np.intp]) -> bool:
    """Whether the first or last row sums up the rest, though no word that is known says so."""
    worded = [cells for cells in table if cells.is_word[row]]
    if len(cases) < 2 or not all(cells.is_lone_word[row] for cells in worded):
        return False
    numbers = [cells.numbers[row] for cells in table if cells.is_number[row]]
    is_odd = not worded or len(numbers) * len(cases) > _FOOT  # too many to add up by chance
    return is_odd and _fit(table, row, cases, means=not worded) == _Fit.TELLS


class _Fit(IntEnum):
    """How a row's numbers stand to the sums, means or count of other rows."""

    DIFFERS = 0
    AGREES = 1
    TELLS = 2
    """They agree, and an ordinary row would not."""


def _fit(table: _Table, row: int, cases: NDArray[np.intp], *, means: bool = True) -> _Fit:
    """How a row fits the `cases`, by its used columns if it has numbers there: others may hold a year or a ratio."""
    filled = [cells for cells in table if cells.is_number[row]]
    fits = [
        _fit_of(cells.numbers[row], cells.numbers[cases][cells.is_number[cases]], means=means)
        for cells in [cells for cells in filled if cells.is_used] or filled
    ]
    return max(fits) if fits and _Fit.DIFFERS not in fits else _Fit.DIFFERS


def _fit_of(value: float, numbers: NDArray[np.float64], *, means: bool) -> _Fit:
    """How one value fits the sum, mean or count of some numbers, to as many decimals as it has."""
    if not len(numbers):
        return _Fit.DIFFERS
    decimals = next((places for places in range(_MOST_DECIMALS) if round(value, places) == value), _MOST_DECIMALS)
    rounding = 0.51 * 10.0**-decimals if decimals or abs(value) > _FOOT else 0
    total, largest = numbers.sum(), np.abs(numbers).max()
    if abs(value - total) <= rounding + (_SUM_ERROR if decimals else _FLOAT_ERROR) * abs(total):
        return _Fit.TELLS if abs(value) > max(1, _STANDS_OUT * largest) else _Fit.AGREES
    if means and abs(value - numbers.mean()) <= rounding + _FLOAT_ERROR * abs(value):
        is_telling = (decimals > 2 and np.ptp(numbers)) or (decimals and not (numbers % 1).any())
        return _Fit.TELLS if is_telling else _Fit.AGREES
    return _Fit.AGREES if value == len(numbers) else _Fit.DIFFERS
