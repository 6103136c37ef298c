"""Whether a column is an id, a few large units, or neither."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.clusters.hints import TEMPLATE, UNIT, code_like, named_as
from realgap.data.clusters.likeness import SURE, VERY_SURE, Indices, Likeness, RowPairs, Traits
from realgap.data.columns.ids import FEW_ROWS, MANY_VALUES, id_like, plainly_id

_STRONG, _SLIGHT = 0.5, 0.05
"""How much more alike the rows of one value are than those of neighbouring values."""
_CLEARLY = 1.4
"""A number that two sites share has half the likeness of the id that it is a part of."""
_SHARED_NUMBERS = 1.25
"""Numbers that start afresh stand for at least this many people each."""
_UNRELATED = 0.35
"""Neighbouring values that are more alike than this are those of a quantity, or of codes in a hierarchy."""
_PURE = 0.95
"""The likeness of an attribute that differs within a value only by slips."""
_FEWEST_VALUES, _SOME_VALUES, _VERY_MANY_VALUES = 8, 20, 200
_FINER = 3
"""An id has this many times the values of an attribute that is constant within it. With fewer it is a recoding."""
_EQUAL, _EVEN, UNEVEN = 1.15, 1.5, 2.5
"""Marks on the scale of `unevenness`. Stays per patient have 1.6, and codes such as birthplace 4 or more."""


@dataclass(frozen=True, eq=False)
class Suspect:
    """A whole column, as codes in sorted order with -1 for a blank, beside the traits of its rows."""

    name: str
    codes: NDArray[np.int64]
    traits: Traits
    corroborated: Callable[[], bool] = bool
    """Whether the table has other columns that are constant within its values."""
    cells: pl.Series | None = None
    """The column as it was read."""
    within: str | None = None
    """The column within whose values its numbers start afresh, if they do."""

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        sizes = np.bincount(self.codes + 1)[1:]
        return sizes[sizes > 0]

    @cached_property
    def examples(self) -> Indices:
        """A row of each value."""
        rows = np.full(self.codes.max() + 2, -1)
        rows[self.codes + 1] = np.arange(len(self.codes))
        return rows[1:][rows[1:] >= 0]

    @property
    def ties(self) -> int:
        """How many rows repeat an earlier row's value."""
        return int(self.sizes.sum()) - len(self.sizes)

    @property
    def unevenness(self) -> float:
        """1 if all values have equally many rows, and more the more a few of them hold."""
        return float(np.square(self.sizes / self.sizes.mean()).mean())

    @cached_property
    def _numbers(self) -> pl.Series | None:
        """Each value as a number, or null, if the column is of text."""
        if self.cells is None or self.cells.dtype.is_numeric():
            return None
        example = np.zeros(self.codes.max() + 2, np.intp)
        example[self.codes] = np.arange(len(self.codes))
        return self.cells.gather(example[:-1]).cast(pl.String).str.strip_chars().cast(pl.Float64, strict=False)

    @property
    def holds_numbers(self) -> bool:
        return self._numbers is None or self._numbers.null_count() < len(self._numbers) / 2

    @cached_property
    def pairs(self) -> RowPairs:
        """Numbers that are held as text have their neighbours by size, not by spelling."""
        if self._numbers is None or not self.holds_numbers:
            return RowPairs.of(self.codes)
        places = np.argsort(self._numbers.to_numpy(), kind="stable").argsort()
        return RowPairs.of(np.append(places, -1)[self.codes])

    @cached_property
    def attributes(self) -> list[Likeness]:
        """The likeness of each attribute that is much coarser than this column."""
        return [
            self.pairs.likeness(trait)
            for trait in self.traits.of_attributes(self.pairs.pool)
            if len(self.sizes) >= _FINER * len(np.unique(trait.values[trait.values >= 0]))
        ]

    @cached_property
    def outcomes(self) -> list[Likeness]:
        """The likeness of the label, and then of the scores.

        A column with about as many values as there are classes may name those, or hold another model's answers.
        """
        is_finer = len(self.sizes) >= _FINER * len(self.traits.labels.names)
        traits = self.traits.of_outcomes(self.pairs.pool)
        return [self.pairs.likeness(trait) if is_finer else Likeness() for trait in traits]

    @property
    def nested(self) -> bool:
        """Whether an attribute is constant within each value."""
        return any(each.constant for each in self.attributes)

    @property
    def purity(self) -> float:
        return max((each.within for each in self.attributes if each.constant), default=0)

    @property
    def fixes_a_group(self) -> bool:
        """Whether each value has its own group, which the neighbouring values do not give away."""
        return any(each.constant and each.neighbours <= _UNRELATED and each.z >= SURE for each in self.attributes)

    @property
    def is_personal(self) -> bool:
        """Whether its name or a constant attribute shows it to be a person's.

        Any number that is paired with a group has that group constant, so it must show more.
        """
        return id_like(self.name) or (self.fixes_a_group if self.within else self.nested)

    @property
    def is_quantity(self) -> bool:
        """Whether the outcomes go with its size."""
        return any(each.neighbours > _UNRELATED for each in self.outcomes)

    @property
    def fixes_the_label(self) -> bool:
        return self.outcomes[0].constant and _beyond(self.outcomes[0], _STRONG, SURE)

    @property
    def rules_outcomes(self) -> bool:
        """Whether it decides most of the label or the scores, as a person may and a site hardly does."""
        return any(_beyond(each, _STRONG, VERY_SURE) for each in self.outcomes)

    @property
    def sways_outcomes(self) -> bool:
        return any(_beyond(each, _SLIGHT, SURE) for each in self.outcomes)

    @property
    def partly_alike(self) -> bool:
        """Whether rows of one value have anything in common."""
        return self.sways_outcomes or any(_beyond(each, _SLIGHT, SURE) for each in self.attributes)


