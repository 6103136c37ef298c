"""Running a job's trainings on this machine's cores, or on the user's Dask cluster."""

import pickle
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from realgap.data.runs.layout import Pair
from realgap.errors import RealgapError
from realgap.training.job import Job, Outcome
from realgap.training.recipes import describe

_KEPT = "The finished seeds are kept, and the same command resumes."


def outcomes(job: Job, pairs: Sequence[Pair], jobs: int | None = None, scheduler: Any = None) -> Generator[Outcome]:
    """Each pair's outcome, as it finishes."""
    if job.is_constant:  # one fit, here, with all the cores
        only = replace(job, data=replace(job.data, cores=jobs or joblib.cpu_count()))(pairs[0])
        yield from (replace(only, pair=pair) for pair in pairs)
    elif scheduler is None or job.debug:
        yield from _on_cores(job, pairs, 1 if job.debug else jobs or max(1, joblib.cpu_count() // job.threads))
    else:
        yield from _on_cluster(job, pairs, scheduler)


def _on_cores(job: Job, pairs: Sequence[Pair], jobs: int) -> Generator[Outcome]:
    # One pair a task, so that each is saved when it ends. Large arrays reach the workers as shared memory.
    parallel = joblib.Parallel(min(jobs, len(pairs)), "loky", return_as="generator_unordered", batch_size=1)
    results = parallel(joblib.delayed(job)(pair) for pair in pairs)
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


def _on_cluster(job: Job, pairs: Sequence[Pair], scheduler: Any) -> Generator[Outcome]:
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
            shared = client.submit(pickle.loads, cloudpickle.dumps(job), pure=False)
        waiting = {client.submit(_train, shared, *pair, pure=False): pair for pair in pairs}
        try:
            for future in as_completed(waiting, loop=client.loop):
                pair = waiting.pop(future)
                try:
                    outcome = future.result()
                except KilledWorker:
                    outcome = Outcome(pair, failure="a crash of every worker that tried it")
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


def _train(job: Job, shuffle_seed: int, init_seed: int) -> Outcome:
    # A worker's threads share one BLAS. Were the limit not left on, one task ending would lift another's.
    threadpool_limits(job.threads)
    return job(Pair(shuffle_seed, init_seed))
