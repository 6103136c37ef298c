"""Which groups are too small to show."""

from collections.abc import Sequence

import numpy as np

from realgap.analysis.disclosure import WITHHOLD_NOTHING
from realgap.data.clusters.hints import TEMPLATE, UNIT, named_as
from realgap.data.columns.ids import FEW_ROWS, MANY_VALUES, id_like
from realgap.data.predictions import Attribute, Rows
from realgap.stats.arrays import Bools, Ints


def people_of(rows: Rows) -> Ints | None:
    """Each row's cluster, if the clusters are people or households: named so, or else many and small.

    A group may rightly lie in a few sites or templates.
    """
    name = rows.cluster_column or ""
    if rows.cluster is None or named_as(UNIT, name) or named_as(TEMPLATE, name):
        return None
    sizes = np.unique(rows.cluster, return_counts=True)[1]
    are_many_and_small = len(sizes) >= MANY_VALUES and np.median(sizes) <= FEW_ROWS
    return rows.cluster if are_many_and_small or id_like(name) else None


def too_small(attributes: Sequence[Attribute], people: Ints | None, min_size: int) -> Bools:
    """For each group of each attribute in turn: whether it has fewer people than this, or failing those, fewer rows."""
    sizes = np.concatenate([_sizes(attribute, people) for attribute in attributes])
    return np.asarray((sizes < min_size) & (min_size > WITHHOLD_NOTHING))


def _sizes(attribute: Attribute, people: Ints | None) -> Ints:
    n_groups = len(attribute.groups)
    codes = attribute.codes if people is None else np.unique(people * n_groups + attribute.codes) % n_groups
    return np.bincount(codes, minlength=n_groups)
