"""Saying which rows were left out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from realgap.data.predictions import Attribute
from realgap.notes import Note
from realgap.wording import count

_UNEVEN = 0.05
"""A group that loses this much more of its rows than the others do is named."""
_MOST_NAMED = 5


def left_out_note(reasons: dict[str, NDArray[np.bool_]], attributes: Sequence[Attribute]) -> Note:
    """How many rows lack each thing, and the groups that bear the brunt. No row may have two reasons."""
    dropped = np.logical_or.reduce(list(reasons.values()))
    causes = " and ".join(f"{int(rows.sum()):,} with no {lack}" for lack, rows in reasons.items() if rows.any())
    message = f"Left out {int(dropped.sum()):,} of {count(len(dropped), 'row')}: {causes}."
    hardest = sorted((loss for each in attributes for loss in _losses(each, dropped)), key=lambda loss: -loss[0])
    if hardest:
        message += f" The loss is uneven: {'; '.join(text for _, text in hardest[:_MOST_NAMED])}."
    return Note("rows-left-out", message)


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
