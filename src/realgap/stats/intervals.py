"""Intervals and p-values: Clopper-Pearson limits on each side, joined by MOVER, plus the seeds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from realgap.stats.arrays import Arrays, Bools, Floats, crossing, divide
from realgap.stats.sides import Sides

ALPHA = 0.05
Z = float(-special.ndtri(ALPHA / 2))
SMALLEST_P = 1e-15


def reach(estimate: Floats, size: Floats, tail: Floats | float) -> Floats:
    """How far the lower Clopper-Pearson limit lies below an estimate. For the upper, pass 1 - estimate."""
    hits = estimate * size
    limit = special.betaincinv(np.maximum(hits, 1e-9), size - hits + 1, tail)
    return np.asarray(np.maximum(estimate - limit, 0))


@dataclass(frozen=True)
class Gaps(Arrays):
    """Differences a - b between sides, as flat arrays. Every estimate is defined."""

    a: Floats
    b: Floats
    size_a: Floats
    size_b: Floats
    correlation: Floats
    spread: Floats
    """The variance of the seeds' own gaps."""
    interaction: Floats
    n_seeds: Floats

    @classmethod
    def between(cls, a: Sides, b: Sides, on_a: Floats | float = 1.0, on_b: Floats | float = 1.0) -> Self:
        """The gaps from each side to its reference, with the seed terms of `on_a * a - on_b * b`."""

        def variance(of_a: Floats, shared: Floats, of_b: Floats) -> Floats:
            return np.maximum(on_a**2 * of_a - 2 * on_a * on_b * shared + on_b**2 * of_b, 0)

        return cls(
            a.estimate,
            b.estimate,
            a.size,
            b.size,
            a.correlation,
            variance(a.seed_variance, a.seed_covariance, b.seed_variance),
            variance(a.interaction, a.shared_interaction, b.interaction),
            np.full(a.estimate.shape, float(a.per_seed.shape[-1])),
        )

    def mirrored(self, where: Bools | bool = True) -> Self:
        """The same gaps in 1 minus the metric, whose lower margin is this one's upper."""
        return replace(self, a=np.where(where, 1 - self.a, self.a), b=np.where(where, 1 - self.b, self.b))

    @property
    def estimate(self) -> Floats:
        return self.a - self.b

    @cached_property
    def seed_variance(self) -> Floats:
        """What the seed alone does to one model's gap, on endless rows."""
        return np.maximum(self.spread - self.interaction, 0)

    @property
    def seed_sd(self) -> Floats:
        """NaN with one seed, which shows nothing of it."""
        return np.where(self.n_seeds > 1, np.sqrt(self.seed_variance), np.nan)

    def row_variance(self, on_a: Floats | float = 1.0, on_b: Floats | float = 1.0) -> Floats:
        error_a, error_b = self.errors()
        return self._square_and_add(on_a * error_a, on_b * error_b)

    def errors(self) -> tuple[Floats, Floats]:
        """Each side's standard error over rows."""
        return np.sqrt(self.a * (1 - self.a) / self.size_a), np.sqrt(self.b * (1 - self.b) / self.size_b)

    @property
    def standard_error(self) -> Floats:
        return np.sqrt(self.row_variance() + self.seed_variance / self.n_seeds)

    def margin(self, z: Floats | float) -> Floats:
        """How far below the estimate the lower limit lies, at the level of the normal quantile `z`."""
        tail = special.ndtr(-z)
        return self.join(reach(self.a, self.size_a, tail), reach(1 - self.b, self.size_b, tail), z)

    def join(
        self,
        reach_a: Floats,
        reach_b: Floats,
        z: Floats | float,
        on_a: Floats | float = 1.0,
        on_b: Floats | float = 1.0,
    ) -> Floats:
        """The margin of `on_a * a - on_b * b`, from how far each side's own limit reaches."""
        rows = self._square_and_add(on_a * reach_a, on_b * reach_b)
        margin: Floats = np.sqrt(rows + z**2 * self.seed_variance / self.n_seeds)
        varies = self.spread > 1e-18
        if not varies.any():
            return margin
        # The degrees of freedom rest on a cautious bound for the seeds' variance. Satterthwaite's own
        # estimate trusts a few seeds that happen to agree, and raises up to 40% false alarms.
        freedom = np.maximum(self.n_seeds - 1, 1)
        bound = self.cautious_variance
        total = self.row_variance(on_a, on_b) + np.maximum(bound - self.interaction / self.n_seeds, 0)
        student = -special.stdtrit(freedom * divide(total, bound, 1).clip(1, 1e5) ** 2, special.ndtr(-z))
        return margin * np.where(varies, student / z, 1)

    @cached_property
    def cautious_variance(self) -> Floats:
        """An upper bound for the variance of the mean over seeds, which is the higher the fewer they are."""
        freedom = np.maximum(self.n_seeds - 1, 1)
        chi_square = 2 * special.gammaincinv(freedom / 2, np.minimum(0.05 * freedom, 0.3))
        return np.asarray(freedom * self.spread / (self.n_seeds * chi_square))

    def _square_and_add(self, first: Floats, second: Floats) -> Floats:
        return np.maximum(first**2 + second**2 - 2 * self.correlation * first * second, 0)

    def interval(self) -> tuple[Floats, Floats]:
        low, high = self.estimate - self.margin(Z), self.estimate + self.mirrored().margin(Z)
        return low.clip(-1, 1), high.clip(-1, 1)

    def p_value(self) -> Floats:
        """The smallest α whose interval excludes 0, and no less than `SMALLEST_P`."""
        upright = self.mirrored(self.estimate < 0)
        least, most = np.full(self.a.shape, 1e-4), np.full(self.a.shape, -special.ndtri(SMALLEST_P / 2))
        z = crossing(lambda z: excess(upright.margin(z), upright.estimate), least, most)
        return np.where(z == least, 1.0, np.where(z == most, SMALLEST_P, 2 * special.ndtr(-z)))

    def shares(self) -> tuple[Floats, Floats, Floats]:
        """Why one model's gap varies: the shares of seed, sampling and interaction. NaN for one seed."""
        sampling = np.maximum(self.row_variance() - self.interaction / self.n_seeds, 0)
        total = (self.seed_variance + sampling + self.interaction) * (self.n_seeds > 1)
        total *= total > 1e-15
        return divide(self.seed_variance, total), divide(sampling, total), divide(self.interaction, total)


