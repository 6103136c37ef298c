"""What a metric's influences add up to in each domain, before any domain borrows from another."""

from dataclasses import dataclass

import numpy as np

from realgap.metrics import Metric
from realgap.metrics.formulas import Terms
from realgap.stats.arrays import Arrays, Bools, Floats, divide
from realgap.stats.case_weights import case_weights
from realgap.stats.intervals import SMOOTH
from realgap.stats.linearisation import evaluate, linearise, sum_over_clusters
from realgap.stats.quota import added_variance
from realgap.stats.sums.sufficient import SufficientStatistics


@dataclass(frozen=True)
class Moments(Arrays):
    """An entry for each domain. A field that is a pair has the domain's own sum, and that shared with its reference."""

    value: Floats
    influence: Floats
    """Of each term."""
    is_proportion: Bools
    lends: Bools
    """A rare outcome's errors in risk are all or nothing, whatever those of other groups are."""
    unit: Floats
    smoothing: Floats
    sandwich: Floats
    """A pair: the variance of the mean over seeds, from each cluster's influence."""
    from_quota: Floats
    """What a threshold that these rows have set adds to it."""
    overlap: Floats
    """A pair: of the clusters' shares of the cases."""
    row_overlap: Floats
    """The domain's own, if there were no clusters."""
    n_clusters: Floats
    """Their effective number, in the ratio that has the fewest."""
    case_weights: Floats
    """Of a success and of a failure, with what is borrowed and without."""
    per_seed: Floats
    over_seeds: Floats
    """A pair: the variance of the seeds' values."""
    within_clusters: Floats
    """A pair: the variances over seeds of the clusters' influences."""
    agreement: Floats
    collapse: Floats


def moments(metric: Metric, sums: SufficientStatistics, near_cut: Floats | None = None) -> Moments:
    """A ratio is pooled over seeds, so it is defined if any seed has it. For `near_cut`, see `quota`."""
    formula, linear, reference = metric.formula, linearise(metric, sums.mean), sums.reference
    none, sandwich = np.zeros(len(reference)), sum_over_clusters(linear.influence, sums.products, reference)
    overlaps = np.array([sum_over_clusters(share, sums.products, reference) for share in linear.shares])
    sandwich[:, 0] = np.maximum(sandwich[:, 0], 0)
    if len(linear.ratios) > 1 and formula.degree == 1:  # the AUC's two ratios are one and the same mean
        sandwich[:, 0] += _pseudo_case_variance(linear.ratios, overlaps[..., 0])

    per_seed, over_seeds, within_clusters = linear.value[:, None], np.zeros_like(sandwich), np.zeros_like(sandwich)
    agreement: Floats = none + 1
    collapse = none
    if sums.n_seeds > 1:
        per_seed, agreement = evaluate(formula, sums.per_seed), _agreement(formula.terms, sums)
        # A pooled ratio varies by its linear part, which exists even for a seed that flags nobody.
        deviation = ((sums.per_seed - sums.mean[:, None]) @ linear.influence[:, :, None])[..., 0] / formula.degree
        over_seeds = (deviation * [deviation, deviation[reference]]).sum(axis=-1).T / (sums.n_seeds - 1)
        within_clusters = sum_over_clusters(linear.influence, sums.seed_products, reference)
        no_skill = evaluate(formula, np.array(formula.terms.without_skill(sums.mean)))
        collapse = np.fmax.reduce(abs(no_skill - linear.value))
    return Moments(
        value=linear.value,
        influence=linear.influence,
        is_proportion=np.full(len(none), metric.scale.is_proportion),
        lends=np.full(len(none), not metric.needs_risks),
        unit=linear.unit,
        smoothing=none + SMOOTH * (formula.degree > 1),
        sandwich=sandwich,
        from_quota=none if near_cut is None else added_variance(linear.influence, sums, near_cut),
        overlap=overlaps.sum(axis=0),
        row_overlap=np.einsum("rdi,dij,rdj->d", linear.shares, sums.row_products, linear.shares),
        n_clusters=divide((formula.degree / len(overlaps)) ** 2, overlaps[..., 0].max(axis=0), 0),
        case_weights=case_weights(metric, sums),
        per_seed=per_seed,
        over_seeds=over_seeds,
        within_clusters=within_clusters,
        agreement=agreement,
        collapse=collapse,
    )


def _agreement(terms: Terms, sums: SufficientStatistics) -> Floats:
    """How far seeds agree on all of each domain's rows: on which are flagged, or on how they are ranked."""
    varying = np.array([1, 1, 0, 0])
    centred = varying - divide(sums.mean @ varying, sums.mean @ terms.every_row, 0)[:, None] * terms.every_row
    steady, unsteady = (
        np.einsum("di,dij,dj->d", centred, each[:, 0], centred).clip(0) for each in (sums.products, sums.seed_products)
    )
    return divide(steady, steady + unsteady * (1 - 1 / sums.n_seeds), 1)


def _pseudo_case_variance(ratios: Floats, squared_shares: Floats) -> Floats:
    """What two more successes and failures in each proportion add to the variance of their mean (Agresti and Coull
    1998, The American Statistician 52:119). Limits on the mean cannot see that one part rests on a few cases."""
    n = divide(1.0, squared_shares * len(ratios) ** 2, 0)
    adjusted = (ratios * n + 2) / (n + 4)
    return np.asarray(np.nansum(squared_shares * (adjusted * (1 - adjusted) - ratios * (1 - ratios)), axis=0))
