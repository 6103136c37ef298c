"""Runs that were made before the present rules for reading rows and features."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import realgap
from realgap import RealgapError
from realgap.runs.read import load_run
from tests.helpers import codes
from tests.stored import make
from tests.sweep import recipes
from tests.sweep.recipes import stays, sweep

RUN = Path(__file__).parent / "simulated-format-1"


def edit(folder, change):
    manifest = json.loads((folder / "realgap-run.json").read_text())
    change(manifest)
    (folder / "realgap-run.json").write_text(json.dumps(manifest))
    return folder


def as_mimic(folder, release="MIMIC-IV", task="ihm", **more):
    def change(manifest):
        manifest.update(task=task, **more)
        manifest["settings"]["release"] = release

    return edit(shutil.copytree(RUN, folder), change)


def as_earlier(folder):
    return edit(folder, lambda manifest: manifest.pop("rules"))


def test_earlier_mimic_iv_mortality_says_so_wherever_it_is_opened(tmp_path):
    run = as_mimic(tmp_path / "run")
    for result in (realgap.audit(run), realgap.study(run), realgap.compare(run, run), realgap.remedy(run)):
        assert "must be run again" in " ".join(str(result).split())
    with pytest.raises(RealgapError, match="labels miss deaths"):
        sweep(run)


@pytest.mark.parametrize("other", [{"rules": 2}, {"release": "MIMIC-III"}, {"task": "shock"}])
def test_no_other_mimic_run_says_so(tmp_path, other):
    assert "missed-deaths" not in codes(load_run(as_mimic(tmp_path / "run", **other)))


def test_a_run_that_learnt_from_a_saved_index_says_so(tmp_path):
    run = edit(shutil.copytree(RUN, tmp_path / "run"), lambda m: m["settings"]["features"].append("__index_level_0__"))
    assert "learnt-from-index" in codes(load_run(run))


def test_a_word_for_unknown_is_no_reference(tmp_path):
    def rename(manifest):
        manifest["attributes"][0]["groups"][0] = "NA"  # the largest

    run = edit(shutil.copytree(RUN, tmp_path / "run"), rename)
    assert load_run(run).attributes[0].known == (False, True, False)
    assert realgap.audit(run).settings["references"] == {"region": "Süd"}


def test_the_stored_runs_table_is_read_and_split_as_it_was(tmp_path):
    table, design = make.format_1()
    sweep(tmp_path, recipes.noisy, 1, table, label="simulated", groups="region", **design)
    then, now = (json.loads((folder / "realgap-run.json").read_text()) for folder in (RUN, tmp_path))
    assert (now["settings"], now["fingerprints"]["data"]) == (then["settings"], then["fingerprints"]["data"])


def test_a_refusal_says_what_differs_and_how_to_go_on(tmp_path):
    table = stays().with_columns(day=pl.date(2023, 1, pl.col("source_id")))
    sweep(tmp_path / "a", recipes.noisy, 1, table, categorical="day")
    with pytest.raises(RealgapError, match=r'Then categories, and now numbers: "day".*another out='):
        sweep(as_earlier(tmp_path / "a"), recipes.noisy, 2, table)

    sweep(tmp_path / "b", recipes.noisy, 1, cluster=False)
    with pytest.raises(RealgapError, match=r'split differently.*same "patient_id".*cluster=False'):
        sweep(as_earlier(tmp_path / "b"), recipes.noisy, 2)
    assert len(sweep(tmp_path / "b", recipes.noisy, 2, cluster=False).seeds) == 2


def test_another_file_with_the_manifests_name_is_not_replaced(tmp_path):
    (tmp_path / "realgap-run.json").write_text('{"format": 1, "kind": "audit"}')
    (tmp_path / "rows.npz").write_text("mine")
    with pytest.raises(RealgapError, match="damaged"):
        sweep(tmp_path)
    assert sorted(path.stat().st_size for path in tmp_path.iterdir()) == [4, 30]
