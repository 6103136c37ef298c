"""Every way of saving the same table gives the same predictions, and a broken file says why."""

import bz2
import gzip
import json
import lzma
import sys
import traceback
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from realgap.data.columns.numbers import holds_numbers
from realgap.data.load.predictions import load_predictions
from realgap.data.predictions import Predictions
from realgap.data.tables import columnar, delimited, json_lines
from realgap.data.tables.sources import open_table
from realgap.errors import RealgapError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SHARED = Path(__file__).parents[2].parent / "shared/data"
CLEAN = "race,died,risk\nEspañol,1,0.75\nNone,0,0.125\nNA,0,0.5\nEspañol,0,0.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pl.read_csv(CLEAN.encode())


def load(path: Path, **options: Any) -> Predictions:
    return load_predictions(path, **({"label": "died", "groups": "race", "score": "risk"} | options))


def save(folder: Path, content: str | bytes, name: str = "table.csv") -> Path:
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_clean(loaded: Predictions) -> None:
    (race,) = loaded.attributes
    assert (loaded.task, loaded.seeds, race.name) == ("died", ("risk",), "race")
    assert [note.code for note in loaded.notes if note.code != "encoding"] == ["unknown-words"]
    assert race.groups == ("Español", "NA", "None")
    assert race.codes.tolist() == [0, 2, 1, 0]
    assert loaded.label.tolist() == [True, False, False, False]
    assert loaded.scores.tolist() == [[0.75, 0.125, 0.5, 0.25]]


TEXTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "comma in a name": SEMICOLONS.replace("risk\n", "risk;weight, kg\n"),
    "semicolon in a name": CLEAN.replace("risk\n", "risk,a;b\n"),
    "line break in a name": CLEAN.replace("risk\n", 'risk,"two\nlines"\n'),
    "title": 'Risk by race, and who died\n"Exported; today"\n\n' + SEMICOLONS,
    "empty rows": "\n,,\n" + CLEAN.replace("\nNA", "\n\n  \n,,\nNA") + "\n\n",
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "mac line ends": CLEAN.replace("\n", "\r"),
    "quoted": FRAME.write_csv(quote_style="always"),
    "quoted and spaced": FRAME.write_csv(quote_style="always").replace(",", ", "),
    "stray case and spaces": CLEAN.replace("race,died,risk", " RACE ,Died,Risk ").replace(",", " , "),
    "trailing separators": CLEAN.replace("5\n", "5,\n"),
    "byte-order mark": FRAME.write_csv(quote_style="always").encode("utf-8-sig"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("variant", TEXTS)
def test_text_variants_give_the_clean_result(tmp_path: Path, variant: str) -> None:
    assert_clean(load(save(tmp_path, TEXTS[variant])))


@pytest.mark.parametrize(
    ("name", "compress"),
    [("t.CSV.GZ", gzip.compress), ("t.csv.bz2", bz2.compress), ("t.tsv.xz", lzma.compress), ("t.zst", zstd.compress)],
)
def test_compressed(tmp_path: Path, name: str, compress: Callable[[bytes], bytes]) -> None:
    assert_clean(load(save(tmp_path, compress(SEMICOLONS.encode("cp1252")), name)))


def test_zip_must_hold_one_file(tmp_path: Path) -> None:
    path = tmp_path / "export.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/table.jsonl", FRAME.write_ndjson())
        archive.writestr("__MACOSX/._table.jsonl", "")
    assert_clean(load(path))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", CLEAN)
    with pytest.raises(RealgapError, match="holds 2 files"):
        load(path)


@pytest.mark.parametrize(
    ("suffix", "writer"), [("parquet", "write_parquet"), ("xlsx", "write_excel"), ("jsonl", "write_ndjson")]
)
def test_other_formats(tmp_path: Path, suffix: str, writer: str) -> None:
    path = tmp_path / f"table [1].{suffix}"
    getattr(FRAME, writer)(path)
    assert_clean(load(path))
    columns = open_table(path, ["DIED"]).read({"DIED": "died", "race": "race", "risk": "risk"})
    assert {name: holds_numbers(each) for name, each in columns.items()} == {"DIED": True, "race": False, "risk": True}


def test_workbook_with_a_notes_sheet_a_title_and_tiny_scores(tmp_path: Path) -> None:
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Empty")
        book.add_worksheet("Notes").write_row(0, 0, ["race", "as reported"])
        for name in ("Test", "Copy"):
            sheet = book.add_worksheet(name)
            sheet.write(1, 1, "Results")
            rows = [["race", "died", "risk"], [1, True, 1e-12], [], ["NA", False, 0.1234567890123]]
            for index, row in enumerate(rows, 3):
                sheet.write_row(index, 1, row)
    loaded = load(path)
    assert loaded.scores.tolist() == [[1e-12, 0.1234567890123]]
    assert loaded.attributes[0].groups == ("1", "NA")


def test_json_lines_keep_long_ids_and_accept_nan(tmp_path: Path) -> None:
    records = [
        {"id": 2**70 + index, "race": "a", "died": 1, "risk": risk} for index, risk in enumerate([1, 0.5, np.nan])
    ]
    loaded = load(save(tmp_path, "\n\n".join(map(json.dumps, records)), "t.jsonl"), cluster="id")
    assert loaded.scores.tolist() == [[1, 0.5]]
    assert loaded.cluster.tolist() == [0, 1]


