"""One training, as a worker does it: from a pair of seeds to one score for each row."""

import json
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from realgap.data.columns.arrays import to_array
from realgap.data.columns.numbers import as_floats
from realgap.errors import RealgapError
from realgap.training.tabular.data import TrainingData
from realgap.training.tabular.recipes import TabularRecipe
from realgap.training.work import Outcome, Training, WorkUnit, describe

_ROUNDING = 0.02
"""How far from 1 two probabilities may add up to. bfloat16 keeps under three digits."""


@dataclass(frozen=True, eq=False)
class Job:
    """All that a worker needs. It is sent once, and called for each unit of work."""

    recipe: TabularRecipe
    data: TrainingData
    resample: NDArray[np.intp] | None = None
    """Each training row's cluster, if the training sample is to be drawn afresh."""
    threads: int = 1
    debug: bool = False
    configuration: dict[str, Any] = field(default_factory=sklearn.get_config)
    """scikit-learn's, as the user has set it."""

    def __call__(self, unit: WorkUnit) -> Iterator[Outcome]:
        return map(self._train, unit)

    def _train(self, training: Training) -> Outcome:
        pair = training.pair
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
                data = TrainingData(self.data.train.take(self._order(pair.shuffle)), validation, test, self.data.cores)
                scores = to_scores(self.recipe.train(pair.shuffle, pair.init, data), len(validation), len(test))
                remarks = json.loads(json.dumps(data.remarks, default=float))
            except (Exception, SystemExit) as error:
                if self.debug and isinstance(error, SystemExit):  # which would pass for the sweep's own end
                    raise RuntimeError("The training asked Python to exit.") from error
                if self.debug:
                    raise
                return Outcome(training, failure=describe(error))
        warned = sorted({warning.category.__name__ for warning in caught or ()})
        return Outcome(training, scores, tuple(warned), remarks)

    def _order(self, shuffle_seed: int) -> NDArray[np.intp]:
        rng, rows = np.random.default_rng(shuffle_seed), np.arange(len(self.data.train))
        if self.resample is not None:
            n = self.resample.max() + 1
            rows = rows.repeat(np.bincount(rng.integers(0, n, n), minlength=n)[self.resample])
        elif self.recipe.seedless:
            return rows
        return rng.permutation(rows)


@lru_cache(maxsize=1)
def _pools(n_modules: int) -> Any:
    """Finding the thread pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


def to_scores(returned: Any, n_validation: int, n_test: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The validation scores and the test scores."""
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise RealgapError("The function must return two arrays: the validation scores and the test scores.")
    return _of_part(returned[0], n_validation), _of_part(returned[1], n_test)


def _of_part(returned: Any, n_rows: int) -> NDArray[Any]:
    scores = _numbers(returned)
    if not np.isfinite(scores).all():
        raise RealgapError("The model gave scores that are NaN or infinite.")
    if scores.shape == (n_rows, 2):
        return _of_second_class(scores)
    if scores.shape not in ((n_rows,), (n_rows, 1)):
        raise RealgapError(f"The model gave scores of shape {scores.shape} for {n_rows:,} rows.")
    return scores.ravel()


def _numbers(returned: Any) -> NDArray[Any]:
    if isinstance(returned, list | tuple) and returned and hasattr(returned[0], "detach"):  # a tensor for each row
        returned = [to_array(each, "scores") for each in returned]
    array = to_array(returned, "scores")
    try:
        return as_floats(array)
    except (TypeError, ValueError):
        raise RealgapError("The model gave scores that are not numbers.") from None


def _of_second_class(both: NDArray[Any]) -> NDArray[Any]:
    if (both < 0).any() or (abs(both.sum(axis=1) - 1) > _ROUNDING).any():
        raise RealgapError(
            "The model gave two scores for each row, which are not the probabilities of 0 and 1. If they are those "
            "classes' logits, return their softmax: the second logit alone is no score."
        )
    return both[:, 1].copy()
