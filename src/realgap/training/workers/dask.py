"""Running a job's items on the user's Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import nullcontext
from typing import Any

import cloudpickle

from realgap.errors import RealgapError
from realgap.training.work import describe
from realgap.training.workers.pool import Crash, Item, Result, on_cores

_KEPT = "The finished seeds are kept, and the same command resumes."


def on_cluster(
    job: Callable[[Item], Iterable[Result]], items: Sequence[Item], scheduler: Any, threads: int = 1
) -> Generator[Result | Crash[Item]]:
    """The items' results as they come."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise RealgapError("--scheduler needs Dask. In realgap's folder, run: pip install '.[dask]'") from None
    try:
        packed = cloudpickle.dumps((job, items))
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise RealgapError(
            f"The model cannot be sent to a cluster: {describe(error)}. Use --jobs 1 in place of --scheduler."
        ) from None
    try:
        is_theirs = isinstance(scheduler, Client)  # which stays open
        connection = nullcontext(scheduler) if is_theirs else Client(scheduler, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise RealgapError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from None

    with connection as client:
        # As a task, the data travels once, outlives any worker, and goes when this client does.
        with warnings.catch_warnings(action="ignore"):  # Dask warns of large graphs
            shared = client.submit(pickle.loads, packed, pure=False)
        waiting = {client.submit(_train, shared, n, threads, pure=False): item for n, item in enumerate(items)}
        try:
            for future in as_completed(waiting, loop=client.loop):
                item = waiting.pop(future)
                try:
                    results = future.result()
                except KilledWorker:
                    results = [Crash(item, "the loss of every Dask worker that tried it")]
                except (CancelledError, OSError):
                    raise RealgapError(f"The Dask cluster was lost. {_KEPT}") from None
                except Exception as error:
                    raise RealgapError(
                        f"The Dask workers cannot load the job: {describe(error)}. They need the same realgap "
                        f"and the model's own modules. {_KEPT}"
                    ) from None
                yield from results
        finally:
            for future in (*waiting, shared):
                future.release()


def _train(
    shared: tuple[Callable[[Item], Iterable[Result]], Sequence[Item]], number: int, threads: int
) -> list[Result | Crash[Item]]:
    """In a process of its own: a crash would otherwise take the Dask worker along, and the seeds that it holds."""
    job, items = shared
    return list(on_cores(job, [items[number]], 1, threads))
