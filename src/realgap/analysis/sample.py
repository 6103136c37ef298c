"""From `Predictions` to what the statistics take: independent seeds, thresholds and metrics."""

import numpy as np

from realgap.analysis.settings import Settings
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.stats.arrays import Floats
from realgap.stats.metrics import DEFAULT_METRICS, Metric
from realgap.stats.seeds import count_distinct
from realgap.stats.tally import Sample
from realgap.stats.thresholds import for_flag_rate


def make_sample(predictions: Predictions, settings: Settings) -> Sample:
    seeds = predictions.independent
    differ = any(
        count_distinct(each, seeds) > 1 for each in (predictions.scores, predictions.decisions) if each is not None
    )
    return Sample(
        scores=predictions.scores,
        label=predictions.label,
        thresholds=_thresholds(predictions, settings),
        weight=predictions.weight,
        cluster=predictions.cluster,
        seeds=seeds if differ else seeds[:1],
        decisions=predictions.decisions,
    )


def choose_metrics(predictions: Predictions, sample: Sample, settings: Settings) -> tuple[Metric, ...]:
    """The metrics asked for, or all of the default set that these predictions allow."""

    def obstacle(metric: Metric) -> str | None:
        if not predictions.labelled and metric.name != "selection_rate":
            return "a --label"
        if metric.is_rate and not sample.flagged:
            return "a --threshold or a --flag-rate. There is no default threshold"
        if not metric.is_rate and predictions.kind != "score":
            return "scores to rank, and these predictions are only 0 or 1"
        return None

    for metric in settings.metrics:
        if need := obstacle(metric):
            raise RealgapError(f"--metric {metric.name} needs {need}.")
    metrics = settings.metrics or tuple(metric for metric in DEFAULT_METRICS if not obstacle(metric))
    if not metrics and settings.tolerance is not None:
        raise RealgapError(
            "--tolerance is for gaps, and scores have none without a --label, --threshold or --flag-rate."
        )
    return metrics


def _thresholds(predictions: Predictions, settings: Settings) -> Floats | None:
    n_seeds = len(predictions.scores)
    if predictions.kind == "decision" or predictions.decisions is not None:
        if settings.threshold is not None or settings.flag_rate is not None:
            raise RealgapError("Predictions are already 0 or 1, so they take no --threshold or --flag-rate.")
        return np.ones(n_seeds) if predictions.kind == "decision" else None
    if settings.threshold is not None:
        return np.full(n_seeds, float(settings.threshold))
    if settings.flag_rate is not None:
        return np.array([for_flag_rate(row, settings.flag_rate, predictions.weight) for row in predictions.scores])
    return predictions.thresholds
