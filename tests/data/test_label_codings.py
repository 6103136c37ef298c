"""The ways in which labels and predictions are written."""

import numpy as np
import pandas as pd
import pytest

from realgap import RealgapError
from realgap.data.load.cohort import load_cohort
from realgap.data.load.predictions import load_predictions
from tests.helpers import codes


def load(label, **options):
    rows = len(options["prediction"] if label is None else label)
    if "prediction" not in options:
        options.setdefault("score", np.arange(rows) / 100)
    return load_predictions(None, label=label, **({"groups": ["a"] * rows} | options))


@pytest.mark.parametrize(
    ("label", "positive", "expected"),
    [
        (["Good", "Good.", "Bad", "Bad."], "Good", [1, 1, 0, 0]),
        ([">50K", " >50K.", "<=50K", "<=50K."], ">50K", [1, 1, 0, 0]),
        (["b'Good'", '"Good"', "'good',", "Bad"], "Good.", [1, 1, 1, 0]),
        (["<30", ">30", "NO", "<30"], "<30", [1, 0, 0, 1]),
        (["A+", "A-", "A", "A*"], "A+", [1, 0, 0, 0]),
        (["yes", "Y", "true", "1", "no", "0"], "yes", [1, 1, 1, 1, 0, 0]),
        (["yes", "Y", "no", "maybe"], "yes", [1, 1, 0, 0]),
        (["F", "M", "N"], "F", [1, 0, 0]),
        (["+", "-", "?", "-"], "+", [1, 0, 0]),
        (["1.", "0.", "1"], None, [1, 0, 1]),
        ([-1, 1, 1], None, [0, 1, 1]),
        (["-1", "+1"], None, [0, 1]),
        ([-1, 1, 1], -1, [1, 0, 0]),
        ([True, False], 1, [1, 0]),
        ([1, 0], True, [1, 0]),
        ([1.0, 0.0], False, [0, 1]),
        (["Approved", "Declined", "Unknown"], "Approved", [1, 0]),
        (["Response", "No response"], "Response", [1, 0]),
        (["Yes", "No", "Declined", "None"], "yes", [1, 0]),
        (["Yes", "No", "Refused"], None, [1, 0]),
        (["Missing", "Found"], "Missing", [1, 0]),
        ([2, 4, 4], 4, [0, 1, 1]),
        ([-2, -1, 0, 1, 2], 2, [0, 0, 0, 0, 1]),
        (list(range(10)), 3, [0, 0, 0, 1, 0, 0, 0, 0, 0, 0]),
    ],
)
def test_labels(label, positive, expected):
    assert load(label, positive=positive).label.tolist() == expected


@pytest.mark.parametrize("positive", [None, 1])
@pytest.mark.parametrize("blank", [".", "?", r"\N", "NULL", "Unknown", "-", "Not recorded", "Prefer not to say"])
def test_words_for_unknown_are_blanks_everywhere(blank, positive):
    loaded = load(
        ["1", "0", blank, "1", "0"],
        score=["0.9", "0.1", "0.5", blank, "0.2"],
        prediction=["1", "0", "1", "1", blank],
        groups={"age": ["20", blank, "30", "30", "30"]},
        bins={"age": [25]},
        positive=positive,
    )
    assert (loaded.label.tolist(), loaded.scores.tolist()) == ([True, False], [[0.9, 0.1]])
    assert loaded.attributes[0].groups == ("<25", "(missing)")
    assert "1 with no label and 1 with no score and 1 with no prediction" in loaded.notes[0].message


@pytest.mark.parametrize("positive", [None, 1])
@pytest.mark.parametrize("code", [-999, -100, -1, -9, 7, 9, 99, 9999])
def test_a_stray_code_is_never_a_negative(code, positive):
    label = [1, 0, code, 1, code, 0]
    with pytest.raises(RealgapError, match=f"data row 3 .*add missing={code}") as caught:
        load(label, positive=positive)
    assert "positive=" not in str(caught.value)
    assert load(label, positive=positive, missing=code).label.tolist() == [1, 0, 1, 0]
    with pytest.raises(RealgapError, match=f"add missing={code}"):
        load([1, 0] * 3, prediction=label, positive=positive)


@pytest.mark.parametrize(
    "options",
    [
        {"label": [0, 1, 1], "missing": 0},
        {"label": [-1, 1, 1], "missing": -1},
        {"label": ["no", "yes", "no"], "prediction": [-1, 1, 1], "missing": -1},
    ],
)
def test_missing_may_not_take_an_outcome_away(options):
    with pytest.raises(RealgapError, match="one of the two outcomes"):
        load(**options)


