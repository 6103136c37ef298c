"""Confidence limits over rows: of one statistic, and of the difference between two.

A proportion gets the limits of Clopper and Pearson at an effective sample size (Korn and Graubard 1998, Survey
Methodology 24:193). Two statistics' limits are joined by MOVER, the method of variance estimates recovery (Zou and
Donner 2008, Statistics in Medicine 27:1693).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from realgap.stats.arrays import Arrays, Bools, Floats, divide
from realgap.stats.roots import excess, find_root
from realgap.stats.tails import no_shape, skewed_margin, with_more_units

SMALLEST_P = 1e-15
SMOOTH = 0.25
"""The `smoothing` of a mean over pairs of rows, such as the AUC, which does not move in whole cases."""
DOWN, UP = np.False_, np.True_
Direction = Bools | np.bool_
"""True towards the upper limit."""


def either_way(ndim: int) -> Bools:
    """Down and up, along an axis in front of so many."""
    return np.array([DOWN, UP]).reshape(2, *[1] * ndim)


def significance_level(confidence_level: float) -> float:
    """Rounded, so that a p-value of exactly 0.05 compares as it should."""
    return round(1 - confidence_level, 12)


def critical_z(alpha: float) -> float:
    """The normal quantile of a two-sided test."""
    return float(-special.ndtri(alpha / 2))


def student_t(z: Floats | float, df: Floats) -> Floats:
    """Student's quantile with the same tail as the normal quantile `z`."""
    return np.asarray(-special.stdtrit(df, special.ndtr(-z)))


def clopper_pearson_margin(proportion: Floats, n: Floats, z: Floats | float, smoothing: Floats | float = 0.0) -> Floats:
    """How far the lower limit lies below a proportion. For the upper, pass 1 minus it.

    These limits add a whole case against the proportion, and Jeffreys' add half to each side. `smoothing` is the part
    of the case that changes sides.
    """
    successes, failures = proportion * n, (1 - proportion) * n
    a, b = successes + smoothing * np.minimum(successes, 1), failures + 1 - smoothing * np.minimum(failures, 1)
    return np.asarray(np.maximum(proportion - special.betaincinv(np.maximum(a, 1e-9), b, special.ndtr(-z)), 0))


def with_weight(proportion: Floats, success_weight: Floats) -> Floats:
    """What a proportion becomes if each success counts so many times."""
    return success_weight * proportion / (success_weight * proportion + (1 - proportion))


def weighting_slope(weighted: Floats, success_weight: Floats | float) -> Floats:
    """The derivative of `with_weight`, where it gives this value."""
    return (success_weight * (1 - weighted) + weighted) ** 2 / success_weight


def mover_margin(first: Floats, second: Floats, correlation: Floats | float = 0.0) -> Floats:
    """A difference's margin, from the first part's margin in the same direction and the second's in the other:
    √(first² + second² - 2·correlation·first·second)."""
    return np.hypot(first - correlation * second, np.sqrt(1 - correlation**2) * second)


