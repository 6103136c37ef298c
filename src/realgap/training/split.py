"""One fixed split into training, validation and test rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.checks import FRACTION, whole
from realgap.data.parts import PARTS, TEST, TRAIN, VALIDATION
from realgap.data.predictions import Rows
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.options.declare import Options, option
from realgap.wording import count

SHARE = 0.2
_BANDS = 5
"""How many strata of equal size a number is cut into."""
_GOLDEN = (5**0.5 - 1) / 2


class Shares(Options):
    """How to divide the rows. None is for what the user did not set."""

    test_share: float | None = option("S", default=None, check=FRACTION)
    """The share of rows to test on. Default: 0.2."""
    validation_share: float | None = option("S", default=None)
    """The share of rows to validate on. Default: 0.2."""
    split_seed: int | None = option("N", default=None, check=whole(0, 2**32))
    """The random state of the stratified split. Default: 0."""

    def __post_init__(self) -> None:
        super().__post_init__()
        FRACTION("--validation-share", self.validation_share or None)

    @property
    def settings(self) -> dict[str, Any]:
        """With the defaults filled in, as a run records them."""
        return {
            "test_share": float(SHARE if self.test_share is None else self.test_share),
            "validation_share": float(SHARE if self.validation_share is None else self.validation_share),
            "split_seed": int(self.split_seed or 0),
        }

    def divide(self, rows: Rows, given: NDArray[np.int8] | None = None) -> NDArray[np.int8]:
        """Each row's part. A given split is kept, but one with no validation rows lends them from training."""
        test, validation, seed = self.settings.values()
        cluster = np.arange(len(rows.label)) if rows.cluster is None else rows.cluster
        place = _places(rows, cluster, seed)
        if given is not None:
            self._check_all_used(validated=(validated := VALIDATION in given))
            _check_clusters(given, cluster, rows.cluster_column)
            return given if validated else np.where((given == TRAIN) & (place < validation), VALIDATION, given)
        if test + validation >= 1:
            raise RealgapError("--test-share and --validation-share leave no rows to train on.")
        return np.select([place < test, place < test + validation], [TEST, VALIDATION], TRAIN).astype(np.int8)

    def _check_all_used(self, *, validated: bool) -> None:
        """Beside the user's own split, they serve only to lend validation rows."""
        if self.test_share is not None:
            raise RealgapError("--split says which rows are tested, so it takes no --test-share. Give one of them.")
        if validated and self.validation_share is not None:
            raise RealgapError("--split has its own validation rows, so it takes no --validation-share.")
        if self.split_seed is not None and (validated or self.validation_share == 0):
            raise RealgapError("--split leaves nothing to chance here, so it takes no --split-seed.")


def check_parts(rows: Rows, part: NDArray[np.int8], *, validated: bool = True) -> None:
    """Refuse a split with a part whose labels are all the same."""
    weighty = np.ones(len(part), bool) if rows.weight is None else rows.weight > 0
    for which in (TRAIN, TEST, VALIDATION) if validated or (part == VALIDATION).any() else (TRAIN, TEST):
        labels = rows.label[(part == which) & weighty]
        if (labels == labels[:1]).all():
            lack = f"{count(len(labels), 'row')}, and needs two with different labels"
            if rows.has_positives:
                lack = f"{labels.sum():,} positive and {(~labels).sum():,} negative rows, and needs both"
            raise RealgapError(
                f'The {PARTS[which]} part has {lack}. Check "{rows.task}" and any --split, or bring more rows or '
                "clusters."
            )


def untrained_classes(rows: Rows, part: NDArray[np.int8]) -> Iterator[Note]:
    """A note if there are classes that only the held-out rows have."""
    if rows.classes and (n := len(np.setdiff1d(rows.label, rows.label[part == TRAIN]))):
        yield Note(
            "untrained-classes",
            f"The training rows lack {n:,} of the {len(rows.classes):,} classes, which the model therefore cannot "
            "learn. Merge rare classes, or check any --split.",
        )


def _places(rows: Rows, cluster: NDArray[np.int64], state: int) -> NDArray[np.float64]:
    """A number from 0 to 1 for each row, shared within a cluster and spread evenly within each stratum.

    Clusters are lined up by outcome, groups and size, at random otherwise. Steps of the golden ratio
    along that line fill 0 to 1 evenly over any stretch, so even a small stratum is divided fairly.
    """
    _, first, cluster, size = np.unique(cluster, return_index=True, return_inverse=True, return_counts=True)
    rng = np.random.default_rng(state)
    groups = [attribute.codes[first] for attribute in reversed(rows.attributes)]
    order = np.lexsort(np.array([rng.random(len(first)), size, *groups, _strata(rows, cluster)]))
    places = np.empty(len(first))
    places[order] = (rng.random() + _GOLDEN * np.arange(len(first))) % 1
    return places[cluster]


def _strata(rows: Rows, cluster: NDArray[np.intp]) -> NDArray[Any]:
    """For each cluster: whether it has a positive, the rarest class that it has, or the band of its mean."""
    if rows.outcome == "multiclass":
        rarity = np.argsort(np.argsort(-np.bincount(rows.label), kind="stable"))
        rarest = np.zeros(cluster.max() + 1, np.intp)
        np.maximum.at(rarest, cluster, rarity[rows.label])
        return rarest
    totals = np.bincount(cluster, rows.label)
    if rows.has_positives:
        return totals > 0
    means = totals / np.bincount(cluster)
    return np.searchsorted(np.quantile(means, np.arange(1, _BANDS) / _BANDS), means)


def _check_clusters(part: NDArray[np.int8], cluster: NDArray[np.int64], column: str | None) -> None:
    one_part = np.empty(cluster.max() + 1, np.int8)
    one_part[cluster] = part
    if divided := len(np.unique(cluster[one_part[cluster] != part])):
        together = f'rows with the same "{column}"' if column else "the rows of a cluster"
        raise RealgapError(
            f"--split divides {together} ({count(divided, 'time')}), so the model would be tested on people it "
            "has seen. Keep each one's rows in one part, or omit --split and they will be. Only if those rows have "
            "nothing to do with each other, pass --cluster none."
        )
