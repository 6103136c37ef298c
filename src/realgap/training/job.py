"""One training, as a worker does it."""

import json
import sys
import warnings
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import joblib
import numpy as np
import sklearn
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from realgap.runs.layout import Pair
from realgap.training.dask import on_cluster
from realgap.training.inputs import Data
from realgap.training.outcome import Outcome, describe
from realgap.training.pool import Crash, on_cores
from realgap.training.recipes import Recipe
from realgap.training.returned import to_scores


@dataclass(frozen=True, eq=False)
class Job:
    """All that a worker needs. It is sent once, and called for each pair."""

    recipe: Recipe
    data: Data
    resample: NDArray[np.intp] | None = None
    """Each training row's cluster, if the training sample is to be drawn afresh."""
    threads: int = 1
    debug: bool = False
    configuration: dict[str, Any] = field(default_factory=sklearn.get_config)
    """scikit-learn's, as the user has set it."""

    def __call__(self, pair: Pair) -> list[Outcome]:
        return [self.train(pair)]

    def train(self, pair: Pair) -> Outcome:
        # The same number of threads on any worker, since sums round differently on another.
        with (
            warnings.catch_warnings(record=not self.debug) as caught,
            _pools(len(sys.modules)).limit(limits=self.threads),
            sklearn.config_context(**self.configuration),
        ):
            warnings.simplefilter("always")
            warnings.simplefilter("ignore", DeprecationWarning)
            try:
                # Copies, so that a training which changes its data in place cannot reach the next.
                validation, test = (part.take(np.arange(len(part))) for part in (self.data.validation, self.data.test))
                data = Data(self.data.train.take(self._order(pair.shuffle)), validation, test, self.data.cores)
                scores = to_scores(self.recipe.train(pair.shuffle, pair.init, data), len(validation), len(test))
                remarks = json.loads(json.dumps(data.remarks, default=float))
            except (Exception, SystemExit) as error:
                if self.debug and isinstance(error, SystemExit):  # which would pass for the sweep's own end
                    raise RuntimeError("The training asked Python to exit.") from error
                if self.debug:
                    raise
                return Outcome(pair, failure=describe(error))
        return Outcome(pair, scores, tuple(sorted({warning.category.__name__ for warning in caught or ()})), remarks)

    @property
    def is_constant(self) -> bool:
        """Whether every pair must give the same scores."""
        return self.recipe.seedless and self.resample is None

    def _order(self, shuffle_seed: int) -> NDArray[np.intp]:
        rng, rows = np.random.default_rng(shuffle_seed), np.arange(len(self.data.train))
        if self.resample is not None:
            n = self.resample.max() + 1
            rows = rows.repeat(np.bincount(rng.integers(0, n, n), minlength=n)[self.resample])
        return rows if self.is_constant else rng.permutation(rows)


@lru_cache(maxsize=1)
def _pools(n_modules: int) -> Any:
    """Finding the thread pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


def outcomes(job: Job, pairs: Sequence[Pair], jobs: int | None = None, scheduler: Any = None) -> Generator[Outcome]:
    """Each pair's outcome, as it finishes."""
    if job.is_constant:  # one fit, which on this machine may fill the cores
        cores = (jobs or joblib.cpu_count()) if scheduler is None else job.threads
        (only,) = _trained(replace(job, data=replace(job.data, cores=cores)), pairs[:1], 1, scheduler)
        yield from (replace(only, pair=pair) for pair in pairs)
    else:
        yield from _trained(job, pairs, jobs or max(1, joblib.cpu_count() // job.threads), scheduler)


def _trained(job: Job, pairs: Sequence[Pair], jobs: int, scheduler: Any) -> Generator[Outcome]:
    if job.debug:
        yield from map(job.train, pairs)
        return
    results = (
        on_cores(job, pairs, jobs, job.threads) if scheduler is None else on_cluster(job, pairs, scheduler, job.threads)
    )
    with closing(results):
        for result in results:
            yield Outcome(result.item, failure=result.cause) if isinstance(result, Crash) else result