@pytest.mark.parametrize(
    ("label", "positive", "prediction", "expected"),
    [
        ([1, 0], None, [1, -1], [1, 0]),
        ([1, -1], None, [0, 1], [0, 1]),
        ([1, -1], -1, [-1, 1], [1, 0]),
        ([1, 2], 2, [0, 1], [0, 1]),
        ([1, 2], 1, [0, 1], [0, 1]),
        ([1, 2], 1, [2, 1], [0, 1]),
        ([0, 1, 2], 2, [0, 1, 2], [0, 0, 1]),
        ([0, 1, 2], 1, [0, 1, 1], [0, 1, 1]),
        ([0, 1, 2], 2, ["no", "yes", "no"], [0, 1, 0]),
        (["Good.", "Bad."], "Good", ["Bad", "Good"], [0, 1]),
        (["+", "-"], "+", ["-", "+"], [0, 1]),
        ([1, 0], None, ["Y", ""], [1, 0]),
        ([1, 0], None, [np.nan, 1], [0, 1]),
        (None, None, ["X", None], [1, 0]),
        (None, "Hired", ["Hired", "", "Hired."], [1, 0, 1]),
    ],
)
def test_predictions(label, positive, prediction, expected):
    assert load(label, positive=positive, prediction=prediction).scores.tolist() == [expected]


@pytest.mark.parametrize(
    ("label", "positive", "prediction"),
    [([0, 1, 2], 2, [0, 1, 1]), ([0, 1, 2], 0, [0, 1, 1]), ([1, 2, 2], 2, [1, 1, 1]), ([-1, 1, 1], -1, [0, 1, 1])],
)
def test_predictions_that_read_two_ways_are_refused(label, positive, prediction):
    with pytest.raises(RealgapError, match="could be the predicted class"):
        load(label, positive=positive, prediction=prediction)


def test_one_seed_of_only_ones_is_read_as_the_others_are():
    loaded = load([1, 2], positive=2, prediction={"a": [1, 1], "b": [0, 1]})
    assert loaded.scores.tolist() == [[1, 1], [0, 1]]
    assert "one-means-flagged" in codes(loaded)


@pytest.mark.parametrize(("yes", "blank"), [("Y", ""), (1, np.nan), ("X", None), (True, None), ("yes", " ")])
def test_yes_or_blank(yes, blank):
    label = [yes, blank, blank, yes]
    cohort = load_cohort({"y": label, "g": list("abab")}, label="y", groups="g")
    for rows in (load(label), load(pd.Series(label)), cohort.rows):
        assert rows.label.tolist() == [1, 0, 0, 1]
        assert "blank-means-no" in codes(rows)


def test_only_empty_cells_mean_no():
    assert load(["Y", "", "Unknown", "U", ""], missing="U").label.tolist() == [1, 0, 0]
    assert load(["Y", "N", "", "?"]).label.tolist() == [1, 0]
    assert load(["Y", "N", "", "?"], blank_is_negative=True).label.tolist() == [1, 0, 0]


@pytest.mark.parametrize("cells", [["Y"] * 19 + [""], [1] * 19 + [None], ["Y"] * 10 + ["NULL"] * 10])
def test_blanks_that_may_be_missing_outcomes_are_asked_about(cells):
    for options in ({"label": cells}, {"label": None, "prediction": cells}):
        with pytest.raises(RealgapError, match="add blank_is_negative=True"):
            load(**options)
    expected = [cell == cells[0] for cell in cells]
    assert load(cells, blank_is_negative=True).label.tolist() == expected
    assert load(None, prediction=cells, blank_is_negative=True).scores[0].tolist() == expected


def test_several_classes_are_one_against_the_rest():
    label = ["cat", "dog", "bird"] * 2
    with pytest.raises(RealgapError, match="one class against the rest: accuracy"):
        load(label)
    assert codes(load(label, positive="cat")) == ["positive-label", "one-against-rest"]
    assert codes(load(None, prediction=label, positive="cat")) == ["positive-label", "one-against-rest"]
    assert codes(load(["cat", "dog", "?"], positive="cat")) == ["positive-label", "rows-left-out"]


@pytest.mark.parametrize(
    ("label", "positive"),
    [
        ([0.5, 1.5, 3.0] * 9, None),
        ([0, 0.2, 1] * 9, 1),
        (list(range(30)) * 3, None),
        ([f"row {n}" for n in range(30)], None),
    ],
)
def test_an_amount_is_no_label(label, positive):
    with pytest.raises(RealgapError, match="Add a column of 0 and 1") as caught:
        load(label, positive=positive)
    assert "positive=" not in str(caught.value)


def test_groups_merge_over_stray_punctuation_only():
    groups = ["White", "White.", "'White'", "White", "A+", "A-", "<30", ">30", "5'", '5"']
    (attribute,) = load([0, 1] * 5, groups=groups).attributes
    assert sorted(attribute.groups) == sorted(["White", *groups[4:]])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"positive": 1}, "Without label="),
        ({"blank_is_negative": True}, "is for label= or prediction="),
        ({"missing": {"g": 1}}, "every column used"),
        ({"missing": "g=1"}, "value: missing=1"),
        ({"bins": {"g": [1], "G": [2]}}, "twice"),
    ],
)
def test_options_that_would_be_dropped(options, cause):
    with pytest.raises(RealgapError, match=cause):
        load_predictions({"g": [1, 2], "s": [1, 2]}, label=None, groups="g", score="s", **options)
