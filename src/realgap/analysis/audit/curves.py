"""Rates and gaps across thresholds, which are also the points of ROC and precision-recall curves."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import keys, limits, named, table, text
from realgap.metrics import METRICS
from realgap.metrics.rules import Threshold
from realgap.stats.contrasts import gap


def curves(source: Source) -> pl.DataFrame:
    if not source.has_scores:
        return pl.DataFrame()
    names = ("selection_rate", "tpr", "fpr", "ppv") if source.predictions.labelled else ("selection_rate",)
    rules, grouping = [Threshold(cut) for cut in source.cuts], source.grouping
    measured = source.measure([METRICS[name].at(rule) for name in names for rule in rules], grouping.references)
    group, point = measured.group_rows
    gaps = limits(gap(measured.groups, measured.references), source.settings.confidence_level).reshape(3, -1)
    return table(
        **keys(measured, group, point),
        threshold=source.cuts[point % len(rules)],
        **named("estimate", source.group_limits(measured).reshape(3, -1)),
        reference=text(grouping.reference, group),
        **named("gap", np.where(grouping.compared[group], gaps, np.nan)),
    )
