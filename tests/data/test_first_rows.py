"""A look at the first rows of any table, and a dataframe's index as columns."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from realgap.data.tables.sources import open_table

SAVERS = {
    "t.csv": lambda frame, path: frame.to_csv(path),
    "t.xlsx": lambda frame, path: frame.to_excel(path),
    "t.parquet": lambda frame, path: frame.to_parquet(path),
    "t.feather": lambda frame, path: frame.to_feather(path),
}


def texts(table, name):
    return table.read({name: name})[name].values.cast(pl.String).to_list()


@pytest.mark.parametrize("file", [*SAVERS, "t.jsonl", "pandas", "polars", "arrays"])
def test_head_gives_the_first_rows(tmp_path, file):
    columns = {"y": [0, 1] * 5, "who": list("abcdefghij"), "n": list(range(10))}
    frame, path = pd.DataFrame(columns), tmp_path / file
    if file in SAVERS:
        SAVERS[file](frame, path)
    elif file == "t.jsonl":
        frame.to_json(path, orient="records", lines=True)
    source = {"pandas": frame, "polars": pl.DataFrame(columns), "arrays": columns}.get(file, path)
    head = open_table(source, ["y"]).head(["n", "who"], 3).cast(pl.String)
    assert head.to_dict(as_series=False) == {"n": ["0", "1", "2"], "who": ["a", "b", "c"]}


def test_head_leaves_odd_columns_out(tmp_path):
    odd = {"lists": [[1], [2]], "bytes": [b"\xff", b"a"], "structs": [{"a": 1}, {"a": 2}], "n": [1, 2]}
    pl.DataFrame(odd).write_parquet(tmp_path / "t.parquet")
    arrays = odd | {"one": 3, "matrix": np.ones((2, 2)), "short": [1]}
    for source in (pd.DataFrame(odd), pl.DataFrame(odd), tmp_path / "t.parquet", arrays):
        table = open_table(source, [])
        assert table.head(table.header.names, 5).to_dict(as_series=False) == {"n": [1, 2]}


def test_index_levels_are_the_last_columns():
    frame = pd.DataFrame({"y": [0, 1], "who": ["a", "b"], "site": ["x", "z"]})
    table = open_table(frame.set_index("who").set_index("site", append=True, drop=False), [])
    assert (table.header.names, table.header.index_names) == (["y", "site", "who"], ("who",))
    assert texts(table, "who") == table.head(["who"], 5)["who"].to_list() == ["a", "b"]
    assert table.header.match("*") == ["site", "y"]
    assert open_table(frame, []).header.index_names == ()
    assert texts(open_table(frame.set_axis([7, 3]), []), "(index)") == ["7", "3"]


@pytest.mark.parametrize("file", SAVERS)
def test_a_saved_index_is_known(tmp_path, file):
    SAVERS[file](pd.DataFrame({"y": [0, 1, 1]}, index=[7, 3, 4]), tmp_path / file)
    table = open_table(tmp_path / file, ["y"])
    (name,) = table.header.index_names
    assert texts(table, name) == ["7", "3", "4"]


@pytest.mark.parametrize("file", ["t.parquet", "t.feather"])
def test_a_saved_index_keeps_its_name(tmp_path, file):
    SAVERS[file](pd.DataFrame({"y": [0, 1], "who": ["a", "b"]}).set_index("who"), tmp_path / file)
    assert open_table(tmp_path / file, ["y"]).header.index_names == ("who",)
