"""Which rows to add and remove, so that every withheld count changes and few others do."""

import numpy as np

from realgap.analysis.disclosure import SMALL_COUNT
from realgap.analysis.disclosure.counts import ROWS, WHOLE, Counts
from realgap.stats.arrays import Bools, Floats

# What it costs to change a count.
_LEAST_PRICE = 0.25
"""Where the figures are blurred anyway, and in the whole set, which is in no gap."""
_PRICE_OF_A_POINT, _MOST_POINTS = 6.0, 0.5
"""Elsewhere, more by the points that one row moves a rate: a large group hardly blurs."""
_TILT = 4.0

_LEAST_CHANGE = 0.5
_SHARE_OF_A_GROUP = 0.25
"""A withheld group's counts change by at least this share of its rows."""
_STEPS_A_CELL, _FEWEST_STEPS, _MOST_STEPS = 1_500, 10_000, 2_000_000


class Search:
    """Looks for the changes that make a decoy, and remembers which ones changed a verdict."""

    def __init__(self, counts: Counts, rng: np.random.Generator) -> None:
        from realgap.stats.annealing import COUNT

        self._counts, self._rng = counts, rng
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

    def begin(self, rewards: Floats, *, stay_small: bool) -> None:
        """Start another decoy, which earns these rewards for changing counts in other ways than the last one did.

        A small count that does not `stay_small` in every decoy reads "~10" in place of "<11".
        """
        limits = _plausible(self._counts, stay_small)
        self._asked["least"], self._asked["most"] = (limit - self._counts.values for limit in limits)
        self._asked["reward"], self._asked["taken"] = rewards, self.changes
        everywhere = np.ones(len(self.changes), bool)
        self.undo(everywhere)
        self._anneal(np.asarray(rewards.any(axis=1)))

    def turn_back(self, sets: Bools) -> None:
        """Choose again for these sets, making it dear for them to change as they now do."""
        directions = np.sign(self.changes[sets].round(6))
        self._asked["tilt"][sets] = self._asked["tilt"][sets] / 2 + _TILT * directions * self._rng.random(
            directions.shape
        )
        self._anneal(sets)

    def undo(self, sets: Bools) -> None:
        self.moves[self._counts.strata_in(sets)] = 0
        self.changes = self._counts.add_up(self.moves @ self._counts.effect)

    @property
    def implausible(self) -> Bools:
        """The sets with a count that a reader can see is not the real one."""
        outside = np.maximum(self._asked["least"] - self.changes, self.changes - self._asked["most"])
        return np.asarray((outside > 1e-5).any(axis=1))

    def _anneal(self, sets: Bools) -> None:
        from realgap.stats.annealing import anneal

        counts = self._counts
        strata = np.flatnonzero(counts.strata_in(sets) & counts.strata_in(counts.with_secrets))
        if len(strata):
            strata = np.union1d(strata, self._rows.sum(axis=1).argmax())  # the largest can make up for the others
            moves, rows = self.moves[strata], self._rows[strata]
            n_steps = int(np.clip(_STEPS_A_CELL * moves.size, _FEWEST_STEPS, _MOST_STEPS))
            anneal(counts.sets[strata], counts.effect, rows, self._asked, n_steps, self._rng, moves, self.changes)
            self.moves[strata] = moves


def _plausible(counts: Counts, stay_small: bool) -> tuple[Floats, Floats]:
    """The range of each count in which it reads as the real one does: as "<11", or as a group's that is withheld."""
    masked = counts.secret & ~counts.withheld[:, None]
    least = np.where(masked, counts.values.clip(0, 1), -np.inf)
    most = np.where(masked & stay_small, counts.values.clip(SMALL_COUNT - 1), np.inf)
    groups = np.array(list(counts.groups.values()))
    shown, hidden = groups[~counts.withheld[groups]], groups[counts.withheld[groups]]
    least[shown, ROWS] = counts.values[shown, ROWS].clip(0, counts.min_size)
    least[hidden, ROWS], most[hidden, ROWS] = counts.values[hidden, ROWS].clip(0, 1), counts.min_size - 1
    settled = counts.values[WHOLE, counts.settled]
    least[WHOLE, counts.settled], most[WHOLE, counts.settled] = settled - _LEAST_CHANGE, settled + _LEAST_CHANGE
    return least, most
