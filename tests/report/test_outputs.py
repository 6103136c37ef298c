"""What is withheld, and the figures and tables as files."""

import csv
import re
from pathlib import Path

import matplotlib as mpl
import polars as pl
import pytest
from matplotlib.figure import Figure

import realgap
from realgap import RealgapError
from realgap.report.catalogue import FIGURES
from tests.helpers import audit_counts, from_counts
from tests.report import cases


def everything(result, folder, **options):
    """All the text that leaves the analyst's desk, less the figures' coordinates."""
    files = [*result.export_tables(folder, **options), *result.export_figures(folder, "svg", **options)]
    text = result.to_html(**options) + result.to_markdown(**options) + "".join(path.read_text() for path in files)
    return re.sub(r"<[a-z/][^>]*>", " ", text)


def test_a_small_group_is_withheld_and_cannot_be_had_by_subtraction(tmp_path):
    result = cases.audit_of({"Mainland": 1373, "Coast": 529, "Rockall": 7}, second=["x", "y"], reference="origin=rest")
    text = everything(result, tmp_path) + result._repr_html_()
    assert "1 group of under 11 rows was withheld" in text
    assert "Rockall" not in text
    printed = {
        size for size in ("1,909", "1,373", "529") if re.search(rf"(?<![\d.~]){size.replace(',', ',?')}\b", text)
    }
    assert 1 <= len(printed) <= 2
    assert "Rockall" in str(result)
    assert "Rockall" in result.to_json()
    assert "Rockall" in result.to_html(min_group_size=5)


def test_a_withheld_group_sets_no_standard_and_serves_as_no_reference(tmp_path):
    groups = {"large": (400, 100, 100, 400), "middle": (200, 40, 60, 200), "Rockall": (0, 40, 0, 20)}
    result = audit_counts(groups)
    assert result.impact["reference"][0] == "Rockall"
    text = everything(result, tmp_path, min_group_size=100)
    assert "Rockall" not in text
    assert re.search("real gaps? among what is withheld (is|are) not counted above", text)
    assert result.publish(100)["tradeoff"]["common_ppv"][0] == 0.8
    assert "Rockall" not in everything(audit_counts(groups, reference="group=Rockall"), tmp_path, min_group_size=100)


def test_small_counts_are_masked_with_what_would_give_them_back():
    groups = {"a": (400, 100, 100, 400), "few": (30, 12, 3, 4), "most": (2, 3, 20, 20), "none": (49, 0, 0, 0)}
    table = audit_counts(groups, metrics="tpr").publish()["by_group"]
    a, few, most, none = table.select("n", "n_positive", "tp", "fp", "reason").rows()
    assert (a, none) == (("1,000", "500", "400", "100", None), ("49", "0", "0", "0", "no positive cases"))
    assert (few[1:3], most[3]) == (("<11", "<11"), "<11")
    assert most[0].startswith("~") or most[1].startswith("~")  # or else they would give its 5 negatives


def test_calibration_does_not_give_a_masked_count_back(tmp_path):
    result = cases.audit_of({"a": 900, "few": 16})
    result.export_tables(tmp_path)
    assert pl.read_csv(tmp_path / "composition.csv")["n_positive"][1] == "<11"
    observed = pl.read_csv(tmp_path / "calibration.csv").filter(group="few", statistic="observed")["estimate"].item()
    assert observed is None or observed == round(observed, 1)


def test_every_figure_is_a_function_that_leaves_matplotlib_alone():
    result, before = cases.audit_of({"a": 900, "b": 500}, metrics=["tpr", "net_benefit"]), dict(mpl.rcParams)
    for panels in FIGURES["audit"]:
        figure = getattr(realgap.figures, panels.__name__)(result)
        assert isinstance(figure, Figure)
        assert all(ax.has_data() for ax in figure.axes)
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert dict(mpl.rcParams) == before
    with pytest.raises(RealgapError, match="several seeds"):
        realgap.figures.variance(cases.audit_of({"a": 900, "b": 500}, seeds=1))


def test_the_forest_draws_the_audits_own_numbers():
    result = cases.audit_of({"a": 900, "b": 500}, metrics="tpr")
    drawn = {round(x, 9) for line in realgap.figures.forest(result).axes[0].lines for x in line.get_xdata()}
    numbers = [*result.gaps.select("estimate", "conf_low", "conf_high").row(0), *result.by_seed["gap"].drop_nulls()]
    assert {round(100 * x, 9) for x in numbers} <= drawn


