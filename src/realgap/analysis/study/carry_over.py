"""Whether picking a fair seed carries over: how much of what sets seeds apart on validation recurs on test.

A correlation over seeds cannot say. Seeds share their rows, so they are no independent trials, and a
seed that is merely noisier has larger |differences| on both sets. Here the validation rows fix a
contrast of the signed test differences, and the test rows give its standard error.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.caveats import FEW_CASES
from realgap.analysis.schemas.study import is_auc
from realgap.analysis.study.picks import mean_difference
from realgap.analysis.study.task import Task
from realgap.analysis.study.values import Influence, influence_on
from realgap.analysis.tables import first_that_holds, inference_columns, table, text
from realgap.metrics import Metric
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.clusters import Clusters
from realgap.stats.inference import Hypotheses, infer
from realgap.stats.intervals import Statistic
from realgap.stats.sample import Sample

WORTHWHILE = 0.25
"""Picking does not carry over if less than this share of a lead recurs."""
LEAST_SPREAD = 1e-4
MOST_SEEDS = 200  # more add time and no power, since the rows are the limit

_COLUMNS = {"scope": str, "n_seeds": int, "n_groups": int, "reason": str}
_COLUMNS |= dict.fromkeys(("share", "error", "df", "fairest_difference", "others_difference"), float)


def carry_over_table(task: Task) -> pl.DataFrame:
    """Each scope's share with its standard error, which `with_verdicts` judges."""
    # A seed that failed to train is equally bad for everyone, and nobody would pick it for that.
    seeds = np.flatnonzero(task.within(max(task.epsilon, task.tolerance)) & task.test.valued)[:MOST_SEEDS]
    sample, leads = replace(task.sample, seeds=seeds), _leads(task, seeds)
    candidates = task.groups["compared"].to_numpy() & task.validation.defined & task.test.defined & (len(seeds) > 0)
    influences = {
        group: influence_on(sample, task.metric, task.members[group], leads[[group]])
        for group in np.flatnonzero(candidates).tolist()
    }
    cases = np.array([influences[group].cases if group in influences else 0 for group in range(len(leads))])
    scopes = {name: scope & (cases > FEW_CASES - 1e-6) for name, scope in task.scopes.items()}
    rows = {
        name: {"scope": name, "n_seeds": len(seeds), "n_groups": scope.sum(), "reason": _obstacle(task, seeds, scope)}
        for name, scope in scopes.items()
    }
    if tested := {name: scope for name, scope in scopes.items() if rows[name]["reason"] is None}:
        errors = _errors(task, sample, leads, influences, np.array([*tested.values()]))
        for (name, scope), error in zip(tested.items(), errors, strict=True):
            test, least_error = task.test.differences[scope][:, seeds], task.rounding * task.unit
            rows[name] |= _share(leads[scope], test, max(error, least_error), cases[scope].min())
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
    return np.asarray(differences - differences.sum(axis=1, keepdims=True) / max(len(seeds), 1))


def _errors(task: Task, sample: Sample, leads: Floats, influences: Mapping[int, Influence], scopes: Bools) -> Floats:
    """For each scope, the standard error over rows of the sum of lead × (a group's value - the overall value).

    For the AUC this is DeLong's, with the influences added up by cluster.
    """
    everyone = np.arange(len(sample.label))
    total = -influence_on(sample, task.metric, everyone, scopes.astype(float) @ np.nan_to_num(leads)).by_row
    for group, own in influences.items():
        total[np.ix_(scopes[:, group], task.members[group])] += own.by_row
    return np.asarray(np.linalg.norm(Clusters(sample.cluster).sum(total), axis=1))


def _obstacle(task: Task, seeds: Ints, scope: Bools) -> str | None:
    if len(seeds) == 0:
        return f"there are no validation rows with {'both labels' if is_auc(task.metric) else 'a value'}"
    if len(seeds) == 1:
        return "there is no second seed of like quality"
    if scope.sum() < 2:
        return f"fewer than two groups have {_enough(task.metric)}"
    if _leads(task, seeds)[scope].std() < LEAST_SPREAD * task.unit:
        return "the seeds hardly differ on the validation rows"
    return None


def _enough(metric: Metric) -> str:
    if is_auc(metric):
        return f"a validation AUC and {FEW_CASES} test cases of each label"
    return "a validation value and " + ("test rows that bear resampling" if metric.is_own else "enough test cases")


def _share(leads: Floats, test: Floats, error: float, cases: float) -> dict[str, Any]:
    """The slope of test on validation. The thinnest group sets the degrees of freedom."""
    scale = (leads**2).sum()
    share, error = (leads * test).sum() / scale, error * np.sqrt(cases / (cases - 1)) / scale
    return {"share": share, "error": error, "df": cases - 1}


def _fairest_quarter(task: Task, seeds: Ints, scope: Bools) -> dict[str, Any]:
    """The mean |difference| on test of the quarter of seeds that looked fairest, and of the others."""
    ranked = seeds[np.argsort(mean_difference(task.validation, scope)[seeds], kind="stable")]
    fairest, others = np.split(mean_difference(task.test, scope)[ranked], [max(1, len(seeds) // 4)])
    return {"fairest_difference": fairest.mean(), "others_difference": others.mean()}
