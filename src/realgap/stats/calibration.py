"""How well probabilities match outcomes in one set of rows: observed over expected, slope and intercept."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from realgap.stats.arrays import Floats, Ints, divide
from realgap.stats.intervals import normal_margin
from realgap.stats.tally import Sample

FEWEST_CASES = 10
_BLOCK = 2**17
_NEAREST_TO_CERTAIN = 1e-6


def calibration(sample: Sample, rows: Ints) -> Floats:
    """Observed over expected, the slope and the intercept × estimate, lower and upper limit.

    Each is fitted for every seed and averaged (the ratio on the log scale). Its row variance is the
    sandwich estimate over clusters. All is NaN where there are too few cases for that to hold.
    """
    label, seeds = sample.label[rows], sample.seed_index
    weight = np.ones(len(rows)) if sample.weight is None else sample.weight[rows] / sample.weight.max()
    cluster = (
        np.arange(len(rows)) if sample.cluster is None else np.unique(sample.cluster[rows], return_inverse=True)[1]
    )
    shares = [np.bincount(cluster, weight * side) for side in (label, ~label)]
    cases = min(share.sum() ** 2 / (share @ share) if share.any() else 0 for share in shares)
    if cases < FEWEST_CASES - 1e-9:
        return np.full((3, 3), np.nan)

    order = np.argsort(cluster, kind="stable")
    rows, label, weight = rows[order], label[order], weight[order] / weight.sum()
    starts = np.flatnonzero(np.diff(cluster[order], prepend=-1))
    values, mean, squares = [], np.zeros((3, len(starts))), np.zeros(3)
    for block in np.split(seeds, range(step := max(1, _BLOCK // len(rows)), len(seeds), step)):
        value, influence = _fit(sample.scores[np.ix_(block, rows)], label, weight)
        influence = influence if len(starts) == len(rows) else np.add.reduceat(influence, starts, axis=2)
        values.append(value)
        mean += influence.sum(axis=1) / len(seeds)
        squares += np.einsum("mkc,mkc->m", influence, influence)

    per_seed, k, observed = np.hstack(values), len(seeds), (mean**2).sum(axis=1)
    spread, interaction = per_seed.var(axis=1) * k / max(k - 1, 1), (squares - k * observed).clip(0) / max(k - 1, 1)
    margin = normal_margin(observed * cases / (cases - 2), np.full(3, cases - 2), spread, interaction * (k > 1), k)
    result: Floats = per_seed.mean(axis=1)[:, None] + margin[:, None] * np.array([0, -1, 1])
    result[0] = np.exp(result[0].clip(-700, 700))
    return result


def _fit(scores: NDArray[Any], label: NDArray[np.bool_], weight: Floats) -> tuple[Floats, Floats]:
    """The three statistics for each seed, and each row's influence on them."""
    risk = scores.astype(np.float64).clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    observed, expected = label @ weight, (risk @ weight)[:, None]
    logit = np.log(risk / (1 - risk))
    (intercept, on_intercept), (slope, on_slope) = _intercept(logit, label, weight), _slope(logit, label, weight)
    on_ratio = weight * (label / observed - risk / expected)
    return np.hstack([np.log(observed / expected), slope, intercept]).T, np.stack([on_ratio, on_slope, on_intercept])


def _intercept(logit: Floats, label: NDArray[np.bool_], weight: Floats) -> tuple[Floats, Floats]:
    """The shift of the log odds that makes the mean risk right: Newton's method, with capped steps."""
    shift = np.zeros((len(logit), 1))
    for _ in range(50):
        fitted = _logistic(logit + shift)
        information = ((fitted - fitted**2) @ weight)[:, None]
        step = divide((label @ weight - fitted @ weight)[:, None], information, 0).clip(-2, 2)
        shift += step
        if abs(step).max() < 1e-4:
            break
    return np.where(abs(step) < 1e-4, shift, np.nan), (label - fitted) * weight * divide(1.0, information)


def _slope(logit: Floats, label: NDArray[np.bool_], weight: Floats) -> tuple[Floats, Floats]:
    """The slope of the outcome's log odds on the model's. NaN for constant scores, or a perfect ranking."""
    x = logit - (logit @ weight)[:, None]
    level, slope = np.full((len(x), 1), special.logit(label @ weight)), np.zeros((len(x), 1))
    for _ in range(20):
        fitted = _logistic(level + slope * x)
        residual, variance = label - fitted, fitted - fitted**2
        total = (variance @ weight)[:, None]
        centre = divide(((variance * x) @ weight)[:, None], total, 0)
        centred = x - centre
        information = ((variance * centred**2) @ weight)[:, None]
        step = divide(((residual * centred) @ weight)[:, None], information - 1e-20, 0).clip(-10, 10)
        level += (divide((residual @ weight)[:, None], total, 0) - centre * step).clip(-3, 3)
        slope += step
        if abs(step).max() < 1e-4:
            break
    settled = (abs(step) < 1e-4) & (information > 1e-12)
    return np.where(settled, slope, np.nan), residual * centred * weight * divide(1.0, information)


def _logistic(logit: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logit))
