"""A `Predictions` that the user builds gives the result of the same table, or a clear error."""

from dataclasses import replace

import numpy as np
import pytest

import realgap
from realgap import RealgapError
from realgap.data.handmade import checked
from realgap.data.load.predictions import load_predictions
from realgap.data.predictions import Attribute, Predictions

N, RNG = 400, np.random.default_rng(0)
LABEL, CODES, PATIENT = RNG.integers(0, 2, N), RNG.integers(0, 2, N), RNG.integers(0, 150, N) * 1000 + 7
SCORES, WEIGHT = LABEL + RNG.normal(size=(2, N)), RNG.integers(1, 4, N)
SEX = Attribute("sex", ("F", "M"), CODES, (True, True))
GOOD = Predictions(label=LABEL, attributes=(SEX,), scores=SCORES, kind="score", seeds=("0", "1"))
COLUMNS = {"label": LABEL, "groups": {"sex": np.array(["F", "M"])[CODES]}, "score": SCORES}


def with_sex(**changes):
    return {"attributes": (replace(SEX, **changes),)}


@pytest.mark.parametrize(
    "loose",
    [
        {},
        {"label": LABEL.tolist(), "scores": SCORES.tolist(), "seeds": [0, 1]},
        {"label": LABEL.astype(float), "scores": np.asfortranarray(SCORES.astype(">f8")), "origin": (N, "mine")},
        with_sex(groups=["F", "unused", "M"], codes=(2 * CODES).astype(np.uint8), known=[1, 1, 1]),
    ],
)
def test_loose_types_give_the_tables_result(loose):
    design = {"cluster": PATIENT, "weight": WEIGHT}
    ours = realgap.audit(replace(GOOD, **loose, **design), threshold=0.5)
    assert ours.gaps.equals(realgap.audit(**COLUMNS, **design, threshold=0.5).gaps)


FAULTS = [
    ({"label": LABEL + 1}, "label must be whole numbers from 0 to 1"),
    ({"label": np.where(LABEL, "yes", "no")}, "label must be numbers"),
    ({"label": LABEL[:, None]}, r"label must have the shape \(400,\)"),
    ({"label": []}, "at least one row"),
    ({"labelled": False}, "all False"),
    ({"scores": SCORES.T}, r"scores must have the shape \(2, 400\), not \(400, 2\)"),
    ({"scores": np.where(np.arange(N) == 3, np.nan, SCORES)}, "no NaN"),
    ({"scores": np.ma.masked_less(SCORES, 0)}, "no NaN"),
    ({"scores": [SCORES[0], SCORES[1, 1:]]}, "cannot be read as an array"),
    ({"kind": "decision"}, "needs scores of 0 or 1"),
    ({"kind": "risk"}, "kind must be"),
    ({"seeds": ("a", "a")}, "seeds must be"),
    ({"seeds": "ab"}, "seeds must be"),
    ({"attributes": SEX}, "tuple of Attribute"),
    ({"attributes": ()}, "attributes must be"),
    ({"attributes": (SEX, SEX)}, "a name of its own"),
    (with_sex(codes=CODES - 1), 'codes of "sex" must be whole numbers from 0 to 1'),
    (with_sex(codes=CODES + 1), 'codes of "sex" must be whole numbers from 0 to 1'),
    (with_sex(codes=CODES / 2), 'codes of "sex" must be whole'),
    (with_sex(known=(True,)), 'known of "sex"'),
    (with_sex(groups=("F", "F")), 'groups of "sex"'),
    ({"cluster": CODES - 1}, "cluster must be whole numbers from 0"),
    ({"cluster": PATIENT[1:]}, "cluster must have the shape"),
    ({"weight": -WEIGHT}, "negative"),
    ({"weight": 0 * WEIGHT}, "is 0"),
    ({"thresholds": 0.5}, r"thresholds must have the shape \(2,\)"),
    ({"decisions": SCORES}, "decisions must be whole"),
    ({"pairs": [1, 2]}, "pairs must have the shape"),
    ({"notes": ("mind",)}, "tuple of Note"),
    ({"validation": replace(GOOD, seeds=("1", "0"))}, "same seeds"),
    ({"validation": replace(GOOD, label=LABEL[1:])}, "must have the shape"),
]


