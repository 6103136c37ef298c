"""Figures that are known only within bounds, in print."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from realgap.analysis.disclosure.bounds import DOWN, NEAREST, UP, Bounded, count_text


@pytest.mark.parametrize(
    ("figure", "form", "text"),
    [
        (Bounded(23.46, 23.54), ".1f", "23.5"),
        (Bounded(23.4, 23.46), ".1f", "23"),
        (Bounded(23.4, 23.6), ".1f", "23–24"),
        (Bounded(0.333, 0.5), ".1%", "30–50%"),
        (Bounded(-0.24, -0.1), "+.2f", "-0.3 to -0.1"),
        (Bounded(23.46, 23.49, DOWN), ".1f", "23.4"),
        (Bounded(23.41, 23.44, UP), ".1f", "23.5"),
        (Bounded(math.nan, math.nan), ".1f", "withheld"),
    ],
)
def test_a_bounded_figure_in_print(figure, form, text):
    assert format(figure, form) == text


@given(st.floats(0, 100), st.floats(0, 40), st.sampled_from([DOWN, NEAREST, UP]))
def test_a_printed_figure_is_true_from_one_bound_to_the_other(least, width, rounding):
    text, most = format(Bounded(least, least + width, rounding), ".1f"), least + width
    numbers, half = [float(each) for each in text.split("–")], 0.05 if "." in text else 0.5
    slack = 1e-4 + half * (rounding == NEAREST and len(numbers) == 1)
    assert rounding == UP or numbers[0] <= least + slack
    assert rounding == DOWN or numbers[-1] >= most - slack


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [(0, 0, "0"), (3, 3, "<11"), (1240, 1240, "1,240"), (122, 124, "~120"), (134, 136, "~140"), (27, 36, "20 to 40")],
)
def test_a_count_in_print(low, high, text):
    assert count_text(low, high) == text
