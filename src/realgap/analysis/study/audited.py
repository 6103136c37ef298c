"""The audit's intervals and verdicts, without its advice."""

import polars as pl

from realgap.analysis.measure import Measured, measure
from realgap.analysis.references import choose_references
from realgap.analysis.study.task import Task
from realgap.analysis.tables import keys, table, text
from realgap.metrics import METRICS
from realgap.stats.tally import Sample
from realgap.stats.verdicts import judge


def audited(task: Task, sample: Sample, metrics: tuple[str, ...]) -> tuple[Measured, pl.DataFrame]:
    """What was measured, and the defined gaps against each attribute's largest group."""
    attributes = [each for each in task.predictions.attributes if any(each.known)] or task.predictions.attributes
    references = choose_references(attributes, (), sample.weight)
    measured = measure(sample, attributes, references, tuple(METRICS[m] for m in metrics))
    gaps, is_rate, test = measured.family()
    judged, (group, metric) = judge(gaps, is_rate, test), measured.testable
    return measured, table(
        **keys(measured, group, metric),
        reference=text(measured.reference, group),
        reference_gap=gaps.estimate,
        reference_gap_low=judged.low,
        reference_gap_high=judged.high,
        verdict=text(judged.verdict.tolist()),
    )
