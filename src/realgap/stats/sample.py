"""The rows that the statistics work on, and ways to divide them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.metrics.formulas import OneClass, View
from realgap.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Sample:
    """Independent seeds' scores on the same rows."""

    scores: NDArray[Any]
    """Seeds × rows."""
    label: Bools
    weight: Floats | None = None
    cluster: Ints | None = None
    seeds: Ints | None = None
    """Which rows of `scores` to use, if not all."""
    certainty: float = 1.0
    """The score that means certain, where scores are read as risks."""
    truth: NDArray[Any] | None = None
    """What takes the label's place if that is no yes or no: each row's class, its number, or what it is counted per."""
    class_scores: NDArray[Any] | None = None
    """Seeds × classes × rows."""
    follow_up: tuple[Floats, Bools] | None = None
    """Where outcomes may be censored: each row's time, up to the horizon, and whether it was lost then."""

    def seen_as(self, view: View) -> "Sample":
        if not isinstance(view, OneClass):
            return replace(self, follow_up=None) if view else self
        scores = self.class_scores[:, view.number] if view.by_score and self.class_scores is not None else self.scores
        return replace(self, scores=scores, label=np.asarray(self.truth == view.number))

    @property
    def seed_index(self) -> Ints:
        return np.arange(len(self.scores)) if self.seeds is None else self.seeds

    @cached_property
    def relative_weight(self) -> Floats:
        """In units of the largest weight, so that their scale cannot overflow a square."""
        return np.ones(len(self.label)) if self.weight is None else self.weight / self.weight.max()

    @cached_property
    def n_clusters(self) -> int | None:
        return None if self.cluster is None else int(np.count_nonzero(np.bincount(self.cluster)))

    def label_weights(self, rows: Ints) -> Floats:
        """These rows' weights as positives and as negatives, along the first axis."""
        label = self.label[rows]
        return np.stack([label, ~label]) * self.relative_weight[rows]


@dataclass(frozen=True)
class Partition:
    """A division of the rows into domains: sets that each get an estimate."""

    domain: Ints
    """Each row's. One that is numbered `n_domains` lies outside them all."""
    n_domains: int
    reference: int = 0
    """The domain that the others are compared with."""
    clustered: bool = True
    """False treats every row as a cluster of its own."""
    reweighting: Floats | None = None
    """What each row's weight is multiplied by."""


@dataclass(frozen=True)
class AgainstRest:
    """Groups that are each compared with the other known ones, pooled. The domains are each group and then its rest."""

    group: Ints
    """Each row's."""
    known: Bools
    """Each group's."""
    reweighting: Floats | None = None

    def partition(self, group: int) -> Partition:
        domain = np.where(self.known, 1, 2).astype(np.uint8)
        domain[group] = 0
        return Partition(domain[self.group], 2, reference=1, reweighting=self.reweighting)

    def __iter__(self) -> Iterator[Partition]:
        return map(self.partition, range(len(self.known)))


WHOLE, WHOLE_UNCLUSTERED = 0, 1
"""Every list of domains begins with the whole test set, as it is and as if it had no clusters."""


def rows_by_code(codes: Ints, n_codes: int) -> list[Ints]:
    """The rows that have each code, in their order."""
    order = np.argsort(codes.astype(np.min_scalar_type(n_codes)), kind="stable")
    return [*np.split(order, np.bincount(codes, minlength=n_codes).cumsum())[:n_codes]]
