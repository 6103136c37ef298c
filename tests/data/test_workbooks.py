"""A workbook is read as the person who opens it sees it."""

from contextlib import contextmanager

import pytest
import xlsxwriter

from realgap import RealgapError
from realgap.data.load.predictions import load_predictions

HEADER = ["race", "died", "risk"]
ROWS = [["A", 1, 0.9], ["A", 0, 0.2], ["B", 1, 0.3], ["B", 0, 0.6]]


@contextmanager
def workbook(folder):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        yield book


def add(book, rows=(HEADER, *ROWS), name=None, corner=(0, 0)):
    sheet = book.add_worksheet(name)
    for index, row in enumerate(rows, corner[0]):
        sheet.write_row(index, corner[1], row)
    return sheet


def read(folder, names=HEADER):
    loaded = load_predictions(folder / "t.xlsx", groups=names[0], label=names[1], score=names[2])
    (race,) = loaded.attributes
    return [[race.groups[code], *rest] for code, *rest in zip(race.codes, loaded.label, loaded.scores[0], strict=True)]


def test_merged_cells(tmp_path):
    with workbook(tmp_path) as book:
        sheet = add(book, [[], [], ["", "died", "risk"], *(["", *row[1:]] for row in ROWS)], corner=(1, 2))
        sheet.merge_range("C2:E2", "Results")
        sheet.merge_range("C3:C4", "race")
        sheet.merge_range("D3:E3", "Model 1")
        sheet.merge_range("C5:C6", "A")
        sheet.merge_range("C7:C8", "B")
        sheet.merge_range("C10:E10", "All figures are provisional")
    assert read(tmp_path) == ROWS


def test_percent_formats_and_calculated_formulas(tmp_path):
    with workbook(tmp_path) as book:
        sheet = add(book)
        sheet.write("C2", 0.9, book.add_format({"num_format": "0%"}))
        sheet.write_formula("C3", "=1/5", None, 0.2)
    assert read(tmp_path) == ROWS


def test_formulas_that_were_never_calculated(tmp_path):
    with workbook(tmp_path) as book:
        add(book, [HEADER, *ROWS, ["Total", "=SUM(B2:B5)", "=SUM(C2:C5)"]])
    assert read(tmp_path) == ROWS
    with workbook(tmp_path) as book:
        add(book, [HEADER, *([*row[:2], f"={row[2]}"] for row in ROWS)])
    with pytest.raises(RealgapError, match='formulas of "risk" have never been calculated'):
        read(tmp_path)


def test_sheets_that_differ_are_refused_until_one_is_hidden(tmp_path):
    with workbook(tmp_path) as book:
        add(book, [HEADER, *ROWS[::-1]], "Train")
        add(book, name="Test")
    with pytest.raises(RealgapError, match='"Train", "Test" all have these columns'):
        read(tmp_path)
    with workbook(tmp_path) as book:
        add(book, [HEADER, *ROWS[::-1]], "Train").hide()
        add(book, [HEADER], "Template").activate()
        add(book, name="Test")
        add(book, name="Copy")
    assert read(tmp_path) == ROWS


def test_a_hidden_sheet_is_not_read_in_place_of_a_visible_one(tmp_path):
    with workbook(tmp_path) as book:
        add(book, [["race", "died", "score"], *ROWS])
        add(book, name="Old").hide()
    with pytest.raises(RealgapError, match='only the hidden sheet "Old"'):
        read(tmp_path)
    with pytest.raises(RealgapError, match='Did you mean "score"'):
        read(tmp_path, ["race", "died", "scor"])


def test_hidden_rows(tmp_path):
    with workbook(tmp_path) as book:
        add(book, [["Notes"], ["none"]]).set_row(1, options={"hidden": True})
        add(book, [HEADER, [], *ROWS], corner=(2, 1)).set_row(3, options={"hidden": True})
    assert read(tmp_path) == ROWS
    with workbook(tmp_path) as book:
        add(book, corner=(2, 1)).set_row(4, options={"hidden": True})
    with pytest.raises(RealgapError, match="filters out 1 row, the first being row 5"):
        read(tmp_path)


def test_a_sheet_with_no_header(tmp_path):
    with workbook(tmp_path) as book:
        add(book, [["Results"], *ROWS], corner=(0, 1))
    assert read(tmp_path, ["column_2", "column_3", "column_4"]) == ROWS
