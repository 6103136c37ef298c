"""The dispersion of a proportion: its variance over that of as many 0/1 cases (Wedderburn 1974, Biometrika 61:439).

A small domain cannot show its own, and is shrunk towards that of the whole test set. The constants are choices that
were checked by simulation.
"""

import numpy as np

from realgap.stats.arrays import Floats, divide
from realgap.stats.sample import WHOLE, WHOLE_UNCLUSTERED

PRIOR_WEIGHT = 4.0
"""How much of the whole test set's dispersion a domain borrows, in units of a binomial sum of squares."""
_WHOLE_PRIOR_WEIGHT = 0.5
"""And how much of a dispersion of 1 the whole test set does."""


def shrink_dispersion(
    squares: Floats, binomial_squares: Floats, kish_n: Floats, cluster_size_ratio: Floats
) -> tuple[Floats, Floats]:
    """Each domain's dispersion and its prior one, from its sum of squares and that of 0/1 cases with the same mean."""
    as_whole = (squares + _WHOLE_PRIOR_WEIGHT) / (binomial_squares + _WHOLE_PRIOR_WEIGHT)
    prior = prior_from_whole(as_whole, cluster_size_ratio)
    shrunk = (squares + PRIOR_WEIGHT * prior) / (binomial_squares + PRIOR_WEIGHT)
    # A domain that plainly varies more keeps its own: from one standard error above the prior, and wholly from two.
    own = divide(squares, binomial_squares, 0)
    z = (own / prior - 1) * np.sqrt((kish_n - 1).clip(0) / 2)
    shrunk += (own - shrunk) * (z - 1).clip(0, 1)
    wholes = [WHOLE, WHOLE_UNCLUSTERED]
    shrunk[wholes] = prior[wholes] = as_whole[wholes]
    return shrunk, prior


def prior_from_whole(values: Floats, cluster_size_ratio: Floats) -> Floats:
    """The whole set's value, moved towards its unclustered one as far as each domain's rows stand alone.

    A mean over a large cluster varies little. Lending that to a few rows from different clusters would make each of
    them count many times over.
    """
    alone = divide(cluster_size_ratio - cluster_size_ratio[WHOLE], 1 - cluster_size_ratio[WHOLE], 1).clip(0, 1)
    return np.asarray(values[WHOLE] + alone * np.maximum(values[WHOLE_UNCLUSTERED] - values[WHOLE], 0))


def credibility(correlation: Floats, cases: Floats) -> Floats:
    """How much of a correlation to use: all of one that widens a difference's interval, and of one that narrows it,
    less the fewer the cases."""
    return np.where(correlation > 0, cases / (cases + PRIOR_WEIGHT), 1.0)
