import polars as pl
import pytest

import realgap
from realgap import RealgapError
from tests.helpers import audit_counts, from_counts, one

LEVEL = {"a": (0, 0, 4000, 6000), "b": (0, 0, 3600, 5400)}
GAP, UNDECIDED, UNDEFINED = {"c": (0, 0, 600, 400)}, {"c": (0, 0, 4, 6)}, {"c": (9, 0, 0, 0)}


@pytest.mark.parametrize(
    ("third", "passes_gap", "passes_equivalence"),
    [({}, True, True), (GAP, False, False), (UNDECIDED, True, False), (UNDEFINED, True, False)],
)
def test_gates(third, passes_gap, passes_equivalence):
    assert audit_counts(LEVEL | third, metrics="tpr", fail_on="gap").gate.passed is passes_gap
    assert audit_counts(LEVEL | third, metrics="tpr", fail_on="not-equivalent").gate.passed is passes_equivalence


def test_a_passing_gate_says_what_is_undecided():
    assert "1 of 2 remain open" in " ".join(str(audit_counts(LEVEL | UNDECIDED, metrics="tpr", fail_on="gap")).split())


def test_an_undefined_group_can_be_excluded_by_name():
    result = audit_counts(LEVEL | UNDEFINED, metrics="tpr", fail_on="not-equivalent", exclude="group=C")
    assert result.gate.passed
    assert "Excluded: group=c" in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (LEVEL, {"metrics": None}, "explicit metrics="),
        (LEVEL, {"exclude": "group=b"}, "nothing to check"),
        (LEVEL, {"exclude": "group=a"}, "is the reference"),
        (LEVEL, {"exclude": "group=z"}, 'no group "z"'),
        (LEVEL, {"exclude": "group=b", "fail_on": None}, "needs fail_on="),
        ({"a": (9, 0, 9, 0), "b": (5, 0, 5, 0)}, {}, "No row is flagged"),
        ({"a": (9, 9, 0, 0), "b": (5, 1, 1, 1)}, {}, "every gap is undefined"),
        (GAP, {}, "one group only"),
    ],
)
def test_a_gate_that_would_check_nothing_is_refused(groups, options, message):
    with pytest.raises(RealgapError, match=message):
        audit_counts(groups, **{"metrics": "tpr", "fail_on": "gap"} | options)


def test_a_group_that_was_never_scored_trips_the_equivalence_gate():
    table = from_counts(**LEVEL | GAP).with_columns(flag=pl.when(pl.col("group") != "c").then("flag"))
    options = {"label": "label", "groups": "group", "prediction": "flag", "metrics": "tpr", "fail_on": "not-equivalent"}
    result = realgap.audit(table, **options)
    assert one(result.gaps, group="c")["reason"] == "no rows with both a label and a score"
    assert "no rows with both" in str(result)
    assert not result.gate.passed
    assert realgap.audit(table, **options, exclude="group=c").gate.passed


def test_an_exclusion_reaches_intersections():
    table = from_counts(**LEVEL | GAP).with_columns(half=pl.int_range(pl.len()) % 2)
    options = {"label": "label", "prediction": "flag", "metrics": "tpr", "fail_on": "gap", "intersect": True}
    assert not realgap.audit(table, groups=["half", "group"], **options).gate.passed
    assert realgap.audit(table, groups=["half", "group"], **options, exclude="group=c").gate.passed
