"""Tables with one line per seed and row."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.arguments.inputs import Inputs
from realgap.data.clusters.patterns import FEWEST_ROWS, go_together
from realgap.data.columns.categories import Categories, to_categories
from realgap.data.columns.column import Column
from realgap.data.columns.ids import to_id_codes
from realgap.data.columns.numbers import Floats, holds_numbers, to_numbers
from realgap.data.columns.spelling import BLANK
from realgap.data.outputs.scores import Scores, check_scores
from realgap.errors import RealgapError
from realgap.wording import count

_MOST_SPELLINGS = 1_000


class Grid(NamedTuple):
    """Each line's seed and row."""

    seeds: Categories
    rows: NDArray[np.intp]
    first_lines: NDArray[np.intp]
    """The line on which each row first appears."""

    def widen(self, numbers: Floats) -> Floats:
        """The lines' numbers as seeds × rows or, from classes × lines, as seeds × classes × rows."""
        wide = np.empty((len(self.seeds.keys), *numbers.shape[:-1], len(self.first_lines)), numbers.dtype)
        if wide.size > numbers.size:
            wide.fill(np.nan)
        wide[self.seeds.codes, ..., self.rows] = numbers.T
        return wide

    def widen_scores(self, lines: Scores) -> Scores:
        return Scores(self.widen(lines.matrix[0]), self.seeds.names, ours=True, notes=lines.notes)


def to_grid(inputs: Inputs, numbers: Floats, columns: Iterable[int], *, complete: bool = True) -> Grid:
    """`numbers` has one for each line, and `columns` says how many seeds each of the outputs has on a line."""
    if max(columns) > 1:
        raise RealgapError(
            "--seed is for a table with one column of scores or predictions, or one per class. With a column per seed, "
            "omit it."
        )
    seed = inputs.roles["seed"]
    if (n_seeds := seed.values.n_unique()) < len(seed):  # otherwise it holds ids, which the checks below point out
        check_scores(n_seeds, 1)
    seeds = to_categories(seed)
    _refuse_blanks(seed, seeds.rows_with({BLANK}))
    if (row_id := inputs.roles.get("row_id")) is None:
        lines = _lines_by_position(inputs, seeds, numbers)
        rows = np.empty(lines.size, np.intp)
        rows[lines] = np.arange(lines.shape[1])
        return Grid(seeds, rows, lines[0])
    first_lines, rows = rows_of(row_id)
    if (repeats := _repeats(seeds.codes.astype(np.int64) * len(first_lines) + rows)).any():
        raise RealgapError(
            f'"{row_id.name}" repeats within a seed: see {row_id.locate(repeats)}. --row-id must tell the '
            "rows apart; an id that several rows share belongs in --cluster."
        )
    if complete and min(seeds.sizes) < len(first_lines):
        short = int(np.argmin(seeds.sizes))
        lacking = np.ones(len(first_lines), dtype=np.bool_)
        lacking[rows[seeds.codes == short]] = False
        # A column with a new value on nearly every line holds ids, not seeds, and is not quoted.
        which = f'Seed "{seeds.names[short]}"' if len(seeds.keys) < len(first_lines) else "A seed"
        raise RealgapError(
            f"{which} lacks {count(int(lacking.sum()), 'row')} that other seeds have: see "
            f"{row_id.take(first_lines).locate(lacking)}. Score the same rows with every seed, or leave "
            "that seed out."
        )
    for name, where in disagreements(inputs, first_lines[rows]):
        raise RealgapError(
            f'"{name}" differs between seeds for the same "{row_id.name}": see {where}. '
            "Every seed must score the same rows, under the same ids."
        )
    return Grid(seeds, rows, first_lines)


def check_unique(row_id: Column) -> None:
    """Refuse a table of one line per row in which a row id repeats."""
    if (repeats := _repeats(rows_of(row_id)[1])).any():
        raise RealgapError(
            f'"{row_id.name}" repeats: see {row_id.locate(repeats)}. If the table has a line for each training seed '
            "of one recipe, add --seed. If it holds different models, audit each on its own. If several rows belong "
            "to one person, pass the column as --cluster instead."
        )


def _lines_by_position(inputs: Inputs, seeds: Categories, numbers: Floats) -> NDArray[np.intp]:
    """Seeds × rows: each line's number, where the labels and groups show that the seeds list the rows in one order."""
    needed = "--seed needs --row-id, the column that says which lines are the same row"
    if len(set(seeds.sizes)) > 1 or seeds.sizes[0] == 1:
        raise RealgapError(f"{needed}, unless every seed lists the same rows in the same order. These differ in size.")
    lines = np.argsort(seeds.codes, kind="stable").reshape(len(seeds.sizes), -1)
    first_line = np.empty(lines.size, np.intp)
    first_line[lines] = lines[0]
    for name, where in disagreements(inputs, first_line):
        raise RealgapError(f'{needed}: the seeds list "{name}" in different orders. See {where}.')
    codes = [_comparable(column.take(lines[0])) for column in inputs.audited]
    cells = np.unique(codes, axis=1, return_inverse=True)[1]
    is_sorted = np.count_nonzero(np.diff(cells)) == cells.max() and len(cells) >= FEWEST_ROWS
    if is_sorted and len(lines) > 1 and not go_together(numbers[lines[0]], numbers[lines[1]], cells):
        raise RealgapError(f"{needed}: the lines are sorted by label and group, so their order does not show it.")
    return lines


def rows_of(row_id: Column) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each row's first line, in order of appearance, and each line's row."""
    codes = to_id_codes(row_id)
    _refuse_blanks(row_id, codes < 0)
    first = np.full(codes.max() + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    order = first.argsort()
    return first[order], order.argsort()[codes]


def _comparable(column: Column) -> NDArray[Any]:
    """A number for each cell, which is the same for the same value. Amounts are spared a look at each spelling."""
    if len(column.distinct[0]) > _MOST_SPELLINGS and holds_numbers(column):
        return to_numbers(column)
    return to_categories(column).codes


def _repeats(codes: NDArray[Any]) -> NDArray[np.bool_]:
    if codes.max() < len(codes) and np.bincount(codes).max() == 1:  # as in every sound table, and far quicker
        return np.zeros(len(codes), bool)
    return ~pl.Series(codes).is_first_distinct().to_numpy()


def _refuse_blanks(column: Column, blank: NDArray[np.bool_]) -> None:
    if blank.any():
        raise RealgapError(f'"{column.name}" is blank in {column.locate(blank)}. Fill it in on every line.')


def disagreements(inputs: Inputs, first_line: NDArray[np.intp]) -> Iterator[tuple[str, str]]:
    """What describes a row must be the same on each of its lines. The columns and places where it is not."""
    readers: dict[str, Callable[[Column], NDArray[Any]]] = {"cluster": to_id_codes}
    readers |= dict.fromkeys(("weight", "time"), to_numbers)
    described = [(column, readers[role](column)) for role, column in inputs.roles.items() if role in readers]
    described += [(column, _comparable(column)) for column in inputs.audited]
    for column, values in described:
        first = values[first_line]
        if (differs := (values != first) & ~(np.isnan(values) & np.isnan(first))).any():
            yield column.name, column.locate(differs)
