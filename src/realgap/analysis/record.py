"""How an audit or a comparison was judged, as its `settings` record it."""

from typing import Any

from realgap.analysis.measure import Measured
from realgap.analysis.settings import Settings
from realgap.data.predictions import Predictions


def how_judged(predictions: Predictions, measured: Measured, settings: Settings, n_tests: int) -> dict[str, Any]:
    return {
        "flag_is": settings.flag_is,
        "clustered": predictions.cluster is not None,
        "cluster": predictions.cluster_column,
        "weighted": predictions.weight is not None,
        "metrics": measured.names,
        "references": dict(zip(measured.grouping.attribute, measured.grouping.reference, strict=True)),
        "tolerance": settings.tolerance and float(settings.tolerance),
        "confidence_level": float(settings.confidence_level),
        "correction": "holm",
        "n_tests": n_tests,
    }
