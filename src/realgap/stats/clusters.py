"""Rows that belong together. Their influences are added up before they are squared, which gives the sandwich variance
(Liang and Zeger 1986, Biometrika 73:13), and they count by Kish's effective size (Survey Sampling, 1965)."""

import numpy as np

from realgap.stats.arrays import Floats, Ints, divide
from realgap.stats.sample import Sample


class Clusters:
    """Adds rows up by their cluster. Without clusters, each row is its own."""

    def __init__(self, cluster: Ints | None) -> None:
        self._order = None if cluster is None else np.argsort(cluster, kind="stable")
        self._starts = (
            np.empty(0, int) if cluster is None else np.flatnonzero(np.diff(cluster[self._order], prepend=-1))
        )

    @classmethod
    def among(cls, sample: Sample, rows: Ints) -> "Clusters":
        return cls(None if sample.cluster is None else sample.cluster[rows])

    def sum(self, values: Floats) -> Floats:
        """From rows to clusters, along the last axis."""
        ordered = values if self._order is None else values.take(self._order, -1)
        return np.add.reduceat(ordered, self._starts, -1) if 0 < len(self._starts) < values.shape[-1] else ordered


def kish_n(weights: Floats) -> Floats:
    """How many equal weights these are worth, along the last axis."""
    return divide(weights.sum(axis=-1) ** 2, (weights**2).sum(axis=-1), 0)


def effective_cases(sample: Sample, rows: Ints) -> float:
    """The effective number of clusters that hold these rows' positives, or their negatives if that is fewer."""
    return float(kish_n(Clusters.among(sample, rows).sum(sample.label_weights(rows))).min())
