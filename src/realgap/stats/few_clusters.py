"""Few clusters: no interval is narrower than Student's on the clusters' own spread.

A borrowed dispersion cannot know that one group's sites differ more, or that a gap differs by site. The sandwich
variance can, once its bias is corrected and it has its degrees of freedom (Bell and McCaffrey 2002, Survey
Methodology 28:169). With equal clusters that is the leave-one-out jackknife.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from realgap.stats.arrays import Arrays, Floats, divide
from realgap.stats.intervals import Difference, Direction, Statistic, Uncertain, either_way, mover_margin, student_t
from realgap.stats.sums.sufficient import POWERS

_ENOUGH_CASES = 30
_NO_DF = 0.3
"""Stands in for a single cluster's, with a quantile that is huge and yet finite."""


@dataclass(frozen=True)
class ClusterVariation(Arrays):
    """How a value varies over the clusters that are at hand."""

    variance: Floats
    df: Floats
    floor: Floats
    """The least share of the variance that was assumed: clusters with few cases look alike by luck."""
    ceiling: Floats
    """The most by which clusters can multiply the variance that was assumed: then each one's rows are all alike."""

    def discount(self, assumed: Floats, z: Floats | float) -> Floats:
        """What the effective sizes are multiplied by, where the limits over rows have `assumed` a variance."""
        needed = (student_t(z, self.df) / z) ** 2 * np.maximum(divide(self.variance, assumed, 1), self.floor)
        return np.asarray(1 / np.clip(needed, 1, self.ceiling))

    def total(self, assumed: Floats) -> Floats:
        """The variance over rows and clusters."""
        return np.asarray(np.clip(self.variance, assumed, assumed * self.ceiling))


@dataclass(frozen=True)
class Clustered(Uncertain):
    """Limits over rows, widened where the clusters ask for it."""

    rows: Uncertain
    clusters: ClusterVariation

    @property
    def value(self) -> Floats:
        return self.rows.value

    @property
    def variance(self) -> Floats:
        return self.clusters.total(self._assumed)

    @cached_property
    def _assumed(self) -> Floats:
        return self.rows.variance

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.rows.bounds

    def margin(self, z: Floats | float, upward: Direction) -> Floats:
        if not (self.clusters.ceiling > 1).any():
            return self.rows.margin(z, upward)
        return self.rows.with_more_rows(self.clusters.discount(self._assumed, z)).margin(z, upward)

    def with_more_rows(self, factor: Floats) -> Self:
        """In more clusters of the same sizes."""
        now = self.clusters
        more = ClusterVariation(
            now.variance / factor, now.df + (now.df + 1) * (factor - 1).clip(0), now.floor / factor.clip(1), now.ceiling
        )
        return type(self)(self.rows.with_more_rows(factor), more)


@dataclass(frozen=True)
class Clustering(Arrays):
    """How a domain's cases lie in clusters, and how its value varies over them."""

    variance: Floats
    covariance: Floats
    """With the reference's value. Both are plain sandwich estimates."""
    correction: Floats
    """The factor that removes their bias."""
    df: Floats
    size_ratio: Floats
    """The effective number of clusters over that of rows: 1 where no two rows share one."""
    design_effect: Floats
    """What the whole set's correlation within clusters does to the variance of a domain like this."""
    overlap: Floats
    """1 if the reference's cases are spread over the same clusters in the same shares, and 0 if over others."""
    cases: Floats
    """About the rows with the rarer outcome."""

    @property
    def ceiling(self) -> Floats:
        ceiling = divide(1.0, self.size_ratio * self.design_effect, 1)
        return np.where(ceiling > 1 + 1e-6, ceiling, 1)

    def paired_with(self, other: Self, variance: Floats, covariance: Floats) -> Self:
        """The more cautious of two models' layouts, for a value of both that has this sandwich variance."""
        names = "df", "size_ratio", "design_effect", "overlap", "cases"
        lesser = {name: np.minimum(getattr(self, name), getattr(other, name)) for name in names}
        return type(self)(variance, covariance, np.maximum(self.correction, other.correction), **lesser)

    @property
    def floor(self) -> Floats:
        return np.where(self.df == _NO_DF, 1, divide(_ENOUGH_CASES, self.cases, 1).clip(max=1))

    def around(self, rows: Uncertain) -> Clustered:
        return Clustered(rows, ClusterVariation(self.variance * self.correction, self.df, self.floor, self.ceiling))