def test_an_accent_far_down_a_windows_file(tmp_path: Path) -> None:
    text = "race,died,risk\n" + "White,0,0.5\n" * 30_000 + "Métis,1,0.5\n"
    assert load(save(tmp_path, text.encode("cp1252"))).attributes[0].groups == ("Métis", "White")


@pytest.mark.parametrize("padding", range(3))
def test_a_long_utf8_file_wherever_the_sample_ends(tmp_path: Path, padding: int) -> None:
    text = " " * padding + "race,died,risk\n" + f"{'語' * 500},0,0.5\n" * 300
    assert load(save(tmp_path, text)).attributes[0].groups == ("語" * 500,)


@pytest.mark.parametrize(
    ("suffix", "writer"), [("csv", "write_csv"), ("parquet", "write_parquet"), ("jsonl", "write_ndjson")]
)
def test_files_read_in_many_pieces(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, suffix: str, writer: str) -> None:
    monkeypatch.setattr(delimited, "_LETTERS_AT_ONCE", 500)
    monkeypatch.setattr(json_lines, "_CELLS_AT_ONCE", 50)
    monkeypatch.setattr(columnar, "_CELLS_AT_ONCE", 50)
    scores = np.random.default_rng(0).random((3, 100))
    path = tmp_path / f"t.{suffix}"
    frame = pl.DataFrame({"race": ['a,\n"b"', "c"] * 50, "died": [None, 1, 0, 1] * 25})
    getattr(frame.with_columns(s0=scores[0], s1=scores[1], s2=scores[2]), writer)(path)
    loaded = load(path, score="s*")
    np.testing.assert_array_equal(loaded.scores, scores[:, np.arange(100) % 4 > 0])
    assert loaded.attributes[0].groups == ('a, "b"', "c")

    scores[1, 89] = np.inf
    getattr(frame.with_columns(s0=scores[0], s1=pl.Series(scores[1]).cast(str).replace("inf", "high")), writer)(path)
    with pytest.raises(RealgapError, match="data row 90 does not"):
        load(path, score="s*")


SECRET = "Ada Lovelace"
BROKEN = {
    "empty": ("t.csv", "\n\n", "is empty"),
    "header only": ("t.csv", "race,died,risk\n", "no rows"),
    "typo": ("t.csv", "Title\nrase,died,risk\na,1,0.5\n", 'Did you mean "rase"'),
    "no header": ("t.csv", f"{SECRET},1,0.5\n", "row of column names"),
    "no header, and a cell like a name": ("t.csv", f"{SECRET},Died,0.5\n", "row of column names"),
    "repeated name": ("t.csv", "race,race,died,risk\na,b,1,0.5\n", "any of 2 columns"),
    "names equal but for case": ("t.csv", "Race,RACE,died,risk\na,b,1,0.5\n", "any of 2 columns"),
    "unquoted separator": ("t.csv", f"race,died,risk\na,1,0.5\n{SECRET},b,1,0.5\n", "data row 2 has more cells"),
    "word for a score": ("t.csv", f"race,died,risk\na,1,0.5\na,1,{SECRET}\n", "data row 2 does not"),
    "thousands or decimals": ("t.csv", "race;died;risk\na;1;1.234\na;0;987\n", "ambiguous"),
    "cut short": ("t.csv.gz", gzip.compress(CLEAN.encode())[:-12], "damaged"),
    "binary": ("t.csv", bytes(range(256)), "not text"),
    "not parquet": ("t.parquet", SECRET, "not Parquet"),
    "not excel": ("t.xlsx", SECRET, "not an Excel workbook"),
    "not json": ("t.jsonl", f'{{"race": "a"}}\n{SECRET}\n', "Line 2"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_broken_files_give_the_cause_and_no_cell(tmp_path: Path, case: str) -> None:
    name, content, cause = BROKEN[case]
    with pytest.raises(RealgapError, match=cause) as caught:
        load(save(tmp_path, content, name))
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_only_a_local_file_will_do(tmp_path: Path) -> None:
    save(tmp_path, CLEAN)
    for location, cause in [
        (tmp_path, "is a folder"),
        (tmp_path / "tabel.csv", 'Did you mean "table.csv"'),
        (tmp_path / "*.csv", "There is no file"),
        (f"file://{tmp_path}/table.csv", "local files only"),
    ]:
        with pytest.raises(RealgapError, match=cause):
            load(location)


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared public data")
def test_public_data() -> None:
    compas = load(SHARED / "compas.csv", label="two_year_recid", score="decile_score")
    assert (len(compas.label), compas.label.sum(), compas.notes) == (7214, 3251, ())
    assert np.bincount(compas.attributes[0].codes).tolist() == [3696, 32, 2454, 637, 18, 377]

    options = {"label": "readmitted", "positive": "<30", "missing": "?", "score": "number_inpatient"}
    diabetes = load(SHARED / "diabetes130.csv.gz", **options)
    assert diabetes.attributes[0].groups[-1] == "(missing)"
    assert "71,518 values in 101,766 rows" in diabetes.notes[-1].message
    assert load(SHARED / "diabetes130.csv.gz", cluster="patient_nbr", **options).cluster.max() == 71_517
