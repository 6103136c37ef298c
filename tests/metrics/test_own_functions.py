"""Functions as metrics: scikit-learn's, which are understood, and the user's, which are resampled."""

from functools import partial

import numpy as np
import pytest
from fairlearn.metrics import false_positive_rate
from scipy import stats
from sklearn import metrics as sk

import realgap
from benchmarks.outcome_worlds import mean_absolute, median_error
from tests.helpers import one, simulated
from tests.metrics.test_amounts import forecasts
from tests.metrics.test_multiclass import classified


def width(row):
    return row["conf_high"] - row["conf_low"]


def test_known_names_and_functions_are_our_metrics():
    data = simulated()
    theirs = realgap.audit(**data, metrics=[sk.recall_score, "precision", "roc_auc", false_positive_rate])
    assert theirs.gaps.equals(realgap.audit(**data, metrics=["tpr", "ppv", "auc", "fpr"]).gaps)
    named = realgap.audit(**data, metrics={"Caught": sk.recall_score}, tolerance={"Caught": 0.4})
    assert named.gaps.select("metric", "tolerance", "conf_low").row(0) == ("Caught", 0.4, theirs.gaps["conf_low"][0])
    macro = realgap.audit(**classified(), metrics=partial(sk.f1_score, average="macro"))
    assert macro.settings["metrics"] == ["macro_f1"]


@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(3000) // 5}, {"weight": 1 + np.arange(3000) % 4}])
def test_a_mean_that_is_resampled_is_judged_as_the_mean_is(design):
    data = forecasts(n=3000, seeds=1)
    gaps = realgap.audit(**data, **design, metrics=["mae", mean_absolute]).gaps
    ours, own = (one(gaps, group="b", metric=name) for name in ("mae", "mean_absolute"))
    assert own["estimate"] == pytest.approx(ours["estimate"])
    assert 0.85 < width(own) / width(ours) < 1.4
    assert own["verdict"] == "gap"


def test_a_medians_interval_is_near_scipys_bootstrap():
    data = forecasts(1, 2000, 1)
    errors = abs(data["score"][0] - data["label"])
    low, high = stats.bootstrap((errors,), np.median, n_resamples=500, method="percentile", rng=0).confidence_interval
    assert 0.9 < width(one(realgap.audit(**data, metrics=median_error).overall)) / (high - low) < 1.4


def test_copies_within_a_cluster_add_no_evidence():
    data = forecasts(2, 2000, 1) | {"metrics": mean_absolute}
    copies = {name: data[name].repeat(4, axis=-1) for name in ("label", "groups", "score")}
    once, copied = realgap.audit(**data), realgap.audit(**data | copies, cluster=np.arange(2000).repeat(4))
    assert width(one(copied.overall)) == pytest.approx(width(one(once.overall)), rel=0.1)


def needs_every_row(truth, forecast):
    return 1 / float(0 in truth)


@pytest.mark.parametrize(
    ("function", "n", "words"),
    [
        (median_error, 300, "the group is too small to resample"),
        (lambda truth, forecast: abs(forecast - truth).sum(), 2000, "depends on how many rows"),
        (lambda truth, forecast: 1.0, 2000, "no resample"),
        (needs_every_row, 2000, "fails on half of its rows"),
    ],
)
def test_where_resampling_cannot_be_trusted_the_gap_is_inconclusive_and_says_why(function, n, words):
    data = forecasts(3, n, 1)
    data["label"][[(data["groups"] == group).argmax() for group in "abc"]] = 0
    result = realgap.audit(**data, metrics=function, fail_on="not-equivalent")
    row = one(result.gaps, group="c")
    assert (row["verdict"], row["conf_low"], row["p_value"], row["rows_to_rule_out"]) == ("inconclusive", *[None] * 3)
    assert row["estimate"] is not None
    assert words in row["reason"]
    assert not result.gate.passed


def test_a_function_gets_flags_unless_it_asks_for_scores_and_classes_by_name():
    data = simulated(n=90)
    functions = {"flags": lambda y_true, y_pred: y_pred.mean(), "scores": lambda y_true, y_score: y_score.mean()}
    found = realgap.audit(**data, metrics=functions).overall["estimate"].to_list()
    assert found == pytest.approx([(data["score"] >= 0.5).mean(), data["score"].mean()])
    data = classified(n=90)
    named = realgap.audit(**data, metrics=lambda y_true, y_pred: np.mean(y_true == "high"))
    assert one(named.overall)["estimate"] == pytest.approx(np.mean(data["label"] == "high"))
    assert one(realgap.audit(value=[1.5, 2, 9], groups=["a"] * 3, metrics=np.median).overall)["estimate"] == 2


def test_what_scikit_learn_calls_undefined_is_not_zero():
    data = simulated(n=90)
    data["score"][:, data["groups"] == "b"] = -1
    result = realgap.audit(**data, metrics=lambda y_true, y_pred: sk.precision_score(y_true, y_pred))
    assert one(result.gaps, group="b")["verdict"] == "undefined"


def test_a_function_that_fails_is_named_without_its_words():
    def leaky(truth, forecast):
        raise KeyError(f"patient {truth[0]}")

    with pytest.raises(realgap.RealgapError, match='"leaky" raised KeyError') as caught:
        realgap.audit(**forecasts(n=60), metrics=leaky)
    assert "patient" not in str(caught.value)
    with pytest.raises(realgap.RealgapError, match="needs a sample_weight"):
        realgap.audit(**forecasts(n=60), metrics=leaky, weight=np.arange(1, 61))
    with pytest.raises(realgap.RealgapError, match="a name of its own"):
        realgap.audit(**forecasts(n=60), metrics=[lambda a, b: 1, lambda a, b: 2])


def test_each_function_has_its_own_direction():
    asked = forecasts(n=1500, seeds=1) | {
        "metrics": {"miss": mean_absolute, "near": lambda a, b: np.mean(abs(a - b) < 1)}
    }
    result = realgap.audit(**asked, better={"miss": "lower", "near": "higher"})
    assert result.gaps.filter(group="b")["worse_off"].to_list() == ["b", "b"]
    with pytest.raises(realgap.RealgapError, match="for each"):
        realgap.audit(**asked, better="lower")


def test_a_huge_reference_does_not_widen_a_small_groups_interval():
    right = np.random.default_rng(4).random(15_160) < 0.7
    gaps = realgap.audit(
        value=right, groups=["a"] * 15_000 + ["b"] * 160, metrics={"ours": "mean", "own": np.mean}
    ).gaps
    assert width(one(gaps, metric="own")) < 1.25 * width(one(gaps, metric="ours"))
