"""What it would take: the rows or seeds with which the audit's own interval would settle a gap.

The equation is always the same. The interval's margin, plus room for the luck of the next sample,
must fit in the distance to be cleared.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from realgap.stats.arrays import Floats, crossing, divide
from realgap.stats.intervals import ALPHA, Gaps, Z, excess

POWER = 0.8
MOST_GROWTH = 1e6  # a test set this many times larger is out of reach
MOST_SEEDS = 1e5


@dataclass(frozen=True)
class Need:
    growth: Floats
    """The factor on the rows, at the same mix of groups. NaN where rows alone cannot do it."""
    seeds: Floats
    """There, the fewest seeds with which more rows could. NaN elsewhere, and where nothing could."""


def to_confirm(gaps: Gaps, n_tests: int, power: float = POWER, least: float = 1.0) -> Need:
    """What would show these gaps as real among `n_tests` tests, if they are as large as they seem."""
    upright = gaps.mirrored(gaps.estimate < 0)
    return _need(upright, upright.estimate, _corrected_z(n_tests), special.ndtri(power), least)


def to_rule_out(level: Gaps, tolerance: Floats, power: float = POWER, least: float = 1.0) -> Need:
    """What would put the interval inside the tolerance, for sides that are truly level."""
    return _need(level, tolerance, Z, special.ndtri((1 + power) / 2), least)


def to_contain(gaps: Gaps, tolerance: Floats) -> Need:
    """What would put the interval inside the tolerance, if the gaps are as large as they seem."""
    room = np.maximum(tolerance - abs(gaps.estimate), 0)
    return _need(gaps.mirrored(gaps.estimate > 0), room, Z, special.ndtri(POWER), 1.0)


def levelled(gaps: Gaps) -> Gaps:
    """The same sides with no gap: both at their pooled value."""
    pooled = (gaps.a * gaps.size_a + gaps.b * gaps.size_b) / (gaps.size_a + gaps.size_b)
    return replace(gaps, a=pooled, b=pooled)


def shortfall(gaps: Gaps, n_tests: int, power: float) -> Floats:
    """Above 0 where these gaps would be shown as real less often than `power`."""
    upright = gaps.mirrored(gaps.estimate < 0)
    return _shortfall(upright, upright.estimate, _corrected_z(n_tests), special.ndtri(power))


def _corrected_z(n_tests: int) -> float:
    return float(-special.ndtri(ALPHA / 2 / max(n_tests, 1)))


def _shortfall(gaps: Gaps, distance: Floats, z: float, luck: float) -> Floats:
    return excess(gaps.margin(z) + luck * gaps.standard_error, distance)


def _need(gaps: Gaps, distance: Floats, z: float, luck: float, least: float) -> Need:
    # Both searches run on 1/√n, in which a margin is nearly a straight line.
    def with_rows(shrink: Floats) -> Floats:
        interaction = gaps.interaction * shrink**2
        grown = replace(
            gaps,
            size_a=gaps.size_a / shrink**2,
            size_b=gaps.size_b / shrink**2,
            interaction=interaction,
            spread=gaps.seed_variance + interaction,
        )
        return _shortfall(grown, distance, z, luck)

    def with_seeds(shrink: Floats) -> Floats:
        student = -special.stdtrit(np.maximum(shrink**-2 - 1, 1), special.ndtr(-z))
        return excess((student + luck) * np.sqrt(gaps.seed_variance) * shrink, distance)

    furthest = np.full(distance.shape, MOST_GROWTH**-0.5)
    shrink = crossing(with_rows, furthest, np.full(distance.shape, least**-0.5), precision=1e-4)
    stuck = shrink == furthest
    most, present = np.full(distance.shape, MOST_SEEDS**-0.5), gaps.n_seeds**-0.5
    seeds = crossing(with_seeds, most, np.where(stuck, present, most), precision=1e-6)
    helps = stuck & (seeds > most) & (seeds < present)
    return Need(np.where(stuck, np.nan, shrink**-2), np.ceil(divide(1.0, seeds**2 * helps)))


def auc_dispersion(auc: Floats) -> Floats:
    """The variance of a placement over that of a 0/1 case, for normal scores with equal spread."""
    return np.asarray(1 - divide(2 * special.owens_t(special.ndtri(auc), 3**-0.5), auc * (1 - auc), 0.9))
