"""What a comparison claims: for which seeds it holds, and who gains by it."""

import math

import numpy as np
import pytest

import realgap
from benchmarks import change_simulate as simulate
from tests.helpers import one


def recipes(seeds, *, failed=0, bias=0.0, **options):
    """Two recipes of AUC 0.8. The baseline ranks b worse by `bias`, and `failed` candidates learn nothing of it."""
    rng, n = np.random.default_rng(0), 12_000
    label, b = np.arange(n) % 2 == 0, np.arange(n) >= 7000
    signal = np.full((2, seeds, n), 1.19)
    signal[0, :, b] -= bias
    signal[1, :failed, b] = 0
    old, new = signal * label + 0.95 * rng.normal(size=n) + 0.3 * rng.standard_normal((2, seeds, n), np.float32)
    return realgap.compare(label=label, groups=np.where(b, "b", "a"), baseline=old, candidate=new, **options)


def prose(result):
    return " ".join(str(result).split())


def test_five_good_seeds_speak_for_themselves_only():
    result = recipes(5, fail_on="widened")
    row, auc = one(result.changes), result.by_group.select("baseline", "candidate").to_numpy().max()
    needed = math.ceil(math.log(0.05) / math.log(1 - (0.05 - abs(row["estimate"])) / (auc - 0.5)))
    assert (row["verdict"], row["scope"], row["reason"]) == ("unchanged", "seeds", "for these seeds only")
    assert row["seeds_for_recipe"] == needed
    assert (result.gate.passed, result.gate.scope, result.gate.seeds_for_recipe) == (True, "seeds", needed)
    assert prose(result).count("for these seeds only") == 2  # above the verdicts, and in the gate
    assert "for these seeds only" in result.to_markdown()
    assert "*" not in str(result)


@pytest.mark.parametrize(("seeds", "scope", "reason"), [(1, "model", None), (20, "recipe", "for the recipe")])
def test_the_other_scopes(seeds, scope, reason):
    result = recipes(seeds, fail_on="widened")
    assert result.changes.select("verdict", "scope", "reason", "seeds_for_recipe").row(0) == (
        ("unchanged", scope, reason, None)
    )
    assert result.gate.scope == scope
    assert "these seeds only" not in prose(result)


def test_a_seed_that_failed_undoes_unchanged():
    row = one(recipes(20, failed=1).changes)
    assert -0.05 < row["conf_low"] < row["conf_high"] < 0.05
    assert (row["verdict"], row["scope"]) == ("inconclusive", None)
    assert "some seeds failed" in row["reason"]


def test_a_large_change_needs_fewer_seeds_than_no_change():
    """Of 8 good seeds' recipe, up to 31% of trainings may fail, which would move an AUC of 0.8 by 0.094."""
    result = recipes(8, bias=0.8)
    assert result.changes.select("verdict", "scope").rows() == [("narrowed", "recipe")]
    assert result.by_group.select("verdict", "scope").rows() == [("unchanged", "seeds"), ("better", "recipe")]
    assert "marked * holds for these seeds only" in prose(result)
    assert "unchanged within tolerance *" in prose(result)
    assert recipes(8, bias=0.3).changes.select("verdict", "scope").rows() == [("narrowed", "seeds")]


@pytest.mark.parametrize(
    ("flag_is", "effects"), [("benefit", {"tpr": "gains"}), ("harm", {"fpr": "loses"}), (None, {})]
)
def test_who_gains_is_who_an_audit_calls_better_off(flag_is, effects):
    """The candidate flags b more often, with or without the outcome."""
    rng = np.random.default_rng(0)
    label, b = rng.random(8000) < 0.4, np.arange(8000) >= 5000
    score, shared = label + rng.normal(size=8000), {"label": label, "groups": np.where(b, "b", "a")}
    shared |= {"threshold": 0.5, "flag_is": flag_is, "metrics": ["selection_rate", "tpr", "fpr", "ppv", "accuracy"]}
    own = realgap.compare(baseline=score, candidate=score + b, **shared).by_group.filter(group="b")
    verdicts = dict(own.select("metric", "verdict").rows())
    assert [verdicts[name] for name in ("selection_rate", "tpr", "fpr")] == ["higher", "better", "worse"]
    assert dict(own.select("metric", "effect").drop_nulls().rows()) == effects
    worse_off = realgap.audit(score=score + b, **shared).gaps.select("metric", "worse_off").drop_nulls().rows()
    assert {metric: "loses" if side == "b" else "gains" for metric, side in worse_off} == effects


def test_a_recipe_that_fails_now_and_then_is_never_unchanged_on_five_seeds():
    given, for_the_recipe, untrue = simulate.claims(simulate.with_failures(5, 0.8, 20), "unchanged")
    assert (given > 0.15, for_the_recipe, untrue) == (True, 0, 0)
