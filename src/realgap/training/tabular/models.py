"""The built-in models. Each takes the two seeds and the data, and gives a fitted estimator."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from realgap.training.tabular import svc as support_vectors
from realgap.training.tabular.data import TrainingData


def logistic(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    return LogisticRegression(max_iter=1000).fit(data.train.matrix, data.train.label)


def svc(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    assert data.train.label is not None
    found = support_vectors.search(data.train.matrix, data.train.label, data.cores)
    data.remarks["search"] = found.table
    return support_vectors.Model(data.train.matrix, data.train.label, found.best)


def forest(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    return RandomForestClassifier(min_samples_leaf=5, random_state=init_seed).fit(data.train.matrix, data.train.label)


def boosting(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    validation = {"X_val": data.validation.matrix, "y_val": data.validation.label} if len(data.validation) else {}
    model = HistGradientBoostingClassifier(max_features=0.5, early_stopping=bool(validation), random_state=init_seed)
    return model.fit(data.train.matrix, data.train.label, **validation)


def mlp(shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    """One hidden layer, stopped by log loss. scikit-learn's own loop would draw batches from the
    initialisation seed, and stop on accuracy, which a rare outcome hardly moves."""
    train, judge = data.train, data.validation if len(data.validation) else data.train
    assert train.label is not None
    batch = int(np.clip(len(train) // 20, 1, 200))
    model = MLPClassifier((64,), batch_size=batch, shuffle=False, random_state=init_seed)
    rng, best, best_loss, best_epoch = np.random.default_rng([shuffle_seed, 1]), model, np.inf, 0
    for epoch in range(200):
        order = rng.permutation(len(train))
        model.partial_fit(train.matrix[order], train.label[order], classes=[0, 1])
        if (loss := log_loss(judge.label, model.predict_proba(judge.matrix)[:, 1])) < best_loss:
            best, best_loss, best_epoch = deepcopy(model), loss, epoch
        elif epoch - best_epoch >= 3:
            break
    return best


MODELS = {model.__name__: model for model in (logistic, mlp, forest, boosting, svc)}
SEEDLESS = (logistic, svc)
"""Convex fits, which neither seed can change."""
