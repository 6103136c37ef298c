"""Several runs on the same cases, one below the other, with no id to say which lines are the same case.

A cell is a combination of label and groups. Runs on the same cases have the same count in every cell, so the number
of runs divides all the counts. Few other tables pass that, and those few are looked at further.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtr

from realgap.data.clusters.hints import FOLD, RUN, named_as
from realgap.data.clusters.likeness import VERY_SURE, Indices, Traits, ranked
from realgap.data.clusters.patterns import FEWEST_ROWS, bits_per_row, go_together, irregular_codes, irregular_numbers
from realgap.data.columns.ids import renumber

_SUGGESTIVE, _UNLIKELY, _VERY_UNLIKELY = 0.07, 2e-3, 1e-5
"""Chances: worth a second look, enough beside equal counts in each run, and enough alone."""
_ROUND = 5
_NEARLY = 0.8
"""The shortest run has at least this share of the longest one's rows."""
_FEWEST_SCORES = 8
_MOST_RUNS = 10_000
_ENOUGH_ROWS = 20_000
_OPENING, _STRETCHES = 256, 3
_TELLING_BITS = 64
"""A stretch of rows with this much information does not come again by chance."""


class Stack(NamedTuple):
    runs: int
    column: str | None = None
    """The column that tells the runs apart, if one is known."""
    in_order: bool = False
    """Whether each run has the cases in the same order."""
    copies: bool = False
    """Whether the scores are the same too."""


