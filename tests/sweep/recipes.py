"""A small simulated table, and recipes that other processes can import."""

import ctypes
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import ExtraTreesClassifier

import realgap
from realgap.runs.read import load_run


def stays(n=600, state=0):
    rng = np.random.default_rng(state)
    age, ward = rng.normal(60, 15, n).round(), rng.choice(["icu", "Surgery", "medicine"], n)
    patient = rng.integers(0, n // 2, n)
    return pl.DataFrame(
        {
            "stay_id": np.arange(n) + 7_000_000,
            "patient_id": [f"P{number}" for number in patient],
            "sex": np.array(["F", "M"])[patient % 2],
            "age": pl.Series(np.where(rng.random(n) < 0.05, np.nan, age), nan_to_null=True),
            "ward": ward,
            "source_id": rng.integers(1, 5, n),
            "died": 1 * (rng.logistic(size=n) + (age - 60) / 6 + 2 * (ward == "icu") > 1.5),
        }
    )


def sweep(out, model="forest", seeds=3, table=None, **options):
    jobs = None if "scheduler" in options else 1
    options = {"label": "died", "groups": "sex", "cluster": "patient_id", "jobs": jobs, "progress": False} | options
    return realgap.sweep(stays() if table is None else table, model=model, seeds=seeds, out=out, **options)


def scores(run):
    return load_run(run).scores


def trees(shuffle_seed, init_seed):
    return ExtraTreesClassifier(5)


def noisy(shuffle_seed, init_seed, data):
    """Scores that depend on both seeds and on the order of the training rows."""
    rng = np.random.default_rng([init_seed, *data.train.label[:20]])
    return [part.matrix[:, 0] + rng.normal(size=len(part)) for part in (data.validation, data.test)]


def slow(shuffle_seed, init_seed, data):
    time.sleep(0.15)
    return noisy(shuffle_seed, init_seed, data)


def kills_a_worker(shuffle_seed, init_seed, data):
    """The Dask worker that first gets the third pair dies on the spot."""
    mark = os.environ.get("DEATH_MARK")
    if mark and init_seed == 905 and not Path(mark).exists():
        Path(mark).touch()
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(60)
    return slow(shuffle_seed, init_seed, data)


def sometimes_fails(shuffle_seed, init_seed, data):
    if init_seed == 5192 and not os.environ.get("MENDED"):
        raise ValueError("could not convert 'Jane Roe'")
    return noisy(shuffle_seed, init_seed, data)


def hangs(shuffle_seed, init_seed, data):
    """Starts a process of its own, and then holds the GIL for minutes."""
    subprocess.Popen(["sleep", "300"])
    Path(os.environ["MARKS"], f"{init_seed}.started").touch()
    ctypes.PyDLL(None).sleep(300)


def crashes(shuffle_seed, init_seed, data):
    return ctypes.string_at(0) if init_seed == 905 else noisy(shuffle_seed, init_seed, data)
