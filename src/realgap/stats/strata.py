"""Rows with nearly the same score, as strata, and each group's outcomes in them. Only the scores' order counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from realgap.stats.arrays import Floats, Ints, divide
from realgap.stats.clusters import kish_n
from realgap.stats.sample import Sample

LEVEL, SLOPE, N_BANDS = 0, 1, 3
BANDS = slice(2, 2 + N_BANDS)
"""The summaries of the strata: all alike, high against low, and the low, middle and high scores on their own."""
_MOST_STRATA, _FEWEST_ROWS = 256, 10
_ROWS_FOR_EDGES, _LONGEST_STEP = 2**13, 32
"""The edges are found in evenly spaced rows: about so many, or more if they would lie further apart."""
_GRID = 2**15


@dataclass(frozen=True, eq=False)
class Strata:
    """Each seed has its own. The last axis is the strata, of which some are empty."""

    first: Ints
    """Each row's stratum under the first seed."""
    sums: Sequence[Floats]
    """For each attribute, the weights and their squares × negatives and positives × groups × seeds × strata."""

    @classmethod
    def of(cls, sample: Sample, seeds: Ints, attributes: Sequence[tuple[Ints, int]]) -> Self:
        """`attributes` gives each row's group, and the number of groups."""
        n_rows = len(sample.label)
        weights = [None] if sample.weight is None else [sample.relative_weight, sample.relative_weight**2]
        step = min(-(-n_rows // _ROWS_FOR_EDGES), _LONGEST_STEP)
        ranks = _ranks(-(-n_rows // step), n_rows if sample.weight is None else float(kish_n(sample.relative_weight)))
        width = len(ranks) + 1
        cells = [(sample.label * n_groups + codes) * width for codes, n_groups in attributes]
        sums = [np.empty((2, 2, n_groups, len(seeds), width)) for _, n_groups in attributes]
        for number, seed in reversed(list(enumerate(seeds))):
            scores = sample.scores[seed]
            stratum = _place(scores, _edges(np.sort(scores[::step]), ranks))
            for cell, total in zip(cells, sums, strict=True):
                key, size = cell + stratum, 2 * total.shape[2] * width
                found = [np.bincount(key, each, size) for each in weights]
                total[..., number, :] = np.reshape(found, (len(weights), 2, -1, width))
        return cls(stratum, sums)

    @cached_property
    def _whole(self) -> Floats:
        return np.asarray(self.sums[0].sum(axis=2))

    @cached_property
    def _weight(self) -> Floats:
        return np.asarray(self._whole[0].sum(axis=0))

    @cached_property
    def risk(self) -> Floats:
        """Seeds × strata: the outcome's rate in all groups together."""
        return divide(self._whole[0, 1], self._weight, 0)

    @cached_property
    def spread(self) -> Floats:
        """The variance that a unit of squared weight brings. Without weights it is risk·(1 - risk), made unbiased."""
        negatives, positives = squares = self._whole[1]
        total = squares.sum(axis=0)
        unbiased = divide(self._weight**2, self._weight**2 - total, 0).clip(1, 2)
        return divide(unbiased * (positives * (1 - self.risk) ** 2 + negatives * self.risk**2), total, 0)

    @cached_property
    def information(self) -> Floats:
        """Each stratum's part in the outcome's variance, and a little for its rows in case there is none."""
        return np.asarray(self._weight * (self.risk * (1 - self.risk) + 1e-9))

    @cached_property
    def band(self) -> Ints:
        """Low, middle or high. Each has a third of the `information`, so for a rare outcome a third of the cases."""
        return (N_BANDS * _midranks(self.information)).astype(int).clip(0, N_BANDS - 1)

    @cached_property
    def summaries(self) -> Floats:
        """Seeds × strata × summaries: what each stratum counts for. For the slope, that is its centred normal score."""
        position = special.ndtri(_midranks(self._weight).clip(1e-9, 1 - 1e-9))
        position -= np.average(position, axis=1, weights=self.information, keepdims=True)
        position[abs(position) < 1e-9] = 0
        summaries = np.dstack([np.ones_like(position), position, self.band[..., None] == np.arange(N_BANDS)])
        return np.asarray(summaries * (self._weight > 0)[..., None])


def _midranks(weights: Floats) -> Floats:
    return np.asarray((weights.cumsum(axis=1) - weights / 2) / weights.sum(axis=1, keepdims=True))


def _ranks(n_sorted: int, n_effective: float) -> Ints:
    """Where to cut so many sorted scores: evenly in normal scores, since risk can climb steeply in a thin tail."""
    n = min(n_sorted, n_effective)
    reach = -special.ndtri(min(_FEWEST_ROWS / n, 0.25))
    shares = special.ndtr(np.linspace(-reach, reach, min(int(n_effective**0.5) + 2, _MOST_STRATA)))
    unit = min(_FEWEST_ROWS * n_sorted / n, n_sorted / 4)
    return np.asarray(((shares * n_sorted / unit).round() * unit).astype(int).clip(0, n_sorted - 1))


def _edges(ordered: NDArray[Any], ranks: Ints) -> NDArray[Any]:
    """The least score of each stratum but the first. A score that many rows share is a stratum by itself."""
    distinct = ordered[1:][ordered[1:] > ordered[:-1]]
    if len(distinct) <= min(len(ranks), len(ordered) // _FEWEST_ROWS):
        return np.asarray(distinct)
    edges = ordered[ranks]
    tied = np.append(False, (edges[1:] == edges[:-1]) & (ranks[1:] > ranks[:-1]))
    return np.unique(np.where(tied, np.nextafter(edges, np.inf), edges))


def _place(scores: NDArray[Any], edges: NDArray[Any]) -> Ints:
    """How many edges each score reaches. An even grid settles most rows several times faster than a search."""
    if len(edges) < 2 or len(scores) < _GRID // 16 or not 1e-30 < float(edges[-1]) - float(edges[0]) < 1e30:
        return edges.searchsorted(scores, side="right")

    def on_grid(values: NDArray[Any]) -> Ints:
        values = values.clip(edges[0] - step, edges[-1] + step)
        values -= edges[0] - step
        values *= 1 / step
        return values.astype(np.intp)

    step = (edges[-1] - edges[0]) / min(_GRID, len(scores))
    marks = on_grid(np.append(edges, edges.dtype.type(np.inf)))
    held = np.bincount(marks[:-1], minlength=marks[-1] + 1)
    found = np.where(held, -1, held.cumsum()).astype(np.int16).take(on_grid(scores))
    near = np.flatnonzero(found < 0)
    found[near] = edges.searchsorted(scores[near], side="right")
    return found
