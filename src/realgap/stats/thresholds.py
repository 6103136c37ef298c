"""Thresholds chosen from one seed's scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Floats, Ints


def for_flag_rate(scores: NDArray[Any], rate: float, weight: Floats | None = None) -> float:
    """The score at which the flagged share is nearest to `rate`. Tied rows are flagged together."""
    order, ends = _descending(scores)
    flagged = ends + 1.0 if weight is None else np.cumsum(weight[order])[ends]
    miss = abs(flagged / flagged[-1] - rate).round(12)
    return float(scores[order[ends[miss.argmin()]]])


def _descending(scores: NDArray[Any]) -> tuple[Ints, Ints]:
    """The rows from the highest score down, and the last place of each run of ties."""
    order = np.argsort(scores)[::-1]
    ranked = scores[order]
    return order, np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
