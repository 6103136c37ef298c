"""The rows and seeds at which the audit's own interval settles a gap, and the gap that some rows can show."""

import math
from dataclasses import dataclass, replace

import numpy as np

from realgap.analysis.plan.sides import Side
from realgap.options.planning import MOST_ROWS, PlanOptions
from realgap.stats.arrays import Floats
from realgap.stats.contrasts import Contrast
from realgap.stats.intervals import Difference, significance_level
from realgap.stats.power import Goal
from realgap.stats.roots import find_root
from realgap.stats.seeds import SeedVariation

START = 10_000  # the size of test set from which the search sets out


@dataclass(frozen=True)
class Design:
    asked: PlanOptions
    side: Side
    reference_share: float
    seeds: int

    def goal(self, gap: Floats, rows: float, *, real: bool) -> Goal:
        """To detect a real gap, or to rule out one that is not there."""
        asked, side, none = self.asked, self.side, np.zeros(1)
        shift = none if not real else gap if side.rises else -gap
        own = side.statistic(side.value + shift, rows * asked.share)
        other = side.statistic(side.value + none, rows * self.reference_share)
        gaps = Contrast(Difference(own, other, none), SeedVariation(none + asked.seed_sd**2, none, none + self.seeds))
        alpha = significance_level(asked.confidence_level)
        return (
            Goal.detect(gaps, shift < 0, gap, alpha, asked.tests, asked.power)
            if real
            else Goal.rule_out(gaps, alpha, gap, asked.power)
        )

    def need(self, gap: float, *, real: bool) -> tuple[int | None, int | None]:
        """The rows and the seeds."""
        need = self.goal(np.array([gap]), START, real=real).need(least_growth=2 / START)
        if not np.isnan(need.growth[0]):
            rows = START * need.growth[0] if self.side.grows_evenly else self._rows(gap, real=real)
            return math.ceil(max(rows, self._fewest_rows)), self.seeds
        if np.isnan(need.seeds[0]):
            return None, None
        # The fewest seeds would take endless rows. Twice as many leave half of the room to the rows.
        return replace(self, seeds=2 * int(need.seeds[0])).need(gap, real=real)

    def _rows(self, gap: float, *, real: bool) -> float:
        """With the sides made anew at each size, as the extremes that they are likely to hold grow with it."""

        def shortfall(shrink: Floats) -> Floats:
            return self.goal(np.array([gap]), shrink[0] ** -2, real=real).shortfall(np.ones(1))

        most, fewest = np.array([[MOST_ROWS], [max(self._fewest_rows, 2)]]) ** -0.5
        return float(find_root(shortfall, most, fewest, precision=1e-5)[0] ** -2)

    @property
    def _fewest_rows(self) -> float:
        return self.side.fewest / min(self.asked.share, self.reference_share)

    def smallest_gap(self, rows: int) -> float | None:
        if rows < self._fewest_rows:
            return None

        def room(log_share: Floats) -> Floats:
            return -self.goal(self.side.widest * np.exp(log_share), rows, real=True).shortfall(np.ones(1))

        log_share = find_root(room, np.array([-25.0]), np.zeros(1))[0]
        return None if log_share == 0 else self.side.widest * math.exp(log_share)
