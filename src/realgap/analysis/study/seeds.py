"""Each seed's overall value, each group's difference from it, and best minus worst group."""

import numpy as np
import polars as pl

from realgap.analysis.study.task import Task
from realgap.analysis.tables import table, text, whole


def task_table(task: Task) -> pl.DataFrame:
    run = task.predictions
    row = {
        "n": len(run.label),
        "n_positive": int(run.label.sum()) if run.has_positives else None,
        "validation_n": len(run.validation.label) if run.validation else 0,
        "n_seeds": len(run.seeds),
        "n_near_best": int(task.within(task.epsilon).sum()) or None,
        "n_undefined": int(np.isnan(task.test.groups).sum()),
        "validation_n_undefined": int(np.isnan(task.validation.groups).sum()) if run.validation else None,
    }
    return pl.DataFrame([row], dict.fromkeys(row, int)).with_columns(epsilon=pl.lit(task.epsilon))


def seed_table(task: Task) -> pl.DataFrame:
    n_seeds, pairs = len(task.predictions.seeds), task.predictions.pairs
    shuffle, init = np.full((2, n_seeds), np.nan) if pairs is None else pairs.T.astype(float)
    return table(
        **task.seed_keys(np.arange(n_seeds)),
        shuffle_seed=whole(shuffle),
        init_seed=whole(init),
        value=task.test.overall,
        validation_value=task.validation.overall,
    )


def difference_table(task: Task) -> pl.DataFrame:
    group, seed = np.indices(task.test.groups.shape).reshape(2, -1)
    return table(
        **task.group_keys(group),
        **task.seed_keys(seed),
        overall_value=task.test.overall[seed],
        value=task.test.groups.ravel(),
        difference=task.test.differences.ravel(),
        validation_value=task.validation.groups.ravel(),
        validation_difference=task.validation.differences.ravel(),
    )


def range_table(task: Task) -> pl.DataFrame:
    parts, seeds = [], np.arange(len(task.predictions.seeds))
    for name, scope in task.scopes.items():
        values = task.test.groups[scope & task.test.defined]
        spans = np.ptp(values, axis=0) if len(values) > 1 else np.full(len(seeds), np.nan)
        parts.append(table(scope=text([name] * len(seeds)), **task.seed_keys(seeds), range=spans))
    return pl.concat(parts)


def spread_table(
    by_seed: pl.DataFrame, ranges: pl.DataFrame, differences: pl.DataFrame, draws: pl.DataFrame
) -> pl.DataFrame:
    measures = {
        "value": by_seed.select("near_best", "value"),
        "range": ranges.select("near_best", "scope", value="range"),
        "difference": differences.select("near_best", "attribute", "group", value="difference"),
        "equal_size_difference": draws.select("attribute", "group", value="difference"),
    }
    values = pl.concat((part.with_columns(measure=pl.lit(name)) for name, part in measures.items()), how="diagonal")
    value, subsets = pl.col("value"), {"all": values, "near_best": values.filter("near_best")}
    return pl.concat(
        subset.with_columns(seeds=pl.lit(name))
        .group_by("measure", "seeds", "scope", "attribute", "group", maintain_order=True)
        .agg(
            n_seeds=value.count().cast(int),
            n_undefined=value.null_count().cast(int),
            mean=value.mean(),
            sd=value.std(),
            min=value.min(),
            q25=value.quantile(0.25, "linear"),
            median=value.median(),
            q75=value.quantile(0.75, "linear"),
            max=value.max(),
        )
        for name, subset in subsets.items()
    )
