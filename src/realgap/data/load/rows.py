"""From the columns that the user named to `Rows`, with a word on those that are left out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.arguments.inputs import Inputs
from realgap.data.clusters.likeness import Traits, ranked
from realgap.data.clusters.ties import Ties, find_ties
from realgap.data.columns.groups import intersection, to_attribute, to_ranges
from realgap.data.columns.labels import Labels
from realgap.data.columns.numbers import to_weights
from realgap.data.predictions import Attribute, Rows
from realgap.data.tables.names import Header
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import count

_UNEVEN = 0.05
"""A group that loses this much more of its rows than the others do is named."""
_MOST_NAMED = 5
_SHIFT, _SURE = 0.025, 4.5
"""A shift in a group's mean rank that moves a selection rate by some 5 points, and the z at which it is no luck."""


def to_rows(
    inputs: Inputs,
    labels: Labels,
    *,
    intersect: bool = False,
    lacking: Mapping[str, NDArray[np.bool_]] | None = None,
    scores: NDArray[Any] | None = None,
    ties: Ties | None = None,
) -> tuple[Rows, NDArray[np.intp] | None]:
    """The rows that have a label and lack nothing else, and which those are if not all.

    Unless the `ties` between them are known already, they are looked for, with one seed's `scores` as evidence.
    """
    attributes, notes = _attributes(inputs)
    ties = ties or find_ties(inputs, Traits(attributes, labels, scores))
    notes = [*(inputs.table.notes if inputs.table else ()), *labels.notes, *notes]
    kept = None
    reasons = {"label": labels.blank} | {what: rows & ~labels.blank for what, rows in (lacking or {}).items()}
    if (dropped := np.logical_or.reduce(list(reasons.values()))).any():
        notes.append(_left_out_note(reasons, attributes))
        if dropped.all():
            needed = [what for what in reasons if what != "label" or labels.outcome != "value"]
            wanted = ("both " if len(needed) == 2 else "") + " and ".join(f"a {what}" for what in needed)
            raise RealgapError(f"No row has {wanted}. Check the columns, and any --missing.")
        if scores is not None and labels.outcome == "binary" and "weight" not in inputs.roles:
            _refuse_selective_labels(labels.blank, scores, attributes)
        kept = np.flatnonzero(~dropped)
        inputs, labels = inputs.take(kept), labels.take(kept)
        attributes = [attribute.take(kept) for attribute in attributes]

    roles = inputs.roles
    cluster, remarks = ties.clusters(kept)
    rows = Rows(
        label=labels.values,
        outcome=labels.outcome,
        classes=tuple(labels.names.values()),
        per=labels.per,
        follow_up=labels.follow_up,
        attributes=(*attributes, intersection(attributes)) if intersect else tuple(attributes),
        cluster=cluster,
        cluster_column=ties.column,
        weight=to_weights(roles["weight"]) if "weight" in roles else None,
        labelled="label" in roles,
        task=roles["label"].name if "label" in roles else "selection",
        notes=(*notes, *remarks),
    )
    return rows, kept


def to_ties(inputs: Inputs, labels: Labels) -> Ties:
    """Which rows belong together, for tasks that must agree on it."""
    return find_ties(inputs, Traits(_attributes(inputs)[0], labels, None))


def _attributes(inputs: Inputs) -> tuple[list[Attribute], list[Note]]:
    named = Header((column.name for column in inputs.groups), "the --group columns, which --bins must name")
    edges = {named.find(str(name)): cuts for name, cuts in inputs.bins.items()}
    attributes: list[Attribute] = []
    notes: list[Note] = []
    for column in inputs.groups:
        is_cut = column.name in edges
        attribute, remarks = (to_ranges(column, edges[column.name]), ()) if is_cut else to_attribute(column)
        attributes.append(attribute)
        notes += remarks
    return attributes, notes


def _left_out_note(reasons: dict[str, NDArray[np.bool_]], attributes: Sequence[Attribute]) -> Note:
    """How many rows lack each thing, and the groups that bear the brunt. No row may have two reasons."""
    dropped = np.logical_or.reduce(list(reasons.values()))
    causes = " and ".join(f"{int(rows.sum()):,} with no {lack}" for lack, rows in reasons.items() if rows.any())
    message = f"Left out {int(dropped.sum()):,} of {count(len(dropped), 'row')}: {causes}."
    hardest = sorted((loss for each in attributes for loss in _losses(each, dropped)), key=lambda loss: -loss[0])
    if hardest:
        message += f" The loss is uneven: {'; '.join(text for _, text in hardest[:_MOST_NAMED])}."
    return Note("rows-left-out", message)


def _refuse_selective_labels(
    unlabelled: NDArray[np.bool_], scores: NDArray[Any], attributes: Sequence[Attribute]
) -> None:
    """Where mostly the flagged get an outcome, as only granted loans can default, the labelled rows are no test set."""
    if not unlabelled.any():
        return
    ranks = ranked(scores).values.astype(np.float64)
    scored = np.flatnonzero(~np.isnan(ranks))
    ranks, labelled = ranks[scored], ~unlabelled[scored]
    for attribute in attributes:
        codes = attribute.codes[scored]
        n, kept, total, squares, of_kept = (
            np.bincount(codes, weights) for weights in (None, labelled, ranks, ranks**2, ranks * labelled)
        )
        with np.errstate(all="ignore"):
            shift = of_kept / kept - total / n
            variance = (squares / n - (total / n) ** 2) * (n - kept) / (kept * (n - 1))
            selective = (abs(shift) > _SHIFT) & (shift**2 > _SURE**2 * variance)
        if selective.any():
            code = int(np.flatnonzero(selective)[0])
            raise RealgapError(
                f'In {attribute.name} "{attribute.groups[code]}", the rows with a label score '
                f"{'higher' if shift[code] > 0 else 'lower'} than the {int(n[code] - kept[code]):,} without one. "
                "Leaving those out would misstate who is selected, and the error rates. For selection rates, omit "
                "--label. If a blank means no, add --blank-is-negative. If the labelled rows were sampled by score, "
                "give --weight: 1 over each row's chance of being labelled. Remove the other rows only if the claim "
                "is about the labelled ones alone."
            )


def _losses(attribute: Attribute, dropped: NDArray[np.bool_]) -> Iterator[tuple[float, str]]:
    """The groups that lost more than the others: the share of each, and its loss in words."""
    sizes = np.bincount(attribute.codes)
    lost = np.bincount(attribute.codes[dropped], minlength=len(sizes))
    others = np.maximum(sizes.sum() - sizes, 1)
    uneven = (lost / sizes - (lost.sum() - lost) / others > _UNEVEN) & (len(sizes) > 1)
    # A value that occurs only in one dropped row may be a footnote or a name, and is not quoted.
    for code in np.flatnonzero(uneven & (sizes > 1)):
        words = f'{attribute.name} "{attribute.groups[code]}" lost {lost[code]:,} of {sizes[code]:,}'
        yield lost[code] / sizes[code], words
