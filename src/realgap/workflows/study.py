"""`realgap.study`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from realgap.analysis.disclosure import MIN_GROUP_SIZE
from realgap.analysis.run import Runs
from realgap.analysis.settings import StudySettings
from realgap.analysis.study.result import Study, run_study
from realgap.data.narrow import with_attributes
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.files import local
from realgap.runs.layout import read_manifest, runs_in
from realgap.runs.read import load_run

RunLike = str | PathLike[str] | Predictions


def study(
    runs: RunLike | Iterable[RunLike],
    *,
    groups: str | Sequence[str] | None = None,
    epsilon: float = 0.01,
    equal_size: int | None = None,
    draws: int = 5,
    resamples: int = 1000,
    resample_rows: bool = False,
    random_state: int = 0,
    min_group_size: int = MIN_GROUP_SIZE,
) -> Study:
    """Say what the training seed does to each group, and whether picking a "fair" seed carries over.

    Parameters
    ----------
    runs
        What `sweep` returned or its folder, or a list or folder of those with one for each task.
    groups
        The attributes to study, if not all.
    epsilon
        A seed is near-best if its validation AUC is within this of the best.
    equal_size, draws
        The rows that each group is cut to, and how often for each seed. By default the size is that
        of the smallest group with 30 rows or more, and at most 2,000. Smaller groups are left out.
    resamples, resample_rows
        The bootstrap of Table B.1. It draws clusters if the run has them, unless told to draw rows.
    random_state
        Fixes the draws and the resamples.
    min_group_size
        Groups with fewer test rows keep their own figures, but are compared with no other.
    """
    settings = StudySettings(epsilon, equal_size, draws, resamples, resample_rows, random_state, min_group_size)
    runs = runs.runs if isinstance(runs, Runs) else runs
    listed = [runs] if isinstance(runs, str | PathLike) or not isinstance(runs, Iterable) else runs
    sources = [source for run in listed for source in _sources(run)]
    if not sources:
        raise RealgapError("A study needs at least one run.")
    for folder, times in Counter(run.resolve() for run in sources if isinstance(run, Path)).items():
        if times > 1:
            raise RealgapError(f"{folder} is given {times} times, and would count as so many tasks. Give it once.")
    named = zip(_task_names(sources), sources, strict=True)

    def load(run: Path | Predictions) -> Predictions:
        return with_attributes(load_run(run) if isinstance(run, Path) else run, groups, intersect=False)

    return run_study(((name, load(run)) for name, run in named), settings)


def _sources(run: object) -> Sequence[Path | Predictions]:
    if isinstance(run, Predictions):
        return [run]
    if isinstance(run, str | PathLike):
        return runs_in(local(run))
    raise RealgapError(f"A study takes runs, not a {type(run).__name__}. `realgap sweep` makes one.")


def _task_names(sources: Sequence[Path | Predictions]) -> list[str]:
    """Each run's task. Namesakes get their folder's name and, if that does not part them, their place."""
    names = [str(read_manifest(run).get("task")) if isinstance(run, Path) else run.task for run in sources]
    places = [str(place) for place, _ in enumerate(sources, 1)]
    folders = [run.resolve().name if isinstance(run, Path) else at for run, at in zip(sources, places, strict=True)]
    for marks in (folders, places):
        times = Counter(names)
        names = [f"{name} ({mark})" if times[name] > 1 else name for name, mark in zip(names, marks, strict=True)]
    return names
