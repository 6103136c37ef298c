"""Run folders: resuming, refusing, failing and reading."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier

import realgap
from realgap import RealgapError
from realgap.data.fingerprint import fingerprint
from tests.helpers import codes
from tests.sweep import recipes
from tests.sweep.recipes import scores, stays, sweep

ROOT = Path(__file__).parents[2]


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs inherit it as ignored


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_a_run_is_private_and_holds_no_features_or_ids(tmp_path):
    sweep(tmp_path / "run")
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "run", *contents(tmp_path / "run"))} == {0}
    assert not any(word in content for content in contents(tmp_path).values() for word in (b"P12", b"Surgery"))
    rows = np.load(tmp_path / "run/rows.npz", allow_pickle=False)
    assert set(rows) == {"part", "label", "groups", "cluster"}
    manifest = json.loads((tmp_path / "run/realgap-run.json").read_text())
    assert manifest["format"] == 2
    assert sum(manifest["attributes"][0]["training_rows"]) == manifest["rows"]["train"] == 600 - len(rows["part"])
    assert "scikit-learn" in manifest["versions"][0]


def test_more_seeds_extend_a_run_and_fewer_lose_nothing(tmp_path):
    sweep(tmp_path / "a", recipes.noisy, 2)
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "a/seeds").iterdir()}
    assert np.array_equal(
        scores(sweep(tmp_path / "a", recipes.noisy, 4)), scores(sweep(tmp_path / "b", recipes.noisy, 4))
    )
    assert all(path.stat().st_mtime_ns == written for path, written in before.items())
    assert len(sweep(tmp_path / "a", recipes.noisy, 1).seeds) == 4


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_sweep_resumes_to_the_same_result(tmp_path, how):
    stays().write_csv(tmp_path / "t.csv")
    line = [sys.executable, "-m", "realgap", "sweep", tmp_path / "t.csv", "--out", tmp_path / "run", "--label", "died"]
    line += "--group sex --cluster patient_id --model tests.sweep.recipes:slow --seeds 10 --jobs 1".split()  # noqa: SIM905
    with subprocess.Popen(line, cwd=ROOT, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        while len(list(tmp_path.glob("run/seeds/*.npz"))) < 2:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(RealgapError, match="Another sweep is writing"):
            sweep(tmp_path / "run", recipes.slow, 10)
        process.send_signal(how)
        process.send_signal(signal.SIGCONT)
        assert "Traceback" not in process.stderr.read()
    assert "unfinished-run" in codes(realgap.audit(tmp_path / "run"))
    resumed = sweep(tmp_path / "run", recipes.slow, 10)
    assert np.array_equal(scores(resumed), scores(sweep(tmp_path / "whole", recipes.noisy, 10)))


@pytest.mark.parametrize("writes", range(5))
def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch, writes):
    allowed = iter(range(writes))

    def fsync(_):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(RealgapError, match="No space left"):
            sweep(tmp_path / "a", recipes.noisy)
    assert len(list(tmp_path.glob("a/seeds/*"))) == max(0, writes - 2)
    assert np.array_equal(scores(sweep(tmp_path / "a", recipes.noisy)), scores(sweep(tmp_path / "b", recipes.noisy)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"table": stays().with_columns(pl.col("age").fill_null(60))}, "other data"),
        ({"table": stays().with_columns(pl.col("ward").reverse())}, "other data"),
        ({"table": stays().with_columns(pl.col("died").reverse())}, "other data"),
        ({"threshold": 0.5}, r"other settings \(threshold\)"),
        ({"crossed": True}, "other settings"),
        ({"model": RandomForestClassifier(3, max_depth=2)}, "another recipe"),
    ],
)
def test_another_sweep_is_refused_and_changes_nothing(tmp_path, change, message):
    sweep(tmp_path, RandomForestClassifier(3))
    before = contents(tmp_path)
    with pytest.raises(RealgapError, match=message):
        sweep(tmp_path, **{"model": RandomForestClassifier(3), "seeds": 5} | change)
    assert contents(tmp_path) == before


def test_a_folder_that_is_no_run_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    for out in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(RealgapError, match="is not a run"):
            sweep(out)
    with pytest.raises(RealgapError, match="is not a run"):
        realgap.audit(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize(
    "edit", [("DEPTH = 3", "DEPTH = 4"), ("x + 1", "x + 2"), ("rate = 0.1", "rate = 0.2"), ("return 8", "return 9")]
)
def test_a_recipes_fingerprint_sees_what_it_refers_to(edit):
    source = """
