"""Two models on the same rows: the change in each domain, and in the gap between two.

A change is gains less losses. For one model's rate those are the discordant rows, which only one of the two models
counts, and the interval is that for paired proportions (Newcombe 1998, Statistics in Medicine 17:2635). Means over
seeds, placements and clusters move by fractions of a case, and are counted in jumps of their typical size.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from realgap.metrics import Metric
from realgap.stats.across_metrics import MetricCovariance
from realgap.stats.arrays import Arrays, Floats, Ints, divide
from realgap.stats.contrasts import Contrast, gap
from realgap.stats.dispersion import WHOLES, credibility, doubt, from_wholes, standing_alone
from realgap.stats.estimate import Estimate, correlation_with
from realgap.stats.few_clusters import Clustering, Sides
from realgap.stats.intervals import Difference, Statistic
from realgap.stats.linearisation import linearise
from realgap.stats.multiplicity import correlations
from realgap.stats.sample import WHOLE, WHOLE_UNCLUSTERED
from realgap.stats.seeds import SeedVariation, independent_sum
from realgap.stats.sums.passes import Pass
from realgap.stats.tails import Tails, lacking_units

_ROUNDING = 1e-13
_EVEN_SPREAD = 0.3
"""Jumps of the typical size for each cluster, from which a change is no few clusters' doing. Normal ones make 0.39."""


@dataclass(frozen=True)
class PairedSums(Arrays):
    """Sums over each domain's units, for one metric."""

    of_change: Floats
    """Of their influence on the change: its square, and its product with the reference's in the same cluster."""
    of_total: Floats
    """The same for the two models' sum."""
    of_jumps: Floats
    """The squares and the cubes of how far they move the estimate, and the squares times their shares."""
    n_rows: Floats
    change_tails: Tails
    mean_tails: Tails
    """Blank unless the terms are skewed."""


@dataclass(frozen=True)
class PairedEstimate(Arrays):
    """An entry for each domain, under the baseline and under the candidate."""

    old: Estimate
    new: Estimate
    change: Difference
    """Gains less losses."""
    clustering: Clustering
    correlation: Floats
    """Of the change with the reference's, through shared clusters."""
    mean: Statistic
    """Of the two models."""
    mean_clustering: Clustering
    mean_correlation: Floats
    related: Floats
    """Along the last axis: the change's correlation with that of each metric."""
    gap_related: Floats
    """The same for the change in the size of the gap to the reference."""


def sum_pairs(metric: Metric, old: Pass, new: Pass) -> PairedSums:
    """From two models' passes over one partition."""
    before, after = linearise(metric, old.sums.mean), linearise(metric, new.sums.mean)
    change, starts = after.value - before.value, old.layout.starts
    # A unit's jump is its influence, with its share of the change put back.
    on_old, on_new = (
        np.stack([sign * each.influence, each.influence, sign * each.influence + change[:, None] * half, half], 1)
        for sign, each, half in ((-1, before, before.shares.sum(0) / 2), (1, after, after.shares.sum(0) / 2))
    )
    units = np.zeros((4, old.layout.n_units))
    for domain, own in enumerate(map(slice, starts, starts[1:])):
        units[:, own] = on_old[domain] @ old.units[:, own] + on_new[domain] @ new.units[:, own]
    of_both, of_jumps = [], []
    for own_units, shared, partners in old.layout.by_domain(units):
        jumps, shares = np.abs(own_units[2], out=own_units[2]), own_units[3]
        jumps[jumps < _ROUNDING] = 0
        squares = jumps * jumps
        of_both.append([np.einsum("ku,ku->k", a[:2], b[:2]) for a, b in ((own_units, own_units), (shared, partners))])
        of_jumps.append([squares.sum(), squares @ jumps, squares @ shares])
    skewed, n_rows = metric.formula.terms.is_skewed, old.sums.counts.sum(axis=1).astype(float)
    tails = (old.layout.tails(each) if skewed else Tails.blank(len(n_rows)) for each in (units[0], units[1] / 2))
    return PairedSums(np.array(of_both)[..., 0], np.array(of_both)[..., 1], np.array(of_jumps), n_rows, *tails)


def across_metrics(
    influence: Sequence[Floats], products: Floats, per_seed: Sequence[Floats], reference: Ints
) -> Floats:
    """`related` and `gap_related`, from the baseline's and the candidate's influences and values by seed.

    Whichever of a gap's difference and sum is truly 0 decides its test, so it gets the lesser of their correlations.
    """
    (old, new), domain = influence, np.arange(len(reference))
    change, total = (
        MetricCovariance.of(np.concatenate([sign * old, new], axis=2), products, *per_seed) for sign in (-1, 1)
    )
    of_gaps = [abs(correlations(each.of_gaps(domain, reference))) for each in (change, total)]
    return np.array([correlations(change.within(domain)), np.minimum(*of_gaps)])


