"""Corrections for testing many things at once."""

import numpy as np

from realgap.stats.arrays import Floats, Ints


def holm(p_values: Floats, test: Ints) -> tuple[Floats, int]:
    """Adjusted p-values (Holm 1979, Scandinavian Journal of Statistics 6:65), and the number of tests.

    Entries with the same `test` count once, and NaN not at all.
    """
    defined = ~np.isnan(p_values)
    _, first, inverse = np.unique(test[defined], return_index=True, return_inverse=True)
    distinct = p_values[defined][first]
    order = np.argsort(distinct)
    distinct[order] = np.maximum.accumulate(distinct[order] * np.arange(len(order), 0, -1))
    adjusted = np.full(len(p_values), np.nan)
    adjusted[defined] = np.minimum(distinct[inverse], 1)
    return adjusted, len(first)
