"""The study in plain loops: what the tests compare it with, and the benchmark times it against."""

import numpy as np
from sklearn.metrics import roc_auc_score


def auc(run, seed, rows=slice(None)):
    label = run.label[rows]
    if label.all() or not label.any():
        return np.nan
    return roc_auc_score(label, run.scores[seed, rows], sample_weight=None if run.weight is None else run.weight[rows])


def members(run):
    return [np.flatnonzero(each.codes == code) for each in run.attributes for code in range(len(each.groups))]


def aucs(run):
    """Each seed's overall AUC, and groups × seeds."""
    sets = [slice(None), *members(run)]
    values = np.array([[auc(run, seed, rows) for seed in range(len(run.seeds))] for rows in sets])
    return values[0], values[1:]


def equal_size_aucs(run, size, draws, rng):
    """Groups × seeds × draws."""
    seeds = range(len(run.seeds))
    return np.array(
        [
            [[auc(run, seed, rng.choice(rows, size, replace=False)) for _ in range(draws)] for seed in seeds]
            for rows in members(run)
        ]
    )


def stratified_resamples(run, count, rng):
    strata = np.flatnonzero(run.label), np.flatnonzero(~run.label)
    for _ in range(count):
        yield np.concatenate([rng.choice(rows, len(rows)) for rows in strata])


def farthest_gaps(run, seed, resamples):
    """Resamples × groups × (recall, parity, specificity), for resamples given as lists of rows."""
    flags, gaps = run.scores[seed] >= run.thresholds[seed], []
    for rows in resamples:
        cell, weight = 2 * run.label[rows] + flags[rows], None if run.weight is None else run.weight[rows]
        gaps.append(np.concatenate([_gaps(each, each.codes[rows], cell, weight) for each in run.attributes]))
    return np.array(gaps)


def _gaps(attribute, group, cell, weight):
    tn, fp, fn, tp = np.bincount(4 * group + cell, weight, 4 * len(attribute.groups)).reshape(-1, 4).T
    with np.errstate(invalid="ignore"):
        rates = np.array([tp / (tp + fn), (tp + fp) / (tn + fp + fn + tp), tn / (tn + fp)]).T
    pairs = rates[:, None] - rates
    pairs[np.diag_indices(len(rates))] = np.nan
    farthest = np.where(np.isnan(pairs), -1, abs(pairs) + 1e-9 * (pairs > 0)).argmax(axis=1)  # a tie is positive
    return np.take_along_axis(pairs, farthest[:, None], 1)[:, 0]
