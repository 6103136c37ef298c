"""One fixed split into training, validation and test rows."""

import numpy as np
from numpy.typing import NDArray

from realgap.checks import check_count, check_range
from realgap.data.predictions import Rows
from realgap.data.runs.layout import PARTS, TEST, TRAIN, VALIDATION
from realgap.errors import RealgapError

SHARE = 0.2
_GOLDEN = (5**0.5 - 1) / 2


def split_rows(
    rows: Rows,
    given: NDArray[np.int8] | None = None,
    *,
    test_share: float = SHARE,
    validation_share: float = SHARE,
    state: int = 0,
) -> NDArray[np.int8]:
    """Each row's part. A given split is kept, but one with no validation rows lends them from training."""
    cluster = np.arange(len(rows.label)) if rows.cluster is None else rows.cluster
    check_count("--split-seed", state, 0, 2**32)
    check_range("--test-share", test_share, 0, 1)
    check_range("--validation-share", validation_share or None, 0, 1)
    if test_share + validation_share >= 1:
        raise RealgapError("--test-share and --validation-share leave no rows to train on.")
    if given is None:
        place = _places(rows, cluster, state)
        part = np.select([place < test_share, place < test_share + validation_share], [TEST, VALIDATION], TRAIN)
    else:
        _check_clusters(given, cluster)
        lent = (given == TRAIN) & (_places(rows, cluster, state) < validation_share) & (given != VALIDATION).all()
        part = np.where(lent, VALIDATION, given)
    return part.astype(np.int8)


def check_parts(rows: Rows, part: NDArray[np.int8], *, validated: bool = True) -> None:
    """Refuse a split with a part that lacks positives or negatives."""
    weighty = np.ones(len(part), bool) if rows.weight is None else rows.weight > 0
    for which in (TRAIN, TEST, VALIDATION) if validated or (part == VALIDATION).any() else (TRAIN, TEST):
        labels = rows.label[(part == which) & weighty]
        if labels.all() or not labels.any():
            raise RealgapError(
                f"The {PARTS[which]} part has {labels.sum():,} positive and {(~labels).sum():,} negative rows, and "
                f'needs both. Check "{rows.task}" and any --split or --cluster, or bring more rows.'
            )


def _places(rows: Rows, cluster: NDArray[np.int64], state: int) -> NDArray[np.float64]:
    """A number from 0 to 1 for each row, shared within a cluster and spread evenly within each stratum.

    Clusters are lined up by outcome, groups and size, at random otherwise. Steps of the golden ratio
    along that line fill 0 to 1 evenly over any stretch, so even a small stratum is divided fairly.
    """
    _, first, cluster, size = np.unique(cluster, return_index=True, return_inverse=True, return_counts=True)
    rng = np.random.default_rng(state)
    groups = [attribute.codes[first] for attribute in reversed(rows.attributes)]
    order = np.lexsort(np.array([rng.random(len(first)), size, *groups, np.bincount(cluster, rows.label) > 0]))
    places = np.empty(len(first))
    places[order] = (rng.random() + _GOLDEN * np.arange(len(first))) % 1
    return places[cluster]


def _check_clusters(part: NDArray[np.int8], cluster: NDArray[np.int64]) -> None:
    one_part = np.empty(cluster.max() + 1, np.int8)
    one_part[cluster] = part
    if divided := len(np.unique(cluster[one_part[cluster] != part])):
        raise RealgapError(
            f"The --split divides {divided:,} of the clusters, so the model would be tested on people it has "
            "seen. Keep each cluster in one part, or omit --split."
        )