@pytest.mark.parametrize(("fault", "message"), FAULTS)
def test_a_fault_is_named(fault, message):
    with pytest.raises(RealgapError, match=message):
        realgap.audit(replace(GOOD, **fault), threshold=0.5)


@pytest.mark.parametrize("verb", [realgap.study, lambda bad: realgap.compare(GOOD, bad)])
def test_every_verb_checks(verb):
    with pytest.raises(RealgapError, match="label must be whole"):
        verb(replace(GOOD, label=LABEL + 1))


def test_what_realgap_has_read_is_not_checked_again():
    loaded = load_predictions(None, **COLUMNS)
    assert checked(loaded) is loaded


def test_a_subset_is_the_table_of_those_rows():
    rows = np.arange(N) % 3 > 0
    subset = replace(GOOD, cluster=PATIENT, weight=WEIGHT, decisions=SCORES > 0).take(rows)
    table = {"label": LABEL[rows], "groups": {"sex": COLUMNS["groups"]["sex"][rows]}, "score": SCORES[:, rows]}
    expected = realgap.audit(**table, prediction=SCORES[:, rows] > 0, cluster=PATIENT[rows], weight=WEIGHT[rows])
    assert realgap.audit(subset).gaps.equals(expected.gaps)
    assert GOOD.take(np.flatnonzero(CODES)).attributes[0].absent == ("F",)


@pytest.mark.parametrize("rows", [[N], [True], [0.5], [], 3, slice(0)])
def test_a_subset_of_no_such_rows(rows):
    with pytest.raises(RealgapError, match="some of the 400 rows"):
        GOOD.take(rows)


def test_other_rows_of_one_table_are_not_compared():
    twice = load_predictions(
        None, label=[0, 1] * 20, groups=["a", "a", "b", "b"] * 10, score=np.arange(40), cluster=False
    )
    with pytest.raises(RealgapError, match="different rows of the table"):
        realgap.compare(twice.take(slice(20)), twice.take(slice(20, None)))


CLASS, TIME = RNG.integers(0, 3, N), RNG.exponential(5, N)
CUBE = RNG.normal(size=(2, 3, N)) + 2 * np.eye(3)[CLASS].T
KINDS = {
    "multiclass": (
        {"outcome": "multiclass", "label": CLASS, "classes": range(3), "scores": CUBE.argmax(1), "class_scores": CUBE},
        {"label": CLASS, "score": CUBE},
    ),
    "continuous": ({"outcome": "continuous", "label": TIME}, {"label": TIME, "outcome": "continuous"}),
    "value": (
        {"outcome": "value", "label": LABEL * 0, "labelled": False, "per": WEIGHT},
        {"label": None, "score": None, "value": SCORES, "per": WEIGHT},
    ),
    "censored": ({"label": LABEL & (TIME <= 4), "follow_up": (TIME, 4)}, {"time": TIME, "horizon": 4}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_the_tables_result(kind):
    fields, columns = KINDS[kind]
    assert realgap.audit(replace(GOOD, **fields)).gaps.equals(realgap.audit(**COLUMNS | columns).gaps)


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("multiclass", {"label": CLASS + 1}, "label must be whole numbers from 0 to 2"),
        ("multiclass", {"scores": SCORES}, "scores must be whole numbers"),
        ("multiclass", {"classes": ()}, "classes must"),
        ("multiclass", {"class_scores": CUBE.transpose(0, 2, 1)}, r"shape \(2, 3, 400\)"),
        ("multiclass", {"class_scores": None}, "kind must"),
        ("continuous", {"label": TIME * np.inf}, "no infinity"),
        ("continuous", {"thresholds": [0.5, 0.5]}, "thresholds must be left out"),
        ("continuous", {"outcome": "regression"}, "outcome must be one of"),
        ("value", {"labelled": True}, "labelled False"),
        ("value", {"per": -WEIGHT}, "per must"),
        ("value", {"kind": "decision"}, "kind must"),
        ("censored", {"label": LABEL}, "after the horizon"),
        ("censored", {"follow_up": (TIME, 400)}, "reached by some row"),
        ("censored", {"follow_up": TIME}, "time and the horizon"),
    ],
)
def test_faults_of_every_kind(kind, change, cause):
    with pytest.raises(RealgapError, match=cause):
        checked(replace(GOOD, **KINDS[kind][0] | change))
