"""Several labels are measured each on its own, and corrected together."""

import json
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from statsmodels.stats.multitest import multipletests

import realgap
from realgap.stats.inference import Hypotheses, infer
from realgap.stats.multiplicity import Subjects
from tests.helpers import codes, one
from tests.labels.cases import PAIRS, table

MIXED = {"label": ["sepsis", "aki", "stay"], "score": ["p_sepsis", "aki_seed*", "stay_hat"], "groups": "race"}


@pytest.fixture(scope="module")
def data():
    return table().with_columns(aki=pl.when(pl.int_range(pl.len()) % 9 > 0).then("aki"))


@pytest.fixture(scope="module")
def mixed(data):
    return realgap.audit(data, **MIXED, threshold=0.8)


def test_each_label_has_the_figures_of_its_own_audit(data, mixed):
    figures = ["group", "metric", "n", "estimate", "conf_low", "conf_high", "p_value", "tolerance"]
    n_tests = 0
    for label, score in zip(MIXED["label"], MIXED["score"], strict=True):
        alone = realgap.audit(data, label=label, score=score, groups="race", threshold=None if label == "stay" else 0.8)
        own = mixed.gaps.filter(label=label)
        assert_frame_equal(own.select(figures), alone.gaps.select(figures))
        assert_frame_equal(mixed.by_group.filter(label=label).drop("label"), alone.by_group)
        assert_frame_equal(mixed.labels[label].gaps, own.drop("label"))
        assert (own["p_adjusted"] >= alone.gaps["p_adjusted"]).all()
        both = own.with_columns(alone=alone.gaps["rows_to_detect"]).drop_nulls(["alone", "rows_to_detect"])
        assert (both["rows_to_detect"] > both["alone"]).all()
        n_tests += alone.settings["n_tests"]
    assert mixed.settings["n_tests"] == n_tests
    assert set(mixed.gaps.filter(verdict="gap").select("label", "group").rows()) == {("sepsis", "b")}


def test_holm_bounds_the_adjusted_p_values(data, mixed):
    holm = multipletests(mixed.gaps["p_value"], method="holm")[1]
    assert (mixed.gaps["p_adjusted"] <= holm * (1 + 1e-9)).all()
    assert (mixed.gaps["p_adjusted"] >= 0.5 * holm).all()
    gaps = realgap.audit(data, **PAIRS).gaps  # with one metric, nothing sharpens it
    assert gaps["p_adjusted"].to_numpy() == pytest.approx(multipletests(gaps["p_value"], method="holm")[1])


@dataclass
class Normal:
    value: np.ndarray

    def interval(self, level):
        return self.value - 1.96, self.value + 1.96

    def p_value(self):
        return 2 * stats.norm.sf(abs(self.value))


def test_subjects_with_unequal_numbers_of_tests_keep_their_places():
    values = [np.array([3.1, 0.2]), np.array([1.0, 2.9, 0.1, 2.2, 3.6, 0.5])]
    subjects = [Subjects.unrelated(2), Subjects(np.full(2, 20.0), np.tile(np.eye(3), (2, 1, 1)))]
    family = [Hypotheses(Normal(z), 0 * z, np.arange(len(z)), None, s) for z, s in zip(values, subjects, strict=True)]
    found = infer(family, 0.95)
    holm = multipletests(Normal(np.concatenate(values)).p_value(), method="holm")[1]
    assert np.concatenate([each.p_adjusted for each in found])[holm < 0.2] == pytest.approx(holm[holm < 0.2], rel=0.02)
    assert [each.n_tests for each in found] == [8, 8]


def test_correlated_labels_raise_few_false_alarms():
    rng, together, apart = np.random.default_rng(0), 0, 0
    for _ in range(10):
        label = rng.normal(size=(1200, 1)) + rng.normal(size=(1200, 3)) > 0
        given = {"label": label, "score": label + rng.normal(size=(1200, 3)), "groups": rng.integers(0, 6, 1200)}
        gaps = realgap.audit(**given, confidence_level=0.9).gaps
        together += (gaps["p_adjusted"] < 0.1).any()
        apart += (gaps["p_value"] < 0.1).any()
    assert together <= stats.binom.ppf(0.95, 10, 0.1) < apart


def test_the_result_is_an_audit_with_one_more_key(mixed):
    assert isinstance(mixed, realgap.Audit)
    assert mixed.worst_group.columns[:2] == ["label", "attribute"]
    settings = json.loads(json.dumps(mixed.settings))
    assert (settings["n_rows"], settings["outcome"], settings["references"]) == (None, None, {"race": "a"})
    assert [each["n_rows"] for each in settings["labels"].values()] == [900, 800, 900]
    assert [note.message[:20] for note in mixed.notes if note.code == "rows-left-out"] == ['For "aki": Left out ']
    assert codes(mixed).count("several-labels") == 1


def test_labels_that_lack_different_rows_share_a_reference():
    data = table().with_columns(aki=pl.when(pl.col("race") != "a").then("aki"))
    result = realgap.audit(data, **PAIRS)
    assert result.gaps["reference"].unique().to_list() == ["b"]
    assert one(result.gaps, label="aki", group="a")["verdict"] == "undefined"


def test_the_gate_covers_every_label(data):
    gate = realgap.audit(data, **PAIRS, metrics="auc", fail_on="gap").gate
    assert (gate.passed, gate.failed_labels, gate.gap, gate.gap + gate.equivalent + gate.inconclusive) == (
        False,
        ("sepsis",),
        1,
        4,
    )
    result = realgap.audit(data, **MIXED, metrics=["auc", "mae"], require=["auc>=0.4", "mae<=0.5"])
    assert (result.gate.failed_labels, result.gate.tripped) == (("stay",), ("mae<=0.5",))
    assert "Gate 'mae<=0.5' FAILED for 1 of 3 labels: stay." in str(result)
    result = realgap.audit(data, **MIXED, require="auc>=0.4")
    assert (result.gate.passed, result.gate.scope, result.labels["aki"].gate.scope) == (True, "model", "recipe")
    assert "passed for the 2 labels that it applies to" in str(result)


def test_thresholds_are_not_paired_with_labels(data):
    result = realgap.audit(data, **PAIRS, threshold=[0.5, 1], metrics="tpr")
    assert result.gaps.select("label", "metric").n_unique() == 4
    assert "thresholds-not-paired" in codes(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": 0.05}, "both auc and mae, which have different units"),
        ({"metrics": "auc"}, 'For the label "stay"'),
        ({"tolerance": "f1=0.1"}, "not among the metrics judged"),
    ],
)
def test_what_fits_no_label_or_not_all_is_refused(data, options, message):
    with pytest.raises(realgap.RealgapError, match=message):
        realgap.audit(data, **MIXED, **options)
