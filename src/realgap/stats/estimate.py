"""A metric's estimate in each domain, with its variance over rows and over seeds.

The row variance is the sandwich estimate from each cluster's influence, averaged over seeds.
"""

from dataclasses import dataclass

import numpy as np

from realgap.metrics import Metric
from realgap.stats.arrays import Arrays, Floats, Ints, divide
from realgap.stats.dispersion import credibility, shrink_dispersion
from realgap.stats.intervals import Statistic, weighting_slope
from realgap.stats.linearisation import Linearisation, evaluate, linearise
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
    cluster_size_ratio: Floats
    """That over what it would be without clusters: 1 where no two rows share one."""
    prior_dispersion: Floats
    """What the whole test set suggests for a domain like this."""
    correlation: Floats
    """With the reference's estimate, through shared clusters."""
    seed_covariance: Floats
    """With the reference's values, over seeds."""
    shared_interaction: Floats
    """The part of that covariance which comes from shared clusters."""

    @property
    def value(self) -> Floats:
        return self.rows.value


def estimate(metric: Metric, sums: SufficientStatistics) -> Estimate:
    """Estimate a metric in every domain. A ratio is pooled over seeds, so it is defined if any seed has it."""
    linear, reference = linearise(metric, sums.mean), sums.reference
    variance, covariance = _sum_over_clusters(linear.influence, sums.products, reference)
    overlaps = np.array([_sum_over_clusters(share, sums.products, reference) for share in linear.shares])
    overlap = overlaps.sum(axis=0)
    kish_n = divide(1.0, overlap[0], 0)
    cluster_size_ratio = kish_n * np.einsum("rdi,dij,rdj->d", linear.shares, sums.row_products, linear.shares)

    variance = variance.clip(0)
    if len(linear.ratios) > 1 and metric.formula.degree == 1:  # the AUC's two ratios are one and the same mean
        variance += _pseudo_case_variance(linear.ratios, overlaps[:, 0])
    if metric.scale.is_proportion:
        value, success_weight = np.nan_to_num(linear.value), metric.formula.success_weight
        slope = weighting_slope(value, success_weight)
        binomial = value * (1 - value) / slope
        squares, binomial_squares = kish_n**2 * variance / slope**2, (kish_n - 1).clip(0) * binomial
        dispersion, prior = shrink_dispersion(squares, binomial_squares, kish_n, cluster_size_ratio)
        rows = Statistic.proportion(linear.value, kish_n / dispersion, success_weight)
        cases: Floats = rows.n_effective * binomial
    else:
        rows = Statistic.student(linear.value, np.sqrt(divide(variance * kish_n, kish_n - 1)), kish_n - 1)
        cases, prior = kish_n, np.ones_like(kish_n)

    correlation, credible = correlation_with(reference, covariance, np.fmax(rows.variance, variance), cases)
    observed, interaction = _over_seeds(linear, metric.formula.degree, sums, overlap)
    own_interaction = interaction[0].clip(0)
    bound = np.sqrt(own_interaction * own_interaction[reference])
    no_skill = np.array(metric.formula.terms.without_skill(sums.mean))
    return Estimate(
        rows=rows,
        seeds=SeedVariation(observed[0], own_interaction, np.full(len(kish_n), float(sums.n_seeds))),
        per_seed=evaluate(metric.formula, sums.per_seed),
        collapse=np.fmax.reduce(abs(evaluate(metric.formula, no_skill) - linear.value)),
        kish_n=kish_n,
        cluster_size_ratio=cluster_size_ratio,
        prior_dispersion=prior,
        correlation=correlation * credible,
        seed_covariance=observed[1],
        shared_interaction=interaction[1].clip(-bound, bound) * credible,
    )


def correlation_with(reference: Ints, covariance: Floats, variance: Floats, cases: Floats) -> tuple[Floats, Floats]:
    """Each domain's correlation with its reference, and how far the cases of the two bear that out."""
    correlation = divide(covariance, np.sqrt(variance * variance[reference]), 0).clip(-1, 1)
    return correlation, credibility(correlation, np.minimum(cases, cases[reference]))


def _pseudo_case_variance(ratios: Floats, squared_shares: Floats) -> Floats:
    """What two more successes and failures in each proportion add to the variance of their mean (Agresti and Coull
    1998, The American Statistician 52:119). Limits on the mean cannot see that one part rests on a few cases."""
    n = divide(1.0, squared_shares * len(ratios) ** 2, 0)
    adjusted = (ratios * n + 2) / (n + 4)
    return np.asarray(np.nansum(squared_shares * (adjusted * (1 - adjusted) - ratios * (1 - ratios)), axis=0))


def _sum_over_clusters(coefficients: Floats, products: Floats, reference: Ints) -> Floats:
    """Of a linear form in the terms: its square, and its product with the reference's. 2 × domains."""
    return np.asarray(np.einsum("di,dkij,kdj->kd", coefficients, products, [coefficients, coefficients[reference]]))


def _over_seeds(
    linear: Linearisation, degree: int, sums: SufficientStatistics, overlap: Floats
) -> tuple[Floats, Floats]:
    """The variance over seeds and the seed-by-row interaction, each with its counterpart shared with the reference."""
    # A pooled ratio varies by its linear part, which exists even for a seed that flags nobody.
    deviation = ((sums.per_seed - sums.mean[:, None]) @ linear.influence[:, :, None])[..., 0] / degree
    observed = (deviation * [deviation, deviation[sums.reference]]).sum(axis=-1) / max(sums.n_seeds - 1, 1)
    within_clusters = _sum_over_clusters(linear.influence, sums.seed_products, sums.reference)
    interaction = divide(within_clusters - overlap * observed, 1 - overlap, 0)
    return observed, interaction * (overlap < _MOST_OVERLAP) * (sums.n_seeds > 1)
