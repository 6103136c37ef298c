"""A training that dies takes nothing else along, and a sweep that dies leaves nothing behind."""

import ctypes
import importlib
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import sklearn
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from realgap import RealgapError
from realgap.runs.layout import Pair
from realgap.training.settings import WorkerSettings, seed_pairs
from realgap.training.work import Outcome, Training, Work
from realgap.training.workers.dispatch import _without_crashes, outcomes
from realgap.training.workers.pool import Crash, on_cores
from tests.helpers import codes
from tests.sweep import recipes
from tests.sweep.recipes import scores, stays, sweep

ROOT = Path(__file__).parents[2]
SECOND = "2575-5192"


def dying(death):
    def train(shuffle_seed, init_seed, data):
        if init_seed == 5192:
            death()
        return recipes.slow(shuffle_seed, init_seed, data)

    return train


@pytest.mark.parametrize(
    ("death", "jobs", "cause"),
    [
        (lambda: ctypes.string_at(0), 2, "Segmentation fault"),
        (os.abort, 1, "Abort"),
        (lambda: os._exit(0), 1, "exiting with status 0"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), 2, "lack of memory"),
        (lambda: sys.exit(0), 1, "SystemExit"),
    ],
)
def test_a_seed_that_dies_has_failed_and_the_rest_finish(tmp_path, death, jobs, cause):
    run = sweep(tmp_path / "run", dying(death), 4, jobs=jobs)
    assert [path.name for path in tmp_path.glob("run/seeds/*.txt")] == [f"{SECOND}.failed.txt"]
    assert codes(run) == ["seeds-crashed"]
    assert cause in run.notes[0].message
    assert np.array_equal(scores(run), scores(sweep(tmp_path / "whole", recipes.noisy, 4))[[0, 2, 3]])


def test_a_single_fit_that_dies_is_a_clear_error():
    work = Work(lambda unit: os.abort(), [[Training(0, pair)] for pair in seed_pairs(2)], 1, seedless=True)
    assert ["Abort" in outcome.failure for outcome in outcomes(work, WorkerSettings())] == [True, True]


def test_a_seed_that_is_killed_only_beside_others_finishes(tmp_path):
    def job(item):
        """Whoever is second to arrive is killed, and the first waits for that."""
        try:
            (tmp_path / "busy").touch(exist_ok=False)
        except FileExistsError:
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        while not (tmp_path / "killed").exists():
            time.sleep(0.01)
        (tmp_path / "busy").unlink()
        return [item]

    assert sorted(on_cores(job, ["a", "b"], 2)) == ["a", "b"]


def test_large_arrays_reach_the_workers_whole():
    first, second = np.arange(300_001.0), np.arange(2**21, dtype=np.uint8)
    found = on_cores(lambda item: [(first.sum(), second[item])], [77], 1)
    assert list(found) == [(300_000 * 300_001 / 2, 77)]


def test_only_the_head_that_crashes_alone_has_failed():
    heads = [Training(0, pair) for pair in seed_pairs(9)]

    def run(units):
        for unit in units:
            for head in unit:
                if head.pair.init == 905:
                    yield Crash(unit, "a crash")
                    break
                yield Outcome(head)

    found = list(_without_crashes([heads[:6], heads[6:]], run))
    assert sorted(outcome.training.pair for outcome in found) == sorted(seed_pairs(9))
    assert [outcome.training.pair for outcome in found if outcome.failure] == [Pair(6637, 905)]


def test_a_model_that_cannot_be_pickled_trains_here_with_one_job(tmp_path):
    lock = threading.Lock()

    def train(shuffle_seed, init_seed, data):
        with lock:
            return sys.exit(0) if init_seed == 5192 else recipes.noisy(shuffle_seed, init_seed, data)

    assert len(sweep(tmp_path / "a", train).seeds) == 2
    with pytest.raises(RealgapError, match="Use jobs=1"):
        sweep(tmp_path / "b", train, jobs=2)


def test_a_worker_runs_the_users_module_as_it_now_is(tmp_path, monkeypatch):
    source = (
        "LEVEL = 1\ndef train(a, b, data):\n    return [[LEVEL + 10] * len(p) for p in (data.validation, data.test)]"
    )
    (tmp_path / "edited_model.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("edited_model")
    found = [scores(sweep(tmp_path / "a", module.train)).max()]
    module.LEVEL = 2
    found.append(scores(sweep(tmp_path / "b", module.train)).max())
    (tmp_path / "edited_model.py").write_text(source.replace("10", "100"))
    found.append(scores(sweep(tmp_path / "c", importlib.reload(module).train)).max())
    del sys.modules["edited_model"]
    assert found == [11, 12, 101]


def test_a_worker_has_the_users_scikit_learn_settings(tmp_path):
    by_name = FunctionTransformer(lambda frame: frame[["source_id"]])
    model = make_pipeline(StandardScaler(), by_name, RandomForestClassifier(2))
    with sklearn.config_context(transform_output="pandas"):
        assert codes(sweep(tmp_path, model, table=stays().to_pandas(), features="source_id")) == []


def test_a_module_that_exits_as_it_is_imported_is_an_error(cli):
    stays().write_csv("t.csv")
    Path("quits.py").write_text("import sys; sys.exit(0)")
    status, _, errors = cli("sweep t.csv --label died --group sex --model quits:train --seeds 2 --out run")
    assert (status, "SystemExit" in errors) == (2, True)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_sweep_that_is_killed_leaves_no_process_and_no_copy_of_the_data(tmp_path, how):
    stays(80_000).write_csv(tmp_path / "t.csv")
    (temporary := tmp_path / "temporary").mkdir()
    line = [sys.executable, "-m", "realgap", "sweep", tmp_path / "t.csv", "--out", tmp_path / "run", "--label", "died"]
    line += "--group sex --cluster patient_id --model tests.sweep.recipes:hangs --seeds 4 --jobs 2".split()  # noqa: SIM905
    env = os.environ | {"TMPDIR": str(temporary), "JOBLIB_TEMP_FOLDER": str(temporary), "MARKS": str(tmp_path)}
    with subprocess.Popen(line, cwd=ROOT, env=env, stderr=subprocess.DEVNULL) as process:
        while len(list(tmp_path.glob("*.started"))) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)

    def alive():
        return [each for each in family if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]

    deadline = time.monotonic() + 10
    while time.monotonic() < deadline and alive():
        time.sleep(0.05)
    left = alive()
    for each in left:
        each.kill()
    assert (left, list(temporary.iterdir())) == ([], [])
