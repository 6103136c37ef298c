"""What it would take: the rows or seeds with which the audit's own interval would settle a gap.

The equation is the usual one for a sample size (Chow, Shao and Wang, Sample Size Calculations in Clinical Research,
2008), with the interval's margin in the place of z standard errors: that margin, plus `z_power` standard errors for the
luck of the next sample, must fit in the distance to be cleared.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from realgap.stats.arrays import Floats, divide
from realgap.stats.contrasts import Contrast
from realgap.stats.intervals import DOWN, Direction, Statistic, critical_z, student_t
from realgap.stats.roots import excess, find_root

POWER = 0.8
MOST_GROWTH = 1e6  # a test set this many times larger is out of reach
MOST_SEEDS = 1e5


@dataclass(frozen=True)
class Need:
    growth: Floats
    """The factor on the rows, at the same mix of groups. NaN where rows alone cannot do it."""
    seeds: Floats
    """There, the fewest seeds with which more rows could. NaN elsewhere, and where nothing could."""


@dataclass(frozen=True)
class Goal:
    """That one limit of each gap comes within a distance of its estimate."""

    gaps: Contrast
    upward: Direction
    distance: Floats
    z: float
    z_power: float

    @classmethod
    def confirm(cls, gaps: Contrast, alpha: float, n_tests: int, power: float = POWER) -> Self:
        """To show gaps as real among `n_tests` tests, if they are as large as they seem."""
        return cls(gaps, gaps.value < 0, abs(gaps.value), critical_z(alpha / max(n_tests, 1)), special.ndtri(power))

    @classmethod
    def rule_out(cls, no_gaps: Contrast, alpha: float, tolerance: Floats, power: float = POWER) -> Self:
        """To put the interval inside the tolerance, for groups that are truly level."""
        return cls(no_gaps, DOWN, tolerance, critical_z(alpha), special.ndtri((1 + power) / 2))

    @classmethod
    def contain(cls, gaps: Contrast, alpha: float, tolerance: Floats) -> Self:
        """To put the interval inside the tolerance, if the gaps are as large as they seem."""
        room = np.maximum(tolerance - abs(gaps.value), 0)
        return cls(gaps, gaps.value > 0, room, critical_z(alpha), special.ndtri(POWER))

    def shortfall(self, growth: Floats) -> Floats:
        """Above 0 where so many times the rows would reach the goal less often than is asked."""
        gaps = self.gaps.with_more_rows(growth)
        return excess(gaps.margin(self.z, self.upward) + self.z_power * np.sqrt(gaps.variance), self.distance)

    def need(self, least_growth: float = 1.0) -> Need:
        """Both searches run on 1/√n, in which a margin is nearly a straight line."""
        seeds = self.gaps.seeds

        def with_endless_rows(shrink: Floats) -> Floats:
            t = student_t(self.z, np.maximum(shrink**-2 - 1, 1))
            return excess((t + self.z_power) * np.sqrt(seeds.variance) * shrink, self.distance)

        most_rows, fewest_rows, most_seeds = (
            np.full(self.distance.shape, each**-0.5) for each in (MOST_GROWTH, least_growth, MOST_SEEDS)
        )
        for_rows = find_root(lambda shrink: self.shortfall(shrink**-2), most_rows, fewest_rows, precision=1e-4)
        if not (stuck := for_rows == most_rows).any():
            return Need(for_rows**-2, np.full(stuck.shape, np.nan))
        present = seeds.n_seeds**-0.5
        for_seeds = find_root(with_endless_rows, most_seeds, np.where(stuck, present, most_seeds), precision=1e-6)
        seeds_help = stuck & (for_seeds > most_seeds) & (for_seeds < present)
        return Need(np.where(stuck, np.nan, for_rows**-2), np.ceil(divide(1.0, for_seeds**2 * seeds_help)))


def pooled(first: Statistic, second: Statistic) -> tuple[Statistic, Statistic]:
    """Two proportions with no gap between them: both at their pooled value."""
    first_n, second_n = first.n_effective, second.n_effective
    value = (first.value * first_n + second.value * second_n) / (first_n + second_n)
    return Statistic.proportion(value, first_n, first.success_weight), Statistic.proportion(
        value, second_n, first.success_weight
    )


def auc_dispersion(auc: Floats) -> Floats:
    """The variance of a placement over that of a 0/1 case, for normal scores with equal spread."""
    return np.asarray(1 - divide(2 * special.owens_t(special.ndtri(auc), 3**-0.5), auc * (1 - auc), 0.9))
