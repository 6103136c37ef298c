"""From a tally to each side's estimate, effective size and seed-by-row interaction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from realgap.metrics import CELLS, Metric
from realgap.stats.arrays import Arrays, Floats, divide
from realgap.stats.tally import Tally

BORROWED = 4.0  # how much of the whole test set's dispersion a side borrows, in units of its 0/1 spread
_POSITIVES, _NEGATIVES = np.array([1.0, 0, 1, 0, 0]), np.array([0.0, 1, 0, 1, 0])


@dataclass(frozen=True)
class Sides(Arrays):
    """A row per side and a column per metric. The estimate is NaN where the metric is undefined."""

    estimate: Floats
    base_size: Floats
    """Kish's count of the clusters behind the estimate."""
    size: Floats
    """How many independent 0/1 cases would give the same row variance."""
    solo: Floats
    """The base size over what it would be without clusters: 1 where no two rows share one."""
    borrowed: Floats
    """The dispersion that the whole test set suggests for a side like this."""
    seed_variance: Floats
    interaction: Floats
    correlation: Floats
    """With the reference's estimate, through shared clusters."""
    seed_covariance: Floats
    """With the reference, over seeds."""
    shared_interaction: Floats
    """The part of that covariance which comes from shared clusters."""
    per_seed: Floats
    """Each seed's own value, along a third axis."""
    influence: Floats
    """Along a third axis: the coefficients that give a unit's influence on the estimate from its five numbers."""
    share: Floats
    """And those that give its share of the estimate."""


def seed_values(tally: Tally, metrics: Sequence[Metric]) -> Floats:
    """Sides × metrics × seeds: each seed's own value of each metric, NaN where it has none."""
    top, bottom = _fractions(tally, metrics)
    by_side = tally.per_seed.transpose(1, 2, 0)
    return _proportion(top @ by_side, bottom @ by_side)


def estimate_sides(tally: Tally, metrics: Sequence[Metric], overall: Sequence[Sides] = ()) -> Sides:
    """Estimate every side. `overall` is the whole test set and, if it has clusters, the same without
    them. Where it is empty, this tally is the whole set's."""
    reference, n_seeds = tally.reference, len(tally.per_seed)
    is_rate = np.array([metric.is_rate for metric in metrics], bool)[:, None]
    top, bottom = _fractions(tally, metrics)
    total = (bottom @ tally.mean[:, :, None])[..., 0]
    estimate = _proportion((top @ tally.mean[:, :, None])[..., 0], total)
    theta = np.nan_to_num(estimate)

    # A unit's share of the estimate and its influence on it, as coefficients of its five numbers.
    # The AUC has a share among the positives and another among the negatives.
    scale = divide(1.0, total, 0)[..., None]
    first_share = np.where(is_rate, bottom * scale, _per_unit_weight(tally, _POSITIVES))
    second_share = np.where(is_rate, 0.0, _per_unit_weight(tally, _NEGATIVES))
    influence = top * np.where(is_rate, scale, 2.0) - theta[..., None] * (first_share + second_share)

    def summed(coefficients: Floats, products: Floats) -> Floats:
        """Over clusters: a side's value squared, and its product with the reference's."""
        other = np.stack([coefficients, np.broadcast_to(coefficients[reference], coefficients.shape)])
        return np.asarray(((coefficients @ products) * other).sum(axis=-1))

    overlap = summed(first_share, tally.row_products) + summed(second_share, tally.row_products)
    row_spread = summed(influence, tally.row_products)
    base_size, observed = divide(1.0, overlap[0], 0), row_spread[0].clip(0)
    spread, binary_spread = base_size**2 * observed, (base_size - 1).clip(0) * theta * (1 - theta)
    solo = base_size * sum(
        ((share @ tally.solo_products) * share).sum(axis=-1) for share in (first_share, second_share)
    )
    if overall:
        borrowed = borrow(solo, overall[0].solo, overall[0].borrowed, overall[-1].borrowed)
        dispersion = (spread + BORROWED * borrowed) / (binary_spread + BORROWED)
        # A side that plainly varies more than the whole set keeps its own dispersion: from one
        # standard error above what it would borrow, and wholly from two.
        own_dispersion = divide(spread, binary_spread, 0)
        surprise = (own_dispersion / borrowed - 1) * np.sqrt((base_size - 1).clip(0) / 2)
        dispersion += (own_dispersion - dispersion) * (surprise - 1).clip(0, 1)
    else:
        dispersion = borrowed = (spread + 0.5) / (binary_spread + 0.5)
    size = base_size / dispersion

    # A ratio pooled over seeds, such as PPV, varies by its linear part: that exists even for a seed
    # that flags nobody. Summing the AUC's influence counts each pair twice.
    shifts = influence @ (tally.per_seed - tally.mean).transpose(1, 2, 0) * np.where(is_rate, 1, 0.5)
    over_seeds = np.stack([shifts * shifts, shifts * shifts[reference]]).sum(axis=-1) / max(n_seeds - 1, 1)
    interaction = divide(summed(influence, tally.seed_products) - overlap * over_seeds, 1 - overlap, 0)
    interaction *= (overlap < 2 / 3) & (n_seeds > 1)
    own = interaction[0].clip(0)
    bound = np.sqrt(own * own[reference])

    variance = np.maximum(divide(theta * (1 - theta), size, 0), observed)
    correlation = divide(row_spread[1], np.sqrt(variance * variance[reference]), 0).clip(-1, 1)
    information = size * theta * (1 - theta)
    trust = trust_in(correlation, np.minimum(information, information[reference]))
    return Sides(
        estimate=estimate,
        base_size=base_size,
        size=size,
        solo=solo,
        borrowed=borrowed,
        seed_variance=over_seeds[0] * (n_seeds > 1),
        interaction=own,
        correlation=correlation * trust,
        seed_covariance=over_seeds[1] * (n_seeds > 1),
        shared_interaction=interaction[1].clip(-bound, bound) * trust,
        per_seed=seed_values(tally, metrics),
        influence=influence,
        share=first_share + second_share,
    )


