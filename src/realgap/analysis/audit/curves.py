"""Rates and gaps across thresholds, which are also the points of ROC and precision-recall curves."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import concat, empty, keys, table, text
from realgap.metrics import METRICS
from realgap.stats.intervals import Gaps, side_interval
from realgap.stats.tally import Rule, flag

COLUMNS = "attribute group metric n threshold estimate conf_low conf_high reference gap gap_low gap_high"


def curves(source: Source) -> pl.DataFrame:
    if source.predictions.kind != "score":
        return empty(COLUMNS)

    def at(threshold: float) -> Rule:
        return lambda scores, seeds: flag(scores, np.full(len(seeds), threshold))

    names = ("selection_rate", "tpr", "fpr", "ppv") if source.predictions.labelled else ("selection_rate",)
    thresholds, tables = source.cuts, []
    each = source.under(list(map(at, thresholds)), *(METRICS[name] for name in names), references=source.references)
    for threshold, measured in zip(thresholds, each, strict=True):
        group, metric = np.indices(measured.groups.sides.estimate.shape).reshape(2, -1)
        own, other = measured.groups.sides[group, metric], measured.references.sides[group, metric]
        (low, high), gaps = side_interval(own), Gaps.between(own, other)
        gap, gap_low, gap_high = np.where(measured.compared[group], [gaps.estimate, *gaps.interval()], np.nan)
        tables.append(
            table(
                **keys(measured, group, metric),
                n=source.sizes[group],
                threshold=np.full(len(group), threshold),
                estimate=own.estimate,
                conf_low=low,
                conf_high=high,
                reference=text(measured.reference, group),
                gap=gap,
                gap_low=gap_low,
                gap_high=gap_high,
            )
        )
    return concat(tables, "attribute", "group", "metric")
