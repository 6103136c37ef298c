"""How an audit or a comparison was judged, as its `settings` record it."""

from typing import Any

from realgap.analysis.measure import Measured
from realgap.analysis.settings import Settings
from realgap.data.predictions import Predictions
from realgap.options.amounts import read_tolerances


def how_judged(predictions: Predictions, measured: Measured, settings: Settings, n_tests: int) -> dict[str, Any]:
    return {
        "flag_is": settings.flag_is,
        "clustered": predictions.cluster is not None,
        "cluster": predictions.cluster_column,
        "weighted": predictions.weight is not None,
        "metrics": measured.names,
        "references": dict(zip(measured.grouping.attribute, measured.grouping.reference, strict=True)),
        "tolerance": _tolerance(settings, measured.names),
        "confidence_level": float(settings.confidence_level),
        "correction": "holm-hunter",
        "n_tests": n_tests,
    }


def _tolerance(settings: Settings, judged: list[str]) -> float | dict[str, float] | None:
    """The one number that was given, or else the tolerance of each judged metric that has one from the user."""
    if not settings.metrics:  # only now is the default set known
        settings.check_tolerances(judged)
    given = read_tolerances(settings.tolerance)
    if any(given):
        return {name: settings.tolerances[name] for name in judged if name in settings.tolerances}
    return given.get(None)