def borrow(solo: Floats, whole_solo: Floats, of_clusters: Floats, of_rows: Floats) -> Floats:
    """The whole set's dispersion, moved towards that of single rows as far as the side's rows stand alone.

    A mean over a large cluster varies little. Lending that to a few rows from different clusters
    would make each of them count many times over.
    """
    alone = divide(solo - whole_solo, 1 - whole_solo, 1).clip(0, 1)
    return np.asarray(of_clusters + alone * np.maximum(of_rows - of_clusters, 0))


def trust_in(correlation: Floats, cases: Floats) -> Floats:
    """How much of a correlation to use: all of one that widens the gap's interval, and of one that
    narrows it, less the fewer cases either side has."""
    return np.where(correlation > 0, cases / (cases + BORROWED), 1.0)


def _proportion(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, with a perfect score kept at exactly 0 or 1 whatever the rounding of long sums."""
    value = divide(top, bottom)
    return np.where(abs(value - 0.5) > 0.5 - 1e-10, value > 0.5, value)


def _per_unit_weight(tally: Tally, cells: Floats) -> Floats:
    return cells * divide(1.0, tally.mean @ cells, 0)[:, None, None]


def _fractions(tally: Tally, metrics: Sequence[Metric]) -> tuple[Floats, Floats]:
    """Each metric's top and bottom as coefficients of the five numbers. The bottom is by side too."""
    top = np.array([[*(cell in m.top for cell in CELLS), 0 if m.is_rate else 0.5] for m in metrics], float).reshape(
        -1, 5
    )
    bottom = np.array([[*(cell in m.bottom for cell in CELLS), 0] for m in metrics], float).reshape(-1, 5)
    # The AUC's bottom comes to 1 for a side with both labels, and to 0 for one without.
    both = _per_unit_weight(tally, _POSITIVES) * (_per_unit_weight(tally, _NEGATIVES)[..., 1:2] > 0)
    return top, np.where(top[:, 4:] > 0, both, bottom)
