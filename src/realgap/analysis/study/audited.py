"""The audit's intervals and verdicts, without its advice."""

from collections.abc import Sequence

import polars as pl

from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import Measured, measure
from realgap.analysis.model import Model
from realgap.analysis.references import choose_references
from realgap.analysis.tables import keys, scope_columns, table, text
from realgap.metrics import Metric
from realgap.stats.inference import infer


def audited(model: Model, metrics: Sequence[Metric], confidence_level: float) -> tuple[Measured, pl.DataFrame]:
    """What was measured, and the defined gaps against each attribute's largest group."""
    rows = model.predictions
    attributes = [each for each in rows.attributes if any(each.known)] or rows.attributes
    grouping = Grouping(attributes, choose_references(attributes, (), rows.weight))
    measured = measure(model.sample, grouping, [metric.at(model.rule) for metric in metrics])
    (inference,), (group, metric) = infer([measured.gap_hypotheses({})], confidence_level), measured.gap_rows
    gaps = table(
        **keys(measured, group, metric),
        reference=text(grouping.reference, group),
        reference_gap=(measured.groups.value - measured.references.value)[group, metric],
        reference_gap_low=inference.low,
        reference_gap_high=inference.high,
        verdict=text(inference.verdict),
        verdict_scope=scope_columns(inference, inference.equivalent, inference.room)["scope"],
    )
    return measured, gaps.filter(inference.defined).drop("n")
