"""The faster ways to make the sums give what the plain one does."""

import json

import numpy as np
import pytest
from scipy import stats

import realgap
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import measure
from realgap.metrics import METRICS, Metric, Scale
from realgap.metrics.formulas import row_ratio
from realgap.stats.contrasts import level
from realgap.stats.sample import Sample
from realgap.stats.sums import domains, passes
from tests.frozen.cases import people, two_models
from tests.frozen.test_unchanged import differences
from tests.helpers import one, simulated

DESIGNS = {
    "plain": {},
    "ties and seeds": {"seeds": 3, "ties": True},
    "all": {"seeds": 4, "ties": True, "weights": True, "clusters": "across"},
}


def both_ways(monkeypatch, make):
    plain = json.loads(make().to_json())
    monkeypatch.setattr(passes, "WORTH_COMPILING", 0)
    monkeypatch.setattr(domains, "MANY_GROUPS", 0)
    return list(differences(plain, json.loads(make().to_json())))


@pytest.mark.parametrize("reference", [None, "site=rest"])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_compiled_audit_is_the_plain_one(monkeypatch, design, reference):
    data = people(1, 300, **DESIGNS[design])
    metrics = [name for name in METRICS if not (reference and name == "calibration_slope")]  # it has no short way
    assert both_ways(monkeypatch, lambda: realgap.audit(**data, metrics=metrics, reference=reference)) == []


def test_a_compiled_comparison_is_the_plain_one(monkeypatch):
    data = two_models(2, 3, 2, n=300, clusters="across", weights=True)
    assert both_ways(monkeypatch, lambda: realgap.compare(**data, reference="site=rest")) == []


def test_the_rest_of_a_group_with_nearly_all_the_weight_keeps_its_digits(monkeypatch):
    data = simulated(3, 300, 2, weights=True)
    data["weight"][data["groups"] == "a"] *= 1e8
    assert both_ways(monkeypatch, lambda: realgap.audit(**data, reference="group=rest")) == []


def test_many_groups_against_the_rest_take_no_pass_each(monkeypatch):
    made = []
    monkeypatch.setattr(passes, "Layout", lambda *given, real=passes.Layout: made.append(1) or real(*given))
    data = simulated(4, 4000) | {"groups": np.arange(4000) % 80}
    gaps = realgap.audit(**data, metrics="tpr", reference="group=rest").gaps
    others = data["label"] & (data["groups"] != 7)
    assert one(gaps, group="7")["reference_estimate"] == pytest.approx((data["score"][0, others] >= 0.5).mean())
    assert len(made) < 5


def test_a_mean_that_is_no_proportion_gets_students_interval():
    values = np.random.default_rng(5).exponential(3, 40)
    mean = Metric("mean", "mean", "mean", row_ratio(lambda _, score: score), scale=Scale(is_proportion=False))
    found = level(measure(Sample(values[None], np.zeros(40, bool)), Grouping([], []), [mean]).overall)
    assert found.value == pytest.approx(values.mean())
    assert np.ravel(found.interval(0.9)) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(0.9))


def test_rounding_decides_nothing_for_a_perfect_ranking():
    """With an AUC of 1 no row has any influence, however the seeds rank the rows within each label."""
    rng, label = np.random.default_rng(6), np.arange(600) % 3 == 0
    asked = {"label": label, "groups": np.arange(600) % 2, "weight": rng.lognormal(size=600), "tolerance": 0.01}
    scores = 10 * label + rng.random((4, 600))
    several, single = (realgap.audit(score=each, **asked).gaps.row(0, named=True) for each in (scores, scores[0]))
    assert several["rows_to_rule_out"] == single["rows_to_rule_out"] > 600
