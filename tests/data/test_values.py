"""Rows that are graded already, and repeated samples of a question."""

import numpy as np
import polars as pl
import pytest

from realgap import RealgapError
from realgap.data.load.predictions import load_predictions
from tests.helpers import codes

SAMPLES = pl.DataFrame(
    [("q1", "a", 1, 1, 10), ("q2", "b", 1, 0, 4), ("q1", "a", 2, 0, 20), ("q1", "a", 3, 1, 30), ("q2", "b", 2, 1, 8)],
    ["q", "g", "sample", "v", "words"],
    orient="row",
)


def load(table=None, **options):
    groups = "g" if table is not None else ["a"] * np.shape(options["value"])[-1]
    return load_predictions(table, **{"label": None, "groups": groups} | options)


@pytest.mark.parametrize(
    ("value", "options", "expected", "kind"),
    [
        ([True, False], {}, [1, 0], "decision"),
        (["Yes", " no", "TRUE", "NA", "0"], {}, [1, 0, 1, 0], "decision"),
        (["pass", "Fail", "refused", ""], {"positive": "Pass"}, [1, 0, 0], "decision"),
        (["0,5", "-2", "1,25"], {}, [0.5, -2, 1.25], "score"),
        ([1, 0], {"per": [4, 0]}, [1, 0], "score"),
        ([1, 0, -999], {"missing": -999}, [1, 0], "decision"),
    ],
)
def test_values(value, options, expected, kind):
    loaded = load(value=value, **options)
    assert (loaded.outcome, loaded.labelled, loaded.kind, loaded.scores.tolist()) == ("value", False, kind, [expected])


@pytest.mark.parametrize("seed", [None, "sample"])
def test_uneven_samples_are_averaged(seed):
    loaded = load(SAMPLES, value="v", row_id="q", seed=seed)
    assert (loaded.scores.tolist(), loaded.kind, loaded.task) == ([[2 / 3, 1 / 2]], "decision", "v")
    assert "2 questions had 2 to 3 each" in loaded.notes[0].message
    assert ("lacks 1 row" in loaded.notes[0].message) == (seed is not None)
    ungraded = SAMPLES.with_columns(v=pl.Series([1, 0, None, 1, 1]))
    assert load(ungraded, value="v", per="words", row_id="q", seed=seed).per.tolist() == [20, 6]


def test_a_complete_grid_is_seeds_unless_its_denominators_differ():
    grid, options = SAMPLES.filter(pl.col("sample") < 3), {"value": "v", "row_id": "q", "seed": "sample"}
    assert load(grid, **options).scores.tolist() == [[1, 0], [0, 1]]
    loaded = load(grid.with_columns(words=pl.Series([10, 4, 10, 4])), per="words", **options)
    assert (loaded.seeds, loaded.per.tolist(), loaded.task) == (("1", "2"), [10, 4], "v per words")
    loaded = load(grid, per="words", **options)
    assert loaded.scores.sum() / loaded.per.sum() == pytest.approx(2 / 42)


def test_columns_of_samples():
    table = {"g": list("aab"), "s1": [1, 0, None], "s2": [0, 1, None], "s3": [None, 1, None]}
    loaded = load(table, value="s*")
    assert (loaded.scores.tolist(), codes(loaded)) == ([[1 / 2, 2 / 3]], ["averaged-samples", "rows-left-out"])
    assert '"s3" lacks 1 row' in loaded.notes[0].message
    assert load(table, value="s[12]").seeds == ("s1", "s2")


def test_what_the_user_is_told():
    assert codes(load(SAMPLES, value="v", cluster="q")) == ["uneven-clusters"]
    assert codes(load(SAMPLES.filter(pl.col("sample") < 3), value="v", cluster="q")) == []
    assert codes(load(value=[1, 0, -1, 1])) == ["minus-one"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"per": [1, 2, -3, 1, 1]}, "negative in data row 3"),
        ({"per": [0] * 5}, "no ratio"),
        ({"value": [1, 0, 9, 1, 0]}, "missing=9"),
        ({"value": [1, 0, np.inf, 1, 0]}, "infinite"),
        ({"value": "q"}, "positive="),
        ({"value": [None] * 5}, "No row has a value"),
        ({"label": "sample"}, "takes no label="),
        ({"value": None, "score": "v", "per": "words"}, "needs value="),
        ({"outcome": "binary"}, "value= goes with"),
        ({"row_id": "sample"}, '"g" differs between the lines of one "sample"'),
    ],
)
def test_bad_values(options, problem):
    with pytest.raises(RealgapError, match=problem):
        load(SAMPLES, **{"value": "v"} | options)


def test_answers_of_different_models_are_pointed_out():
    assert "pooled-runs" in codes(load(SAMPLES.rename({"sample": "model"}), value="v", row_id="q"))
