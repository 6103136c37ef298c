"""Balanced accuracy and macro F1, as weighted shares of right predictions.

A row weighs more the rarer its classes are in its domain. Since each class counts alike however many rows it has, the
classes' differences add nothing to the variance, and are taken out of the rows' terms as far as their cases show them.
"""

import numpy as np

from realgap.metrics.formulas import ClassAverage
from realgap.stats.arrays import Floats, Ints, divide

_PRIOR_CASES = 4
"""A class of so many cases keeps half of what its difference from the average would add to the variance."""


def class_average_terms(terms: ClassAverage, predicted: Ints, truth: Ints, weight: Floats) -> Floats:
    """The two varying terms × seeds × one domain's rows. They are 0 if a class has no case there."""
    counted, n_seeds = np.array(terms.counted), len(predicted)
    n_classes = len(counted)
    cell = predicted + (truth.astype(np.intp) * n_classes + n_classes**2 * np.arange(n_seeds)[:, None])
    table = np.array([np.bincount(own - n_classes**2 * seed, weight, n_classes**2) for seed, own in enumerate(cell)])
    table = table.reshape(n_seeds, n_classes, n_classes)
    cases, by_calls = table.sum(axis=2), terms.of == "f1"
    if not cases[0, counted].all():
        return np.zeros((2, *predicted.shape))
    sizes = (cases + table.sum(axis=1) * by_calls) * counted
    part, right = divide(weight.sum() / counted.sum(), sizes, 0), np.eye(n_classes) * (1 + by_calls)
    scores = divide(table.diagonal(axis1=1, axis2=2) * (1 + by_calls), sizes, 0)
    n_cases = sizes * (weight.sum() / (weight @ weight)) / (1 + by_calls)
    apart = _centred(_centred(scores, counted) * (1 - np.sqrt(_PRIOR_CASES / (n_cases + _PRIOR_CASES))), counted)

    def of_both_classes(each: Floats) -> Floats:
        return np.asarray(each[:, :, None] + each[:, None, :] * by_calls)

    by_cell = np.array([right * part[:, :, None] - of_both_classes(part * apart), of_both_classes(part)])
    return np.asarray(by_cell.reshape(2, -1).take(cell, axis=1))


def _centred(by_class: Floats, counted: Floats) -> Floats:
    return np.asarray((by_class - (by_class @ counted / counted.sum())[:, None]) * counted)