def excess(value: Floats, limit: Floats) -> Floats:
    """By how much a value exceeds a limit, on a scale that stays tame when they are far apart."""
    return np.arcsinh((value - limit) / (limit + 1e-100))


def side_interval(sides: Sides) -> tuple[Floats, Floats]:
    """The interval of each side's own value, NaN where it has none: a gap's, with no weight on the other side."""
    alone = Gaps.between(sides, sides, 1.0, 0.0)
    down, up = _reaches(sides)
    low, high = (
        sides.estimate - alone.join(down, down, Z, 1.0, 0.0),
        sides.estimate + alone.join(up, up, Z, 1.0, 0.0),
    )
    return low.clip(0, 1), high.clip(0, 1)


def ratio_interval(a: Sides, b: Sides) -> tuple[Floats, Floats]:
    """The ratios r for which the interval of a - r·b holds 0 (Fieller's idea, on MOVER's limits).

    It excludes 1 exactly when the gap's interval excludes 0. An unbounded upper limit is infinite.
    """
    (down_a, up_a), (down_b, up_b) = _reaches(a), _reaches(b)

    def limit(reach_a: Floats, reach_b: Floats, sign: int) -> Floats:
        def beyond(share: Floats) -> Floats:  # share = r / (1 + r), so that 0 to 1 holds every ratio
            margin = Gaps.between(a, b, 1 - share, share).join(reach_a, reach_b, Z, 1 - share, share)
            return share * b.estimate - (1 - share) * a.estimate - sign * margin

        return _ratio_root(beyond, divide(a.estimate, a.estimate + b.estimate, 0.5), sign)

    return limit(down_a, up_b, -1), limit(up_a, down_b, 1)


def _ratio_root(beyond: Callable[[Floats], Floats], centre: Floats, sign: int) -> Floats:
    low, high = (np.zeros_like(centre), centre) if sign < 0 else (centre, np.ones_like(centre))
    # Search only on the side of ratio 1 that the gap's own interval points to.
    even = np.clip(0.5, low, high)
    above = beyond(even) > 0
    share = crossing(beyond, np.where(above, low, even), np.where(above, even, high), precision=1e-11)
    return divide(share, 1 - share, np.inf)


def _reaches(sides: Sides) -> tuple[Floats, Floats]:
    return reach(sides.estimate, sides.size, ALPHA / 2), reach(1 - sides.estimate, sides.size, ALPHA / 2)


def normal_margin(row_variance: Floats, freedom: Floats, spread: Floats, interaction: Floats, n_seeds: int) -> Floats:
    """The margin of an estimate that is no proportion: Student's for the rows, joined with the seeds as above."""
    none = np.zeros_like(row_variance)
    alone = Gaps(none + 0.5, none, divide(0.25, row_variance), none + 1, none, spread, interaction, none + n_seeds)
    return alone.join(-special.stdtrit(freedom, ALPHA / 2) * np.sqrt(row_variance), none, Z)
