"""`realgap.sweep`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import narwhals as nw
import numpy as np

from realgap.analysis.run import Run, summarise_run
from realgap.data.load.cohort import load_cohort
from realgap.data.load.features import Choice, load_features
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.data.load.rows import Bins
from realgap.errors import RealgapError
from realgap.files import local
from realgap.report.progress import progress_bar, tell
from realgap.training.run import Problem, train_runs
from realgap.training.settings import SweepSettings, WorkerSettings
from realgap.training.split import Shares, check_parts


def sweep(
    data: TableLike,
    *,
    label: str | ArrayLike,
    groups: Any,
    model: Any,
    seeds: int,
    out: str | PathLike[str],
    features: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    group_features: bool = False,
    cluster: str | ArrayLike | bool | None = None,
    weight: str | ArrayLike | None = None,
    split: str | ArrayLike | None = None,
    test_share: float | None = None,
    validation_share: float | None = None,
    split_seed: int | None = None,
    threshold: float | None = None,
    crossed: bool = False,
    resample_train: bool = False,
    positive: object = None,
    missing: Any = (),
    blank_is_negative: bool = False,
    encoding: str | None = None,
    bins: Bins | None = None,
    jobs: int | None = None,
    threads: int = 1,
    scheduler: Any = None,
    progress: bool = True,
    debug: bool = False,
) -> Run:
    """Train one recipe under many seeds on one fixed split, and keep its validation and test scores.

    The same call resumes a run that was stopped, and one with more `seeds` extends it.

    Parameters
    ----------
    data, label, groups, cluster, weight, positive, missing, bins
        As in `audit`. Weights count in the threshold and the audit, not in training.
    model
        "logistic", "mlp", "forest", "boosting" or "svc"; a scikit-learn estimator or pipeline; a function
        ``(shuffle_seed, init_seed)`` that returns an estimator; a function ``(shuffle_seed, init_seed,
        data)`` that returns validation and test scores; or any of those as ``"module:name"``.
    seeds, crossed
        How many independent pairs of a shuffle seed and an initialisation seed; or, crossed, the side of a grid.
    out
        The run's folder.
    features, drop, categorical, group_features
        Columns or patterns. By default every column is a feature but those used above, ids and groups.
    split, test_share, validation_share, split_seed
        A column of train, validation and test; or else the shares (0.2) and random state (0) of a stratified split.
    threshold
        By default each seed's best F1 on the validation rows.
    resample_train
        Whether the shuffle seed also draws the training rows, or clusters, with replacement.
    jobs, threads, scheduler
        Trainings at a time (by default, enough to fill the cores) and threads for each; or a Dask
        scheduler's address or client. Each training runs in a worker process, even with one job.
    progress, debug
        Whether to print the features and a progress bar; and whether to train in this process and let
        errors through, although they may quote the data.
    """
    settings, shares = SweepSettings(seeds, crossed, threshold), Shares(test_share, validation_share, split_seed)
    workers = WorkerSettings(jobs, threads, scheduler, debug)
    if scheduler is not None and workers.jobs is not None:
        raise RealgapError("The Dask cluster sets how many seeds train at a time, so --scheduler takes no --jobs.")
    if validation_share == 0 and threshold is None:
        raise RealgapError("Without validation rows no threshold can be chosen. Give a --threshold.")

    workers.start_ahead("realgap.training.tabular.job")
    from realgap.training.tabular.recipes import make_recipe  # scikit-learn is slow to load
    from realgap.training.tabular.trainer import TabularTrainer

    recipe = make_recipe(model)
    if _names(categorical) and not recipe.matrix and nw.dependencies.is_pandas_dataframe(data):
        raise RealgapError("A pipeline gets your pandas columns as they are, so `categorical` does nothing. Omit it.")
    roles = {"label": label, "cluster": cluster, "weight": weight, "split": split}
    cohort = load_cohort(
        data,
        groups=groups,
        positive=positive,
        missing=missing,
        bins=bins,
        blank_is_negative=blank_is_negative,
        encoding=encoding,
        **roles,
    )
    columns = load_features(cohort, Choice(_names(features), _names(drop), _names(categorical), group_features))
    rows = replace(cohort.rows, notes=(*cohort.rows.notes, *columns.notes))
    part = shares.split(rows, cohort.part)
    check_parts(rows, part, validated=validation_share != 0)
    if progress:
        tell(*columns.in_words())
    problem = Problem(rows, part, np.arange(len(part)), local(out), shares.settings)
    trainer = TabularTrainer(recipe, data, cohort, columns, resample_train)
    train_runs(trainer, [problem], settings, workers, partial(progress_bar, shown=progress))
    return summarise_run(problem.folder)


def _names(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in (() if names is None else names)]
