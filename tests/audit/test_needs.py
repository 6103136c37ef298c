"""The rows and seeds that would settle a gap, in an audit and in a plan."""

import html
import re

import numpy as np
import pytest
from scipy.stats import chi2, norm
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

import realgap
from benchmarks import advice
from realgap import RealgapError
from tests.helpers import audit_counts, one


def tpr_audit(a, b, factor=1):
    groups = {name: (0, 0, (n - hits) * factor, hits * factor) for name, (hits, n) in {"a": a, "b": b}.items()}
    return one(audit_counts(groups, metrics="tpr").gaps)


def test_rows_follow_the_normal_formula_in_large_groups():
    row, variance = tpr_audit((510, 1000), (240, 500)), 0.25 / 1000 + 0.25 / 500
    assert row["rows_to_detect"] == pytest.approx(1500 * variance / (0.05 / 2.80) ** 2, rel=0.03)
    assert row["rows_to_rule_out"] == pytest.approx(1500 * variance / (0.05 / 3.24) ** 2, rel=0.03)


def test_a_gap_is_confirmed_as_if_luck_had_added_to_it():
    row, variance = tpr_audit((5250, 10_000), (190, 400)), 0.25 / 10_000 + 0.25 / 400
    cautious = 0.05 - 0.84 * variance**0.5
    assert row["rows_to_confirm"] == pytest.approx(10_400 * variance / (cautious / 2.80) ** 2, rel=0.04)


def test_a_gap_that_luck_explains_has_only_the_rows_for_the_tolerance():
    slight, larger = tpr_audit((510, 1000), (250, 500)), tpr_audit((520, 1000), (240, 500))
    assert slight["rows_to_confirm"] is slight["seeds_to_confirm"] is None
    assert slight["rows_to_detect"] == pytest.approx(larger["rows_to_detect"], rel=0.001)


def test_the_rows_to_detect_allow_for_the_variance_that_the_gap_brings():
    result = audit_counts({"a": (0, 0, 980, 20), "b": (0, 0, 49, 1)}, metrics="tpr", tolerance=0.05)
    in_the_group = samplesize_proportions_2indep_onetail(0.05, 0.02, 0.8, ratio=20)
    assert 21 * in_the_group < one(result.gaps)["rows_to_detect"] < 2 * 21 * in_the_group


@pytest.mark.parametrize(
    ("a", "b", "line"),
    [
        ((600, 1000), (11, 25), r"[\d.]+x rows may confirm it; if there is none: \d+x rows to rule out"),
        ((510, 1000), (250, 500), r"2\.[45]x rows to find a gap at the tolerance; if there is none: 3\.2x rows"),
        ((1250, 2500), (1183, 2500), r"x rows may confirm it; if it is as seen: 3\.0x rows to show it small"),
    ],
)
def test_the_advice_names_the_cheaper_way_to_find_a_gap(a, b, line):
    groups = {name: (0, 0, n - hits, hits) for name, (hits, n) in {"a": a, "b": b}.items()}
    assert re.search(line, str(audit_counts(groups, metrics="tpr")))


