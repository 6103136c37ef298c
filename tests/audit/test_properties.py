import json

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import realgap
from tests.helpers import ALL_METRICS, simulated

inputs = st.builds(
    simulated,
    st.integers(0, 10**6),
    st.sampled_from([6, 20, 150]),
    st.sampled_from([1, 2, 5]),
    ties=st.booleans(),
    weights=st.booleans(),
    clusters=st.sampled_from([None, "within", "across"]),
)


def findings(data):
    columns = "group", "reference", "metric", "estimate", "conf_low", "conf_high", "p_adjusted", "verdict"
    return realgap.audit(**data).gaps.select(columns)


@given(inputs, st.sampled_from([1e-200, 0.3, 1e200]))
def test_row_order_seed_order_and_the_scale_of_weights_change_nothing(data, scale):
    rows = np.random.default_rng(0).permutation(len(data["label"]))
    moved = {key: value[..., rows] if isinstance(value, np.ndarray) else value for key, value in data.items()}
    moved["score"] = moved["score"][::-1]
    moved["weight"] = scale * (np.ones(len(rows)) if moved["weight"] is None else moved["weight"])
    assert_frame_equal(findings(moved), findings(data), abs_tol=1e-7)


@given(inputs)
def test_a_rising_transform_of_the_scores_changes_nothing(data):
    assert_frame_equal(findings(data | {"score": 4 * data["score"], "threshold": 2}), findings(data))


@given(inputs)
def test_swapping_the_sides_flips_the_gap(data):
    first, *others = np.unique(data["groups"])
    for second in others[:1]:
        forth = findings(data | {"reference": {"group": first}}).filter(group=second)
        back = findings(data | {"reference": {"group": second}}).filter(group=first)
        assert_frame_equal(forth.select(x=-pl.col("conf_low")), back.select(x="conf_high"), abs_tol=1e-7)


@given(inputs, st.sampled_from([None, "group=rest"]))
def test_intervals_p_values_ratios_and_advice_agree(data, reference):
    result = realgap.audit(**data, metrics=ALL_METRICS, reference=reference)
    for row in result.gaps.drop_nulls("estimate").to_dicts():
        excludes_zero = row["conf_low"] > 0 or row["conf_high"] < 0
        assert -1 <= row["conf_low"] <= row["estimate"] <= row["conf_high"] <= 1
        assert excludes_zero == (row["p_value"] < 0.05)
        assert row["p_adjusted"] >= row["p_value"] - 1e-7
        if row["ratio"] is not None:
            high = np.inf if row["ratio_high"] is None else row["ratio_high"]
            assert row["ratio_low"] - 1e-9 <= row["ratio"] <= high + 1e-9
            assert excludes_zero == (row["ratio_low"] > 1 or high < 1)
        for rows in (row["rows_to_confirm"], row["rows_to_rule_out"]):
            assert rows is None or rows > len(data["label"])
    json.loads(result.to_json())
    assert max(map(len, str(result).splitlines())) <= 100