DEPTH = 3
class Net:
    _rate = 0.1
    @property
    def size(self): return 8
    def forward(self, x): return x + 1
def helper(): return Net(), [DEPTH for _ in "ab"]
def recipe(a, b): return helper()
"""

    def of(text):
        exec(text, scope := {"__name__": "mine"})
        return fingerprint(scope["recipe"])

    assert of(source) == of("# a comment\n" + source) != of(source.replace(*edit))


def test_a_recipes_fingerprint_sees_what_it_imports_as_it_runs(tmp_path, monkeypatch):
    def recipe(a, b):
        from my_settings import C

        return C

    monkeypatch.syspath_prepend(tmp_path)
    prints = set()
    for c in (1, 2, 1):
        (tmp_path / "my_settings.py").write_text(f"C = {c}")
        prints.add(fingerprint(recipe))
    assert len(prints) == 2


def test_a_failed_seed_is_reported_without_its_data_and_tried_again(tmp_path, monkeypatch):
    run = sweep(tmp_path, recipes.sometimes_fails)
    assert run.seeds["seed"].to_list() == ["7336-235", "6637-905"]
    for shown in (str(run), str(realgap.audit(run))):
        assert '1 of 3 seeds gave no scores ("2575-5192"), the first with ValueError at recipes.py' in " ".join(
            shown.split()
        )
        assert "Jane" not in shown
    assert not any(b"Jane" in content for content in contents(tmp_path).values())
    with pytest.raises(ValueError, match="Jane"):
        sweep(tmp_path, recipes.sometimes_fails, debug=True)
    monkeypatch.setenv("MENDED", "1")
    assert codes(sweep(tmp_path, recipes.sometimes_fails)) == []


def test_a_broken_recipe_stops_early_and_can_be_replaced(tmp_path):
    with pytest.raises(RealgapError, match="Every seed tried has failed"):
        sweep(tmp_path, lambda a, b: 1 / 0, 100)
    assert len(list(tmp_path.glob("seeds/*"))) == 5
    assert codes(sweep(tmp_path, recipes.noisy)) == []


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("seeds/7336-235.npz", b"PK\x03\x04", "cannot be read"),
        ("rows.npz", b"", "cannot be read"),
        ("realgap-run.json", b"{", "damaged"),
        ("realgap-run.json", b'{"format": 1}', "damaged"),
        ("realgap-run.json", b'{"format": 2}', "damaged"),
        ("realgap-run.json", b'{"format": 3}', "newer realgap. This one reads formats up to 2"),
    ],
)
def test_a_damaged_run_gets_a_clear_error(tmp_path, file, content, message):
    sweep(tmp_path, recipes.noisy)
    (tmp_path / file).write_bytes(content)
    with pytest.raises(RealgapError, match=message):
        realgap.audit(tmp_path)


def test_the_command_line_from_sweep_to_one_deployed_seed(cli):
    stays().write_csv("t.csv")
    line = "sweep t.csv --label died --group sex --group age --bins age=65 --cluster patient_id --model forest"
    status, out, errors = cli(line + " --seeds 2 --jobs 1 --out run")
    assert status == 0
    assert "Features as categories (1): ward" in errors
    assert "2/2" in errors
    assert "realgap audit run" in out
    assert "2 seeds" in cli("audit run --intersect")[1]
    assert cli("audit run --only-seed 2575-5192 --group sex --json one.json")[0] == 0
    one = json.loads(Path("one.json").read_text())
    own = realgap.audit("run").by_seed.filter(seed="2575-5192", attribute="sex")["estimate"]
    assert [row["estimate"] for row in one["by_group"]] == pytest.approx(own.to_list())
    assert "one-seed" in [note["code"] for note in one["notes"]]
    for bad in ("--only-seed 9", "--label died", "--json run/realgap-run.json"):
        assert cli(f"audit run {bad}")[0] == 2
    shutil.rmtree("run")
    assert "no file or run" in cli("audit run")[2]


def test_no_output_overwrites_a_trained_seed(cli, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "stored/simulated-format-1", tmp_path / "run")
    assert "would be overwritten" in cli("audit run --json run/seeds/7336-235.npz")[2]
    assert cli("audit run --json run/audit.json")[0] == 0
