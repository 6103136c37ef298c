"""The group that the model serves worst on each metric, and how badly it may be served."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import named, table, text
from realgap.metrics import Metric
from realgap.stats.contrasts import level
from realgap.stats.extremes import extremes
from realgap.wording import count


def worst_group(source: Source) -> pl.DataFrame:
    """A row for each attribute and metric. A group without a value could have any, and the interval allows for it."""
    measured, grouping = source.measured, source.grouping
    groups = np.flatnonzero(grouping.known & (source.sizes >= source.withhold_below))
    if not (len(groups) and measured.metrics):
        return pl.DataFrame()
    group, metric = at = measured.table_rows(groups)
    attribute = np.concatenate([np.full(len(own), number) for number, own in enumerate(grouping.by_attribute)])
    _, first, sets = np.unique(attribute[group] * len(measured.metrics) + metric, True, True)
    worst_is = np.array([_worst_is(each, source.settings.flag_is) for each in measured.metrics])[metric]
    values = level(measured.groups[at])
    found = extremes(values, worst_is == "highest", source.settings.confidence_level, sets)

    undefined, has_value = np.isnan(values.value), found.index >= 0
    n_undefined, n_could_be = (np.bincount(sets, each).astype(int) for each in (undefined, undefined | found.could_be))
    least, most = (bound[first] for bound in values.bounds)
    low = np.where((n_undefined > 0) & (worst_is[first] != "highest"), least, found.low)
    high = np.where((n_undefined > 0) & (worst_is[first] != "lowest"), most, found.high)
    limits, worst = np.array([found.value, low, high]), group[found.index]
    return table(
        attribute=text(grouping.attribute, group[first]),
        metric=text(measured.names, metric[first]),
        group=text(grouping.group, worst).set(pl.Series(~has_value), None),
        **named("estimate", np.where(has_value & np.isfinite(limits), limits, np.nan)),
        worst_is=text(worst_is[first]),
        n_groups=np.bincount(sets),
        n_could_be_worst=n_could_be,
        n_undefined=n_undefined,
        reason=text(
            [f"undefined in {count(n, 'group')}, which could be the worst" if n else None for n in n_undefined]
        ),
    )


def _worst_is(metric: Metric, flag_is: str | None) -> str:
    """Where errors give no direction, a flag is taken as the good outcome unless it is said to be a harm."""
    return "highest" if metric.better < 0 or (not metric.better and flag_is == "harm") else "lowest"
