"""A metric's estimate in each domain, with its variance over rows and over seeds.

The row variance is the sandwich estimate from each cluster's influence, averaged over seeds.
"""

from dataclasses import dataclass

import numpy as np

from realgap.metrics import Metric
from realgap.metrics.formulas import Formula, Terms
from realgap.stats.arrays import Arrays, Floats, Ints, divide
from realgap.stats.case_weights import case_weights
from realgap.stats.dispersion import Spread, credibility
from realgap.stats.few_clusters import FEWEST_DF, Clustering, sandwich_corrections
from realgap.stats.intervals import SMOOTH, Statistic, weighting_slope
from realgap.stats.linearisation import Linearisation, evaluate, linearise, sum_over_clusters
from realgap.stats.quota import added_variance
from realgap.stats.sample import WHOLE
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

    @property
    def value(self) -> Floats:
        return self.rows.value


def estimate(metric: Metric, sums: SufficientStatistics, near_cut: Floats | None = None) -> Estimate:
    """Estimate a metric in every domain. A ratio is pooled over seeds, so it is defined if any seed has it.

    `near_cut` is for a threshold that these rows have set: see `quota`.
    """
    linear, reference = linearise(metric, sums.mean), sums.reference
    variance, covariance = sum_over_clusters(linear.influence, sums.products, reference)
    overlaps = np.array([sum_over_clusters(share, sums.products, reference) for share in linear.shares])
    overlap = overlaps.sum(axis=0)
    kish_n = divide(1.0, overlap[0], 0)
    size_ratio = kish_n * np.einsum("rdi,dij,rdj->d", linear.shares, sums.row_products, linear.shares)
    size_ratio = np.where((kish_n > 0) & (size_ratio < 1 - 1e-9), size_ratio, 1)
    within_clusters = sum_over_clusters(linear.influence, sums.seed_products, reference)

    variance = variance.clip(0)
    if len(linear.ratios) > 1 and metric.formula.degree == 1:  # the AUC's two ratios are one and the same mean
        variance += _pseudo_case_variance(linear.ratios, overlaps[:, 0])
    if metric.scale.is_proportion:
        weights = case_weights(metric.formula, sums)
        heavy_n = divide(size_ratio, np.maximum(*weights), 0)
        rows, spread = _proportion(metric.formula, linear, sums, weights, variance, within_clusters[0], size_ratio)
        prior, alike = spread.prior, spread.intracluster_correlation
        cases: Floats = rows.cases
    else:
        n = kish_n / size_ratio
        rows = Statistic.student(linear.value, np.sqrt(divide(variance * n, n - 1)), n - 1)
        cases, heavy_n, prior, alike = kish_n, kish_n, np.ones_like(kish_n), 0.0
    if near_cut is not None:
        added = added_variance(linear.influence, sums, near_cut)
        rows, variance = rows.with_more_rows(divide(rows.variance, rows.variance + added, 1)), variance + added

    correlation, credible = correlation_with(reference, covariance, np.fmax(rows.variance, variance), cases)
    observed, interaction = _over_seeds(linear, metric.formula.degree, sums, overlap, within_clusters)
    own_interaction = interaction[0].clip(0)
    bound = np.sqrt(own_interaction * own_interaction[reference])
    no_skill = np.array(metric.formula.terms.without_skill(sums.mean))
    return Estimate(
        rows=rows,
        seeds=SeedVariation(observed[0], own_interaction, np.full(len(kish_n), float(sums.n_seeds))),
        per_seed=evaluate(metric.formula, sums.per_seed),
        collapse=np.fmax.reduce(abs(evaluate(metric.formula, no_skill) - linear.value)),
        kish_n=kish_n,
        heavy_n=heavy_n,
        clustering=_clustering(
            sums,
            rows,
            np.array([variance, covariance]),
            overlaps / (metric.formula.degree / len(overlaps)) ** 2,
            size_ratio,
            alike,
        ),
        prior_dispersion=prior,
        correlation=correlation * credible,
        seed_covariance=observed[1],
        shared_interaction=interaction[1].clip(-bound, bound) * credible,
    )


