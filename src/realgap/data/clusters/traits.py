"""What is known of every row, and so can show that two rows are alike: its groups, label and score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.labels import Labels
from realgap.data.predictions import Attribute

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Trait:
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


@dataclass(frozen=True, eq=False)
class Traits:
    """The audited attributes, and the outcomes: the label and the first seed's scores, where there are any."""

    attributes: Sequence[Attribute]
    labels: Labels
    scores: NDArray[Any] | None

    def __len__(self) -> int:
        return len(self.labels.blank)

    def of_attributes(self, rows: Indices) -> list[Trait]:
        return [
            _coded(each.codes[rows], ~np.array(each.known)[each.codes[rows]])
            for each in self.attributes
            if sum(each.known) > 1
        ]

    def of_label(self, rows: Indices) -> Trait:
        return _coded(self.labels.positive[rows], self.labels.blank[rows])

    def of_outcomes(self, rows: Indices) -> list[Trait]:
        return [self.of_label(rows), *([] if self.scores is None else [ranked(self.scores[rows])])]


def ranked(numbers: NDArray[Any]) -> Trait:
    """Ranks from 0 to 1, so that no few extreme scores decide."""
    ranks = pl.Series(numbers.astype(np.float64), nan_to_null=True).rank().to_numpy() / len(numbers)
    return Trait(ranks.astype(np.float32), ordered=True)


def fixed_draws() -> np.random.Generator:
    """The same draws every time, from a seed that no simulated table shares, as many share 0."""
    return np.random.default_rng(0xC1A5_7E25)


def _coded(codes: NDArray[Any], unknown: NDArray[np.bool_]) -> Trait:
    return Trait(np.where(unknown, np.nan, codes).astype(np.float32))
