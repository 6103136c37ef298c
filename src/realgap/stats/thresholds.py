"""Thresholds chosen from one seed's scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints


def for_flag_rate(scores: NDArray[Any], rate: float, weight: Floats | None = None) -> float:
    """The score at which the flagged share is nearest to `rate`. Tied rows are flagged together."""
    order, ends = _descending(scores)
    flagged = ends + 1.0 if weight is None else np.cumsum(weight[order])[ends]
    miss = abs(flagged / flagged[-1] - rate).round(12)
    return float(scores[order[ends[miss.argmin()]]])


def above_median(scores: NDArray[Any], weight: Floats | None = None) -> Floats:
    """For each seed, the threshold that flags the scores strictly above its median."""
    medians = [np.quantile(row, 0.5, method="inverted_cdf", weights=weight) for row in scores]
    return np.asarray(np.nextafter(np.array(medians, scores.dtype), np.inf), np.float64)


def best_f1(scores: NDArray[Any], label: Bools, weight: Floats | None = None) -> float:
    """The score at which F1 is highest, and the highest such score."""
    order, ends = _descending(scores)
    weights = np.ones(len(order)) if weight is None else weight[order] / weight.max()
    flagged, hits = np.cumsum(weights)[ends], np.cumsum(weights * label[order])[ends]
    return float(scores[order[ends[(hits / (flagged + hits[-1])).round(12).argmax()]]])


def _descending(scores: NDArray[Any]) -> tuple[Ints, Ints]:
    """The rows from the highest score down, and the last place of each run of ties."""
    order = np.argsort(scores)[::-1]
    ranked = scores[order]
    return order, np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
