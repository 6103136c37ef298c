"""Which rows to add and remove, so that every withheld count changes and few others do.

This is the problem of controlled tabular adjustment, solved by greedy descent on one cost.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from realgap.analysis.disclosure import SMALL_COUNT
from realgap.analysis.disclosure.counts import ROWS, WHOLE, Counts
from realgap.stats.arrays import Bools, Floats, Ints

# The costs, from worst to least. Changing an ordinary count that is shown costs 1.
_UNMOVED = 1e4
_GIVES_ITSELF_AWAY = 4e3
"""A count that reads "<11" but is not, or a group that would be shown or withheld where the real one is not."""
_BLURRED_ANYWAY = 0.3
"""A count of a group that has a withheld one, or of the whole set, which is in no gap."""

_LEAST_CHANGE = 0.5
_SHARE_OF_A_GROUP = 0.25
"""A withheld group's counts change by at least this share of its rows."""
_MOST_PASSES, _MOST_MOVES = 4, 50


@dataclass(frozen=True)
class Leaning:
    """For each count, a change to prefer and how much. It is random, so that the real count cannot be guessed."""

    change: Floats
    strength: Floats

    @classmethod
    def drawn(cls, counts: Counts, rng: np.random.Generator) -> "Leaning":
        return cls(rng.choice([-2.0, -1, 1, 2], counts.values.shape), np.full(len(counts.values), 0.02))

    def redrawn(self, sets: Bools, rng: np.random.Generator) -> "Leaning":
        """Other changes for these sets, and a will to pay for them."""
        change = np.where(sets[:, None], rng.choice([-1.0, 1], self.change.shape), self.change)
        return Leaning(change, np.where(sets, 3.0, self.strength))


@dataclass(eq=False)
class Search:
    counts: Counts
    taken: Sequence[Floats]
    """The values that the withheld counts must not have: the real ones, and those of other decoys."""
    leaning: Leaning
    references: Bools
    """The sets that others are compared with, whose blur reaches every gap."""
    values: Floats = field(init=False)
    moves: Ints = field(init=False)
    """Strata × patterns: the rows added, or removed if negative."""

    def __post_init__(self) -> None:
        counts = self.counts
        self.values, self.moves = counts.values.copy(), np.zeros((len(counts.sets), len(counts.effect)), np.int64)
        self._rows = np.zeros_like(self.moves)
        np.add.at(self._rows, (counts.stratum, counts.pattern), 1)
        self._secret = counts.secret
        self._distance = np.maximum(counts.withheld * counts.values[:, ROWS] * _SHARE_OF_A_GROUP, _LEAST_CHANGE)
        self._least, self._most = self._plausible()
        blurred = self._secret.any(axis=1) | (np.arange(len(counts.values)) == WHOLE)
        self._price = np.where(blurred, _BLURRED_ANYWAY, 1.0) * np.where(self.references, 3, 1)
        sizes = sorted({1, 2, math.ceil(min(counts.min_size, len(counts.stratum)) / 8)})
        self._steps = np.array([sign * size for size in sizes for sign in (1, -1)])

    def run(self) -> "Search":
        """Make the best move in each set that has a secret, smallest set first, until none helps."""
        counts = self.counts
        troubled = np.flatnonzero(self._secret.any(axis=1))
        troubled = troubled[counts.values[troubled, ROWS].argsort(kind="stable")]
        strata = [np.flatnonzero((counts.sets == number).any(axis=1)) for number in troubled]
        for _ in range(_MOST_PASSES):
            if not sum(map(self._improve, strata)):
                break
        return self

    @property
    def unsettled(self) -> Bools:
        """The sets with a secret that has not moved, or has moved to a value that it plainly does not have."""
        unmoved = self._secret & (abs(self.values - self.counts.values) < 1e-6)
        return np.asarray((unmoved | (self.values < self._least) | (self.values > self._most)).any(axis=1))

    def _improve(self, strata: Ints) -> int:
        """Move rows in these strata for as long as that lowers the cost. Gives the number of moves."""
        sets, place = np.unique(self.counts.sets[strata], return_inverse=True)
        shifts = self.counts.effect[:, None] * self._steps[:, None]  # patterns × steps × kinds
        for made in range(_MOST_MOVES):
            now = self.values[sets][:, None, None]
            by_set = (self._cost(sets, now + shifts) - self._cost(sets, now)) * (sets >= 0)[:, None, None]
            change = by_set[place.reshape(len(strata), -1)].sum(axis=1)
            change[(self._rows + self.moves)[strata, :, None] + self._steps < 0] = np.inf
            if change.min() > -1e-9:
                return made
            at, pattern, step = np.unravel_index(change.argmin(), change.shape)
            own = self.counts.sets[strata[at]]
            self.moves[strata[at], pattern] += self._steps[step]
            self.values[own[own >= 0]] += shifts[pattern, step]
        return _MOST_MOVES

    def _cost(self, sets: Ints, values: Floats) -> Floats:
        """Of giving these sets such counts. `values` has the sets along its first axis and the kinds along its last."""

        def of(table: np.ndarray) -> np.ndarray:
            return table[sets].reshape(len(sets), 1, 1, -1)

        change = values - of(self.counts.values)
        nearest = np.min([abs(values - of(each)) for each in self.taken], axis=0)
        of_secrets = _UNMOVED * (1 - np.minimum(nearest, abs(change)) / of(self._distance)).clip(0)
        of_secrets += of(self.leaning.strength) * abs(change - of(self.leaning.change)).clip(0, 3)
        points_of_blur = 100 * abs(change).clip(2) / of(self.counts.values).clip(SMALL_COUNT)
        of_others = of(self._price) * (abs(change) > 1e-6) * (1 + points_of_blur)
        outside = np.maximum(of(self._least) - values, values - of(self._most)).clip(0)
        implausible = _GIVES_ITSELF_AWAY * np.sqrt(outside)
        return np.asarray((np.where(of(self._secret), of_secrets, of_others) + implausible).sum(axis=-1))

    def _plausible(self) -> tuple[Floats, Floats]:
        """The range of each count in which it reads as the real one does."""
        counts = self.counts
        masked = self._secret & ~counts.withheld[:, None]
        least = np.where(masked, counts.values.clip(0, 1), -np.inf)
        most = np.where(masked, counts.values.clip(SMALL_COUNT - 1), np.inf)
        groups = np.array(list(counts.groups.values()))
        shown, hidden = groups[~counts.withheld[groups]], groups[counts.withheld[groups]]
        least[shown, ROWS] = counts.values[shown, ROWS].clip(0, counts.min_size)
        least[hidden, ROWS], most[hidden, ROWS] = counts.values[hidden, ROWS].clip(0, 1), counts.min_size - 1
        return least - 1e-6, most + 1e-6
