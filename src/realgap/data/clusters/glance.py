"""A look at the first rows of all unused columns at once, to pick the few that are worth reading whole.

The cells become one matrix of hashes, so that every column is looked at in a few array operations. Polars' hashes
differ between its versions, so they only ever say which cells are equal.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.clusters.hints import BIRTH, named_as
from realgap.data.clusters.likeness import Indices, Trait, Traits, fixed_draws

_FEWEST_VALUES, _SEVERAL_VALUES = 4, 15
"""A column with fewer than several values is no id, but may hold sites that each lie within a group."""
_FEWEST_PAIRS = 4
_LEAST_LIKENESS, _NESTED = 0.05, 0.6
_SPREAD_OF_RANKS = 1.2
"""The SD of the squared distance of two random ranks, over its mean."""
_PAIRS_PER_COLUMN, _ENOUGH_PAIRS = 48, 50_000
_RARELY = 100
"""Chance alone is to send a column on to be read whole in about one of so many tables."""
_ROW_BITS = 20
"""A key leaves this many bits free, for the number of its row."""
_BLANKS = ["", "NA", "NaN", "nan", "null", "NULL", "None", "?", "unknown", "Unknown", "UNKNOWN"]
_FRACTION = r"(?-u)^\s*[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?\s*$"
_DATE = r"(?-u)^\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.](\d\d|\d{4}))([ T]|$)"
_CELLS_SNIFFED = 8
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
"""An odd multiplier that mixes a hash's low bits into the high ones, which are kept."""


