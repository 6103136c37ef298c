"""How much a success weighs, and how much a failure.

In a chart review the few missed cases weigh twenty times the others, and a small group often shows none. Its limits
must then allow for one that heavy, as the gamma interval for weighted rates does (Fay and Feuer 1997, Statistics in
Medicine 16:791). So each domain borrows one success and one failure from the whole test set.
"""

import numpy as np

from realgap.metrics.formulas import Formula
from realgap.stats.arrays import Floats, divide
from realgap.stats.sample import WHOLE_UNCLUSTERED
from realgap.stats.sums.sufficient import SufficientStatistics

_ROUNDING = 1e-12


def case_weights(formula: Formula, sums: SufficientStatistics) -> tuple[Floats, Floats]:
    """The typical row among each domain's successes, and among its failures, as a share of the proportion's cases.

    Typical is the mean by weight, Σw²/Σw. With equal rows both are 1/n, and for the AUC 1/positives + 1/negatives.
    """
    every_row, products = formula.terms.every_row, sums.row_products
    any_row = divide(products @ every_row @ every_row, sums.mean @ every_row, 0)
    cases, with_cases = sums.mean @ formula.cases.T, products @ formula.cases.T

    def sums_of(outcome: Floats) -> tuple[Floats, Floats]:
        return (sums.mean @ outcome.T).clip(0), np.einsum("ri,dir->dr", outcome, with_cases).clip(0)

    def of_whole(outcome: Floats) -> Floats:
        """In units of a typical row, and NaN if there is no such case."""
        weight, squares = (each[WHOLE_UNCLUSTERED] for each in sums_of(outcome))
        return divide(squares, weight * any_row[WHOLE_UNCLUSTERED] * (weight > _ROUNDING * cases[WHOLE_UNCLUSTERED]))

    def typical(outcome: Floats, counts_for: float) -> Floats:
        # Of an outcome that is several cells, as errors are, the heaviest cell is lent.
        cells = [outcome * each for each in np.eye(4)] if (outcome >= 0).all() else [outcome]
        borrowed = any_row[:, None] * np.nan_to_num(np.fmax.reduce([*map(of_whole, cells)]), nan=counts_for)
        weight, squares = sums_of(outcome)
        return np.asarray(divide(squares + borrowed**2, (weight + borrowed) * cases, 0).sum(axis=1))

    scale = (formula.degree / len(formula.cases)) ** 2
    return (
        scale * typical(formula.numerators, formula.success_weight),
        scale * typical(formula.cases - formula.numerators, 1),
    )
