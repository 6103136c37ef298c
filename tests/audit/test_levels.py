"""The worst group, required levels, and the limits of impact ratios."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

import realgap
from benchmarks import level_simulate as worlds
from realgap import RealgapError
from tests.helpers import audit_counts, from_counts, one

approx = pytest.approx
near = partial(approx, abs=1e-3)
"""An audit's effective sample size is about one case short of the count."""
GOOD = {"a": (900, 100, 200, 800), "b": (425, 75, 125, 375)}
LOW, FEW, NO_POSITIVES = {"c": (90, 10, 100, 100)}, {"d": (30, 10, 6, 14)}, {"e": (30, 10, 0, 0)}


def exact(successes, n, level=0.95):
    return binomtest(successes, n).proportion_ci(level)


def said(result):
    return " ".join(str(result).split())


def test_the_worst_group_has_the_least_of_scipys_limits():
    table = audit_counts(GOOD | LOW | FEW | {"Unknown": (5, 50, 50, 5)}).worst_group
    tpr, fpr = one(table, metric="tpr"), one(table, metric="fpr")
    assert (tpr["group"], tpr["estimate"], tpr["n_groups"], tpr["n_could_be_worst"]) == ("c", 0.5, 4, 2)
    assert (tpr["conf_low"], tpr["conf_high"]) == near((exact(100, 200).low, exact(100, 200, 1 - 0.05 / 4).high))
    assert (fpr["group"], fpr["worst_is"]) == ("d", "highest")
    assert (fpr["conf_low"], fpr["conf_high"]) == near((exact(75, 500, 1 - 0.05 / 4).low, exact(10, 40).high), abs=3e-3)


@pytest.mark.parametrize(("flag_is", "group"), [(None, "c"), ("benefit", "c"), ("harm", "a")])
def test_the_worst_selection_rate_depends_on_what_a_flag_is(flag_is, group):
    result = audit_counts({"a": GOOD["a"]} | LOW, metrics="selection_rate", flag_is=flag_is)
    assert result.worst_group["group"].to_list() == [group]


def test_a_group_without_a_value_could_be_the_worst():
    result = audit_counts(GOOD | NO_POSITIVES, metrics=["tpr", "fnr"])
    tpr, fnr = result.worst_group.to_dicts()
    assert (tpr["group"], tpr["conf_low"], fnr["conf_high"], tpr["n_undefined"]) == ("b", 0, 1, 1)
    assert "could be the worst" in tpr["reason"]
    assert "Undefined in some groups, which could be the worst" in said(result)


def test_a_page_names_no_withheld_group():
    result = audit_counts(GOOD | {"Tiny": (2, 2, 4, 0)}, metrics="tpr", require="tpr>=0.6")
    assert result.worst_group["group"][0] == "Tiny"
    assert "Shown to be below it: group=Tiny" not in said(result)
    assert "Not shown to be above it: group=Tiny" in said(result)
    page = result.to_markdown()
    assert "Tiny" not in page
    assert "are left out here, and could be worse" in page
    assert "FAILED, counting the groups that are withheld too" in page
    assert result.publish()["worst_group"]["group"].to_list() == ["b"]


@pytest.mark.parametrize(
    ("third", "verdict", "words"),
    [
        ({}, "met", "passed: every known group is shown to meet it. The pass holds for this one model."),
        ({"Unknown": LOW["c"]}, None, "passed"),
        (LOW, "missed", "FAILED. Shown to be below it: group=c."),
        (FEW, "inconclusive", "FAILED. Not shown to be above it: group=d."),
        (NO_POSITIVES, "undefined", "FAILED. Undefined: group=e."),
    ],
)
def test_every_known_group_must_be_shown_to_reach_the_level(third, verdict, words):
    result = audit_counts(GOOD | third, require="tpr>=0.7")
    assert result.gate.passed is (verdict in ("met", None))
    assert result.requirements["verdict"][-1] == (verdict or "met")
    assert f"Gate 'tpr>=0.7' {words}" in said(result)
    assert audit_counts(GOOD | third, require="tpr>=0.7", exclude=[f"group={name}" for name in third]).gate.passed


def test_the_edge_is_the_exact_limit():
    low, high = exact(375, 500).low, exact(75, 500).high
    for shift, passes in ((1e-3, True), (-1e-3, False)):
        assert audit_counts(GOOD, require=f"tpr>={low - shift}").gate.passed is passes
        assert audit_counts(GOOD, require=f"fpr<={high + shift}").gate.passed is passes


@pytest.mark.parametrize("text", [" TPR >= 70% ", "tpr > = .7", "tpr≥0.70"])
def test_spellings(text):
    assert audit_counts(GOOD, require=[text]).gate.require == ("tpr>=0.7",)


