"""What it would take: the rows or seeds with which the audit's own interval would settle a gap.

The equation is the usual one for a sample size (Chow, Shao and Wang, Sample Size Calculations in Clinical Research,
2008), with the interval's margin in the place of z standard errors: that margin, plus `z_power` standard errors for the
luck of the next sample, must fit in the distance to be cleared.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from realgap.stats.arrays import Arrays, Bools, Floats, divide
from realgap.stats.contrasts import Contrast
from realgap.stats.estimate import Estimate
from realgap.stats.intervals import DOWN, UP, Direction, critical_z, student_t
from realgap.stats.roots import excess, find_root

POWER = 0.8
MOST_GROWTH = 1e6  # a test set this many times larger is out of reach
MOST_SEEDS = 1e5
_ROWS_TO_SHOW_TAIL = 1000


@dataclass(frozen=True)
class Need:
    growth: Floats
    """The factor on the rows, at the same mix of groups and in new clusters. NaN where rows alone cannot do it."""
    seeds: Floats
    """There, the fewest seeds with which more rows could. NaN elsewhere, and where nothing could."""


@dataclass(frozen=True)
class Goal(Arrays):
    """That one limit of each gap comes within a distance of its estimate."""

    gaps: Contrast
    upward: Bools
    distance: Floats
    z: Floats
    z_power: Floats

    @classmethod
    def of(cls, gaps: Contrast, upward: Direction, distance: Floats, alpha: float, power: float) -> Self:
        same = (np.full(distance.shape, each) for each in (critical_z(alpha), special.ndtri(power)))
        return cls(gaps, np.full(distance.shape, upward), distance, *same)

    @classmethod
    def detect(
        cls, gaps: Contrast, upward: Direction, size: Floats, alpha: float, n_tests: int, power: float = POWER
    ) -> Self:
        """To show true gaps of this size as real, among `n_tests` tests."""
        return cls.of(gaps, upward, size, alpha / max(n_tests, 1), power)

    @classmethod
    def confirm(cls, gaps: Contrast, no_gaps: Contrast, alpha: float, n_tests: int) -> Self:
        """The same for gaps that were seen. Luck inflates those that catch the eye, so each is taken at its one-sided
        80% limit, 0.84 standard errors nearer to 0. A side at 0 or 100% shows its error only among the `no_gaps`."""
        luck = special.ndtri(POWER) * np.sqrt(np.maximum(gaps.variance, no_gaps.variance))
        return cls.detect(gaps, gaps.value < 0, np.maximum(abs(gaps.value) - luck, 0), alpha, n_tests)

    @classmethod
    def rule_out(cls, no_gaps: Contrast, alpha: float, tolerance: Floats, power: float = POWER) -> Self:
        """To put the interval inside the tolerance, for groups that are truly level."""
        return cls.of(no_gaps, harder_way(no_gaps, DOWN), tolerance, alpha, (1 + power) / 2)

    @classmethod
    def contain(cls, gaps: Contrast, alpha: float, tolerance: Floats) -> Self:
        """To put the interval inside the tolerance, if the gaps are as large as they seem."""
        return cls.of(gaps, gaps.value > 0, np.maximum(tolerance - abs(gaps.value), 0), alpha, POWER)

    def shortfall(self, growth: Floats) -> Floats:
        """Above 0 where so many times the rows would reach the goal less often than is asked."""
        return excess(self._reach(growth), self.distance)

    def _reach(self, growth: Floats) -> Floats:
        gaps = self.gaps.with_more_rows(growth)
        return gaps.margin(self.z, self.upward) + self.z_power * np.sqrt(gaps.variance)

    def need(self, least_growth: float = 1.0) -> Need:
        growth, seeds = np.full((2, *self.distance.shape), np.nan)
        possible = self.distance > 0
        growth[possible] = self[possible]._growth(least_growth)
        if (stuck := possible & np.isnan(growth)).any():
            seeds[stuck] = self[stuck]._seeds()
        return Need(growth, seeds)

    def _growth(self, least: float) -> Floats:
        """The search runs on 1/√n, in which a margin is nearly a straight line."""
        tried, found = np.zeros((2, len(self.distance)))

        def overshoot(shrink: Floats) -> Floats:
            moved = shrink != tried  # most are solved well before the last is
            goals = self if moved.all() else self[moved]
            tried[:], found[moved] = shrink, goals._reach(shrink[moved] ** -2) / goals.distance - 1
            return found.copy()

        most, fewest = (np.full(len(found), each**-0.5) for each in (MOST_GROWTH, least))
        shrink = find_root(overshoot, most, fewest, precision=1e-4)
        return np.where(shrink == most, np.nan, shrink**-2)

    def _seeds(self) -> Floats:
        """The fewest with which endless rows would do, if they are more than there are."""
        seeds = self.gaps.seeds

        def shortfall(shrink: Floats) -> Floats:
            t = student_t(self.z, np.maximum(shrink**-2 - 1, 1))
            return excess((t + self.z_power) * np.sqrt(seeds.variance) * shrink, self.distance)

        most, present = np.full(self.distance.shape, MOST_SEEDS**-0.5), seeds.n_seeds**-0.5
        shrink = find_root(shortfall, most, present, precision=1e-6)
        return np.ceil(divide(1.0, shrink**2 * ((shrink > most) & (shrink < present))))


def harder_way(gaps: Contrast, of_proportions: Direction) -> Direction:
    """A gap in skewed amounts has one limit further off than the other."""
    if not (of_amounts := np.isinf(gaps.bounds[1])).any():
        return of_proportions
    down, up = (gaps.margin(critical_z(0.05), way) for way in (DOWN, UP))
    return np.where(of_amounts, up > down, of_proportions)


def when_grown(side: Estimate, other: Estimate) -> Estimate:
    """A few skewed amounts mostly lack their tail. With more rows a side will have the extremes that the other shows,
    and, unless it is large already, as much of its spread as two such rows would add."""
    own, lender = side.rows, other.rows
    if not (is_skewed := (own.shape["up"] > 0) & ~own.is_proportion).any():
        return side
    shape, sizes = own.shape.copy(), np.where(is_skewed, divide(lender.n_effective, own.n_effective, 0), 0)
    for way in ("down", "up"):
        shape[way] = np.fmax(shape[way], lender.shape[way] * sizes * (sizes > 1))
    extreme = divide(np.maximum(shape["down"], shape["up"]), np.where(shape["is_root"], 2 * own.point, 1), 0)
    unseen = 2 * extreme**2 / (1 + (own.n_effective / _ROWS_TO_SHOW_TAIL) ** 2)
    lent = np.minimum(lender.variance * sizes, own.variance + unseen)
    error = np.where(lent > own.variance, np.sqrt(lent), own.standard_error)
    return replace(side, rows=replace(own, standard_error=error, shape=shape))


def allowance_for_clusters(n_clusters: int) -> float:
    """A factor on what is needed, since few clusters may happen to agree: from their variance to its 70% limit."""
    df = max(n_clusters - 1, 2)
    return float(df / special.chdtri(df, 0.7))


def auc_dispersion(auc: Floats) -> Floats:
    """The variance of a placement over that of a 0/1 case, for normal scores with equal spread."""
    return np.asarray(1 - divide(2 * special.owens_t(special.ndtri(auc), 3**-0.5), auc * (1 - auc), 0.9))
