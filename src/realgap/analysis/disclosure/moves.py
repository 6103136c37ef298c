"""Which rows to add and remove, so that every withheld count changes and few others do."""

from dataclasses import dataclass

import numpy as np

from realgap.analysis.disclosure import SMALL_COUNT
from realgap.analysis.disclosure.counts import ROWS, WHOLE, Counts
from realgap.stats.arrays import Bools, Floats

# What it costs to change a count.
_LEAST_PRICE = 0.25
"""Where the figures are blurred anyway, and in the whole set, which is in no gap."""
_PRICE_OF_A_POINT, _MOST_POINTS = 6.0, 0.5
"""Elsewhere, more by the points that one row moves a rate: a large group hardly blurs."""
_TILT, _WANDER, _FURTHEST = 2.0, 0.25, 4

_LEAST_CHANGE = 0.5
_SHARE_OF_A_GROUP = 0.25
"""A withheld group's counts change by at least this share of its rows."""
_STEPS_A_CELL, _FEWEST_STEPS, _MOST_STEPS = 1_500, 10_000, 2_000_000
_FEW_KINDS = 6
"""Where a row is of more kinds than this, a step takes longer, and so fewer are allowed."""


@dataclass(frozen=True)
class Round:
    reward: float
    """For changing a withheld count."""
    wander: bool = False
    """Whether to try changes at random, as another count may have to change too for a verdict to hold."""
    stay_small: bool = True
    """Whether a count from 1 to 10 must stay so. If a decoy takes it to 11, it reads "~10" in place of "<11"."""


class Search:
    """Looks for the changes that make a decoy, and remembers which ones changed a verdict."""

    def __init__(self, counts: Counts, rng: np.random.Generator) -> None:
        from realgap.analysis.disclosure.annealing import COUNT, sparse

        self._counts, self._rng, self._wander = counts, rng, False
        self._effects = sparse(counts.effect)
        self._rows = np.zeros((len(counts.sets), len(counts.effect)), np.int64)
        np.add.at(self._rows, (counts.stratum, counts.pattern), 1)
        self.moves = np.zeros_like(self._rows)
        """Strata × patterns: the rows added, or removed if negative."""
        self.changes = np.zeros_like(counts.values)

        distance = np.maximum(counts.withheld * counts.values[:, ROWS] * _SHARE_OF_A_GROUP, _LEAST_CHANGE)
        sharp = ~counts.with_secrets & (np.arange(len(counts.values)) != WHOLE)
        points = np.minimum(100 / counts.values.clip(1), _MOST_POINTS)
        self._asked = np.zeros(counts.values.shape, COUNT)
        self._asked["distance"] = counts.secret * distance[:, None]
        self._asked["price"] = _LEAST_PRICE + sharp[:, None] * (_LEAST_PRICE + _PRICE_OF_A_POINT * points)

    def begin(self, round: Round, wanted: Bools) -> None:
        """Start another decoy, which is to change the `wanted` counts, in other ways than the last one did."""
        limits = _plausible(self._counts, round.stay_small)
        self._asked["least"], self._asked["most"] = (limit - self._counts.values for limit in limits)
        self._asked["reward"], self._asked["taken"], self._wander = round.reward * wanted, self.changes, round.wander
        self._asked["tilt"], self._asked["reach"] = self._asked["tilt"] / 2, _FURTHEST if round.wander else 1
        self.undo(np.ones(len(self.changes), bool))
        self._anneal(np.asarray(wanted.any(axis=1)))

    def turn_back(self, sets: Bools) -> None:
        """Choose again for these sets, making it dear for them to change as they now do."""
        directions = np.sign(self.changes[sets].round(6))
        push = directions * self._rng.random(directions.shape)
        push += self._rng.normal(0, _WANDER if self._wander else 0, directions.shape)
        self._asked["tilt"][sets] = self._asked["tilt"][sets] / 2 + _TILT * push
        self._anneal(sets)

    def forget(self) -> None:
        """Which changes cost a verdict."""
        self._asked["tilt"] = 0

    @property
    def moved(self) -> Bools:
        return np.asarray(abs(self.changes) > 1e-6)

    @property
    def gains(self) -> bool:
        """Whether a count that was wanted has changed."""
        return bool((self.moved & (self._asked["reward"] > 0)).any())

    def undo(self, sets: Bools) -> None:
        self.moves[self._counts.strata_in(sets)] = 0
        self.changes = self._counts.add_up(self.moves @ self._counts.effect)

    @property
    def implausible(self) -> Bools:
        """The sets with a count that a reader can see is not the real one."""
        outside = np.maximum(self._asked["least"] - self.changes, self.changes - self._asked["most"])
        return np.asarray((outside > 1e-5).any(axis=1))

    def _anneal(self, sets: Bools) -> None:
        from realgap.analysis.disclosure.annealing import anneal

        counts = self._counts
        strata = np.flatnonzero(counts.strata_in(sets) & counts.strata_in(counts.with_secrets))
        if len(strata):
            if counts.settled.any():  # the largest stratum makes up for the others, so that the totals stand
                strata = np.union1d(strata, self._rows.sum(axis=1).argmax())
            moves, rows = self.moves[strata], self._rows[strata]
            most = _MOST_STEPS * min(1, _FEW_KINDS * len(counts.effect) / np.count_nonzero(counts.effect))
            n_steps = int(max(min(_STEPS_A_CELL * moves.size, most), _FEWEST_STEPS))
            anneal(counts.sets[strata], *self._effects, rows, self._asked, n_steps, self._rng, moves, self.changes)
            self.moves[strata] = moves


def _plausible(counts: Counts, stay_small: bool) -> tuple[Floats, Floats]:
    """The range of each count in which it reads as the real one does: as "<11", or as a group's that is withheld."""
    masked = counts.secret & ~counts.withheld[:, None]
    least = np.where(masked & stay_small, counts.values.clip(0, 1), -np.inf)
    most = np.where(masked & stay_small, counts.values.clip(SMALL_COUNT - 1), np.inf)
    groups = np.array(list(counts.groups.values()))
    shown, hidden = groups[~counts.withheld[groups]], groups[counts.withheld[groups]]
    least[shown, ROWS] = counts.values[shown, ROWS].clip(0, counts.min_size)
    least[hidden, ROWS] = counts.values[hidden, ROWS].clip(0, 1)
    most[hidden, ROWS] = np.inf if counts.of_people else counts.min_size - 1  # a few people may have many rows
    settled = counts.values[WHOLE, counts.settled]
    least[WHOLE, counts.settled], most[WHOLE, counts.settled] = settled - _LEAST_CHANGE, settled + _LEAST_CHANGE
    if counts.sizes_stand:
        least[:, ROWS] = most[:, ROWS] = counts.values[:, ROWS]
    return least, most
