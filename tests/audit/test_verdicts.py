"""Verdicts, references, the family of tests and what is undefined."""

import json

import numpy as np
import polars as pl
import pytest

import realgap
from realgap import RealgapError
from tests.helpers import ALL_METRICS, audit_counts, codes, one, simulated


def tpr_gap(a, b, **options):
    """The gap of b against a, each given as (hits, positives)."""
    groups = {name: (0, 0, n - hits, hits) for name, (hits, n) in {"a": a, "b": b}.items()}
    return one(audit_counts(groups, metrics="tpr", reference="group=a", **options).gaps)


@pytest.mark.parametrize(
    ("a", "b", "verdict", "reason"),
    [
        ((600, 1000), (400, 1000), "gap", "beyond tolerance"),
        ((600, 1000), (540, 1000), "gap", "may be within tolerance"),
        ((6000, 10000), (6010, 10000), "equivalent", "within tolerance"),
        ((12000, 20000), (11600, 20000), "equivalent", "real but small"),
        ((600, 1000), (1, 4), "inconclusive", "the interval holds both 0 and a gap beyond tolerance"),
        ((200, 20000), (800, 20000), "gap", "beyond tolerance"),
        ((19800, 20000), (19200, 20000), "gap", "beyond tolerance"),
    ],
)
def test_verdicts(a, b, verdict, reason):
    row = tpr_gap(a, b)
    assert (row["verdict"], row["reason"]) == (verdict, reason)


def test_the_default_tolerance_shrinks_near_the_ends_and_a_given_one_does_not():
    assert tpr_gap((200, 20000), (800, 20000))["tolerance"] == pytest.approx(0.04 / 5)
    assert tpr_gap((200, 20000), (800, 20000), tolerance=0.05)["verdict"] == "equivalent"
    assert tpr_gap((5000, 5000), (5000, 5000))["verdict"] == "inconclusive"
    assert tpr_gap((5000, 5000), (5000, 5000), tolerance=0.01)["verdict"] == "equivalent"


def test_mirror_images_count_once_and_agree():
    groups = {"women": (400, 100, 100, 400), "men": (400, 150, 140, 400)}
    plain = audit_counts(groups, metrics=["tpr", "fpr"])
    mirrored = audit_counts(groups, metrics=["tpr", "fpr", "fnr", "specificity"], reference="group=rest")
    assert plain.settings["n_tests"] == mirrored.settings["n_tests"] == 2
    assert len(mirrored.gaps) == 8
    for row in mirrored.gaps.to_dicts():
        original = one(plain.gaps, metric={"fnr": "tpr", "specificity": "fpr"}.get(row["metric"], row["metric"]))
        assert (row["p_adjusted"], row["verdict"]) == (pytest.approx(original["p_adjusted"]), original["verdict"])


def test_an_undefined_metric_has_a_reason_and_leaves_the_rest_alone():
    groups = {"a": (400, 100, 100, 400), "b": (200, 50, 80, 170)}
    result = audit_counts(groups | {"c": (40, 9, 0, 0)}, metrics="tpr")
    row = one(result.gaps, group="c")
    assert (row["verdict"], row["reason"]) == ("undefined", "no positive cases among 49 rows")
    assert row["estimate"] is row["p_value"] is row["conf_low"] is row["ratio"] is None
    assert one(result.by_group, group="c")["estimate"] is None
    assert one(result.gaps, group="b") == one(audit_counts(groups, metrics="tpr").gaps, group="b")


def test_a_reference_without_cases_is_named_as_the_cause():
    row = one(audit_counts({"a": (90, 0, 10, 0), "b": (5, 5, 5, 5)}, metrics="ppv").gaps)
    assert row["reason"] == "the reference has no flagged rows among 100 rows"


def test_rounding_does_not_invent_unflagged_rows():
    result = realgap.audit(**simulated(0, 500, 7, weights=True, clusters="across") | {"threshold": -99})
    assert result.by_group.filter(metric="npv")["estimate"].to_list() == [None] * 3
    assert result.by_group.filter(metric="tpr")["estimate"].to_list() == [1] * 3
    assert "constant-flags" in codes(result)


def test_ratios_at_zero():
    assert tpr_gap((0, 100), (5, 50))["ratio"] is None
    row = tpr_gap((50, 100), (0, 50))
    assert (row["ratio"], row["ratio_low"]) == (0, 0)
    assert 0.1 < row["ratio_high"] < 0.2


def test_the_reference_is_the_largest_known_group_and_the_rest_holds_no_unknowns():
    data = {"label": [1] * 12, "groups": [None] * 6 + ["x"] * 3 + ["y"] * 2 + ["z"], "prediction": [0] * 6 + [1] * 6}
    assert realgap.audit(**data, metrics="tpr").gaps.select("group", "reference").rows() == [
        ("y", "x"),
        ("z", "x"),
        ("(missing)", "x"),
    ]
    rest = realgap.audit(**data, metrics="tpr", reference={"group": "rest"}).gaps
    assert rest.select("reference_n", "estimate").rows() == [(3, 0), (4, 0), (5, 0), (6, -1)]
    with pytest.raises(RealgapError, match="is missing"):
        realgap.audit(**data, reference="group=(missing)")


