"""Thresholds chosen from one seed's scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.metrics.rules import TopShare, between
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.quota import bandwidth


def for_flag_rate(scores: NDArray[Any], rate: float, weight: Floats | None = None) -> float:
    """The score at which the flagged share is nearest to `rate`. Tied rows are flagged together."""
    return float(for_flag_rates(scores, [rate], weight)[0])


def for_flag_rates(scores: NDArray[Any], rates: Sequence[float], weight: Floats | None = None) -> Floats:
    order, ends = _descending(scores)
    flagged = ends + 1.0 if weight is None else np.cumsum(weight[order])[ends]
    above = flagged.searchsorted(np.multiply(rates, flagged[-1])).clip(max=len(ends) - 1)
    nearest = np.array([flagged.searchsorted(flagged[(above - 1).clip(0)]), above])
    miss = abs(flagged[nearest] / flagged[-1] - rates).round(12)
    return np.asarray(scores[order[ends[np.choose(miss.argmin(axis=0), nearest)]]], np.float64)


def top_share(scores: NDArray[Any], rate: float, weight: Floats | None = None) -> TopShare:
    """The rule that flags this share of each seed's rows."""
    width = bandwidth(rate, scores.shape[1])
    low, cut, high = np.array([for_flag_rates(row, [rate + width, rate, rate - width], weight) for row in scores]).T
    return TopShare(cut, near=between(low, high))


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
