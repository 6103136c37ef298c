"""Dataframes and arrays of any library give the same predictions."""

import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from realgap.data.load.predictions import load_predictions
from realgap.errors import RealgapError

DATA = {"y": [1, 0, 0, 1], "g": ["b", "a", None, "b"], "s_10": [0.1, 0.2, 0.3, 0.4], "s_2": [0.5, 0.6, 0.7, 0.8]}
ROWS = {"label": [1, 0, 0, 1], "groups": list("abab")}


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_frames(make: Any) -> None:
    loaded = load_predictions(make(DATA), label="y", groups="g", score="s_*")
    assert loaded.seeds == ("s_2", "s_10")
    assert loaded.scores.tolist() == [DATA["s_2"], DATA["s_10"]]
    assert loaded.scores.flags.c_contiguous
    assert loaded.label.tolist() == [True, False, False, True]
    (attribute,) = loaded.attributes
    assert (attribute.groups, attribute.known) == (("a", "b", "(missing)"), (True, True, False))
    assert attribute.codes.tolist() == [1, 0, 2, 1]


@pytest.mark.parametrize(
    "groups",
    [
        [10, 2, None, 10],
        [10.0, "2", np.nan, 10],
        np.array([10, 2, np.nan, 10], dtype=np.float32),
        np.array(["10", "2.0", "", "10"]),
        np.array([b"10", b"2", b"", b"10"]),
        np.ma.array([10, 2, 7, 10], mask=[0, 0, 1, 0]),
        pd.Series([10, "2", pd.NA, 10.0], index=[3, 2, 1, 0]),
        pd.Series([10, 2, None, 10], dtype="Int64"),
        pd.Series([10, 2, None, 10], dtype="int64[pyarrow]"),
        pd.Series(pd.Categorical([10, 2, None, 10], categories=[10, 5, 2])),
        pl.Series(["10", "2", None, "10"], dtype=pl.Categorical),
        pl.Series(["10", "2", None, "10"], dtype=pl.Enum(["unused", "10", "2"])),
        pa.chunked_array([[10, 2], [None, 10]]),
    ],
)
def test_arrays(groups: Any) -> None:
    (attribute,) = load_predictions(None, label=DATA["y"], groups=groups, score=DATA["s_2"]).attributes
    assert (attribute.name, attribute.groups) == ("group", ("2", "10", "(missing)"))
    assert attribute.codes.tolist() == [1, 0, 2, 1]


def test_pandas_without_pyarrow() -> None:
    program = """
import sys; sys.modules["pyarrow"] = None
import pandas as pd
from realgap.data.load.predictions import load_predictions
frame = pd.DataFrame({0: pd.array([True, False, None]), 1: ["a", "b", "a"], 2: [1, "x", 1.0], 3: [0.1, 0.2, 0.3]})
print([each.groups for each in load_predictions(frame, label=0, groups=[1, 2], score=3).attributes])
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == "[('a', 'b'), ('1', 'x')]"


def test_attributes_take_their_names_from_their_source() -> None:
    frame = pd.DataFrame(DATA)
    for groups, names in [
        (frame["g"], ["g"]),
        (frame["g"].tolist(), ["group"]),
        (frame[["g", "y"]], ["g", "y"]),
        ({"site": np.arange(4) % 2}, ["site"]),
        (frame.columns[:2], ["y", "g"]),
    ]:
        loaded = load_predictions(frame, label=frame["y"], groups=groups, score=frame.filter(like="s_"))
        assert [attribute.name for attribute in loaded.attributes] == names
        assert (loaded.task, loaded.seeds) == ("y", ("s_10", "s_2"))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("role", ["score", "prediction"])
@pytest.mark.parametrize("shape", [(4,), (3, 4)])
def test_float_arrays_are_copied_in_their_own_precision(dtype: type, role: str, shape: tuple[int, ...]) -> None:
    matrix = np.ones(shape, dtype=dtype)
    loaded = load_predictions(None, **ROWS, **{role: matrix}, missing=-999)
    assert loaded.scores.dtype == dtype
    assert not np.shares_memory(loaded.scores, matrix)


def test_the_callers_array_survives_dropped_rows() -> None:
    matrix = np.array([[1, -999, 3, 4], [5, -999, 7, 8]], dtype=np.float32)
    loaded = load_predictions(None, **ROWS, score=matrix, missing=-999)
    assert loaded.scores.tolist() == [[1, 3, 4], [5, 7, 8]]
    assert matrix.tolist() == [[1, -999, 3, 4], [5, -999, 7, 8]]


def test_mixed_precision_takes_the_wider() -> None:
    data = {"a": np.full(4, 0.5, dtype=np.float32), "b": np.full(4, 0.1)}
    assert load_predictions(data, **ROWS, score=["a", "b"]).scores[:, 0].tolist() == [0.5, 0.1]


def test_a_pattern_yields_to_an_exact_name_and_skips_other_columns() -> None:
    data = DATA | {"patient_id": [1, 2, 3, 4], "p[1]": [1, 2, 3, 4], "p1": [5, 6, 7, 8]}
    assert load_predictions(data, label="y", groups="g", score="p[1]").scores.tolist() == [[1, 2, 3, 4]]
    assert load_predictions(DATA | {"patient_id": [1, 2, 3, 4]}, label="y", groups="g", score="*").seeds == (
        "s_2",
        "s_10",
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"score": np.ones((4, 3))}, "Transpose"),
        ({"score": np.ones((3, 5))}, "seeds × rows, with 4 rows"),
        ({"score": [[1, 2, 3, 4], [1, 2]]}, "different numbers of rows"),
        ({"score": [0.1, 0.2]}, '"score" has 2 rows and the label has 4'),
        ({"score": {"a": [1, 2, 3, 4], "b": [1, 2]}}, '"b" has 2 rows'),
        ({"score": "risk"}, "there is no table"),
        ({"score": None}, "either score="),
        ({"groups": []}, "at least one"),
        ({"weight": np.ones((4, 2))}, "one value per row"),
        ({"groups": pl.Series([[1, 2]] * 4)}, "several values in a cell"),
        ({"label": []}, "no rows"),
        ({"data": np.ones((4, 2))}, "must be a path"),
        ({"data": DATA, "score": "t_*"}, "No unused column fits"),
        ({"data": DATA, "score": "s_20"}, 'Did you mean "s_2"'),
    ],
)
def test_bad_arguments(arguments: dict[str, Any], cause: str) -> None:
    with pytest.raises(RealgapError, match=cause):
        load_predictions(**({"data": None, "score": np.ones(4)} | ROWS | arguments))
