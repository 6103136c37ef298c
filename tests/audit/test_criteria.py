"""Criteria and the strict gate judge every pair of known groups, and say what a pass holds for."""

from itertools import combinations

import numpy as np
import pytest

import realgap
from benchmarks import level_simulate as worlds
from realgap.analysis.audit.pairs import side_by_side
from realgap.stats.contrasts import gap
from tests.helpers import audit_counts, one, simulated

STRICT = {"metrics": "selection_rate", "fail_on": "not-equivalent"}


def flagged(n, percent):
    return n - n * percent // 100, n * percent // 100, 0, 0


def said(result):
    return " ".join(str(result).split())


def test_groups_on_either_side_of_the_reference_must_be_close_to_each_other():
    groups = {"a": flagged(12000, 25), "b": flagged(9000, 28), "c": flagged(9000, 22)}
    result = audit_counts(groups, **STRICT, tolerance=0.05)
    assert set(result.gaps["verdict"]) == {"equivalent"}
    assert result.criteria.select("verdict", "higher", "lower").rows() == [("gap", "b", "c")]
    assert (result.gate.passed, result.gate.pair.estimate) == (False, pytest.approx(0.06))
    assert "not met: a real gap between b and c" in said(result)
    assert "the selection rate of b less that of c is +6.0 pts (+4.7 to +7.3)" in said(result)
    assert audit_counts(groups, **STRICT, tolerance=0.05, exclude="group=c").gate.passed
    assert audit_counts(groups, **STRICT, tolerance=0.08).gate.scope == "model"


def test_a_pair_that_is_merely_open_is_named_unless_it_is_withheld():
    groups = {"a": flagged(9000, 50), "Bee": flagged(600, 50), "Cee": flagged(600, 50)}
    result = audit_counts(groups, **STRICT)
    assert "cannot tell yet: Cee and Bee may differ" in said(result)
    assert not result.gate.passed
    assert "Bee" not in result.to_markdown(min_group_size=700)


def test_criteria_judge_the_known_groups():
    result = audit_counts({"a": flagged(9000, 50), "b": flagged(8000, 50), "Unknown": flagged(900, 10)}, **STRICT)
    assert result.criteria.select("verdict", "n_groups").rows() == [("equivalent", 1)]
    assert result.gate.gap == 1


@pytest.mark.parametrize("design", [{}, {"seeds": 3}, {"clusters": "across"}, {"clusters": "within", "seeds": 3}])
def test_the_gate_turns_where_audits_against_every_reference_do(design):
    rows = simulated(1, 900, **design) | {"metrics": "selection_rate"}
    rows["groups"] = np.where((rows["groups"] == "a") & (np.arange(900) % 3 == 0), "d", rows["groups"])
    rows["groups"] = (
        np.array(list("aabcd"))[rows["cluster"] % 5] if design.get("clusters") == "within" else rows["groups"]
    )
    audits = {name: realgap.audit(**rows, reference=f"group={name}") for name in "abcd"}
    first, second = np.array(list(combinations(range(4), 2))).T[::-1]
    limits = np.transpose(gap(*side_by_side(audits["a"].source.measured, 0, 0, first, second)).interval(0.95))
    direct = [one(audits["abcd"[j]].gaps, group="abcd"[i]) for i, j in zip(first, second, strict=True)]
    assert limits == pytest.approx(np.array([[row["conf_low"], row["conf_high"]] for row in direct]))
    for factor in (1.001, 0.999):
        gate = realgap.audit(**rows, fail_on="not-equivalent", tolerance=factor * abs(limits).max()).gate
        assert gate.passed is (factor > 1)


def test_what_is_shown_only_of_these_seeds_says_so():
    rng, label = np.random.default_rng(0), np.arange(12000) % 2
    scores = 1.2 * label + rng.normal(size=12000) + rng.normal(0, 0.1, (3, 12000))
    rows = {"label": label, "groups": np.arange(12000) // 6000, "score": scores, "threshold": 0.6, "metrics": "tpr"}
    result = realgap.audit(**rows, fail_on="not-equivalent")
    row = result.gaps.row(0, named=True)
    assert (row["scope"], row["reason"]) == ("seeds", "within tolerance, for these seeds only")
    assert (result.gate.scope, result.gate.seeds_for_recipe) == ("seeds", row["seeds_for_recipe"])
    assert one(result.criteria, criterion="equal opportunity")["scope"] == "seeds"
    for text in (said(result), result.to_markdown()):
        assert "1 is within tolerance for these 3 seeds only" in text
        assert "met for these 3 seeds only" in text
        assert f"That holds for these 3 seeds only; {row['seeds_for_recipe']} with no failure would show it" in text
    assert "seeds only" not in said(realgap.audit(**rows, tolerance=0.5)).partition("CRITERIA")[0]

    mixed = said(realgap.audit(**rows | {"metrics": ["tpr", "auc"]}, tolerance="auc=0.4"))
    assert "2 are within tolerance (1 of them for these 3 seeds only)" in mixed
    assert mixed.count(") *") == 1


def test_simulated_worlds():
    by_reference, met, passed = worlds.shares(worlds.pairs_trial, worlds.PAIRS["25, 28 and 22%"], 10)
    assert by_reference >= 0.6
    assert met == passed == 0
    real, named = worlds.shares(worlds.worse_off_trial, "harm", 20)
    assert real == 1
    assert named <= 0.15  # 5%, and the binomial error of 20 draws
