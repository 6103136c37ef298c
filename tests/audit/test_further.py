"""Calibration, the trade-off, curves and impact ratios: by hand, against other libraries and by simulation."""

import json

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given
from scipy.special import expit, logit
from sklearn import metrics as sk

import realgap
from realgap import RealgapError
from tests.audit.test_properties import inputs
from tests.helpers import audit_counts, codes, one, simulated
from tests.stats.test_published import CENSUS_POST

approx = pytest.approx


def risks(state=0, n=900, seeds=1, **options):
    data = simulated(state, n, seeds, **options)
    return data | {"score": expit(data["score"] - 0.8)}


def test_outcome_rates_are_the_census_posts():
    rates = audit_counts(CENSUS_POST).outcome_rates
    found = [100 * one(rates, group=group, prediction=flag)["estimate"] for flag in (0, 1) for group in CENSUS_POST]
    assert found == approx(
        [12.639801171666962, 11.11111111111111, 12.0, 78.5496866606983, 74.52471482889734, 77.59740259740259]
    )


def test_the_trade_off_has_the_check_values():
    table = audit_counts(CENSUS_POST).tradeoff
    black, white = one(table, group="black"), one(table, group="white")
    assert [round(100 * x, 2) for x in (black["target_fpr"], black["fnr_at_target"], white["fnr_at_target"])] == [
        17.29,
        26.40,
        39.29,
    ]
    assert black["slope"] * (1 - black["fnr"]) == approx(black["fpr"])  # it sets the PPV, so it is on its line
    assert white["cost"] == approx(0.3929 - 0.1396, abs=1e-4)