def is_id(suspect: Suspect) -> bool:
    """Whether rows with one value are one person's, household's or case's."""
    if not suspect.ties or len(suspect.sizes) < 2:
        return False
    if id_like(suspect.name) and _bears_out_its_name(suspect):
        return True
    return not code_like(suspect.name) and _has_the_shape_of_an_id(suspect) and _ties_like_rows(suspect)


def may_restart(number: Suspect) -> bool:
    """Whether a column could be the numbers that each site gives its own patients."""
    plausible = number.ties > 0 and len(number.sizes) >= _FEWEST_VALUES and number.unevenness <= UNEVEN
    return plausible and not named_as(TEMPLATE, number.name) and (plainly_id(number.name) or number.partly_alike)


def is_id_within_sites(pair: Suspect, number: Suspect) -> bool:
    """Whether a site and a number make an id together, and a clearly better one than the number alone."""
    enough = max(MANY_VALUES, _SHARED_NUMBERS * len(number.sizes))
    if len(pair.sizes) < enough or pair.unevenness > UNEVEN or not is_id(pair):
        return False
    return (pair.fixes_a_group and not number.nested) or any(
        _beyond(ours, max(_STRONG / 2, _CLEARLY * theirs.excess), VERY_SURE)
        for ours, theirs in zip(pair.outcomes, number.outcomes, strict=True)
    )


def is_unit(suspect: Suspect) -> bool:
    """Whether a column that is no id divides the rows into sites, templates or the like."""
    if len(suspect.sizes) < 3 or suspect.sizes.mean() < 2 or code_like(suspect.name):
        return False
    if named_as(UNIT, suspect.name) or id_like(suspect.name):
        return True
    if suspect.purity < _PURE or suspect.unevenness > (_EVEN if suspect.holds_numbers else UNEVEN):
        return False
    stands_apart = suspect.sways_outcomes or (suspect.fixes_a_group and suspect.unevenness <= _EVEN)
    return stands_apart and not suspect.is_quantity


def _bears_out_its_name(suspect: Suspect) -> bool:
    """Whether a column that is named as an id is one.

    A count of visits or a masked number has such a name too, but only a few values, with many unlike rows each.
    """
    values = len(suspect.sizes)
    if suspect.nested or values / suspect.unevenness >= MANY_VALUES:
        return True
    if not plainly_id(suspect.name) and values < MANY_VALUES:
        return False
    return suspect.sizes.mean() <= min(FEW_ROWS, values) or (values >= _FEWEST_VALUES and suspect.partly_alike)


def _has_the_shape_of_an_id(suspect: Suspect) -> bool:
    """Many values with a few rows each. With many rows each, it takes more values or a label that goes with them."""
    values, is_a_unit = len(suspect.sizes), named_as(UNIT, suspect.name)
    if values < (MANY_VALUES if is_a_unit else _FEWEST_VALUES if suspect.unevenness <= _EQUAL else _SOME_VALUES):
        return False
    if suspect.sizes.mean() <= min(FEW_ROWS, values) or suspect.fixes_the_label:
        return True
    enough = _SOME_VALUES if suspect.rules_outcomes else MANY_VALUES
    return not is_a_unit and (values >= _VERY_MANY_VALUES or (values >= enough and suspect.fixes_a_group))


def _ties_like_rows(suspect: Suspect) -> bool:
    """Whether rows of one value are alike. Few or uneven values suggest a code, and then it takes more evidence."""
    values, is_pure = len(suspect.sizes), suspect.purity >= _PURE
    if suspect.unevenness > UNEVEN:
        return is_pure and (suspect.fixes_the_label or (suspect.fixes_a_group and values >= 2 * MANY_VALUES))
    if suspect.fixes_a_group and (values >= MANY_VALUES or (is_pure and suspect.unevenness <= _EVEN)):
        return True
    if suspect.rules_outcomes:
        return True
    return suspect.sways_outcomes and (
        is_pure or (values >= MANY_VALUES and (suspect.nested or suspect.corroborated()))
    )


def _beyond(likeness: Likeness, excess: float, z: float) -> bool:
    return likeness.excess >= excess and likeness.z >= z
