"""Impact ratios: each group's selection rate over that of the most selected group."""

from dataclasses import replace

import numpy as np
import polars as pl

from realgap.analysis.measure import measure
from realgap.analysis.source import Source
from realgap.analysis.tables import concat, group_keys, intervals, table, text
from realgap.stats.arrays import divide
from realgap.stats.intervals import ratio_interval
from realgap.stats.metrics import METRICS
from realgap.stats.tally import Sample
from realgap.stats.thresholds import above_median

FOUR_FIFTHS = 0.8
SMALLEST_SHARE = 0.02
"""A group with less of the rows than this is shown, but is not the yardstick for the others."""


def impact(source: Source) -> pl.DataFrame:
    sample, tables = source.sample, []
    if source.flagged:
        tables.append(_ratios(source, sample, "selected"))
    if source.predictions.kind == "score":
        by_median = replace(sample, thresholds=above_median(sample.scores, sample.weight))
        if np.array_equal(by_median.thresholds, sample.thresholds):  # type: ignore[arg-type]
            tables.clear()
        tables.append(_ratios(source, by_median, "above_median"))
    return concat(tables, "attribute", "measure")


def _ratios(source: Source, sample: Sample, name: str) -> pl.DataFrame:
    metrics = (METRICS["selection_rate"],)
    first = measure(sample, source.attributes, source.largest, metrics)
    rate, tops = np.nan_to_num(first.groups.sides.estimate[:, 0], nan=-1), []
    large = source.can_lead & (source.sizes >= SMALLEST_SHARE * len(sample.label))
    for attribute in source.attributes:
        own = np.array(first.attribute) == attribute.name
        # The highest rate among the large groups or, failing any, the largest known group.
        tops.append(int(np.lexsort([(source.sizes * first.known)[own], np.where(large, rate, -2)[own]])[-1]))

    measured = measure(sample, source.attributes, tops, metrics)
    a, b = measured.groups.sides[:, 0], measured.references.sides[:, 0]
    ratio = divide(a.estimate, b.estimate)
    low, high = np.where(np.isnan(ratio), np.nan, np.where(measured.compared, ratio_interval(a, b), 1))
    side = np.select([high < FOUR_FIFTHS, low >= FOUR_FIFTHS, ratio >= 0], ["below", "above", "unclear"], "undefined")
    return table(
        **group_keys(measured),
        measure=text([name] * len(ratio)),
        **intervals("rate", measured),
        reference=text(measured.reference),
        ratio=ratio,
        ratio_low=low,
        ratio_high=np.where(np.isinf(high), np.nan, high),
        four_fifths=text(side.tolist()),
    )
