"""Running a job's trainings on this machine's cores, or on the user's Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import nullcontext
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from realgap.errors import RealgapError
from realgap.training.outcome import describe

Item = TypeVar("Item")
Done = TypeVar("Done")

CRASH = "a crash of every worker that tried it"
_KEPT = "The finished seeds are kept, and the same command resumes."


def on_cores(job: Callable[[Item], Done], items: Sequence[Item], jobs: int) -> Generator[Done]:
    # One item a task, so that each is saved when it ends. Large arrays reach the workers as shared memory.
    parallel = joblib.Parallel(min(jobs, len(items)), "loky", return_as="generator_unordered", batch_size=1)
    results = parallel(joblib.delayed(job)(item) for item in items)
    try:
        for outcome in results:  # noqa: UP028 - `yield from` would close it outside the warning filter
            yield outcome
    except pickle.PicklingError:
        raise RealgapError("The model cannot be sent to other processes. Use --jobs 1.") from None
    except BrokenExecutor:
        raise RealgapError(f"A worker died, perhaps for lack of memory: try fewer --jobs. {_KEPT}") from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of tasks that are cancelled
            results.close()


def on_cluster(
    job: Callable[[Item], Done], items: Sequence[Item], scheduler: Any, threads: int, crashed: Callable[[Item], Done]
) -> Generator[Done]:
    try:
        import cloudpickle
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise RealgapError("--scheduler needs Dask. In realgap's folder, run: pip install '.[dask]'") from None
    try:
        connection = (
            nullcontext(scheduler) if isinstance(scheduler, Client) else Client(scheduler, set_as_default=False)
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise RealgapError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from None

    with connection as client:
        # As a task, the data travels once, outlives any worker, and goes when this client does.
        with warnings.catch_warnings(action="ignore"):  # Dask warns of large graphs
            shared = client.submit(pickle.loads, cloudpickle.dumps((job, items)), pure=False)
        waiting = {client.submit(_train, shared, n, threads, pure=False): item for n, item in enumerate(items)}
        try:
            for future in as_completed(waiting, loop=client.loop):
                item = waiting.pop(future)
                try:
                    outcome = future.result()
                except KilledWorker:
                    outcome = crashed(item)
                except (CancelledError, OSError):
                    raise RealgapError(f"The Dask cluster was lost. {_KEPT}") from None
                except Exception as error:
                    raise RealgapError(
                        f"The Dask workers cannot load the job: {describe(error)}. They need the same realgap "
                        f"and the model's own modules. {_KEPT}"
                    ) from None
                yield outcome
        finally:
            for future in (*waiting, shared):
                future.release()


def _train(shared: tuple[Callable[[Item], Done], Sequence[Item]], number: int, threads: int) -> Done:
    # A worker's threads share one BLAS. Were the limit not left on, one task ending would lift another's.
    threadpool_limits(threads)
    job, items = shared
    return job(items[number])
