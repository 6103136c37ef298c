"""No row of a text file is lost, merged or shifted, whatever its quotation marks, line ends and layout."""

import csv
import io
import json
import random

import pytest

from realgap import RealgapError
from realgap.data.tables import delimited
from realgap.data.tables.sources import open_table

NAMES = ["race", "died", "risk"]
ROWS = [
    ["A", "1", "0.9"],
    ["B", "1", "0.1"],
    ["B", "0", "0.8"],
    ["A", "0", "0.2"],
    ["B", "1", "0.7"],
    ["A", "0", "0.3"],
]


def opened(folder, text, names=NAMES, file="t.csv"):
    (folder / file).write_bytes(text.encode())
    return open_table(folder / file, names)


def rows_of(table, names=NAMES):
    columns = table.read({name: table.header.find(name) for name in names})
    return [
        [(cell or "").strip() for cell in row] for row in zip(*(each.values for each in columns.values()), strict=True)
    ]


def text_of(separator=",", header=NAMES, rows=ROWS):
    return "".join(separator.join(row) + "\n" for row in (header, *rows))


def with_notes(notes, separator=",", first=False):
    rows = [[*row, notes.get(index, "ok")] for index, row in enumerate(ROWS)]
    header, *rows = ([row[-1], *row[:-1]] if first else row for row in ([*NAMES, "note"], *rows))
    return text_of(separator, header, rows)


STRAYS = {
    "two that open": {0: '"cut off', 3: '"cut off'},
    "one that opens": {1: '"cut off'},
    "one in the last row": {5: '"cut off'},
    "inches": {0: '70"'},
    "inches twice": {0: '70"', 4: "5'10\""},
    "speech": {0: '"Hello" she said', 2: 'he said "no"'},
    "speech that goes on": {0: '"Hello', 1: 'bye"', 4: 'a "b" c'},
    "not doubled": {1: '"he said "no" twice"'},
    "escaped": {1: r'"he said \"no\", twice"', 3: r'"70\""'},
    "escaped over two lines": {1: '"he said \\"no\\"\nand left"'},
    "beside a real note": {0: '"cut off', 2: '"two\nlines, ""quoted"""', 4: '70"'},
    "a backslash at the end": {1: '"C:\\"'},
    "a lone return": {1: "two\rlines"},
    "a NUL": {1: "a\0b"},
    "a Ctrl-Z": {1: "a\x1ab"},
}


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("case", STRAYS)
def test_stray_marks_merge_no_rows(tmp_path, case, separator, first):
    assert rows_of(opened(tmp_path, with_notes(STRAYS[case], separator, first))) == ROWS


@pytest.mark.parametrize("notes", [{0: '"cut off', 4: '70"'}, {1: '"', 2: '"'}, {0: '"cut off', 1: '70"'}])
def test_stray_marks_that_pair_up(tmp_path, notes):
    assert rows_of(opened(tmp_path, with_notes(notes, "\t"))) == ROWS
    with pytest.raises(
        RealgapError, match=f"lines {min(notes) + 2} to {max(notes) + 2}, each of which looks like a row"
    ):
        rows_of(opened(tmp_path, with_notes(notes)))


def test_text_keeps_its_quotation_marks(tmp_path):
    table = opened(tmp_path, with_notes(STRAYS["speech"], "\t"))
    assert rows_of(table, ["note"])[:3] == [['"Hello" she said'], ["ok"], ['he said "no"']]


