"""A run folder in brief."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl

from realgap.analysis.result import Place, Result
from realgap.analysis.tables import table, text
from realgap.data.predictions import Predictions
from realgap.files import local
from realgap.metrics import METRICS
from realgap.notes import Note
from realgap.runs.layout import Pair, read_manifest
from realgap.runs.read import load_remarks, load_run
from realgap.stats.sides import seed_values
from realgap.stats.tally import Partition, Sample, tally


@dataclass(frozen=True, repr=False, eq=False)
class Run(Result):
    """What a sweep left. Pass it, or its path, to `audit` or `study`."""

    kind: ClassVar[str] = "run"

    path: str
    settings: dict[str, Any]
    notes: tuple[Note, ...]
    seeds: pl.DataFrame
    """A row per finished seed, with its threshold and its AUC on the validation rows."""
    search: pl.DataFrame
    """For `svc`, the first seed's search for C."""

    def __fspath__(self) -> str:
        return self.path


@dataclass(frozen=True, repr=False, eq=False)
class Runs(Result):
    """The runs of one or more tasks. Pass it to `study`; to `audit`, pass it if it has one task, or else a run."""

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


def summarise_runs(out: Place, folders: Sequence[Path], notes: Sequence[Note] = ()) -> Runs:
    return Runs(str(local(out)), tuple(map(summarise_run, folders)), tuple(notes))


def summarise_run(folder: Path) -> Run:
    manifest, predictions = read_manifest(folder), load_run(folder)
    assert predictions.pairs is not None
    assert predictions.thresholds is not None
    seeds = table(
        seed=text(predictions.seeds),
        shuffle_seed=predictions.pairs[:, 0],
        init_seed=predictions.pairs[:, 1],
        threshold=predictions.thresholds,
        validation_auc=_aucs(predictions.validation)
        if predictions.validation
        else np.full(len(predictions.seeds), np.nan),
    )
    search = pl.DataFrame(load_remarks(folder, Pair(*predictions.pairs[0])).get("search"))
    settings = {"task": manifest["task"], "rows": manifest["rows"], **manifest["settings"]}
    return Run(str(folder), settings, predictions.notes, seeds, search)


def _aucs(predictions: Predictions) -> Any:
    sample = Sample(predictions.scores, predictions.label, weight=predictions.weight)
    (sums,) = tally(sample, [Partition(np.zeros(len(sample.label), np.uint8), 1)], ranked=True)
    return seed_values(sums, [METRICS["auc"]])[0, 0]
