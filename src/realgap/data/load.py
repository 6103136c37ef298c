"""From what the user has to `Predictions`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

from realgap.data.bins import to_ranges
from realgap.data.column import Column
from realgap.data.groups import intersection, take_rows, to_attribute
from realgap.data.ids import repeated_ids, to_clusters
from realgap.data.inputs import Inputs, gather_inputs
from realgap.data.labels import Labels, to_labels
from realgap.data.left_out import left_out_note
from realgap.data.long_form import check_unique, widen
from realgap.data.names import Header
from realgap.data.predictions import Attribute, Predictions
from realgap.data.read import missing_keys
from realgap.data.scores import Scores, to_scores
from realgap.data.weights import to_weights
from realgap.errors import RealgapError
from realgap.notes import Note


class _DataFrame(Protocol):
    @property
    def columns(self) -> Any: ...


TableLike: TypeAlias = str | os.PathLike[str] | Mapping[Any, Any] | _DataFrame
"""A path, a dictionary of arrays, or a pandas, Polars or Arrow frame."""
ArrayLike: TypeAlias = npt.ArrayLike | Sequence[Any]
"""One value per row."""


def load_predictions(
    data: TableLike | None,
    *,
    label: str | ArrayLike,
    groups: str | Sequence[str] | ArrayLike | TableLike,
    score: str | Sequence[str] | ArrayLike | None = None,
    prediction: str | Sequence[str] | ArrayLike | None = None,
    seed: str | ArrayLike | None = None,
    row_id: str | ArrayLike | None = None,
    cluster: str | ArrayLike | None = None,
    weight: str | ArrayLike | None = None,
    positive: object = None,
    missing: object = (),
    bins: Mapping[str, Sequence[float]] | None = None,
    intersect: bool = False,
) -> Predictions:
    """Read and check labels, groups and scores. docs/input.md describes what is accepted.

    Parameters
    ----------
    data
        The table whose columns the other arguments name, or None if they are all arrays.
    label, cluster, weight
        A column name or one value per row.
    groups
        A column name, a list of them, one value per row, or a dictionary or frame of attributes.
    score, prediction
        Exactly one of the two: a column name, a pattern or list of columns with one per seed, one value
        per row, or a seeds × rows array.
    seed, row_id
        For a table with one line per seed and row. `row_id` alone checks that no row repeats.
    positive
        The label that counts as positive, against all others.
    missing
        A value, or several, that means blank in any column.
    bins
        For each numeric attribute to cut into ranges, the edges.
    intersect
        Whether to add the intersection of all attributes.

    Examples
    --------
    >>> loaded = load_predictions(None, label=["no", "yes"], groups=["b", "a"], score=[0.2, 0.9])
    >>> loaded.label.tolist(), loaded.attributes[0].groups
    ([False, True], ('a', 'b'))
    """
    if (score is None) == (prediction is None):
        raise RealgapError("Give either --score, for risks or other numbers, or --prediction, for 0/1 decisions.")
    if seed is not None and row_id is None:
        raise RealgapError("--seed needs --row-id, the column that says which lines are the same row.")
    kind, values = ("score", score) if prediction is None else ("prediction", prediction)
    optional = {"cluster": cluster, "weight": weight, "seed": seed, "row_id": row_id}
    roles = {"label": label} | {role: spec for role, spec in optional.items() if spec is not None}
    blanks = missing_keys(missing)
    inputs = gather_inputs(data, roles, groups, values, kind, blanks)
    inputs, labels, scores = _one_line_per_row(inputs, positive, blanks, decisions=prediction is not None)
    attributes, notes = _attributes(inputs.groups, bins or {})
    notes = [*inputs.notes, *labels.notes, *notes]

    matrix, outcome = scores.matrix, labels.positive
    unscored = scores.blank_rows(~labels.blank, inputs.roles["label"]) & ~labels.blank
    if (dropped := labels.blank | unscored).any():
        notes.append(left_out_note({"label": labels.blank, kind: unscored}, attributes))
        if dropped.all():
            raise RealgapError(f"No row has both a label and a {kind}. Check the columns, and any --missing.")
        kept = np.flatnonzero(~dropped)
        inputs, matrix, outcome = inputs.take(kept), scores.on_rows(kept), outcome[kept]
        attributes = [take_rows(attribute, kept) for attribute in attributes]

    clusters, cluster_notes = (
        (None, repeated_ids(inputs.ids)) if cluster is None else to_clusters(inputs.roles["cluster"])
    )
    return Predictions(
        scores=matrix,
        kind="score" if prediction is None else "decision",
        seeds=scores.seeds,
        label=outcome,
        attributes=(*attributes, intersection(attributes)) if intersect else tuple(attributes),
        cluster=clusters,
        weight=None if weight is None else to_weights(inputs.roles["weight"]),
        task=inputs.roles["label"].name,
        notes=(*notes, *cluster_notes),
    )


def _one_line_per_row(
    inputs: Inputs, positive: object, missing: frozenset[str], *, decisions: bool
) -> tuple[Inputs, Labels, Scores]:
    """Read the labels and scores, folding the long form if that is what the table is in."""
    labels = to_labels(inputs.roles["label"], positive)
    scores = to_scores(inputs.scores, len(labels.blank), missing, labels.meanings if decisions else None)
    if "seed" not in inputs.roles:
        if "row_id" in inputs.roles:
            check_unique(inputs.roles["row_id"])
        return inputs, labels, scores
    if len(scores.seeds) > 1:
        raise RealgapError("--seed is for a table with one column of scores. With a column per seed, omit it.")
    first_lines, scores = widen(inputs, scores.matrix[0])
    inputs = inputs.take(first_lines)
    return inputs, to_labels(inputs.roles["label"], positive), scores


def _attributes(columns: Sequence[Column], bins: Mapping[str, Sequence[float]]) -> tuple[list[Attribute], list[Note]]:
    named = Header((column.name for column in columns), "the --group columns, which --bins must name")
    edges = {named.find(str(name)): cuts for name, cuts in bins.items()}
    attributes: list[Attribute] = []
    notes: list[Note] = []
    for column in columns:
        attribute, remarks = (
            (to_ranges(column, edges[column.name]), ()) if column.name in edges else to_attribute(column)
        )
        attributes.append(attribute)
        notes += remarks
    return attributes, notes
