"""Impact ratios: how often each group gets the good outcome, over the group that gets it most."""

from dataclasses import replace

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import concat, group_keys, intervals, table, text
from realgap.metrics import METRICS
from realgap.stats.arrays import divide
from realgap.stats.intervals import ratio_interval
from realgap.stats.tally import Rule

FOUR_FIFTHS = 0.8
SMALLEST_SHARE = 0.02
"""A group with less of the rows than this is shown, but is not the yardstick for the others."""
_OPPOSITES = {"selected": "not_flagged", "above_median": "not_above_median"}


def impact(source: Source) -> pl.DataFrame:
    rules: dict[str, Rule] = {}
    if source.flagged:
        rules["selected"] = source.sample.rule
    if source.predictions.kind == "score":
        rules["above_median"] = replace(source.sample, thresholds=source.medians, decisions=None).rule
    if source.settings.flag_is == "harm":
        rules = {_OPPOSITES[name]: _opposite(rule) for name, rule in rules.items()}
    return concat([_ratios(source, rule, name) for name, rule in rules.items()], "attribute", "measure")


def _opposite(rule: Rule) -> Rule:
    return lambda scores, seeds: np.logical_not(rule(scores, seeds))


def _ratios(source: Source, rule: Rule, name: str) -> pl.DataFrame:
    (first,) = source.under([rule], METRICS["selection_rate"])
    rate, tops = np.nan_to_num(first.groups.sides.estimate[:, 0], nan=-1), []
    large = source.can_lead & (source.sizes >= SMALLEST_SHARE * len(source.sample.label))
    for attribute in source.attributes:
        own = np.array(first.attribute) == attribute.name
        # The highest rate among the large groups or, failing any, the largest known group.
        tops.append(int(np.lexsort([(source.sizes * first.known)[own], np.where(large, rate, -2)[own]])[-1]))

    (measured,) = source.under([rule], METRICS["selection_rate"], references=tops)
    a, b = measured.groups.sides[:, 0], measured.references.sides[:, 0]
    ratio = divide(a.estimate, b.estimate)
    low, high = np.where(np.isnan(ratio), np.nan, np.where(measured.compared, ratio_interval(a, b), 1))
    # The rule is about the ratio as seen. The interval says whether a fresh sample could fall on the other side.
    below = ratio.round(12) < FOUR_FIFTHS
    return table(
        **group_keys(measured),
        measure=text([name] * len(ratio)),
        **intervals("rate", measured),
        reference=text(measured.reference),
        ratio=ratio,
        ratio_low=low,
        ratio_high=np.where(np.isinf(high), np.nan, high),
        four_fifths=text(np.select([below, ratio >= 0], ["below", "above"], "undefined").tolist()),
        beyond_noise=pl.Series(np.where(below, high < FOUR_FIFTHS, low >= FOUR_FIFTHS)).set(
            pl.Series(np.isnan(ratio)), None
        ),
    )
