"""A threshold that flags a set share of the test rows is a sample quantile, and moves with the sample.

Each row's influence on it is that of the share flagged, times the slope of the metric in that share (Bahadur 1966,
Annals of Mathematical Statistics 37:577). The slope is read off the rows near the cut.
"""

import numpy as np

from realgap.metrics.formulas import Confusion
from realgap.stats.arrays import Floats, divide
from realgap.stats.sample import WHOLE
from realgap.stats.sums.sufficient import SufficientStatistics

_FLAGGED = np.array([1, 1, 0, 0])


def bandwidth(rate: float, n_rows: int) -> float:
    """The share of the rows, on either side of the cut, that counts as near."""
    return float(min(rate, 1 - rate) * n_rows**-0.2)


def added_variance(influence: Floats, sums: SufficientStatistics, near: Floats) -> Floats:
    """What the moving cut adds to each domain's variance, given the weight of its positives and negatives `near` it.

    Where the cut steadies a metric, as it does the share flagged, no credit is taken.
    """
    weight = sums.mean[WHOLE].sum()
    on_share = (_FLAGGED - sums.mean[WHOLE] @ _FLAGGED / weight) / weight
    slope = divide((influence @ Confusion.loadings * near).sum(axis=1) * weight, near[WHOLE].sum(), 0)
    with_share = sums.products[:, 0] @ on_share
    return np.asarray(
        np.maximum(slope**2 * (with_share[WHOLE] @ on_share) - 2 * slope * (influence * with_share).sum(axis=1), 0)
    )
