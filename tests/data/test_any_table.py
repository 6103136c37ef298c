"""The same rows give the same verdicts however they are saved, and no table gives a traceback."""

import gzip
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import realgap
from realgap.data.columns.spelling import key
from tests.helpers import simulated

one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
COLUMNS = {"label": "y", "groups": "g", "score": "s", "threshold": 0.5}


def joined(table, path):
    path.write_text(table[:7].to_csv(index=False) + "\ufeff" + table[7:].to_csv(index=False))


SAVERS = {
    "t.csv": lambda t, path: t.to_csv(path),
    "european.csv": lambda t, path: t.to_csv(path, sep=";", decimal=",", lineterminator="\r\n", encoding="utf-8-sig"),
    "unicode.txt": lambda t, path: t.to_csv(path, sep="\t", encoding="utf-16"),
    "percent.csv": lambda t, path: t.assign(s=t["s"].map("{:.1%}".format)).to_csv(path),
    "joined.csv": joined,
    "t.csv.gz": lambda t, path: t.to_csv(path),
    "t.jsonl": lambda t, path: t.to_json(path, orient="records", lines=True),
    "records.json": lambda t, path: t.to_json(path, orient="records", indent=2),
    "columns.json": lambda t, path: t.to_json(path),
    **{f"{how}.json": lambda t, path, how=how: t.to_json(path, orient=how) for how in ("index", "split", "table")},
    "t.parquet": lambda t, path: t.to_parquet(path),
    "t.feather": lambda t, path: t.to_feather(path),
    "t.xlsx": lambda t, path: t.to_excel(path, startrow=2, engine="xlsxwriter"),
}


def table_of(state):
    data = simulated(state, 90, ties=True)
    return pd.DataFrame({"y": data["label"].astype(int), "g": data["groups"], "s": data["score"][0]})


@pytest.mark.parametrize("name", SAVERS)
@settings(one_folder, max_examples=3)
@given(state=st.integers(0, 99))
def test_the_file_format_changes_nothing(tmp_path, name, state):
    SAVERS[name](table := table_of(state), tmp_path / name)
    assert_frame_equal(realgap.audit(tmp_path / name, **COLUMNS).gaps, realgap.audit(table, **COLUMNS).gaps)


@one_folder
@given(names=st.lists(st.text(min_size=1).filter(key), min_size=3, max_size=3, unique_by=key))
def test_the_groups_names_change_nothing(tmp_path, names):
    table = table_of(0)
    table.assign(g=table["g"].map(dict(zip("abc", names, strict=True)))).to_csv(tmp_path / "t.csv", quoting=1)
    renamed, plain = (realgap.audit(each, **COLUMNS).gaps.sort("n", "metric") for each in (tmp_path / "t.csv", table))
    assert_frame_equal(renamed.drop("group", "reference"), plain.drop("group", "reference"), abs_tol=1e-7)


CELLS = st.sampled_from(
    ["0", "1", "0.5", "a", "b", "", " ", "NA", "-1", "1e308", "1e-320", "inf", "nan", '"', "1,5", "yes"]
)
MOSTLY = [st.one_of(*[st.sampled_from(usual)] * 15, CELLS) for usual in ("01", "ab", "0123", "019", "123", "xyz")]


@settings(one_folder, max_examples=150)
@given(
    rows=st.lists(st.tuples(*MOSTLY), max_size=8),
    options=st.fixed_dictionaries(
        {}, optional={"weight": st.just("w"), "cluster": st.just("c"), "threshold": st.sampled_from([1, 99])}
    ),
)
def test_no_table_gives_a_traceback(tmp_path, rows, options):
    (file := tmp_path / "t.csv").write_text("\n".join(map(",".join, ["ygstwc", *rows])))
    shared = {"label": "y", "groups": "g", **options}
    with suppress(realgap.RealgapError):
        result = realgap.audit(file, score=["s", "t"], **shared)
        assert result.to_json()
        assert str(result)
    with suppress(realgap.RealgapError):
        result = realgap.compare(file, baseline="s", candidate="t", **shared)
        assert result.to_json()
        assert str(result)


@one_folder
@given(content=st.binary(max_size=60), name=st.sampled_from(list(SAVERS)), headed=st.booleans())
def test_no_bytes_give_a_traceback(tmp_path, content, name, headed):
    content = b"y,g,s\n" * headed + content
    (tmp_path / name).write_bytes(gzip.compress(content) if headed and name.endswith(".gz") else content)
    with pytest.raises(realgap.RealgapError):
        realgap.audit(tmp_path / name, **COLUMNS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", '{"y": [0, 1, 1], "g": ["a", "b"], "s": [1, 2, 3]}', "differ in length"),
        ("t.json", '{"MRN1": {"died": 1}, "MRN2": {"died": 0}}', "has no column"),
        ("t.json", '[{"y": 1, "g": "\\ud83d", "s": 1}]', "half of an emoji"),
        ("t.csv", "y,g,s\n1,a,0\ns,g,y\n1,b,0\n", "another order"),
        ("t.csv", "y,g,s\n1,a,45%\n0,b,45\n", "data row 2"),
        ("~nobody.csv", None, "no file"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, monkeypatch, name, content, message):
    monkeypatch.chdir(tmp_path)
    if content:
        (tmp_path / name).write_text(content)
    with pytest.raises(realgap.RealgapError, match=message) as refusal:
        realgap.audit(name, **COLUMNS)
    assert "MRN" not in str(refusal.value)


def test_a_row_that_looks_like_a_header_of_numbers_is_kept(tmp_path):
    (tmp_path / "t.csv").write_text("0,1,2\n0,1,2\n1,0,2\n")
    assert realgap.audit(tmp_path / "t.csv", label="0", groups="1", score="2").settings["n_rows"] == 2
