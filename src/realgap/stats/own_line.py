"""Whether a group needs a logistic line of its own: Rao's score test of its intercept and slope."""

import numpy as np
from scipy import special

from realgap.stats.arrays import Bools, Floats, Ints


def own_line_p_value(
    logits: Floats, risks: Floats, label: Bools, own: Bools, weight: Floats, cluster: Ints | None
) -> float:
    """`risks` are those of the line that is common to all rows. Both they and the `logits` are seeds × rows.

    The seeds share their rows, so their statistics are averaged, which errs on the side of the common line.
    """
    each = [_statistic(*seed, label, own, weight, cluster) for seed in zip(logits, risks, strict=True)]
    return float(special.chdtrc(2, np.mean(each)))


def _statistic(logit: Floats, risk: Floats, label: Bools, own: Bools, weight: Floats, cluster: Ints | None) -> float:
    common, spread = np.stack([np.ones_like(logit), logit]), risk * (1 - risk)
    informed = common * weight * spread
    beyond_common = (common * own - (informed * own) @ common.T @ np.linalg.pinv(informed @ common.T) @ common) * weight
    terms = beyond_common * (label - risk)
    variances = [(beyond_common * spread) @ beyond_common.T]
    if cluster is not None:
        totals = np.array([np.bincount(cluster, each) for each in terms])
        variances.append(totals @ totals.T)
    score, ridge = terms.sum(axis=1), 1e-9 * np.eye(2)  # a group that is all the rows has nothing beyond the common
    return min(float(score @ np.linalg.solve(each + ridge, score)) for each in variances)
