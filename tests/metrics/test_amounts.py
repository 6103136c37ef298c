"""Forecasts of a number, and the mean of a value."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

import realgap
from tests.helpers import codes, one

FIGURES = "estimate", "conf_low", "conf_high"


def forecasts(state=0, n=600, seeds=3):
    rng = np.random.default_rng(state)
    truth, groups = rng.lognormal(size=n), rng.choice(["a", "b", "c"], n, p=[0.6, 0.3, 0.1])
    return {
        "label": truth,
        "groups": groups,
        "score": truth + rng.normal(size=(seeds, n)) * np.where(groups == "b", 2, 1),
    }


def test_errors_are_scikit_learns_on_average_over_seeds():
    data, weight = forecasts(), np.random.default_rng(1).lognormal(size=600)
    functions = {
        "mae": sk.mean_absolute_error,
        "rmse": sk.root_mean_squared_error,
        "mean_error": lambda truth, forecast, sample_weight: np.average(forecast - truth, weights=sample_weight),
    }
    rows = realgap.audit(**data, weight=weight).by_group.to_dicts()
    assert len(rows) == 9
    for row in rows:
        own = data["groups"] == row["group"]
        each = [
            functions[row["metric"]](data["label"][own], seed[own], sample_weight=weight[own]) for seed in data["score"]
        ]
        assert row["estimate"] == pytest.approx(np.mean(each))


def test_the_group_with_larger_errors_is_worse_off_and_the_tolerance_is_a_tenth():
    result = realgap.audit(**forecasts(seeds=1))
    row = one(result.gaps, group="b", metric="mae")
    assert (row["verdict"], row["worse_off"]) == ("gap", "b")
    assert row["tolerance"] == pytest.approx(row["group_estimate"] / 10)
    overall = one(result.overall, metric="mae")["estimate"]
    assert one(result.gaps, group="b", metric="mean_error")["tolerance"] == pytest.approx(overall / 10, rel=0.05)
    assert one(result.worst_group, metric="rmse")["group"] == "b"
    assert result.criteria.is_empty()
    assert result.impact.is_empty()


def test_the_upper_limit_is_the_bayesian_bootstraps_with_the_largest_value_twice():
    values = np.array([0.1, 0.2, 0.2, 0.3, 0.5, 0.6, 0.8, 1.1, 1.5, 2.4, 3.0, 9.0])
    found = realgap.audit(value=values, groups=["a"] * 12).overall.row(0, named=True)
    draws = np.random.default_rng(0).dirichlet(np.ones(13), 200_000) @ np.append(values, 9.0)
    assert found["conf_high"] == pytest.approx(np.quantile(draws, 0.975), rel=0.01)
    assert found["conf_low"] == pytest.approx(max(stats.ttest_1samp(values, 0).confidence_interval().low, 0))


def test_on_many_normal_rows_the_interval_is_nearly_welchs():
    a, b = np.random.default_rng(2).normal([[0], [0.1]], [[1], [1.5]], (2, 20_000))
    (row,) = realgap.audit(value=np.append(a, b), groups=np.repeat(["a", "b"], 20_000)).gaps.to_dicts()
    low, high = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert row["conf_low"] < low < high < row["conf_high"]
    assert row["conf_high"] - row["conf_low"] < 1.03 * (high - low)


def test_a_group_of_zeros_allows_for_the_costs_that_others_have():
    rng = np.random.default_rng(3)
    costs = np.append((rng.random(3000) < 0.03) * 1000.0 * rng.lognormal(size=3000), np.zeros(12))
    result = realgap.audit(value=costs, groups=["a"] * 3000 + ["b"] * 12)
    assert one(result.gaps, group="b")["verdict"] == "inconclusive"
    assert one(result.by_group, group="b")["conf_high"] > costs[:3000].mean()


@pytest.mark.parametrize(
    ("n", "misses", "verdict"), [(3, (1, 1), "inconclusive"), (3, (1, 2), "inconclusive"), (300, (1, 2), "gap")]
)
def test_a_few_rows_that_happen_to_agree_settle_nothing(n, misses, verdict):
    truth = np.arange(2.0 * n)
    forecast, groups = truth + np.repeat(misses, n), np.repeat(["a", "b"], n)
    assert set(realgap.audit(label=truth, score=forecast, groups=groups, outcome="continuous").gaps["verdict"]) == {
        verdict
    }


def test_a_single_row_gets_a_wide_interval():
    values = np.append(np.random.default_rng(4).normal(size=500), 3.0)
    row = one(realgap.audit(value=values, groups=["a"] * 500 + ["b"]).gaps, group="b")
    assert (row["verdict"], row["conf_low"] < -3) == ("inconclusive", True)


def test_errors_per_word_are_a_ratio_of_totals():
    result = realgap.audit(value=[1, 0, 3, 2, 2, 0], per=[10, 5, 5, 4, 4, 0], groups=list("aaabbb"), better="lower")
    assert result.by_group["estimate"].to_list() == pytest.approx([4 / 20, 4 / 8])
    assert one(result.worst_group)["group"] == "b"


def test_a_rate_is_not_divided_again():
    rng = np.random.default_rng(0)
    words, groups = rng.integers(3, 40, 200), rng.choice(["a", "b"], 200)
    with pytest.raises(realgap.RealgapError, match="a rate already"):
        realgap.audit(value=(rng.binomial(words, 0.2) / words).round(3), per=words, groups=groups)
    assert len(realgap.audit(value=(rng.random(200) * words).round(1), per=words, groups=groups).gaps) == 1


def test_right_or_wrong_is_judged_as_accuracy_is():
    rng = np.random.default_rng(5)
    right, shared = rng.random((3, 400)) < 0.8, {"groups": rng.choice(["a", "b"], 400), "cluster": np.arange(400) // 4}
    ours = realgap.audit(value=right, **shared).gaps.select(*FIGURES, "tolerance")
    theirs = realgap.audit(prediction=right, label=np.ones(400, int), metrics="accuracy", **shared).gaps
    np.testing.assert_allclose(ours, theirs.select(*FIGURES, "tolerance"))


@pytest.mark.parametrize(("better", "worse_off"), [("higher", "a"), ("lower", "b"), (None, None)])
def test_the_user_says_which_way_is_good(better, worse_off):
    values = np.random.default_rng(6).normal(size=200) + np.repeat([0, 2], 100)
    result = realgap.audit(value=values, groups=np.repeat(["a", "b"], 100), better=better)
    assert one(result.gaps)["worse_off"] == worse_off
    assert ("no-direction" in codes(result)) == result.worst_group.is_empty() == (better is None)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.sampled_from([1e-12, 1e-3, 1e15]), st.sampled_from([0, -1e9, 1e9]), st.sampled_from([1, -1]))
def test_units_and_origin_change_no_verdict(unit, origin, sign):
    data = forecasts(7, 300)
    values = data["score"] - data["label"]
    plain, moved = (
        realgap.audit(value=each, groups=data["groups"]).gaps for each in (values, sign * unit * (values + origin))
    )
    limits = np.sort(moved.select("conf_low", "conf_high").to_numpy() / (sign * unit))
    np.testing.assert_allclose(limits, plain.select("conf_low", "conf_high"), rtol=1e-4)
    np.testing.assert_allclose(moved["p_value"], plain["p_value"], rtol=1e-4)


def test_a_tolerance_and_a_level_are_in_the_outcomes_units():
    result = realgap.audit(**forecasts(seeds=1), tolerance=[3, "rmse=0.01"], require=["mae<=5", "rmse<=1.5"])
    assert result.gaps.filter(group="b")["verdict"].to_list() == ["equivalent", "gap", "equivalent"]
    assert result.gate.tripped == ("rmse<=1.5",)


def test_a_forecast_no_better_than_the_mean_is_called_so():
    data = forecasts()
    assert "no-better-than-chance" in codes(realgap.audit(**data | {"score": data["score"][:, ::-1] / 2}))
    assert "no-better-than-chance" not in codes(
        realgap.audit(**data | {"score": (data["score"] + 3 * data["label"]) / 4})
    )


@pytest.mark.parametrize("shift", [5, -5])
def test_a_candidates_values_need_not_be_on_the_baselines_scale(shift):
    old = 1.0 * (np.random.default_rng(9).random(400) < 0.5)
    groups = np.repeat(["a", "b"], 200)
    new = np.where(groups == "b", old + shift, old)
    row = one(realgap.compare(baseline=old, candidate=new, groups=groups, outcome="value").changes)
    assert row["verdict"] == "widened"
    assert row["candidate_gap_low"] < new[200:].mean() - new[:200].mean() < row["candidate_gap_high"]


def test_a_comparison_finds_whose_errors_fell():
    data = forecasts(8, 3000, 1)
    old, truth = data.pop("score")[0], data["label"]
    result = realgap.compare(**data, baseline=old, candidate=np.where(data["groups"] == "b", (old + truth) / 2, old))
    assert one(result.changes, group="b", metric="mae")["verdict"] == "narrowed"
    assert one(result.by_group, group="b", metric="rmse")["verdict"] == "better"
    assert one(result.by_group, group="a", metric="mae")["verdict"] == "unchanged"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"metrics": "tpr"}, "does not apply to a forecast"),
        ({"threshold": 1}, "yes or no"),
        ({"better": "lower"}, "have a direction"),
        ({"flag_is": "harm"}, "yes or no"),
        ({"require": "impact_ratio>=0.8"}, "who is selected"),
    ],
)
def test_what_does_not_apply_is_refused(options, words):
    with pytest.raises(realgap.RealgapError, match=words):
        realgap.audit(**forecasts(n=60), outcome="continuous", **options)
