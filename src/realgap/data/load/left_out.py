"""Saying which rows were left out, and refusing to leave out those that the model itself picked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.clusters.traits import ranked
from realgap.data.predictions import Attribute
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import count

_UNEVEN = 0.05
"""A group that loses this much more of its rows than the others do is named."""
_MOST_NAMED = 5
_SHIFT, _SURE = 0.025, 4.5
"""A shift in a group's mean rank that moves a selection rate by some 5 points, and the z at which it is no luck."""


def left_out_note(reasons: dict[str, NDArray[np.bool_]], attributes: Sequence[Attribute]) -> Note:
    """How many rows lack each thing, and the groups that bear the brunt. No row may have two reasons."""
    dropped = np.logical_or.reduce(list(reasons.values()))
    causes = " and ".join(f"{int(rows.sum()):,} with no {lack}" for lack, rows in reasons.items() if rows.any())
    message = f"Left out {int(dropped.sum()):,} of {count(len(dropped), 'row')}: {causes}."
    hardest = sorted((loss for each in attributes for loss in _losses(each, dropped)), key=lambda loss: -loss[0])
    if hardest:
        message += f" The loss is uneven: {'; '.join(text for _, text in hardest[:_MOST_NAMED])}."
    return Note("rows-left-out", message)


def refuse_selective_labels(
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


def _losses(attribute: Attribute, dropped: NDArray[np.bool_]) -> list[tuple[float, str]]:
    sizes = np.bincount(attribute.codes)
    lost = np.bincount(attribute.codes[dropped], minlength=len(sizes))
    others = np.maximum(sizes.sum() - sizes, 1)
    uneven = (lost / sizes - (lost.sum() - lost) / others > _UNEVEN) & (len(sizes) > 1)
    # A value that occurs only in one dropped row may be a footnote or a name, and is not quoted.
    return [
        (
            lost[code] / sizes[code],
            f'{attribute.name} "{attribute.groups[code]}" lost {lost[code]:,} of {sizes[code]:,}',
        )
        for code in np.flatnonzero(uneven & (sizes > 1))
    ]
