"""Picking a seed on the validation rows, and how each pick does on the test rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.schemas.study import no_rows
from realgap.analysis.study.audited import audited
from realgap.analysis.study.metric import merit
from realgap.analysis.study.task import GROUP, Task
from realgap.analysis.study.values import Values
from realgap.analysis.tables import group_keys, table
from realgap.metrics import Metric
from realgap.stats.arrays import Bools, Floats
from realgap.stats.contrasts import level


def criteria(metric: Metric, values: Values, scope: Bools) -> dict[str, Floats]:
    """Each seed's merit by each of the paper's criteria. Higher is better."""
    overall, unfairness = merit(metric, values.overall), mean_difference(values, scope)
    return {
        "overall_value": overall,
        "macro_value": values.mean_over(merit(metric, values.groups), scope),
        "least_difference": -unfairness,
        "value_minus_difference": overall - unfairness,
    }


def mean_difference(values: Values, scope: Bools) -> Floats:
    return values.mean_over(abs(values.differences), scope)


def pick_tables(task: Task) -> tuple[pl.DataFrame, pl.DataFrame]:
    chosen = list(_choose(task))
    tested = {seed: _on_test(task, seed) for seed in sorted({seed for *_, seed in chosen})}
    rows = [
        {"scope": scope, "criterion": criterion, **_outcome(task, task.scopes[scope], seed, *tested[seed])}
        for scope, criterion, seed in chosen
    ]
    no_picks, no_groups = (no_rows(name).drop("task") for name in ("picks", "pick_groups"))
    groups = [each.select(no_groups.columns) for _, each in tested.values()]
    return pl.DataFrame(rows, no_picks.schema).fill_nan(None), pl.concat([no_groups, *groups])


def _choose(task: Task) -> Iterator[tuple[str, str, int]]:
    for name, scope in task.scopes.items():
        for criterion, merits in criteria(task.metric, task.validation, scope).items():
            if (~np.isnan(merits)).sum() > 1:
                yield name, criterion, int(np.nanargmax((merits / task.unit).round(12)))  # a tie goes to the first seed


def _on_test(task: Task, seed: int) -> tuple[Floats, pl.DataFrame]:
    """The limits of one model's overall value, and its groups in the task's order."""
    confidence_level = task.settings.confidence_level
    measured, gaps = audited(replace(task.model, seeds=np.array([seed])), [task.metric], confidence_level)
    low, high = level(measured.groups[:, 0]).interval(confidence_level)
    limits = table(**group_keys(measured), value_low=low, value_high=high)
    own = table(value=task.test.groups[:, seed], difference=task.test.differences[:, seed])
    groups = task.groups.hstack(own).with_columns(seed=pl.lit(task.predictions.seeds[seed]))
    for more in (limits, gaps):
        groups = groups.join(more, list(GROUP), "left", maintain_order="left")
    return np.ravel(level(measured.overall).interval(confidence_level)), groups


def _outcome(task: Task, scope: Bools, seed: int, overall: Floats, groups: pl.DataFrame) -> dict[str, Any]:
    test, validation = task.test, task.validation
    # Each |difference| moved in and out by its group's margin. Averaging margins errs on the wide side.
    low, high = groups.select("value_low", "value_high").to_numpy().T[..., None] - test.overall[seed]
    least, most = np.maximum(low, -high), np.maximum(-low, high)
    return {
        "seed": task.predictions.seeds[seed],
        "validation_value": validation.overall[seed],
        "validation_macro_value": validation.mean_over(validation.groups, scope)[seed],
        "validation_mean_difference": mean_difference(validation, scope)[seed],
        "value": test.overall[seed],
        "value_low": overall[0],
        "value_high": overall[1],
        "macro_value": test.mean_over(test.groups, scope)[seed],
        "mean_difference": mean_difference(test, scope)[seed],
        "mean_difference_low": test.mean_over(least, scope).clip(0)[0],
        "mean_difference_high": test.mean_over(most, scope)[0],
        "average_seed_mean_difference": mean_difference(test, scope)[test.valued].mean() if test.valued.any() else None,
    }
