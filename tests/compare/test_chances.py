"""Remedies that are a coin toss are not offered."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, ndtri

from benchmarks import change_simulate as simulate
from realgap.analysis.settings import Settings
from realgap.data.load.predictions import load_predictions
from realgap.results.remedies import run_remedies
from realgap.stats.intervals import Statistic
from realgap.stats.narrowing import chance_to_narrow
from realgap.stats.own_line import own_line_p_value
from tests.helpers import codes, one


def run_of(**groups):
    """Each group's positives, which are as many as its negatives, and its TPR. Scores are normal quantiles."""
    parts = [(name, label, n, rate if label else 0.1) for name, (n, rate) in groups.items() for label in (0, 1)]
    names, labels, sizes, _ = zip(*parts, strict=True)
    score = np.concatenate([ndtri(rate) + ndtri((np.arange(n) + 0.5) / n) for *_, n, rate in parts])
    rows = load_predictions(None, label=np.repeat(labels, sizes), groups=np.repeat(names, sizes), score=score)
    rows = replace(rows, thresholds=np.zeros(1))
    return replace(rows, validation=rows)


def remedied(run, *names):
    return run_remedies(run, run.attributes[0].name, names, Settings())


def prose(text):
    return " ".join(str(text).split())


def test_a_toss_keeps_the_common_threshold_and_so_its_gap():
    result = remedied(run_of(Coast=(1000, 0.6), Hills=(800, 0.4), Isles=(16, 0.5)))
    hills, isles = (one(result.chances, remedy="equal-tpr", group=name) for name in ("Hills", "Isles"))
    assert (hills["fitted"], hills["chance"], hills["reason"]) == (True, 0.95, None)
    assert (isles["fitted"], isles["n_cases"], isles["chance"] < 0.5) == (False, 16, True)
    gaps = result.changes.filter(remedy="equal-tpr", metric="tpr")
    assert one(gaps, group="Hills")["candidate_gap"] == pytest.approx(0)
    assert one(gaps, group="Isles")["signed_change"] == 0
    assert "coin-toss" not in codes(result)
    assert "n_cases" not in result.publish()["chances"].columns


def test_with_no_group_to_help_nothing_is_offered_unless_it_is_named(tmp_path):
    run = run_of(Coast=(200, 0.54), Isles=(50, 0.46), Rockall=(3, 0.5))
    result = remedied(run)
    assert (result.candidates, len(result.settings["not_offered"]), len(result.changes)) == ({}, 4, 0)
    for text in map(prose, (result, result.to_markdown(), result.to_html())):
        assert all(part in text for part in ("No remedy is offered", "beats a coin toss", "it would take about"))
    assert "Rockall" not in result.to_html()
    assert [path.stem for path in result.export_tables(tmp_path)] == ["chances"]
    named = remedied(run, "equal-tpr")
    assert one(named.chances, group="Isles")["fitted"]
    assert '"equal-tpr" may be a coin toss' in prose(named)


def test_the_cases_needed_are_about_enough():
    needed = one(remedied(run_of(a=(100, 0.55), b=(80, 0.5))).chances, remedy="equal-tpr")["cases_needed"]
    offered = [
        "equal-tpr" in remedied(run_of(a=(n * 5 // 4, 0.55), b=(n, 0.5))).candidates for n in (needed * 2 // 3, needed)
    ]
    assert offered == [False, True]


def test_the_chance_is_that_of_draws_from_the_prior():
    """Of true gaps that are seen as 3 points, with an error of 2, the share that a move of 3 points narrows."""
    rng = np.random.default_rng(0)
    true = rng.normal(size=200_000) * rng.choice([0, 0.1, 0.3], 200_000, p=[0.1, 0.75, 0.15])
    expected = np.average(abs(true - 0.03) < abs(true), weights=stats.norm.pdf(0.03, true, 0.02))

    def chance(seen, left, error):
        before, after = (Statistic.student(np.array([each]), np.array([error]), 1e6) for each in (seen, left))
        return chance_to_narrow(before, after, 1.0)[0].item()

    assert chance(0.03, 0, 0.02) == chance(-0.03, 0, 0.02) == pytest.approx(expected, abs=0.01)
    assert chance(0.25, 0, 0.1) == pytest.approx(stats.norm.cdf(0.5) - stats.norm.cdf(-0.5), abs=1e-4)
    assert chance(0.4, 0.4, 0.01) == 0  # ties that no threshold can part


def test_the_test_of_a_groups_own_line_matches_statsmodels():
    rng = np.random.default_rng(0)
    x, own = rng.normal(size=600), np.arange(600) < 200
    label = rng.random(600) < expit(x + 0.5 * own)
    common = sm.GLM(label, sm.add_constant(x), sm.families.Binomial()).fit()
    expected = np.squeeze(common.score_test(exog_extra=np.column_stack([own, own * x]))[1])
    found = own_line_p_value(x[None], common.mu[None], label, own, np.ones(600), None)
    assert found == pytest.approx(expected, rel=1e-4)
    copies = np.tile(np.arange(600), 5)
    again = own_line_p_value(
        x[None, copies], common.mu[None, copies], label[copies], own[copies], np.ones(3000), copies
    )
    assert again == pytest.approx(found, rel=0.5)


def test_what_is_offered_seldom_widens_and_the_chance_is_not_overstated():
    trials = simulate.fits(simulate.mixed(100))
    offered = trials.filter("offered")
    assert trials["widens"].mean() > 0.25
    assert len(offered) > 20
    assert offered["widens"].mean() < 0.2
    assert trials["chance"].mean() < 1 - trials["widens"].mean()