def pair(
    metric: Metric, old: Estimate, new: Estimate, sums: PairedSums, reference: Ints, related: Floats
) -> PairedEstimate:
    """Pair two models' estimates. `related` is this metric's part of `across_metrics`."""
    (variance, covariance), (total_variance, total_covariance) = sums.of_change.T, sums.of_total.T
    if metric.scale.is_proportion:
        change, changed = _gains_and_losses(metric.formula.degree, old, new, sums)
        mean, information = _mean_of_both(old.rows, new.rows, sums)
    else:
        changed = information = np.minimum(old.rows.n_effective, new.rows.n_effective)
        none, n_units = np.zeros_like(changed), np.minimum(old.kish_n, new.kish_n)
        has_limits = ~np.isnan(old.rows.standard_error + new.rows.standard_error)

        def mean_of(value: Floats, sandwich: Floats, tails: Tails) -> Statistic:
            lent = tails.row_variance(sums.n_rows) * lacking_units(n_units)
            error = np.where(has_limits, np.sqrt(divide(sandwich * changed, changed - 1) + lent), np.nan)
            return Statistic.student(value, error, changed - 1, tails.shape(sums.n_rows, of_blocks=metric.is_own))

        moved = mean_of(new.value - old.value, variance, sums.change_tails)
        change = Difference(moved, Statistic.student(none, none, changed - 1), none)
        mean = mean_of((old.value + new.value) / 2, total_variance / 4, sums.mean_tails)
    of_change = correlation_with(reference, covariance, np.fmax(variance, change.variance), changed)
    of_mean = correlation_with(reference, total_covariance, np.fmax(total_variance, 4 * mean.variance), information)
    return PairedEstimate(
        old,
        new,
        change,
        replace(old.clustering.paired_with(new.clustering, variance, covariance), design_effect=np.ones_like(variance)),
        np.multiply(*of_change),
        mean,
        old.clustering.paired_with(new.clustering, total_variance / 4, total_covariance / 4),
        np.multiply(*of_mean),
        *related,
    )


def _gains_and_losses(degree: int, old: Estimate, new: Estimate, sums: PairedSums) -> tuple[Difference, Floats]:
    """The change as two cells of one multinomial, and the cases in those."""
    unit = np.maximum(old.rows.unit, new.rows.unit)
    change, variance = (new.value - old.value) / unit, sums.of_change[:, 0] / unit**2
    jump = _typical_jump(degree, old, new, sums.of_jumps.T / [unit**2, unit**3, unit**2], change, variance)
    discordance = (variance / jump + change**2).clip(abs(change), 1)
    n = np.minimum(1 / jump, divide(np.maximum(discordance - change**2, 0) + _ROUNDING, variance, np.inf))
    gains, losses = (((discordance + sign * change) / 2).clip(0, 1) for sign in (1, -1))
    correlation = -np.sqrt(divide(gains * losses, (1 - gains) * (1 - losses), 1).clip(0, 1))
    gained, lost = (Statistic.proportion(each * unit, n, unit=unit) for each in (gains, losses))
    return Difference(gained, lost, correlation), n * discordance


def _typical_jump(degree: int, old: Estimate, new: Estimate, jumps: Floats, change: Floats, variance: Floats) -> Floats:
    """A domain that shows few jumps may yet make the whole set's. If that has none, they are a row, or a pair of rows.

    A cluster jumps as one, unless the domain is in all the clusters, and many rows throughout them have moved.
    """
    cases = np.minimum(old.heavy_n, new.heavy_n).clip(1)
    size_ratio = np.minimum(old.clustering.size_ratio, new.clustering.size_ratio)
    in_cases = divide(jumps[1] * cases, jumps[0], 0)
    if_heavy = divide(jumps[1], jumps[2] * degree, 0).clip(max=1)  # heavy cases may move as far as light ones did
    of_wholes = np.where(in_cases > 0, np.maximum(in_cases, if_heavy), cases ** (1 - degree))[WHOLES]
    of_clusters = np.maximum(in_cases, from_wholes(of_wholes, standing_alone(size_ratio)))
    of_clusters[WHOLES] = of_wholes
    design_effect = max(float(divide(variance[WHOLE], variance[WHOLE_UNCLUSTERED], np.inf)), 1)
    of_rows = np.minimum(of_wholes[1] * size_ratio * design_effect, of_clusters)
    moved = np.fmax(variance * (cases / of_rows) ** 2, abs(change) * cases / of_rows)
    in_all = divide(old.kish_n + new.kish_n, (old.kish_n + new.kish_n)[WHOLE], 0).clip(max=1)
    evenly = divide(jumps[0] * cases, in_cases**2 * _EVEN_SPREAD, 1).clip(max=1)
    trust = (1 - doubt(moved)) * (1 - size_ratio) * in_all * evenly
    return np.asarray((of_clusters * (of_rows / of_clusters) ** trust) / cases)