def in_clusters(n_clusters, size):
    rng = np.random.default_rng(0)
    site, group = np.indices((n_clusters, 2, size // 2))[:2].reshape(2, -1)
    flagged = rng.random(len(site)) < rng.normal(0.5, 0.1, (n_clusters, 2))[site, group]
    return realgap.audit(prediction=flagged, groups=group, cluster=site)


def test_large_clusters_are_asked_for_in_the_place_of_rows():
    result = in_clusters(12, 200)
    row = one(result.gaps)
    assert (row["rows_to_detect"], row["rows_to_rule_out"], row["clusters_now"]) == (None, None, 12)
    assert 12 < row["clusters_to_detect"] < row["clusters_to_rule_out"]
    for text in (str(result), result.to_markdown()):
        assert re.search(r"about \d+ clusters like these \(now 12\)", " ".join(text.split()))
        assert "x rows" not in text


def test_the_clusters_needed_follow_from_the_spread_of_their_own_gaps():
    result = in_clusters(12, 200)
    spread = np.diff(result.source.predictions.scores.reshape(12, 2, -1).mean(axis=2)).var(ddof=1)
    cautious = spread * 11 / chi2.ppf(0.3, 11)
    assert one(result.gaps)["clusters_to_rule_out"] == pytest.approx(cautious * (3.24 / 0.05) ** 2, rel=0.1)


def test_small_clusters_are_counted_beside_the_rows():
    row = one(in_clusters(100, 2).gaps)
    assert row["clusters_to_rule_out"] == pytest.approx(row["rows_to_rule_out"] / 2, abs=1)
    assert tpr_audit((510, 1000), (240, 500))["clusters_to_rule_out"] is None


def test_a_handful_of_clusters_is_not_counted_in_public():
    result = in_clusters(7, 200)
    assert "(now 7)" in " ".join(str(result).split())
    assert "(now <11)" in html.unescape(result.to_html())


def test_following_the_advice_settles_the_gap():
    assert advice.followed_up("detect", (0.7, 0.7), (0.7, 0.6), 25, tolerance=0.1)[1].mean() > 0.6
    _, by_sites, by_rows = advice.with_sites(12, "rule_out", 12)
    assert by_sites > 0.6 > by_rows


def test_a_tiny_group_at_zero_is_not_told_that_it_has_enough_rows():
    row = tpr_audit((600, 1000), (0, 2))  # the normal formula sees no variance here, and asks for 15 rows
    assert row["verdict"] == "inconclusive"
    assert row["rows_to_confirm"] > 1002
    assert tpr_audit((600, 1000), (0, 2), -(-row["rows_to_confirm"] // 1002))["verdict"] == "gap"


def test_when_the_gap_seen_is_in_the_way_the_advice_allows_for_it():
    row = tpr_audit((1250, 2500), (1183, 2500))  # enough rows for level sides, but 2.7 points apart
    assert row["verdict"] == "inconclusive"
    assert row["rows_to_rule_out"] == pytest.approx(5000 * 0.0002 / ((0.05 - 0.0268) / 2.8) ** 2, rel=0.05)


def test_settled_gaps_and_a_gap_of_zero_need_nothing_to_confirm():
    assert tpr_audit((600, 1000), (200, 900))["rows_to_confirm"] is None
    assert tpr_audit((50, 100), (25, 50))["rows_to_confirm"] is None


def test_seeds_are_asked_for_when_rows_cannot_help():
    rng = np.random.default_rng(0)
    label, group = rng.random(8000) < 0.5, np.arange(8000) % 2
    score = label * (1 + np.outer([-0.5, -0.2, 0, 0.3, 0.5], group)) + rng.normal(size=8000)
    row = one(realgap.audit(label=label, groups=group, score=score).gaps)
    assert row["rows_to_rule_out"] is None
    assert 0 < row["seeds_to_rule_out"] - (row["seed_sd"] * 3.24 / 0.05) ** 2 < 4


def test_a_plan_agrees_with_statsmodels():
    plan = realgap.plan(metric="tpr", gap=0.04, value=0.8, prevalence=0.25, share=0.2)
    positives = samplesize_proportions_2indep_onetail(-0.04, 0.8, 0.8, ratio=4)
    assert plan.rows_to_detect == pytest.approx(positives / 0.25 / 0.2, rel=0.06)


def test_the_smallest_gap_is_the_inverse_of_the_rows():
    setting = {"prevalence": 0.13, "share": 0.09, "tests": 20, "seeds": 10, "seed_sd": 0.01}
    rows = realgap.plan(gap=0.08, **setting).rows_to_detect
    assert realgap.plan(rows=rows, **setting).smallest_gap == pytest.approx(0.08, rel=1e-3)
    assert realgap.plan(rows=20, **setting).smallest_gap is None


def test_a_plan_raises_the_seeds_when_it_must():
    plan = realgap.plan(gap=0.05, prevalence=0.2, share=0.3, seeds=3, seed_sd=0.04)
    assert plan.seeds_to_detect > 10
    assert "With 3 seeds no number of rows would do" in " ".join(str(plan).split())
    again = realgap.plan(gap=0.05, prevalence=0.2, share=0.3, seeds=plan.seeds_to_detect, seed_sd=0.04)
    assert again.rows_to_detect == plan.rows_to_detect


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gap": None}, "Give gap="),
        ({"prevalence": None}, "needs prevalence="),
        ({"metric": "ppv"}, "needs flag_rate="),
        ({"share": 9}, "between 0 and 1"),
        ({"reference_share": 0.95}, "more than 1"),
        ({"seed_sd": 0.02}, "seeds=2 or more"),
        ({"seeds": 0}, "whole number"),
    ],
)
def test_bad_plans_name_the_fix(options, message):
    with pytest.raises(RealgapError, match=message):
        realgap.plan(**{"gap": 0.05, "prevalence": 0.1, "share": 0.1} | options)


@pytest.mark.parametrize(("n", "least", "most"), [(30, 3, 12), (3000, 1, 1.4)])
def test_only_a_small_group_is_expected_to_have_the_tail_that_it_lacks(n, least, most):
    """The factor is on the rows that the normal formula asks for, at the spreads that are seen."""
    reference, group = (np.exp(norm.ppf((np.arange(size) + 0.5) / size)) for size in (6000, n))
    group = group.clip(max=2.5) - group.clip(max=2.5).mean() + reference.mean()
    groups = np.repeat(["a", "b"], [6000, n])
    row = one(realgap.audit(value=np.append(reference, group), groups=groups, tolerance=0.02).gaps)
    plain = (6000 + n) * (reference.var() / 6000 + group.var() / n) * (3.24 / 0.02) ** 2
    assert least < row["rows_to_rule_out"] / plain < most
