"""Limits for the least or the greatest of several true values."""

import numpy as np
import pytest
from scipy.stats import binomtest

from realgap.stats.extremes import extremes, furthest
from realgap.stats.intervals import Statistic


def exact(successes, n, level):
    return binomtest(successes, n).proportion_ci(level)


def test_limits_are_the_least_of_scipys_exact_ones():
    values = Statistic.proportion(np.array([0.6, 0.7, np.nan, 0.95]), np.array([1000.0, 10, 0, 1000]))
    found = extremes(values, False, 0.95)
    assert (found.index, found.value) == ([0], [0.6])
    assert found.low == pytest.approx(exact(7, 10, 0.95).low)
    assert found.high == pytest.approx(exact(600, 1000, 1 - 0.05 / 3).high)
    assert found.could_be.tolist() == [True, True, False, False]


def test_each_set_has_its_own_direction_and_an_empty_one_is_undefined():
    values = Statistic.proportion(np.array([0.2, 0.4, 0.8, 0.6, np.nan]), np.full(5, 50.0))
    found = extremes(values, np.array([True, True, False, False, False]), 0.9, np.array([0, 0, 1, 1, 2]))
    assert found.index.tolist() == [1, 3, -1]
    assert (found.low[0], found.high[0]) == pytest.approx((exact(20, 50, 0.95).low, exact(20, 50, 0.9).high))
    assert (found.low[1], found.high[1]) == pytest.approx((1 - found.high[0], 1 - found.low[0]))
    assert np.isnan([found.value[2], found.low[2], found.high[2]]).all()


@pytest.mark.parametrize("first", [0.7, 0.62, 0.4])
def test_the_least_of_twelve_is_covered(first):
    truth, n_trials = np.array([first] + [0.7] * 11), 1000
    seen = np.random.default_rng(0).binomial(200, truth, (n_trials, 12)).ravel() / 200
    sets = np.repeat(np.arange(n_trials), 12)
    found = extremes(Statistic.proportion(seen, np.full(seen.shape, 200.0)), False, 0.95, sets)
    assert np.mean((found.low <= first) & (first <= found.high)) >= 0.94
    assert found.could_be[::12].mean() >= 0.94


def test_the_furthest_from_an_ideal_lies_on_one_side_or_may_on_either():
    values = Statistic.student(np.array([0.5, 1.1, 0.8, 1.25]), np.full(4, 0.05), 1e9)
    found = furthest(values, np.ones(2), 0.95, np.array([0, 0, 1, 1]))
    assert found.index.tolist() == [0, 3]
    assert found.low == pytest.approx([0.5 - 1.96 * 0.05, 0.8 - 1.96 * 0.05], abs=1e-4)
    assert found.high == pytest.approx([0.5 + 2.2414 * 0.05, 1.25 + 1.96 * 0.05], abs=1e-4)
    assert found.could_be.tolist() == [True, False, True, True]


@pytest.mark.parametrize("truth", [(1, 1, 1, 1), (0.8, 1.19, 1.19, 1.19), (1.3, 1.3, 1.3, 1.3), (0.5, 1, 1, 1)])
def test_the_furthest_is_covered(truth):
    seen = np.random.default_rng(0).normal(truth, 0.1, (2000, 4)).ravel()
    values = Statistic.student(seen, np.full(seen.shape, 0.1), 1e9)
    found = furthest(values, np.ones(2000), 0.95, np.repeat(np.arange(2000), 4))
    assert np.mean((found.low <= truth[0]) & (truth[0] <= found.high)) >= 0.94
