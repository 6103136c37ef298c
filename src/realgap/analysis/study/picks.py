"""Picking a seed on the validation rows, and how each pick does on the test rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.model import Model
from realgap.analysis.schemas import empty_table
from realgap.analysis.study.audited import audited
from realgap.analysis.study.task import GROUP, Aucs, Task
from realgap.analysis.tables import group_keys, table
from realgap.stats.arrays import Bools, Floats
from realgap.stats.contrasts import level


def criteria(aucs: Aucs, scope: Bools) -> dict[str, Floats]:
    """Each seed's merit by each of the paper's criteria. Higher is better."""
    unfairness = mean_difference(aucs, scope)
    return {
        "overall_auc": aucs.overall,
        "macro_auc": aucs.mean_over(aucs.groups, scope),
        "least_difference": -unfairness,
        "auc_minus_difference": aucs.overall - unfairness,
    }


def mean_difference(aucs: Aucs, scope: Bools) -> Floats:
    return aucs.mean_over(abs(aucs.differences), scope)


def pick_tables(task: Task) -> tuple[pl.DataFrame, pl.DataFrame]:
    chosen = list(_choose(task))
    tested = {seed: _on_test(task, seed) for seed in sorted({seed for *_, seed in chosen})}
    rows = [
        {"scope": scope, "criterion": criterion, **_outcome(task, task.scopes[scope], seed, *tested[seed])}
        for scope, criterion, seed in chosen
    ]
    no_picks, no_groups = (empty_table("study", name).drop("task") for name in ("picks", "pick_groups"))
    groups = [each.select(no_groups.columns) for _, each in tested.values()]
    return pl.DataFrame(rows, no_picks.schema).fill_nan(None), pl.concat([no_groups, *groups])


def _choose(task: Task) -> Iterator[tuple[str, str, int]]:
    for name, scope in task.scopes.items():
        for criterion, merit in criteria(task.validation, scope).items():
            if len(merit) > 1 and not np.isnan(merit).any():
                yield name, criterion, int(merit.round(12).argmax())  # a tie goes to the first seed


def _on_test(task: Task, seed: int) -> tuple[Floats, pl.DataFrame]:
    """The limits of one model's overall AUC, and its groups in the task's order."""
    confidence_level = task.settings.confidence_level
    measured, gaps = audited(Model(task.predictions, np.array([seed]), None), ["auc"], confidence_level)
    low, high = level(measured.groups[:, 0]).interval(confidence_level)
    limits = table(**group_keys(measured), auc_low=low, auc_high=high)
    own = table(auc=task.test.groups[:, seed], difference=task.test.differences[:, seed])
    groups = task.groups.hstack(own).with_columns(seed=pl.lit(task.predictions.seeds[seed]))
    for more in (limits, gaps):
        groups = groups.join(more, list(GROUP), "left", maintain_order="left")
    return np.ravel(level(measured.overall).interval(confidence_level)), groups


def _outcome(task: Task, scope: Bools, seed: int, overall: Floats, groups: pl.DataFrame) -> dict[str, Any]:
    test, validation = task.test, task.validation
    # Each |difference| moved in and out by its group's margin. Averaging margins errs on the wide side.
    low, high = groups.select("auc_low", "auc_high").to_numpy().T[..., None] - test.overall[seed]
    least, most = np.maximum(low, -high), np.maximum(-low, high)
    return {
        "seed": task.predictions.seeds[seed],
        "validation_auc": validation.overall[seed],
        "validation_macro_auc": validation.mean_over(validation.groups, scope)[seed],
        "validation_mean_difference": mean_difference(validation, scope)[seed],
        "auc": test.overall[seed],
        "auc_low": overall[0],
        "auc_high": overall[1],
        "macro_auc": test.mean_over(test.groups, scope)[seed],
        "mean_difference": mean_difference(test, scope)[seed],
        "mean_difference_low": test.mean_over(least, scope).clip(0)[0],
        "mean_difference_high": test.mean_over(most, scope)[0],
        "average_seed_mean_difference": mean_difference(test, scope).mean(),
    }
