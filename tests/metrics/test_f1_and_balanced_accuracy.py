"""The two by hand and by simulation. The common tests hold them against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import realgap
from benchmarks import compare_simulate, trials
from benchmarks.world import MORTALITY, Rivals, World
from realgap.metrics import METRICS
from tests.helpers import audit_counts, one

BOTH = [METRICS["f1"], METRICS["balanced_accuracy"]]


def test_by_hand():
    result = audit_counts({"a": (5000, 1000, 2000, 2000), "b": (9, 1, 0, 0)}, metrics=["f1", "balanced_accuracy"])
    f1, balanced = (one(result.by_group, group="a", metric=metric.name) for metric in BOTH)
    assert (f1["estimate"], balanced["estimate"]) == pytest.approx((4 / 7, (1 / 2 + 5 / 6) / 2))
    # F1 is 2J / (1 + J), where J = 2000 / 5000 is binomial. The other is the mean of two independent binomials.
    errors = 2 / 1.4**2 * (0.4 * 0.6 / 5000) ** 0.5, (1 / 4 / 4000 + 5 / 36 / 6000) ** 0.5 / 2
    for row, error in zip((f1, balanced), errors, strict=True):
        assert row["conf_high"] - row["conf_low"] == pytest.approx(2 * 1.96 * error, rel=0.02)
    assert one(result.by_group, group="b", metric="f1")["estimate"] == 0
    assert one(result.by_group, group="b", metric="balanced_accuracy")["reason"] == "no positive cases among 10 rows"


@pytest.mark.parametrize(("hits", "misses"), [(0, 5), (5, 0), (2, 9)])
def test_f1_gets_the_exact_limits_of_the_jaccard_index(hits, misses):
    result = audit_counts({"a": (5000, 10_000, 20_000, 20_000), "b": (30, 0, misses, hits)}, metrics="f1")
    row, limits = one(result.by_group, group="b"), np.array(proportion_confint(hits, hits + misses, method="beta"))
    assert (row["conf_low"], row["conf_high"]) == pytest.approx(2 * limits / (1 + limits), abs=0.01)


@pytest.mark.parametrize(
    "world",
    [
        World(MORTALITY, 0.13),
        World(MORTALITY, 0.04, seeds=3),
        World((600, 200, 50), 0.3, stays=2.5, weight_sd=1),
        World((600, 200, 50), (0.05, 0.3, 0.8), (0.9, 0.6, 0.75)),
    ],
    ids=["one model", "a rare outcome", "clusters and weights", "unlike groups"],
)
def test_intervals_cover(world):
    found = trials.run(world, 300, references=(0,), metrics=BOTH)
    assert min(trials.worst(found), trials.worst(found, "group_covered")) > 0.92


@pytest.mark.parametrize("n", [18, 32, 60])
def test_balanced_accuracy_covers_whatever_the_true_positive_rate(n):
    """Exactly, with a group for each number of hits among n positives, and a specificity of 90%."""
    groups = {str(hits): (900, 100, n - hits, hits) for hits in range(n + 1)}
    rows = audit_counts(groups | {"others": (90_000, 10_000, 4000, 1000)}, metrics="balanced_accuracy").by_group
    low, high = np.transpose([[one(rows, group=name)[end] for end in ("conf_low", "conf_high")] for name in groups])
    for rate in np.arange(0.05, 1, 0.05):
        truth = (rate + 0.9) / 2
        assert stats.binom.pmf(range(n + 1), n, rate) @ ((low <= truth) & (truth <= high)) > 0.93, rate


def test_intervals_of_changes_cover():
    world = World((600, 200, 50), 0.3, (0.8, 0.65, 0.65))
    found = compare_simulate.run(Rivals(world, replace(world, auc=0.8)), 300, metrics=BOTH)
    assert compare_simulate.coverage(found) > 0.92


def test_a_gap_in_f1_that_base_rates_explain_shows_them_and_blames_nobody():
    same_error_rates = {"a": (1600, 400, 400, 1600), "b": (2560, 640, 80, 320)}
    result = audit_counts(same_error_rates, metrics=["f1", "balanced_accuracy"], flag_is="harm")
    assert result.gaps.select("verdict", "worse_off").rows() == [("gap", None), ("equivalent", None)]
    assert "base rates 11.1% vs 50.0%" in str(result)


def test_a_plan_for_balanced_accuracy_counts_the_rarer_outcome():
    """Its variance is a quarter of 1/positives + 1/negatives, which at 10% is that of 36% of the rows."""
    asked = {"gap": 0.05, "share": 0.5}
    balanced = realgap.plan(metric="balanced_accuracy", prevalence=0.1, **asked).rows_to_detect
    assert balanced == pytest.approx(realgap.plan(metric="accuracy", **asked).rows_to_detect / 0.36, rel=0.001)
