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
    """False for the missing group, for a word such as "Unknown", and for an intersection with such a part."""
    parts: tuple[str, ...] = ()
    """For an intersection, the names of the attributes that it crosses."""
    absent: tuple[str, ...] = ()
    """Groups that had rows, none of which is here. An audit shows them as undefined."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """What is known of some rows before any model sees them. It holds no features and no raw ids."""

    label: NDArray[np.bool_]
    labelled: bool = True
    """False where there is no outcome, as in hiring data. `label` is then all False."""
    attributes: tuple[Attribute, ...]
    cluster: NDArray[np.int64] | None = None
    """Each row's cluster, numbered from 0 and below the number of rows."""
    cluster_column: str | None = None
    """The column that gave the clusters, whether it was named or found."""
    weight: NDArray[np.float64] | None = None
    """Sampling weights: finite, none negative, not all zero."""
    task: str = "label"
    """What is predicted: the label column's name."""
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictions(Rows):
    """Scores of one or more training seeds on the same test rows."""

    scores: NDArray[Any]
    """Seeds × rows, all finite, in the model's own precision."""
    kind: Literal["score", "decision"]
    """A decision is already 0 or 1."""
    seeds: tuple[str, ...]
    thresholds: NDArray[np.float64] | None = None
    """One per seed. A row is flagged when its score is at or above it."""
    decisions: NDArray[np.bool_] | None = None
    """Seeds × rows: what was decided, where that is known beside the scores. It takes the place of thresholds."""
    pairs: NDArray[np.int64] | None = None
    """Seeds × 2, from a sweep: the shuffle seed and the initialisation seed."""
    training: str = ""
    """From a sweep: how the models were trained, in words."""
    crossed: bool = False
    """Whether the pairs form a grid. A failed or unfinished seed leaves a hole in it."""
    origin: tuple[int, str] | None = None
    """How many rows the table had, and a fingerprint of which of them these are."""
    validation: "Predictions | None" = None
    """The same seeds and attributes on the validation rows. A rare group may be in only one of the two."""

    @property
    def independent(self) -> NDArray[np.intp]:
        """Seeds that share nothing with each other: all of them, or a grid's diagonal."""
        if self.pairs is None or not self.crossed:
            return np.arange(len(self.seeds))
        chosen, shuffles, inits = [], set(), set()
        for seed, (shuffle, init) in enumerate(self.pairs.tolist()):
            if shuffle not in shuffles and init not in inits:
                chosen.append(seed)
                shuffles.add(shuffle)
                inits.add(init)
        return np.array(chosen)
