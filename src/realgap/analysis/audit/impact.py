"""Impact ratios: how often each group gets the good outcome, over the group that gets it most."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import concat, first_that_holds, group_keys, named, table, text
from realgap.metrics import METRICS, Metric
from realgap.metrics.rules import Rule, opposite
from realgap.stats.arrays import divide
from realgap.stats.contrasts import ratio_interval

FOUR_FIFTHS = 0.8
SMALLEST_SHARE = 0.02
"""A group with less of the rows than this is shown, but is not the yardstick for the others."""
_OPPOSITES = {"selected": "not_flagged", "above_median": "not_above_median"}


def impact(source: Source) -> pl.DataFrame:
    rules: dict[str, Rule] = {}
    if source.model.rule:
        rules["selected"] = source.model.rule
    if source.predictions.kind == "score":
        rules["above_median"] = source.above_median
    if source.settings.flag_is == "harm":
        rules = {_OPPOSITES[name]: opposite(rule) for name, rule in rules.items()}
    tables = [_ratios(source, METRICS["selection_rate"].at(rule), name) for name, rule in rules.items()]
    return concat(tables, "attribute", "measure")


def _most_selected(source: Source, rate: Metric) -> list[int]:
    """Each attribute's group with the highest rate among the large ones or, failing any, its largest known group."""
    rates = np.nan_to_num(source.measure([rate]).groups.value[:, 0], nan=-1)
    large = source.can_lead & (source.sizes >= SMALLEST_SHARE * len(source.predictions.label))
    merits = np.array([source.sizes * source.grouping.known, np.where(large, rates, -2)])
    return [int(np.lexsort(merits[:, own])[-1]) for own in source.grouping.by_attribute]


def _ratios(source: Source, rate: Metric, name: str) -> pl.DataFrame:
    measured = source.measure([rate], _most_selected(source, rate))
    own, most = measured.groups[:, 0], measured.references[:, 0]
    ratio, interval = divide(own.value, most.value), ratio_interval(own, most, source.settings.confidence_level)
    low, high = np.where(measured.grouping.compared, interval, ratio)
    # The rule is about the ratio as seen. The interval says whether a fresh sample could fall on the other side.
    below = ratio.round(12) < FOUR_FIFTHS
    beyond_noise = pl.Series(np.where(below, high < FOUR_FIFTHS, low >= FOUR_FIFTHS))
    return table(
        **group_keys(measured),
        measure=text([name] * len(ratio)),
        **named("rate", source.group_limits(measured)[..., 0]),
        reference=text(measured.grouping.reference),
        **named("ratio", np.array([ratio, low, np.where(np.isinf(high), np.nan, high)])),
        four_fifths=text(first_that_holds({"below": below, "above": ratio >= 0}, "undefined")),
        beyond_noise=beyond_noise.set(pl.Series(np.isnan(ratio)), None),
    )
