"""Comparing tables and runs, and remedying a run."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import realgap
from realgap.analysis.remedy.fixes import REMEDIES, Fitter
from realgap.runs.read import load_run
from tests.helpers import codes, one

N = 20_000


def people(n=N):
    """The feature `biased` runs low for the group b, and `fair` does not."""
    rng = np.random.default_rng(0)
    label, group = rng.random(n) < 0.4, rng.choice(["a", "b", "<i>c"], n, p=[0.6, 0.399, 0.001])
    fair = 1.5 * label + rng.normal(size=n)
    return pl.DataFrame(
        {"y": label, "g": group, "sex": rng.choice(["F", "M"], n), "fair": fair, "biased": fair - (group == "b")}
    )


def noisy(shuffle_seed, init_seed, data):
    rng = np.random.default_rng(init_seed)
    return [part.matrix[:, 0] + rng.normal(0, 0.6, len(part)) for part in (data.validation, data.test)]


def sweep(out, feature, table=None, **options):
    options = {"groups": ["g", "sex"], "seeds": 10, "jobs": 1, "progress": False} | options
    return realgap.sweep(
        people() if table is None else table, label="y", features=feature, model=noisy, out=out, **options
    )


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return [sweep(tmp_path_factory.mktemp(feature), feature) for feature in ("biased", "fair")]


def test_two_runs_through_the_command_line(cli, runs):
    biased, fair = (run.path for run in runs)
    status, output, _ = cli(f"compare {biased} {fair} --metric tpr --fail-on widened --json out.json --html out.html")
    assert status == 0
    assert output.startswith("Of 3 gaps between these sets of seeds, 1 narrowed and none widened.")
    assert max(map(len, output.splitlines())) <= 100
    result = json.loads(Path("out.json").read_text())
    assert {(row["group"], row["metric"]): row["verdict"] for row in result["changes"]}["b", "tpr"] == "narrowed"
    assert "two-models" not in str(result["notes"])
    page = Path("out.html").read_text()
    assert "1 group of under 11 rows was withheld" in page
    assert "i&gt;c" not in page
    assert cli(f"compare {fair} {biased} --fail-on widened --figures figures --tables tables")[0] == 3
    assert {path.stem for path in Path("figures").iterdir()} == {"gap_changes", "before_and_after", "group_changes"}


def test_a_table_with_one_seed_a_side_speaks_of_models(cli):
    people().with_columns(decided=pl.col("fair") >= 0.7).write_csv("people.csv")
    line = "compare people.csv --label y --group g --baseline biased"
    status, output, _ = cli(f"{line} --candidate decided --threshold 0.7")
    assert status == 0
    assert "nothing is shown about the recipes" in " ".join(output.split())
    assert "AUC" not in output.partition("NOTES")[0]
    assert "Give the scores a --threshold" in cli(f"{line} --candidate decided")[2]
    assert "would check nothing" in cli(f"{line} --candidate fair --threshold 99 --fail-on widened")[2]


@pytest.mark.parametrize(
    ("flag_is", "loser", "said"),
    [
        ("benefit", "a", "a, the better off, loses (more true cases missed)"),
        ("harm", None, "the model got worse for a (more true cases missed)"),
        (None, None, "the model got worse for a (more true cases missed)"),
    ],
)
def test_levelling_down_is_said_where_the_errors_hurt(flag_is, loser, said):
    table = people().with_columns(spoilt=pl.col("biased") - (pl.col("g") == "a"))
    result = realgap.compare(
        table,
        label="y",
        groups="g",
        baseline="biased",
        candidate="spoilt",
        threshold=0.5,
        metrics="fnr",
        flag_is=flag_is,
    )
    assert [one(result.changes, group="b")[column] for column in ("degraded", "levelled_down")] == ["a", loser]
    assert one(result.by_group, group="a")["verdict"] == "worse"
    assert all(said in text for text in (str(result), result.to_markdown()))


def test_other_rows_are_refused(runs, tmp_path):
    ordered = people(2000).sort("y", "g", "sex")
    for before, after, cause in (
        (runs[0], sweep(tmp_path / "fewer", "fair", people(2000), seeds=1), "they have 4,00"),
        (runs[0], sweep(tmp_path / "weighted", "fair", weight=np.arange(N) + 1, seeds=1), "weights differ"),
        (
            *(
                sweep(
                    tmp_path / f"{n}",
                    "fair",
                    ordered,
                    split=np.where(np.arange(2000) % 5 == n, "test", "train"),
                    seeds=1,
                )
                for n in (0, 1)
            ),
            "different rows",
        ),
    ):
        with pytest.raises(realgap.RealgapError, match=f"not scored on the same rows: .*{cause}"):
            realgap.compare(before, after)
    holed = ordered.with_columns(
        pl.when(pl.row_index() != n).then(name).alias(name) for n, name in enumerate(["fair", "biased"])
    )
    with pytest.raises(realgap.RealgapError, match="not scored on the same rows"):
        realgap.compare(holed, label="y", groups="sex", baseline="biased", candidate="fair")


def test_sides_that_share_a_column_are_refused():
    table = people().with_columns(seed_1="fair", seed_2=pl.col("fair") + 0.01)
    with pytest.raises(realgap.RealgapError, match="both take"):
        realgap.compare(table, label="y", groups="g", baseline="seed_1", candidate="seed_*")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare people.csv --label y --group g --baseline fair", "Give two runs, or one table"),
        ("compare people.csv people.csv", "people.csv is not a run"),
        ("compare people.csv --label y --group g --baseline fair --candidate fair --candidate biased", "never pooled"),
        ("compare people.csv --label y --group g --baseline fair --candidate biased --fail-on gap", "Choose from"),
        ("compare people.csv --label y --group g --baseline fair --candidate fair --candidate-threshold 2", "too"),
        ("remedy people.csv", "Name a folder"),
    ],
)
def test_slips_get_a_message(cli, line, message):
    people(300).write_csv("people.csv")
    status, _, errors = cli(line)
    assert (status, message in errors) == (2, True)


@pytest.fixture(scope="module")
def remedies(runs):
    return realgap.remedy(runs[0], flag_is="benefit")


@pytest.mark.parametrize("metric", ["tpr", "fpr", "selection_rate"])
def test_a_threshold_for_each_group_closes_its_gap(remedies, metric):
    row = one(remedies.changes, remedy=f"equal-{metric.replace('_', '-')}", group="b", metric=metric)
    assert row["verdict"] == "narrowed"
    assert row["candidate_gap_low"] < 0 < row["candidate_gap_high"]


def test_the_other_remedies_do_what_they_claim(remedies):
    assert one(remedies.overall, remedy="ensemble", metric="accuracy")["estimate"] > 0.02
    assert one(remedies.changes, remedy="ensemble", group="b", metric="tpr")["verdict"] != "narrowed"
    calibration = realgap.audit(remedies.candidates["recalibration"]).calibration
    ratios = calibration.filter(pl.col("group").is_in(["a", "b"]), statistic="observed_over_expected")["estimate"]
    assert ratios.to_list() == pytest.approx([1, 1], abs=0.06)
    assert {"group-thresholds", "too-few-to-fit"} <= set(codes(remedies))
    assert all(part in str(remedies) for part in ("unlawful", "Who gains", "flagged more often", "Overall accuracy"))
    assert len(realgap.figures.gap_against_accuracy(remedies).axes) == 5


@pytest.mark.parametrize("remedy", REMEDIES)
def test_test_rows_choose_nothing(runs, remedy):
    """With other labels, and half of the other test rows' scores changed, a row's decision stays."""
    run, half = load_run(runs[0]), slice(0, 2000)
    spoilt = replace(run, label=~run.label, scores=np.hstack([run.scores[:, half], run.scores[:, 2000:] + 3]))
    first, second = (Fitter(each, run.validation, "g").apply(remedy) for each in (run, spoilt))
    assert np.array_equal(first.scores[:, half], second.scores[:, half])
    assert np.array_equal(first.thresholds, second.thresholds)


def test_remedies_through_the_command_line(cli, runs):
    status, output, _ = cli(f"remedy {runs[0].path} --by SEX --remedy equal_tpr --only-seed 7336-235 --html out.html")
    assert status == 0
    assert "none is shown to narrow a gap" in output
    assert "unlawful" in Path("out.html").read_text()
    assert "two or more seeds" in cli(f"remedy {runs[0].path} --remedy ensemble --only-seed 7336-235")[2]


def test_an_attribute_that_one_run_lacks_is_still_judged(tmp_path):
    split = np.array(["train", "validation", "test"])[np.arange(N) % 3]
    before, after = (
        sweep(tmp_path / "a", "fair", split=split),
        sweep(tmp_path / "b", "biased", split=split, groups="sex"),
    )
    assert not realgap.compare(before, after, metrics="tpr", fail_on="widened").gate.passed
    assert realgap.compare(after, before, groups="g").changes["attribute"].unique().to_list() == ["g"]


@pytest.mark.parametrize("bias", [0, 0.3])
def test_a_candidate_that_is_fair_only_on_average_is_no_fix(bias):
    table = people()
    x, b = table["fair"].to_numpy(), table["g"].to_numpy() == "b"
    noise = np.random.default_rng(0).normal(0, 0.1, (2, 200, N))
    baseline, candidate = x - bias * b + noise[0], x + np.resize([0.45, -0.45], (200, 1)) * b + noise[1]
    result = realgap.compare(
        table, label="y", groups="g", baseline=baseline, candidate=candidate, threshold=0.7, metrics="tpr"
    )
    assert one(result.changes, group="b")["verdict"] == "inconclusive"
    assert "unsteady-candidate" in codes(result)


def test_no_exported_figure_gives_a_rounded_count_back(runs, tmp_path):
    """A default tolerance is a fifth of a rate, whose digits would give its denominator."""
    realgap.compare(*runs).export_tables(tmp_path)
    rounded = pl.read_csv(tmp_path / "by_group.csv").filter(pl.col("n").str.starts_with("~"), metric="accuracy")
    assert (rounded["tolerance"].round(5) - rounded["tolerance"]).abs().max() < 1e-12


def test_scores_too_coarse_to_remedy(tmp_path):
    def swept(name, coarse):
        def model(shuffle_seed, init_seed, data):
            return [coarse(part.matrix[:, 0]) for part in (data.validation, data.test)]

        options = {"features": "biased", "seeds": 1, "jobs": 1, "progress": False}
        return realgap.sweep(people(), label="y", groups="g", model=model, out=tmp_path / name, **options)

    with pytest.raises(realgap.RealgapError, match="all 0 or 1"):
        realgap.remedy(swept("decisions", lambda x: x > 0))
    assert "target-missed" in codes(realgap.remedy(swept("signs", np.sign), remedies="equal-tpr"))