@dataclass(frozen=True, eq=False)
class Glance:
    """The first cells of some columns of text or whole numbers, as columns × rows keys, with 0 for a blank."""

    names: list[str]
    keys: NDArray[np.uint64]
    has_dates: bool = False

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.uint64], NDArray[np.bool_], Indices]:
        """Each column's keys in order, which of them repeat the one before, and the rows that their last bits name.

        The bits give each row a random place, so that equal keys are not paired as they stand in a sorted table.
        """
        shuffled = fixed_draws().permutation(self.keys.shape[1])
        packed = self.keys << np.uint64(_ROW_BITS)
        packed |= shuffled.argsort().astype(np.uint64)
        packed.sort(axis=1)
        keys = packed >> _ROW_BITS
        return packed, (keys[:, 1:] == keys[:, :-1]) & (keys[:, 1:] > 0), shuffled

    @cached_property
    def repeats(self) -> NDArray[np.intp]:
        return np.asarray(np.count_nonzero(self._sorted[1], axis=1))

    @cached_property
    def values(self) -> NDArray[np.intp]:
        """How many different values each column has."""
        return np.asarray(np.count_nonzero(self.keys, axis=1) - self.repeats)

    @cached_property
    def in_runs(self) -> NDArray[np.bool_]:
        """The columns whose equal values stand together, as in a table that is sorted by them."""
        together = np.count_nonzero((self.keys[:, 1:] == self.keys[:, :-1]) & (self.keys[:, 1:] > 0), axis=1)
        return np.asarray((together == self.repeats) & (together >= _FEWEST_PAIRS))

    def pairs(self, columns: Indices) -> tuple[Indices, Indices, Indices]:
        """Pairs of rows with equal values: which of these columns each is in, and its two rows."""
        packed, repeated, shuffled = self._sorted
        share = max(_PAIRS_PER_COLUMN, _ENOUGH_PAIRS / max(1, len(columns))) / np.maximum(self.repeats[columns], 1)
        drawn = fixed_draws().random(repeated.shape[1]) < share[:, None]
        which, place = np.divmod(np.flatnonzero(repeated[columns] & drawn), max(1, repeated.shape[1]))
        at = columns[which] * packed.shape[1] + place
        last_bits = np.uint64(2**_ROW_BITS - 1)
        one, other = (shuffled[(packed.ravel()[each] & last_bits).view(np.int64)] for each in (at, at + 1))
        return which, one, other

    def named(self, chosen: NDArray[np.bool_] | Indices) -> list[str]:
        return [self.names[place] for place in np.arange(len(self.names))[chosen]]

    def undecided(self) -> list[str]:
        """The columns that more rows could still show to be ids: all but those with a few values in no order."""
        return self.named((self.values >= _SEVERAL_VALUES) & (self.values > self.repeats / 2) | self.in_runs)

    def hardly_repeating(self) -> list[str]:
        """The columns that say nothing yet: those of unique values, and ids that come once in each block of rows."""
        silent = np.flatnonzero((self.repeats < _FEWEST_PAIRS) & (self.values > self.keys.shape[1] / 2))
        return self.named(silent[np.argsort(-self.repeats[silent], kind="stable")])

    def sparsely_repeating(self) -> list[str]:
        """The columns with the shape that an id has in a table's first rows."""
        return self.named((self.repeats >= _FEWEST_PAIRS) & (self.values > self.repeats))

    def promise(self, traits: Traits) -> dict[str, float]:
        """For each column in which rows of one value seem alike, a number by which the likeliest id comes first."""
        rows = np.arange(self.keys.shape[1])
        columns = np.flatnonzero((self.repeats > 0) & (self.values >= _FEWEST_VALUES))
        pairs = self.pairs(columns)
        attributes = traits.of_attributes(rows)
        groups, outcomes = (
            np.max([np.zeros(len(columns)), *(_likeness(trait, pairs, len(columns)) for trait in each)], axis=0)
            for each in (attributes, traits.of_outcomes(rows))
        )
        promise = np.zeros(len(self.names))
        several = self.values[columns] >= _SEVERAL_VALUES
        promise[columns] = 2 * groups * (several | (groups >= _NESTED)) + outcomes * several
        one_group = not any(trait.chance() for trait in attributes)
        promise += _LEAST_LIKENESS * (self.in_runs & ((self.values > 1) | one_group)) * (1 + np.log1p(self.values))
        return dict(zip(self.named(promise > 0), promise[promise > 0].tolist(), strict=True))

    def coarse(self, but: str) -> list[str]:
        return [name for name in self.named(self.values <= _SEVERAL_VALUES) if name != but]

    def constant_within(self, name: str, most_values: int) -> list[str]:
        """The other columns of so few values that never differ between two rows with one value of this one."""
        _, one, other = self.pairs(np.flatnonzero(np.array(self.names) == name))
        coarse = np.flatnonzero(self.values <= most_values)
        keys = self.keys[coarse]
        return [each for each in self.named(coarse[(keys[:, one] == keys[:, other]).all(axis=1)]) if each != name]

    def corroborates(self, name: str) -> bool:
        """Whether another column with a few evenly used values, such as sex, is constant within this one's."""
        _, one, other = self.pairs(np.array([self.names.index(name)]))
        coarse = self.keys[(self.values <= _SEVERAL_VALUES) & self.keys.all(axis=1)]
        differs = np.count_nonzero(coarse[:, one] != coarse[:, other], axis=1)
        by_chance = np.count_nonzero(coarse[:, one] != coarse[:, np.roll(other, len(other) // 2)], axis=1)
        return bool(((differs <= by_chance / 50) & (by_chance >= max(12, len(one) / 4))).any())


def _likeness(trait: Trait, pairs: tuple[Indices, Indices, Indices], columns: int) -> NDArray[np.float64]:
    """Each column's likeness within a value, where 1 is no difference, or 0 if chance could explain it."""
    if not (chance := trait.chance()):
        return np.zeros(columns)
    which, one, other = pairs
    differences = trait.differences(one, other)
    known = ~np.isnan(differences)
    counts = np.maximum(np.bincount(which[known], minlength=columns), 1)
    likeness = 1 - np.bincount(which[known], differences[known], columns) / counts / chance
    spread = _SPREAD_OF_RANKS if trait.ordered else np.sqrt(max(1 - chance, 0.01) / chance)
    sure = likeness * np.sqrt(counts) / spread >= np.sqrt(2 * np.log(_RARELY * max(1, columns)))
    unrefuted = (likeness == 1) & (counts * chance >= 1 + np.log10(max(1, columns)))
    return np.asarray(np.where(sure & (likeness >= _LEAST_LIKENESS), likeness, _LEAST_LIKENESS * unrefuted))


def glance_at(head: pl.DataFrame) -> Glance:
    """The columns of text or whole numbers. Fractions and dates identify no one, but for a date of birth."""
    by_type: dict[pl.DataType, list[tuple[str, pl.Series]]] = defaultdict(list)
    for dtype, name, series in zip(head.dtypes, head.columns, head.get_columns(), strict=True):
        if isinstance(dtype, pl.Categorical | pl.Enum):
            dtype, series = pl.String(), series.cast(pl.String)
        by_type[dtype].append((name, series))
    parts = [_of_one_type(*zip(*columns, strict=True)) for columns in by_type.values()]
    names = [name for part in parts for name in part.names]
    return Glance(names, np.concatenate([part.keys for part in parts]), any(part.has_dates for part in parts))


def _of_one_type(names: Sequence[str], columns: Sequence[pl.Series]) -> Glance:
    cells, rows = pl.concat(columns), len(columns[0])
    if cells.dtype.is_integer():
        return Glance(list(names), _hashes(cells).reshape(-1, rows))
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    starts = np.arange(len(names))[:, None] * rows
    sniffed = cells.gather((starts + np.arange(min(rows, _CELLS_SNIFFED))).ravel()).cast(pl.String)
    fractions, dates = (_mostly(sniffed.str.contains(pattern), len(names)) for pattern in (_FRACTION, _DATE))
    wanted = ~fractions
    wanted[dates] = [named_as(BIRTH, name) for name in compress(names, dates)]
    if not wanted.any():
        return Glance([], np.empty((0, rows), np.uint64), bool(dates.any()))
    return Glance(list(compress(names, wanted)), _hashes(cells).reshape(-1, rows)[wanted], bool(dates.any()))


def _mostly(fits: pl.Series, columns: int) -> NDArray[np.bool_]:
    """For each column, whether most of its cells that are not null fit."""
    votes = (2 * fits.cast(pl.Int8) - 1).fill_null(0).to_numpy()
    return np.asarray(votes.reshape(columns, -1).sum(axis=1) > 0)


def _hashes(cells: pl.Series) -> NDArray[np.uint64]:
    keys: NDArray[np.uint64] = cells.hash().to_numpy() * _SCRAMBLE >> _ROW_BITS
    blank = cells.is_in(_BLANKS).fill_null(True) if cells.dtype == pl.String else cells.is_null()
    keys[blank.to_numpy()] = 0
    return keys
