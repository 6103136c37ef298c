"""A function of the user's as a metric."""

import inspect
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from realgap.metrics.formulas import Array, Resampled, first_over_second
from realgap.metrics.metric import Metric
from realgap.metrics.scales import relative

_OF_SCORES = ("score", "prob", "risk")
"""A second parameter with one of these in its name asks for scores, as scikit-learn's y_score and y_proba do."""
_SCALE = relative(0.05, "a function of your own")


@dataclass(frozen=True, eq=False)
class OwnFunction:
    """Calls the user's function as they would: with their names for the classes, and weights only if there are any."""

    function: Callable[..., Any]
    classes: Sequence[str] = ()
    is_weighted: bool = False
    is_labelled: bool = True

    def __call__(self, truth: Array, predictions: Array, weight: Array) -> float:
        """NaN where it fails, as many a function does on rows of one class."""
        try:
            return self.checked(truth, predictions, weight)
        except Exception:
            return math.nan

    def checked(self, truth: Array, predictions: Array, weight: Array) -> float:
        """scikit-learn gives 0 for what is undefined, with a warning. Here that is NaN."""
        if self.classes:
            truth, predictions = self._names[truth], self._names[predictions] if predictions.ndim == 1 else predictions
        given: list[Array | None] = [truth.astype(int if truth.dtype == bool else truth.dtype), predictions.copy()]
        if not self.is_labelled:
            given = given[1:] if self.n_required == 1 else [None, given[1]]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            value = self.function(*given, **{"sample_weight": weight.copy()} if self.is_weighted else {})
        is_undefined = any(each.category.__name__ == "UndefinedMetricWarning" for each in caught)
        return math.nan if is_undefined or not math.isfinite(value := float(np.asarray(value).item())) else value

    @cached_property
    def _names(self) -> Array:
        """Classes that are numbered are passed as numbers."""
        try:
            return np.array([int(name) for name in self.classes])
        except ValueError:
            return np.array(self.classes)

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        try:
            return list(inspect.signature(self.function).parameters.values())
        except ValueError:  # a built-in may have no signature
            return []

    @property
    def n_required(self) -> int:
        return sum(each.default is each.empty and each.kind < each.VAR_POSITIONAL for each in self._parameters)

    @property
    def wants_scores(self) -> bool:
        return any(word in each.name.lower() for each in self._parameters[1:2] for word in _OF_SCORES)

    @property
    def takes_weights(self) -> bool:
        return any(each.name == "sample_weight" for each in self._parameters)


def own_metric(function: Callable[..., Any], name: str | None = None) -> Metric:
    if name is None:
        name = str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))
    formula = first_over_second(Resampled(function=OwnFunction(function)))
    return Metric(name, name, name, formula, cases="value of the function", better=0, scale=_SCALE, base="function")
