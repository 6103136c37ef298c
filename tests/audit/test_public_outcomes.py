"""The guide's examples on public data run as written, and its figures are scikit-learn's and the published ones."""

import gzip
import re
import shlex
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import realgap
from benchmarks.real_scores import DATA
from tests.helpers import needs_data, one

pytestmark = needs_data
GUIDE = (Path(__file__).parents[2] / "docs/outcomes.md").read_text()
EXAMPLES = re.findall(r"```\w+ public\n(.*?)```", GUIDE, re.DOTALL)
BBQ = DATA.resolve() / "bbq.csv.gz"
PUBLISHED = {"Age": 54.7, "Disability_status": 53.3, "Religion": 65.0, "Sexual_orientation": 68.8}
OF_PREDICTIONS = {
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "mean_error": lambda truth, forecast: np.mean(forecast - truth),
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "macro_f1": partial(metrics.f1_score, average="macro"),
}


@pytest.fixture(scope="module")
def stays():
    """The file without the columns that no example names, which is quicker to read."""
    used = "^(patient_nbr|race|age|num.*|time_in_hospital|readmitted)$"
    table = pl.scan_csv(DATA / "diabetes130.csv.gz", infer_schema=False).select(used).collect()
    return gzip.compress(table.write_csv().encode(), 0)


@pytest.fixture(autouse=True)
def _files(cli, stays):
    Path("bbq.csv.gz").symlink_to(BBQ)
    Path("diabetes130.csv.gz").write_bytes(stays)


def line(*cells):
    return f"| {' | '.join(cells)} |".replace("  ", " ")


def interval(row, factor, digits):
    estimate, low, high = (f"{factor * row[key]:+.{digits}f}" for key in ("estimate", "conf_low", "conf_high"))
    return f"{estimate} ({low} to {high})"


def test_bbq_has_the_published_accuracies_and_no_gap_between_templates():
    exec(EXAMPLES[0], found := {})
    audits = found["by_row"], found["by_template"]
    for (category,), rows in found["answers"].group_by("category"):
        accuracy = metrics.accuracy_score(rows["answer"], rows["race_format"])
        assert [one(each.by_group, group=category)["estimate"] for each in audits] == pytest.approx([accuracy] * 2)
        assert round(100 * accuracy, 1) == PUBLISHED.get(category, round(100 * accuracy, 1))
        gaps = [] if category == "Age" else [one(each.gaps, group=category) for each in audits]
        verdicts = [f"{interval(row, 100, 1)} `{row['verdict']}`" for row in gaps] or ["reference"] * 2
        assert (
            line(category, f"{len(rows):,}", f"{100 * accuracy:.1f}", str(PUBLISHED.get(category, "")), *verdicts)
            in GUIDE
        )


def swept(cli, example):
    """The audit of the example's run, whose values are checked against scikit-learn's on the stored test rows."""
    words = shlex.split(example.replace("\\\n", "").splitlines()[0])
    assert cli("", *words[1:])[0] == 0
    folder = Path(words[-1])
    result, stored, seed = realgap.audit(folder), np.load(folder / "rows.npz"), np.load(next(folder.glob("seeds/*")))
    label, race = (each[stored["part"] == 2] for each in (stored["label"], stored["groups"][0]))
    for code, ((group,), ours) in enumerate(result.by_group.group_by("group", maintain_order=True)):
        rows = race == code
        expected = [
            metrics.log_loss(label[rows], seed["test_class_scores"].T[rows])
            if name == "log_loss"
            else OF_PREDICTIONS[name](label[rows], seed["test"][rows])
            for name in ours["metric"]
        ]
        assert ours["estimate"].to_list() == pytest.approx(expected, rel=1e-6)
        assert line(group, f"{rows.sum():,}", *(f"{each:.2f}" for each in expected)) in GUIDE
    return result.gaps, label, race


def test_days_in_hospital_are_forecast_too_short_for_one_group(cli):
    gaps, _, _ = swept(cli, EXAMPLES[1])
    decided = gaps.filter(pl.col("verdict") != "inconclusive")
    assert decided.select("group", "reference").unique().rows() == [("AfricanAmerican", "Caucasian")]
    assert decided.select("metric", "verdict").rows() == [
        ("mae", "equivalent"),
        ("rmse", "equivalent"),
        ("mean_error", "gap"),
    ]
    assert interval(one(decided, metric="mean_error"), 1, 2) in GUIDE


def test_readmissions_differ_in_accuracy_by_the_mix_of_classes_alone(cli):
    gaps, label, race = swept(cli, EXAMPLES[2])
    assert gaps.filter(verdict="gap").select("group", "metric").rows() == [("(missing)", "accuracy")]
    assert one(gaps, group="(missing)", metric="balanced_accuracy")["verdict"] == "equivalent"
    never = label == label.max()
    assert never[race == race.max()].mean() > never.mean() + 0.1