def test_exported_tables_keep_names_as_text(tmp_path):
    result = audit_counts(dict.fromkeys(["=1+1", "-2", "a|b", "50% & $x_1$", "<b>"], (20, 20, 20, 20)), metrics="tpr")
    for format in ("csv", "md", "tex"):
        result.export_tables(tmp_path, format)
    with (tmp_path / "by_group.csv").open(encoding="utf-8-sig") as file:
        assert {row["group"] for row in csv.DictReader(file)} == {"'=1+1", "'-2", "a|b", "50% & $x_1$", "<b>"}
    assert all(text in (tmp_path / "by_group.md").read_text() for text in (r"a\|b", r"\<b\>"))
    assert r"50\% \& \$x\_1\$" in (tmp_path / "by_group.tex").read_text()


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_the_command_line_writes_them_all(cli, format, start):
    from_counts(a=(90, 40, 30, 80), b=(70, 20, 50, 40)).write_csv("gaps.csv")
    line = "audit gaps.csv --label label --group group --prediction flag --metric tpr"
    assert cli(f"{line} --html r.html --context Triage --figures f --figure-format {format} --tables t")[0] == 0
    assert "Triage" in Path("r.html").read_text()
    assert Path(f"f/forest.{format}").read_bytes().startswith(start)
    assert Path("t/impact.csv").exists()
    for bad in (
        "--tables .",
        "--html gaps.csv",
        "--figures f --figure-format gif",
        "--context x",
        "--min-group-size 0",
    ):
        assert cli(f"{line} {bad}")[0] == 2
    assert Path("gaps.csv").read_text().startswith("group,label,flag")


def test_a_study_withholds_small_groups_too(tmp_path):
    study = cases.study_of(["one"])
    text = everything(study, tmp_path)
    assert "1 group of under 11 rows was withheld" in text
    assert "Rockall" not in text
    assert not re.search(r"(?<![\d.-])(2,?004|1,?373|529)\b", text)
    assert "Rockall" in str(study)
    with pytest.raises(RealgapError, match="min_group_size=100"):
        study.to_html(min_group_size=100)
    assert "Hills" not in cases.study_of(["one"], min_group_size=100).to_html()


def test_a_stricter_export_leaves_nothing_of_a_laxer_one(tmp_path):
    result = cases.audit_of({"Mainland": 900, "Rockall": 200})
    result.export_tables(tmp_path)
    result.export_tables(tmp_path, min_group_size=600)
    assert not any("Rockall" in path.read_text() for path in tmp_path.iterdir())
    assert "its reference is withheld" in result.to_html(min_group_size=600)


def test_no_step_of_a_published_curve_holds_a_handful_of_rows():
    curve = cases.audit_of({"a": 900, "b": 70}, seeds=1).publish()["curves"].filter(group="b", metric="selection_rate")
    steps = (pl.Series([1, *curve["estimate"], 0], dtype=float).diff().drop_nulls() * -70).round()
    assert len(curve) >= 2
    assert not steps.is_between(1, 10).any()


def test_a_group_whose_few_rows_were_all_left_out_is_not_named():
    groups = ["a", "b"] * 50 + ["Rockall"] * 4
    result = realgap.audit(label=[0, 0, 1, 1] * 25 + [None] * 4, groups=groups, score=list(range(104)))
    assert "Rockall" in str(result)
    assert "Rockall" not in result.to_html()


@pytest.mark.parametrize(("figures", "tables"), [("png", "csv"), ("svg", "md"), ("pdf", "tex")])
def test_an_export_removes_its_own_stale_files_and_no_others(tmp_path, figures, tables):
    data = {"label": [0, 0, 1, 1] * 30, "groups": ["a", "b"] * 60, "prediction": [0, 1, 1] * 40}
    (own := tmp_path / f"variance.{figures}").write_text("mine")
    (tmp_path / f"curves.{tables}").write_text("mine")
    result, written = realgap.audit(**data, metrics="tpr"), {}
    for size in (11, 1000):
        written[size] = result.export_figures(tmp_path, figures, min_group_size=size)
        written[size] += result.export_tables(tmp_path, tables, min_group_size=size)
    assert len(written[1000]) < len(written[11]) - 10
    assert set(tmp_path.iterdir()) == {own, tmp_path / f"curves.{tables}", *written[1000]}
