"""Scores that are codes, levels or of low precision, and scores beside decisions."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import realgap
from realgap import RealgapError
from realgap.data.columns.precision import as_doubles, from_bfloat, from_half
from realgap.data.load.predictions import load_predictions
from realgap.data.narrow import only_seed
from tests.helpers import DATA, codes, needs_data

RNG = np.random.default_rng(0)
SCALES = {
    "probabilities": RNG.random(200),
    "percentages": RNG.integers(0, 101, 200),
    "deciles": RNG.integers(1, 11, 200),
}


def load(score, rows=None, **options):
    rows = rows or np.shape(score)[-1]
    return load_predictions(None, **({"label": np.arange(rows) % 2, "groups": np.zeros(rows)} | options), score=score)


@pytest.mark.parametrize("times", [1, 30])
@pytest.mark.parametrize(
    ("scale", "code"),
    [
        *((scale, code) for scale in SCALES for code in (-999, -9, -1, 999, 9999)),
        *[("probabilities", 9), ("probabilities", 99), ("probabilities", -99.9), ("deciles", 99)],
    ],
)
def test_a_code_among_scores_is_asked_about(scale, code, times):
    score = np.r_[SCALES[scale], [code] * times].astype(np.float32)
    with pytest.raises(RealgapError, match=rf"data row 201.*add missing={code}, .* write it as {code + 0.001:.3f}"):
        load(score)
    assert load(score, missing=code).scores.shape == (1, 200)
    assert load(np.r_[SCALES[scale], [code + 0.001] * times]).scores.shape == (1, 200 + times)


@pytest.mark.parametrize("state", range(5))
def test_honest_scores_are_not(state):
    rng = np.random.default_rng(state)
    normal = rng.normal(size=500)
    for score in [
        normal.clip(-1, 1),
        (5 * normal).clip(-9, 9),
        (40 * normal).clip(0, 99).round(),
        (3 * normal).round(),
        np.sign(normal),
        rng.integers(-1, 2, 500),
        rng.integers(-1, 6, 500),
        rng.integers(-3, 15, 500),
        rng.integers(1, 100, 500),
        rng.integers(0, 10, 500),
        np.r_[rng.poisson(0.3, 500), 9],
        np.r_[rng.poisson(5, 500), 35, 99],
        rng.lognormal(0, 3, 500).round() * (normal > 0),
        -rng.integers(1, 10, 500),
    ]:
        assert load(score).scores.tolist() == [score.tolist()]


@needs_data
@pytest.mark.parametrize("name", ["compas.csv", "diabetes130.csv.gz", "hmda.csv"])
def test_public_measurements_are_no_codes(name):
    table = pl.read_csv(DATA / name, infer_schema_length=None).select(pl.selectors.numeric())
    for column in table:
        load(column, len(table))


def test_a_code_for_the_label_stays_a_decile():
    loaded = load([9, 1, 10, 9, 99], label=[1, 0, 1, 9, 0], missing=[9, 99])
    assert loaded.scores.tolist() == [[9, 1, 10]]
    assert "missing-is-a-score" in codes(loaded)


@pytest.mark.parametrize(("code", "edges"), [(-1, [0, 65]), (999, [65, 120])])
def test_a_code_in_a_column_that_is_cut(code, edges):
    groups = {"age": [*range(20, 90), code]}
    with pytest.raises(RealgapError, match=f"data row 71.*add missing={code}"):
        load(np.zeros(71), groups=groups, bins={"age": [65]})
    assert len(load(np.zeros(71), groups=groups, bins={"age": edges}).attributes[0].groups) == 3


LEVELS = ["High", "Low", "Medium", "Low"]


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        (LEVELS, [2, 0, 1, 0]),
        (pd.Series(LEVELS), [2, 0, 1, 0]),
        (pd.Series(LEVELS, dtype="category"), [2, 0, 1, 0]),
        (["high risk", "LOW RISK", "N/A", "low risk"], [2, 0, 0]),
        (["Severe", "None", "Moderate", "Mild"], [3, 0, 2, 1]),
        (pd.Categorical(list("ACBC"), list("DCBA"), ordered=True), [3, 1, 2, 1]),
        (pl.Series(list("ACBC"), dtype=pl.Enum(list("CBA"))), [2, 0, 1, 0]),
        (pd.cut(pd.Series([30, 1, 12, 2]), [0, 5, 20, 50]), [2, 0, 1, 0]),
        (pd.Series(pd.Categorical([10, 1, 5, 1], ordered=True)), [10, 1, 5, 1]),
    ],
)
def test_ordered_categories_are_ranked(score, expected):
    assert load(score, 4).scores.tolist() == [expected]


def test_the_levels_numbers_are_noted():
    assert '"Low" = 0, "Medium" = 1, "High" = 2' in load(LEVELS).notes[0].message


@pytest.mark.parametrize(
    "score",
    [
        list("ACBC"),
        np.array(list("ACBC")),
        pd.Series(list("ACBC")),
        pd.Series(list("ACBC"), dtype="category"),
        pd.Series(pd.Categorical(LEVELS, ordered=True)),
    ],
)
def test_nothing_is_ranked_by_accident(score):
    with pytest.raises(RealgapError, match="from lowest to highest"):
        load(score)


def flagged(threshold, data=None, **options):
    result = realgap.audit(data, label=[0, 1] * 2, groups=np.array([1, 1, 2, 2]), threshold=threshold, **options)
    return result.overall.filter(metric="selection_rate")["estimate"].item()


@pytest.mark.parametrize("threshold", [0.1, 0.3, 0.7, 0.9])
def test_narrow_floats_reach_the_threshold_that_they_equal(threshold, tmp_path):
    torch = pytest.importorskip("torch")
    exact = np.array([threshold, threshold, threshold - 0.01, threshold])
    half = exact.astype(np.float16)
    frame = pd.DataFrame({"s_1": half, "s_2": exact.astype(np.float32), "s_3": exact})
    frame.to_parquet(tmp_path / "t.parquet")
    tensors = [torch.tensor(exact, dtype=dtype) for dtype in (torch.float16, torch.bfloat16, torch.float32)]
    for score in (half, list(half), half[None], [half, exact], *tensors, *map(list, tensors)):
        assert flagged(threshold, score=score) == 0.75
    for data in (frame, pl.from_pandas(frame), tmp_path / "t.parquet"):
        for score in ("s_1", "s_*", ["s_1", "s_2"], ["s_3", "s_2"]):
            assert flagged(threshold, data, score=score) == 0.75
    assert flagged(float(half[0]), score=half) == 0.75


def test_widening_keeps_every_order():
    bits = np.arange(2**16, dtype=np.uint32)
    for exact, widen in [
        (bits.astype(np.uint16).view(np.float16), from_half),
        ((bits << 16).view(np.float32), from_bfloat),
        (np.random.default_rng(0).random(10_000, np.float32), as_doubles),
    ]:
        values = np.unique(exact[np.isfinite(exact)])
        assert (np.diff(widen(values).astype(float)) > 0).all()
        assert (widen(values) >= values).all()


def test_scores_beside_decisions():
    table = pl.DataFrame(
        {
            "seed": [1, 1, 1, 2, 2, 2],
            "row": [1, 2, 3, 3, 2, 1],
            "y": [1, None, 0, 0, None, 1],
            "g": list("aabbaa"),
            "risk": [0.9, 0.5, 0.4, 0.3, 0.2, 0.8],
            "flag": ["no", "no", "yes", "no", "no", "yes"],
        }
    )
    loaded = load_predictions(table, label="y", groups="g", score="risk", prediction="flag", seed="seed", row_id="row")
    assert (loaded.kind, loaded.scores.tolist()) == ("score", [[0.9, 0.4], [0.8, 0.3]])
    assert loaded.decisions.tolist() == [[False, True], [True, False]]
    assert only_seed(loaded, 2).decisions.tolist() == [[True, False]]
    with pytest.raises(RealgapError, match="2 seeds and prediction= 1"):
        load(np.ones((2, 4)), prediction=[0, 1, 0, 1])
