"""How well probabilities match outcomes in one set of rows: observed over expected, slope and intercept.

The slope and intercept are those of logistic recalibration (Cox 1958, Biometrika 45:562), fitted by Newton's method.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from realgap.stats.arrays import Floats, Ints, blocks, divide
from realgap.stats.clusters import Clusters, effective_cases
from realgap.stats.contrasts import Contrast
from realgap.stats.intervals import Statistic
from realgap.stats.sample import Sample
from realgap.stats.seeds import SeedVariation

FEWEST_CASES = 10
_BLOCK = 2**17
_NEAREST_TO_CERTAIN = 1e-6


def calibration(sample: Sample, rows: Ints) -> Contrast:
    """The logarithm of observed over expected, the slope and the intercept, each averaged over the seeds' own fits.

    The row variance is the sandwich estimate over clusters. All is NaN where there are too few cases for that to hold.
    """
    cases, n_seeds = effective_cases(sample, rows) if len(rows) else 0, len(sample.seed_index)
    if cases < FEWEST_CASES - 1e-9:
        unknown = np.full(3, np.nan)
        return Contrast(Statistic.student(unknown, unknown, unknown), SeedVariation(unknown, unknown, unknown))

    label, weight, clusters = sample.label[rows], sample.relative_weight[rows], Clusters.among(sample, rows)
    values, mean_influence, squares = [], np.zeros((3, 1)), np.zeros(3)
    for seeds in blocks(sample.seed_index, _BLOCK // len(rows)):
        value, by_row = _fit(sample.scores[np.ix_(seeds, rows)], label, weight / weight.sum())
        influence = clusters.sum(by_row)
        values.append(value)
        mean_influence = mean_influence + influence.sum(axis=1) / n_seeds
        squares += np.einsum("mkc,mkc->m", influence, influence)

    per_seed, variance, seed_df = np.hstack(values), (mean_influence**2).sum(axis=1), max(n_seeds - 1, 1)
    interaction = (squares - n_seeds * variance).clip(0) / seed_df * (n_seeds > 1)
    return Contrast(
        Statistic.student(per_seed.mean(axis=1), np.sqrt(variance * cases / (cases - 2)), df=cases - 2),
        SeedVariation(per_seed.var(axis=1) * n_seeds / seed_df, interaction, np.full(3, float(n_seeds))),
    )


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
