"""A look at the first rows of all unused columns at once, to pick the few that are worth reading whole."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.clusters.hints import birth_like
from realgap.data.clusters.traits import Indices, Trait, Traits

_BLANKS = ["", "NA", "NaN", "nan", "null", "NULL", "None", "?", "unknown", "Unknown", "UNKNOWN"]
_FRACTION = r"^\s*[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?\s*$"
_DATE = r"^\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.](\d\d|\d{4}))([ T]|$)"
_CELLS_SNIFFED = 8
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_ROW_BITS = np.uint64(20)
_FEWEST_VALUES, _SEVERAL_VALUES = 4, 15
_FEWEST_PAIRS = 4
_LEAST_LIKENESS, _NESTED = 0.05, 0.6
_SURE = 2.5


@dataclass(frozen=True, eq=False)
class Glance:
    """The first cells of some columns of text or whole numbers, as columns × rows keys, with 0 for a blank."""

    names: list[str]
    keys: NDArray[np.uint64]
    has_dates: bool = False

    @classmethod
    def of(cls, head: pl.DataFrame, lines: Indices) -> Self:
        """Columns of fractions and of dates are left out: neither identifies anyone, but for a date of birth."""
        alike: dict[object, list[pl.Series]] = defaultdict(list)
        for series in head.get_columns():
            dtype = series.dtype
            alike[dtype if dtype.is_numeric() or dtype.is_temporal() else pl.String].append(series)
        names, keys, has_dates = [], [np.empty((0, len(head)), np.uint64)], False
        for kind, columns in alike.items():
            own, whole, dates = _text_keys(columns) if kind == pl.String else _number_keys(columns)
            for place in np.flatnonzero(dates):
                whole[place] = birth_like(columns[place].name)
            names += [series.name for series, fits in zip(columns, whole.tolist(), strict=True) if fits]
            keys.append(own[whole])
            has_dates |= bool(dates.any())
        joined = keys[-1] if len(keys) == 2 else np.concatenate(keys)
        return cls(names, joined if len(lines) == len(head) else joined[:, lines], has_dates)

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.uint64], NDArray[np.bool_], Indices]:
        """Each column's keys in order, which of them repeat the one before, and the row that each last bits name."""
        shuffled = np.random.default_rng(0).permutation(self.keys.shape[1])
        packed = self.keys << _ROW_BITS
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
        which, place = np.nonzero(repeated[columns])
        at = columns[which] * packed.shape[1] + place
        last_bits = np.uint64(2 ** int(_ROW_BITS) - 1)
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
    spread = 1.2 if trait.ordered else np.sqrt(max(1 - chance, 0.01) / chance)
    sure = likeness * np.sqrt(counts) / spread >= _SURE
    unrefuted = (likeness == 1) & (counts >= _FEWEST_PAIRS)
    return np.asarray(np.where(sure & (likeness >= _LEAST_LIKENESS), likeness, _LEAST_LIKENESS * unrefuted))


_Keys = tuple[NDArray[np.uint64], NDArray[np.bool_], NDArray[np.bool_]]
"""Columns × rows keys, which columns hold no fractions, and which hold dates."""


def _number_keys(columns: Sequence[pl.Series]) -> _Keys:
    cells, dtype = pl.concat(columns), columns[0].dtype
    whole = np.ones(len(columns), bool)
    if not dtype.is_integer() and not dtype.is_temporal():
        cells = cells.cast(pl.Float64).fill_nan(None)
        numbers = cells.to_numpy().reshape(len(columns), -1)[:, : 8 * _CELLS_SNIFFED]
        whole = ~(np.floor(numbers) < numbers).any(axis=1)
    return _keys(cells, len(columns)), whole, np.full(len(columns), dtype.is_temporal())


def _text_keys(columns: Sequence[pl.Series]) -> _Keys:
    cells = pl.concat([each if each.dtype == pl.String else each.cast(pl.String) for each in columns])
    rows = len(columns[0])
    first = cells.gather((np.arange(len(columns))[:, None] * rows + np.arange(min(rows, _CELLS_SNIFFED))).ravel())
    fractions, dates = (
        first.str.contains(pattern).fill_null(False).to_numpy().reshape(len(columns), -1).mean(axis=1) > 0.5
        for pattern in (_FRACTION, _DATE)
    )
    keys = _keys(cells, len(columns))
    keys[np.isin(keys, _keys(pl.Series(_BLANKS), 1))] = 0
    return keys, ~fractions, dates


def _keys(cells: pl.Series, columns: int) -> NDArray[np.uint64]:
    keys = (cells.hash().to_numpy() * _SCRAMBLE) >> _ROW_BITS
    if cells.has_nulls():
        keys[cells.is_null().to_numpy()] = 0
    return np.asarray(keys.reshape(columns, -1))
