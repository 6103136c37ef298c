"""Slips that would give a confident wrong answer if they were let through."""

import numpy as np
import polars as pl
import pytest

from realgap import RealgapError
from realgap.data.load.predictions import load_predictions

TABLE = pl.DataFrame({"y": [0, 1, 0, 1], "g": list("aabb"), "s": [0.1, 0.8, 0.3, 0.6]})


@pytest.mark.parametrize(
    ("columns", "score", "message"),
    [
        ({"seed": pl.Series([1, 1, 2, 2])}, "s", 'Add seed="seed", and row_id='),
        ({"p_a": 1 - pl.col("s"), "p_b": "s"}, "p_*", "one model's classes"),
        ({"p_1": "s", "p_2": pl.col("s") / 2, "p_std": pl.col("s") / 9}, "p_*", '"p_std", which may be no seed'),
        ({}, "y", "is the label"),
    ],
)
def test_columns_that_are_not_what_they_were_passed_as(columns, score, message):
    with pytest.raises(RealgapError, match=message):
        load_predictions(TABLE.with_columns(**columns), label="y", groups="g", score=score)


def test_repeated_stays_are_clusters():
    loaded = load_predictions(TABLE.with_columns(stay_id=pl.Series([1, 1, 2, 3])), label="y", groups="g", score="s")
    assert [note.code for note in loaded.notes] == ["found-clusters"]


def test_a_column_vector_is_one_model():
    assert load_predictions(TABLE, label="y", groups="g", score=np.arange(4.0)[:, None]).scores.shape == (1, 4)


def test_valid_utf8_is_utf8(tmp_path):
    TABLE.with_columns(g=pl.Series(["肩赴几久肩"] * 2 + ["b"] * 2)).write_csv(tmp_path / "t.csv")
    assert "肩赴几久肩" in load_predictions(tmp_path / "t.csv", label="y", groups="g", score="s").attributes[0].groups
