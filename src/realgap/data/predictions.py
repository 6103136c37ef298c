"""The type in the middle: whatever makes scores makes one, and whatever judges them reads only this."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from realgap.data.fingerprint import fingerprint
from realgap.errors import RealgapError
from realgap.notes import Note

MISSING = "(missing)"

Outcome = Literal["binary", "multiclass", "continuous", "value"]
"""What is predicted: a yes or no, one of several classes, or a number. With "value", each row is graded already."""


@dataclass(frozen=True, eq=False)
class Attribute:
    """One way of dividing the rows into groups, such as by race.

    Attributes
    ----------
    name : str
        What the results call it.
    groups : tuple of str
        The groups' names, all different. An audit leaves out one that has no row.
    codes : numpy.ndarray of int32, shape (n_rows,)
        Each row's index into `groups`.
    known : tuple of bool
        For each group, whether it is a real one. It is False for rows whose group is missing or "Unknown", which are
        shown but are no reference for the others.
    parts : tuple of str
        For an intersection that realgap made, the names of the attributes that it crosses.
    absent : tuple of str
        Groups that had rows, none of which is here. An audit shows them as undefined.

    See Also
    --------
    Predictions : Holds one or more attributes.

    Examples
    --------
    >>> groups, codes = np.unique(["M", "F", "F", "M"], return_inverse=True)
    >>> sex = Attribute("sex", tuple(groups.tolist()), codes, known=(True, True))
    >>> women = sex.take(np.array([1, 2]))
    >>> women.groups, women.absent
    (('F',), ('M',))
    """

    name: str
    groups: tuple[str, ...]
    codes: NDArray[np.int32]
    known: tuple[bool, ...]
    parts: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()

    def take(self, rows: NDArray[np.intp] | slice = slice(None)) -> Self:
        """The attribute on the rows at these positions, less any group that has none of them."""
        used, codes = compact(self.codes[rows])
        # A value in a single row may be a footnote, and is no group.
        lost = (np.bincount(self.codes, minlength=len(self.groups)) > 1) & self.known
        lost[used] = False
        absent = (*self.absent, *(self.groups[code] for code in np.flatnonzero(lost)))
        groups, known = tuple(self.groups[code] for code in used), tuple(self.known[code] for code in used)
        return replace(self, groups=groups, codes=codes, known=known, absent=absent)


def compact(codes: NDArray[np.int32]) -> tuple[list[int], NDArray[np.int32]]:
    """The codes that occur, and each row's index into them."""
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs).tolist(), (occurs.cumsum(dtype=np.int32) - np.int32(1)).take(codes)