def _mean_of_both(old: Statistic, new: Statistic, sums: PairedSums) -> tuple[Statistic, Floats]:
    """The two models' mean, and the cases behind it. The more alike the models, the more their mean varies, and few
    cases cannot show that they are unalike."""
    old_n, new_n = old.n_effective.clip(_ROUNDING), new.n_effective.clip(_ROUNDING)
    mean, weight = (old.value + new.value) / 2, (old.success_weight + new.success_weight) / 2
    unit = np.maximum(old.unit, new.unit)
    cases = Statistic.proportion(mean, np.minimum(old_n, new_n), weight, unit).cases
    unalike = divide(2 * sums.of_change[:, 0], sums.of_change[:, 0] + sums.of_total[:, 0], 0)
    correlation = 1 - np.minimum(unalike, 1) * credibility(unalike, cases)
    n = 4 / (1 / old_n + 1 / new_n + 2 * correlation / np.sqrt(old_n * new_n))
    return Statistic.proportion(mean, n, weight, unit), cases


def own_change(domain: PairedEstimate, same_seeds: bool) -> Contrast:
    """With `same_seeds`, each of the candidate's seeds is made from the baseline's in the same place."""
    rows = domain.clustering.around(domain.change)
    if same_seeds and domain.old.per_seed.shape[-1] > 1:
        return Contrast(rows, _seed_by_seed(domain.new.per_seed - domain.old.per_seed))
    return Contrast(rows, independent_sum(domain.old.seeds, domain.new.seeds))


@dataclass(frozen=True)
class SizeChange:
    """|new gap| - |old gap|: the smaller of the gaps' difference and their sum, with the sign of their product.

    It is shown only if both are: an intersection-union test (Berger 1982, Technometrics 24:295). So a gap that flips
    its sign, whose sum is 0, has not narrowed.
    """

    difference: Contrast
    mean: Contrast

    @property
    def value(self) -> Floats:
        return _size_change(self.difference.value, self.mean.value)

    def interval(self, confidence_level: float) -> tuple[Floats, Floats]:
        limits = product(self.difference.interval(confidence_level), self.mean.interval(confidence_level))
        corners = [_size_change(change, mean) for change, mean in limits]
        widest = np.max(np.abs(self.mean.bounds), axis=0)
        return np.min(corners, axis=0).clip(-widest, widest), np.max(corners, axis=0).clip(-widest, widest)

    def p_value(self) -> Floats:
        return np.maximum(self.difference.p_value(), self.mean.p_value())


def _size_change(change: Floats, mean: Floats) -> Floats:
    return np.asarray(np.sign(change * mean) * np.minimum(abs(change), 2 * abs(mean)))


def gap_change(group: PairedEstimate, reference: PairedEstimate, same_seeds: bool) -> SizeChange:
    if same_seeds and group.old.per_seed.shape[-1] > 1:
        old, new = group.old.per_seed - reference.old.per_seed, group.new.per_seed - reference.new.per_seed
        of_difference, of_total = _seed_by_seed(new - old), _seed_by_seed(new + old)
    else:
        of_difference = of_total = independent_sum(
            gap(group.old, reference.old).seeds, gap(group.new, reference.new).seeds
        )
    of_mean = SeedVariation(of_total.observed / 4, of_total.interaction / 4, of_total.n_seeds)
    changes = Sides(group.change, reference.change, group.correlation, (group.clustering, reference.clustering))
    means = Sides.of(
        group.mean, reference.mean, group.mean_correlation, group.mean_clustering, reference.mean_clustering
    )
    return SizeChange(Contrast(changes.difference, of_difference), Contrast(means.difference, of_mean))


def _seed_by_seed(values: Floats) -> SeedVariation:
    observed = np.ma.masked_invalid(values).var(axis=-1, ddof=1).filled(0)
    return SeedVariation(observed, np.zeros_like(observed), np.full(observed.shape, float(values.shape[-1])))
