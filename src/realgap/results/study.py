"""The seed study: what the choice of a training seed does to each group, over one task or many."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import polars as pl

from realgap.analysis.disclosure.counts import any_small_cell
from realgap.analysis.disclosure.published import Published
from realgap.analysis.disclosure.study import publish_study
from realgap.analysis.disclosure.study_steps import steps_of
from realgap.analysis.schemas.study import finished
from realgap.analysis.study import carry_over, caveats, equal_size, fits, gap_tests, picks, seed_variance, seeds
from realgap.analysis.study.settings import StudySettings
from realgap.analysis.study.task import Task, measure_task
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.metrics import METRICS, Metric
from realgap.notes import Note
from realgap.results.base import Reportable
from realgap.stats.intervals import significance_level


@dataclass(frozen=True, repr=False, eq=False)
class Study(Reportable):
    """A seed study's findings. Print it to read them; docs/study.md lists the tables' columns.

    A value is one of the study's metric. A study of the AUC says `auc` for `value` in the names of its columns.

    Attributes
    ----------
    settings : dict
        What was asked, with every default filled in.
    notes : tuple of Note
        What was assumed, left out or is worth a second look.
    tasks : polars.DataFrame
        A row per task: its sizes, and how a group's variance over seeds depends on its size.
    by_group : polars.DataFrame
        A row per group: its size, and how far its difference moves at that size and at an equal one.
    by_seed : polars.DataFrame
        A row per seed: its overall value.
    differences : polars.DataFrame
        A row per group and seed: the group's value minus the overall one.
    ranges : polars.DataFrame
        A row per scope and seed: how far the best group's value lies from the worst's.
    equal_size : polars.DataFrame
        A row per group, seed and draw: the difference when all groups are cut to one size.
    spread : polars.DataFrame
        The quartiles of those four over all seeds, and over the near-best.
    fits : polars.DataFrame
        A row per group and pair of measures: their line and correlation over seeds.
    picks : polars.DataFrame
        A row per scope and criterion: the seed picked on the validation rows, and how it does on test.
    pick_groups : polars.DataFrame
        A row per picked seed and group, with the audit's intervals and verdict.
    carry_over : polars.DataFrame
        A row per scope: whether picking a fair seed carries over to the test rows.
    variance : polars.DataFrame
        For a crossed grid: what the shuffle seed, the initialisation seed and their interaction cause.
    gap_tests : polars.DataFrame
        A row per group and rate: Zhang's gap and bootstrap test over seeds, beside the audit's verdict. It has
        rows only for a yes or no.
    gap_counts : polars.DataFrame
        The same over tasks, which is the paper's Table B.1.
    """

    kind: ClassVar[str] = "study"

    settings: dict[str, Any]
    notes: tuple[Note, ...]
    tasks: pl.DataFrame
    by_group: pl.DataFrame
    by_seed: pl.DataFrame
    differences: pl.DataFrame
    ranges: pl.DataFrame
    equal_size: pl.DataFrame
    spread: pl.DataFrame
    fits: pl.DataFrame
    picks: pl.DataFrame
    pick_groups: pl.DataFrame
    carry_over: pl.DataFrame
    variance: pl.DataFrame
    gap_tests: pl.DataFrame
    gap_counts: pl.DataFrame
    has_small_cell: bool = field(repr=False)
    """Whether a group's rates rest on a confusion cell that is too small to publish."""
    metric: Metric = field(repr=False)
    """What was studied."""
    steps: pl.DataFrame = field(repr=False)
    """How finely each group's values may be published, if they are not AUCs."""

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metric that was studied, and any rates whose gaps were tested, by name."""
        return {name: METRICS[name] for name in self.gap_tests["metric"].unique().sort()} | {
            self.metric.name: self.metric
        }

    def _publish(self, min_group_size: int | None) -> Published:
        return publish_study(self, min_group_size or self.settings["min_group_size"])


def run_study(runs: Iterable[tuple[str, Predictions]], settings: StudySettings) -> Study:
    """Study named tasks. Only tables outlive a task, so a lazy `runs` keeps one in memory."""
    parts, notes, training = [], {}, set()
    has_small_cell, metrics = False, list[Metric]()
    for name, predictions in runs:
        task = measure_task(predictions, settings)
        metrics.append(task.metric)
        if task.metric.name != metrics[0].name:
            raise RealgapError("These runs have different kinds of outcome, and so of metric. Study each kind apart.")
        parts.append({key: part.select(pl.lit(name).alias("task"), pl.all()) for key, part in _tables(task).items()})
        notes[name] = list(caveats.about_task(task))
        has_small_cell = has_small_cell or any_small_cell(predictions)
        training.add(predictions.training)
        del task, predictions
    tables = {key: pl.concat((part[key] for part in parts), how="diagonal") for key in parts[0]}

    tables["carry_over"] = carry_over.with_verdicts(tables["carry_over"], settings.confidence_level)
    tests, matched_by = gap_tests.match_seeds(tables.pop("seed_tests"))
    tables["gap_tests"], tables["gap_counts"] = gap_tests.over_seeds_and_tasks(
        tests, tables.pop("audited"), significance_level(settings.confidence_level)
    )
    metric, margins = max(metrics, key=lambda each: each.scale.digits), tables["tasks"]["epsilon"].unique()
    return Study(
        settings={
            **vars(settings),
            "epsilon": margins[0] if len(margins) == 1 else None,
            "metric": metric.name,
            "seeds_matched_by": matched_by,
            "training": sorted(training - {""}),
        },
        notes=(*caveats.merged(notes), *caveats.about_study(tests)),
        has_small_cell=has_small_cell,
        metric=metric,
        steps=tables.pop("steps"),
        **{name: finished(metric, name, each) for name, each in tables.items()},
    )


def _tables(task: Task) -> dict[str, pl.DataFrame]:
    by_seed, differences, ranges = seeds.seed_table(task), seeds.difference_table(task), seeds.range_table(task)
    draws, by_group = equal_size.experiment(task)
    chosen, chosen_groups = picks.pick_tables(task)
    return {
        "tasks": seeds.task_table(task).hstack(equal_size.size_table(task, by_group)),
        "by_group": by_group,
        "by_seed": by_seed,
        "differences": differences,
        "ranges": ranges,
        "equal_size": draws,
        "spread": seeds.spread_table(by_seed, ranges, differences, draws),
        "fits": fits.fit_table(differences, draws, task.rounding),
        "picks": chosen,
        "pick_groups": chosen_groups,
        "carry_over": carry_over.carry_over_table(task),
        "variance": seed_variance.variance_table(task),
        "seed_tests": gap_tests.seed_tests(task),
        "steps": steps_of(task),
        "audited": gap_tests.audit_verdicts(task),
    }
