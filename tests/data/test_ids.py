"""Clusters, row ids and the long form."""

from typing import Any

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realgap.data.columns.ids import id_like
from realgap.data.load.predictions import load_predictions
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError

WIDE = {"y": [1, 0, 0], "g": ["a", "b", "a"], "s": [0.1, 0.2, 0.3]}
LONG = {
    "seed": [10, 10, 10, 2, 2, 2],
    "row": ["x", "y", "z", "z", "y", "x"],
    "patient_id": [7, 8, 9, 9, 8, 7],
    "y": [1, 0, 0, 0, 0, 1],
    "g": ["a", "b", None, None, "b", "a"],
    "w": [1, 2, 3, 3, 2, 1],
    "s": [0.1, 0.2, 0.3, 0.6, 0.5, 0.4],
}


def load(data: Any, **options: Any) -> Predictions:
    return load_predictions(data, **({"label": "y", "groups": "g", "score": "s"} | options))


def test_id_like_names() -> None:
    ids = [
        "encounter_id",
        "patient_nbr",
        "SUBJECT_ID",
        "MRN",
        "household",
        "SERIALNO",
        "personId",
        "User ID",
        "src_subject_id",
    ]
    others = ["admission_type_id", "number_outpatient", "household_size", "patient_type_id", "paid"]
    assert [name for name in ids + others if id_like(name)] == ids


def test_a_repeated_id_is_the_cluster() -> None:
    data = WIDE | {"mrn": ["m1", "m2", "m1"]}
    (note,) = load(data).notes
    assert (note.code, load(data).cluster.tolist()) == ("found-clusters", [0, 1, 0])
    assert all(part in note.message for part in ('"mrn"', "2 values in 3 rows", "--cluster none"))
    assert "m1" not in note.message
    assert load(data, cluster="mrn").notes == load(WIDE | {"mrn": ["m1", "", ""]}).notes == ()


@pytest.mark.parametrize(
    ("ids", "codes"),
    [
        (["7.0", "3", " 7"], [1, 0, 1]),
        ([2**53 + 1, 2**53, None], [1, 0, 2]),
        ([str(2**70 + 1), str(2**70), str(2**70 + 1)], [1, 0, 1]),
        ([np.nan, 5.0, np.nan], [1, 0, 2]),
        ([-1, 5, -1], [1, 0, 2]),
    ],
)
def test_clusters(ids: list[Any], codes: list[int]) -> None:
    assert load(WIDE, cluster=ids, missing=-1).cluster.tolist() == codes


def test_blank_clusters_are_noted_and_rounded_ids_refused() -> None:
    assert load(WIDE, cluster=["a", "", None]).notes[0].message.startswith('"cluster" is blank in 2 rows')
    with pytest.raises(RealgapError, match="too long for a float"):
        load(WIDE, cluster=[1.0, 2.0, 2.0**60])


def test_long_form() -> None:
    loaded = load(LONG, seed="seed", row_id="row", weight="w")
    assert loaded.seeds == ("2", "10")
    assert loaded.scores.tolist() == [[0.4, 0.5, 0.6], [0.1, 0.2, 0.3]]
    assert (loaded.label.tolist(), loaded.weight.tolist()) == ([True, False, False], [1, 2, 3])
    assert loaded.notes == ()


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(1, 4), st.integers(1, 12), st.integers(0, 1000))
def test_shuffled_long_form_equals_the_matrix(seeds: int, rows: int, state: int) -> None:
    rng = np.random.default_rng(state)
    matrix = rng.random((seeds, rows), dtype=np.float32)
    seed, row = np.divmod(rng.permutation(seeds * rows), rows)
    frame = pl.DataFrame({"seed": seed, "row": row, "y": row % 2, "g": row % 3, "s": matrix[seed, row]})
    loaded = load(frame, seed="seed", row_id="row", cluster="row")
    np.testing.assert_array_equal(loaded.scores, matrix[:, loaded.cluster], strict=True)
    np.testing.assert_array_equal(loaded.label, loaded.cluster % 2)


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("y", 0, '"y" differs between seeds.*data row 6'),
        ("g", None, '"g" differs'),
        ("w", 9, '"w" differs'),
        ("patient_id", 1, '"patient_id" differs'),
        ("row", "y", "repeats within a seed: see data row 6"),
        ("row", "new", 'Seed "2" lacks 1 row'),
        ("s", None, 'Seed "2" lacks 1 row'),
        ("row", None, '"row" is blank in data row 6'),
        ("seed", None, '"seed" is blank'),
    ],
)
def test_bad_long_form(column: str, value: object, cause: str) -> None:
    data = LONG | {column: [*LONG[column][:-1], value]}
    with pytest.raises(RealgapError, match=cause):
        load(data, seed="seed", row_id="row", weight="w", cluster="patient_id")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"row_id": "row"}, "repeats: see data row 4.*add seed="),
        ({"seed": "seed"}, "needs row_id="),
        ({"seed": "seed", "row_id": "row", "score": ["s", "w"]}, "one column of scores"),
    ],
)
def test_half_a_long_form(options: dict[str, Any], cause: str) -> None:
    with pytest.raises(RealgapError, match=cause):
        load(LONG, **options)
