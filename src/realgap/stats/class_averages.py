"""Balanced accuracy and macro F1, as weighted shares of right predictions.

A row weighs more the rarer its classes are in its domain. Since each class counts alike however many rows it has, the
classes' differences add nothing to the variance, and are taken out of the rows' terms as far as their cases show them.
"""

import numpy as np

from realgap.metrics.formulas import ClassAverage
from realgap.stats.arrays import Bools, Floats, Ints, divide

_PRIOR_CASES = 4
"""A class of so many cases keeps half of what its difference from the average would add to the variance."""


def class_average_terms(terms: ClassAverage, predicted: Ints, truth: Ints, weight: Floats) -> Floats:
    """The two varying terms × seeds × one domain's rows. They are 0 if a class has no case there."""
    counted, n_seeds = np.array(terms.counted), len(predicted)
    n_classes = len(counted)
    by_calls, hit = terms.of == "f1", predicted == truth
    cases = np.bincount(truth, weight, n_classes)
    if not cases[counted].all():
        return np.zeros((2, *predicted.shape))
    first = n_classes * np.arange(n_seeds)[:, None]
    true, called = first + truth, first + predicted  # as places in a table of seeds × classes

    def by_class(weights: Floats) -> Floats:
        totals = np.bincount(called.ravel(), weights.ravel(), n_seeds * n_classes)
        return np.asarray(totals, float).reshape(n_seeds, n_classes)

    # Recall is hits over cases, and F1 is hits over the mean of cases and calls.
    hits = by_class(hit * weight)
    sizes = ((cases + by_class(np.tile(weight, n_seeds))) / 2 if by_calls else cases + 0 * hits) * counted
    part, n_cases = divide(weight.sum() / counted.sum(), sizes, 0), sizes * weight.sum() / (weight @ weight)
    apart = _centred(divide(hits, sizes, 0), counted) * (1 - np.sqrt(_PRIOR_CASES / (n_cases + _PRIOR_CASES)))
    by_place = np.array([-part * _centred(apart, counted), part]).reshape(2, -1) / (1 + by_calls)
    found = by_place.take(true, axis=1)
    of_hits = found[1] * hit * (1 + by_calls)
    if by_calls:
        found += by_place.take(called, axis=1)
    found[0] += of_hits
    return np.asarray(found)


def _centred(by_class: Floats, counted: Bools) -> Floats:
    return np.asarray((by_class - (by_class @ counted / counted.sum())[:, None]) * counted)