def test_the_trade_offs_intervals_cover():
    rng, truth, covered = np.random.default_rng(0), audit_counts(CENSUS_POST).tradeoff, []
    for _ in range(60):
        drawn = {name: rng.multinomial(sum(n) // 3, np.array(n) / sum(n)) for name, n in CENSUS_POST.items()}
        table = audit_counts(drawn).tradeoff
        covered += [
            truth[name].is_between(table[f"{name}_low"], table[f"{name}_high"]) for name in ("cost", "fnr_at_target")
        ]
    assert pl.concat(covered).mean() >= 0.95


def test_predictive_values_and_parity_are_judged_apart():
    # Flags mean the same for both groups, and one group has three times as many.
    criteria = audit_counts({"a": (8100, 200, 900, 800), "b": (6300, 600, 700, 2400)}).criteria
    assert dict(criteria.select("criterion", "verdict").rows()) == {
        "statistical parity": "gap",
        "equal opportunity": "gap",
        "error-rate balance": "gap",
        "predictive parity": "equivalent",
        "equal predictive values": "equivalent",
    }
    assert audit_counts(CENSUS_POST, metrics="fnr").criteria["criterion"].to_list() == ["equal opportunity"]


def test_calibration_equals_statsmodels_and_scikit_learn():
    data = risks(weights=True, clusters="within")
    table, rows = realgap.audit(**data).calibration, data["groups"] == "a"
    y, p, w, cluster = 1.0 * data["label"][rows], data["score"][0, rows], data["weight"][rows], data["cluster"][rows]

    def fit(design, **more):
        model = sm.GLM(y, design, sm.families.Binomial(), var_weights=w, **more)
        with pytest.warns(sm.tools.sm_exceptions.SpecificationWarning):
            return model.fit(cov_type="cluster", cov_kwds={"groups": cluster})

    for name, fitted in {
        "slope": fit(sm.add_constant(logit(p))),
        "intercept": fit(np.ones(len(y)), offset=logit(p)),
    }.items():
        row = one(table, group="a", statistic=name)
        assert row["estimate"] == approx(fitted.params[-1], abs=1e-6)
        assert row["conf_high"] - row["estimate"] == approx(1.96 * fitted.bse[-1], rel=0.06)
    assert one(table, group="a", statistic="brier")["estimate"] == approx(sk.brier_score_loss(y, p, sample_weight=w))
    assert one(table, group="a", statistic="observed_over_expected")["estimate"] == approx(w @ y / (w @ p))


@pytest.mark.parametrize("seeds", [1, 10])
def test_calibrations_intervals_cover(seeds):
    rng, covered = np.random.default_rng(0), []
    truth = {"slope": 1.0, "intercept": 0.0, "observed_over_expected": 1.0, "observed": 0.5, "expected": 0.5}
    for _ in range(100):  # three stays a patient, all alike; each seed shifts the log odds
        x = rng.normal(size=300).repeat(3)
        label, score = rng.random(300).repeat(3) < expit(x), expit(x + rng.normal(0, 0.15 * (seeds > 1), (seeds, 1)))
        rows = {"groups": np.arange(900) < 180, "cluster": np.arange(900) // 3, "weight": rng.lognormal(0, 0.4, 900)}
        table = realgap.audit(label=label, score=score, **rows).calibration.filter(pl.col("statistic").is_in(truth))
        covered.append(table["statistic"].replace_strict(truth).is_between(table["conf_low"], table["conf_high"]))
    assert np.mean(covered) >= 0.94
    assert np.mean(covered, axis=0).min() >= 0.88


def test_scores_that_are_no_probabilities_get_no_calibration():
    result = realgap.audit(**simulated())
    assert result.calibration.is_empty()
    assert result.reliability.is_empty()


def test_reliability_bins_hold_what_they_say():
    data = risks(seeds=3, weights=True)
    table = realgap.audit(**data).reliability.filter(group="b")
    assert len(table) == 10
    for row in table.to_dicts():
        inside = (data["score"] >= row["bin_low"]) & (data["score"] < row["bin_high"]) & (data["groups"] == "b")
        weight = inside * data["weight"]
        assert row["n_in_bin"] == approx(inside.sum() / 3)
        assert row["observed"] == approx((weight * data["label"]).sum() / weight.sum())
        assert row["predicted"] == approx((weight * data["score"]).sum() / weight.sum())


def test_each_point_of_a_curve_is_the_audit_at_that_threshold():
    data = risks(seeds=3, weights=True, clusters="across")
    curves = realgap.audit(**data).curves
    assert not np.isin(curves["threshold"], data["score"]).any()
    threshold = curves["threshold"][6]
    for row in curves.filter(threshold=threshold, group="c").to_dicts():
        gap = one(realgap.audit(**data | {"threshold": threshold}).gaps, group="c", metric=row["metric"])
        assert (row["estimate"], row["gap_low"], row["gap_high"]) == approx(
            (gap["group_estimate"], gap["conf_low"], gap["conf_high"])
        )


def test_with_few_distinct_scores_the_curve_is_scikit_learns():
    data = simulated(n=600)
    data["score"], rows = data["score"].round(), data["groups"] == "a"
    curves = realgap.audit(**data).curves.filter(group="a")
    fpr, tpr, _ = sk.roc_curve(data["label"][rows], data["score"][0, rows], drop_intermediate=False)
    ours = zip(*(curves.filter(metric=name)["estimate"].round(9) for name in ("fpr", "tpr")), strict=True)
    assert {*ours, (0, 0)} == set(zip(fpr.round(9), tpr.round(9), strict=True))


def test_impact_ratios_without_a_label():
    sizes = {"a": (1000, 480), "b": (2000, 600), "c": (500, 235), "tiny": (12, 12), None: (300, 100)}
    table = pl.DataFrame(
        [(group, "hired" if i < hired else "rejected") for group, (n, hired) in sizes.items() for i in range(n)],
        ["race", "decision"],
        orient="row",
    )
    result = realgap.audit(table, groups="race", prediction="decision", positive="hired")
    assert result.impact["reference"].unique().to_list() == ["a"]
    assert result.impact["ratio"].to_list() == approx([1, 0.3 / 0.48, 0.47 / 0.48, 1 / 0.48, 1 / 3 / 0.48])
    assert result.impact["four_fifths"].to_list() == ["above", "below", "above", "above", "below"]
    assert result.impact["beyond_noise"].to_list() == [True, True, True, True, False]
    assert one(result.impact, group="(missing)")["n"] == 300
    assert result.settings["metrics"] == ["selection_rate"]
    assert result.by_group["n_positive"].is_null().all()
    assert "no-label" in codes(result)
    assert "Impact ratios" in result.to_html()
    with pytest.raises(RealgapError, match="needs label="):
        realgap.audit(table, groups="race", prediction="decision", positive="hired", metrics="tpr")


def test_the_scoring_rate_counts_scores_strictly_above_the_median():
    impact = realgap.audit(groups=["a"] * 4 + ["b"] * 3, score=[1, 2, 3, 5, 3, 4, 9]).impact
    assert impact.select("measure", "rate").rows() == [("above_median", 1 / 4), ("above_median", 2 / 3)]


@given(inputs)
def test_every_table_is_finite_json(data):
    document = json.loads(realgap.audit(**data | {"score": expit(data["score"])}).to_json(), parse_constant=pytest.fail)
    assert set(realgap.Audit.further) < set(document)
