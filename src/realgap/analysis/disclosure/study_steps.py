"""How finely a study may publish the values of a metric other than the AUC.

One seed's rate is a count over a count, and its mean is a sum over one. Many seeds' values would give both back, and
by subtraction those of a withheld group. So each is rounded to a step that is at least what one row moves it by.
"""

import numpy as np
import polars as pl

from realgap.analysis.disclosure import SMALL_COUNT
from realgap.analysis.disclosure.single_rows import is_an_extreme
from realgap.analysis.study.task import GROUP, Task
from realgap.analysis.study.values import Values, every_seed
from realgap.metrics.formulas import ClassAverage
from realgap.stats.arrays import Bools, Floats, divide

_COARSE = 0.1
"""Where a count is small, a step spans `SMALL_COUNT` rows, but for that reason alone no more than this share."""
_ROUND = np.array([1, 2, 5, 10])
_OF_ALL_ROWS = ("value", "value_low", "value_high", "validation_value")
"""The columns of the picks that are not about their scope's groups."""


def steps_of(task: Task) -> pl.DataFrame:
    """For each group, and then for all rows: the `step` and `validation_step`, and whether a count is `small`.

    A step is infinite where the values rest on too few cases to be shown, and 0 where there are none.
    """
    (step, small), (validation_step, also_small) = (_steps(task, each) for each in (task.test, task.validation))
    groups = task.groups.vstack(task.groups.clear(1))
    return groups.with_columns(step=step, validation_step=validation_step, small=small | also_small)


def _steps(task: Task, values: Values) -> tuple[Floats, Bools]:
    metric, terms = task.metric, task.metric.formula.terms
    counts_rows = metric.is_out_of_one or metric.needs_flags or (metric.is_own and bool(task.predictions.classes))
    cases = np.minimum(values.cases, values.rarest) if metric.is_own else values.cases
    every = np.vstack([values.groups, values.overall])
    level = divide(np.nansum(every, axis=1), (~np.isnan(every)).sum(axis=1))
    small = counts_rows & (np.minimum(abs(level), abs(1 - level)) * cases < SMALL_COUNT)
    one_row = divide(1.0, cases, 1)
    share = np.maximum(one_row, small * np.minimum(SMALL_COUNT * one_row, _COARSE))
    size = max(1.0 * counts_rows, 0 if metric.is_out_of_one else 10 * task.tolerance) or 1.0
    step = _round_up(share * size / (sum(terms.counted) if isinstance(terms, ClassAverage) else 1))
    too_few = ((cases < SMALL_COUNT - 1e-6) | _is_one_rows(task)) & ~np.isnan(level)
    return np.where(too_few, np.inf, np.where(np.isnan(level), 0, step)), small | too_few


def _is_one_rows(task: Task) -> bool:
    if not task.metric.is_own:
        return False
    model = every_seed(task.predictions, task.metric)
    return is_an_extreme(model.sample, task.metric.at(model.rule))


def _round_up(sizes: Floats) -> Floats:
    power = 10.0 ** np.floor(np.log10(sizes))
    return np.asarray(power * _ROUND[np.searchsorted(_ROUND, sizes / power - 1e-9)])


def steps_for(steps: pl.DataFrame, name: str, table: pl.DataFrame, column: str) -> pl.DataFrame:
    """For each row of a table: the `step` of one of its columns, and whether that rests on a `small` count."""
    steps = steps.with_columns(step="validation_step") if column.startswith("validation_") else steps
    rows = pl.concat([steps.select("task", *GROUP).clear(), table], how="diagonal")

    def of(sets: pl.DataFrame, *keys: str) -> pl.DataFrame:
        coarsest = sets.group_by("task", *keys).agg(pl.col("step").max(), pl.col("small").any())
        return rows.join(coarsest, ["task", *keys], "left", maintain_order="left", nulls_equal=True)["step", "small"]

    found = [of(steps, *GROUP), of(steps.filter(pl.col("group").is_null()))]
    if column == "overall_value" or (name == "picks" and column in _OF_ALL_ROWS):
        return found[1]
    if "scope" in table.columns:
        in_scope = table["scope"].is_not_null()
        found.append(of(steps.filter("compared")).select(pl.when(in_scope).then(pl.all())))
    if column.startswith("reference_"):
        found.append(of(steps.rename({"group": "reference"}), "attribute", "reference"))
    return pl.select(
        step=pl.max_horizontal(each["step"].alias(str(n)) for n, each in enumerate(found)),
        small=pl.any_horizontal(each["small"].fill_null(False).alias(str(n)) for n, each in enumerate(found)),
    )
