"""A look at the first rows of all unused columns at once, to pick the few that are worth reading whole."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from realgap.data.clusters.keys import SPARE_BITS
from realgap.data.clusters.traits import Indices, Trait, Traits, fixed_draws

_ROW_BITS = np.uint64(SPARE_BITS)
_FEWEST_VALUES, _SEVERAL_VALUES = 4, 15
"""A column with fewer than several values is no id, but may hold sites that each lie within a group."""
_FEWEST_PAIRS = 4
_LEAST_LIKENESS, _NESTED = 0.05, 0.6
_SPREAD_OF_RANKS = 1.2
"""The SD of the squared distance of two random ranks, over its mean."""
_PAIRS_PER_COLUMN, _ENOUGH_PAIRS = 48, 50_000
_RARELY = 100
"""Chance alone is to send a column on to be read whole in about one of so many tables."""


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
        share = max(_PAIRS_PER_COLUMN, _ENOUGH_PAIRS / max(1, len(columns))) / np.maximum(self.repeats[columns], 1)
        drawn = fixed_draws().random(repeated.shape[1]) < share[:, None]
        which, place = np.divmod(np.flatnonzero(repeated[columns] & drawn), max(1, repeated.shape[1]))
        at = columns[which] * packed.shape[1] + place
        last_bits = np.uint64(2**SPARE_BITS - 1)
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
