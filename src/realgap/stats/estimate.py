"""A metric's estimate in each domain, with its variance over rows and over seeds.

The row variance is the sandwich estimate from each cluster's influence, averaged over seeds.
"""

from dataclasses import dataclass, replace

import numpy as np

from realgap.stats.arrays import Arrays, Floats, Ints, divide
from realgap.stats.dispersion import WHOLES, Spread, credibility, design_effects
from realgap.stats.few_clusters import Clustering, sandwich_corrections
from realgap.stats.intervals import Statistic, weighting_slope
from realgap.stats.moments import Moments
from realgap.stats.seeds import SeedVariation
from realgap.stats.sums.sufficient import SufficientStatistics

_MOST_OVERLAP = 2 / 3 - 1e-9
"""With squared shares that add up to so much, a domain has too few clusters to tell the interaction from the seed."""


@dataclass(frozen=True)
class Estimate(Arrays):
    """An entry for each domain. The value is NaN where the metric is undefined."""

    rows: Statistic
    seeds: SeedVariation
    per_seed: Floats
    """Each seed's own value, along the last axis."""
    collapse: Floats
    """How far a training that learnt nothing would move the value."""
    kish_n: Floats
    """The effective number of clusters behind the estimate."""
    heavy_n: Floats
    """The same if all cases weighed as much as the heavier of a success and a failure."""
    clustering: Clustering
    prior_dispersion: Floats
    """What the whole test set suggests for a domain like this."""
    correlation: Floats
    """With the reference's estimate, through shared clusters."""
    seed_covariance: Floats
    """With the reference's values, over seeds."""
    shared_interaction: Floats
    """The part of that covariance which comes from shared clusters."""
    doubt: Ints
    """Why resampling gives the value no limits, if it does not."""

    @property
    def value(self) -> Floats:
        return self.rows.value


def estimate(found: Moments, sums: SufficientStatistics) -> Estimate:
    """From domains × metrics. Of the `sums`, only what is the same for all terms is read."""
    reference, kish_n = sums.reference, divide(1.0, found.overlap[..., 0], 0)
    size_ratio = kish_n * found.row_overlap
    size_ratio = np.where((kish_n > 0) & (size_ratio < 1 - 1e-9), size_ratio, 1)
    rows, spread = _proportion(found, size_ratio, sums.n_seeds)
    spreads = np.where(found.is_proportion[WHOLES], spread.of_wholes, (found.sandwich[..., 0] * size_ratio)[WHOLES])
    design_effect = design_effects(spreads, size_ratio)
    if not found.is_proportion.all():
        rows = rows.where(found.is_proportion, _mean(found, design_effect))
    rows = rows.with_more_rows(divide(rows.variance, rows.variance + found.from_quota, 1))

    variance, covariance = found.sandwich[..., 0] + found.from_quota, found.sandwich[..., 1]
    cases = np.where(found.is_proportion, rows.cases, kish_n)
    correlation, credible = correlation_with(reference, covariance, np.fmax(rows.variance, variance), cases)
    interaction = divide(found.within_clusters - found.overlap * found.over_seeds, 1 - found.overlap, 0)
    interaction *= found.overlap < _MOST_OVERLAP
    own_interaction = interaction[..., 0].clip(0)
    bound = np.sqrt(own_interaction * own_interaction[reference])
    correction, df = sandwich_corrections(sums.size_powers, found.n_clusters)
    overlap = divide(2 * found.overlap[..., 1], found.overlap[..., 0] + found.overlap[reference, :, 0], 0).clip(0, 1)
    return Estimate(
        rows=rows,
        seeds=SeedVariation(found.over_seeds[..., 0], own_interaction, np.full(kish_n.shape, float(sums.n_seeds))),
        per_seed=found.per_seed,
        collapse=found.collapse,
        kish_n=kish_n,
        heavy_n=divide(size_ratio, found.case_weights[..., 0, :].max(axis=-1), 0),
        clustering=Clustering(
            variance, covariance, correction, df, size_ratio, design_effect, overlap, cases * design_effect
        ),
        prior_dispersion=spread.prior,
        correlation=correlation * credible,
        seed_covariance=found.over_seeds[..., 1],
        shared_interaction=interaction[..., 1].clip(-bound, bound) * credible,
        doubt=found.doubt,
    )


def _proportion(found: Moments, size_ratio: Floats, n_seeds: int) -> tuple[Statistic, Spread]:
    """The value as so many 0/1 cases, of which the successes may weigh more or less than the failures."""
    share = np.nan_to_num(found.value / found.unit).clip(0, 1)
    (success, own_success), (failure, own_failure) = found.case_weights.transpose(3, 2, 0, 1)
    success_weight = divide(success, failure, 1)
    n = size_ratio * (divide(share, success, 0) + divide(1 - share, failure, 0))
    slope = weighting_slope(share, success_weight)
    to_cases = (n / (slope * found.unit)) ** 2
    # The spread seen is that of the domain's own cases, and the borrowed ones would have added to it.
    own = (1 - share) * own_success + share * own_failure
    to_cases *= divide((1 - share) * success + share * failure, own, 1).clip(1)
    spread = Spread(
        observed=to_cases * found.sandwich[..., 0],
        binomial=(n - 1).clip(0) * share * (1 - share) / slope,
        averaged_away=to_cases * found.within_clusters[..., 0].clip(0) * (1 - 1 / n_seeds),
        agreement=found.agreement,
        lends=found.lends,
        n=n,
        size_ratio=size_ratio,
    )
    rows = Statistic.proportion(found.value, n / spread.dispersion, success_weight, found.unit, found.smoothing)
    return replace(rows, shape=found.shape), spread


def _mean(found: Moments, design_effect: Floats) -> Statistic:
    """It varies more than it shows if it lacks the heavy cases that the whole set has."""
    n = divide(1.0, np.maximum(found.row_overlap, found.case_weights[..., 0, 0]) * design_effect, 0)
    variance = divide(found.sandwich[..., 0], found.row_overlap * design_effect * (n - 1))
    is_skewed = (found.shape["up"] > 0) | (found.row_variance > 0)
    variance = np.where(is_skewed, np.fmax(variance, found.row_variance * design_effect), variance)
    error, df = np.sqrt(np.where(found.doubt > 0, np.nan, variance)), np.where(is_skewed, (n - 1).clip(1), n - 1)
    shape = found.shape.copy()
    for way, distance in zip(("down", "up"), np.moveaxis(found.to_ends, -1, 0), strict=True):
        shape[way] = np.fmax(shape[way], divide(distance, n))
    return Statistic.student(found.value, error, df, shape)


def correlation_with(reference: Ints, covariance: Floats, variance: Floats, cases: Floats) -> tuple[Floats, Floats]:
    """Each domain's correlation with its reference, and how far the cases of the two bear that out."""
    correlation = divide(covariance, np.sqrt(variance * variance[reference]), 0).clip(-1, 1)
    return correlation, credibility(correlation, np.minimum(cases, cases[reference]))
