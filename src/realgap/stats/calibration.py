"""Logistic recalibration (Cox 1958, Biometrika 45:562): the slope and the intercept, by Newton's method."""

import numpy as np
from scipy import special

from realgap.metrics.formulas import FEWEST_TO_FIT, Recalibration
from realgap.stats.arrays import Bools, Floats, divide
from realgap.stats.clusters import kish_n

_NEAREST_TO_CERTAIN = 1e-6


def log_odds(risk: Floats) -> Floats:
    risk = risk.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    return np.asarray(np.log(risk / (1 - risk)))


def recalibration_terms(terms: Recalibration, logit: Floats, label: Bools, weight: Floats) -> Floats:
    """The two varying terms × seeds × one domain's rows. They are 0 where there are too few cases, or no fit."""
    outcomes = np.stack([label, ~label])
    cases = kish_n(outcomes * weight)
    if cases.min() < FEWEST_TO_FIT - 1e-9:
        return np.zeros((2, *logit.shape))
    weight, rarer = weight / weight.sum(), outcomes[cases.argmin()]
    value, influence = (_slope if terms.coefficient == "slope" else _intercept)(logit, label, weight)
    influence -= (influence @ weight)[:, None]  # the last step is in the value already
    found = np.stack([rarer * value + influence * (rarer @ weight), np.broadcast_to(rarer, logit.shape)])
    return np.where(np.isnan(value), 0, found)


def _intercept(logit: Floats, label: Bools, weight: Floats) -> tuple[Floats, Floats]:
    """The shift of the log odds that makes the mean risk right: Newton's method, with capped steps."""
    shift = np.zeros((len(logit), 1))
    for _ in range(50):
        fitted = _logistic(logit + shift)
        information = ((fitted - fitted**2) @ weight)[:, None]
        step = divide((label @ weight - fitted @ weight)[:, None], information, 0).clip(-2, 2)
        shift += step
        if abs(step).max() < 1e-4:
            break
    return np.where(abs(step) < 1e-4, shift, np.nan), (label - fitted) * divide(1.0, information)


def _slope(logit: Floats, label: Bools, weight: Floats) -> tuple[Floats, Floats]:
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
    return np.where(settled, slope, np.nan), residual * centred * divide(1.0, information)


def _logistic(logit: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logit))
