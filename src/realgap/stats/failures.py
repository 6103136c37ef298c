"""Trainings that fail, which K seeds can miss.

A recipe that now and then learns nothing about a group has a mean that no interval from its good seeds can show. So
the share of failures gets its own one-sided Clopper-Pearson limit, which with none seen is 1 - α^(1/K) (Hanley and
Lippman-Hand 1983, JAMA 249:1743). Good news holds for the recipe only if it would survive so many.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from realgap.stats.arrays import Arrays, Floats, divide


@dataclass(frozen=True)
class Failures(Arrays):
    """What failed trainings could do to each of some values."""

    collapse: Floats
    """How far a training that learnt nothing would move the value."""
    n_failed: Floats
    """The seeds that lie at least half so far from the median, and further than luck in the rows would put them."""
    n_seeds: Floats

    @classmethod
    def among(cls, per_seed: Floats, collapse: Floats, row_variance: Floats) -> Self:
        """From the seeds' own values, which lie along the last axis."""
        n_seeds = per_seed.shape[-1]
        median = np.sort(per_seed)[..., n_seeds // 2]
        far = np.maximum(collapse / 2, 5 * np.sqrt(row_variance))
        n_failed = (abs(per_seed - median[..., None]) > far[..., None] + 1e-12).sum(axis=-1)
        return cls(collapse, n_failed.astype(float), np.full(collapse.shape, float(n_seeds)))

    def either(self, other: Self) -> Self:
        """For the change between two recipes, of which the one with fewer seeds shows less. A model is a given."""
        fewer = np.minimum(self.n_seeds, other.n_seeds)
        return type(self)(
            np.fmax(self.collapse * (self.n_seeds > 1), other.collapse * (other.n_seeds > 1)),
            np.maximum(self.n_failed, other.n_failed),
            np.where(fewer > 1, fewer, np.maximum(self.n_seeds, other.n_seeds)),
        )

    def allowance(self, alpha: float) -> Floats:
        """How far the recipe's mean may lie from these seeds', through failures that they did not show."""
        most = special.betaincinv(self.n_failed + 1, self.n_seeds - self.n_failed, 1 - alpha)
        return np.where(self.n_seeds > 1, (most - self.n_failed / self.n_seeds) * np.nan_to_num(self.collapse), 0)

    def scope(self, room: Floats, alpha: float) -> NDArray[np.str_]:
        """What a claim holds for, if the estimate has so much room to spare."""
        return np.select([self.n_seeds == 1, self.allowance(alpha) < room], ["model", "recipe"], "seeds")

    def seeds_for_recipe(self, room: Floats, alpha: float) -> Floats:
        """How many seeds it would take, with no failure among them. NaN where one has failed, or none are lacking."""
        lacking = (self.scope(room, alpha) == "seeds") & (self.n_failed == 0) & (room > 0)
        share = np.where(lacking, divide(room, self.collapse), np.nan)
        return np.asarray(np.ceil(np.log(alpha) / np.log1p(-share)))