class FollowUp(NamedTuple):
    """How long each row was watched, for an outcome that is an event by a horizon."""

    time: NDArray[np.float64]
    """Until the event, or else until the row was last seen without it."""
    horizon: float
    competing: NDArray[np.bool_] | None = None
    """Whether each row had another event at its time, such as death, after which this one cannot come."""

    def take(self, rows: NDArray[np.intp]) -> "FollowUp":
        return FollowUp(self.time[rows], self.horizon, None if self.competing is None else self.competing[rows])

    def censored(self, label: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The rows whose outcome at the horizon is not known."""
        return (self.time < self.horizon) & ~(label if self.competing is None else label | self.competing)


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """What is known of some rows before any model sees them. `Predictions` describes each field."""

    label: NDArray[Any]
    labelled: bool = True
    outcome: Outcome = "binary"
    classes: tuple[str, ...] = ()
    per: NDArray[np.float64] | None = None
    follow_up: FollowUp | None = None
    attributes: tuple[Attribute, ...]
    cluster: NDArray[np.int64] | None = None
    cluster_column: str | None = None
    weight: NDArray[np.float64] | None = None
    task: str = "label"
    notes: tuple[Note, ...] = ()

    @property
    def has_positives(self) -> bool:
        """Whether the rows have an outcome that is a yes or no."""
        return self.labelled and self.outcome == "binary"

    def take(self, rows: NDArray[np.intp]) -> Self:
        """The rows at these positions, with their groups and clusters numbered afresh."""
        return replace(
            self,
            label=self.label[rows],
            per=None if self.per is None else self.per[rows],
            follow_up=self.follow_up and self.follow_up.take(rows),
            attributes=tuple(attribute.take(rows) for attribute in self.attributes),
            cluster=None if self.cluster is None else np.unique(self.cluster[rows], return_inverse=True)[1],
            weight=None if self.weight is None else self.weight[rows],
        )


class Origin(NamedTuple):
    """Which rows of a table realgap has read. Predictions that have one were checked as they were read."""

    n_rows: int
    """How many the table had."""
    fingerprint: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictions(Rows):
    """The scores of one or more training seeds on the same test rows, with those rows' labels and groups.

    Every table and run is read into one of these. You can also build one and pass it as the data to `audit`,
    `compare` or `study`, which then check it and raise a `RealgapError` that names any field at fault.

    Attributes
    ----------
    label : numpy.ndarray, shape (n_rows,)
        Whether each row is a positive, for which 0 and 1 will do. For another `outcome`, its index into `classes`, or
        the true number.
    attributes : tuple of Attribute
        The ways in which the rows are grouped: at least one, each with its own name.
    scores : numpy.ndarray of float, shape (n_seeds, n_rows)
        Finite numbers in the model's own precision. A higher one means that a positive is more likely. For another
        `outcome`, the predicted index into `classes`, the forecast, or the row's value.
    kind : {"score", "decision"}
        With "decision", the scores are already 0 or 1 and take no threshold. So are predicted classes with no
        `class_scores`, and values that say right or wrong, or are the share of a row's samples that were right.
    seeds : tuple of str
        A different name for each row of `scores`.
    labelled : bool, default True
        False where there is no outcome, as in hiring data. `label` is then all False.
    outcome : {"binary", "multiclass", "continuous", "value"}, default "binary"
        What is predicted. With "value", the scores grade each row already, and `labelled` is False.
    classes : tuple of str
        The names of the classes, if there are several.
    class_scores : numpy.ndarray of float, shape (n_seeds, n_classes, n_rows), optional
        Each class's score, which may be its probability.
    per : numpy.ndarray of float64, shape (n_rows,), optional
        What the values are counted per, such as each row's words.
    follow_up : tuple of (numpy.ndarray, float), optional
        Each row's time and the horizon, if `label` says whether an event was seen by then. A row with no event and a
        time before the horizon is censored, unless a third item, an array of bool, says that it had a competing event.
    cluster : numpy.ndarray of int64, shape (n_rows,), optional
        Each row's cluster, such as its patient, as a whole number from 0. Without it, the rows are independent.
    cluster_column : str, optional
        What the results call the clusters.
    weight : numpy.ndarray of float64, shape (n_rows,), optional
        Sampling weights: finite, none negative and not all zero.
    task : str, default "label"
        The name of what is predicted.
    notes : tuple of Note
        Caveats, which every result of these predictions repeats.
    thresholds : numpy.ndarray of float64, shape (n_seeds,), optional
        Each seed flags the rows whose score is at or above its own. A `threshold` given to `audit` overrules them.
    decisions : numpy.ndarray of bool, shape (n_seeds, n_rows), optional
        What was decided, where that is known beside the scores. It takes the place of thresholds.
    pairs : numpy.ndarray of int64, shape (n_seeds, 2), optional
        From a sweep: each seed's shuffle seed and initialisation seed.
    training : str
        From a sweep: how the models were trained, in words.
    crossed : bool, default False
        Whether the pairs form a grid. A failed or unfinished seed leaves a hole in it.
    origin : tuple of (int, str), optional
        Set by realgap, so that `compare` can tell other rows of one table apart. Leave it out.
    validation : Predictions, optional
        The same seeds and attributes on the validation rows. A rare group may be in only one of the two.

    See Also
    --------
    audit : Takes one in place of a table.

    Notes
    -----
    It holds no features and no raw ids. Unlike a table's, its rows are not searched for an id that ties them together,
    so give `cluster` if any belong together. Its arrays are not copied: do not change them while a result is in use.

    Examples
    --------
    >>> import realgap
    >>> rng = np.random.default_rng(0)
    >>> died = rng.random(2000) < 0.3
    >>> sex = Attribute("sex", ("F", "M"), rng.integers(0, 2, 2000), known=(True, True))
    >>> risks = died + rng.normal(size=(3, 2000))
    >>> predictions = Predictions(label=died, attributes=(sex,), scores=risks, kind="score", seeds=("1", "2", "3"))
    >>> realgap.audit(predictions, threshold=0.5).by_group["group"].unique().sort().to_list()
    ['F', 'M']
    >>> predictions.take(np.arange(2000) < 500).scores.shape
    (3, 500)
    """

    scores: NDArray[Any]
    kind: Literal["score", "decision"]
    seeds: tuple[str, ...]
    class_scores: NDArray[Any] | None = None
    thresholds: NDArray[np.float64] | None = None
    decisions: NDArray[np.bool_] | None = None
    pairs: NDArray[np.int64] | None = None
    training: str = ""
    crossed: bool = False
    origin: Origin | None = None
    validation: "Predictions | None" = None

    def take(self, rows: ArrayLike | slice) -> "Predictions":
        """The same predictions on some of the rows.

        Parameters
        ----------
        rows : array_like of bool or int, or slice
            A mask with a value for each row, or the rows' positions.

        Returns
        -------
        Predictions
            A copy, with its clusters numbered afresh. A group that is left with no row is among its attribute's
            `absent`. The seeds, thresholds and validation rows stay as they are.
        """
        from realgap.data.handmade import checked

        whole = checked(self)
        try:
            chosen = np.arange(len(whole.label))[rows if isinstance(rows, slice) else np.asarray(rows)]
        except (IndexError, ValueError):
            chosen = np.empty(0, np.intp)
        if chosen.ndim != 1 or not len(chosen):
            raise RealgapError(f"rows must choose some of the {len(whole.label):,} rows, by a mask or by position.")
        return replace(
            Rows.take(whole, chosen),
            scores=whole.scores.take(chosen, axis=1),
            class_scores=None if whole.class_scores is None else whole.class_scores.take(chosen, axis=2),
            decisions=None if whole.decisions is None else whole.decisions.take(chosen, axis=1),
            origin=whole.origin and Origin(whole.origin.n_rows, fingerprint([whole.origin.fingerprint, chosen])),
        )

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
