"""Every kind of model that a sweep takes, as one kind of function."""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from realgap.data.fingerprint import fingerprint
from realgap.data.predictions import Outcome
from realgap.errors import RealgapError, did_you_mean
from realgap.training.tabular.data import TrainingData
from realgap.training.tabular.models import MADE_FOR, MODELS, SEEDLESS, svc
from realgap.training.tabular.returned import Classified
from realgap.training.work import describe


class TabularRecipe(NamedTuple):
    name: str
    fingerprint: str
    train: Callable[[int, int, TrainingData], Any]
    """From the shuffle seed, the initialisation seed and the data to validation and test scores."""
    frame: bool = True
    matrix: bool = True
    """Which forms of the features it may use."""
    scaled: bool = True
    seedless: bool = False
    made_for: Outcome | None = None
    """"multiclass" for what is plainly a classifier, and "continuous" for a regressor."""

    def check_suits(self, outcome: Outcome) -> None:
        """Refuse a model that is not made for this kind of label."""
        if self.name == "linear" and self.made_for and outcome == "binary":
            raise RealgapError('"linear" forecasts a number. For a yes or no, choose the --model "logistic".')
        _check_suits(self.name, self.made_for, outcome)


def _check_suits(name: str, made_for: Outcome | None, outcome: Outcome) -> None:
    """A yes or no suits any estimator, since a regressor's forecast of it is a score."""
    if made_for == "multiclass" and outcome == "continuous":
        raise RealgapError(
            f'"{name}" is a classifier, and the label is a number. Give a regressor as the --model, such as "linear" '
            'or "boosting". If the numbers stand for classes, pass --outcome multiclass.'
        )
    if made_for == "continuous" and outcome == "multiclass":
        raise RealgapError(
            f'"{name}" is a regressor, and the label is one of several classes. Give a classifier as the --model, '
            'such as "logistic" or "boosting".'
        )


def _made_for(estimator: Any) -> Outcome | None:
    """What it says of itself, in scikit-learn's present way or its earlier one."""
    try:
        kind = get_tags(estimator).estimator_type
    except AttributeError:
        kind = None
    kind = kind or getattr(estimator, "_estimator_type", None)
    if kind == "regressor":
        return "continuous"
    return "multiclass" if kind == "classifier" or hasattr(estimator, "predict_proba") else None


def make_recipe(model: Any) -> TabularRecipe:
    if isinstance(model, str) and (built_in := MODELS.get(model.strip().lower())):
        train, scaled, seedless = partial(_run_built_in, built_in), built_in is not svc, built_in in SEEDLESS
        name, identity, made_for = built_in.__name__, fingerprint(built_in), MADE_FOR.get(built_in)
        return TabularRecipe(name, identity, train, frame=False, scaled=scaled, seedless=seedless, made_for=made_for)
    model = _imported(model) if isinstance(model, str) else model
    if hasattr(model, "fit") and not isinstance(model, type):
        if not any(hasattr(model, method) for method in ("predict_proba", "decision_function", "predict")):
            raise RealgapError(f"{type(model).__name__} has no predict_proba, decision_function or predict.")
        name, frame, train = type(model).__name__, _takes_frames(model), partial(_run_estimator, model)
        return TabularRecipe(name, fingerprint(model), train, frame, not frame, scaled=False, made_for=_made_for(model))

    name = getattr(model, "__name__", type(model).__name__)
    match _n_arguments(model):
        case 0:
            return make_recipe(_made_by(model, name))
        case 2:
            return TabularRecipe(name, fingerprint(model), partial(_run_factory, model), scaled=False)
        case 3:
            return TabularRecipe(name, fingerprint(model), model)
    raise RealgapError(
        "The model must be a built-in name, an estimator, a function (shuffle_seed, init_seed) that returns an "
        "estimator, or a function (shuffle_seed, init_seed, data) that returns validation and test scores."
    )


def _imported(spec: str) -> Any:
    if ":" not in spec:
        raise RealgapError(
            f'There is no built-in model "{spec}".{did_you_mean(spec, MODELS)} '
            f"Choose from {', '.join(MODELS)}, or give module:factory."
        )
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(spec.replace(".py:", ":"))
    except (ImportError, AttributeError, SyntaxError) as error:
        raise RealgapError(f'Cannot load --model "{spec}": {error}.') from None
    except (Exception, SystemExit) as error:
        raise RealgapError(f'Cannot load --model "{spec}" as module:factory: {describe(error)}.') from None


