"""The AUC through placements, with the variance of DeLong, DeLong and Clarke-Pearson (1988, Biometrics 44:837)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints, blocks, divide
from realgap.stats.sample import Sample

_BLOCK = 2**16
"""The scores that are ranked at a time."""


def rank(scores: NDArray[Any]) -> tuple[Ints, Bools]:
    """Each line's order, and whether each place shares its score with the next."""
    ranked, tied = np.sort(scores), np.zeros(scores.shape, bool)
    np.equal(ranked[:, :-1], ranked[:, 1:], out=tied[:, :-1])
    return np.argsort(scores), tied


def placements(scores: NDArray[Any], positive: Floats, negative: Floats) -> Floats:
    """For a positive, the share of negatives below it, and for a negative, that of positives above it.

    The rows lie along the last axis, and `positive` and `negative` are their weights as such.
    """
    order, tied = rank(scores)
    positive, negative, found = positive.take(order), negative.take(order), np.empty(order.shape)
    by_rank = np.where(positive > 0, _share_below(negative, tied), 1 - _share_below(positive, tied))
    found.put(order + order.shape[1] * np.arange(len(order))[:, None], by_rank)
    return found


def precision_terms(scores: NDArray[Any], label: Bools, weight: Floats) -> Floats:
    """The two varying terms of the average precision × seeds × one domain's rows. Tied rows are flagged together."""
    order, tied = rank(scores)
    is_positive, weight = label.take(order), weight.take(order)
    flagged, hits = (
        _running(each[:, ::-1], np.roll(tied, 1, 1)[:, ::-1])[1][:, ::-1] for each in (weight, weight * is_positive)
    )
    precision, pull = divide(hits, flagged, 0), divide(weight * is_positive, flagged, 0)
    by_rank = is_positive * (precision + _running(pull, tied)[1]) - _running(pull * precision, tied)[1]
    found = np.empty((2, *scores.shape))
    np.put_along_axis(found[0], order, by_rank, 1)
    found[1] = label
    return found


def aucs_on(sample: Sample, seeds: Ints, rows: Ints) -> Floats:
    """The AUC of each of `seeds` on its own line of `rows`. NaN where those have one label only."""
    aucs = np.empty(len(seeds))
    for block in blocks(np.arange(len(seeds)), _BLOCK // rows.shape[1]):
        order, tied = rank(sample.scores[seeds[block, None], rows[block]])
        positive, negative = sample.label_weights(np.take_along_axis(rows[block], order, 1))
        wins = (positive * _share_below(negative, tied)).sum(axis=1)
        aucs[block] = divide(wins, positive.sum(axis=1) * negative.any(axis=1))
    return aucs


def auc_influence(sample: Sample, rows: Ints, coefficients: Floats) -> Floats:
    """Each row's influence on sums over seeds of coefficient × the AUC of these rows."""
    positive, negative = (each / each.sum() for each in sample.label_weights(rows))
    total = np.zeros((len(coefficients), len(rows)))
    for block in blocks(np.arange(len(sample.seed_index)), _BLOCK // len(rows)):
        placed = placements(sample.scores[np.ix_(sample.seed_index[block], rows)], positive, negative)
        total += coefficients[:, block] @ ((placed - (placed @ positive)[:, None]) * (positive + negative))
    return total


def _share_below(weight: Floats, tied: Bools) -> Floats:
    """The share of the weight that is ranked below each place, with ties counted half."""
    before, through = _running(weight, tied)
    return np.asarray((before + through) * divide(0.5, through[:, -1:], 0))


def _running(weight: Floats, tied: Bools) -> tuple[Floats, Floats]:
    """The weight before each place's run of ties, and that up to its end."""
    through = weight.cumsum(axis=1)
    before = through - weight
    if tied.any():
        before[:, 1:][tied[:, :-1]], through[tied] = 0, np.inf
        before = np.maximum.accumulate(before, axis=1)
        through = np.minimum.accumulate(through[:, ::-1], axis=1)[:, ::-1]
    return before, through