class Uncertain(Arrays, ABC):
    """Values whose confidence limits are known at any level. What is undefined is NaN."""

    @property
    @abstractmethod
    def value(self) -> Floats: ...

    @property
    @abstractmethod
    def variance(self) -> Floats: ...

    @property
    @abstractmethod
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the most that the values can be."""

    @abstractmethod
    def margin(self, z: Floats | float, upward: Direction) -> Floats:
        """The distance to a limit, at the level of the normal quantile `z`."""

    @abstractmethod
    def with_more_rows(self, factor: Floats) -> Self:
        """The same values, from a test set so many times as large."""

    def interval(self, confidence_level: float) -> tuple[Floats, Floats]:
        z = critical_z(1 - confidence_level)
        low, high = self.value - self.margin(z, DOWN), self.value + self.margin(z, UP)
        return low.clip(*self.bounds), high.clip(*self.bounds)

    def p_value(self) -> Floats:
        """The smallest α whose interval excludes 0, and no less than `SMALLEST_P`."""
        value = self.value
        least, most = np.full(value.shape, 1e-4), np.full(value.shape, critical_z(SMALLEST_P))
        z = find_root(lambda z: excess(self.margin(z, value < 0), abs(value)), least, most)
        unknown = np.isnan(value) | np.isnan(self.variance)
        return np.select([unknown, z == least, z == most], [np.nan, 1.0, SMALLEST_P], 2 * special.ndtr(-z))


@dataclass(frozen=True)
class Statistic(Uncertain):
    """A proportion, or else a number with Student's limits on `n_effective` - 1 degrees of freedom, or with
    those of its `shape` where they are wider. A value whose standard error is NaN has no limits."""

    point: Floats
    standard_error: Floats
    n_effective: Floats
    is_proportion: Bools
    success_weight: Floats
    """How many failures one success counts for. The limits are found for the plain proportion, and then weighted."""
    unit: Floats
    """What the proportion is multiplied by, as the share with the outcome is by 1 / the mean risk."""
    smoothing: Floats
    shape: NDArray[Any]

    @classmethod
    def proportion(
        cls,
        value: Floats,
        n: Floats,
        success_weight: Floats | float = 1.0,
        unit: Floats | float = 1.0,
        smoothing: Floats | float = 0.0,
    ) -> Self:
        share = (value / unit).clip(0, 1)
        error = unit * np.sqrt(divide(share * (1 - share) * weighting_slope(share, success_weight), n))
        ones = np.ones(value.shape)
        return cls(
            value, error, n, ones > 0, ones * success_weight, ones * unit, ones * smoothing, no_shape(value.shape)
        )

    @classmethod
    def student(
        cls, value: Floats, standard_error: Floats, df: Floats | float, shape: NDArray[Any] | None = None
    ) -> Self:
        ones, shape = np.ones(value.shape), no_shape(value.shape) if shape is None else shape
        return cls(value, standard_error, ones * (df + 1), ones < 0, ones, ones, 0 * ones, shape)

    def at(self, value: Floats) -> Self:
        """As much evidence, for another value."""
        moved = self.proportion(value, self.n_effective, self.success_weight, self.unit).standard_error
        return replace(self, point=value, standard_error=np.where(self.is_proportion, moved, self.standard_error))

    @property
    def value(self) -> Floats:
        return self.point

    @property
    def variance(self) -> Floats:
        return self.standard_error**2

    @property
    def cases(self) -> Floats:
        """A proportion's binomial sum of squares, which is about the count of its rarer outcome."""
        plain = with_weight(np.nan_to_num(self.point / self.unit).clip(0, 1), 1 / self.success_weight)
        return self.n_effective * plain * (1 - plain)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return np.where(self.is_proportion, 0, self.shape["least"]), np.where(self.is_proportion, self.unit, np.inf)

    def margin(self, z: Floats | float, upward: Direction) -> Floats:
        if not self.is_proportion.any():
            return self._of_mean(z, upward)
        margin = self._of_proportion(z, upward)
        if self._is_plain:
            return margin
        of_mean = self._of_mean(z, upward)
        return np.where(self.is_proportion, np.maximum(margin, of_mean), of_mean)

    @property
    def _is_plain(self) -> bool:
        """Whether all are proportions with no shape."""
        return bool(self.is_proportion.all() and not self.shape["up"].any())

    def _of_mean(self, z: Floats | float, upward: Direction) -> Floats:
        """A root's limits are the roots of its square's."""
        is_root, n = self.shape["is_root"], self.n_effective
        error = self.standard_error * np.where(is_root, 2 * self.point, 1)
        skewed = skewed_margin(error, n.clip(1), self.shape, z, upward)
        students = np.where(self.is_proportion, 0, student_t(z, n - 1) * error)
        margin = np.maximum(students, np.where(self.shape["up"] > 0, skewed, 0))
        if is_root.any():
            limit = np.sqrt((self.point**2 + np.where(upward, margin, -margin)).clip(0))
            margin = np.where(is_root, abs(limit - self.point), margin)
        return np.asarray(margin)

    def _of_proportion(self, z: Floats | float, upward: Direction) -> Floats:
        share = (self.point / self.unit).clip(0, 1)
        is_weighted = (abs(self.success_weight - 1) > 1e-12).any()
        plain = with_weight(share, 1 / self.success_weight) if is_weighted else share
        margin = clopper_pearson_margin(np.where(upward, 1 - plain, plain), self.n_effective, z, self.smoothing)
        if is_weighted:
            margin = abs(with_weight(plain + np.where(upward, margin, -margin), self.success_weight) - share)
        return np.asarray(margin * self.unit)

    def with_more_rows(self, factor: Floats) -> Self:
        error = self.standard_error / np.sqrt(factor)
        n = self.n_effective * np.where(self.is_proportion, factor, np.maximum(factor, 1))
        shape = self.shape if self._is_plain else with_more_units(self.shape, factor)
        return type(self)(
            self.point, error, n, self.is_proportion, self.success_weight, self.unit, self.smoothing, shape
        )

    def p_value(self) -> Floats:
        if self.is_proportion.any() or self.shape["up"].any():
            return super().p_value()
        return np.asarray(2 * special.stdtr(self.n_effective - 1, -abs(self.point) / self.standard_error))


@dataclass(frozen=True)
class Difference(Uncertain):
    """The first less the second."""

    first: Uncertain
    second: Uncertain
    correlation: Floats

    @property
    def value(self) -> Floats:
        return self.first.value - self.second.value

    @property
    def variance(self) -> Floats:
        return mover_margin(np.sqrt(self.first.variance), np.sqrt(self.second.variance), self.correlation) ** 2

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        (first_low, first_high), (second_low, second_high) = self.first.bounds, self.second.bounds
        return first_low - second_high, first_high - second_low

    def margin(self, z: Floats | float, upward: Direction) -> Floats:
        return mover_margin(self.first.margin(z, upward), self.second.margin(z, ~upward), self.correlation)

    def with_more_rows(self, factor: Floats) -> Self:
        return type(self)(self.first.with_more_rows(factor), self.second.with_more_rows(factor), self.correlation)
