"""The limits of a mean of skewed amounts, such as errors or costs.

A small group often lacks the large values that it would have in the long run, and Student's interval then misses.
Clopper-Pearson's upper limit is that of the sample with one more success. In the same way each limit here is that of
the sample with one more extreme unit: its own most extreme, or what so many of all the units would show, if that is
more. The limit is then the Bayesian bootstrap's (Rubin 1981, Annals of Statistics 9:130), from its first three
moments by the Pearson III distribution.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Arrays, Bools, Floats, divide
from realgap.stats.sample import WHOLE, WHOLE_UNCLUSTERED

SHAPE = np.dtype([*((name, float) for name in ("down", "up", "skewness", "least")), ("is_root", bool)])
"""What a mean's limits need beside its standard error: how far the added unit would move it each way, the skewness of
the units' influences taken together, the least that it can be, and whether the value is its square root."""

_HALVINGS = np.arange(1.0, 28)
"""The pooled tails whose means are kept: the outer half, quarter and so on."""
_ROWS_TO_SHOW_SCALE = 100
_ROUNDING = 1e-5
_MOST_SCALING = 3
"""Where most amounts are 0, quartiles say little of the scale."""


@dataclass(frozen=True)
class Tails(Arrays):
    """An entry for each domain. A unit's deviation is its influence times the number of units."""

    n_units: Floats
    skewness: Floats
    ends: Floats
    """The largest influences downwards and upwards."""
    spread: Floats
    """The deviations' standard deviation and interquartile range."""
    n_pooled: Floats
    pooled_spread: Floats
    pooled_ends: Floats
    """Down and up × `_HALVINGS`. These are of all the deviations in the domain's partition, each from its own mean."""

    @classmethod
    def blank(cls, n_domains: int) -> Self:
        return cls(*(np.zeros((n_domains, *shape)) for shape in ((), (), (2,), (2,), (), (2,), (2, len(_HALVINGS)))))

    @classmethod
    def of(cls, influences: Sequence[Floats]) -> Self:
        """From the influences of the units in each domain of a partition."""
        found = cls.blank(len(influences))
        found.n_units[:] = sizes = [*map(len, influences)]
        errors = np.array([np.linalg.norm(own) for own in influences])
        # On a common scale, single precision holds any deviation well enough, and sorts twice as fast.
        scale = (errors * np.sqrt(sizes)).max() or 1.0
        pooled = np.empty(sum(sizes), np.float32)
        for domain, own in enumerate(np.split(pooled, np.cumsum(sizes)[:-1])):
            if n := len(own):
                np.multiply(influences[domain], n / scale, out=own, casting="same_kind")
                own.sort()
                found.ends[domain], found.spread[domain] = np.array([-own[0], own[-1]]) / n, _spread(own)
                standard = influences[domain] / (errors[domain] or 1)
                found.skewness[domain] = (standard * standard) @ standard
        if len(influences) > 1:
            pooled.sort()
        if len(pooled):
            found.n_pooled[:], found.pooled_spread[:] = len(pooled), _spread(pooled)
            found.pooled_ends[:] = -_shortfalls(pooled), _shortfalls(pooled[::-1])
        for each in (found.ends, found.spread, found.pooled_spread, found.pooled_ends):
            each *= scale
        return found

    def shape(self, n_rows: Floats, *, of_squares: bool = False, of_blocks: bool = False) -> NDArray[Any]:
        """With clusters, what is missing may be a row or a whole cluster. The whole set lends rows, and also clusters
        where the domains hold mere parts of them."""
        is_clustered = self.n_units[WHOLE] < self.n_units[WHOLE_UNCLUSTERED]
        lender = self[np.where(self.n_pooled > self.n_units[WHOLE], WHOLE, np.arange(len(n_rows)))]
        more_varied = (
            divide(self.spread, lender.pooled_spread + _ROUNDING * lender.pooled_spread[:, :1], 1)
            .max(axis=1)
            .clip(1, _MOST_SCALING)
        )
        lent = lender._expected_ends(self.n_units) * more_varied[:, None]
        if is_clustered:
            lent = np.maximum(lent, self[np.full(len(n_rows), WHOLE_UNCLUSTERED)]._expected_ends(n_rows))
        if of_squares:  # a few rows cannot show that their errors are twice the others', whose squares are far apart
            lent[:, 1] *= (1 + _ROWS_TO_SHOW_SCALE / (n_rows + _ROWS_TO_SHOW_SCALE)) ** 2
        if of_blocks:  # the influence of a large group's block is that of many rows, and may be no extreme at all
            lent = np.minimum(lent, 2 * self.ends)
        shape = no_shape(n_rows.shape)
        (shape["down"], shape["up"]), shape["skewness"] = np.maximum(self.ends, lent).clip(0).T, self.skewness
        return shape

    def row_variance(self, n_rows: Floats) -> Floats:
        """Of a mean of so many rows that are like all the others."""
        return divide(self.pooled_spread[WHOLE_UNCLUSTERED, 0] ** 2, n_rows, 0)

    def _expected_ends(self, n: Floats) -> Floats:
        """The influence of the most extreme of n pooled deviations, which is about the mean of the outer 1 / (n + 1).

        A quantile would not do: it is blind to what is rarer, even if that makes up most of the mean.
        """
        place = (np.log2(n + 1) - 1).clip(0, len(_HALVINGS) - 2)
        below, domain = place.astype(int), np.arange(len(n))
        lower, upper = self.pooled_ends[domain, :, below], self.pooled_ends[domain, :, below + 1]
        return divide(lower + (upper - lower) * (place - below)[:, None], n[:, None], 0)


