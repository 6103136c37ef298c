"""From the columns that the user named to `Rows`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.clusters.ties import Ties, find_ties
from realgap.data.clusters.traits import Traits
from realgap.data.columns.bins import to_ranges
from realgap.data.columns.column import Column
from realgap.data.columns.groups import intersection, to_attribute
from realgap.data.columns.labels import Labels
from realgap.data.columns.numbers import to_weights
from realgap.data.load.inputs import Inputs
from realgap.data.load.left_out import left_out_note, refuse_selective_labels
from realgap.data.predictions import Attribute, Rows
from realgap.data.tables.names import Header
from realgap.errors import RealgapError
from realgap.notes import Note

Bins = Mapping[str, Sequence[float]]


def to_rows(
    inputs: Inputs,
    labels: Labels,
    bins: Bins | None,
    *,
    intersect: bool = False,
    lacking: Mapping[str, NDArray[np.bool_]] | None = None,
    scores: NDArray[Any] | None = None,
    ties: Ties | None = None,
) -> tuple[Rows, NDArray[np.intp] | None]:
    """The rows that have a label and lack nothing else, and which those are if not all.

    Unless the `ties` between them are known already, they are looked for, with one seed's `scores` as evidence.
    """
    attributes, notes = _attributes(inputs.groups, bins)
    ties = ties or find_ties(inputs, Traits(attributes, labels, scores))
    notes = [*(inputs.table.notes if inputs.table else ()), *labels.notes, *notes]
    outcome, kept = labels.positive, None
    reasons = {"label": labels.blank} | {what: rows & ~labels.blank for what, rows in (lacking or {}).items()}
    if (dropped := np.logical_or.reduce(list(reasons.values()))).any():
        notes.append(left_out_note(reasons, attributes))
        if dropped.all():
            wanted = "both " * (len(reasons) > 1) + " and ".join(f"a {what}" for what in reasons)
            raise RealgapError(f"No row has {wanted}. Check the columns, and any --missing.")
        if scores is not None and "weight" not in inputs.roles:
            refuse_selective_labels(labels.blank, scores, attributes)
        kept = np.flatnonzero(~dropped)
        inputs, outcome = inputs.take(kept), outcome[kept]
        attributes = [attribute.take(kept) for attribute in attributes]

    roles = inputs.roles
    cluster, remarks = ties.clusters(kept)
    rows = Rows(
        label=outcome,
        attributes=(*attributes, intersection(attributes)) if intersect else tuple(attributes),
        cluster=cluster,
        cluster_column=ties.column,
        weight=to_weights(roles["weight"]) if "weight" in roles else None,
        labelled="label" in roles,
        task=roles["label"].name if "label" in roles else "selection",
        notes=(*notes, *remarks),
    )
    return rows, kept


def to_ties(inputs: Inputs, labels: Labels, bins: Bins | None) -> Ties:
    """Which rows belong together, for tasks that must agree on it."""
    return find_ties(inputs, Traits(_attributes(inputs.groups, bins)[0], labels, None))


select_rows = Rows.take  # as tests/study imports it


def _attributes(columns: Sequence[Column], bins: Bins | None) -> tuple[list[Attribute], list[Note]]:
    named = Header((column.name for column in columns), "the --group columns, which --bins must name")
    edges = {named.find(str(name)): cuts for name, cuts in (bins or {}).items()}
    attributes: list[Attribute] = []
    notes: list[Note] = []
    for column in columns:
        attribute, remarks = (
            (to_ranges(column, edges[column.name]), ()) if column.name in edges else to_attribute(column)
        )
        attributes.append(attribute)
        notes += remarks
    return attributes, notes
