"""How a group's metrics move together, which the correction for many tests takes credit for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from realgap.stats.arrays import Floats, Ints


@dataclass(frozen=True)
class MetricCovariance:
    """Of the metrics' estimates, over clusters and seeds. The arrays have an entry for each domain."""

    influence: Floats
    """Domains × metrics × terms."""
    products: Floats
    """As `SufficientStatistics` has them."""
    by_seed: Floats
    """Domains × metrics × seeds: deviations whose products add up to the seeds' part."""

    @classmethod
    def of(cls, influence: Floats, products: Floats, *per_seed: Floats) -> Self:
        """`per_seed` holds the seeds' own values, for each independent set of seeds.

        `influence` is domains × metrics × kinds × terms, and the kinds follow one another in `products`.
        """
        influence = influence.reshape(*influence.shape[:2], products.shape[-1])
        return cls(influence, products, np.concatenate([_deviations(each) for each in per_seed], axis=-1))

    def within(self, domain: Ints) -> Floats:
        influence, by_seed = self.influence[domain], self.by_seed[domain]
        return np.asarray(influence @ self.products[domain, 0] @ influence.mT + by_seed @ by_seed.mT)

    def of_gaps(self, domain: Ints, reference: Ints) -> Floats:
        shared = self.influence[domain] @ self.products[domain, 1] @ self.influence[reference].mT
        shared += self.by_seed[domain] @ self.by_seed[reference].mT
        return np.asarray(self.within(domain) + self.within(reference) - shared - shared.mT)


def joint_products(products: Sequence[Floats], between: Mapping[tuple[int, int], Floats]) -> Floats:
    """The products of several kinds of terms as one. `between` has `Layout.products_between` for some pairs of kinds.

    Other pairs are taken as unrelated, which only makes the correction more cautious.
    """
    blocks = [[own if i == j else np.zeros_like(own) for j in range(len(products))] for i, own in enumerate(products)]
    for (i, j), found in between.items():
        blocks[i][j], blocks[j][i] = found[:, [0, 1]], found[:, [0, 2]].mT
    return np.nan_to_num(np.block(blocks))


def _deviations(per_seed: Floats) -> Floats:
    n_seeds, defined = per_seed.shape[-1], ~np.isnan(per_seed)
    mean = np.nansum(per_seed, axis=-1, keepdims=True) / defined.sum(axis=-1, keepdims=True).clip(1)
    return np.asarray(np.where(defined, per_seed - mean, 0) / np.sqrt(max(n_seeds * (n_seeds - 1), 1)))
