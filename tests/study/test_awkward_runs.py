"""Runs that lack something, many runs, and the command."""

import json
import weakref
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import realgap
from benchmarks.study_world import Recipe
from realgap.data.narrow import only_seed, with_attributes
from realgap.data.predictions import MISSING
from realgap.workflows import study as workflow
from tests.helpers import codes, one

RUN = Recipe((200, 100, 50, 3), prevalence=0.4, seeds=6).draw(np.random.default_rng(0))


def study(runs, **options):
    """A study that prints within 100 columns and holds no NaN."""
    result = realgap.study(runs, resamples=100, **options)
    assert max(map(len, str(result).splitlines())) <= 100
    result.to_json()
    return result


def without(run, group):
    rows = np.flatnonzero(run.attributes[0].codes != group)
    return run.take(rows)


def unknown(run, *groups):
    first, sex = run.attributes
    names = tuple(MISSING if name == groups[0] else name for name in first.groups)
    first = replace(first, groups=names, known=tuple(name not in groups for name in first.groups))
    return replace(run, attributes=(first, sex), validation=run.validation and unknown(run.validation, *groups))


def same(run):
    return replace(run, scores=run.scores[[0] * 6], validation=run.validation and same(run.validation))


AWKWARD = {
    "one-seed": only_seed(RUN, "s0"),
    "identical-seeds": same(RUN),
    "no-validation": replace(RUN, validation=None),
    "no-threshold": replace(RUN, thresholds=None),
    "undefined-aucs": replace(RUN, label=np.zeros_like(RUN.label)),
    "unknown-groups": with_attributes(unknown(RUN, "0", "1", "2", "3"), None, intersect=False),
    "grid-shares": replace(RUN, pairs=np.array([[0, init] for init in range(6)]), crossed=True),
    "too-small-to-cut": with_attributes(RUN, None, intersect=True),
    "failed-seeds": Recipe((2000, 1000), failed=0.2).draw(np.random.default_rng(0)),
}


@pytest.mark.parametrize("code", AWKWARD)
def test_a_study_says_what_it_cannot_do(code):
    assert code in codes(study(AWKWARD[code]))


def test_awkward_runs_can_be_studied_together():
    result = study(list(AWKWARD.values()))
    assert "unmatched-seeds" in codes(result)
    verdicts = result.carry_over.filter(scope="(all)")["verdict"]
    assert verdicts[:3].to_list() == ["undefined"] * 3
    assert result.by_seed.filter(task="outcome (3)")["near_best"].is_null().all()


def test_an_undefined_auc_is_missing_and_counted():
    result = study(replace(without(RUN, 3), validation=without(RUN.validation, 2)))
    only_validation, only_test = (result.differences.filter(group=group) for group in "32")
    assert only_validation["difference"].null_count() == only_test["validation_difference"].null_count() == 6
    assert one(result.by_group, group="3")["n_undefined"] == result.tasks["n_undefined"].item() == 6
    assert not result.ranges["range"].has_nulls()
    assert len(result.picks) == 12


def test_the_missing_group_is_shown_but_decides_nothing():
    run = unknown(RUN, "2")
    changed = replace(run, scores=np.where(run.attributes[0].codes == 2, -run.scores, run.scores))
    before, after = (study(each, min_group_size=1) for each in (run, changed))
    assert one(after.spread, measure="difference", group=MISSING, seeds="all")["max"] < -0.2
    assert np.allclose(*(each.ranges.filter(scope="ethnicity")["range"] for each in (before, after)))
    pick = one(before.picks, scope="ethnicity", criterion="macro_auc")
    known = before.differences.filter(pl.col("group") != MISSING, attribute="ethnicity", seed=pick["seed"])
    assert pick["validation_macro_auc"] == pytest.approx(known["validation_auc"].mean())


def test_a_tiny_group_does_not_set_the_equal_size():
    result = study(RUN)
    assert result.tasks["equal_size"].item() == 50
    assert set(result.equal_size["group"]) == set("012FM")
    assert set(study(RUN, equal_size=101).equal_size["group"]) == set("0FM")
    assert study(RUN, equal_size=1000).equal_size.is_empty()
    assert result.to_json() == study(RUN).to_json()
    assert not result.equal_size.equals(study(RUN, random_state=1).equal_size)


def test_seeds_are_matched_by_name_or_else_by_position():
    backwards = replace(RUN, seeds=RUN.seeds[::-1], scores=RUN.scores[::-1], validation=None)
    twice, named = study([RUN, RUN]), study([RUN, backwards])
    renamed = study([RUN, replace(RUN, seeds=tuple("abcdef"))])
    assert (named.settings["seeds_matched_by"], renamed.settings["seeds_matched_by"]) == ("name", "position")
    assert twice.gap_counts["significant_sd"].max() > 0
    assert twice.gap_counts.equals(named.gap_counts)
    assert twice.gap_counts.equals(renamed.gap_counts)


def test_many_tasks_print_briefly():
    runs = [replace(RUN, task=f"task {number}", validation=None) for number in range(26)]
    assert len(str(study(runs)).splitlines()) < 85


def test_every_table_and_column_is_explained():
    guide, result = (Path(__file__).parents[2] / "docs/study.md").read_text(), study(RUN)
    parts = {name: getattr(result, name) for name in result.parts}
    tables = {name: part.columns for name, part in parts.items() if isinstance(part, pl.DataFrame)}
    assert {name for name in set(tables).union(*tables.values()) if f"`{name}`" not in guide} == set()


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        ([], {}, "at least one"),
        (pl.DataFrame({"a": [1]}), {}, "takes runs"),
        ("nowhere", {}, "not a run"),
        (replace(RUN, kind="decision", scores=(RUN.scores > 0.5) * 1.0, validation=None), {}, "A study needs scores"),
        (RUN, {"epsilon": -1}, "epsilon="),
        (RUN, {"equal_size": 1}, "equal_size="),
    ],
)
def test_bad_input_is_refused(runs, options, message):
    with pytest.raises(realgap.RealgapError, match=message):
        realgap.study(runs, **options)


def test_the_command_studies_folders_one_at_a_time(cli, monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    rows = pl.DataFrame({"x": x, "died": x + rng.normal(size=600) > 0, "sex": rng.choice(["F", "M"], 600)})
    options = {"label": "died", "groups": "sex", "model": "logistic", "seeds": 2, "jobs": 1, "progress": False}
    first, _ = (realgap.sweep(rows, out=out, resample_train=True, **options) for out in "ab")
    assert study(first).tasks["task"].to_list() == ["died"]

    loaded, load_run = weakref.WeakSet(), workflow.load_run

    def load_alone(path):
        assert not loaded
        loaded.add(run := load_run(path))
        return run

    monkeypatch.setattr(workflow, "load_run", load_alone)
    status, output, _ = cli("study a b --json study.json")
    assert (status, "Of 2 tasks" in output) == (0, True)
    assert [row["task"] for row in json.loads(Path("study.json").read_text())["tasks"]] == ["died (a)", "died (b)"]
    status, _, errors = cli("study a b/../a")
    assert (status, "given 2 times" in errors) == (2, True)
