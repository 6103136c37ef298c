"""The sums from which every estimate and variance follows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from realgap.stats.arrays import Arrays, Floats, Ints
from realgap.stats.tails import Tails

POWERS = np.arange(1, 4)


@dataclass(frozen=True)
class SufficientStatistics(Arrays):
    """An entry for each domain. A unit is the rows of one cluster in one domain.

    A unit's influence on a metric is linear in its four terms, so their totals and cross-products suffice.
    """

    to_reference: Ints
    """How many places further on the domain's reference stands."""
    counts: Ints
    """The positive and the negative rows."""
    label_weights: Floats
    """And their weights."""
    per_seed: Floats
    """Domains × seeds × terms: the totals."""
    products: Floats
    """Domains × 2 × terms × terms, of units' means over seeds: each unit with itself, and with the reference's unit in
    the same cluster."""
    seed_products: Floats
    """The same of units' covariances over seeds."""
    row_products: Floats
    """Domains × terms × terms: `products` of each row with itself, as if there were no clusters."""
    ranking_products: Floats
    """Domains × 3 × terms × terms, of the placements' terms with these: within a unit, with the reference's unit,
    and the reference's placements with the unit. 0 where they were not worked out."""
    size_powers: Floats
    """Domains × `POWERS`: the sums of those powers of the units' weights. 0 without clusters."""
    tails: Tails
    """Blank unless the terms are skewed."""
    doubts: Ints
    """For a function that is resampled, each domain's `Doubt`."""

    @property
    def n_seeds(self) -> int:
        return int(self.per_seed.shape[1])

    @cached_property
    def mean(self) -> Floats:
        """Domains × terms: the totals, averaged over seeds."""
        return np.asarray(self.per_seed.mean(axis=1))

    @property
    def reference(self) -> Ints:
        return np.arange(len(self.to_reference)) + self.to_reference
