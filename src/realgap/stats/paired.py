"""Two models on the same rows: the change in each side, and in the gap between two sides.

A side's change is its gains less its losses. For one model's rate those are the rows that only one of the two
models counts, and the interval is the classic one for paired proportions. Means over seeds, placements and
clusters move by fractions of a case, and are counted in jumps of the size that they typically make.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from realgap.stats.arrays import Arrays, Bools, Floats, divide
from realgap.stats.intervals import Gaps
from realgap.stats.sides import Sides, borrow, trust_in
from realgap.stats.tally import Tally

_ROUNDING = 1e-13
_ENDLESS = 1e12


@dataclass(frozen=True)
class Moves(Arrays):
    """A row per side and a column per metric."""

    change: Floats
    moved: Floats
    """Gains plus losses."""
    size: Floats
    """How many 0/1 cases would make jumps of this size, with the same variance."""
    jump: Floats
    """The typical jump, where one whole case is 1."""
    solo: Floats
    correlation: Floats
    """Of the change with the reference's, through shared clusters."""
    mean_size: Floats
    """The effective size of the two models' mean."""
    mean_correlation: Floats
    """Of that mean with the reference's."""


def pair_sides(tallies: Sequence[Tally], sides: Sequence[Sides], is_rate: Bools, overall: Sequence[Moves]) -> Moves:
    """From a baseline's sides to a candidate's. `overall` is as in `estimate_sides`."""
    (old, new), layout, reference = sides, tallies[0].layout, tallies[0].reference
    change = np.nan_to_num(new.estimate - old.estimate)
    both = np.empty((2, len(is_rate), layout.n_units))  # each unit's influence on the change, and on the sum
    squares, cubes = np.zeros((2, *change.shape))
    for side, (start, end) in enumerate(zip(layout.starts, layout.starts[1 : layout.n_sides + 1], strict=False)):
        before, after = (each.units[:, start:end] for each in tallies)
        first, second = old.influence[side] @ before, new.influence[side] @ after
        both[:, :, start:end] = second - first, second + first
        jumps = abs(second - first + change[side, :, None] * (old.share[side] @ before + new.share[side] @ after) / 2)
        jumps[jumps < _ROUNDING] = 0
        squares[side], cubes[side] = np.einsum("mu,mu->m", jumps, jumps), np.einsum("mu,mu->m", jumps, jumps * jumps)

    def over_clusters(run: int) -> Floats:
        at = slice(*layout.starts[run : run + 2])
        left, right = (at, at) if run < layout.n_sides else (layout.left[at], layout.right[at])
        return np.asarray(np.einsum("kmu,kmu->km", both[..., left], both[..., right]))

    sums = np.array([over_clusters(run) for run in range(2 * layout.n_sides)]).reshape(2, -1, 2, len(is_rate))
    (variance, sum_variance), (covariance, sum_covariance) = sums.transpose(0, 2, 1, 3)

    # A side that shows few jumps, or none, may yet make those that the whole set shows.
    cases, solo = np.minimum(old.base_size, new.base_size).clip(1), np.minimum(old.solo, new.solo)
    jump = divide(cubes * cases, squares, 0)
    if overall:
        jump = np.maximum(jump, borrow(solo, overall[0].solo, overall[0].jump, overall[-1].jump))
    else:
        jump = np.where(jump > 0, jump, np.where(is_rate, 1, 1 / cases))
    moved = (variance * cases / jump + change**2).clip(abs(change), 1)
    size = np.minimum(cases / jump, divide(np.maximum(moved - change**2, 0) + _ROUNDING, variance, np.inf))

    # The more alike the two models, the more their mean varies. Few cases cannot show that they are unalike.
    sizes = old.size.clip(_ROUNDING), new.size.clip(_ROUNDING)
    mean = np.nan_to_num(old.estimate + new.estimate) / 2
    information = np.minimum(*sizes) * mean * (1 - mean)
    unalike = divide(2 * variance, variance + sum_variance, 0)
    alike = 1 - np.minimum(unalike, 1) * trust_in(unalike, information)
    mean_size = 4 / (1 / sizes[0] + 1 / sizes[1] + 2 * alike / np.sqrt(sizes[0] * sizes[1]))

    def correlation(shared: Floats, own: Floats, evidence: Floats) -> Floats:
        found = divide(shared, np.sqrt(own * own[reference]), 0).clip(-1, 1)
        return np.asarray(found * trust_in(found, np.minimum(evidence, evidence[reference])))

    return Moves(
        change=change,
        moved=moved,
        size=size,
        jump=jump,
        solo=solo,
        correlation=correlation(covariance, np.maximum(variance, (moved - change**2) / size), size * moved),
        mean_size=mean_size,
        mean_correlation=correlation(
            sum_covariance, np.maximum(sum_variance, 4 * mean * (1 - mean) / mean_size), information
        ),
    )


