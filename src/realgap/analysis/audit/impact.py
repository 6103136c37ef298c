"""Impact ratios: how often each group gets the good outcome, over the group that gets it most."""

from typing import NamedTuple

import numpy as np
import polars as pl

from realgap.analysis.audit.pairs import side_by_side
from realgap.analysis.audit.source import Source
from realgap.analysis.measure import Measured
from realgap.analysis.tables import concat, first_that_holds, group_keys, named, table, text
from realgap.metrics import METRICS
from realgap.metrics.rules import Rule, opposite
from realgap.stats.arrays import Floats, Ints, divide
from realgap.stats.contrasts import level, ratio_interval

FOUR_FIFTHS = 0.8
SMALLEST_SHARE = 0.02
"""A group with less of the rows than this is shown, but is not the yardstick for the others."""
_OPPOSITES = {"selected": "not_flagged", "above_median": "not_above_median"}


class Ratios(NamedTuple):
    measured: Measured
    most_selected: Ints
    """For each group, the one that it is set against."""
    limits: Floats
    """The ratio and its limits × groups. An unbounded upper limit is infinite."""


def impact(source: Source) -> pl.DataFrame:
    tables = [_table(source, *each) for each in good_outcomes(source).items()]
    return concat(tables, "attribute", "measure") if tables else pl.DataFrame()


def good_outcomes(source: Source) -> dict[str, Rule]:
    """The rules that say who gets the good outcome, by name. That of the decisions comes first."""
    rules: dict[str, Rule] = {}
    if source.model.rule:
        rules["selected"] = source.model.rule
    if source.has_scores:
        rules["above_median"] = source.above_median
    if source.settings.flag_is == "harm":
        return {_OPPOSITES[name]: opposite(rule) for name, rule in rules.items()}
    return rules


def ratios(source: Source, rule: Rule) -> Ratios:
    """Over the highest rate among the attribute's large groups or, failing any, that of its largest known group."""
    measured = source.measure([METRICS["selection_rate"].at(rule)])
    rates, known_sizes = measured.groups.value[:, 0], source.sizes * source.grouping.known
    large = source.can_lead & (source.sizes >= SMALLEST_SHARE * len(source.predictions.label)) & ~np.isnan(rates)
    most_selected, limits = np.empty(len(rates), int), np.empty((2, len(rates)))
    for attribute, own in enumerate(source.grouping.by_attribute):
        largest = np.lexsort([known_sizes[own], (source.grouping.known & source.shown)[own]])[-1:]
        leaders = np.flatnonzero(large[own]) if large[own].any() else largest
        most_selected[own] = own[leaders][np.lexsort([known_sizes[own][leaders], rates[own][leaders]])[-1]]
        limits[:, own] = _limits(measured, attribute, leaders, source.settings.confidence_level)
    ratio = divide(rates, rates[most_selected])
    return Ratios(measured, most_selected, np.where(np.isnan(ratio), np.nan, [ratio, *limits]))


def _limits(measured: Measured, attribute: int, leaders: Ints, confidence_level: float) -> Floats:
    """The group that leads as seen may do so by luck. The true ratio is the least of those against every possible
    leader, so it gets the limits of `stats.extremes`. A leader's ratio to itself is 1."""
    groups = measured.grouping.by_attribute[attribute]
    leads = np.isin(np.arange(len(groups)), leaders)
    least, most = level(measured.groups[groups, 0]).interval(confidence_level)
    rivals = leaders[~(most[leaders] < least[leaders].max())]  # one that is clearly behind would set neither limit
    group, rival = np.nonzero(np.arange(len(groups))[:, None] != rivals)
    own, other = side_by_side(measured, attribute, 0, group, rivals[rival])
    low, high = ratio_interval(own, other, confidence_level)
    # A rival that got nothing gives no ratio, and may still lead in truth.
    low = np.where(other.value == 0, least[group] / most[rivals[rival]], low)
    n_rivals = len(leaders) - leads[group]
    for n in np.unique(n_rivals[n_rivals > 1]):
        pairs = n_rivals == n
        _, high[pairs] = ratio_interval(own[pairs], other[pairs], 1 - (1 - confidence_level) / n)
    limits = np.tile(np.where(leads, 1.0, np.inf), (2, 1))
    np.fmin.at(limits[0], group, low)
    np.fmin.at(limits[1], group, high)
    return limits


def _table(source: Source, name: str, rule: Rule) -> pl.DataFrame:
    measured, most_selected, (ratio, low, high) = ratios(source, rule)
    # The rule is about the ratio as seen. The interval says whether a fresh sample could fall on the other side.
    below = ratio.round(12) < FOUR_FIFTHS
    beyond_noise = pl.Series(np.where(below, high < FOUR_FIFTHS, low >= FOUR_FIFTHS))
    return table(
        **group_keys(measured),
        measure=text([name] * len(ratio)),
        **named("rate", source.group_limits(measured)[..., 0]),
        reference=text(measured.grouping.group, most_selected),
        **named("ratio", np.array([ratio, low, np.where(np.isinf(high), np.nan, high)])),
        four_fifths=text(first_that_holds({"below": below, "above": ratio >= 0}, "undefined")),
        beyond_noise=beyond_noise.set(pl.Series(np.isnan(ratio)), None),
    )
