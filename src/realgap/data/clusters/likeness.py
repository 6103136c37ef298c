"""How alike the rows are that share a value, in their groups, label and score, beside rows of neighbouring values.

The neighbours tell an id from a quantity. People of one age share an age band and a risk, but so do people a year
apart. Patients with consecutive numbers share nothing.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.labels import Labels
from realgap.data.predictions import Attribute

Indices = NDArray[np.intp]
SURE, VERY_SURE = 3, 5
"""Standard errors: for one sign among several, and for one that stands alone."""
_CONSTANT = 0.8
"""The likeness from which a trait counts as constant. In diabetes130, race has 0.99 within a patient."""
_FEWEST_EXPECTED = 4
"""Agreement means nothing unless chance would have made this many pairs differ."""
_PAIRS_PER_VALUE = 16
"""So that a few common values cannot speak for a column."""
_ENOUGH_ROWS, _ENOUGH_PAIRS = 20_000, 2_000
_CUTS = (-0.6, -0.1, 0.5)
"""In standard deviations from the mean."""


class Trait(NamedTuple):
    """A number for each of some rows, with NaN where it is unknown."""

    values: NDArray[np.float32]
    ordered: bool = False
    """Whether the numbers are ranks. Otherwise they are codes, which only match or differ."""

    def differences(self, rows: Indices, others: Indices) -> NDArray[np.float32]:
        """For each pair: the squared distance of two ranks, or 1 if two codes differ."""
        distances = np.abs(self.values[rows] - self.values[others])
        return np.asarray(distances**2 if self.ordered else np.sign(distances))

    def chance(self) -> float:
        """The mean difference of two rows drawn at random."""
        known = self.values[~np.isnan(self.values)]
        if len(known) < 2:
            return 0.0
        shares = None if self.ordered else np.bincount(known.astype(np.intp)) / len(known)
        spread = 2 * known.var(dtype=np.float64) if shares is None else 1 - shares @ shares
        return float(spread * len(known) / (len(known) - 1))


class Traits(NamedTuple):
    """The audited attributes, and the outcomes: the label and the first seed's scores, where there are any."""

    attributes: Sequence[Attribute]
    labels: Labels
    scores: NDArray[Any] | None

    def of_attributes(self, rows: Indices) -> list[Trait]:
        return [
            _coded(each.codes[rows], ~np.array(each.known)[each.codes[rows]])
            for each in self.attributes
            if sum(each.known) > 1
        ]

    def of_outcomes(self, rows: Indices) -> list[Trait]:
        values, is_amount = self.labels.values[rows], self.labels.outcome == "continuous"
        label = ranked(values) if is_amount else _coded(values, self.labels.blank[rows])
        return [label] if self.scores is None else [label, ranked(self.scores[rows])]

    def label_codes(self) -> NDArray[np.integer]:
        """A small number for each row, which equal labels share. Amounts are cut into a few ranges of uneven sizes."""
        values, blank = self.labels.values, self.labels.blank
        if self.labels.outcome == "multiclass":
            return np.where(blank, np.int16(len(self.labels.names)), values)
        if self.labels.outcome != "continuous":
            return np.asarray(values.view(np.int8) + 2 * blank.view(np.int8))
        some = values[:: len(values) // _ENOUGH_PAIRS + 1]
        codes = blank.view(np.int8) * np.int8(len(_CUTS) + 1)
        if len(known := some[~np.isnan(some)]):
            for cut in known.mean() + known.std() * np.array(_CUTS):
                codes += values > cut
        return codes


def ranked(numbers: NDArray[Any]) -> Trait:
    """Ranks from 0 to 1, so that no few extreme scores decide."""
    ranks = pl.Series(numbers.astype(np.float64), nan_to_null=True).rank().to_numpy() / len(numbers)
    return Trait(ranks.astype(np.float32), ordered=True)


def fixed_draws() -> np.random.Generator:
    """The same draws every time, from a seed that no simulated table shares, as many share 0."""
    return np.random.default_rng(0xC1A5_7E25)


def _coded(codes: NDArray[Any], unknown: NDArray[np.bool_]) -> Trait:
    return Trait(np.where(unknown, np.nan, codes).astype(np.float32))


class Likeness(NamedTuple):
    """How alike rows are within a value, and between neighbouring values. 0 is chance, and 1 no difference at all."""

    within: float = 0
    neighbours: float = 0
    z: float = 0
    """By how many standard errors `within` exceeds `neighbours`."""
    constant: bool = False

    @property
    def excess(self) -> float:
        return self.within - self.neighbours


class RowPairs(NamedTuple):
    """Rows, each with a partner that has the same value and a neighbour that has the next. All index into `pool`."""

    pool: Indices
    rows: Indices
    partners: Indices
    neighbours: Indices

    @classmethod
    def of(cls, codes: NDArray[np.int64]) -> Self:
        """The pairs of a column, from each row's value, numbered in sorted order, with -1 for a blank."""
        rng = fixed_draws()
        pool = rng.permutation(_sample(codes, rng))
        pool = pool[np.argsort(codes[pool], kind="stable")]
        _, starts, sizes = np.unique(codes[pool], return_index=True, return_counts=True)
        value = np.repeat(np.arange(len(sizes)), sizes)
        place = np.arange(len(pool)) - starts[value]
        rows = np.flatnonzero((place > 0) & (place <= max(_PAIRS_PER_VALUE, _ENOUGH_PAIRS // max(1, len(sizes)))))
        upwards = ((place[rows] % 2 == 1) | (value[rows] == 0)) & (value[rows] < len(sizes) - 1)
        beside = value[rows] + np.where(upwards, 1, -1)
        return cls(pool, rows, rows - 1, starts[beside] + rng.integers(sizes[beside]))

    def likeness(self, trait: Trait) -> Likeness:
        """How alike the pairs are in a trait, which is given for the rows of the pool."""
        within, between = trait.differences(self.rows, self.partners), trait.differences(self.rows, self.neighbours)
        known = ~np.isnan(within + between)
        within, between, chance = within[known], between[known], trait.chance()
        if not (expected := chance * len(within)):
            return Likeness()
        gains = (between - within).astype(np.float64)
        alike = float(1 - within.sum() / expected)
        return Likeness(
            within=alike,
            neighbours=float(1 - between.sum() / expected),
            z=float(gains.sum() / (np.sqrt(np.square(gains).sum()) or 1)),
            constant=alike >= _CONSTANT and expected >= _FEWEST_EXPECTED,
        )


def _sample(codes: NDArray[np.int64], rng: np.random.Generator) -> Indices:
    """The rows that have a value. Of a long column: those of every so-manyth value, or some of each of a few."""
    step, values = len(codes) // _ENOUGH_ROWS, codes.max() + 1
    if step < 2:
        return np.flatnonzero(codes >= 0)
    if values < _ENOUGH_ROWS // _PAIRS_PER_VALUE:
        rows = rng.choice(len(codes), _ENOUGH_ROWS, replace=False)
        return np.asarray(rows[codes[rows] >= 0])
    chosen = np.append(rng.random(values) < max(1 / step, _ENOUGH_ROWS / _PAIRS_PER_VALUE / values / 2), False)
    return np.flatnonzero(chosen[codes])
