"""Time the study beside plain loops, on simulated scores: python -m benchmarks.study_speed

The loops are timed on a few seeds of one task and scaled up. Ours is timed in full, on 26 tasks that
share one set of scores, so that simulating them stays out of the time. Nothing is cached between tasks.
"""

import time
from dataclasses import replace

import numpy as np
import polars as pl

import realgap
from benchmarks import study_loops as loops
from benchmarks.markdown import print_table
from benchmarks.study_simulate import SETTINGS
from benchmarks.study_world import Recipe
from benchmarks.timing import best, in_new_process, seconds, versus
from realgap.analysis.study import gap_tests
from realgap.analysis.study.task import measure_task

TASKS, SEEDS, SLICE = 26, 1000, 5
PAPER = Recipe((3552, 451, 159, 95, 662), (4002, 521, 196, 120, 670), seeds=SEEDS)  # 4,919 and 5,509 rows


def scikit_learn(run, rng):
    """The AUCs alone, with none of the picks, intervals or tests that the study adds."""
    return loops.aucs(run), loops.aucs(run.validation), loops.equal_size_aucs(run, 95, SETTINGS.draws, rng)


def resampling(run, rng):
    for seed in range(len(run.seeds)):
        gaps = loops.farthest_gaps(run, seed, loops.stratified_resamples(run, SETTINGS.resamples, rng))
        np.nanpercentile(gaps, [2.5, 97.5], axis=0)


def table_b1(task):
    def named(part):
        return pl.concat(part(task).with_columns(task=pl.lit(str(name))) for name in range(TASKS))

    tests, _ = gap_tests.match_seeds(named(gap_tests.seed_tests))
    return gap_tests.over_seeds_and_tasks(tests, named(gap_tests.audit_verdicts), 0.05)


def against_loops():
    rng, scale = np.random.default_rng(0), TASKS * SEEDS / SLICE
    run, few = PAPER.draw(rng), replace(PAPER, seeds=SLICE).draw(rng)
    realgap.study(few)  # loads the compiled kernel
    start = time.perf_counter()
    study = realgap.study([run] * TASKS)
    ours, theirs = time.perf_counter() - start, scale * best(lambda: scikit_learn(few, rng), 3)
    yield versus("The whole study, with Table B.1", "scikit-learn loops, AUCs only", theirs, ours, "20x")
    task = measure_task(run, SETTINGS)
    ours, theirs = best(lambda: table_b1(task), 1), scale * best(lambda: resampling(few, rng), 3)
    yield versus("Table B.1", "NumPy loop over resampled rows", theirs, ours, "100x")
    yield ["Writing the study's JSON", None, None, seconds(best(study.to_json, 1)), None, None]


def at_scale(name, recipe):
    setup = f"""
import numpy as np, realgap
from benchmarks.study_world import Recipe
realgap.study(Recipe().draw(np.random.default_rng(0)))
run = {recipe!r}.draw(np.random.default_rng(0))
"""
    elapsed, megabytes = in_new_process(setup, "realgap.study(run)")
    return [name, seconds(elapsed), f"{megabytes:,.0f} MB"]


if __name__ == "__main__":
    print_table(["26 tasks x 1,000 seeds", "Baseline", "Its time", "Ours", "Ratio", "Target"], against_loops())
    sizes = {
        "100 seeds x 20,000 clustered rows": Recipe((15_000, 3_800, 800, 400), seeds=100, stays=2),
        "20 seeds x 1,000,000 rows": Recipe((750_000, 190_000, 40_000, 20_000)),
    }
    print_table(["One task", "Time", "Added to peak memory"], (at_scale(*size) for size in sizes.items()))
