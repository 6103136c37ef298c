"""Observed over expected, the calibration slope and the Brier score, as metrics with gaps."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss

import realgap
from tests.helpers import codes, one

approx = pytest.approx
METRICS = ["observed_over_expected", "calibration_slope", "brier"]


def risks(n=6000):
    """Group 1's risks are too extreme, and group 0's are right."""
    rng = np.random.default_rng(0)
    group, x = np.arange(n) % 3 == 0, rng.normal(-1, 1, n)
    return {"label": rng.random(n) < expit(x), "groups": 1 * group, "score": expit(np.where(group, 2 * x + 1, x))}


def test_gaps_equal_statsmodels_and_scikit_learn():
    data = risks()
    gaps, y, p, own = realgap.audit(**data, metrics=METRICS).gaps, data["label"], data["score"], data["groups"] == 1
    design = np.column_stack([np.ones(len(y)), own, logit(p), own * logit(p)])
    fit, slope = sm.Logit(y, design).fit(disp=0, cov_type="HC0"), one(gaps, metric="calibration_slope")
    assert (slope["conf_low"], slope["conf_high"]) == approx(tuple(fit.conf_int()[3]), abs=1e-3)
    assert (slope["verdict"], slope["ratio"]) == ("gap", None)
    expected = {
        "brier": brier_score_loss(y[own], p[own]) - brier_score_loss(y[~own], p[~own]),
        "observed_over_expected": y[own].sum() / p[own].sum() - y[~own].sum() / p[~own].sum(),
    }
    assert {name: one(gaps, metric=name)["estimate"] for name in expected} == approx(expected)


@pytest.mark.parametrize("outcomes", [0, 3])
def test_few_outcomes_get_the_base_rates_exact_limits(outcomes):
    label = np.append(np.arange(20_000) < 200, np.arange(500) < outcomes)
    result = realgap.audit(
        label=label, groups=np.arange(20_500) >= 20_000, score=np.full(20_500, 0.01) + np.arange(20_500) * 1e-12
    )
    row, exact = (
        result.calibration.filter(n=500, statistic="observed_over_expected"),
        stats.binomtest(outcomes, 500).proportion_ci(),
    )
    assert row.select("conf_low", "conf_high").row(0) == approx((100 * exact.low, 100 * exact.high), abs=2e-3)


def test_percentages_give_what_probabilities_do():
    data = risks()
    plain, percent = (realgap.audit(**data | {"score": top * data["score"]}, metrics=METRICS) for top in (1, 100))
    for name in ("gaps", "calibration"):
        np.testing.assert_allclose(getattr(plain, name)["conf_high"], getattr(percent, name)["conf_high"], atol=1e-6)
    assert percent.reliability["predicted"].max() < 1
    assert ("percentages" in codes(plain), "percentages" in codes(percent)) == (False, True)


def test_deciles_are_no_probabilities():
    data = risks()
    with pytest.raises(realgap.RealgapError, match="needs probabilities"):
        realgap.audit(**data | {"score": np.ceil(10 * data["score"])}, metrics="brier")


def test_a_change_in_slope_matches_a_paired_bootstrap():
    data, rng = risks(1500), np.random.default_rng(1)
    old = data.pop("score")
    new = expit(0.7 * logit(old) + rng.normal(0, 0.3, 1500))

    def change(rows):
        fits = (sm.Logit(data["label"][rows], sm.add_constant(logit(each[rows]))).fit(disp=0) for each in (old, new))
        return np.diff([fit.params[1] for fit in fits]).item()

    row = realgap.compare(**data, baseline=old, candidate=new, metrics="calibration_slope").overall.row(0, named=True)
    error = np.std([change(rows) for rows in rng.integers(0, 1500, (200, 1500))])
    assert row["estimate"] == approx(change(np.arange(1500)), abs=1e-6)
    assert row["conf_high"] - row["conf_low"] == approx(2 * 1.96 * error, rel=0.15)


def test_a_plan_for_them_is_refused_with_the_way_out():
    with pytest.raises(realgap.RealgapError, match="Audit a pilot"):
        realgap.plan(metric="calibration_slope", gap=0.2, share=0.2)


def test_scaling_every_risk_narrows_no_gap_and_is_called_worse():
    data = risks(30_000)
    right = data.pop("score") * np.where(data["groups"], 0.7, 1) * 0.3
    data["label"] &= np.random.default_rng(2).random(30_000) < 0.3
    there, back = (
        realgap.compare(**data, baseline=old, candidate=new, metrics="observed_over_expected", fail_on="widened")
        for old, new in ((right, 3 * right), (3 * right, right))
    )
    assert there.changes["estimate"][0] < -0.1
    assert [each.changes["verdict"][0] for each in (there, back)] == ["inconclusive"] * 2
    assert [each.overall["verdict"][0] for each in (there, back)] == ["worse", "better"]
    assert back.gate.passed
    assert "less accurate overall" in str(there)


def test_risks_that_are_wrong_for_all_raise_an_alert():
    data = risks()
    found = [realgap.audit(**data | {"score": factor * data["score"]}, metrics=METRICS[0]) for factor in (1, 0.5)]
    assert ["miscalibrated" in codes(each) for each in found] == [False, True]


def test_the_criterion_names_the_group_whose_risk_is_understated():
    data = risks()
    shifted = np.where(data["groups"], (logit(data["score"]) - 1) / 2 - 0.8, logit(data["score"]))
    row = one(realgap.audit(**data | {"score": shifted}).criteria, criterion="calibration")
    assert (row["verdict"], row["metrics"], row["higher"], row["lower"]) == ("gap", "risk", "1", "0")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"require": "sensitivty>=0.5"}, 'mean "sensitivity"'),
        ({"metrics": "calibration"}, "is a criterion"),
        ({"require": "brier<=11"}, "between 0 and 1"),
        ({"tolerance": "tpr=0.03,fpr=0.02"}, "one metric at a time"),
    ],
)
def test_slips_get_the_right_advice(options, advice):
    with pytest.raises(realgap.RealgapError, match=advice):
        realgap.audit(**risks(300), threshold=0.3, **options)
