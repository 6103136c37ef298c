"""The one metric that a study is about, and which of its values are better."""

from dataclasses import replace

import numpy as np

from realgap.analysis.metric_choice import choose_metrics
from realgap.analysis.model import Model
from realgap.analysis.settings import Settings, find_metrics
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.metrics import Metric
from realgap.metrics.names import metric_key, split_name
from realgap.stats.arrays import Floats
from realgap.wording import listing

USUAL = {"binary": "auc", "multiclass": "balanced_accuracy", "continuous": "mae", "value": "mean"}
"""The metric by which each outcome's seeds are told apart, unless the user names another."""


def usual_metric(predictions: Predictions) -> Metric:
    return _fitted(predictions, USUAL[predictions.outcome])


def studied_metric(predictions: Predictions, asked: object, better: str | None) -> Metric:
    """As an audit of these predictions would have it, and with a direction."""
    if predictions.follow_up is not None:
        raise RealgapError("A study takes no censored outcome. `realgap audit` does, and shows each seed's values.")
    if asked is None and predictions.outcome == "binary" and predictions.kind != "score":
        raise RealgapError("A study needs scores to rank, and these predictions are only 0 or 1. Or name a metric.")
    try:
        metric = usual_metric(predictions) if asked is None else _fitted(predictions, asked)
    except RealgapError as error:
        raise RealgapError(error.on_command_line, str(error).replace("metrics=", "metric=")) from error.__cause__
    is_directed = metric.better != 0 or metric.ideal is not None
    if better and is_directed:
        raise RealgapError(f'--better is for a metric with no direction of its own, and "{metric.name}" has one.')
    if not (better or is_directed):
        raise RealgapError(
            f'A study looks for the best seeds and the worst group, and "{metric.name}" does not say which way is '
            "good. Give --better, as higher or lower."
        )
    return replace(metric, better=1 if better == "higher" else -1) if better else metric


def merit(metric: Metric, values: Floats) -> Floats:
    """The values, turned so that higher is better."""
    return metric.better * values if metric.ideal is None else -abs(values - metric.ideal)


def tolerance_at(metric: Metric, value: float) -> float:
    """The largest gap that an audit would pass as small, for values like this one. That of any rate is the AUC's."""
    if metric.is_out_of_one:
        return metric.scale.tolerance
    return float(metric.scale.default_tolerance(np.array(np.nan_to_num(value))))


def _fitted(predictions: Predictions, asked: object) -> Metric:
    name, mark = split_name(asked.strip()) if isinstance(asked, str) else (asked, "")
    settings = Settings(metrics=find_metrics(name))
    if len(settings.metrics) != 1:
        raise RealgapError("A study is of one metric. Study each in turn.")
    if settings.metrics[0].base == "net_benefit":
        settings = replace(settings, threshold=_common_threshold(predictions))
    found = choose_metrics(Model.of(predictions, settings), settings)
    chosen = [each for each in found if not mark or metric_key(each.name) == metric_key(asked)]
    if len(chosen) != 1:
        names = listing([each.name for each in found], 10)
        raise RealgapError(f"A study is of one metric, and of one class if it is a class's. Choose from: {names}.")
    return chosen[0]


def _common_threshold(predictions: Predictions) -> float | None:
    """The net benefit prices a false alarm by it, so seeds with their own could not be compared."""
    if predictions.outcome != "binary":
        return None
    if predictions.thresholds is None or np.ptp(predictions.thresholds):
        raise RealgapError("The net benefit needs one threshold for all seeds. Sweep again with a --threshold.")
    return float(predictions.thresholds[0])
