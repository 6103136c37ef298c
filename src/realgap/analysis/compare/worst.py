"""How the model does for the group that it serves worst, before and after."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.compare.changes import Changes
from realgap.analysis.disclosure.counts import Group
from realgap.analysis.disclosure.published import AmongDecoys
from realgap.analysis.tables import named, table, text, why_worst_is_open
from realgap.stats.contrasts import level
from realgap.stats.paired import own_change
from realgap.stats.worst_change import worst_change


def worst_group(changes: Changes, left_out: Collection[Group]) -> pl.DataFrame:
    """A row for each attribute and each metric of errors that some known group has under both models."""
    measured, grouping = changes.old, changes.old.grouping
    included = grouping.known & [key not in left_out for key in zip(grouping.attribute, grouping.group, strict=True)]
    better = np.array([each.better for each in measured.metrics])
    group, metric = (
        each[included[measured.group_rows[0]] & (better[measured.group_rows[1]] != 0)] for each in measured.group_rows
    )
    if not len(group):
        return pl.DataFrame()
    first, sets = measured.by_attribute_and_metric(group, metric)
    own = changes.paired[grouping.domain[group], metric]
    change, confidence_level = own_change(own, changes.same_seeds), changes.settings.confidence_level
    found = worst_change(level(own.old), level(own.new), change, better[metric] < 0, confidence_level, sets)
    limits = np.array([found.value, found.low, found.high])
    n_undefined = np.bincount(sets, np.isnan(change.value + change.variance)).astype(int)
    return table(
        attribute=text(grouping.attribute, group[first]),
        metric=text(measured.names, metric[first]),
        baseline_group=text(grouping.group, group[found.old.index]),
        baseline=found.old.value,
        candidate_group=text(grouping.group, group[found.new.index]),
        candidate=found.new.value,
        **named("estimate", np.where(np.isfinite(limits), limits, np.nan)),
        n_groups=np.bincount(sets),
        reason=why_worst_is_open(n_undefined),
    ).drop_nulls("estimate")


@dataclass(eq=False)
class PublishedChanges(AmongDecoys):
    """The worst group is the worst of those shown. A withheld one would lend the row its name or its limits."""

    def _own(self, version: Any, name: str) -> pl.DataFrame:
        return version._worst_group(self.withheld) if name == "worst_group" else super()._own(version, name)
