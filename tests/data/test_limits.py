"""Input past a limit is refused, before it is held in memory."""

import gzip
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import realgap
from realgap import limits

COLUMNS = {"label": "y", "groups": "g", "score": "s"}
TABLE = pl.DataFrame({"y": [0, 1] * 20, "g": ["a", "a", "b\nb", "b\nb"] * 10, "s": np.arange(40.0)})


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.jsonl", "t.parquet", "t.feather"])
def test_the_limit_on_rows_is_exact_and_ignores_line_breaks_in_text(tmp_path, monkeypatch, name):
    writer = {"parquet": TABLE.write_parquet, "feather": TABLE.write_ipc, "jsonl": TABLE.write_ndjson}
    writer.get(name.split(".")[1], TABLE.write_csv)(file := tmp_path / name.removesuffix(".gz"))
    if name.endswith(".gz"):
        (tmp_path / name).write_bytes(gzip.compress(file.read_bytes()))
    monkeypatch.setitem(limits.MOST, "rows", 40)
    assert realgap.audit(tmp_path / name, **COLUMNS).settings["n_rows"] == 40
    monkeypatch.setitem(limits.MOST, "rows", 38)
    with pytest.raises(realgap.RealgapError, match="past the limit of 38 rows"):
        realgap.audit(tmp_path / name, **COLUMNS)


@pytest.mark.parametrize(
    ("rows", "seeds", "message"),
    [
        (60_000_000, 1, "50,000,000 rows"),
        (10, 10_001, "10,000 seeds"),
        (300_000, 10_000, "2,000,000,000 scores"),
    ],
)
def test_arrays_past_the_limits(rows, seeds, message):
    label, score = np.broadcast_to(np.int8(1), rows), np.broadcast_to(np.float32(0), (seeds, rows))
    with pytest.raises(realgap.RealgapError, match=f"past the limit of {message}"):
        realgap.audit(label=label, groups=label, score=score)


def test_too_many_groups_times_seeds():
    scores = np.random.default_rng(0).random((4001, 1000), np.float32)
    with pytest.raises(realgap.RealgapError, match="groups × seeds"):
        realgap.audit(label=np.arange(1000) % 2, groups=np.arange(1000) // 2, score=scores)


def test_a_stray_cell_far_away_is_named_and_formatting_is_not(tmp_path):
    for name, value in (("stray", "x"), ("formatted", None)):
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as book:
            TABLE.write_excel(book)
            book.worksheets()[0].write(1_000_000, 16_000, value, book.add_format({"bold": True}))
    assert realgap.audit(tmp_path / "formatted.xlsx", **COLUMNS).settings["n_rows"] == 40
    with pytest.raises(realgap.RealgapError, match="stray cell"):
        realgap.audit(tmp_path / "stray.xlsx", **COLUMNS)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize(
    ("unit", "message"),
    [(b'1,"a",5\n', "50,000,000 rows"), (b"a" * 8, "bytes in one row"), (b"1,a," + b"5" * 4000 + b"\n", "500 times")],
)
def test_a_small_file_that_unpacks_to_gigabytes_is_refused_under_a_cap_on_memory(tmp_path, unit, message):
    member = gzip.compress(unit * (2**24 // len(unit)))
    (file := tmp_path / "big.csv.gz").write_bytes(gzip.compress(b"y,g,s\n") + member * 500)
    capped = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (2**31, 2**31)); from realgap.cli import main; main()"
    line = [sys.executable, "-c", capped, "audit", file, "--label", "y", "--group", "g", "--score", "s"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert (done.returncode, message in " ".join(done.stderr.split())) == (2, True)


@pytest.mark.parametrize(("name", "encoding"), [("t.jsonl", "utf-8"), ("t.csv", "utf-16")])
def test_a_byte_that_is_no_opening_quote_makes_no_endless_row(tmp_path, monkeypatch, name, encoding):
    table = TABLE.with_columns(note=pl.when(pl.row_index() == 0).then(pl.lit('70" •')))
    (tmp_path / name).write_text(table.write_csv() if name == "t.csv" else table.write_ndjson(), encoding)
    monkeypatch.setitem(limits.MOST, "bytes in one row", 100)
    monkeypatch.setitem(limits.MOST, "bytes in one JSON value", 100)
    assert realgap.audit(tmp_path / name, **COLUMNS).settings["n_rows"] == 40
