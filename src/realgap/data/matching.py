"""Two sets of predictions that are to be compared row by row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from realgap.data.columns.class_labels import index_type
from realgap.data.columns.numbers import is_zero_one
from realgap.data.columns.spelling import bare_key, fold
from realgap.data.outputs.multiclass import with_further_classes
from realgap.data.predictions import Attribute, Predictions
from realgap.errors import RealgapError

_ABOUT_CLUSTERS = ("found-clusters", "pooled-runs", "repeated-blocks", "few-units", "blank-clusters", "uneven-clusters")


def on_same_rows(baseline: Predictions, candidate: Predictions, fix: str) -> tuple[Predictions, Predictions]:
    """Both, with every attribute that either has. `fix` says how to get the same rows."""
    if baseline.outcome != candidate.outcome:
        raise RealgapError(
            f"The baseline's outcome is {baseline.outcome} and the candidate's is {candidate.outcome}. Both must "
            "predict the same thing. For a table, say what with --outcome."
        )
    if baseline.classes != candidate.classes:
        baseline, candidate = _with_same_classes(baseline, candidate)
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
    if predictions.outcome == "binary" and predictions.decisions is None and all(map(is_zero_one, predictions.scores)):
        return replace(predictions, kind="decision")
    return predictions


def _with_same_classes(*sides: Predictions) -> list[Predictions]:
    """Each with the classes of both, since either may give answers that the other never does."""
    names: dict[str, str] = {}
    for name in (name for side in sides for name in side.classes):
        names.setdefault(bare_key(name), name)
    places, matched = {each: place for place, each in enumerate(names)}, []
    for side in sides:
        own = [places[bare_key(name)] for name in side.classes]
        table, cube = np.array(own, index_type(len(names))), side.class_scores
        if cube is not None:
            order = np.argsort([*own, *sorted(set(places.values()) - set(own))])
            cube = with_further_classes(cube, len(names)).take(order, axis=1)
        fields: dict[str, Any] = {
            "label": table.take(side.label),
            "scores": table.take(side.scores),
            "class_scores": cube,
        }
        matched.append(replace(side, classes=tuple(names.values()), **fields))
    return matched


def _difference(one: Predictions, other: Predictions, attributes: list[tuple[Attribute, Attribute]]) -> str | None:
    def same(first: np.ndarray | None, second: np.ndarray | None) -> bool:
        return first is second if first is None or second is None else np.allclose(first, second, 1e-9, 0)

    def follow_up(side: Predictions) -> np.ndarray | None:
        own = side.follow_up
        return None if own is None else np.concatenate([own.time, [own.horizon], own.censored(side.label)])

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
    if not same(one.per, other.per):
        return "what their values are counted per differs"
    if not same(*map(follow_up, (one, other))):
        return "their times or horizons differ"
    for first, second in attributes:
        names = {fold(name): code for code, name in enumerate(first.groups)}
        as_first = np.array([names.get(fold(name), -1) for name in second.groups])
        if not np.array_equal(first.codes, as_first[second.codes]):
            return f'their "{first.name}" differs'
    if not same(first_rows(one.cluster), first_rows(other.cluster)):
        return "their clusters differ"
    relative = (None if each is None else each / each.max() for each in (one.weight, other.weight))
    return None if same(*relative) else "their weights differ"
