"""Dealing out units of work, so that each training has exactly one outcome whatever crashes."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace

from realgap.training.settings import WorkerSettings
from realgap.training.work import Outcome, Training, Work, WorkUnit
from realgap.training.workers.dask import on_cluster
from realgap.training.workers.pool import Crash, on_cores

Results = Generator[Outcome | Crash[WorkUnit]]


def outcomes(work: Work, workers: WorkerSettings) -> Generator[Outcome]:
    """Each training's outcome, as it finishes."""

    def run(units: Sequence[WorkUnit]) -> Results:
        if workers.debug:
            return (outcome for unit in units for outcome in work.train(unit))
        if workers.scheduler is not None:
            return on_cluster(work.train, units, workers.scheduler, workers.threads)
        return on_cores(work.train, units, work.processes, workers.threads)

    if work.seedless:
        (only,) = _without_crashes([work.units[0][:1]], run)
        return (replace(only, training=training) for unit in work.units for training in unit)
    return _without_crashes(work.units, run)


def _without_crashes(units: Sequence[WorkUnit], run: Callable[[Sequence[WorkUnit]], Results]) -> Generator[Outcome]:
    """A unit that crashes is halved and trained again, so only a training that crashes on its own has failed."""
    finished: set[Training] = set()
    crashed: list[WorkUnit] = []
    with closing(run(units)) as results:
        for result in results:
            if isinstance(result, Crash) and len(result.item) > 1:
                crashed.append(result.item)
                continue
            outcome = Outcome(result.item[0], failure=result.cause) if isinstance(result, Crash) else result
            if outcome.training not in finished:
                finished.add(outcome.training)
                yield outcome
    for unit in crashed:
        left = [training for training in unit if training not in finished]
        for half in filter(None, (left[: len(left) // 2], left[len(left) // 2 :])):
            yield from _without_crashes([half], run)
