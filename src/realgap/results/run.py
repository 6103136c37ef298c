"""A run folder in brief."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl

from realgap.analysis.study.metric import usual_metric
from realgap.analysis.study.values import every_seed, seed_values
from realgap.analysis.tables import table, text
from realgap.files import local
from realgap.metrics import Metric
from realgap.notes import Note
from realgap.options.declare import FilePath
from realgap.results.base import Result
from realgap.runs.layout import Pair, read_manifest
from realgap.runs.read import load_remarks, load_run

_SEARCH = {"C": float, "folds": int, "accuracy": float, "lead": float, "chosen": bool}


@dataclass(frozen=True, repr=False, eq=False)
class Run(Result):
    """A summary of the folder that a sweep left. `audit`, `compare`, `remedy` and `study` take it.

    It is made by `sweep`, not by hand. It counts as a path, so ``Path(run)`` is the folder.

    Attributes
    ----------
    path : str
        The run's folder.
    settings : dict
        The `task`, its `outcome` and any `classes`, the number of `rows` in each part of the split, and what the
        manifest records of the model, its features, the split and the threshold.
    notes : tuple of Note
        Caveats about the input and the training, such as seeds that failed.
    seeds : polars.DataFrame
        A row for each finished seed: its name (`seed`), `shuffle_seed`, `init_seed`, `threshold` and
        `validation_auc`, which is null if there are no validation rows. For several classes or a number those two
        are null, and `validation_balanced_accuracy` or `validation_mae` follows.
    search : polars.DataFrame
        For the model "svc", the first seed's search, with a row for each `C`: the `folds` that it ran, its
        `accuracy`, its `lead` over the best, and whether it was `chosen`. For other models it has no rows.
    metric : Metric
        The one that `seeds` gives for the validation rows.

    See Also
    --------
    sweep : Trains the seeds.
    Runs : A run for each of several tasks.

    Examples
    --------
    >>> import realgap, tempfile
    >>> table = {"age": [20 + row % 61 for row in range(300)], "sex": ["F", "M", "M"] * 100}
    >>> table["died"] = [age > 60 for age in table["age"]]
    >>> recipe = {"label": "died", "groups": "sex", "cluster": False, "model": "logistic", "progress": False}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     run = realgap.sweep(table, **recipe, seeds=2, out=folder)
    >>> run.seeds["seed"].to_list(), run.settings["features"]
    (['7336-235', '2575-5192'], ['age'])
    """

    kind: ClassVar[str] = "run"

    path: str
    settings: dict[str, Any]
    notes: tuple[Note, ...]
    seeds: pl.DataFrame
    search: pl.DataFrame
    metric: Metric = field(repr=False)

    def __fspath__(self) -> str:
        return self.path


@dataclass(frozen=True, repr=False, eq=False)
class Runs(Result):
    """The runs that `text` or `mimic` left, one for each task.

    ``runs[task]`` gives a `Run`, by its task's name or by position, and ``len(runs)`` is their number. Pass the whole
    to `study`. `audit` takes it if it has one task, and otherwise one of its runs.

    Attributes
    ----------
    path : str
        The folder that holds the runs, or that is the run of a single task.
    runs : tuple of Run
        In the order in which the tasks were given.
    notes : tuple of Note
        Caveats about the whole, such as tasks that were skipped. Each run has its own too.

    See Also
    --------
    text, mimic : Train the runs.
    Run : One task's run.

    Examples
    --------
    >>> import realgap, tempfile
    >>> vectors = np.random.default_rng(0).normal(size=(200, 4))
    >>> table = {"sepsis": vectors[:, 0] > 0, "shock": vectors[:, 1] > 0, "sex": ["F", "M"] * 100}
    >>> recipe = {"label": ["sepsis", "shock"], "groups": "sex", "cluster": False, "epochs": 5, "progress": False}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     runs = realgap.text(table, embeddings=vectors, **recipe, seeds=3, out=folder)
    >>> len(runs), len(runs["shock"].seeds)
    (2, 3)
    """

    kind: ClassVar[str] = "runs"

    path: str
    runs: tuple[Run, ...]
    notes: tuple[Note, ...] = ()

    def __fspath__(self) -> str:
        return self.path

    def __getitem__(self, task: str | int) -> Run:
        return self.runs[task] if isinstance(task, int) else {run.settings["task"]: run for run in self.runs}[task]

    def __len__(self) -> int:
        return len(self.runs)


def summarise_runs(out: FilePath, folders: Sequence[Path], notes: Sequence[Note] = ()) -> Runs:
    return Runs(str(local(out)), tuple(map(summarise_run, folders)), tuple(notes))


def summarise_run(folder: Path) -> Run:
    manifest, run = read_manifest(folder), load_run(folder)
    assert run.pairs is not None
    metric, null = usual_metric(run.validation or run), np.full(len(run.seeds), np.nan)
    values = seed_values(every_seed(run.validation, metric), metric, []).overall if run.validation else null
    figures = {"threshold": null if run.thresholds is None else run.thresholds, "validation_auc": null}
    pairs = {"shuffle_seed": run.pairs[:, 0], "init_seed": run.pairs[:, 1]}
    seeds = table(seed=text(run.seeds), **pairs, **figures | {f"validation_{metric.name}": values})
    is_svc = manifest["settings"]["model"] == "svc"  # the remarks of the user's own function may be anything
    search = pl.DataFrame(load_remarks(folder, Pair(*run.pairs[0])).get("search") if is_svc else None, _SEARCH)
    about = {"task": run.task, "outcome": run.outcome, "classes": list(run.classes) or None, "rows": manifest["rows"]}
    return Run(str(folder), about | manifest["settings"], run.notes, seeds, search, metric)