def _proportion(
    formula: Formula,
    linear: Linearisation,
    sums: SufficientStatistics,
    weights: tuple[Floats, Floats],
    variance: Floats,
    over_seeds: Floats,
    size_ratio: Floats,
) -> tuple[Statistic, Spread]:
    """The value as so many 0/1 cases, of which the successes may weigh more or less than the failures."""
    share = np.nan_to_num(linear.value / linear.unit).clip(0, 1)
    success, failure = weights
    success_weight, n = (
        divide(success, failure, 1),
        size_ratio * (divide(share, success, 0) + divide(1 - share, failure, 0)),
    )
    slope = weighting_slope(share, success_weight)
    to_cases = (n / (slope * linear.unit)) ** 2
    spread = Spread(
        observed=to_cases * variance,
        binomial=(n - 1).clip(0) * share * (1 - share) / slope,
        averaged_away=to_cases * over_seeds.clip(0) * (1 - 1 / sums.n_seeds),
        agreement=_agreement(formula.terms, sums),
        n=n,
        size_ratio=size_ratio,
    )
    smoothing = SMOOTH if formula.degree > 1 else 0
    return Statistic.proportion(linear.value, n / spread.dispersion, success_weight, linear.unit, smoothing), spread


def _agreement(terms: Terms, sums: SufficientStatistics) -> Floats:
    """How far seeds agree on all of each domain's rows: on which are flagged, or on how they are ranked."""
    if sums.n_seeds == 1:
        return np.ones(len(sums.counts))
    varying = np.array([1, 1, 0, 0])
    centred = varying - divide(sums.mean @ varying, sums.mean @ terms.every_row, 0)[:, None] * terms.every_row
    steady, unsteady = (
        np.einsum("di,dij,dj->d", centred, each[:, 0], centred).clip(0) for each in (sums.products, sums.seed_products)
    )
    return divide(steady, steady + unsteady * (1 - 1 / sums.n_seeds), 1)


def _clustering(
    sums: SufficientStatistics, rows: Statistic, sandwich: Floats, overlaps: Floats, size_ratio: Floats, alike: float
) -> Clustering:
    """A domain in a single cluster shows no spread, and has the one that it borrowed, on the whole set's terms."""
    n_clusters, overlap = divide(1.0, overlaps[:, 0].max(axis=0), 0), overlaps.sum(axis=0)
    correction, df = sandwich_corrections(sums.size_powers, n_clusters)
    single = n_clusters < 1 + 1e-6
    return Clustering(
        variance=sandwich[0],
        covariance=sandwich[1],
        correction=np.where(single, 1, correction),
        df=np.where(single, FEWEST_DF if single[WHOLE] else df[WHOLE], df),
        size_ratio=size_ratio,
        design_effect=1 + (1 / size_ratio - 1) * alike,
        overlap=divide(2 * overlap[1], overlap[0] + overlap[0, sums.reference], 0).clip(0, 1),
        single=single,
    ).seen_as(sandwich[0], sandwich[1], rows.variance, sums.reference)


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


def _over_seeds(
    linear: Linearisation, degree: int, sums: SufficientStatistics, overlap: Floats, within_clusters: Floats
) -> tuple[Floats, Floats]:
    """The variance over seeds and the seed-by-row interaction, each with its counterpart shared with the reference."""
    # A pooled ratio varies by its linear part, which exists even for a seed that flags nobody.
    deviation = ((sums.per_seed - sums.mean[:, None]) @ linear.influence[:, :, None])[..., 0] / degree
    observed = (deviation * [deviation, deviation[sums.reference]]).sum(axis=-1) / max(sums.n_seeds - 1, 1)
    interaction = divide(within_clusters - overlap * observed, 1 - overlap, 0)
    return observed, interaction * (overlap < _MOST_OVERLAP) * (sums.n_seeds > 1)
