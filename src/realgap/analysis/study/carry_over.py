"""Whether picking a fair seed carries over: how much of what sets seeds apart on validation recurs on test.

A correlation over seeds cannot say. Seeds share their rows, so they are no independent trials, and a
seed that is merely noisier has larger |differences| on both sets. Here the validation rows fix a
contrast of the signed test differences, and the test rows give its standard error.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.caveats import FEW_CASES
from realgap.analysis.study.picks import mean_difference
from realgap.analysis.study.task import ROUNDING, Task
from realgap.analysis.tables import first_that_holds, inference_columns, table, text
from realgap.metrics import METRICS
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.clusters import effective_cases
from realgap.stats.inference import Hypotheses, infer
from realgap.stats.intervals import Statistic
from realgap.stats.ranking import delong_errors

WORTHWHILE = 0.25
"""Picking does not carry over if less than this share of a lead recurs."""
LEAST_SPREAD = 1e-4
MOST_SEEDS = 200  # more add time and no power, since the rows are the limit

_COLUMNS = {"scope": str, "n_seeds": int, "n_groups": int, "reason": str}
_COLUMNS |= dict.fromkeys(("share", "error", "df", "fairest_difference", "others_difference"), float)


def carry_over_table(task: Task) -> pl.DataFrame:
    """Each scope's share with its standard error, which `with_verdicts` judges."""
    # A seed that failed to train is equally bad for everyone, and nobody would pick it for that.
    seeds = np.flatnonzero(task.within(max(task.settings.epsilon, METRICS["auc"].scale.tolerance)))[:MOST_SEEDS]
    cases = np.array([effective_cases(task.sample, rows) for rows in task.members])
    usable = task.validation.defined & (cases > FEW_CASES - 1e-6)
    scopes = {name: scope & usable for name, scope in task.scopes.items()}
    rows = {
        name: {"scope": name, "n_seeds": len(seeds), "n_groups": scope.sum(), "reason": _obstacle(task, seeds, scope)}
        for name, scope in scopes.items()
    }
    if tested := {name: scope for name, scope in scopes.items() if rows[name]["reason"] is None}:
        leads, sums = _leads(task, seeds), np.array([*tested.values()])
        groups = np.flatnonzero(sums.any(axis=0))
        members = [task.members[group] for group in groups]
        errors = delong_errors(replace(task.sample, seeds=seeds), members, leads[groups], sums[:, groups])
        for (name, scope), error in zip(tested.items(), errors, strict=True):
            rows[name] |= _share(leads[scope], task.test.differences[scope][:, seeds], error, cases[scope].min())
            rows[name] |= _fairest_quarter(task, seeds, scope)
    return pl.DataFrame(list(rows.values()), _COLUMNS)


def with_verdicts(shares: pl.DataFrame, confidence_level: float) -> pl.DataFrame:
    """Judge all tasks' rows. The tasks of each scope are a family."""
    families = shares.with_row_index().partition_by("scope")
    return (
        pl.concat(_judged(family, confidence_level) for family in families).sort("index").drop("index", "error", "df")
    )


def _judged(family: pl.DataFrame, confidence_level: float) -> pl.DataFrame:
    share, error, df, fairest, others = family.select(pl.selectors.float()).to_numpy().T
    hypotheses = Hypotheses(Statistic.student(share, error, df), np.full(len(share), WORTHWHILE), np.arange(len(share)))
    (found,) = infer([hypotheses], confidence_level)
    recurs = found.significant & (share > 0) & (fairest < others)
    verdict = first_that_holds(
        {"undefined": ~found.defined, "no": found.high < WORTHWHILE, "yes": recurs}, "inconclusive"
    )
    return family.hstack(table(**inference_columns(found), verdict=text(verdict)).drop("tolerance"))


def _leads(task: Task, seeds: Ints) -> Floats:
    """Groups × seeds: how far each seed's difference lies from the average seed's, on the validation rows."""
    differences = task.validation.differences[:, seeds]
    return np.asarray(differences - differences.mean(axis=1, keepdims=True))


def _obstacle(task: Task, seeds: Ints, scope: Bools) -> str | None:
    if len(seeds) == 0:
        return "there are no validation rows with both labels"
    if len(seeds) == 1:
        return "there is no second seed of like quality"
    if scope.sum() < 2:
        return f"fewer than two groups have a validation AUC and {FEW_CASES} test cases of each label"
    if _leads(task, seeds)[scope].std() < LEAST_SPREAD:
        return "the seeds hardly differ on the validation rows"
    return None


def _share(leads: Floats, test: Floats, error: float, cases: float) -> dict[str, Any]:
    """The slope of test on validation. The thinnest group sets the degrees of freedom."""
    scale = (leads**2).sum()
    share, error = (leads * test).sum() / scale, max(error * np.sqrt(cases / (cases - 1)), ROUNDING) / scale
    return {"share": share, "error": error, "df": cases - 1}


def _fairest_quarter(task: Task, seeds: Ints, scope: Bools) -> dict[str, Any]:
    """The mean |difference| on test of the quarter of seeds that looked fairest, and of the others."""
    ranked = seeds[np.argsort(mean_difference(task.validation, scope)[seeds], kind="stable")]
    fairest, others = np.split(mean_difference(task.test, scope)[ranked], [max(1, len(seeds) // 4)])
    return {"fairest_difference": fairest.mean(), "others_difference": others.mean()}
