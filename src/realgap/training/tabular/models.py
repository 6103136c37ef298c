"""The built-in models. Each takes the two seeds and the data, and gives a fitted estimator."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor

from realgap.data.predictions import Outcome
from realgap.training.tabular import svc as support_vectors
from realgap.training.tabular.data import TrainingData


def logistic(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    return LogisticRegression(max_iter=1000).fit(data.train.matrix, data.train.label)


def linear(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    """Ridge regression, in double precision: a label may be large beside its spread."""
    return Ridge().fit(data.train.matrix.astype(np.float64), data.train.label)


def svc(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    assert data.train.label is not None
    found = support_vectors.search(data.train.matrix, data.train.label, data.cores)
    data.remarks["search"] = found.table
    return support_vectors.Model(data.train.matrix, data.train.label, found.best)


def forest(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    """A split looks at the root of the number of features, or for a number at a third of them, as is customary."""
    kind, share = (RandomForestRegressor, 1 / 3) if data.outcome == "continuous" else (RandomForestClassifier, "sqrt")
    return kind(min_samples_leaf=5, max_features=share, random_state=init_seed).fit(data.train.matrix, data.train.label)


def boosting(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    judge, kind = data.validation, HistGradientBoostingRegressor
    if data.outcome != "continuous":  # a class that it is not trained on has no loss
        assert judge.label is not None
        assert data.train.label is not None
        judge, kind = judge.take(np.flatnonzero(np.isin(judge.label, data.train.label))), HistGradientBoostingClassifier
    validation = {"X_val": judge.matrix, "y_val": judge.label} if len(judge) else {}
    model = kind(max_features=0.5, early_stopping=bool(validation), random_state=init_seed)
    if data.outcome == "continuous":
        model.set_params(tol=0)  # the default is an absolute one, which a label in small units would meet at once
    return model.fit(data.train.matrix, data.train.label, **validation)


def mlp(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    """One hidden layer, stopped by log loss or squared error. scikit-learn's own loop would draw batches from the
    initialisation seed, and stop on accuracy, which a rare outcome hardly moves."""
    train, judge = data.train, data.validation if len(data.validation) else data.train
    assert train.label is not None
    settings = {"batch_size": int(np.clip(len(train) // 20, 1, 200)), "shuffle": False, "random_state": init_seed}
    classes = np.arange(len(data.classes) or 2)

    def loss(model: Any) -> float:
        if data.outcome == "continuous":
            return float(mean_squared_error(judge.label, model.predict(judge.matrix)))
        return float(log_loss(judge.label, model.predict_proba(judge.matrix), labels=classes))

    model: Any = MLPClassifier(hidden_layer_sizes=(64,), **settings)
    known = {"classes": classes}
    if data.outcome == "continuous":
        network = MLPRegressor(hidden_layer_sizes=(64,), **settings)
        model, known = _Standardised(network, train.label.mean(), train.label.std() or 1.0), {}
    rng, best, best_loss, best_epoch = np.random.default_rng([shuffle_seed, 1]), model, np.inf, 0
    for epoch in range(200):
        order = rng.permutation(len(train))
        model.partial_fit(train.matrix[order], train.label[order], **known)
        if (now := loss(model)) < best_loss:
            best, best_loss, best_epoch = deepcopy(model), now, epoch
        elif epoch - best_epoch >= 3:
            break
    return best


class _Standardised(NamedTuple):
    """A network that learns the label in standard units, so that its own units do not matter."""

    network: MLPRegressor
    mean: float
    sd: float

    def partial_fit(self, features: NDArray[Any], label: NDArray[Any]) -> None:
        self.network.partial_fit(features, (label - self.mean) / self.sd)

    def predict(self, features: NDArray[Any]) -> Any:
        return self.mean + self.sd * self.network.predict(features).astype(np.float64)


MODELS = {model.__name__: model for model in (logistic, linear, mlp, forest, boosting, svc)}
SEEDLESS = (logistic, linear, svc)
"""Convex fits, which neither seed can change."""
MADE_FOR: dict[Callable[..., Any], Outcome] = {logistic: "multiclass", svc: "multiclass", linear: "continuous"}
"""The others are a classifier or a regressor, as the label asks."""