class Cells:
    """Each row's cell, and the evidence that they come in runs."""

    def __init__(self, traits: Traits) -> None:
        outcome = traits.label_codes()
        codes = outcome.astype(np.int32)
        for attribute in traits.attributes:
            if (int(codes.max()) + 1) * len(attribute.groups) > len(codes):
                codes = np.unique_inverse(codes).inverse_indices.astype(np.int32)
            codes = codes * len(attribute.groups) + attribute.codes
        counts = np.bincount(codes) if codes.max() < len(codes) else np.unique_counts(codes).counts
        self.traits, self.codes, self.counts = traits, codes, counts[counts > 0]
        self.columns = [outcome, *(attribute.codes for attribute in traits.attributes)]
        self.most_runs, common = min(_MOST_RUNS, len(codes) // FEWEST_ROWS), int(np.gcd.reduce(self.counts))
        self.possible_runs = [runs for runs in range(min(common, self.most_runs), 1, -1) if common % runs == 0]
        """The numbers of runs that the counts allow, largest first."""

    @property
    def could_be_shuffled(self) -> bool:
        """Whether the counts give reason to look for a column of runs."""
        return bool(self.possible_runs) and self._chance_of_counts(self.possible_runs[0]) < _SUGGESTIVE

    @cached_property
    def stack(self) -> Stack | None:
        """The runs that the labels, groups and scores show by themselves."""
        return next(self._stacks(), None)

    def by_column(self, name: str, values: NDArray[np.int64]) -> Stack | None:
        """The runs that a column's values make, if they are runs."""
        sizes = np.bincount(values + 1)[1:]
        if len(sizes) not in self.possible_runs or (sizes != len(values) / len(sizes)).any():
            return Stack(len(sizes), name) if self._are_nearly_the_same_cases(name, values, sizes) else None
        lines = np.argsort(values, kind="stable").reshape(len(sizes), -1)
        if stack := self._in_order(lines, name):
            return stack
        if self._same_counts(lines):
            are_runs = not named_as(FOLD, name) and self._are_the_same_cases(lines, named=named_as(RUN, name))
        else:
            are_runs = self._are_nearly_the_same_cases(name, values, sizes)
        return Stack(len(lines), name) if are_runs else None

    def _stacks(self) -> Iterator[Stack]:
        everything = np.arange(len(self.codes) if self.possible_runs else 0)
        for runs in self.possible_runs:
            yield from filter(None, map(self._in_order, (everything.reshape(runs, -1), everything.reshape(-1, runs).T)))
        if runs := self._openings():
            yield Stack(runs)
        for runs in self.possible_runs:
            blocks = everything.reshape(runs, -1)
            if (self._same_counts(blocks) and self._are_the_same_cases(blocks)) or self._scores_clump(runs):
                yield Stack(runs)
        if self.possible_runs and self._counts_alone_show(self.possible_runs[0]):
            yield Stack(self.possible_runs[0])

    def _in_order(self, lines: Indices, column: str | None = None) -> Stack | None:
        """These runs, as runs × cases, if they list the same cases in the same order."""
        opening = self.codes[lines[:2, :_OPENING]]
        if (opening[0] != opening[1]).any() or (self.codes[lines] != self.codes[lines[0]]).any():
            return None
        scores, first = self.traits.scores, lines[0]
        is_regular = not self._irregular(first)
        if is_regular and (scores is None or not go_together(scores[first], scores[lines[1]], self.codes[first])):
            return None
        copies = scores is not None and bool((scores[lines] == scores[first]).all())
        return Stack(len(lines), column, in_order=True, copies=copies)

    def _irregular(self, rows: Indices) -> bool:
        """Whether these rows follow no pattern. In a short run, one column can seem so by accident."""
        needed = 1 if len(rows) >= 3 * FEWEST_ROWS else 2
        return sum(irregular_codes(column[rows]) for column in self.columns) >= needed

    def _openings(self) -> int:
        """How often a stretch of the first rows comes again, as in runs that each lack a few cases, or else 0."""
        openings = [column[:_OPENING] for column in self.columns]
        if len(self.codes) < _OPENING or not (bits := bits_per_row(openings)):
            return 0
        cells, rows = self.codes.astype(np.min_scalar_type(self.codes.max())), math.ceil(_TELLING_BITS / bits)
        stretches = [cells[start : start + rows] for start in range(0, _OPENING - rows + 1, rows)]
        table = cells.tobytes()
        found = max((table.count(each.tobytes()) for each in stretches[:_STRETCHES]), default=0)
        return found if found > 1 else 0

    def _same_counts(self, lines: Indices) -> bool:
        first = np.sort(self.codes[lines[0]])
        return all(np.array_equal(np.sort(self.codes[run]), first) for run in lines[1:])

    def _are_the_same_cases(self, lines: Indices, *, named: bool = False) -> bool:
        """Whether runs with the same counts are more than a balanced design or stratified folds."""
        own = self.counts // len(lines)
        if named and not _plainly_chosen(own):
            return True
        run = np.empty(len(self.codes), np.int64)
        run[lines] = np.arange(len(lines))[:, None]
        counts, scores = self._chance_of_counts(len(lines)), self._chance_of_scores(run)
        return scores < _VERY_UNLIKELY or (counts < _SUGGESTIVE and counts * scores < _UNLIKELY)

    def _are_nearly_the_same_cases(self, name: str, run: NDArray[np.int64], sizes: Indices) -> bool:
        """Whether runs that each lack a few cases have counts too alike for independent samples.

        So have stratified folds and balanced designs, so the column's name or the scores must bear it out.
        """
        is_even = 1 < len(sizes) <= self.most_runs and sizes.min() >= _NEARLY * sizes.max()
        if not is_even or named_as(FOLD, name) or run.min() < 0 or len(sizes) * len(self.counts) > len(run):
            return False
        cells = renumber(self.codes.astype(np.int64))
        table = np.bincount(cells * len(sizes) + run, minlength=len(self.counts) * len(sizes)).reshape(-1, len(sizes))
        expected = np.outer(self.counts, sizes) / len(run)
        freedom = (len(self.counts) - 1) * (len(sizes) - 1)
        counts = chdtr(freedom, (np.square(table - expected) / expected).sum()) if freedom else 1
        if named_as(RUN, name) and counts < _UNLIKELY and not _plainly_chosen(table.max(axis=1)):
            return True
        return bool((named_as(RUN, name) or counts < _SUGGESTIVE) and self._chance_of_scores(run) < _VERY_UNLIKELY)

    def _chance_of_counts(self, runs: int) -> float:
        """How likely it is that `runs` divides every count. 1 if one run's counts look chosen: round, or equal."""
        own = self.counts // runs
        is_chosen = np.gcd.reduce(own) > 1 or len(set(own.tolist())) <= max(2, min(len(own) // 2, _ROUND))
        return 1 if is_chosen else float(runs) ** -len(own)

    def _counts_alone_show(self, runs: int) -> bool:
        """Whether nothing but runs explains the counts. The sizes of simulated groups are chosen, and often round."""
        sizes = [np.bincount(each.codes) // runs for each in self.traits.attributes]
        are_chosen = any(len(each) == len(self.counts) or (each % _ROUND == 0).mean() > 2 / 3 for each in sizes)
        is_long = len(self.codes) // runs > 3 * FEWEST_ROWS
        return self._chance_of_counts(runs) <= _VERY_UNLIKELY and is_long and not are_chosen and self._scores_vary

    @cached_property
    def _scores_vary(self) -> bool:
        return self.traits.scores is not None and irregular_numbers(self.traits.scores)

    @cached_property
    def _small_cells(self) -> list[Indices]:
        """The rows of each of the smallest cells, in order of score."""
        assert self.traits.scores is not None
        cells, counts = np.unique_counts(self.codes)
        order = counts.argsort()
        wanted = cells[order[: max(1, int(counts[order].cumsum().searchsorted(_ENOUGH_ROWS)))]]
        rows = np.flatnonzero(np.isin(self.codes, wanted))
        rows = rows[np.lexsort((self.traits.scores[rows], self.codes[rows]))]
        return np.split(rows, np.flatnonzero(np.diff(self.codes[rows])) + 1)

    def _scores_clump(self, runs: int) -> bool:
        """Whether a cell's sorted scores come in clumps of one from each run, with wider steps between them."""
        if self.traits.scores is None:
            return False
        clumps = self.traits.scores[np.concatenate(self._small_cells)].reshape(-1, runs)
        if len(clumps) < FEWEST_ROWS or not irregular_numbers(clumps[:, 0]):
            return False
        with np.errstate(invalid="ignore"):
            between, inside = clumps[1:, 0] - clumps[:-1, -1], clumps[1:, runs // 2] - clumps[1:, runs // 2 - 1]
            signs = np.nan_to_num(np.sign(between - inside))[between >= 0]
        return bool(signs.sum() >= VERY_SURE * np.sqrt(max(1, len(signs))))

    def _chance_of_scores(self, run: NDArray[np.int64]) -> float:
        """How likely independent samples are to have scores distributed as alike, in each cell, as these runs have.

        Each run's sum of a cosine of the ranks is normal under independence, so the squares add up to a chi-square.
        """
        if self.traits.scores is None or not self._scores_vary:
            return 1
        runs, squares = int(run.max()) + 1, []
        for rows in self._small_cells:
            scores, each = self.traits.scores[rows], np.bincount(run[rows], minlength=runs)
            if each.min() >= _FEWEST_SCORES and len(np.unique(scores)) >= _FEWEST_SCORES:
                ranks = np.nan_to_num(ranked(scores).values)
                for wave in (np.cos(number * np.pi * ranks) for number in (1, 2, 3)):
                    sums = np.bincount(run[rows], wave - wave.mean())
                    squares.append(sums @ (sums / each) / wave.var())
        return float(chdtr(len(squares) * (runs - 1), sum(squares))) if squares else 1


def _plainly_chosen(counts: Indices) -> bool:
    """Whether one run's counts are so round or so equal that even a column named for runs may hold a design."""
    return bool(np.gcd.reduce(counts) >= _ROUND or len(set(counts.tolist())) <= 2)
