"""Text as numbers."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realgap.data.columns.column import Column
from realgap.data.columns.numbers import holds_numbers, to_numbers, to_weights
from realgap.errors import RealgapError


def column(*cells: object, semicolons: bool = False) -> Column:
    return Column("x", pl.Series(cells), frozenset({"?", "-9"}), semicolons)


@pytest.mark.parametrize(
    ("cells", "semicolons", "expected"),
    [
        (["1.234", "2"], False, [1.234, 2]),
        (["1.234", "0.5"], True, [1.234, 0.5]),
        (["1.234", "0,5"], True, [1234, 0.5]),
        (["1,234", "0.5"], False, [1234, 0.5]),
        (["1,234", "0,5"], False, [1.234, 0.5]),
        (["1.234.567", "2"], True, [1234567, 2]),
        (["1\u00a0234,5", "-1,5E-3"], True, [1234.5, -0.0015]),
        ([" 1 ", "NA", "#N/A", "NaN", "", None, "?", "-9.0"], False, [1] + [np.nan] * 7),
    ],
)
def test_conventions(cells: list[str], semicolons: bool, expected: list[float]) -> None:
    np.testing.assert_array_equal(to_numbers(column(*cells, semicolons=semicolons)), expected)


@pytest.mark.parametrize(("cell", "semicolons"), [("1,234", False), ("1,234", True), ("1.234", True)])
def test_ambiguous_marks_are_refused(cell: str, semicolons: bool) -> None:
    with pytest.raises(RealgapError, match="ambiguous: in data row 2 "):
        to_numbers(column("987", cell, semicolons=semicolons))


def test_mixed_conventions_are_refused() -> None:
    with pytest.raises(RealgapError, match="data row 3 does not"):
        to_numbers(column("0,5", "0,25", "0.5"))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(allow_nan=False), max_size=8), st.sampled_from(".,"), st.booleans())
def test_any_float_survives_either_decimal_mark(numbers: list[float], mark: str, semicolons: bool) -> None:
    cells = [repr(number).replace(".", mark) for number in [0.5, *numbers]]
    assert to_numbers(column(*cells, semicolons=semicolons)).tolist() == [0.5, *numbers]


def test_numeric_columns_are_told_from_text() -> None:
    assert holds_numbers(column("1,5", "?", "NA"))
    assert not holds_numbers(column("250.1", "V57"))


def test_weights() -> None:
    assert to_weights(column(0, 3)).tolist() == [0, 3]
    for bad, cause in [(-1.0, "negative in data row 2"), (None, "blank"), (np.inf, "infinite"), (0.0, "Every weight")]:
        with pytest.raises(RealgapError, match=cause):
            to_weights(column(0.0, bad))
