"""The group that the model serves worst on each metric, and how badly it may be served."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import concat, named, table, text, why_worst_is_open
from realgap.metrics import Metric
from realgap.stats.arrays import Ints
from realgap.stats.contrasts import level
from realgap.stats.extremes import extremes, furthest


def worst_group(source: Source) -> pl.DataFrame:
    """A row for each attribute and metric, unless the user has yet to say which way is good."""
    groups = np.flatnonzero(source.grouping.known & source.shown)
    if not (len(groups) and source.measured.metrics):
        return pl.DataFrame()
    group, metric = source.measured.table_rows(groups)
    directed = np.array([not each.lacks_direction for each in source.measured.metrics])[metric]
    if not len(group := group[directed]):
        return pl.DataFrame()
    metric = metric[directed]
    two_sided = np.array([each.ideal is not None for each in source.measured.metrics])[metric]
    tables = [_worst(source, group[own], metric[own]) for own in (~two_sided, two_sided) if own.any()]
    return concat(tables, "attribute") if len(tables) > 1 else tables[0]


def _worst(source: Source, group: Ints, metric: Ints) -> pl.DataFrame:
    """Of metrics that all have an ideal, or all lack one. A group without a value could have any."""
    measured, grouping, confidence_level = source.measured, source.grouping, source.settings.confidence_level
    first, sets = measured.by_attribute_and_metric(group, metric)
    worst_is = np.array([_worst_is(each, source.settings.flag_is) for each in measured.metrics])[metric[first]]
    values = level(measured.groups[group, metric])
    if worst_is[0] == "furthest":
        found = furthest(values, np.array([measured.metrics[m].ideal for m in metric[first]]), confidence_level, sets)
    else:
        found = extremes(values, (worst_is == "highest")[sets], confidence_level, sets)

    undefined, has_value = np.isnan(values.value + values.variance), found.index >= 0
    n_undefined, n_could_be = (np.bincount(sets, each).astype(int) for each in (undefined, undefined | found.could_be))
    least, most = (bound[first] for bound in values.bounds)
    low = np.where((n_undefined > 0) & (worst_is != "highest"), least, found.low)
    high = np.where((n_undefined > 0) & (worst_is != "lowest"), most, found.high)
    limits = np.array([found.value, low, high])
    return table(
        attribute=text(grouping.attribute, group[first]),
        metric=text(measured.names, metric[first]),
        group=text(grouping.group, group[found.index]).set(pl.Series(~has_value), None),
        **named("estimate", np.where(has_value & np.isfinite(limits), limits, np.nan)),
        worst_is=text(worst_is),
        n_groups=np.bincount(sets),
        n_could_be_worst=n_could_be,
        n_undefined=n_undefined,
        reason=why_worst_is_open(n_undefined),
    )


def _worst_is(metric: Metric, flag_is: str | None) -> str:
    """Where errors give no direction, a flag is taken as the good outcome unless it is said to be a harm."""
    if metric.ideal is not None:
        return "furthest"
    return "highest" if metric.better < 0 or (not metric.better and flag_is == "harm") else "lowest"
