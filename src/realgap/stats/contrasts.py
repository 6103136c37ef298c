"""What is asked of estimates: one's own level, the gap between two, and their ratio."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from realgap.stats.arrays import Floats, divide
from realgap.stats.estimate import Estimate
from realgap.stats.failures import Failures
from realgap.stats.few_clusters import Sides
from realgap.stats.intervals import Direction, Uncertain, critical_z, either_way, mover_margin
from realgap.stats.roots import find_root
from realgap.stats.seeds import SeedVariation


@dataclass(frozen=True)
class Contrast(Uncertain):
    """A combination of estimates, which is uncertain through the rows and through the seeds."""

    rows: Uncertain
    seeds: SeedVariation

    @property
    def value(self) -> Floats:
        return self.rows.value

    @cached_property
    def row_variance(self) -> Floats:
        return self.rows.variance

    @property
    def variance(self) -> Floats:
        return self.row_variance + self.seeds.variance / self.seeds.n_seeds

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.rows.bounds

    def margin(self, z: Floats | float, upward: Direction) -> Floats:
        return self.seeds.widen(self.rows.margin(z, upward), self.row_variance, z)

    def with_more_rows(self, factor: Floats) -> Self:
        interaction = self.seeds.interaction / factor
        seeds = SeedVariation(self.seeds.variance + interaction, interaction, self.seeds.n_seeds)
        return type(self)(self.rows.with_more_rows(factor), seeds)

    def variance_shares(self) -> Floats:
        """Why one model's value varies: the shares of seed, sampling and interaction. NaN for one seed."""
        seeds = self.seeds
        sampling = np.maximum(self.row_variance - seeds.interaction / seeds.n_seeds, 0)
        parts = np.stack([seeds.variance, sampling, seeds.interaction])
        total = parts.sum(axis=0)
        return divide(parts, total * (seeds.n_seeds > 1) * (total > 1e-15))


def level(estimate: Estimate) -> Contrast:
    """An estimate on its own."""
    return Contrast(estimate.clustering.around(estimate.rows), estimate.seeds)


def gap(group: Estimate, reference: Estimate) -> Contrast:
    """The group's value less its reference's."""
    return Contrast(_sides(group, reference).difference, _seed_variation(group, reference))


def without_gap(group: Estimate, reference: Estimate) -> tuple[Contrast, Floats]:
    """The gap as it would be if both sides were at their pooled value, and that value."""
    sizes = [each.rows.n_effective for each in (group, reference)]
    pooled = (group.value * sizes[0] + reference.value * sizes[1]) / (sizes[0] + sizes[1])
    return gap(*(replace(each, rows=each.rows.at(pooled)) for each in (group, reference))), pooled


def level_failures(estimate: Estimate) -> Failures:
    return Failures.among(estimate.per_seed, estimate.collapse, estimate.rows.variance)


def gap_failures(group: Estimate, reference: Estimate) -> Failures:
    collapse, variance = np.fmax(group.collapse, reference.collapse), group.rows.variance + reference.rows.variance
    return Failures.among(group.per_seed - reference.per_seed, collapse, variance)


def beside(group: Estimate, other: Estimate) -> Estimate:
    """A group's estimate with `other` as its reference, if the two share no cluster."""
    own, others = (np.nan_to_num(each.per_seed - each.value[..., None]) for each in (group, other))
    covariance = (own * others).sum(axis=-1) / group.seeds.df
    bound, none = np.sqrt(group.seeds.observed * other.seeds.observed), np.zeros_like(covariance)
    apart = replace(group, correlation=none, clustering=replace(group.clustering, covariance=none, overlap=none))
    return replace(apart, seed_covariance=covariance.clip(-bound, bound), shared_interaction=none)


def ratio_interval(group: Estimate, reference: Estimate, confidence_level: float) -> tuple[Floats, Floats]:
    """The ratios r for which the interval of group - r·reference holds 0 (Fieller 1954, JRSS B 16:175).

    It excludes 1 exactly when the gap's interval excludes 0. An unbounded upper limit is infinite.
    """
    z, sides = critical_z(1 - confidence_level), _sides(group, reference)
    upward = either_way(group.value.ndim)

    def margins(first: Uncertain, second: Uncertain) -> tuple[Floats, Floats]:
        return first.margin(z, upward), second.margin(z, ~upward)

    plain, errors = margins(sides.first, sides.second), np.sqrt([sides.first.variance, sides.second.variance])

    def beyond(share: Floats) -> Floats:  # share = r / (1 + r), so that 0 to 1 holds every ratio
        def combined(own: Floats, other: Floats) -> Floats:
            return mover_margin((1 - share) * own, share * other, sides.correlation)

        margin, variance = combined(*plain), combined(*errors) ** 2
        if sides.clustered:
            clusters = sides.variation(1 - share, share)
            fewer, variance = clusters.discount(variance, z), clusters.total(variance)
            margin = combined(*margins(sides.first.with_more_rows(fewer), sides.second.with_more_rows(fewer)))
        if group.per_seed.shape[-1] > 1:
            margin = _seed_variation(group, reference, 1 - share, share).widen(margin, variance, z)
        return share * reference.value - (1 - share) * group.value - np.where(upward, margin, -margin)

    # Search only on the side of ratio 1 that the gap's own interval points to.
    seen = divide(group.value, group.value + reference.value, 0.5).clip(0, 1)
    low, high = np.where(upward, seen, 0), np.where(upward, 1, seen)
    even = np.clip(0.5, low, high)
    above = beyond(even) > 0
    share = find_root(beyond, np.where(above, low, even), np.where(above, even, high), precision=1e-11)
    lower, upper = np.where(np.isnan(divide(group.value, reference.value)), np.nan, divide(share, 1 - share, np.inf))
    return lower, upper


def _sides(group: Estimate, reference: Estimate) -> Sides:
    return Sides.of(group.rows, reference.rows, group.correlation, group.clustering, reference.clustering)


def _seed_variation(a: Estimate, b: Estimate, on_a: Floats | float = 1.0, on_b: Floats | float = 1.0) -> SeedVariation:
    """Of `on_a * a - on_b * b`, where `b` is the reference of `a`."""

    def variance(of_a: Floats, shared: Floats, of_b: Floats) -> Floats:
        return np.maximum(on_a**2 * of_a - 2 * on_a * on_b * shared + on_b**2 * of_b, 0)

    observed = variance(a.seeds.observed, a.seed_covariance, b.seeds.observed)
    interaction = variance(a.seeds.interaction, a.shared_interaction, b.seeds.interaction)
    return SeedVariation(observed, interaction, a.seeds.n_seeds)
