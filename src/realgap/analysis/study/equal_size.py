"""Variance against group size, and the experiment that cuts all groups to one size."""

import numpy as np
import polars as pl

from realgap.analysis.study.fits import line
from realgap.analysis.study.task import ALL, Task
from realgap.analysis.study.values import values_on
from realgap.analysis.tables import table, text
from realgap.stats.arrays import Floats, Ints, divide

FEWEST_ROWS, MOST_ROWS = 30, 2000
SHARED_DRAWS = 20


def common_size(task: Task) -> int:
    """The size asked for, or else that of the smallest known group with a value and `FEWEST_ROWS`."""
    sizes = task.test.counts.sum(axis=1)[task.scopes[ALL] & task.test.defined]
    fitting = sizes[sizes >= FEWEST_ROWS]
    return task.settings.equal_size or (int(min(fitting.min(), MOST_ROWS)) if len(fitting) else FEWEST_ROWS)


def experiment(task: Task) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The paper's draws, and a row per group.

    The paper draws fresh rows for every seed, so its spread holds row noise that the full-size spread
    lacks, and would be wide even for identical seeds. `same_rows_sd` compares like with like.
    """
    size, n_seeds, n_draws = common_size(task), len(task.test.overall), task.settings.draws
    rng, sizes = np.random.default_rng(task.settings.random_state), task.test.counts.sum(axis=1)
    n_rows = len(task.predictions.label)
    included = np.flatnonzero(sizes >= size)
    seed, draw = np.indices((n_seeds, n_draws)).reshape(2, -1)
    fresh = np.empty((len(included), len(seed)))
    fresh_sd, same_rows_sd = np.full((2, len(sizes)), np.nan)

    def differences(lines: Ints) -> Floats:
        return values_on(task.sample, task.metric, np.arange(n_seeds), lines) - task.test.overall[:, None]

    for at, group in enumerate(included):
        rows = task.members[group]
        fresh[at] = differences(subsets(rng, rows, size, len(seed)).reshape(n_seeds, n_draws, size)).ravel()
        fresh_sd[group] = _sd(fresh[at])
        shared = subsets(rng, rows, size, min(SHARED_DRAWS, len(rows) // size))
        same_rows_sd[group] = _pooled_sd(differences(shared)[task.test.valued].T)

    groups, cell = np.indices(fresh.shape).reshape(2, -1)
    draws = table(
        **task.group_keys(included[groups]),
        seed=text(task.predictions.seeds, seed[cell]),
        draw=draw[cell],
        overall_value=task.test.overall[seed[cell]],
        difference=fresh.ravel(),
    )
    by_group = table(
        n=sizes,
        n_positive=task.test.counts[:, 0],
        # A group is part of the whole, so row noise gives its difference a variance of c/n - c/N.
        n_adjusted=divide(sizes * float(n_rows), n_rows - sizes),
        validation_n=task.validation.counts.sum(axis=1),
        validation_n_positive=task.validation.counts[:, 0],
        n_undefined=np.isnan(task.test.groups).sum(axis=1),
        sd=np.array([*map(_sd, task.test.differences)]),
        fresh_rows_sd=fresh_sd,
        same_rows_sd=same_rows_sd,
    )
    if not task.predictions.has_positives:
        by_group = by_group.drop("n_positive", "validation_n_positive")
    return draws, task.groups.hstack(by_group)


def subsets(rng: np.random.Generator, rows: Ints, size: int, count: int) -> Ints:
    """`count` draws of `size` rows without replacement, dealt from shuffled decks."""
    hands = len(rows) // size
    decks = rng.permuted(np.tile(rows, (-(-count // hands), 1)), axis=1)
    return decks[:, : hands * size].reshape(-1, size)[:count]


def size_table(task: Task, by_group: pl.DataFrame) -> pl.DataFrame:
    """One row: the line of log variance on log size, and how unequal the SDs are before and after the cut."""
    moving = by_group.filter("compared", pl.col("sd") > task.rounding)
    fit = moving.select(x=pl.col("n_adjusted").log10(), y=2 * pl.col("sd").log10()).drop_nulls().select(**line())
    ratios = moving.filter(pl.col("same_rows_sd") > task.rounding).select(
        pl.when(pl.len() > 1).then(pl.col(name).max() / pl.col(name).min()).alias(f"{name}_ratio")
        for name in ("sd", "same_rows_sd")
    )
    return fit.select(pl.all().name.prefix("size_"), equal_size=pl.lit(common_size(task), pl.Int64)).hstack(ratios)


def _sd(values: Floats) -> float:
    return _pooled_sd(values[~np.isnan(values)][None])


def _pooled_sd(values: Floats) -> float:
    """The SD within lines, pooled over those that are defined."""
    defined = values[~np.isnan(values).any(axis=1)]
    return float(np.sqrt(defined.var(axis=1, ddof=1).mean())) if len(defined) and values.shape[1] > 1 else np.nan
