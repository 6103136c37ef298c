"""The paper's Table B.1: Zhang's gaps and bootstrap test for each seed, counted over tasks."""

from dataclasses import replace

import numpy as np
import polars as pl

from realgap.analysis.model import Model
from realgap.analysis.schemas import empty_table
from realgap.analysis.settings import Settings
from realgap.analysis.study.audited import audited
from realgap.analysis.study.task import GROUP, Task
from realgap.analysis.tables import table, text
from realgap.metrics import METRICS
from realgap.metrics.rules import Threshold
from realgap.stats.arrays import Floats
from realgap.stats.bootstrap import RATES, RESULTS, bootstrap_gaps
from realgap.stats.intervals import significance_level

CELL = (*GROUP, "metric")
VERDICTS = ("gap", "equivalent", "inconclusive")


def seed_tests(task: Task) -> pl.DataFrame:
    """A row per known group, rate and seed, or none without thresholds."""
    settings, seeds, thresholds = task.settings, task.predictions.seeds, task.predictions.thresholds
    sample = replace(task.sample, cluster=None) if settings.resample_rows else task.sample
    scopes = [task.scopes[each.name] for each in task.predictions.attributes if thresholds is not None]
    attributes = [np.flatnonzero(scope) for scope in scopes if scope.any()]
    results: Floats = np.empty((len(RESULTS), 0, len(RATES), len(seeds)))
    if attributes and thresholds is not None:
        members = [[task.members[group] for group in groups] for groups in attributes]
        alpha = significance_level(settings.confidence_level)
        results = bootstrap_gaps(
            sample, Threshold(thresholds), members, settings.resamples, settings.random_state, alpha
        )
    group, rate, seed = np.indices(results.shape[1:]).reshape(3, -1)
    return table(
        **task.group_keys(np.concatenate([np.empty(0, int), *attributes])[group]),
        metric=text(RATES, rate),
        seed=text(seeds, seed),
        position=seed,
        **{name: values.ravel() for name, values in zip(RESULTS, results, strict=True)},
    )


def audit_verdicts(task: Task) -> pl.DataFrame:
    """The verdicts of `realgap audit` on the recipe, for the same three rates."""
    if task.predictions.thresholds is None:
        return empty_table("study", "gap_tests").select(*CELL, "^reference.*$", "verdict", "verdict_scope")
    rates = [METRICS[name] for name in RATES]
    return audited(Model.of(task.predictions, Settings()), rates, task.settings.confidence_level)[1]


def match_seeds(tests: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Add `match`, which a seed shares with one seed of every other task, and say what it rests on.

    Names serve if all tasks share at least half of the shortest task's seeds. A seed left over has none.
    """
    seeds = tests.select("task", "seed", "position").unique()
    everywhere = pl.len().over("match") == pl.col("task").n_unique()
    by_name, by_position = (
        seeds.with_columns(match=pl.col(key).cast(str)).filter(everywhere) for key in ("seed", "position")
    )
    matched, how = (by_name, "name") if 2 * len(by_name) >= len(by_position) else (by_position, "position")
    return tests.join(matched.drop("seed"), ["task", "position"], "left", maintain_order="left"), how


def over_seeds_and_tasks(
    tests: pl.DataFrame, verdicts: pl.DataFrame, alpha: float
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tests summed up for each task, and counted over tasks."""
    tests = tests.with_columns(
        significant=(pl.col("conf_low") > 0) | (pl.col("conf_high") < 0),
        corrected=pl.when(pl.col("match").is_not_null()).then(
            benjamini_hochberg(pl.col("p_value"), [*CELL, "match"], alpha)
        ),
    )
    by_task = _by_task(tests).join(verdicts, ["task", *CELL], "left", maintain_order="left")
    verdict = pl.col("verdict")
    ours = by_task.group_by(CELL, maintain_order=True).agg(
        n_tasks=pl.col("gap").count().cast(int),
        **{f"audit_{name}": pl.when(verdict.count() > 0).then((verdict == name).sum().cast(int)) for name in VERDICTS},
    )
    return by_task, ours.join(_over_tasks(tests), list(CELL), "left", maintain_order="left")


def benjamini_hochberg(p_value: pl.Expr, family: list[str], alpha: float) -> pl.Expr:
    """Which tests their step-up rule rejects, within each family (1995, JRSS B 57:289)."""
    passing = pl.when(p_value * p_value.count() <= alpha * p_value.rank("max")).then(p_value)
    return p_value <= passing.max().fill_null(-1).over(family)


def _by_task(tests: pl.DataFrame) -> pl.DataFrame:
    favoured = pl.col("leaning") > 0
    return tests.group_by("task", *CELL, maintain_order=True).agg(
        pl.col("gap", "conf_low", "conf_high").mean(),
        gap_sd=pl.col("gap").std(),
        n_resamples=pl.col("n_resamples").first().cast(int),
        significant=pl.col("significant").mean(),
        significant_favouring=favoured.filter("significant").mean(),
        corrected=pl.col("corrected").mean(),
        corrected_favouring=favoured.filter("corrected").mean(),
    )


def _over_tasks(tests: pl.DataFrame) -> pl.DataFrame:
    counts: dict[str, pl.Expr] = {}
    for test in ("significant", "corrected"):
        counts |= {test: pl.col(test).sum(), f"{test}_favouring": (pl.col("leaning") > 0).filter(test).mean()}
    by_seed = tests.drop_nulls(["match", "gap"]).group_by(*CELL, "match", maintain_order=True).agg(**counts)
    return by_seed.group_by(CELL).agg(
        pl.len().cast(int).alias("n_seeds"),
        *(each for name in counts for each in (pl.col(name).mean(), pl.col(name).std().alias(f"{name}_sd"))),
    )
