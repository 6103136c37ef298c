"""`realgap.sweep`."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.analysis.run import Run, summarise_run
from realgap.checks import check_count, check_range
from realgap.data.fingerprint import fingerprint
from realgap.data.load.cohort import Cohort, load_cohort
from realgap.data.load.features import Choice, Features, load_features
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.data.load.rows import Bins
from realgap.data.parts import TEST, TRAIN, VALIDATION
from realgap.errors import RealgapError
from realgap.report.progress import progress_bar, tell
from realgap.runs.write import Description, open_run
from realgap.training.inputs import Data, Part, encode
from realgap.training.pairs import seed_pairs
from realgap.training.split import Shares, check_parts

if TYPE_CHECKING:
    from realgap.training.recipes import Recipe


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
    pairs, shares = seed_pairs(seeds, crossed=crossed), Shares(test_share, validation_share, split_seed)
    jobs = None if jobs == -1 else jobs  # every core, as in scikit-learn
    _check_workers(jobs, threads, scheduler, debug=debug)
    check_range("--threshold", threshold, -math.inf, math.inf)
    if validation_share == 0 and threshold is None:
        raise RealgapError("Without validation rows no threshold can be chosen. Give a --threshold.")

    from realgap.training.worker import start_ahead

    if scheduler is None and not debug:
        start_ahead(threads, "realgap.training.job")
    from realgap.training.job import Job, outcomes  # scikit-learn is slow to load
    from realgap.training.recipes import make_recipe
    from realgap.training.sweep import save_outcomes, versions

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
    settings = {
        "model": recipe.name,
        "features": columns.frame.columns,
        "categorical": list(columns.codes),
        "groups": [attribute.name for attribute in rows.attributes],
        "columns": {role: name for name, role in cohort.roles.items()},
        **shares.settings,
        "threshold": None if threshold is None else float(threshold),
        "crossed": bool(crossed),
        "resample_train": bool(resample_train),
    }
    description = Description(rows, part, settings, fingerprint(columns.frame), recipe.fingerprint, versions())

    with open_run(out, description, pairs) as writer:
        if progress:
            tell(*_about(columns))
        if writer.pending:
            clusters = (np.arange(len(part)) if rows.cluster is None else rows.cluster)[part == TRAIN]
            resample = np.unique(clusters, return_inverse=True)[1] if resample_train else None
            job = Job(recipe, _training_data(data, cohort, columns, part, recipe, threads), resample, threads, debug)
            results = outcomes(job, writer.pending, jobs, scheduler)
            with progress_bar("Training", len(pairs) - len(writer.pending), len(pairs), shown=progress) as advance:
                save_outcomes(writer, description, results, advance)
    return summarise_run(writer.folder)


def _check_workers(jobs: int | None, threads: int, scheduler: Any, *, debug: bool) -> None:
    check_count("--jobs", jobs, 1, 1024)
    check_count("--threads", threads, 1, 1024)
    if debug and (scheduler is not None or (jobs or 1) > 1):
        raise RealgapError("--debug trains one seed at a time in this process. Leave out --scheduler and --jobs.")
    if scheduler is not None and jobs is not None:
        raise RealgapError("The Dask cluster sets how many seeds train at a time, so --scheduler takes no --jobs.")


def _names(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in (() if names is None else names)]


def _training_data(
    source: Any, cohort: Cohort, features: Features, part: NDArray[np.int8], recipe: "Recipe", threads: int
) -> Data:
    frame = _frame_like(source, cohort, features) if recipe.frame else None
    matrix = encode(features, part == TRAIN, scale=recipe.scaled) if recipe.matrix else None
    whole = Part(frame, matrix, cohort.rows.label.astype(np.int64), cohort.rows.weight)
    train, validation, test = (whole.take(np.flatnonzero(part == which)) for which in (TRAIN, VALIDATION, TEST))
    return Data(train, validation, replace(test, label=None), threads)


def _frame_like(source: Any, cohort: Cohort, features: Features) -> Any:
    """A pipeline written for the user's own pandas frame gets that frame's columns, dtypes and all."""
    if not nw.dependencies.is_pandas_dataframe(source):
        return features.frame
    if cohort.table.source_rows is not None:  # some rows, such as totals, are no cases
        source = source.iloc[cohort.table.source_rows]
    places = [cohort.table.header.names.index(name) for name in features.frame.columns]
    levels = [name for name in cohort.table.index_names if name in features.frame.columns]
    if levels:  # the header lists the index after the columns
        index = cohort.table.read({name: name for name in cohort.table.index_names})
        source = source.assign(**{name: column.values.to_numpy() for name, column in index.items()})
    frame = source.iloc[slice(None) if cohort.kept is None else cohort.kept, places]
    return frame.mask(features.frame.select(pl.all().is_null()).to_numpy()) if cohort.missing else frame


def _about(features: Features) -> Iterator[str]:
    for kind, names in (("numbers", features.numeric), ("categories", list(features.codes))):
        if names:
            yield f"Features as {kind} ({len(names):,}): {', '.join(names)}"
    by_reason = defaultdict(list)
    for name, why in features.left_out.items():
        by_reason[why].append(name)
    if by_reason:
        yield "Not features: " + "; ".join(f"{', '.join(names)} ({why})" for why, names in by_reason.items())
