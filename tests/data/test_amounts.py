"""Amounts of money as numbers."""

import numpy as np
import pandas as pd
import pytest

from realgap.data.columns.arrays import to_series
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import holds_numbers, to_numbers


def column(cells):
    return Column("x", to_series(cells, "x"))


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,230.00", "-$5", "$-6.50", "($7.25)", "$ (8)", "."], [1230, -5, -6.5, -7.25, -8, np.nan]),
        (["(1,230)", "987"], [-1230, 987]),
        (["$1,230", "$987"], [1230, 987]),
        (["1 230 €", "12,50 €"], [1230, 12.5]),
        (["1.230 €", "999 €"], [1230, 999]),
        (["EUR 1.230,50", "EUR 2"], [1230.5, 2]),
        (["\N{MINUS SIGN}0.5", "1e\N{MINUS SIGN}2", r"\N", "?"], [-0.5, 0.01, np.nan, np.nan]),
    ],
)
def test_amounts(container, cells, expected):
    assert holds_numbers(column(container(cells)))
    np.testing.assert_array_equal(to_numbers(column(container(cells))), expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["$5", "5 €"],
        ["$", "$$"],
        ["(a)", "1"],
        ["$5-$10"],
        pd.Series(["01", "250"]),
        pd.Series([1.5], dtype="category"),
    ],
)
def test_what_is_no_amount(cells):
    assert not holds_numbers(column(cells))
