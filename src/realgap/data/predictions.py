"""The type in the middle: whatever makes scores makes one, and whatever judges them reads only this."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from realgap.notes import Note

MISSING = "(missing)"


@dataclass(frozen=True, eq=False)
class Attribute:
    """One way of dividing the rows into groups. Every group has at least one row."""

    name: str
    groups: tuple[str, ...]
    codes: NDArray[np.int32]
    """Each row's index into `groups`."""
    known: tuple[bool, ...]
    """False for the missing group, and for an intersection with a missing part."""
    parts: tuple[str, ...] = ()
    """For an intersection, the names of the attributes that it crosses."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """Scores of one or more training seeds on the same rows. It holds no features and no raw ids."""

    scores: NDArray[Any]
    """Seeds × rows, all finite, in the model's own precision."""
    kind: Literal["score", "decision"]
    """A decision is already 0 or 1."""
    seeds: tuple[str, ...]
    label: NDArray[np.bool_]
    attributes: tuple[Attribute, ...]
    cluster: NDArray[np.int64] | None = None
    """Each row's cluster, numbered from 0 and below the number of rows."""
    weight: NDArray[np.float64] | None = None
    """Sampling weights: finite, none negative, not all zero."""
    thresholds: NDArray[np.float64] | None = None
    """One per seed. A row is flagged when its score is at or above it."""
    task: str = "label"
    """What is predicted: the label column's name."""
    notes: tuple[Note, ...] = ()
