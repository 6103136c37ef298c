"""What the search for an id adds to the audit of a wide table."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import realgap
from benchmarks.cluster_simulate import COLUMNS, patients, shuffled
from benchmarks.markdown import main, print_table
from benchmarks.timing import command

SHAPES = [(2_000, 2_000), (100_000, 200), (1_000_000, 50)]
KINDS = {
    "floats": lambda rng, n: rng.random(n).round(4),
    "small integers": lambda rng, n: rng.integers(0, 100, n),
    "large integers": lambda rng, n: rng.integers(0, 10**9, n),
    "categories": lambda rng, n: pl.Series(list("abcdefgh")).gather(rng.integers(0, 8, n)),
    "unique strings": lambda rng, n: "u" + pl.Series(rng.permutation(n)).cast(pl.String),
}


def wide_table(rows, columns, kinds, *, with_id):
    """The id, if there is one, stands in the middle of the unused columns."""
    rng = np.random.default_rng(0)
    table = shuffled(patients(rng, rows // 4, 4, equal=True), rng)
    unused = pl.DataFrame({f"x{place}": KINDS[kinds[place % len(kinds)]](rng, rows) for place in range(columns)})
    return unused[:, : columns // 2].hstack(table if with_id else table.drop("ref")).hstack(unused[:, columns // 2 :])


def in_python(data, cluster):
    realgap.audit(data, **COLUMNS, threshold=0.5, cluster=cluster)


def by_command(path, cluster):
    options = [word for option in ("label y", "group g", "score s", "threshold 0.5") for word in f"--{option}".split()]
    command("audit", path, *options, *(["--cluster", cluster] if cluster else []))


def processor_time(work, repeats):
    """The least of a few runs, with that of child processes."""

    def now():
        return time.process_time() + os.times().children_user + os.times().children_system

    times = []
    for _ in range(repeats):
        start = now()
        work()
        times.append(now() - start)
    return min(times)


def searching(_scale):
    """Each cell: the processor time with the answer given as --cluster, and how many times that the default takes."""

    def row(rows, columns, with_id, folder):
        table = wide_table(rows, columns, list(KINDS), with_id=with_id)
        table.write_csv(folder / "t.csv")
        table.write_parquet(folder / "t.parquet")
        ways = [(in_python, table), (in_python, table.to_pandas())]
        ways += [(by_command, folder / "t.csv"), (by_command, folder / "t.parquet")]
        cells = []
        for audit, data in ways:
            repeats, answer = 3 if audit is in_python else 1, "ref" if with_id else "none"
            told, default = (processor_time(partial(audit, data, cluster), repeats) for cluster in (answer, None))
            cells.append(f"{told:.2g} s, {default / told:.1f}x")
        return [f"{rows:,} × {columns:,}", "yes" if with_id else "no", *cells]

    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Rows × unused columns", "An id", "Polars", "pandas", "The command, CSV", "The command, Parquet"],
            (row(*shape, with_id, Path(folder)) for shape in SHAPES for with_id in (False, True)),
        )


if __name__ == "__main__":
    main(__doc__, searching)
