"""How an audit or a comparison was judged, as its `settings` record it."""

from collections.abc import Sequence
from typing import Any

from realgap.analysis.measure import Measured
from realgap.analysis.metric_choice import direction
from realgap.analysis.model import Model
from realgap.analysis.settings import Settings
from realgap.metrics import Metric
from realgap.options.amounts import given_tolerance


def how_judged(model: Model, measured: Measured, settings: Settings, n_tests: int) -> dict[str, Any]:
    predictions = model.predictions
    return {
        "outcome": predictions.outcome,
        "classes": list(predictions.classes) or None,
        "horizon": predictions.follow_up and float(predictions.follow_up[1]),
        "better": direction(model, settings),
        "flag_is": settings.flag_is,
        "clustered": predictions.cluster is not None,
        "cluster": predictions.cluster_column,
        "weighted": predictions.weight is not None,
        "metrics": measured.names,
        "references": dict(zip(measured.grouping.attribute, measured.grouping.reference, strict=True)),
        "tolerance": _tolerance(settings, measured.metrics),
        "confidence_level": float(settings.confidence_level),
        "correction": "holm-hunter",
        "n_tests": n_tests,
    }


def _tolerance(settings: Settings, judged: Sequence[Metric]) -> float | dict[str, float] | None:
    """The one number that was given, or else the tolerance of each judged metric that has one from the user."""
    if not any(given := settings.tolerances):
        return given.get(None)
    return {each.name: own for each in judged if (own := given_tolerance(each, given))}
