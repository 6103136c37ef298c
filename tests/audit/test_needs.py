"""The rows and seeds that would settle a gap, in an audit and in a plan."""

import numpy as np
import pytest
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

import realgap
from realgap import RealgapError
from tests.helpers import audit_counts, one


def tpr_audit(a, b, factor=1):
    groups = {name: (0, 0, (n - hits) * factor, hits * factor) for name, (hits, n) in {"a": a, "b": b}.items()}
    return one(audit_counts(groups, metrics="tpr").gaps)


def test_rows_follow_the_normal_formula_in_large_groups():
    row, variance = tpr_audit((510, 1000), (240, 500)), 0.25 / 1000 + 0.25 / 500
    assert row["rows_to_confirm"] == pytest.approx(1500 * variance / (0.03 / 2.80) ** 2, rel=0.03)
    assert row["rows_to_rule_out"] == pytest.approx(1500 * variance / (0.05 / 3.24) ** 2, rel=0.03)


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
