"""Columns that only name a combination of other columns: a stratification key, or the line of a table of counts.

Their rows are alike by construction, and are different people. People share their combinations with others by chance,
while strata have one each.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.clusters.hints import INDEX, named_as
from realgap.data.clusters.judge import UNEVEN, Suspect
from realgap.data.clusters.unused import Unused
from realgap.data.columns.ids import FEW_ROWS, renumber

Levels = NDArray[np.intp]
"""The level of a factor for each of a column's values, numbered from 0."""

_MOST_STRATA = 20_000
"""A column with more values is spared the look at other columns."""
_EXPECTED_TWINS = 4
"""Where chance gives this many pairs of people the same combination, under one table in fifty has none."""
_FEWEST_CELLS, _MOST_HIDDEN_LEVELS = 8, 3
_NEARLY = 0.9
_STRAY = 0.4
"""How much of the spread of the sizes a sample of strata leaves unexplained. For an id it is all."""
_COUNTED_LINES = 5
"""Mean rows to a line. An index that repeats less often may come from a join or a bootstrap."""


def _counts_its_rows(suspect: Suspect) -> bool:
    """Whether its values are the sizes of strata. Strata of one size share a value, so any multiple will do."""
    if suspect.cells is None or not suspect.holds_numbers:
        return False
    numbers = suspect.cells.gather(suspect.examples).cast(pl.String).cast(pl.Float64, strict=False).to_numpy()
    counts, sizes = numbers[numbers > 1], suspect.sizes[numbers > 1]
    if not len(counts) or not np.isfinite(counts).all():
        return False
    in_proportion = counts * np.median(sizes / counts)  # as in a test set that was drawn after the counting
    is_sampled = np.median(np.abs(sizes - in_proportion)) < _STRAY * np.median(np.abs(sizes - np.median(sizes)))
    return bool((sizes % counts == 0).mean() > _NEARLY or is_sampled)


class Strata:
    """A column, beside the factors that are constant within each of its values."""

    def __init__(self, suspect: Suspect, unused: Unused) -> None:
        self.suspect, self.unused = suspect, unused
        self._audited = [suspect.traits.labels.values, *(each.codes for each in suspect.traits.attributes)]

    def explain_it(self) -> bool:
        """Whether its values are strata."""
        suspect = self.suspect
        if len(suspect.sizes) > _MOST_STRATA or (suspect.unevenness == 1 and not suspect.fixes_the_label):
            return False  # equally many rows for each combination of inputs are repeats of one prompt or trial
        return _counts_its_rows(suspect) or self._is_index_of_counts() or self._crosses_factors()

    def _is_index_of_counts(self) -> bool:
        """Whether it numbers lines that were copied, some often and some seldom, and that share a few scores."""
        suspect, traits = self.suspect, self.suspect.traits
        if not named_as(INDEX, suspect.name) or traits.scores is None:
            return False
        by_counts = suspect.unevenness > UNEVEN or (suspect.unevenness > 1 and suspect.sizes.mean() > _COUNTED_LINES)
        are_copies = all(map(self._is_constant, (traits.scores, *self._audited)))
        return by_counts and are_copies and len(np.unique(traits.scores[suspect.examples])) <= len(suspect.sizes) / 2

    def _crosses_factors(self) -> bool:
        """Whether each value has a combination to itself, or each combination has the same two or three values."""
        cells, possible = self._combinations()
        shares = np.bincount(cells)
        if (most := int(shares.max())) == 1:
            return math.comb(len(self.suspect.sizes), 2) >= _EXPECTED_TWINS * possible
        is_regular = most <= _MOST_HIDDEN_LEVELS and shares.mean() >= _NEARLY * most
        return bool(is_regular and len(shares) >= _FEWEST_CELLS and self.suspect.sizes.mean() > FEW_ROWS)

    def _combinations(self) -> tuple[Levels, int]:
        """Each value's combination of the coarse factors, and how many are possible with those that add anything."""
        cells, possible = np.zeros(len(self.suspect.sizes), np.intp), 1
        for factor in sorted(self._factors(), key=np.max):
            levels = int(factor.max()) + 1
            finer = np.unique_inverse(cells * levels + factor).inverse_indices
            if levels <= len(self.suspect.sizes) / 2 and finer.max() > cells.max():
                cells, possible = finer, possible * levels
        return cells, possible

    def _factors(self) -> Iterable[Levels]:
        others = (column.distinct[1] for column in self.unused.constant_within(self.suspect.name))
        for column in filter(self._is_constant, (*self._audited, *others)):
            yield np.unique_inverse(column[self.suspect.examples]).inverse_indices
        yield from self._score_bands()

    def _score_bands(self) -> Iterator[Levels]:
        """Each value's band of scores. Values are in one band if their ranges overlap."""
        if (scores := self.suspect.traits.scores) is None:
            return
        rows = pl.DataFrame({"value": self.suspect.codes, "score": scores.astype(np.float64)}).fill_nan(None)
        ranges = rows.filter(pl.col("value") >= 0).group_by("value").agg(low=pl.min("score"), high=pl.max("score"))
        starts = (pl.col("low") > pl.col("high").cum_max().shift()).fill_null(False)
        bands = ranges.sort("low", nulls_last=True).with_columns(band=starts.cum_sum())
        yield bands.sort("value")["band"].to_numpy().astype(np.intp)

    def _is_constant(self, column: NDArray[Any]) -> bool:
        return bool((column == column[self._example_of_each_row]).all())

    @cached_property
    def _example_of_each_row(self) -> NDArray[np.intp]:
        """For each row, the row that stands for its value. A row with a blank stands for itself."""
        codes = self.suspect.codes
        return np.where(codes < 0, np.arange(len(codes)), self.suspect.examples[renumber(codes)])
