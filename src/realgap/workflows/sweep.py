"""`realgap.sweep`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import narwhals as nw
import numpy as np

from realgap.data.load.cohort import load_cohort
from realgap.data.load.features import Choice, load_features
from realgap.data.outputs.outcome import OF_A_LABEL
from realgap.data.predictions import Outcome, Rows
from realgap.errors import RealgapError
from realgap.files import local
from realgap.options.declare import option, takes
from realgap.options.reading import Reading
from realgap.options.training import Resampling, TrainingTable
from realgap.report.progress import progress_bar, tell
from realgap.results.run import Run, summarise_run
from realgap.training.run import Problem, train_runs
from realgap.training.settings import SweepSettings, WorkerSettings
from realgap.training.split import Shares, check_parts, untrained_classes

_LABELS = {"multiclass": "one of several classes", "continuous": "a number"}


class Estimator(Protocol):
    @property
    def fit(self) -> Callable[..., object]: ...


class SweepOptions(TrainingTable, SweepSettings, Resampling, Shares, Reading, WorkerSettings):
    model: str | Estimator | Callable[..., object] = option("NAME")
    """logistic, linear, mlp, forest, boosting, svc, or your own as module:factory.

    Also a scikit-learn estimator or pipeline; a function ``(shuffle_seed, init_seed)`` that returns one; or a function
    ``(shuffle_seed, init_seed, data)`` that takes `TrainingData` and returns the validation and test scores.
    """
    outcome: Outcome | None = option(default=None, choices=OF_A_LABEL)
    """What the label is: a yes or no, one of several classes, or a number. Default: what the table or the model
    shows, if that is certain."""
    features: str | Sequence[str] = option("COL", default=(), spelling="--feature", repeats=True)
    """Learn from these columns or patterns only. Default: all that have no other role and are no ids."""
    drop: str | Sequence[str] = option("COL", default=(), repeats=True)
    """Do not learn from this column or pattern."""
    categorical: str | Sequence[str] = option("COL", default=(), repeats=True)
    """A column whose numbers are codes, or a pattern such as '*_id'."""
    group_features: bool = False
    """Learn from the audited attributes too."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scheduler is not None and self.jobs is not None:
            raise RealgapError("The Dask cluster sets how many seeds train at a time, so --scheduler takes no --jobs.")

    def check_threshold(self, rows: Rows) -> None:
        """A yes or no needs one, or validation rows to choose it on, and no other outcome has one."""
        if rows.has_positives and self.validation_share == 0 and self.threshold is None:
            raise RealgapError("Without validation rows no threshold can be chosen. Give a --threshold.")
        if not rows.has_positives and self.threshold is not None:
            raise RealgapError(
                f'--threshold is for a yes or no, and "{rows.task}" is {_LABELS[rows.outcome]}. Omit it.'
            )


@takes(SweepOptions)
def sweep(options: SweepOptions) -> Run:
    """Train one recipe under many seeds on one fixed split, and keep its validation and test predictions.

    The same call resumes a run that was stopped, and one with more `seeds` extends it.

    Returns
    -------
    Run
        A summary of the folder `out`, which `audit`, `study`, `compare` and `remedy` take in the folder's place.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> table = {"age": [20 + row % 61 for row in range(300)], "sex": ["F", "M", "M"] * 100}
    >>> table["died"] = [age > 60 for age in table["age"]]
    >>> recipe = {"label": "died", "groups": "sex", "cluster": False, "model": "logistic"}
    >>> with TemporaryDirectory() as folder:
    ...     run = sweep(table, **recipe, seeds=2, out=folder, jobs=1, progress=False)
    >>> run.seeds["validation_auc"].round(2).to_list()
    [1.0, 1.0]
    """
    workers = options.part(WorkerSettings)
    workers.start_ahead("realgap.training.tabular.job")
    from realgap.training.tabular.recipes import make_recipe  # scikit-learn is slow to load
    from realgap.training.tabular.trainer import TabularTrainer

    data, recipe = options.data, make_recipe(options.model)
    choice = Choice(_names(options.features), _names(options.drop), _names(options.categorical), options.group_features)
    if choice.categorical and not recipe.matrix and nw.dependencies.is_pandas_dataframe(data):
        raise RealgapError("A pipeline gets your pandas columns as they are, so `categorical` does nothing. Omit it.")
    cohort = load_cohort(**options.of(TrainingTable, Reading), outcome=options.outcome, hint=recipe.made_for)
    options.check_threshold(cohort.rows)
    recipe.check_suits(cohort.rows.outcome)
    columns = load_features(cohort, choice)
    part = options.divide(cohort.rows, cohort.part)
    check_parts(cohort.rows, part, validated=options.validation_share != 0)
    rows = replace(cohort.rows, notes=(*cohort.rows.notes, *columns.notes, *untrained_classes(cohort.rows, part)))
    if options.progress:
        tell(*columns.in_words())
    problem = Problem(rows, part, np.arange(len(part)), local(options.out), options.settings)
    trainer = TabularTrainer(recipe, data, cohort, columns, options.resample_train)
    train_runs(trainer, [problem], options, workers, partial(progress_bar, shown=options.progress))
    return summarise_run(problem.folder)


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]
