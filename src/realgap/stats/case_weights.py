"""How much a success weighs, and how much a failure.

In a chart review the few missed cases weigh twenty times the others, and a small group often shows none. Its limits
must then allow for one that heavy, as the gamma interval for weighted rates does (Fay and Feuer 1997, Statistics in
Medicine 16:791). So each domain borrows one success and one failure from the whole test set, on the scale
of its own rows.
"""

import numpy as np

from realgap.metrics import Metric
from realgap.stats.arrays import Floats, divide
from realgap.stats.sample import WHOLE_UNCLUSTERED
from realgap.stats.sums.sufficient import SufficientStatistics

_ROUNDING = 1e-12


def case_weights(metric: Metric, sums: SufficientStatistics) -> Floats:
    """Domains × 2 × 2: the typical row among the successes and among the failures, as a share of the metric's cases.
    First come those with the borrowed cases, and then the domain's own.

    Typical is the mean by weight, Σw²/Σw. With equal rows both are 1/n, and for the AUC 1/positives + 1/negatives.
    What is no proportion has only one kind of case.
    """
    formula, every_row = metric.formula, metric.formula.terms.every_row
    outcomes = np.array(
        [formula.numerators, formula.cases - formula.numerators] if metric.scale.is_proportion else [formula.cases] * 2
    )
    any_row = divide(sums.row_products @ every_row @ every_row, sums.mean @ every_row, 0)
    # The weights and their squares × domains × outcomes × ratios × terms.
    by_term = np.array([sums.mean[:, None, None] * outcomes, (formula.cases @ sums.row_products)[:, None] * outcomes])
    (weight, squares), cases = by_term.sum(axis=-1).clip(0), sums.mean @ formula.cases.T

    # Of an outcome that is several cells, as errors are, the whole set lends the heaviest.
    whole = by_term[:, WHOLE_UNCLUSTERED]
    whole = np.where((outcomes >= 0).all(axis=-1, keepdims=True), whole, whole.sum(axis=-1, keepdims=True))
    seen = whole[0] > _ROUNDING * cases[WHOLE_UNCLUSTERED, :, None]
    lent = divide(whole[1], whole[0] * seen * any_row[WHOLE_UNCLUSTERED], 0).max(axis=-1)
    borrowed = any_row[:, None, None] * np.where(lent > 0, lent, np.array([[formula.success_weight], [1]]))

    added = np.stack([borrowed, 0 * borrowed], axis=1)
    typical = divide(squares[:, None] + added**2, (weight[:, None] + added) * cases[:, None, None], 0)
    if not metric.scale.is_proportion:  # Student's limits have no room for a case that is missing
        typical[:, 0] = np.maximum(typical[:, 1], divide(borrowed, cases[:, None], 0))
    return np.asarray(typical.sum(axis=-1) * (formula.degree / len(formula.cases)) ** 2)
