"""Net benefit, several thresholds and censored outcomes. The figures are from dcurves and lifelines, on these rows."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import realgap
from tests.helpers import codes, one

_rng = np.random.default_rng(0)
RISK, GROUP = _rng.beta(2, 4, 600).round(2), _rng.choice(["a", "b"], 600)
DATA = {"score": RISK, "groups": GROUP, "label": _rng.random(600) < RISK}
_event, _leaving = (np.ceil(_rng.exponential(each)) for each in (8 / RISK.clip(1e-9), np.where(GROUP == "a", 60, 20)))
CENSORED = DATA | {"label": _event <= _leaving, "time": np.minimum(_event, _leaving), "horizon": 15, "threshold": 0.35}


def test_the_net_benefit_and_its_curves_are_dcurves():
    result = realgap.audit(**DATA, threshold=[0.2, 0.35], metrics="net_benefit")
    model, everyone = (
        [0.21393443, 0.12408575, 0.17542373, 0.11525424],
        [0.18032787, -0.00882724, 0.15254237, -0.04302477],
    )
    assert result.by_group["metric"].to_list() == ["net_benefit@0.2", "net_benefit@0.35"] * 2
    assert result.by_group["estimate"].to_list() == pytest.approx(model)
    points = result.decision_curves.filter(result.decision_curves["threshold"].is_in([0.2, 0.35]))
    np.testing.assert_allclose(points.select("estimate", "treat_all").to_numpy().T, [model, everyone], atol=1e-8)


@pytest.mark.parametrize("cut", [{"flag_rate": 0.2}, {"threshold": 1}])
def test_the_net_benefit_needs_the_risk_at_which_one_would_act(cut):
    with pytest.raises(realgap.RealgapError, match="prices a false alarm"):
        realgap.audit(**DATA, **cut, metrics="net_benefit")


def test_several_thresholds_are_each_its_own_audit_in_one_family():
    together = realgap.audit(**DATA, threshold=[0.2, 0.5], metrics=["auc", "tpr", "fnr"], tolerance="recall@0.50=0.3")
    assert together.gaps["metric"].to_list() == ["auc", "tpr@0.2", "tpr@0.5", "fnr@0.2", "fnr@0.5"]
    assert (together.settings["n_tests"], together.settings["tolerance"]) == (3, {"tpr@0.5": 0.3, "fnr@0.5": 0.3})
    for cut in (0.2, 0.5):
        alone = realgap.audit(**DATA, threshold=cut, metrics="tpr").by_group.drop("metric")
        assert together.by_group.filter(metric=f"tpr@{cut}").drop("metric").equals(alone)
    p, adjusted = together.gaps[:3].select("p_value", "p_adjusted").to_numpy().T
    assert adjusted[p.argmin()] > p.min()
    assert (adjusted <= multipletests(p, method="holm")[1] + 1e-12).all()


def test_a_comparison_takes_several_thresholds():
    asked = {"baseline": RISK, "candidate": RISK**2, "label": DATA["label"], "groups": GROUP, "threshold": [0.2, 0.5]}
    assert realgap.compare(**asked, metrics="fpr").overall["metric"].to_list() == ["fpr@0.2", "fpr@0.5"]
    with pytest.raises(realgap.RealgapError, match="the same ones"):
        realgap.compare(**asked, candidate_threshold=0.1)


@pytest.mark.parametrize("more", [{}, {"reference": "group=rest"}, {"groups": {"x": RISK > 0.3, "group": GROUP}}])
def test_censored_rates_are_lifelines_within_each_group(more):
    found = realgap.audit(**CENSORED | more, metrics="tpr").by_group.filter(attribute="group")
    assert found["base_rate"].to_list() == pytest.approx([0.43197311, 0.39569992])
    assert found["estimate"].to_list() == pytest.approx([0.57665843, 0.60968792])


def test_the_base_rate_is_one_less_scipys_kaplan_meier():
    for row in realgap.audit(**CENSORED | {"horizon": 22.5}).composition.to_dicts():
        time, event = (CENSORED[name][row["group"] == GROUP] for name in ("time", "label"))
        survival = stats.ecdf(stats.CensoredData.right_censored(time, ~event)).sf.evaluate(22.5)
        assert row["base_rate"] == pytest.approx(1 - survival)


def test_by_hand_a_row_that_left_passes_its_weight_to_those_that_stayed():
    result = realgap.audit(
        label=[1, 0, 1, 0], time=[1, 2, 3, 9], horizon=5, prediction=[1, 1, 0, 0], groups=["a"] * 4, metrics="tpr"
    )
    assert one(result.overall)["estimate"] == pytest.approx(1 / (1 + 1.5))


def test_the_net_benefits_tolerance_is_a_tenth_of_the_risk_that_censoring_hides():
    assert one(realgap.audit(**CENSORED, metrics="net_benefit").gaps)["tolerance"] == pytest.approx(0.042, abs=0.001)


def test_a_flag_rate_is_of_all_rows_whatever_their_follow_up():
    untied = {"score": RISK + np.arange(600) * 1e-6, "threshold": None, "flag_rate": 0.1}
    assert "flag-rate-missed" not in codes(realgap.audit(**CENSORED | untied))


def test_who_is_flagged_needs_no_follow_up():
    censored = realgap.audit(**CENSORED).gaps.filter(metric="selection_rate")
    plain = realgap.audit(**DATA, threshold=0.35, metrics="selection_rate").gaps
    np.testing.assert_allclose(*(each.select("estimate", "conf_low") for each in (censored, plain)))


def test_a_group_that_nobody_followed_to_the_horizon_is_undefined():
    short = (GROUP == "b") & (CENSORED["time"] > 10)
    result = realgap.audit(
        **CENSORED | {"time": np.where(short, 10, CENSORED["time"]), "label": CENSORED["label"] & ~short}
    )
    assert "followed up to the horizon" in one(result.by_group, group="b", metric="auc")["reason"]
    assert "short-follow-up" in codes(result)


def test_with_competing_events_the_risk_is_the_uncensored_one():
    rng = np.random.default_rng(1)
    old = rng.random(40_000) < 0.5
    times = rng.exponential(1 / np.array([np.full(len(old), 1.0), np.full(len(old), 0.3), np.where(old, 1, 0.05)]))
    asked = {"time": times.min(axis=0), "horizon": 1, "groups": old, "prediction": rng.random(len(old)) < 0.5}
    result = realgap.audit(label=times.argmin(axis=0), positive=1, **asked, metrics="tpr")
    either = 0.3 + np.array([0.05, 1])
    assert result.composition["base_rate"].to_list() == pytest.approx(0.3 / either * (1 - np.exp(-either)), abs=0.008)
    assert {"competing-events", "one-against-rest"} & set(codes(result)) == {"competing-events"}
    with pytest.raises(realgap.RealgapError, match="none says that a row is censored"):
        realgap.audit(label=np.array(["alive", "ill", "dead"])[times.argmin(axis=0)], positive="ill", **asked)


@pytest.mark.parametrize(("shrink", "alerts"), [(1, False), (0.4, True)])
def test_a_model_that_is_no_better_than_treating_all_gets_an_alert(shrink, alerts):
    result = realgap.audit(**DATA | {"score": shrink * RISK}, threshold=0.2, metrics="net_benefit")
    assert ("no-net-benefit" in codes(result)) == alerts