def _spread(ordered: Floats) -> tuple[float, float]:
    quarter = len(ordered) // 4
    return float(np.sqrt(np.mean(ordered * ordered))), float(ordered[-1 - quarter] - ordered[quarter])


def _shortfalls(ordered: Floats) -> Floats:
    """The mean of the first half, of the first quarter and so on."""
    ends, same = np.unique(np.ceil(len(ordered) * 0.5**_HALVINGS).astype(int), return_inverse=True)
    return np.asarray(np.add.reduceat(ordered[: ends[-1]], [0, *ends[:-1]], dtype=float).cumsum() / ends)[same]


def lacking_units(n: Floats) -> Floats:
    """From 1 for a single unit, which shows no spread, to 0 for two."""
    return np.asarray((2 - n).clip(0, 1))


def no_shape(like: tuple[int, ...]) -> NDArray[Any]:
    """For limits that are not skewed."""
    shape = np.zeros(like, SHAPE)
    shape["least"] = -np.inf
    return shape


def with_more_units(shape: NDArray[Any], factor: Floats) -> NDArray[Any]:
    """A factor below 1 stretches the limits, and adds nothing to what is missing."""
    factor = np.broadcast_to(factor, np.broadcast_shapes(shape.shape, np.shape(factor)))
    more = np.broadcast_to(shape, factor.shape).copy()
    for way in ("down", "up"):
        more[way] /= np.maximum(factor, np.sqrt(factor))
    more["skewness"] /= np.sqrt(np.maximum(factor, 1))
    return more


def skewed_margin(error: Floats, n: Floats, shape: NDArray[Any], z: Floats | float, upward: Bools | np.bool_) -> Floats:
    """The distance to a limit, for a mean of `n` units with this standard error."""
    added, kept = np.where(upward, shape["up"], shape["down"]), n / (n + 1)
    unit = np.maximum(error, added) + 1e-300  # in which cubes cannot overflow
    added, squares = added / unit, (error / unit) ** 2 * (n - 1) / n
    moved = added / (n + 1)
    cubes = np.where(upward, 1, -1) * shape["skewness"] * squares**1.5
    cubes = cubes - 3 * moved * squares - n * moved**3 + (added - moved) ** 3
    variance = (squares + added**2 * kept) * kept * n / (n + 2)
    third = 2 * cubes * kept * n**2 / ((n + 2) * (n + 3))
    return np.asarray(unit * (added * kept + np.sqrt(variance) * _pearson(z, divide(third, variance**1.5, 0))))


def _pearson(z: Floats | float, skewness: Floats) -> Floats:
    """The standard Pearson III quantile, by the cube of Wilson and Hilferty (1931, PNAS 17:684)."""
    k = skewness / 6
    return np.asarray((z - k) * (1 + k * (z - k) + (k * (z - k)) ** 2 / 3))
