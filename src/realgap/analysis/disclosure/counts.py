"""A test set as the table of counts that a reader might try to rebuild."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from realgap.analysis.disclosure import SMALL_COUNT, WITHHOLD_NOTHING
from realgap.analysis.disclosure.kinds import Kinds, flagged_share, largest_classes, of_flags
from realgap.analysis.disclosure.small_groups import too_small
from realgap.data.predictions import Attribute, Predictions
from realgap.metrics.rules import Threshold
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.sample import Sample

Group = tuple[str, str]
"""An attribute's name, and that of one of its groups."""
WHOLE = 0
"""The number of the set of all rows."""
ROWS = 0
"""The number of the kind that every row is of."""


@dataclass(frozen=True, eq=False)
class Counts:
    """How many rows of each kind each set holds.

    The sets are the whole, every group, and each attribute's withheld groups taken together. A stratum holds the
    rows that share all their groups, and a pattern those that are of the same kinds.
    """

    stratum: Ints
    pattern: Ints
    """Of each row."""
    sets: Ints
    """Strata × ways of dividing the rows: the set that each stratum lies in, or -1 for none."""
    effect: Floats
    """Patterns × kinds: what one row adds to each count. It is a fraction where only some seeds flag the row."""
    values: Floats
    """Sets × kinds."""
    groups: dict[Group, int]
    """Each group's set."""
    withheld: Bools
    """The sets that are not shown at all."""
    min_size: int
    settled: Bools
    is_count: Bools
    """Of each kind, as `Kind` says."""
    class_sizes: Ints
    of_people: bool
    """Whether `min_size` counts clusters, and not rows."""
    sizes_stand: bool = False
    """Whether every set must keep its number of rows in a decoy, because other figures tell it."""

    @classmethod
    def of(cls, attributes: Sequence[Attribute], kinds: Kinds, min_size: int, people: Ints | None = None) -> Self:
        stratum, first = number_alike([attribute.codes for attribute in attributes])
        pattern, _ = number_alike([np.zeros_like(stratum), *kinds.marks])
        sums = ((np.bincount(stratum, share), np.bincount(pattern, share), *about) for share, *about in kinds.each)
        by_stratum, by_pattern, settled, is_count = map(np.array, zip(*sums, strict=True))

        groups: dict[Group, int] = {}
        sets, withheld = [np.full(len(first), WHOLE)], [False]
        for attribute in attributes:
            codes = attribute.codes[first]
            small = too_small([attribute], people, min_size)
            groups |= {(attribute.name, group): len(withheld) + code for code, group in enumerate(attribute.groups)}
            sets.append(len(withheld) + codes)
            withheld += small.tolist()
            if small.sum() > 1:
                sets.append(np.where(small[codes], len(withheld), -1))
                withheld.append(True)
        within = np.transpose(sets)
        values = _add_up(within, np.transpose(by_stratum), len(withheld))
        effect = np.transpose(by_pattern) / by_pattern[ROWS][:, None]
        return cls(
            stratum,
            pattern,
            within,
            effect,
            values,
            groups,
            np.array(withheld),
            min_size,
            settled,
            is_count,
            kinds.class_sizes,
            people is not None,
        )

    @cached_property
    def secret(self) -> Bools:
        """Sets × kinds: the counts that must not be worked out. A kind that no row is of is plain from the model."""
        small = (self.values > 0) & (self.values < SMALL_COUNT) & (self.min_size > WITHHOLD_NOTHING)
        occurs = (self.values[WHOLE] > 0) | ~self.is_count
        found = (small & self.is_count) | (self.withheld[:, None] & (self.values[:, [ROWS]] > 0) & occurs)
        found[:, ROWS] &= not self.sizes_stand
        return np.asarray(found)

    @cached_property
    def with_secrets(self) -> Bools:
        return np.asarray(self.secret.any(axis=1))

    def add_up(self, by_stratum: Floats) -> Floats:
        """From strata × kinds to sets × kinds."""
        return _add_up(self.sets, by_stratum, len(self.values))

    def sets_of(self, groups: Collection[Group]) -> Bools:
        return np.isin(np.arange(len(self.values)), [self.groups[each] for each in groups if each in self.groups])

    def strata_in(self, sets: Bools) -> Bools:
        return np.asarray(np.append(sets, False)[self.sets].any(axis=1))

    @cached_property
    def rare_classes(self) -> frozenset[int]:
        shown = [number for number in largest_classes(self.class_sizes) if self.class_sizes[number] >= self.min_size]
        return frozenset(range(len(self.class_sizes) if self.min_size > WITHHOLD_NOTHING else 0)) - {*shown}

    @property
    def withheld_groups(self) -> frozenset[Group]:
        return frozenset(group for group, number in self.groups.items() if self.withheld[number])


def any_small_cell(run: Predictions) -> bool:
    if run.thresholds is None:
        return False
    flags = [flagged_share(Sample(run.scores, run.label), Threshold(run.thresholds))]
    return bool(Counts.of(run.attributes, of_flags(run, [flags], quota=False), SMALL_COUNT).secret.any())


def number_alike(columns: Sequence[np.ndarray]) -> tuple[Ints, Ints]:
    """A number for each row, the same where all these whole numbers are, and the first row with each number."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        combined = numbers * (int(column.max()) + 1) + column
        _, first, numbers = np.unique(combined, return_index=True, return_inverse=True)
    return numbers, first


def _add_up(sets: Ints, by_stratum: Floats, n_sets: int) -> Floats:
    sums = np.zeros((n_sets + 1, by_stratum.shape[1]))  # the last is for -1
    np.add.at(sums, sets, by_stratum[:, None])
    return sums[:-1].round(9)
