"""The audit: from `Predictions` to verdicts."""

from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl

from realgap.analysis.caveats import caveats
from realgap.analysis.gaps import gap_table
from realgap.analysis.gate import Gate, run_gate
from realgap.analysis.measure import measure
from realgap.analysis.references import choose_references
from realgap.analysis.result import Result
from realgap.analysis.sample import choose_metrics, make_sample
from realgap.analysis.settings import Settings
from realgap.analysis.tables import floor_table, group_table, overall_table, seed_table
from realgap.data.groups import with_absent
from realgap.data.predictions import Predictions
from realgap.notes import Note
from realgap.stats.intervals import ALPHA


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Result):
    """An audit's findings. Print it to read them; docs/reference.md lists the tables' columns."""

    kind: ClassVar[str] = "audit"

    settings: dict[str, Any]
    """What was audited and how, with every default filled in."""
    notes: tuple[Note, ...]
    gate: Gate | None
    overall: pl.DataFrame
    """A row per metric."""
    by_group: pl.DataFrame
    """A row per group and metric."""
    gaps: pl.DataFrame
    """A row per compared group and metric, with its verdict."""
    noise_floor: pl.DataFrame
    """A row per attribute and metric: highest minus lowest group, beside what luck alone gives."""
    by_seed: pl.DataFrame
    """A row per group, metric and seed."""


def run_audit(predictions: Predictions, settings: Settings) -> Audit:
    sample = make_sample(predictions, settings)
    metrics = choose_metrics(predictions, sample, settings)
    attributes = [with_absent(attribute) for attribute in predictions.attributes]
    references = choose_references(attributes, settings.reference, predictions.weight)
    measured = measure(sample, attributes, references, metrics)
    gaps, n_tests = gap_table(measured, settings)
    notes = (*predictions.notes, *caveats(predictions, sample, measured, gaps, settings))
    flagged = sample.thresholds is not None
    return Audit(
        settings={
            "task": predictions.task,
            "n_rows": len(predictions.label),
            "n_seeds": len(sample.seed_index),
            "score_kind": predictions.kind,
            "threshold": _number(settings.threshold),
            "flag_rate": _number(settings.flag_rate),
            "seed_thresholds": flagged and sample.thresholds is predictions.thresholds,
            "flag_is": settings.flag_is,
            "clustered": predictions.cluster is not None,
            "weighted": predictions.weight is not None,
            "metrics": [metric.name for metric in metrics],
            "references": dict(zip(measured.attribute, measured.reference, strict=True)),
            "tolerance": _number(settings.tolerance),
            "confidence_level": 1 - ALPHA,
            "correction": "holm",
            "n_tests": n_tests,
        },
        notes=notes,
        gate=run_gate(gaps, attributes, notes, settings.fail_on, settings.exclude) if settings.fail_on else None,
        overall=overall_table(measured, flagged),
        by_group=group_table(measured, flagged),
        gaps=gaps,
        noise_floor=floor_table(measured),
        by_seed=seed_table(measured, [predictions.seeds[seed] for seed in sample.seed_index]),
    )


def _number(value: float | None) -> float | None:
    return None if value is None else float(value)  # JSON takes no NumPy scalars