@pytest.mark.parametrize("seed", range(12))
def test_random_notes_in_blocks_of_any_size(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(delimited, "_LETTERS_AT_ONCE", rng.choice([40, 300, 10**6]))
    is_quoted, separator = seed % 2 == 0, rng.choice(",\t") if seed % 2 == 0 else "\t"
    words = ["pain", " ", '"', '"', ",", "é", *(["\n", "\\"] if is_quoted else [])]
    rows = [[*rng.choice(ROWS), "".join(rng.choices(words, k=rng.randrange(9)))] for _ in range(150)]
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows([[*NAMES, "note"], *rows])
    table = opened(tmp_path, written.getvalue() if is_quoted else text_of("\t", [*NAMES, "note"], rows))
    assert rows_of(table) == [row[:3] for row in rows]
    assert table.head(["risk"], 20)["risk"].to_list() == [row[2] for row in rows[:20]]
    if is_quoted:
        assert rows_of(table, ["note"]) == [[row[3].strip()] for row in rows]


def lines(form, rows=ROWS):
    return "".join(form.format(*row, n=number) + "\n" for number, row in enumerate(rows, 1))


BORDER = "+------+------+------+\n"
LAYOUTS = {
    "sqlcmd": "race,died,risk\n----,----,----\n" + lines("{},{},{}") + "\n(6 rows affected)\n",
    "sqlcmd aligned": "race  died  risk\n----- ----- -----\n" + lines("{:5} {:>5} {:>5}") + "\n(6 rows affected)\n",
    "psql": " race | died | risk \n------+------+------\n" + lines(" {:4} | {:>4} | {:>4}") + "(6 rows)\n\n",
    "mysql": BORDER.join(["", "| race | died | risk |\n", lines("| {:4} | {:>4} | {:>4} |"), "6 rows in set (0 sec)"]),
    "markdown": "| race | died | risk |\n|:-----|-----:|-----:|\n" + lines("| {} | {} | {} |"),
    "write.table": '"race" "died" "risk"\n' + lines('"{n}" "{}" {} {}'),
    "write.table with tabs": '"race"\t"died"\t"risk"\n' + lines('"{n}"\t"{}"\t{}\t{}'),
    "write.table with commas": '"race","died","risk"\n' + lines('"{n}","{}",{},{}'),
    "write.table without quotes": "race died risk\n" + lines("{n} {} {} {}"),
    "write.table without row names": '"race" "died" "risk"\n' + lines('"{}" {} {}'),
    "write.csv": '"","race","died","risk"\n' + lines('"{n}","{}",{},{}'),
    "printed": "  race died risk\n" + lines("{n} {:>4} {:>4} {:>4}"),
    "ctrl-z": text_of() + "\x1a",
    "padded with NULs": text_of() + "\0" * 50,
    "doubled returns": text_of().replace("\n", "\r\r\n"),
    "mixed line ends": text_of().replace("0.1\n", "0.1\r").replace("0.2\n", "0.2\r\n"),
    "no last line end": text_of()[:-1],
    "comments": "# by the registry\n" + text_of().replace("0.8\n", "0.8\n# ward 2, at night\n"),
    "a footnote with commas": text_of() + "Source: registry, wards 1, 2, 3\n",
    "a title with a stray mark": '"Risk by race\n' + text_of(),
    "blanks left off the end": with_notes({}).replace(",ok", "", 4),
    "a line break in an unused cell": with_notes({2: "two\nlines"}),
    "a column twice": text_of(header=[*NAMES, "risk"], rows=[[*row, row[2]] for row in ROWS]),
    "an unused name twice": text_of(header=[*NAMES, "x", "x"], rows=[[*row, "1", "2"] for row in ROWS]),
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_layouts(tmp_path, case):
    assert rows_of(opened(tmp_path, LAYOUTS[case])) == ROWS


def test_row_names_are_an_index(tmp_path):
    assert opened(tmp_path, LAYOUTS["write.table"]).header.index_names == ("(index)",)


REFUSED = {
    "a cell lost": (with_notes({}).replace("B,0,0.8,ok", "B,0.8,ok"), "data row 3 has fewer"),
    "a group lost": (with_notes({}).replace("B,0,0.8,ok", "0,0.8,ok"), "data row 3 has fewer"),
    "a score lost before another": (with_notes(dict.fromkeys(range(6), "0.5")).replace("0.8,", ""), "row 3 has fewer"),
    "a row split": (with_notes({2: "two\nlines"}, first=True).replace("lines,B,0", "lines,B\n0"), "has fewer"),
    "a group split": ("died,risk,race\n1,0.9,A\n0,0.1,Native\nHawaiian\n1,0.2,B\n", "data row 3 has fewer"),
    "a separator before a blank": (with_notes({2: ""}).replace("B,0,0.8", "B,C,0,0.8"), "data row 3 has more"),
    "a spill past a blank": (text_of().replace("0.8", "0.8,,7"), "data row 3 has more"),
    "another separator": (text_of().replace("B,0,0.8", "B;0;0.8"), "data row 3 has fewer"),
    "a row in quotes": (text_of().replace("B,0,0.8", '"B,0,0.8"'), "data row 3 has fewer"),
    "cut short": (text_of()[:-5], "cut short"),
    "cut short in a note": (with_notes({5: '"two\nlines"'})[:-4], "line 7 is never closed"),
    "decimal commas": ("id,race,died,risk\n" + lines("{n},{},{},{}").replace(".", ","), "has more"),
    "a last column with no name": ("id,race,died,risk\n" + lines("{n},{},{},{},x"), "has more"),
    "a blank between spaces": (text_of(" ").replace("B 0 0.8", " 0 0.8"), "data row 3 has fewer"),
    "the header sorted in": (lines("{},{},{}") + text_of(), "above its header"),
    "a stray mark and a separator": (with_notes({1: '"he said "no", twice"'}, first=True), "line 3 has a stray"),
    "copies that differ": (text_of(header=[*NAMES, "risk"], rows=[[*row, "0.9"] for row in ROWS]), "which differ"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_may_have_shifted_is_refused(tmp_path, case):
    text, cause = REFUSED[case]
    with pytest.raises(RealgapError, match=cause):
        rows_of(opened(tmp_path, text))


@pytest.mark.parametrize("title", ["", "Risk by race\n\n"])
@pytest.mark.parametrize("separator", ",\t; ")
def test_a_file_with_no_header(tmp_path, separator, title):
    text = (title if separator != " " else "") + lines(separator.join(["{}"] * 3))
    for names in (NAMES, ["A", "1", "0.9"]):
        with pytest.raises(RealgapError, match="by its position: column_1, column_2"):
            opened(tmp_path, text, names)
    names = ["column_1", "column_2", "column_3"]
    assert rows_of(opened(tmp_path, text, names), names) == ROWS


def records(count, **more):
    return [{"race": "A", "died": 1, **more}] * count


def test_a_json_key_that_comes_late(tmp_path):
    text = "\n".join(map(json.dumps, records(1500) + records(1, risk=0.5)))
    assert rows_of(opened(tmp_path, text, file="t.jsonl"))[1499:] == [["A", "1", ""], ["A", "1", "0.5"]]
    table = opened(tmp_path, text, ["race"], "t.jsonl")
    rows_of(table, ["race"])
    assert table.header.names == NAMES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n".join(map(json.dumps, records(1500, risk=1) + records(1, Risk=1))), "first occurs in data row 1501"),
        ('{"7": {"race": "A", "died": 1, "risk": 1}, "7": {"race": "B", "died": 0, "risk": 0}}', "same key twice"),
        (json.dumps({"train": records(2, risk=1), "test": records(2, risk=0)}), "holds 2 tables"),
        (json.dumps(records(3, risk=1))[:-9], "cut short"),
    ],
    ids=["another spelling", "an id twice", "two tables", "cut short"],
)
def test_json_that_would_lose_rows(tmp_path, text, cause):
    with pytest.raises(RealgapError, match=cause):
        rows_of(opened(tmp_path, text, file="t.json"))


def test_records_inside_a_json_object(tmp_path):
    text = json.dumps({"model": "m", "results": [dict(zip(NAMES, row, strict=True)) for row in ROWS]}, indent=1)
    assert rows_of(opened(tmp_path, text, file="t.json")) == ROWS


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("count", [3, 400])
def test_prose_beside_columns_of_words_is_not_taken_for_rows(tmp_path, count, first):
    rng = random.Random(count)
    notes = ["".join(rng.choices(["pain, ", "fever, ", "3, ", "ok\n"], k=8)) + "end" for _ in range(count)]
    rows = [["label", "group", "note"], *([rng.choice(["yes", "no"]), "A", note] for note in notes)]
    written = io.StringIO()
    csv.writer(written).writerows(row[::-1] if first else row for row in rows)
    assert rows_of(opened(tmp_path, written.getvalue(), rows[0]), rows[0]) == rows[1:]


def test_many_stray_marks_that_pair_up(tmp_path):
    rows = [[*row, note] for row, note in zip(ROWS, ['"cut off', '70"', "ok"] * 2, strict=True)] * 50
    assert rows_of(opened(tmp_path, text_of("\t", [*NAMES, "note"], rows))) == ROWS * 50
    with pytest.raises(RealgapError, match="lines 2 to 3"):
        rows_of(opened(tmp_path, text_of(",", [*NAMES, "note"], rows)))