def test_a_required_metric_need_not_be_audited_and_goes_with_fail_on():
    result = audit_counts(GOOD, metrics="fpr", fail_on="gap", require=["f1>0.5", "fnr<0.1"], tolerance=0.2)
    assert (result.settings["metrics"], result.settings["n_tests"]) == (["fpr"], 1)
    assert (result.gate.passed, result.gate.tripped, result.gate.scope) == (False, ("fnr<0.1",), None)
    assert "Gate 'fnr<0.1' FAILED. Shown to be above it: group=a, group=b. Gate 'gap' passed" in said(result)
    assert audit_counts(GOOD, metrics="fpr", fail_on="gap", require="f1>0.5").gate.tripped == ("gap",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": "tpr"}, 'needs a bound for "tpr"'),
        ({"require": "tpr=0.7"}, "one of >=, >, <= and <"),
        ({"require": "0.7<=tpr"}, "one of >=, >, <= and <"),
        ({"require": "tpr>=70"}, "write 70% or 0.7"),
        ({"require": "tp>=0.7"}, 'Did you mean "tpr"'),
        ({"require": {"tpr": 0.7}}, "which way"),
        ({"require": "impact_ratio<0.8"}, "give a floor"),
        ({"require": "auc>=0.7"}, 'require="auc>=0.7" needs scores'),
        ({"require": "tpr>=0.7", "exclude": {"group": ["a", "b"]}}, "no known group"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(RealgapError, match=message):
        audit_counts(GOOD, **options)


def test_flagging_everyone_passes_no_gate_and_flagging_nobody_fails_it():
    with pytest.raises(RealgapError, match="check nothing"):
        audit_counts({"a": (0, 90, 0, 90), "b": (0, 50, 0, 50)}, require="tpr>=0.7")
    assert not audit_counts({"a": (90, 0, 90, 0), "b": (50, 0, 50, 0)}, require="tpr>=0.7").gate.passed


def test_the_command(cli):
    from_counts(**GOOD | LOW).write_csv("t.csv")
    audit = "audit t.csv --label label --group group --prediction flag --json t.json --require"
    assert cli(audit, "tpr>=0.4")[0] == 0
    assert cli(audit, "tpr>=0.4", "--require", "tpr>=0.7")[0] == 3
    assert json.loads(Path("t.json").read_text())["gate"]["tripped"] == ["tpr>=0.7"]
    status, _, error = cli(audit, "tpr")
    assert status == 2
    assert "Put it in quotes, as in --require 'tpr>=0.7'" in " ".join(error.split())


def test_a_pass_says_whether_it_holds_for_the_recipe():
    rng, label = np.random.default_rng(0), np.arange(4000) % 2
    scores = 1.2 * label + rng.normal(size=4000) + rng.normal(0, 0.1, (4, 4000))
    rows = {"label": label, "groups": np.arange(4000) // 2000, "score": scores}
    assert realgap.audit(**rows, require="auc>0.55").gate.scope == "recipe"
    tight = realgap.audit(**rows, require="auc>0.75")
    auc = tight.worst_group["estimate"][0]
    needed = int(np.ceil(np.log(0.05) / np.log(1 - (auc - 0.75) / (auc - 0.5))))
    assert (tight.gate.passed, tight.gate.scope, tight.gate.seeds_for_recipe) == (True, "seeds", needed)
    assert f"The pass holds for these 4 seeds only; {needed} with no failure" in said(tight)


def test_impact_limits_are_the_least_against_every_possible_leader():
    groups = {"a": (500, 500, 0, 0), "b": (52, 48, 0, 0), "c": (600, 400, 0, 0)}
    impact = audit_counts(groups).impact

    def against(reference, level):
        gaps = audit_counts(
            groups, metrics="selection_rate", reference=f"group={reference}", confidence_level=level
        ).gaps
        return {row["group"]: row for row in gaps.to_dicts()}

    assert impact["reference"].to_list() == ["a"] * 3
    assert one(impact, group="c")["ratio_low"] == approx(against("b", 0.95)["c"]["ratio_low"])
    assert one(impact, group="c")["ratio_high"] == approx(against("a", 0.975)["c"]["ratio_high"])
    assert one(impact, group="a")["ratio_low"] == approx(against("b", 0.95)["a"]["ratio_low"])
    assert impact["ratio_high"].to_list()[:2] == [1, 1]


def test_a_rival_with_no_selections_could_still_lead():
    impact = audit_counts({"a": (190, 10, 0, 0), "b": (11, 0, 0, 0)}).impact
    assert one(impact, group="a")["ratio_low"] == near(exact(10, 200).low / exact(0, 11).high)


def test_a_required_impact_ratio_is_of_the_good_outcome():
    table = pl.DataFrame({"sex": ["f", "m"] * 2000, "flag": [1, 1] * 100 + [0, 1] * 100 + [0, 0] * 1800})
    options = {"groups": "sex", "prediction": "flag", "require": "impact_ratio>=0.8"}
    assert realgap.audit(table, **options).requirements["verdict"].to_list() == ["missed", "met"]
    assert realgap.audit(table, **options, flag_is="harm").gate.passed


def test_simulated_worlds():
    ours, read_off = worlds.shares(worlds.worst_trial, worlds.WORST["12 equal groups of 300"], 40)
    assert ours >= 0.925 > read_off
    assert worlds.shares(worlds.require_trial, worlds.EDGE["All 12 are at the level"], 30).max() <= 0.07
    _, below, *covered = worlds.shares(worlds.impact_trial, worlds.IMPACT["Four groups at 0.82 of six leaders"], 20)
    assert below <= 0.07
    assert np.mean(covered) >= 0.95