def _made_by(factory: Callable[[], Any], name: str) -> Any:
    try:
        return factory()
    except (Exception, SystemExit) as error:
        raise RealgapError(f"The model cannot be made: {name}() gave {describe(error)}.") from None


def _n_arguments(function: Any) -> int | None:
    """How many arguments to pass: all three if it takes `data`, and the seeds if it needs or names them."""
    if not callable(function):
        return None
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    required = sum(p.default is p.empty for p in parameters)
    names = [p.name for p in parameters]
    if not required and sum("seed" in name for name in names[:2]) < 2:
        return 0  # defaults such as C=1.0 are settings, not seeds
    return 3 if required <= 3 and names[2:3] == ["data"] else max(required, 2) if len(names) >= 2 else required


def _nested(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params(deep=True)) if hasattr(estimator, "get_params") else {}


def _takes_frames(estimator: Any) -> bool:
    """A pipeline does its own preprocessing, so it gets the columns as they are."""
    return any(isinstance(each, Pipeline) for each in (estimator, *_nested(estimator).values()))


def _run_built_in(model: Callable[..., Any], shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    return _scores(model(shuffle_seed, init_seed, data), data, "matrix")


def _run_estimator(estimator: Any, shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    return _fit(clone(estimator, safe=False), init_seed, data, reseed=True)


def _run_factory(factory: Callable[[int, int], Any], shuffle_seed: int, init_seed: int, data: TrainingData) -> Any:
    estimator = factory(shuffle_seed, init_seed)
    if not hasattr(estimator, "fit"):
        raise RealgapError("A function of the two seeds must return an estimator. To return scores, take `data` too.")
    _check_suits(type(estimator).__name__, _made_for(estimator), data.outcome)
    return _fit(estimator, init_seed, data, reseed=False)


def _fit(estimator: Any, init_seed: int, data: TrainingData, *, reseed: bool) -> Any:
    """Seed every random state, or only those left unset, and keep to one core: the sweep fills the others."""
    for name, value in _nested(estimator).items():
        parameter = name.rpartition("__")[2]
        is_random_splitter = hasattr(value, "get_n_splits") and hasattr(value, "random_state")
        if parameter == "random_state" and (reseed or value is None):
            estimator.set_params(**{name: init_seed})
        elif parameter == "n_jobs" and value is not None:
            estimator.set_params(**{name: 1})
        elif is_random_splitter and (reseed or value.random_state is None):
            value.random_state = init_seed  # a splitter's is no parameter
    form = "frame" if _takes_frames(estimator) else "matrix"
    estimator.fit(getattr(data.train, form), data.train.label)
    return _scores(estimator, data, form)


def _scores(estimator: Any, data: TrainingData, form: str) -> list[Any]:
    output = {"binary": _score, "multiclass": _classify, "continuous": _forecast}[data.outcome]
    return [output(estimator, getattr(part, form)) if len(part) else [] for part in (data.validation, data.test)]


def _score(estimator: Any, features: Any) -> Any:
    if not hasattr(estimator, "predict_proba"):
        return (getattr(estimator, "decision_function", None) or estimator.predict)(features)
    probabilities = estimator.predict_proba(features)
    return probabilities[:, -1] if getattr(probabilities, "ndim", 1) == 2 else probabilities


def _classify(estimator: Any, features: Any) -> Any:
    """The estimator's own choice of a class, which need not be its highest score, and whatever scores it has."""
    of_pairs = any(name.endswith("decision_function_shape") and to == "ovo" for name, to in _nested(estimator).items())
    score = getattr(estimator, "predict_proba", None if of_pairs else getattr(estimator, "decision_function", None))
    if score is None:
        return estimator.predict(features)
    scores = np.asarray(score(features))
    if scores.ndim == 1:  # it has seen two classes
        scores = np.column_stack([-scores, scores])
    if hasattr(estimator, "classes_"):
        scores = scores[:, np.argsort(estimator.classes_)]
    return Classified(estimator.predict(features), scores) if hasattr(estimator, "predict") else scores


def _forecast(estimator: Any, features: Any) -> Any:
    return estimator.predict(features)