def test_everything_works_together():
    data, rng = simulated(0, 900, 4, weights=True, clusters="across"), np.random.default_rng(0)
    table = pl.DataFrame(
        {"y": data["label"], "site": data["groups"], "age": rng.integers(0, 90, 900), "w": data["weight"]}
        | {"family": data["cluster"]}
        | {f"s{k}": score for k, score in enumerate(data["score"])}
    )
    shared = {"label": "y", "score": "s?", "threshold": 0.5, "weight": "w", "cluster": "family"}
    result = realgap.audit(
        table, groups=["site", "age"], bins={"age": [65]}, intersect=True, reference=["site=B", "age=65+"], **shared
    )
    assert result.settings["references"] == {"site": "b", "age": "65+", "site & age": "b & 65+"}
    by_hand = table.with_columns(
        both=pl.col("site") + pl.when(pl.col("age") >= 65).then(pl.lit("+")).otherwise(pl.lit("-"))
    )
    expected = one(realgap.audit(by_hand, groups="both", reference="both=b+", **shared).gaps, group="c-", metric="auc")
    row = one(result.gaps, group="c & <65", metric="auc")
    assert (row["conf_low"], row["p_value"]) == pytest.approx((expected["conf_low"], expected["p_value"]))


@pytest.mark.parametrize(
    ("flag_is", "expected"),
    [
        ("harm", dict.fromkeys(["selection_rate", "fnr", "accuracy", "ppv", "npv"]) | {"fpr": "b"}),
        ("benefit", dict.fromkeys(["selection_rate", "fpr", "accuracy", "ppv", "npv"]) | {"fnr": "a", "tpr": "a"}),
        (None, dict.fromkeys(["selection_rate", "accuracy"])),
    ],
)
def test_who_is_worse_off(flag_is, expected):
    groups = {"a": (2700, 300, 600, 2400), "b": (1000, 1000, 100, 1900)}
    gaps = audit_counts(groups, metrics=list(expected), flag_is=flag_is).gaps
    assert dict(gaps.select("metric", "worse_off").rows()) == expected


@pytest.mark.parametrize("flag_is", ["harm", "benefit"])
def test_base_rates_alone_leave_nobody_worse_off(flag_is):
    result = audit_counts({"a": (6300, 700, 600, 2400), "b": (3960, 440, 120, 480)}, flag_is=flag_is)
    assert one(result.gaps, metric="selection_rate")["verdict"] == "gap"
    assert result.gaps["worse_off"].is_null().all()
    assert "worse off" not in str(result)
    assert "b is flagged less often" in str(result)


def test_a_gap_within_tolerance_leaves_nobody_worse_off():
    gap = tpr_gap((12000, 20000), (11600, 20000), flag_is="benefit")
    assert (gap["reason"], gap["worse_off"]) == ("real but small", None)


def test_scores_without_a_threshold_get_the_auc_only():
    result = realgap.audit(**simulated() | {"threshold": None})
    assert result.settings["metrics"] == ["auc"]
    assert "no-threshold" in codes(result)
    assert result.by_group["tp"].is_null().all()


def test_a_float32_score_reaches_the_threshold_that_it_prints_as():
    result = realgap.audit(label=[1, 0], groups=["a", "a"], score=np.float32([0.7, 0.1]), threshold=0.7)
    assert one(result.overall, metric="tpr")["estimate"] == 1


def test_a_flag_rate_is_met_by_each_seed_and_ties_are_reported():
    data = simulated(0, 400, 3) | {"threshold": None, "flag_rate": 0.25, "groups": ["all"] * 400}
    assert realgap.audit(**data).by_seed.filter(metric="selection_rate")["estimate"].to_list() == [0.25] * 3
    assert "flag-rate-missed" in codes(realgap.audit(**data | {"score": data["score"][0].round()}))


def test_json_has_its_version_and_no_nan():
    result = realgap.audit(**simulated(0, 30, 2), metrics=ALL_METRICS, tolerance=np.float32(0.125))
    document = json.loads(result.to_json(), parse_constant=pytest.fail)
    assert document["format"] == 1
    assert document["gaps"] == result.gaps.to_dicts()
    assert document["settings"]["tolerance"] == 0.125
    assert {"overall", "by_group", "notes"} < set(document)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "aucc"}, 'Did you mean "auc"'),
        ({"metrics": "tpr", "threshold": None}, "needs threshold="),
        ({"flag_rate": 0.2}, "Give one of them"),
        ({"tolerance": 5}, "For 5%, write 0.05"),
        ({"threshold": float("nan")}, "finite number"),
        ({"reference": "group=d"}, 'no group "d"'),
        ({"reference": "a"}, "COLUMN=VALUE"),
        ({"reference": ["group=a", "group=b"]}, "two groups"),
        ({"flag_is": "good"}, "benefit, harm"),
    ],
)
def test_bad_settings_name_the_fix(options, message):
    with pytest.raises(RealgapError, match=message):
        realgap.audit(**simulated() | options)
