"""The correction: by hand, against statsmodels and plain loops, and by simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

import realgap
from realgap.stats import multiplicity
from realgap.stats.multiplicity import Subjects, step_down
from tests.helpers import simulated
from tests.stats import oracle

approx = pytest.approx


def family(state, n_subjects=4, n_tests=5):
    rng = np.random.default_rng(state)
    p = rng.random((n_subjects, n_tests)) ** 6
    p[rng.random(p.shape) < 0.15] = np.nan
    correlation = np.array([np.corrcoef(rng.normal(size=(n_tests, 4))) for _ in p])
    return p, Subjects(rng.integers(0, 40, n_subjects).astype(float), correlation)


def test_unrelated_tests_get_holms_correction():
    p = np.random.default_rng(0).random(30) ** 5
    assert step_down(p[:, None], Subjects.unrelated(30)).ravel() == approx(multipletests(p, method="holm")[1])


def test_weights_by_hand():
    """With 20 and 5 cases, the two tests have 4/5 and 1/5 of the error rate until the first is rejected."""
    subjects = Subjects(np.array([20.0, 5.0]), np.ones((2, 1, 1)))
    assert step_down(np.array([[0.02], [0.009]]), subjects).ravel() == approx([0.025, 0.025])
    assert step_down(np.array([[0.5], [0.009]]), subjects).ravel() == approx([0.5, 0.045])


@pytest.mark.parametrize("rho", [-0.9, 0.5, 0.99])
def test_two_tests_cost_at_least_the_exact_chance_and_hardly_more(rho):
    correlation, z = np.array([[1, rho], [rho, 1]]), stats.norm.isf(0.005)
    exact = 1 - stats.multivariate_normal(cov=correlation, seed=0).cdf([z, z], lower_limit=[-z, -z])
    adjusted = step_down(np.array([[0.01, 0.9]]), Subjects(np.array([50.0]), correlation[None]))[0, 0]
    assert exact - 1e-5 <= adjusted <= 1.01 * exact


@given(st.integers(0, 999))
def test_it_matches_the_plain_loops(state):
    p, subjects = family(state)
    expected = np.maximum(oracle.step_down(p, subjects.cases, subjects.correlation), p)
    np.testing.assert_allclose(step_down(p, subjects), expected, rtol=1e-6)


def test_a_huge_family_is_a_little_more_cautious(monkeypatch):
    p, subjects = family(1, 300, 7)
    monkeypatch.setattr(multiplicity, "_MOST_EDGES", 10**9)
    exact = step_down(p, subjects)
    monkeypatch.undo()
    excess = (step_down(p, subjects) / exact)[~np.isnan(p)]
    assert 1 - 1e-9 <= excess.min() < excess.max() < 1.1


def test_correlated_normal_tests_err_one_time_in_twenty():
    rng, correlation = np.random.default_rng(0), 0.9 ** abs(np.subtract.outer(range(6), range(6)))
    subjects = Subjects(np.array([30.0, 4.0]), np.array([correlation] * 2))
    p = 2 * stats.norm.sf(abs(rng.multivariate_normal(np.zeros(6), correlation, (1500, 2))))
    assert 0.033 < np.mean([step_down(each, subjects).min() < 0.05 for each in p]) < 0.062


def test_the_metrics_correlations_are_a_bootstraps():
    data, rng = simulated(2, 1500), np.random.default_rng(0)
    found = realgap.audit(**data).source.measured.gap_subjects.correlation[0]

    def values(rows):
        y, score = data["label"][rows], data["score"][0, rows]
        f, auc = score >= 0.5, (stats.rankdata(score)[y].mean() - (y.sum() + 1) / 2) / (~y).sum()
        return np.array([auc, f.mean(), f[y].mean(), f[~y].mean(), y[f].mean(), 1 - y[~f].mean(), (y == f).mean()])

    sides = [np.flatnonzero(data["groups"] == name) for name in "ba"]
    gaps = [np.subtract(*(values(rng.choice(rows, len(rows))) for rows in sides)) for _ in range(1000)]
    assert found == approx(np.corrcoef(gaps, rowvar=False), abs=0.09)
