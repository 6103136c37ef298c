"""One training, as a worker does it."""

import sys
import warnings
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from realgap.data.numbers import as_floats
from realgap.data.runs.layout import Pair
from realgap.errors import RealgapError
from realgap.training.inputs import Data
from realgap.training.outcome import Outcome, describe
from realgap.training.recipes import Recipe
from realgap.training.workers import CRASH, on_cluster, on_cores


@dataclass(frozen=True, eq=False)
class Job:
    """All that a worker needs. It is sent once, and called for each pair."""

    recipe: Recipe
    data: Data
    resample: NDArray[np.intp] | None = None
    """Each training row's cluster, if the training sample is to be drawn afresh."""
    threads: int = 1
    debug: bool = False

    def __call__(self, pair: Pair) -> Outcome:
        # The same number of threads on any worker, since sums round differently on another.
        with (
            warnings.catch_warnings(record=not self.debug) as caught,
            _pools(len(sys.modules)).limit(limits=self.threads),
        ):
            warnings.simplefilter("always")
            warnings.simplefilter("ignore", DeprecationWarning)
            try:
                # Copies, so that a training which changes its data in place cannot reach the next.
                validation, test = (part.take(np.arange(len(part))) for part in (self.data.validation, self.data.test))
                data = Data(self.data.train.take(self._order(pair.shuffle)), validation, test, self.data.cores)
                scores = self._checked(self.recipe.train(pair.shuffle, pair.init, data))
            except Exception as error:
                if self.debug:
                    raise
                return Outcome(pair, failure=describe(error))
        return Outcome(
            pair, scores, tuple(sorted({warning.category.__name__ for warning in caught or ()})), data.remarks
        )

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

    def _checked(self, returned: Any) -> tuple[NDArray[Any], ...]:
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise RealgapError("The function must return two arrays: the validation scores and the test scores.")
        both = tuple(as_floats(np.asarray(scores)) for scores in returned)
        for scores, part in zip(both, (self.data.validation, self.data.test), strict=True):
            if scores.shape not in ((len(part),), (len(part), 1)):
                raise RealgapError(f"The model gave scores of shape {scores.shape} for {len(part):,} rows.")
            if not np.isfinite(scores).all():
                raise RealgapError("The model gave scores that are NaN or infinite.")
        return tuple(scores.ravel() for scores in both)


@lru_cache(maxsize=1)
def _pools(n_modules: int) -> Any:
    """Finding the thread pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


def outcomes(job: Job, pairs: Sequence[Pair], jobs: int | None = None, scheduler: Any = None) -> Generator[Outcome]:
    """Each pair's outcome, as it finishes."""
    if job.is_constant:  # one fit, here, with all the cores
        only = replace(job, data=replace(job.data, cores=jobs or joblib.cpu_count()))(pairs[0])
        yield from (replace(only, pair=pair) for pair in pairs)
    elif scheduler is None or job.debug:
        yield from on_cores(job, pairs, 1 if job.debug else jobs or max(1, joblib.cpu_count() // job.threads))
    else:
        yield from on_cluster(job, pairs, scheduler, job.threads, lambda pair: Outcome(pair, failure=CRASH))
