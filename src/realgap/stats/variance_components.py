"""Two-way variance components of a grid with one value a cell, and perhaps holes.

This is the method of symmetric sums (Koch 1967, Technometrics 9:93).
"""

import numpy as np

from realgap.stats.arrays import Floats, Ints, divide


def variance_components(values: Floats, rows: Ints, columns: Ints) -> Floats:
    """3 × series: the variance due to the row, the column and their interaction. `values` is series × cells.

    Half the mean squared difference of two cells estimates the sum of the components that they do not
    share. On a full grid that is the analysis of variance. An estimate below 0 is raised to 0.
    """
    everywhere, same_row, same_column = (_pairs(values, level) for level in (np.zeros_like(rows), rows, columns))
    apart = everywhere - same_row - same_column
    total, not_row, not_column = (divide(squares / 2, n) for squares, n in (apart, same_row, same_column))
    components = np.array([total - not_row, total - not_column, not_row + not_column - total])
    return np.where(np.isnan(components).any(axis=0), np.nan, components.clip(0))


def _pairs(values: Floats, level: Ints) -> Floats:
    """Over the pairs of cells on the same level: their squared differences, and their number."""
    sums = np.zeros((2, len(values)))
    for each in np.unique(level):
        cells = values[:, level == each]
        n = cells.shape[1]
        sums[0] += n * n * cells.var(axis=1)
        sums[1] += n * (n - 1) / 2
    return sums
