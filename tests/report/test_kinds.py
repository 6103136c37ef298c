"""Each kind of outcome is put into its own words, and shows only what applies to it. All data is simulated."""

import re
from functools import cache

import numpy as np
import pytest

import realgap
from realgap import RealgapError, figures
from realgap.analysis.disclosure.bounds import Bounded
from realgap.report.catalogue import FIGURES
from tests.report.test_layout import flat, texts

_RNG = np.random.default_rng(0)
GROUPS = np.repeat(["a", "b", "few"], [500, 300, 60])
B, NOISE, LUCK = GROUPS == "b", _RNG.normal(size=860), _RNG.random(860)
RISK, TRUTH = _RNG.random(860), 1e6 * _RNG.lognormal(size=860)
CLASS = _RNG.choice(["<30", "a$b/../c", "*no*", "{0}"], 860)
PREDICTED = np.where(LUCK < 0.7, CLASS, np.roll(CLASS, 1))
ONLY_FOR_A_YES_OR_NO = r"(?i)flagged|base rate|positives|criteria|impact|\bTP\b|threshold|no ratio|None|nan\b"


def rows(y_true, y_pred):
    """Called as a column of the table of groups is."""
    return np.abs(y_true - y_pred).mean()


CASES = {
    "classes": {"label": CLASS, "prediction": PREDICTED, "metrics": ["recall", "precision"]},
    "number": {"label": TRUTH, "score": TRUTH + 2e5 * (NOISE - B)},
    "value": {"value": 1e-6 * (NOISE - 3 - B), "better": "higher"},
    "own": {"label": TRUTH, "score": TRUTH + 2e5 * NOISE, "metrics": [rows]},
    "cuts": {"label": LUCK < RISK, "score": RISK, "threshold": [0.2, 0.5], "metrics": ["tpr", "net_benefit"]},
    "censored": {"label": LUCK < RISK, "score": RISK, "time": 10 * np.roll(LUCK, 1), "horizon": 5},
}


@cache
def audit(kind):
    return realgap.audit(groups=GROUPS, **CASES[kind])


@cache
def page(kind):
    """Each paragraph and cell of the report."""
    return texts(audit(kind).to_markdown(min_group_size=1))


@pytest.mark.parametrize(
    ("kind", "subject", "method"),
    [
        ("classes", "4 classes, 860 rows", "Clopper-Pearson"),
        ("number", "a forecast of a number, 860 rows", "Pearson III"),
        ("value", "a value for each row, higher is better, 860 rows", "Pearson III"),
        ("own", "a forecast of a number, 860 rows", "half-samples"),
    ],
)
def test_only_what_applies_is_said(kind, subject, method):
    for text in (flat(audit(kind)), " ".join(page(kind))):
        assert subject in text
        assert not re.search(ONLY_FOR_A_YES_OR_NO, text.replace("none", ""))
    assert re.findall("Clopper-Pearson|Pearson III|half-samples|Kaplan-Meier", " ".join(page(kind))) == [method]


def test_numbers_of_any_size_keep_their_digits_and_say_who_is_worse_off():
    values, error = CASES["value"]["value"], (CASES["number"]["score"] - TRUTH)[B].mean()
    text = flat(audit("value"))
    printed = re.search(r"mean (\S+) vs (\S+)", text).groups()
    assert [*map(float, printed)] == pytest.approx([values[B].mean(), values[:500].mean()], abs=1e-8)
    assert "worse off: b" in text
    assert "relative to the scale" in text
    assert f"mean error {error:,.0f} vs" in flat(audit("number"))
    assert "forecasts run lower for b" in flat(audit("number"))
    assert (
        f"{Bounded(1_234_500.2, 1_234_500.4):,.0f} and {Bounded(-1260, -1210):+z,.0f}"
        == "1,234,500 and -1,260 to -1,200"
    )


def test_many_classes_are_split_over_tables_and_their_names_stay_text():
    headers = re.findall(r"^\| Group .*", audit("classes").to_markdown(min_group_size=1), re.MULTILINE)
    assert [len(re.findall("Recall|Precision", header)) for header in headers] == [4, 4, 0]
    assert {f"Recall for {name}" for name in CLASS} <= set(page("classes"))


def test_a_sign_in_a_classs_name_does_not_turn_a_requirement():
    result = realgap.audit(groups=GROUPS, **CASES["classes"], require="recall[<30]>=0.99")
    assert "Shown to be below it: group=a (recall for <30)" in flat(result)


def test_a_missing_interval_is_given_its_reason():
    reason = audit("own").gaps.filter(group="few")["reason"].item()
    assert f"(no interval) {reason}" in flat(audit("own"))
    assert {reason, f"No interval: {reason}.", "Rows", "Rows (function)"} <= set(page("own"))
    (ax,) = figures.forest(audit("own")).axes
    assert [text.get_text() for text in ax.texts].count("no interval") == 1
    old = CASES["own"]["score"]
    comparison = realgap.compare(groups=GROUPS, label=TRUTH, baseline=old, candidate=old + 1e6, metrics=["mae", rows])
    assert f"(no interval) {reason}" in flat(comparison)
    assert "Overall, the candidate is worse (mean absolute error)." in comparison.to_markdown()


def test_each_table_says_which_threshold_it_is_at():
    text, label = flat(audit("cuts")), CASES["cuts"]["label"][:500]
    assert "flagged at score >= 0.2 and 0.5" in text
    for cut in (0.2, 0.5):
        flags = RISK[:500] >= cut
        assert f"at score >= {cut} TP FP FN TN a {(flags & label).sum()} {(flags & ~label).sum()} " in text
    assert {"Criteria of fairness (at score >= 0.2)", "Impact ratios (at score >= 0.2)"} <= set(page("cuts"))


def test_a_censored_outcome_says_how_it_was_weighted():
    assert "an event by time 5" in flat(audit("censored"))
    assert {"Events seen", "Risk by the horizon"} <= set(page("censored"))
    assert any("Kaplan-Meier" in text and "within each group" in text for text in page("censored"))


def test_a_decision_curve_is_drawn_against_treating_all_and_none():
    (ax,) = figures.decision_curves(audit("cuts"), panel=("group", "b"), min_group_size=1).axes
    (risks, model), (_, treat_all), (_, treat_none) = (np.array(line.get_data(), float) for line in ax.lines)
    label, flags = CASES["cuts"]["label"][B], RISK[B] >= risks[:, None]
    gain = np.where(label, 1, -(risks / (1 - risks))[:, None])
    np.testing.assert_allclose([model, treat_all], [(gain * flags).mean(axis=1), gain.mean(axis=1)], atol=1e-12)
    assert not treat_none.any()


@pytest.mark.parametrize(("kind", "more"), [("classes", {"noise_floor"}), ("number", set()), ("value", set())])
def test_a_figure_that_does_not_apply_is_refused(kind, more):
    published = audit(kind).publish(1)
    drawn = {figure.__name__ for figure in FIGURES["audit"] if [*figure(published)]}
    assert drawn == {"forest", "composition", *more}
    with pytest.raises(RealgapError, match="it needs net_benefit"):
        figures.decision_curves(audit(kind), min_group_size=1)
