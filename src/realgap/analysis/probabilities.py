"""Whether scores are probabilities, and on which scale."""

import numpy as np

from realgap.data.predictions import Predictions
from realgap.stats.arrays import Floats

PERCENT = 100.0
_TOP_GRADE = 10
"""Whole numbers that end here are deciles or grades."""
_TOP_POINTS = 30
"""And those that end here are points, as a rule."""
_LEEWAY = 1.5
"""The factor by which the odds of the outcome may differ from those that the scores state, and still bear them out."""


def certainty(predictions: Predictions, *, asked: bool) -> float | None:
    """The score that means certain: 1, or 100 for percentages. None if the scores are no probabilities.

    Many an index runs from 0 to 100, so such scores count only if the outcomes bear them out as percentages, or if
    the user `asked` for calibration. Cells such as "45%" were read as 0.45 already.
    """
    scores = predictions.scores
    if predictions.class_scores is not None:
        return _total_of_classes(predictions.class_scores)
    if not predictions.has_positives or scores.min() < 0 or (top := scores.max()) > PERCENT:
        return None
    if top <= 1:
        return 1.0 if any(((row > 0) & (row < 1)).any() for row in scores) else None
    first = scores[0]
    whole = bool((first == np.rint(first)).all())
    if whole and (top <= (_TOP_GRADE if asked else _TOP_POINTS) or np.isin(first, (0, PERCENT)).all()):
        return None
    if asked and top > (_TOP_POINTS if whole else _TOP_GRADE):
        return PERCENT
    return PERCENT if _borne_out(first / PERCENT, predictions) else None


def _total_of_classes(scores: Floats) -> float | None:
    """What every row's scores add up to, if that is 1 or 100, as far as their rounding lets them."""
    totals = scores.sum(axis=1)
    least, most, leeway = totals.min(), totals.max(), 0.0051 * scores.shape[1]
    fits = (top for top in (1.0, PERCENT) if 1 - leeway <= least / top and most / top <= 1 + leeway)
    return next(fits, None) if scores.min() >= 0 else None


def _borne_out(risk: Floats, predictions: Predictions) -> bool:
    """Whether the outcome is about as common as is said, both above the mean risk and below it.

    A percentile can have the right mean by accident, but hardly in both halves.
    """
    weight = np.ones(len(risk)) if predictions.weight is None else predictions.weight / predictions.weight.max()
    upper = risk > np.average(risk, weights=weight)
    rows, observed, expected = (np.bincount(upper, weight * each, 2) for each in (1, predictions.label, risk))
    ours, theirs = observed * (rows - expected), expected * (rows - observed)
    return bool(((ours <= _LEEWAY * theirs) & (theirs <= _LEEWAY * ours)).all())
