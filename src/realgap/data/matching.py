"""Two sets of predictions that are to be compared row by row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from realgap.data.columns.numbers import is_zero_one
from realgap.data.columns.spelling import fold
from realgap.data.predictions import Attribute, Predictions
from realgap.errors import RealgapError

_ABOUT_CLUSTERS = ("found-clusters", "pooled-runs", "repeated-blocks", "few-units", "blank-clusters")


def on_same_rows(baseline: Predictions, candidate: Predictions, fix: str) -> tuple[Predictions, Predictions]:
    """Both, with every attribute that either has. `fix` says how to get the same rows."""
    ours, theirs = ({fold(each.name): each for each in side.attributes} for side in (baseline, candidate))
    if difference := _difference(baseline, candidate, [(ours[name], theirs[name]) for name in ours if name in theirs]):
        raise RealgapError(f"The baseline and the candidate are not scored on the same rows: {difference}. {fix}")
    attributes = (*ours.values(), *(theirs[name] for name in theirs if name not in ours))
    first, second = (replace(side, attributes=attributes, validation=None) for side in (baseline, candidate))
    return first, second


def with_same_clusters(sides: Sequence[Predictions]) -> list[Predictions]:
    """Two sides of one table, in which only one side's scores may have shown the id. The widest tie counts for both."""
    tied = {int(side.cluster.max()): side for side in sides if side.cluster is not None}
    if not tied or len({len(side.label) for side in sides}) > 1:
        return list(sides)
    best = tied[min(tied)]
    found = [note for note in best.notes if note.code in _ABOUT_CLUSTERS]
    notes = {side: (*(note for note in side.notes if note.code not in _ABOUT_CLUSTERS), *found) for side in sides}
    return [replace(one, cluster=best.cluster, cluster_column=best.cluster_column, notes=notes[one]) for one in sides]


def as_decisions(predictions: Predictions) -> Predictions:
    """Scores that are all 0 or 1 are decisions, which no threshold applies to and which have no AUC."""
    if predictions.decisions is None and all(map(is_zero_one, predictions.scores)):
        return replace(predictions, kind="decision")
    return predictions


def _difference(one: Predictions, other: Predictions, attributes: list[tuple[Attribute, Attribute]]) -> str | None:
    def same(first: np.ndarray | None, second: np.ndarray | None) -> bool:
        return first is second if first is None or second is None else np.allclose(first, second, 1e-9, 0)

    def first_rows(cluster: np.ndarray | None) -> np.ndarray | None:
        """For each row, the first row of its cluster, which does not depend on how the clusters are numbered."""
        if cluster is None:
            return None
        _, first, inverse = np.unique(cluster, return_index=True, return_inverse=True)
        return np.asarray(first[inverse])

    if len(one.label) != len(other.label):
        return f"they have {len(one.label):,} and {len(other.label):,}"
    if one.origin and other.origin and one.origin.n_rows == other.origin.n_rows and one.origin != other.origin:
        return "they are different rows of the table"
    if not np.array_equal(one.label, other.label):
        return "their labels differ"
    for first, second in attributes:
        names = {fold(name): code for code, name in enumerate(first.groups)}
        as_first = np.array([names.get(fold(name), -1) for name in second.groups])
        if not np.array_equal(first.codes, as_first[second.codes]):
            return f'their "{first.name}" differs'
    if not same(first_rows(one.cluster), first_rows(other.cluster)):
        return "their clusters differ"
    relative = (None if each is None else each / each.max() for each in (one.weight, other.weight))
    return None if same(*relative) else "their weights differ"
