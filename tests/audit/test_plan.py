"""Plans for means, errors, risks and classes. Those for rates and the AUC are in test_needs.py."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.metrics import f1_score
from statsmodels.stats.power import TTestIndPower

import realgap
from benchmarks import plan_simulate
from realgap import RealgapError

approx = pytest.approx
CLASSES = [0.55, 0.35, 0.1]


def rows_for(variance, gap, z=1.96 + 1.2816):
    """To rule out a gap between two halves, by the normal formula."""
    return 4 * variance * (z / gap) ** 2


def printed(**options):
    return " ".join(str(realgap.plan(share=0.2, **options)).split())


@pytest.mark.parametrize(("gap", "most"), [(0.05, 1.02), (0.6, 1.15)])
def test_a_mean_takes_a_few_more_rows_than_a_t_test(gap, most):
    in_group = TTestIndPower().solve_power(gap / 3, alpha=0.05 / 4, power=0.9, ratio=4)
    plan = realgap.plan(metric="mean", gap=gap, sd=3, share=0.2, tests=4, power=0.9)
    assert 1 < plan.rows_to_detect / (5 * in_group) < most


@pytest.mark.parametrize(
    ("options", "variance"),
    [
        ({"metric": "mean_error", "sd": 0.2}, 0.04),
        ({"metric": "mae", "value": 0.3}, 0.09 * (np.pi / 2 - 1)),
        ({"metric": "mae", "value": 0.3, "sd": 0.4}, 0.16),
        ({"metric": "rmse", "value": 0.3}, 0.09 / 2),
        ({"metric": "log_loss", "value": 0.9, "sd": 0.6, "prevalence": CLASSES}, 0.36),
        ({"metric": "f1", "value": 0.7, "prevalence": 0.2}, 0.7 * 0.3 * 1.3 / 0.4),
        ({"metric": "f1", "value": 0.6, "prevalence": 0.2, "flag_rate": 0.3}, 0.6 * 0.4 * 1.4 / 0.5),
        ({"metric": "accuracy", "value": 0.7, "prevalence": CLASSES}, 0.21),
        ({"metric": "recall", "value": 0.7, "prevalence": CLASSES}, 0.21 / 0.1),
        ({"metric": "precision", "value": 0.7, "prevalence": CLASSES}, 0.21 / 0.1),
        ({"metric": "balanced_accuracy", "prevalence": CLASSES}, 0.25 * (1 / 0.55 + 1 / 0.35 + 1 / 0.1) / 9),
    ],
)
def test_large_plans_follow_the_variance_by_hand(options, variance):
    assert realgap.plan(gap=0.002, share=0.5, **options).rows_to_rule_out == approx(rows_for(variance, 0.002), rel=0.02)


@pytest.mark.parametrize(
    ("options", "loss"),
    [
        ({"metric": "brier"}, lambda label, risk: (label - risk) ** 2),
        ({"metric": "log_loss"}, lambda label, risk: -np.log(risk if label else 1 - risk)),
        ({"metric": "net_benefit", "threshold": 0.25}, lambda label, risk: (risk >= 0.25) * (1 if label else -1 / 3)),
    ],
)
def test_risks_are_those_of_a_calibrated_model(options, loss):
    x = np.linspace(-7, 8, 30_001)
    negative, positive = 0.8 * stats.norm.pdf(x), 0.2 * stats.norm.pdf(x, 2**0.5 * stats.norm.ppf(0.75))
    risk = positive / (positive + negative)
    mean, square = (
        integrate.trapezoid(negative * loss(0, risk) ** k + positive * loss(1, risk) ** k, x) for k in (1, 2)
    )
    for value in (None, mean):
        plan = realgap.plan(gap=0.002, share=0.5, prevalence=0.2, value=value, **options)
        assert plan.settings["value"] == approx(mean, rel=0.005)
        assert plan.rows_to_rule_out == approx(rows_for(square - mean**2, 0.002), rel=0.02)


def test_macro_f1_varies_as_scikit_learns_does():
    cells = 0.55 * np.diag(CLASSES) + 0.45 * np.outer(CLASSES, CLASSES)
    label, prediction = np.indices((3, 3)).reshape(2, -1)

    def macro_f1(weights):
        return f1_score(label, prediction, average="macro", sample_weight=weights)

    slopes = np.array([macro_f1(cells.ravel() + step) - 0.7 for step in 1e-6 * np.eye(9)]) / 1e-6
    plan = realgap.plan(metric="macro_f1", value=0.7, gap=0.002, share=0.5, prevalence=CLASSES)
    assert plan.rows_to_rule_out == approx(rows_for(cells.ravel() @ slopes**2, 0.002), rel=0.02)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "macro_f1"])
def test_a_group_gets_the_rows_to_have_every_class(metric):
    asked = {"metric": metric, "share": 0.1, "prevalence": [0.01] * 100}
    assert 0.9 < (1 - 0.99 ** (realgap.plan(gap=0.2, **asked).rows_to_detect / 10)) ** 100 < 0.99
    assert realgap.plan(rows=2000, **asked).smallest_gap is None


@pytest.mark.parametrize("name", ["mean, a large gap", "average_precision"])
def test_planned_rows_give_the_audit_the_planned_interval(name):
    """At the rows that rule a gap out, a margin is 1.96 parts of it and luck 1.28, or less beside a wider margin."""
    case, rng = plan_simulate.CASES[name], np.random.default_rng(0)
    found = [case.audit(rng, case.plan().rows_to_rule_out, 0) for _ in range(5)]
    margin = np.mean([row["conf_high"] - row["conf_low"] for row in found]) / 2
    assert margin / abs(case.gap) == approx(0.62, abs=0.07)


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_units_change_nothing(unit):
    def plan(unit):
        return realgap.plan(
            metric="rmse", value=2 * unit, gap=0.3 * unit, share=0.2, rows=900, seeds=3, seed_sd=0.2 * unit
        )

    ours, plain = plan(unit), plan(1)
    assert ours.seeds_to_detect == plain.seeds_to_detect > 3
    assert (ours.rows_to_detect, ours.rows_to_rule_out) == approx((plain.rows_to_detect, plain.rows_to_rule_out), abs=1)


@pytest.mark.parametrize("options", [{"metric": "mean", "sd": 3e4}, {"metric": "mae", "value": 2e4}])
def test_the_smallest_gap_in_an_amount_is_the_inverse_of_the_rows(options):
    rows = realgap.plan(gap=5000, share=0.1, **options).rows_to_detect
    assert realgap.plan(rows=rows, share=0.1, **options).smallest_gap == approx(5000, rel=2e-3)
    assert realgap.plan(rows=10, share=0.1, **options).smallest_gap is None


def test_a_plan_says_what_it_assumes_in_the_users_units():
    words = printed(metric="mae", value=25_000, gap=2500)
    for phrase in ("a gap of 2,500 in", "--tolerance mae=2500 ", "25,000 in the reference", "normal errors", "Skewed"):
        assert phrase in words
    assert "Skewed" not in printed(metric="f1", gap=0.1, prevalence=0.2)


def test_classes_are_given_one_by_one(cli):
    out = cli("plan --metric recall --gap 0.1 --share 0.2 --prevalence 0.7 --prevalence 0.2 --prevalence 0.1 --json p")[
        1
    ]
    assert "classes of 70%, 20%, 10%" in out
    assert "the rarest class" in " ".join(out.split())
    assert json.loads(Path("p").read_text())["settings"]["prevalence"] == [0.7, 0.2, 0.1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "mean"}, 'needs sd=.*metric="accuracy"'),
        ({"metric": "mean", "sd": 0}, "above 0"),
        ({"metric": "mean", "sd": 1e200}, "between"),
        ({"metric": "rmse"}, "needs value="),
        ({"metric": "rmse", "value": -1}, "value= must be"),
        ({"metric": "rmse", "value": 2, "sd": 2}, "sd= counts only"),
        ({"metric": "tpr", "prevalence": 0.2, "threshold": 0.5}, "threshold= counts only"),
        ({"metric": "accuracy", "gap": 5}, "between 0 and 1"),
        ({"metric": "net_benefit", "prevalence": 0.2}, "needs threshold="),
        ({"metric": "net_benefit", "prevalence": 0.01, "threshold": 0.99}, "next to nobody"),
        ({"metric": "brier"}, "needs prevalence="),
        ({"metric": "brier", "prevalence": 0.2, "value": 0.2}, "between 0.000 and 0.160"),
        ({"metric": "average_precision", "prevalence": 0.2, "value": 0.1}, "between 0.200 and 1.000"),
        ({"metric": "f1", "prevalence": 0.1, "flag_rate": 0.4}, "between 0 and 0.4"),
        ({"metric": "macro_f1", "prevalence": 0.2}, "each class's share"),
        ({"metric": "macro_f1", "prevalence": [0.2, 0.3]}, "add up to 1"),
        ({"metric": "fpr", "prevalence": CLASSES}, "does not apply"),
        ({"metric": "log_loss", "prevalence": CLASSES}, "both value= and sd="),
        ({"metric": lambda y_true, y_pred: 0.0}, "your own.*Audit a pilot"),
    ],
)
def test_a_plan_that_cannot_be_made_names_the_way_out(options, message):
    with pytest.raises(RealgapError, match=message):
        realgap.plan(**{"gap": 0.05, "share": 0.1} | options)
