"""`realgap.study`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from realgap.analysis.study.settings import StudySettings
from realgap.data.narrow import with_attributes
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.files import local
from realgap.options.declare import FilePath, option, takes
from realgap.results.run import Runs
from realgap.results.study import Study, run_study
from realgap.runs.layout import read_manifest, runs_in
from realgap.runs.read import load_run


class StudyOptions(StudySettings):
    runs: FilePath | Predictions | Iterable[FilePath | Predictions] = option("RUN...", kw_only=False, repeats=True)
    """A run for each task, or a folder of them.

    Also what `sweep`, `text` or `mimic` returned.
    """
    groups: str | Sequence[str] | None = option("COL", default=None, spelling="--group", repeats=True)
    """Study this attribute only."""


@takes(StudyOptions)
def study(options: StudyOptions) -> Study:
    """Say what the training seed does to each group, and whether picking a "fair" seed carries over.

    Returns
    -------
    Study
        Tables of how far each group's AUC, or other metric, and each gap move from seed to seed, for every task.

    Examples
    --------
    >>> import tempfile, numpy as np, realgap
    >>> rng = np.random.default_rng(0)
    >>> age = rng.normal(60, 10, 1000)
    >>> stays = {"age": age, "sex": ["F", "M"] * 500, "died": age + rng.normal(0, 10, 1000) > 65}
    >>> with tempfile.TemporaryDirectory() as out:
    ...     run = realgap.sweep(stays, label="died", groups="sex", model="boosting", seeds=3, out=out, progress=False)
    ...     result = study(run, resamples=100)
    >>> result.by_group["group"].to_list(), len(result.by_seed)
    (['F', 'M'], 3)
    """
    runs = options.runs.runs if isinstance(options.runs, Runs) else options.runs
    listed = (
        [runs]
        if isinstance(runs, str | PathLike) or not isinstance(runs, Iterable) or hasattr(runs, "columns")
        else runs
    )
    sources = [source for run in listed for source in _sources(run)]
    if not sources:
        raise RealgapError("A study needs at least one run.")
    for folder, times in Counter(run.resolve() for run in sources if isinstance(run, Path)).items():
        if times > 1:
            raise RealgapError(f"{folder} is given {times} times, and would count as so many tasks. Give it once.")
    named = zip(_task_names(sources), sources, strict=True)

    def load(run: Path | Predictions) -> Predictions:
        return with_attributes(load_run(run) if isinstance(run, Path) else run, options.groups, intersect=False)

    return run_study(((name, load(run)) for name, run in named), options.part(StudySettings))


def _sources(run: object) -> Sequence[Path | Predictions]:
    if isinstance(run, Predictions):
        return [run]
    if isinstance(run, str | PathLike):
        return runs_in(local(run))
    raise RealgapError(f"A study takes runs, not the type {type(run).__name__}. `realgap sweep` makes one.")


def _task_names(sources: Sequence[Path | Predictions]) -> list[str]:
    """Each run's task. Namesakes get their folder's name and, if that does not part them, their place."""
    names = [str(read_manifest(run).get("task")) if isinstance(run, Path) else run.task for run in sources]
    places = [str(place) for place, _ in enumerate(sources, 1)]
    folders = [run.resolve().name if isinstance(run, Path) else at for run, at in zip(sources, places, strict=True)]
    for marks in (folders, places):
        times = Counter(names)
        names = [f"{name} ({mark})" if times[name] > 1 else name for name, mark in zip(names, marks, strict=True)]
    return names
