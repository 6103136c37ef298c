"""Any type of pandas' in Parquet and Feather, repeated names, and lists of records."""

import subprocess
import sys
import uuid
from collections import namedtuple
from dataclasses import make_dataclass
from datetime import timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from realgap import RealgapError
from realgap.data.load.predictions import load_predictions
from realgap.data.tables.sources import open_table

FORMS = ["parquet", "feather"]
AS_PANDAS_SHOWS = {
    "category": pd.Categorical(["b", None, "a"]),
    **{
        unit: pd.period_range("2020-01-15", periods=3, freq=unit)
        for unit in ("Y", "Q", "Q-MAR", "M", "W", "W-WED", "D")
    },
    "period with a blank": pd.PeriodIndex(["2020-01", None, "1960-03"], freq="M"),
    "interval": pd.IntervalIndex.from_tuples([(0.5, 1), None, (1, 2.5)], closed="left"),
    "nullable": pd.array([1, None, 2]),
    "decimal": [Decimal("1.5"), None, Decimal("2.5")],
    "long decimal": [Decimal(f"{digit}." + "5" * 50) for digit in "123"],
    "half": np.array([0.5, 0.25, 1.5], np.float16),
}
OTHERS = {
    "numbered category": pd.Categorical([3, None, 1]),
    "offset": pd.date_range("2020", periods=3, tz=timezone(timedelta(hours=5, minutes=30))),
    "zone": pd.date_range("2020", periods=3, tz="US/Eastern"),
    "timedelta": pd.to_timedelta([1, 2, 3], unit="D"),
    "bytes": [b"a", b"b", b"\xff"],
    "uuid": [uuid.UUID(int=2**127 + number) for number in range(3)],
}


def saved(folder, form, **columns):
    getattr(pd.DataFrame({"y": [0, 1, 1], "s": [0.1, 0.2, 0.3], **columns}), f"to_{form}")(folder / f"t.{form}")
    return folder / f"t.{form}"


def values(source, name):
    return open_table(source, [name]).read({name: name})[name].values


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("omitted", ["offset", "zone"])
def test_every_type_used_and_unused(tmp_path, form, omitted):
    others = {name: cells for name, cells in OTHERS.items() if name != omitted}
    path = saved(tmp_path, form, **AS_PANDAS_SHOWS, **others, lists=[[1], [2], []], nothing=[None] * 3)
    table = open_table(path, [])
    assert table.head(table.header.names, 2).height == 2
    assert values(path, "timedelta").to_list() == [1, 2, 3]
    for name, cells in AS_PANDAS_SHOWS.items():
        assert values(path, name).cast(pl.String).to_list() == [None if pd.isna(each) else str(each) for each in cells]
    for name in others:
        assert len(load_predictions(path, label="y", groups=name, score="s").attributes[0].groups) == 3


@pytest.mark.parametrize("form", FORMS)
def test_an_ordered_category_keeps_its_order(tmp_path, form):
    order = ["low", "unused", "mid", "high"]
    risk = values(saved(tmp_path, form, risk=pd.Categorical(["high", None, "low"], order, ordered=True)), "risk")
    assert (risk.dtype, risk.to_list()) == (pl.Enum(order), ["high", None, "low"])
    getattr(risk.to_frame(), "write_ipc" if form == "feather" else "write_parquet")(tmp_path / f"t.{form}")
    assert values(tmp_path / f"t.{form}", "risk").dtype == pl.Enum(order)


def test_ranges_and_periods_where_pandas_is_not_loaded(tmp_path):
    path = saved(tmp_path, "feather", age=pd.cut([70, 5, 20], [0, 18, 65, 99]), month=AS_PANDAS_SHOWS["M"])
    program = f"""
import sys; sys.modules["pandas"] = None
from realgap.data.tables.sources import open_table
print([each.values[0] for each in open_table({str(path)!r}, []).pieces(["age", "month"])])
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == "['(65, 99]', '2020-01']"
    assert values(path, "age").dtype == pl.Enum(["(0, 18]", "(18, 65]", "(65, 99]"])


@pytest.mark.parametrize("form", FORMS)
def test_an_index_that_is_saved_as_a_range(tmp_path, form):
    frame = pd.DataFrame({"y": [0, 1, 1]}, pd.RangeIndex(10, 16, 2, name="stay"))
    getattr(frame, f"to_{form}")(tmp_path / f"t.{form}")
    assert values(tmp_path / f"t.{form}", "stay").to_list() == [10, 12, 14]


def test_repeated_names_and_sparse_columns_in_a_frame():
    frame = pd.DataFrame({"y": pd.arrays.SparseArray([0, 1]), "g": ["a", "b"], "s_1": [0.1, 0.2], "s_2": [3, 4]})
    twice = pd.concat([frame, frame[["g", "s_2"]].astype({"s_2": float})], axis=1)
    assert load_predictions(twice, label="y", groups="g", score="s_*").scores.tolist() == [[0.1, 0.2], [3, 4]]
    with pytest.raises(RealgapError, match="which differ"):
        load_predictions(pd.concat([frame, frame[["s_2"]] + 1], axis=1), label="y", groups="g", score="s_*")


def test_lists_of_records():
    rows = [(0, "a", 0.25), (1, "b", 0.5)]
    for data in (
        [dict(zip("ygs", row, strict=True)) for row in rows],
        [namedtuple("Row", "y g s")(*row) for row in rows],
        [make_dataclass("Row", "ygs")(*row) for row in rows],
        np.rec.fromrecords(rows, names="y,g,s"),
    ):
        loaded = load_predictions(data, label="y", groups="g", score="s")
        assert (loaded.scores.tolist(), loaded.attributes[0].groups) == ([[0.25, 0.5]], ("a", "b"))
    assert values([{"y": 0}, {"y": 1, "late": 7}], "late").to_list() == [None, 7]
    with pytest.raises(RealgapError, match="holds a tuple"):
        open_table(rows, ["y"])
