"""Time every command on small, usual and ten times larger simulated input: python -m benchmarks.scale [NAME ...]

Each cell is a whole command in a new process, with its peak memory. The last column leaves out start-up.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special

from benchmarks import mimic_world
from benchmarks.markdown import print_table
from benchmarks.timing import seconds
from realgap.datasets.acs.tasks import TASKS

AUDIT = "audit {} --label y --group race --group sex --score s[0-9]* --threshold 0.4"
COLUMNS = "--label y --group race --group sex"


def table(rows, seeds=1, groups=5, decimals=6):
    rng = np.random.default_rng(1)
    label, share = rng.random(rows) < 0.2, 1 / np.arange(1, groups + 1)
    scores = special.expit(1.3 * label - 1 + rng.normal(size=rows) + rng.normal(0, 0.4, (seeds, rows)))
    facts = {"y": label.astype(int), "race": rng.choice(groups, rows, p=share / share.sum())}
    facts |= {
        "sex": rng.integers(0, 2, rows),
        "patient": rng.integers(0, rows // 2, rows),
        "w": rng.lognormal(size=rows),
    }
    return pl.DataFrame(facts).hstack(pl.DataFrame(scores.round(decimals).T, [f"s{seed}" for seed in range(seeds)]))


def saved(frame, name="t.parquet"):
    kind = {"parquet": "parquet", "csv": "csv", "jsonl": "ndjson", "xlsx": "excel", "feather": "ipc"}[
        name.split(".")[1]
    ]
    getattr(frame, f"write_{kind}")(name, **{"compression": "gzip"} if name.endswith(".gz") else {})
    return name


def long_form(rows):
    wide = table(rows, 20).with_row_index("row")
    long = wide.unpivot(pl.col(r"^s\d+$"), index=["row", "y", "race", "sex"], variable_name="run", value_name="s99")
    return AUDIT.format(saved(long, "t.csv")) + " --seed run --row-id row"


def noisy(shuffle_seed, init_seed, data):
    rng = np.random.default_rng(init_seed)
    return [special.expit(p.matrix[:, 0] + rng.normal(0, 0.4, len(p))) for p in (data.validation, data.test)]


def sweep(rows, model="boosting"):
    return f"sweep {saved(table(rows, 10))} {COLUMNS} --feature s[0-9] --model {model} --seeds 20 --out run"


def of_a_run(verb):
    def line(test_rows):
        measure(sweep(5 * test_rows, "benchmarks.scale:noisy"))
        return f"{verb} run"

    return line


def text(rows):
    np.save("v.npy", np.random.default_rng(0).standard_normal((rows, 3, 384), np.float32))
    return f"text {saved(table(rows))} {COLUMNS} --embeddings v.npy --seeds 100 --epochs 20 --out run"


def acs(rows):
    rng, task = np.random.default_rng(0), TASKS["employment"]
    records = pl.DataFrame({name: rng.integers(1, 3, rows) for name in (*task.features, task.target)})
    return f"acs --file {saved(records, 't.csv')} --model logistic --out run"


def in_format(name):
    return lambda rows: AUDIT.format(saved(table(rows, 5), name))


ROWS, FEWER = (1_000, 100_000, 1_000_000), (1_000, 20_000, 200_000)
CASES = {
    "audit, rows": ((1_000, 500_000, 5_000_000), lambda n: AUDIT.format(saved(table(n)))),
    "audit, seeds × 5,000 rows": ((10, 500, 5_000), lambda k: AUDIT.format(saved(table(5000, k)))),
    "audit, intersections × 20 seeds × 100,000 rows": (
        (10, 90, 900),
        lambda n: AUDIT.format(saved(table(100_000, 20, n // 2))) + " --intersect",
    ),
    "audit, groups against the rest": (
        (5, 50, 500),
        lambda n: AUDIT.format(saved(table(100_000, 20, n))) + " --reference race=rest",
    ),
    "audit, rows × 20 seeds, clusters and weights": (
        ROWS,
        lambda n: AUDIT.format(saved(table(n, 20))) + " --cluster patient --weight w",
    ),
    "audit, rows × 20 seeds, 11 distinct scores": (ROWS, lambda n: AUDIT.format(saved(table(n, 20, decimals=1)))),
    "audit, rows × 20 seeds, long form": ((1_000, 50_000, 500_000), long_form),
    **{
        f"audit, rows × 5 seeds, {name[1:]}": (ROWS, in_format(name))
        for name in ("t.csv", "t.csv.gz", "t.jsonl", "t.feather")
    },
    "audit, rows × 5 seeds, .xlsx": (FEWER, in_format("t.xlsx")),
    "audit with JSON and a report, rows × 20 seeds": (
        FEWER,
        lambda n: AUDIT.format(saved(table(n, 20))) + " --json a.json --html a.html",
    ),
    "audit with JSON and a report, intersections": (
        (10, 40, 400),
        lambda n: AUDIT.format(saved(table(50_000, 10, n // 2))) + " --intersect --json a.json --html a.html",
    ),
    "compare, rows × 2 × 10 seeds": (
        ROWS,
        lambda n: f"compare {saved(table(n, 20))} {COLUMNS} --baseline s[0-9] --candidate s1? --threshold 0.4",
    ),
    "sweep, rows × 20 seeds of boosting": (FEWER, sweep),
    "study, test rows × 20 seeds": (FEWER, of_a_run("study")),
    "remedy, test rows × 20 seeds": (FEWER, of_a_run("remedy")),
    "text, rows × 3 chunks, 100 seeds, 20 epochs": ((1_000, 10_000, 100_000), text),
    "mimic --cohort-only, stays": (
        (500, 60_000, 600_000),
        lambda n: f"mimic {mimic_world.write_tables(Path('m'), n)} --task all --cohort-only",
    ),
    "acs with logistic, rows": (ROWS, acs),
    "plan, tests": ((1, 100, 1_000), lambda n: f"plan --gap 0.05 --share 0.1 --prevalence 0.2 --tests {n}"),
}
# The command's own function, once more in the warm process, with its output dropped.
_AGAIN = """
import contextlib, io, shutil, sys, time
from realgap.cli import app
for _ in range(2):
    shutil.rmtree("run", ignore_errors=True) if "--out" in sys.argv else None
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        app(sys.argv[1:], standalone_mode=False)
print(time.perf_counter() - start)
"""


def measure(line):
    """Seconds, and the peak memory in megabytes of the largest process."""
    timer = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); "
    timer += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    start, peak = time.perf_counter(), _python("-c", timer, sys.executable, "-m", "realgap", *line.split())
    return time.perf_counter() - start, peak


def _python(*arguments):
    env = os.environ | {"PYTHONPATH": os.pathsep.join([*sys.path, str(Path(__file__).parents[1])])}
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=env)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return float(done.stdout)


def rows(names):
    for name, (sizes, prepare) in CASES.items():
        if names and not any(each in name for each in names):
            continue
        cells = []
        for size in sizes:
            shutil.rmtree("run", ignore_errors=True)
            elapsed, megabytes = measure(line := prepare(size))
            cells.append(f"{size:,}: {elapsed:.1f} s, {megabytes:,.0f} MB")
            if size == sizes[1]:
                warm = seconds(_python("-c", _AGAIN, *line.split()))
        yield [name, *cells, warm]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print_table(["Work", "Small", "Usual", "Ten times that", "Usual, in a warm Python"], rows(sys.argv[1:]))
