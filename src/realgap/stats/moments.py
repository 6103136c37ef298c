"""What a metric's influences add up to in each domain, before any domain borrows from another."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.metrics import Metric
from realgap.metrics.formulas import Formula, Precisions, Terms
from realgap.stats.arrays import Arrays, Bools, Floats, Ints, divide
from realgap.stats.case_weights import case_weights
from realgap.stats.intervals import SMOOTH
from realgap.stats.linearisation import Linearisation, evaluate, linearise, sum_over_clusters
from realgap.stats.quota import added_variance
from realgap.stats.sample import WHOLE_UNCLUSTERED
from realgap.stats.sums.sufficient import SufficientStatistics
from realgap.stats.tails import lacking_units, no_shape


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
    shape: NDArray[Any]
    """Of a mean of skewed amounts."""
    row_variance: Floats
    """The same mean's if its rows were independent: at least this, even if its few clusters happen to agree."""
    to_ends: Floats
    """How far the least and the most that a row can be lie from the value. 0 where those are not known."""
    doubt: Ints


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
        collapse = np.fmax.reduce(abs(no_skill - linear.value)) if formula.collapse is None else none + formula.collapse
    overlap = overlaps.sum(axis=0)
    shape, row_variance = (
        _skewed(metric, linear, sums, overlap[:, 0]) if formula.terms.is_skewed else (no_shape(none.shape), none)
    )
    return Moments(
        value=per_seed.mean(axis=1) if formula.is_root else linear.value,
        influence=linear.influence,
        is_proportion=np.full(len(none), metric.scale.is_proportion),
        lends=np.full(len(none), not (metric.needs_risks or isinstance(formula.terms, Precisions))),
        unit=linear.unit,
        smoothing=none + SMOOTH * (formula.degree > 1),
        sandwich=sandwich,
        from_quota=none if near_cut is None else added_variance(linear.influence, sums, near_cut),
        overlap=overlap,
        row_overlap=np.einsum("rdi,dij,rdj->d", linear.shares, sums.row_products, linear.shares),
        n_clusters=divide((formula.degree / len(overlaps)) ** 2, overlaps[..., 0].max(axis=0), 0),
        case_weights=case_weights(metric, sums),
        per_seed=per_seed,
        over_seeds=over_seeds,
        within_clusters=within_clusters,
        agreement=agreement,
        collapse=collapse,
        shape=shape,
        row_variance=row_variance,
        to_ends=_to_ends(formula, linear.value, sums),
        doubt=sums.doubts,
    )


def _to_ends(formula: Formula, value: Floats, sums: SufficientStatistics) -> Floats:
    """Amounts that vary in no group have no tail to lend. One more could still differ by as much as they are."""
    if formula.support:
        return np.asarray(abs(np.subtract.outer(value, formula.support)))
    if not formula.terms.is_skewed:
        return np.zeros((len(value), 2))
    spread = sums.tails.pooled_spread[:, 0]
    size = np.fmax(abs(value - formula.origin) ** (1 + formula.is_root), spread[WHOLE_UNCLUSTERED])
    return np.outer(size * (spread <= 1e-12 * size), [1, 1])


def _skewed(
    metric: Metric, linear: Linearisation, sums: SufficientStatistics, overlap: Floats
) -> tuple[NDArray[Any], Floats]:
    """The `shape` and the `row_variance`. A single unit shows no spread, and is given that of all the rows."""
    formula, n_rows = metric.formula, sums.counts.sum(axis=1).astype(float)
    shape = sums.tails.shape(n_rows, of_squares=formula.is_root, of_blocks=metric.is_own)
    shape["least"], shape["is_root"] = metric.scale.least, formula.is_root
    own = np.einsum("di,dij,dj->d", linear.influence, sums.row_products, linear.influence).clip(0)
    lent = sums.tails.row_variance(n_rows) * lacking_units(divide(1.0, overlap, 0))
    return shape, own + (divide(lent, 4 * linear.value**2, 0) if formula.is_root else lent)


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
