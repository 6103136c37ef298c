"""A run that a release wrote opens, whole, in every later one."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import realgap
from realgap.runs.read import load_run
from tests.helpers import codes
from tests.stored import make

RUN = Path(__file__).parent / "simulated-format-1"


def test_a_run_of_format_1_gives_the_same_audit():
    result, stored = realgap.audit(RUN), pl.read_csv(RUN.with_suffix(".csv"))
    found, limits = result.gaps.select(stored.columns), ["conf_low", "conf_high"]
    assert_frame_equal(found.drop(limits), stored.drop(limits), abs_tol=1e-9)
    # The stored limits are those of the release that wrote the run. Today's are held in tests/frozen, on this run too.
    assert_frame_equal(found.select(limits), stored.select(limits), abs_tol=0.1)
    assert [result.settings[name] for name in ("n_seeds", "clustered", "weighted")] == [4, True, True]
    assert "seeds-crashed" in codes(result)


def test_its_validation_rows_open_too():
    assert realgap.study(RUN).by_seed["validation_auc"].count() == 4
    assert realgap.compare(RUN, RUN).changes["estimate"].abs().max() == 0


def contents(folder):
    return {path.name: path.read_bytes() for path in (folder / "seeds").glob("*.npz")}


def manifest(folder):
    return json.loads((folder / "realgap-run.json").read_text())


def resume(folder, table, design, seeds):
    recipe = {"label": "simulated", "groups": "region", "model": "forest", "debug": True, "progress": False}
    return realgap.sweep(table, **design, **recipe, seeds=seeds, out=folder)


def test_an_unfinished_run_of_format_1_resumes_and_stays_of_format_1(tmp_path):
    folder = shutil.copytree(RUN, tmp_path / "run")
    # The fingerprint of its own function holds under one version of Python only, so a built-in model takes its place.
    stored, forest = manifest(folder), manifest(RUN.with_name("simulated-format-2-binary"))
    stored["settings"]["model"], stored["fingerprints"]["recipe"] = "forest", forest["fingerprints"]["recipe"]
    (folder / "realgap-run.json").write_text(json.dumps(stored))
    before = load_run(folder)

    assert len(resume(folder, *make.format_1(), seeds=5).seeds) == 5
    assert manifest(folder)["format"] == 1
    assert contents(RUN).items() < contents(folder).items()
    after = load_run(folder)
    for name in ("label", "cluster", "weight"):
        assert getattr(after, name).tolist() == getattr(before, name).tolist()


@pytest.mark.parametrize("outcome", ["binary", "multiclass", "continuous"])
def test_a_run_of_format_2_gives_the_same_audit_and_is_known_again(outcome, tmp_path):
    run = RUN.with_name(f"simulated-format-2-{outcome}")
    result, stored = realgap.audit(run), pl.read_csv(run.with_suffix(".csv")).select("group", "metric", "estimate")
    assert_frame_equal(
        result.gaps.join(stored, ["group", "metric"], "semi").select(stored.columns), stored, abs_tol=1e-9
    )
    assert result.settings["outcome"] == outcome
    assert result.settings["classes"] == (["low", "mid", "über"] if outcome == "multiclass" else None)
    assert load_run(run).validation.scores.shape == (2, manifest(run)["rows"]["validation"])

    folder = shutil.copytree(run, tmp_path / "run")
    resume(folder, *make.format_2(outcome), seeds=2)
    assert (contents(folder), manifest(folder)["fingerprints"]) == (contents(run), manifest(run)["fingerprints"])
