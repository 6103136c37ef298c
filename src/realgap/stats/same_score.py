"""Whether the same score means the same risk in two sets of rows.

Both sides' risks are averaged over the strata of the score with the weights of Mantel and Haenszel (1959, Journal of
the National Cancer Institute 22:719), which count a stratum as far as both sides are in it. No curve is assumed. Each
average is a proportion, and gets its limits as one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from realgap.stats.arrays import Arrays, Floats, divide
from realgap.stats.contrasts import Contrast
from realgap.stats.design_effects import Design
from realgap.stats.failures import Failures
from realgap.stats.intervals import Difference, Direction, Statistic, Uncertain, student_t
from realgap.stats.seeds import SeedVariation
from realgap.stats.strata import Strata


@dataclass(frozen=True)
class RiskGaps(Arrays):
    """Pairs × summaries: the first side's risk less the second's, at the same score. NaN where they share none."""

    contrast: Contrast
    failures: Failures
    first: Floats
    second: Floats
    """The two risks. For the slope: the shares of positives at high scores and of negatives at low ones."""
    missed: Floats
    """The seeds that have such scores, but none that both sides share."""


def risk_gaps(strata: Strata, first: Floats, second: Floats, design: Design | None = None) -> RiskGaps:
    """Each side is laid out as `Strata.sums`, with pairs in the place of groups.

    The variance over rows is the mean of the seeds' own, which bounds that of their mean: seeds are not more rows.
    """
    sides = np.stack(np.broadcast_arrays(first, second), axis=2)
    weight = sides[0].sum(axis=0)
    overlap = divide(weight[0] * weight[1], weight[0] + weight[1], 0)
    per_seed, n = _standardise(strata, sides, overlap)

    defined = ~np.isnan(per_seed[0])
    n_seeds = defined.sum(axis=-1).astype(float)
    value, n = divide(np.nansum(per_seed, axis=-1), n_seeds), divide(n_seeds, np.nansum(1 / n, axis=-1))
    gap = value[0] - value[1]
    gaps = np.where(defined, per_seed[0] - per_seed[1], gap[..., None])
    observed = divide(((gaps - gap[..., None]) ** 2).sum(axis=-1), n_seeds - 1, 0)

    rows = Difference(Statistic.proportion(value[0], n[0]), Statistic.proportion(value[1], n[1]), np.zeros_like(gap))
    if design:
        rows = _with_clusters(value, n, design)
    no_skill = divide(sides[0, 1].sum(axis=(-1, -2)), weight.sum(axis=(-1, -2)))[..., None]
    return RiskGaps(
        Contrast(rows, SeedVariation(observed, np.zeros_like(gap), n_seeds.clip(1))),
        Failures.among(gaps, abs(value - no_skill).max(axis=0), rows.variance),
        value[0],
        value[1],
        missed=strata.summaries.any(axis=1).sum(axis=0) - n_seeds,
    )


def _standardise(strata: Strata, sides: Floats, overlap: Floats) -> tuple[Floats, Floats]:
    """Sides × pairs × summaries × seeds: the average risk, and the effective size behind it.

    The variance is the larger of the one seen and the one to expect from all groups' outcomes. A small group may
    lack the few heavy cases that would show the first, and the second is wrong if the group differs.
    """
    (_, positives), (negative_squares, positive_squares) = sides
    signed, risk = strata.summaries, strata.risk
    size, flipped = abs(signed), (-signed).clip(0)

    def over_strata(values: Floats, coefficients: Floats) -> Floats:
        by_seed = values.reshape(-1, *values.shape[-2:]).swapaxes(0, 1) @ coefficients
        return np.moveaxis(by_seed, 0, -1).reshape(*values.shape[:-2], -1, len(coefficients))

    total, offset = over_strata(overlap, size), over_strata(overlap, flipped)
    factor = divide(overlap, sides[0].sum(axis=0), 0)
    value = divide(over_strata(factor * positives, signed) + offset, total).clip(0, 1)
    expected = divide(over_strata(overlap * risk, signed) + offset, total).clip(0, 1)

    hits, misses = factor**2 * positive_squares, factor**2 * negative_squares
    squares, excess = over_strata(hits + misses, size**2), value - expected
    seen = over_strata(hits * (1 - risk) ** 2 + misses * risk**2, size**2)
    seen += excess**2 * squares - 2 * excess * over_strata(hits * (1 - risk) - misses * risk, signed * size)
    to_expect = over_strata((hits + misses) * strata.spread, size**2)

    kish = divide(total**2, squares)

    def dispersion(variance: Floats, binomial: Floats) -> Floats:  # one case's worth keeps it near 1 in a few rows
        return (kish * divide(variance, squares) + 1) / (kish * binomial + 1)

    binomial = expected * (1 - expected)
    larger = np.maximum(dispersion(to_expect, binomial), dispersion(seen, np.maximum(binomial, value * (1 - value))))
    return value, kish / larger


@dataclass(frozen=True)
class _FromClusters(Uncertain):
    """A proportion whose variance is known only from so many clusters."""

    proportion: Statistic
    n_clusters: Floats

    @property
    def value(self) -> Floats:
        return self.proportion.value

    @property
    def variance(self) -> Floats:
        return self.proportion.variance

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.proportion.bounds

    def margin(self, z: Floats | float, upward: Direction) -> Floats:
        return self.proportion.margin(z, upward) * student_t(z, (self.n_clusters - 1).clip(0.5)) / z

    def with_more_rows(self, factor: Floats) -> Self:
        return type(self)(self.proportion.with_more_rows(factor), self.n_clusters * factor)


def _with_clusters(value: Floats, n: Floats, design: Design) -> Difference:
    """What shared clusters cancel never makes a gap surer than independent rows would. One cluster shows nothing."""
    value = np.where(design.n_clusters > 1 + 1e-9, value, np.nan)
    first, second = map(Statistic.proportion, value, n / design.effect)
    added = first.variance * (1 - 1 / design.effect[0]) + second.variance * (1 - 1 / design.effect[1])
    correlation = np.minimum(design.correlation, divide(added, 2 * np.sqrt(first.variance * second.variance), 0))
    return Difference(
        _FromClusters(first, design.n_clusters[0]), _FromClusters(second, design.n_clusters[1]), correlation
    )