@dataclass(frozen=True)
class Changes(Gaps):
    """Half of one side's change less another's. A side is (1 + its change) / 2, which mirrors as a rate does."""

    moved_a: Floats
    moved_b: Floats

    def errors(self) -> tuple[Floats, Floats]:
        first, second = (np.sqrt(side.row_variance()) / 2 for side in self._gains_and_losses())
        return first, second

    def margin(self, z: Floats | float) -> Floats:
        first, second = self._gains_and_losses()
        return self.join(first.margin(z) / 2, second.margin(z) / 2, z)

    def _gains_and_losses(self) -> list[Gaps]:
        """The first side's change, and minus the second's."""
        sides, none = [], np.zeros_like(self.a)
        for change, moved, size in (
            (2 * self.a - 1, self.moved_a, self.size_a),
            (1 - 2 * self.b, self.moved_b, self.size_b),
        ):
            gains, losses = ((moved + change) / 2).clip(0, 1), ((moved - change) / 2).clip(0, 1)
            correlation = -np.sqrt(divide(gains * losses, (1 - gains) * (1 - losses), 1).clip(0, 1))
            sides.append(Gaps(gains, losses, size, size, correlation, none, none, none + 1))
        return sides


@dataclass(frozen=True)
class Pairs:
    """Some sides, as flat arrays, under the baseline and the candidate. Every estimate is defined."""

    old: Sides
    new: Sides
    moves: Moves


def own_changes(sides: Pairs, same_seeds: bool) -> Changes:
    """Half of each side's own change."""
    moves, none = sides.moves, np.zeros_like(sides.moves.change)
    seeds = _seed_terms(sides, sides, 0.0, -1, same_seeds)
    return Changes((1 + moves.change) / 2, none + 0.5, moves.size, none + _ENDLESS, none, *seeds, moves.moved, none)


def gap_changes(groups: Pairs, references: Pairs, same_seeds: bool) -> tuple[Changes, Gaps]:
    """Half of the difference between the candidate's gaps and the baseline's, and half of their sum."""
    a, b = groups.moves, references.moves
    seeds, summed = (_seed_terms(groups, references, 1.0, sign, same_seeds) for sign in (-1, 1))
    mean_a, mean_b = ((each.old.estimate + each.new.estimate) / 2 for each in (groups, references))
    return (
        Changes((1 + a.change) / 2, (1 + b.change) / 2, a.size, b.size, a.correlation, *seeds, a.moved, b.moved),
        Gaps(mean_a, mean_b, a.mean_size, b.mean_size, a.mean_correlation, *summed),
    )


def size_change(difference: Changes, total: Gaps) -> tuple[Floats, Floats, Floats]:
    """The limits and p-value of |new gap| - |old gap|.

    That is the smaller of the gaps' difference and their sum, with the sign of their product. So it is shown only if
    both are, and a gap that flips its sign, whose sum is 0, has not narrowed.
    """
    corners = [
        2 * np.sign(one * other) * np.minimum(abs(one), abs(other))
        for one, other in product(difference.interval(), total.interval())
    ]
    low, high = np.min(corners, axis=0).clip(-1, 1), np.max(corners, axis=0).clip(-1, 1)
    return low, high, np.maximum(difference.p_value(), total.p_value())


def _seed_terms(a: Pairs, b: Pairs, on_b: float, sign: int, same_seeds: bool) -> tuple[Floats, Floats, Floats]:
    """The spread, interaction and number of seeds of (new + sign·old) / 2, as if it were one recipe's gap."""
    old, new = Gaps.between(a.old, b.old, 1.0, on_b), Gaps.between(a.new, b.new, 1.0, on_b)
    if same_seeds and a.old.per_seed.shape[-1] > 1:
        each = a.new.per_seed - on_b * b.new.per_seed + sign * (a.old.per_seed - on_b * b.old.per_seed)
        spread = np.ma.masked_invalid(each).var(axis=-1, ddof=1).filled(0) / 4
        return spread, np.zeros_like(spread), old.n_seeds
    # Welch's degrees of freedom, on cautious variances. A single model is a given, and adds none.
    parts = sum(each.cautious_variance**2 / np.maximum(each.n_seeds - 1, 1) for each in (old, new))
    n = 1 + divide((old.cautious_variance + new.cautious_variance) ** 2, np.asarray(parts), 0)
    spread = old.spread / old.n_seeds + new.spread / new.n_seeds
    return n * spread / 4, n * (old.interaction / old.n_seeds + new.interaction / new.n_seeds) / 4, n