def sandwich_corrections(size_powers: Floats, n_clusters: Floats) -> tuple[Floats, Floats]:
    """The factor on a sandwich variance, and its degrees of freedom, for clusters whose means vary alike.

    They are taken from the clusters' sizes, or from the effective number of those with cases, whichever is worse.
    That number is domains × metrics.
    """
    _, s2, s3 = divide(size_powers, size_powers[:, :1] ** POWERS, 0).T[..., None]
    correction = np.maximum(divide(s2, s2 - 2 * s3 + s2**2, 1), divide(n_clusters, n_clusters - 1, 1))
    df, single = np.minimum(divide(1.0, s2, np.inf), n_clusters) - 1, n_clusters < 1 + 1e-6
    return np.where(single, 1, correction), np.where(single, _NO_DF, df.clip(1))


@dataclass(frozen=True)
class Sides:
    """Two values, of which the first has the second as its reference."""

    first: Uncertain
    second: Uncertain
    correlation: Floats
    clustering: tuple[Clustering, Clustering]
    relief: tuple[Floats | float, Floats | float] = (1.0, 1.0)
    """What each side's variance was divided by, for effects that both share."""

    @classmethod
    def of(cls, first: Statistic, second: Statistic, correlation: Floats, a: Clustering, b: Clustering) -> Self:
        """What a cluster does to both sides alike cancels in their difference, as far as they overlap."""
        on_a, on_b = (1 / (1 - a.overlap * (1 - 1 / each.design_effect)) for each in (a, b))
        left = np.where(correlation > 0, np.sqrt(a.size_ratio * b.size_ratio).clip(0, 1), 1)
        return cls(first.with_more_rows(on_a), second.with_more_rows(on_b), correlation * left, (a, b), (on_a, on_b))

    @property
    def difference(self) -> Clustered:
        return Clustered(Difference(self.first, self.second, self.correlation), self.variation())

    @cached_property
    def clustered(self) -> bool:
        return any((each.size_ratio < 1).any() for each in self.clustering)

    @cached_property
    def _squared_margins(self) -> Floats:
        """Like the variances, but above 0 for a side with no successes."""
        both_ways = either_way(self.correlation.ndim)
        return np.nan_to_num([each.margin(1.0, both_ways).max(axis=0) ** 2 for each in (self.first, self.second)])

    def variation(self, on_a: Floats | float = 1.0, on_b: Floats | float = 1.0) -> ClusterVariation:
        """Of `on_a * first - on_b * second`, with Satterthwaite's degrees of freedom."""
        a, b = self.clustering
        if not self.clustered:
            return ClusterVariation(0 * a.df, a.df, 0 * a.df, np.ones_like(a.df))
        observed = (on_a**2 * a.variance - 2 * on_a * on_b * a.covariance + on_b**2 * b.variance).clip(0)
        assumed = np.array([on_a**2 * self._squared_margins[0], on_b**2 * self._squared_margins[1]])
        parts = np.maximum(assumed, [on_a**2 * a.variance / self.relief[0], on_b**2 * b.variance / self.relief[1]])
        part_a, part_b = divide(parts, parts.sum(axis=0), 0.5)
        df = mover_margin(part_a / np.sqrt(a.df), part_b / np.sqrt(b.df), -(a.overlap**2)) ** -2
        room = assumed[0] * (a.ceiling * self.relief[0] - 1) + assumed[1] * (b.ceiling * self.relief[1] - 1)
        ceiling = 1 + divide(room, assumed.sum(axis=0), 0)
        corrected = observed * (part_a * a.correction + part_b * b.correction)
        return ClusterVariation(corrected, df, part_a * a.floor + part_b * b.floor, ceiling)
