"""Only what realgap wrote is replaced or removed, and what it writes can be used."""

import shutil
import subprocess
from pathlib import Path

import pytest

import realgap
from realgap import RealgapError
from tests.helpers import audit_counts, from_counts
from tests.report import cases

AUDIT = "audit p.csv --label label --group group --prediction flag"
GROUPS = {"a": (90, 40, 30, 80), "b": (70, 20, 50, 40)}
THEIRS = {
    "csv": '\ufeff"attribute","group","note"\n"race","a","mine"\n',
    "md": "| attribute | group | estimate | conf_low |\n| --- | --- | --- | --- |\n| a | b | 1 | 0 |\n",
    "tex": "\\begin{tabular}{lr}\n\\hline\nmetric & value \\\\\n\\hline\nmine & 1 \\\\\n\\hline\n\\end{tabular}\n",
}


@pytest.mark.parametrize("option", ["--json", "--html"])
@pytest.mark.parametrize("path", ["~/p.csv", "no/../p.csv", "link.csv", "notes.txt"])
def test_a_file_of_the_users_is_not_replaced_under_any_name(cli, tmp_path, monkeypatch, option, path):
    monkeypatch.setenv("HOME", str(tmp_path))
    from_counts(**GROUPS).write_csv("p.csv")
    Path("link.csv").symlink_to("p.csv")
    Path("notes.txt").write_text("mine")
    before = {each: each.read_bytes() for each in Path().iterdir()}
    assert cli(AUDIT, f"{option}={path}")[0] == 2
    assert {each: each.read_bytes() for each in Path().iterdir()} == before


@pytest.mark.parametrize("method", ["to_json", "to_html", "to_markdown"])
def test_python_replaces_an_earlier_result_or_an_empty_file_and_nothing_else(tmp_path, method):
    write = getattr(audit_counts(GROUPS, metrics="tpr"), method)
    (path := tmp_path / "out").touch()
    assert write(path) == write(path) == path.read_text().removesuffix("\n" * (method == "to_json"))
    path.write_text('{"format": 1, "rows": []}')
    with pytest.raises(RealgapError, match="would be overwritten"):
        write(path)
    assert path.read_text() == '{"format": 1, "rows": []}'


def test_the_demo_leaves_a_table_of_the_users_alone(tmp_path):
    (own := tmp_path / "simulated-predictions.csv").write_text("outcome,region\n1,North\n")
    with pytest.raises(RealgapError, match="would be overwritten"):
        realgap.demo(tmp_path)
    assert list(tmp_path.iterdir()) == [own]


@pytest.mark.parametrize("format", THEIRS)
def test_an_export_neither_replaces_nor_removes_a_table_of_the_users(tmp_path, format):
    (own := tmp_path / f"calibration.{format}").write_text(THEIRS[format])
    with pytest.raises(RealgapError, match="would be overwritten"):
        cases.audit_of({"a": 900, "b": 500}).export_tables(tmp_path, format)
    assert list(tmp_path.iterdir()) == [own]
    audit_counts(GROUPS).export_tables(tmp_path, format)  # which has no calibration
    assert own.read_text() == THEIRS[format]


@pytest.mark.parametrize("format", THEIRS)
def test_an_export_replaces_and_removes_its_own_tables(tmp_path, format):
    cases.audit_of({"a": 900, "b": 500}).export_tables(tmp_path, format)
    unlabelled = realgap.audit(from_counts(**GROUPS), groups="group", prediction="flag")
    assert set(unlabelled.export_tables(tmp_path, format)) == set(tmp_path.iterdir())


def test_an_export_does_not_replace_a_picture_of_the_users(tmp_path):
    (own := tmp_path / "forest.svg").write_text("<svg/>")
    with pytest.raises(RealgapError, match="would be overwritten"):
        audit_counts(GROUPS, metrics="tpr").export_figures(tmp_path, "svg")
    assert (list(tmp_path.iterdir()), own.read_text()) == ([own], "<svg/>")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")
def test_latex_compiles_whatever_the_groups_are_called(tmp_path):
    names = [
        "≥65",
        "<65",
        "Español",
        "Việt",
        "Łódź",
        "«x»",
        "汉族",
        "Ελλάς",
        "😀",
        "18–24",
        "[a]",
        'a"b',
        *cases.HOSTILE,
    ]
    tables = audit_counts(dict.fromkeys(names, (20, 20, 20, 20)), metrics="tpr").export_tables(tmp_path, "tex")
    body = "".join(f"\\input{{{path.name}}}\\par" for path in tables)
    (tmp_path / "paper.tex").write_text(f"\\documentclass{{article}}\\begin{{document}}{body}\\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-500:]
    assert r"$\geq$65" in (tmp_path / "gaps.tex").read_text()


def test_an_output_that_the_user_has_added_to_is_theirs(tmp_path):
    result, page = audit_counts(GROUPS, metrics="tpr"), tmp_path / "report.html"
    page.write_text(result.to_html().replace("</main>", "<p>Signed off.</p></main>"))
    table = result.export_tables(tmp_path)[0]
    table.write_bytes(table.read_bytes() + b"Checked against the registry\n")
    for write in (lambda: result.to_html(page), lambda: result.export_tables(tmp_path)):
        with pytest.raises(RealgapError, match="would be overwritten"):
            write()


def test_markdown_replaces_neither_an_edited_copy_nor_a_page(tmp_path):
    result, path = audit_counts(GROUPS, metrics="tpr"), tmp_path / "report.md"
    ours = result.to_markdown()
    for theirs in (ours + "Signed off.\n", ours.replace("## Method", "## How"), "# Notes\n", result.to_html()):
        path.write_text(theirs)
        with pytest.raises(RealgapError, match="would be overwritten"):
            result.to_markdown(path)
        assert path.read_text() == theirs
