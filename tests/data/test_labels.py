"""Labels, predictions, and the rows that lack one."""

from typing import Any

import numpy as np
import pytest

from realgap.data.load.predictions import load_predictions
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError


def load(label: list[Any], **options: Any) -> Predictions:
    if "prediction" not in options:
        options.setdefault("score", np.arange(len(label)))
    return load_predictions(None, label=label, **({"groups": ["a"] * len(label)} | options))


@pytest.mark.parametrize(
    ("label", "noted"),
    [([1, 0], False), (["1.0", " 0"], False), ([True, False], False), (["Yes", "NO"], True), (["T", "f"], True)],
)
def test_plain_labels_need_no_option(label: list[Any], noted: bool) -> None:
    loaded = load(label)
    assert loaded.label.tolist() == [True, False]
    assert [note.code for note in loaded.notes] == ["positive-label"] * noted


def test_positive_is_one_value_against_all_others() -> None:
    loaded = load(["Severe", "None", "Mild", "NA"] * 2, positive=" severe")
    assert loaded.label.tolist() == [True, False, False] * 2
    assert loaded.notes[0].message == 'Positive label: "Severe" in "label" (2 of 6 rows).'


def test_other_labels_ask_for_positive_and_show_only_repeated_values() -> None:
    with pytest.raises(RealgapError, match=r'3 values, among them "alive", "dead"\..*data row 5.*positive=') as caught:
        load(["dead", "alive", "dead", "alive", "Ada"])
    assert "Ada" not in str(caught.value)
    with pytest.raises(RealgapError, match=r'never occurs.*Did you mean "dead"'):
        load(["dead", "alive"] * 2, positive="daed")


@pytest.mark.parametrize(
    ("label", "positive", "prediction"),
    [
        (["yes", "no"], None, [0, 1]),
        ([1, 0], None, ["False", "True"]),
        (["dead", "alive"], "dead", ["Alive", "dead"]),
        (["dead", "alive"], "dead", [0, 1]),
        ([2, 1], 2, [1, 2]),
        ([0, 1], 0, [1, 0]),
        (["no", "yes"], "no", [1, 0]),
    ],
)
def test_predictions_follow_the_label(label: list[Any], positive: object, prediction: list[Any]) -> None:
    for seeds in (prediction, np.array([prediction] * 2)):
        loaded = load(label, positive=positive, prediction=seeds)
        assert (loaded.kind, loaded.label.tolist(), loaded.scores[-1].tolist()) == ("decision", [True, False], [0, 1])


@pytest.mark.parametrize(("label", "positive", "prediction"), [([0, 1], None, [0.2, 1]), ([1, 2], 2, [3, 1])])
def test_other_predictions_are_refused(label: list[int], positive: object, prediction: list[float]) -> None:
    with pytest.raises(RealgapError, match=r"data row 1 does not.*score="):
        load(label, positive=positive, prediction=prediction)


def test_rows_left_out_are_counted_by_cause_and_group() -> None:
    loaded = load(
        ["1", "NA", "0", "1", "0", ""],
        score=[[1, np.inf, np.nan, 4, 5, np.nan], [1, 2, np.nan, 4, 5, 6]],
        groups=["a", "b", "b", "a", "b", "Total"],
        weight=[1, 1, 1, 2, 3, None],
    )
    assert loaded.scores.tolist() == [[1, 4, 5]] * 2
    assert loaded.weight.tolist() == [1, 2, 3]
    assert loaded.attributes[0].groups == ("a", "b")
    assert [note.message for note in loaded.notes] == [
        'Left out 3 of 6 rows: 2 with no label and 1 with no score. The loss is uneven: group "b" lost 2 of 3.'
    ]


@pytest.mark.parametrize(
    ("score", "cause"),
    [
        ([[1, 2, 3], [1, 2, np.nan]], 'Seed "1" lacks 1 row that other seeds have: see data row 3'),
        ([1, -np.inf, np.inf], r"infinite in data row 2 \(and 1 more\)"),
        ([None, None, None], "No row has both"),
    ],
)
def test_bad_scores(score: list[Any], cause: str) -> None:
    with pytest.raises(RealgapError, match=cause):
        load([0, 1, 0], score=score)


def test_row_numbers_count_the_rows_that_were_left_out() -> None:
    with pytest.raises(RealgapError, match="negative in data row 3"):
        load([None, 1, 0], weight=[1, 1, -1])
