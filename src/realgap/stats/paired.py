"""Two models on the same rows: the change in each domain, and in the gap between two.

A change is gains less losses. For one model's rate those are the discordant rows, which only one of the two models
counts, and the interval is that for paired proportions (Newcombe 1998, Statistics in Medicine 17:2635). Means over
seeds, placements and clusters move by fractions of a case, and are counted in jumps of their typical size.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from realgap.metrics import Metric
from realgap.stats.arrays import Arrays, Floats, Ints, divide
from realgap.stats.contrasts import Contrast, gap
from realgap.stats.dispersion import credibility, prior_from_whole
from realgap.stats.estimate import Estimate, correlation_with
from realgap.stats.intervals import Difference, Statistic
from realgap.stats.linearisation import linearise
from realgap.stats.sample import WHOLE, WHOLE_UNCLUSTERED
from realgap.stats.seeds import SeedVariation, independent_sum
from realgap.stats.sums.passes import Pass

_ROUNDING = 1e-13


@dataclass(frozen=True)
class PairedSums(Arrays):
    """Sums over each domain's units, for one metric."""

    of_change: Floats
    """Of their influence on the change: its square, and its product with the reference's in the same cluster."""
    of_total: Floats
    """The same for the two models' sum."""
    of_jumps: Floats
    """The squares and the cubes of how far they move the estimate."""


@dataclass(frozen=True)
class PairedEstimate(Arrays):
    """An entry for each domain, under the baseline and under the candidate."""

    old: Estimate
    new: Estimate
    discordance: Floats
    """Gains plus losses."""
    n_effective: Floats
    """How many 0/1 cases would make jumps of this size, with the same variance."""
    correlation: Floats
    """Of the change with the reference's, through shared clusters."""
    mean: Statistic
    """Of the two models."""
    mean_correlation: Floats

    @property
    def change(self) -> Difference:
        """Gains less losses, which are two cells of one multinomial."""
        change = self.new.value - self.old.value
        gains, losses = (((self.discordance + sign * change) / 2).clip(0, 1) for sign in (1, -1))
        correlation = -np.sqrt(divide(gains * losses, (1 - gains) * (1 - losses), 1).clip(0, 1))
        n = self.n_effective
        return Difference(Statistic.proportion(gains, n), Statistic.proportion(losses, n), correlation)


def sum_pairs(metric: Metric, old: Pass, new: Pass) -> PairedSums:
    """From two models' passes over one partition."""
    before, after = linearise(metric, old.sums.mean), linearise(metric, new.sums.mean)
    change, starts = after.value - before.value, old.layout.starts
    # A unit's jump is its influence, with its share of the change put back.
    on_old = np.stack(
        [-before.influence, before.influence, change[:, None] * before.shares.sum(0) / 2 - before.influence], 1
    )
    on_new = np.stack(
        [after.influence, after.influence, change[:, None] * after.shares.sum(0) / 2 + after.influence], 1
    )
    units = np.zeros((3, old.layout.n_units))
    for domain, own in enumerate(map(slice, starts, starts[1:])):
        units[:, own] = on_old[domain] @ old.units[:, own] + on_new[domain] @ new.units[:, own]
    sums = []
    for own_units, shared, partners in old.layout.by_domain(units):
        jumps = np.abs(own_units[2], out=own_units[2])
        jumps[jumps < _ROUNDING] = 0
        squares, cubes = np.einsum("ku,ku->k", own_units, own_units), np.einsum("u,u,u", jumps, jumps, jumps)
        sums.append(np.column_stack([squares, [*np.einsum("ku,ku->k", shared[:2], partners[:2]), cubes]]))
    return PairedSums(*np.array(sums).swapaxes(0, 1))


def pair(metric: Metric, old: Estimate, new: Estimate, sums: PairedSums, reference: Ints) -> PairedEstimate:
    """Pair two models' estimates of a proportion."""
    change, (variance, covariance) = new.value - old.value, sums.of_change.T
    cases = np.minimum(old.kish_n, new.kish_n).clip(1)
    jump = _typical_jump(metric.formula.degree, sums, cases, np.minimum(old.cluster_size_ratio, new.cluster_size_ratio))
    discordance = (variance * cases / jump + change**2).clip(abs(change), 1)
    n = np.minimum(cases / jump, divide(np.maximum(discordance - change**2, 0) + _ROUNDING, variance, np.inf))
    of_change = correlation_with(
        reference, covariance, np.maximum(variance, (discordance - change**2) / n), n * discordance
    )

    mean, information = _mean_of_both(old.rows, new.rows, sums)
    total_variance, total_covariance = sums.of_total.T
    of_mean = correlation_with(reference, total_covariance, np.maximum(total_variance, 4 * mean.variance), information)
    return PairedEstimate(old, new, discordance, n, np.multiply(*of_change), mean, np.multiply(*of_mean))


def _typical_jump(degree: int, sums: PairedSums, cases: Floats, cluster_size_ratio: Floats) -> Floats:
    """In whole cases. A domain that shows few jumps, or none, may yet make those that the whole set shows."""
    squares, cubes = sums.of_jumps.T
    jump, wholes = divide(cubes * cases, squares, 0), [WHOLE, WHOLE_UNCLUSTERED]
    jump[wholes] = np.where(jump > 0, jump, cases ** (1 - degree))[wholes]  # one row, or one pair of rows
    typical = np.maximum(jump, prior_from_whole(jump, cluster_size_ratio))
    typical[wholes] = jump[wholes]
    return typical


def _mean_of_both(old: Statistic, new: Statistic, sums: PairedSums) -> tuple[Statistic, Floats]:
    """The two models' mean, and the cases behind it. The more alike the models, the more their mean varies, and few
    cases cannot show that they are unalike."""
    old_n, new_n = old.n_effective.clip(_ROUNDING), new.n_effective.clip(_ROUNDING)
    mean = (old.value + new.value) / 2
    cases = np.minimum(old_n, new_n) * mean * (1 - mean)
    unalike = divide(2 * sums.of_change[:, 0], sums.of_change[:, 0] + sums.of_total[:, 0], 0)
    correlation = 1 - np.minimum(unalike, 1) * credibility(unalike, cases)
    n = 4 / (1 / old_n + 1 / new_n + 2 * correlation / np.sqrt(old_n * new_n))
    return Statistic.proportion(mean, n, old.success_weight), cases


def own_change(domain: PairedEstimate, same_seeds: bool) -> Contrast:
    """With `same_seeds`, each of the candidate's seeds is made from the baseline's in the same place."""
    if same_seeds and domain.old.per_seed.shape[-1] > 1:
        return Contrast(domain.change, _seed_by_seed(domain.new.per_seed - domain.old.per_seed))
    return Contrast(domain.change, independent_sum(domain.old.seeds, domain.new.seeds))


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
        return np.min(corners, axis=0).clip(-1, 1), np.max(corners, axis=0).clip(-1, 1)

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
    return SizeChange(
        Contrast(Difference(group.change, reference.change, group.correlation), of_difference),
        Contrast(Difference(group.mean, reference.mean, group.mean_correlation), of_mean),
    )


def _seed_by_seed(values: Floats) -> SeedVariation:
    observed = np.ma.masked_invalid(values).var(axis=-1, ddof=1).filled(0)
    return SeedVariation(observed, np.zeros_like(observed), np.full(observed.shape, float(values.shape[-1])))
