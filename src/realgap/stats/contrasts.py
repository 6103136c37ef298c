"""AUCs where `tally` does not reach: each seed on rows of its own, and weighted sums over seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints, divide
from realgap.stats.tally import BLOCK, Sample


def aucs_on(sample: Sample, seeds: Ints, rows: Ints) -> Floats:
    """The AUC of each of `seeds` on its own line of `rows`. NaN where those have one label only."""
    aucs, step = np.empty(len(seeds)), max(1, BLOCK // 8 // rows.shape[1])
    for start in range(0, len(seeds), step):
        block = slice(start, start + step)
        order, tied = _rank(sample.scores[seeds[block, None], rows[block]])
        positive, negative = _label_weights(sample, np.take_along_axis(rows[block], order, 1))
        wins = (positive * _below(negative, tied)).sum(axis=1)
        aucs[block] = divide(wins, positive.sum(axis=1) * negative.sum(axis=1))
    return aucs


def contrast_errors(sample: Sample, members: Sequence[Ints], coefficients: Floats, sums: Bools) -> Floats:
    """Standard errors, over rows, of sums of coefficient × (a group's AUC - the overall AUC).

    `members` are each group's rows, `coefficients` is groups × the sample's seeds, and each line of
    `sums` says which groups it adds up. This is DeLong's variance, with influences added by cluster.
    """
    influence = -_influence(sample, np.arange(len(sample.label)), sums @ coefficients)
    for rows, own, within in zip(members, coefficients, sums.T, strict=True):
        influence[np.ix_(within, rows)] += _influence(sample, rows, own[None])
    if sample.cluster is not None:
        influence = np.array([np.bincount(sample.cluster, each) for each in influence])
    return np.asarray(np.sqrt((influence**2).sum(axis=1)))


def effective_cases(sample: Sample, rows: Ints) -> float:
    """Kish's count of the clusters that hold these rows' positives, or their negatives if that is fewer."""
    cluster = rows if sample.cluster is None else sample.cluster[rows]
    weights = (np.bincount(cluster, each) for each in _label_weights(sample, rows))
    return min(float(divide(each.sum() ** 2, (each**2).sum(), 0)) for each in weights)


def _influence(sample: Sample, rows: Ints, coefficients: Floats) -> Floats:
    """Each row's influence on sums over seeds of coefficient × the AUC of these rows."""
    positive, negative = (each / each.sum() for each in _label_weights(sample, rows))
    total, step = np.zeros((len(coefficients), len(rows))), max(1, BLOCK // 8 // len(rows))
    for start in range(0, len(sample.seed_index), step):
        block = slice(start, start + step)
        order, tied = _rank(sample.scores[np.ix_(sample.seed_index[block], rows)])
        ups, downs = positive[order], negative[order]
        beats, beaten = _below(downs, tied), 1 - _below(ups, tied)
        auc = (ups * beats).sum(axis=1, keepdims=True)
        influence = np.empty(order.shape)
        np.put_along_axis(influence, order, ups * (beats - auc) + downs * (beaten - auc), 1)
        total += coefficients[:, block] @ influence
    return total


def _label_weights(sample: Sample, rows: Ints) -> tuple[Floats, Floats]:
    """The rows' weights as positives and as negatives."""
    weight = 1.0 if sample.weight is None else sample.weight[rows] / sample.weight.max()
    positive = sample.label[rows] * weight
    return positive, weight - positive


def _rank(scores: NDArray[Any]) -> tuple[Ints, Bools]:
    """Each line's order, and whether each place but the last shares its score with the next."""
    ranking = np.sort(scores)
    return np.argsort(scores), ranking[:, 1:] == ranking[:, :-1]


def _below(weight: Floats, tied: Bools) -> Floats:
    """The weight ranked below each place, with ties counted half."""
    through = weight.cumsum(axis=1)
    before = through - weight
    if tied.any():
        before[:, 1:][tied], through[:, :-1][tied] = 0, np.inf
        before = np.maximum.accumulate(before, axis=1)
        through = np.minimum.accumulate(through[:, ::-1], axis=1)[:, ::-1]
    return np.asarray((before + through) / 2)
