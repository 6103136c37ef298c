"""What the training seed adds to an interval.

Seeds and rows are crossed random effects. The seeds' own values differ through the seed itself and through its
interaction with these rows, and only the first would remain on endless rows (Searle, Casella and McCulloch, Variance
Components, 1992). The degrees of freedom follow Satterthwaite (1946, Biometrics Bulletin 2:110).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from realgap.stats.arrays import Arrays, Floats, divide
from realgap.stats.intervals import student_t

_NO_VARIANCE = 1e-18
"""Of a value of ordinary size. One in tiny units has a tiny variance over rows too."""


@dataclass(frozen=True)
class SeedVariation(Arrays):
    """How a value varies over the seeds whose mean it is."""

    observed: Floats
    """The variance of the seeds' own values."""
    interaction: Floats
    """The part of that which is due to these rows."""
    n_seeds: Floats

    @cached_property
    def variance(self) -> Floats:
        """What the seed alone does to one model's value, on endless rows."""
        return np.maximum(self.observed - self.interaction, 0)

    @property
    def sd(self) -> Floats:
        """NaN with one seed, which shows nothing of it."""
        return np.where(self.n_seeds > 1, np.sqrt(self.variance), np.nan)

    @property
    def df(self) -> Floats:
        return np.maximum(self.n_seeds - 1, 1)

    @cached_property
    def upper_bound(self) -> Floats:
        """For the variance of the mean over seeds. The fewer they are, the more cautious it is."""
        chi_square = 2 * special.gammaincinv(self.df / 2, np.minimum(0.07 * self.df, 0.3))
        return np.asarray(self.df * self.observed / (self.n_seeds * chi_square))

    def widen(self, row_margin: Floats, row_variance: Floats, z: Floats | float) -> Floats:
        """The margin over rows and seeds together."""
        margin: Floats = np.sqrt(row_margin**2 + z**2 * self.variance / self.n_seeds)
        varies = self.observed > _NO_VARIANCE * np.where(row_variance > 0, np.minimum(row_variance * 1e9, 1), 1)
        if not varies.any():
            return margin
        # Satterthwaite's own estimate trusts a few seeds that happen to agree, and raises up to 40% false alarms.
        total = row_variance + np.maximum(self.upper_bound - self.interaction / self.n_seeds, 0)
        df = self.df * divide(total, self.upper_bound, 1).clip(1, 1e5) ** 2
        return margin * np.where(varies, student_t(z, df) / z, 1)


def independent_sum(first: SeedVariation, second: SeedVariation) -> SeedVariation:
    """Of two recipes with seeds of their own, as if it were one, with Welch's degrees of freedom (1947, Biometrika
    34:28). A single model is a given, and adds none."""
    squares = first.upper_bound**2 / first.df + second.upper_bound**2 / second.df
    n = 1 + divide((first.upper_bound + second.upper_bound) ** 2, squares, 0)
    observed = first.observed / first.n_seeds + second.observed / second.n_seeds
    interaction = first.interaction / first.n_seeds + second.interaction / second.n_seeds
    return SeedVariation(n * observed, n * interaction, n)
