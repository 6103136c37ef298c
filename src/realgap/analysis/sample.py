"""From `Predictions` to what the statistics take: independent seeds, thresholds and metrics."""

import numpy as np

from realgap.analysis.settings import Settings
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.stats.arrays import Floats
from realgap.stats.metrics import DEFAULT_METRICS, Metric
from realgap.stats.seeds import count_distinct
from realgap.stats.tally import Sample
from realgap.stats.thresholds import above_median, for_flag_rate


def make_sample(predictions: Predictions, settings: Settings) -> Sample:
    seeds = predictions.independent
    return Sample(
        scores=predictions.scores,
        label=predictions.label,
        thresholds=_thresholds(predictions, settings),
        weight=predictions.weight,
        cluster=predictions.cluster,
        seeds=seeds if count_distinct(predictions.scores, seeds) > 1 else seeds[:1],
    )


def choose_metrics(predictions: Predictions, sample: Sample, settings: Settings) -> tuple[Metric, ...]:
    """The metrics asked for, or all of the default set that these predictions allow."""

    def obstacle(metric: Metric) -> str | None:
        if not predictions.labelled and metric.name != "selection_rate":
            return "a --label"
        if metric.is_rate and sample.thresholds is None:
            return "a --threshold or a --flag-rate. There is no default threshold"
        if not metric.is_rate and predictions.kind != "score":
            return "scores to rank, and these predictions are only 0 or 1"
        return None

    for metric in settings.metrics:
        if need := obstacle(metric):
            raise RealgapError(f"--metric {metric.name} needs {need}.")
    return settings.metrics or tuple(metric for metric in DEFAULT_METRICS if not obstacle(metric))


def _thresholds(predictions: Predictions, settings: Settings) -> Floats | None:
    n_seeds = len(predictions.scores)
    if predictions.kind == "decision":
        if settings.threshold is not None or settings.flag_rate is not None:
            raise RealgapError("Predictions are already 0 or 1, so they take no --threshold or --flag-rate.")
        return np.ones(n_seeds)
    if settings.threshold is not None:
        return np.full(n_seeds, float(settings.threshold))
    if settings.flag_rate is not None:
        return np.array([for_flag_rate(row, settings.flag_rate, predictions.weight) for row in predictions.scores])
    return predictions.thresholds if predictions.labelled else above_median(predictions.scores, predictions.weight)
