"""No shared output shows what is one person's own. All data is simulated."""

import re

import numpy as np
import polars as pl
import pytest

import realgap
from realgap.data.predictions import Attribute, Predictions
from tests.report.reader import exported, untrue

GROUPS = np.repeat(["a", "b", "Rockall"], [300, 200, 14])
PATIENTS = np.r_[np.arange(500) // 2, [250] * 14]
LARGE = r"(?<![.\w])(\d\d,?\d\d\d|4,?938)\b"
"""A maximum of the `forecasts`, a gap between two, or their tolerance of 5%."""


def shared(result, folder):
    return result.to_markdown() + str(exported(result, folder))


def table(**more):
    rng = np.random.default_rng(0)
    sure = GROUPS == "Rockall"  # so it is the most selected and the worst
    columns = {name: (rng.random(514) < 0.5) for name in ("ill", "old")}
    columns |= {name: (rng.random(514) < 0.5) | sure for name in ("flag", "new")}
    return pl.DataFrame({"g": GROUPS, "cost": np.where(sure, 4321, rng.gamma(2, 500, 514)), **columns, **more})


@pytest.mark.parametrize(
    "run",
    [
        lambda **given: realgap.audit(value="cost", better="lower", **given),
        lambda **given: realgap.audit(label="ill", prediction="flag", **given),
        lambda **given: realgap.audit(label=["ill", "old"], prediction=["flag", "new"], metrics="fpr", **given),
        lambda **given: realgap.compare(label="ill", baseline="flag", candidate="new", metrics="fpr", **given),
    ],
    ids=["value", "binary", "labels", "comparison"],
)
def test_a_group_of_one_patient_is_withheld(run, tmp_path):
    result = run(data=table(key=PATIENTS), groups="g", cluster="key")
    text = shared(result, tmp_path)
    assert "1 group of under 11 people or households was withheld" in text
    assert "Rockall" not in text
    assert result.publish().is_coarsened
    assert len(result.publish()["worst_group"]) == len(result.worst_group) > 0
    assert set(result.publish()["worst_group"]["n_groups"]) == {2}
    assert "Rockall" in str(result.by_group)


@pytest.mark.parametrize(
    ("name", "ids", "is_withheld"),
    [("site", PATIENTS, False), ("key", np.arange(514) // 50, False), ("patient_id", np.arange(514) // 18, True)],
)
def test_a_group_may_lie_in_one_site(name, ids, is_withheld):
    result = realgap.audit(table(**{name: ids}), value="cost", groups="g", cluster=name)
    assert (("g", "Rockall") in result.publish().withheld) == is_withheld


def top(y_true, y_pred):
    return y_true.max()


def spread(y_true, y_pred):
    return np.ptp(y_true)


def error(y_true, y_pred):
    return abs(y_true - y_pred).mean()


def forecasts():
    """Resampling trusts the first group's maximum, which has close rivals."""
    rng = np.random.default_rng(0)
    truth = rng.gamma(2, 50, 514)
    truth[:4], truth[400], truth[510] = 98765 - np.arange(4), 87654, 76543
    return {"label": truth, "groups": GROUPS, "outcome": "continuous", "better": "lower"}, truth + rng.normal(size=514)


def test_a_maximum_never_comes_out(tmp_path):
    rows, scores = forecasts()
    audit = realgap.audit(**rows, score=scores, metrics=top, require="top<=5")
    assert audit.by_group.filter(group="a")["conf_low"].item() is not None
    for result in (audit, realgap.compare(**rows, baseline=scores, candidate=scores + 1, metrics=top)):
        text = shared(result, tmp_path / result.kind)
        assert 'Values of "top" are withheld' in text
        assert not re.search(LARGE, text)
        assert "76,543" in result.to_markdown(min_group_size=1)
    assert not re.search(r"\d\d,\d\d\d", audit.to_html())


def test_a_study_shows_no_maximum(tmp_path):
    rows, scores = forecasts()
    seeds = scores + np.random.default_rng(1).normal(size=(4, 514))
    attribute = Attribute("g", ("a", "b"), (GROUPS != "a").astype(np.int32), (True, True))
    given = {"label": rows["label"], "scores": seeds, "kind": "score", "outcome": "continuous"}
    study = realgap.study(Predictions(**given, attributes=(attribute,), seeds=(*"1234",)), metric=top, better="lower")
    assert re.search(LARGE, study.to_markdown(min_group_size=1))
    assert not re.search(LARGE, shared(study, tmp_path))


def test_a_small_group_shows_an_own_average_and_no_range():
    rows, scores = forecasts()
    result = realgap.audit(**rows | {"better": None}, score=scores, metrics=[error, spread])
    found = result.publish()["by_group"].filter(group="Rockall")["estimate"].to_list()
    assert found == [pytest.approx(abs(scores - rows["label"])[500:].mean()), None]


ONES = np.r_[np.arange(500) % 2, 1, [0] * 13]


@pytest.mark.parametrize(
    "given",
    [
        {"value": 100 * ONES},
        {"value": np.r_[0.5, ONES[1:]]},
        {"value": ONES, "per": np.ones(514)},
        {"label": np.arange(514.0), "score": np.arange(514.0) + 5 * ONES, "outcome": "continuous", "metrics": "mae"},
    ],
    ids=["0 and 100", "one half", "per", "errors"],
)
def test_the_mean_of_two_values_does_not_count_them(given, tmp_path):
    result = realgap.audit(groups=GROUPS, **given)
    assert list(untrue(exported(result, tmp_path), result)) == []
    counted = set()
    for version in (result, *result.publish().decoys):
        rows = version.source.predictions
        values = (rows.scores[0] - rows.label)[rows.attributes[0].codes == rows.attributes[0].groups.index("Rockall")]
        counted.add(np.count_nonzero(values))
    assert len(counted) > 1
