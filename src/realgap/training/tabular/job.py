"""One training, as a worker does it: from a pair of seeds to one score for each row."""

import json
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from realgap.training.tabular.data import TrainingData
from realgap.training.tabular.recipes import TabularRecipe
from realgap.training.tabular.returned import read_returned
from realgap.training.work import Outcome, Training, WorkUnit, describe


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
                train = self.data.train.take(order := self._order(pair.shuffle))
                data = replace(self.data, train=train, validation=validation, test=test, remarks={})
                scores, class_scores = read_returned(self.recipe.train(pair.shuffle, pair.init, data), self.data, order)
                remarks = json.loads(json.dumps(data.remarks, default=float))
            except (Exception, SystemExit) as error:
                if self.debug and isinstance(error, SystemExit):  # which would pass for the sweep's own end
                    raise RuntimeError("The training asked Python to exit.") from error
                if self.debug:
                    raise
                return Outcome(training, failure=describe(error))
        warned = sorted({warning.category.__name__ for warning in caught or ()})
        return Outcome(training, scores, tuple(warned), remarks, class_scores=class_scores)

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
