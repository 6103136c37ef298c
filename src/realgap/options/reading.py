"""The options that say how to read a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

from realgap.checks import check_positive
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.options.declare import Options, option


class Labels(Options):
    label: str | ArrayLike | None = option("COL", default=None)
    """The true outcome.

    A column's name, or a value for each row.
    """


class Outcomes(Options):
    outcome: str | None = option(default=None, choices=("binary", "multiclass", "continuous", "value"))
    """What the label is: a yes or no, one of several classes, or a number. With value there is no label, and the rows
    are graded already. Default: what the table shows, if that is certain."""


class Censoring(Options):
    time: str | ArrayLike | None = option("COL", default=None)
    """How long each row was followed. The label then says whether the event was seen at that time."""
    horizon: float | None = option("H", default=None, check=partial(check_positive, what="a length of time"))
    """By when the event is predicted, in the unit of the times."""


class Denominators(Options):
    per: str | ArrayLike | None = option("COL", default=None)
    """What values are counted per, such as words: the metric is then the sum of the values over the sum of this."""


class Values(Denominators):
    value: str | Sequence[str] | ArrayLike | None = option("COL|GLOB", default=None)
    """In place of a label and scores, a number for each row, such as its errors or 0/1 correctness: a column, or one
    per seed or sample.

    In the same forms as scores.
    """


class Attributes(Options):
    groups: str | Sequence[str] | ArrayLike | TableLike | None = option(
        "COL", default=None, spelling="--group", repeats=True
    )
    """An attribute to audit.

    A column's name or a list of them; a value for each row; or a dictionary or frame of such values. For a
    run, the names of some of its attributes.
    """
    intersect: bool = False
    """Also audit the intersection of the attributes."""


class Reading(Options):
    """What a run fixed when it was trained."""

    bins: Mapping[str, Sequence[float]] | None = option("COL=18,65", default=None, repeats=True)
    """Cut a numeric attribute at these edges.

    As ``{"age": [18, 65]}``.
    """
    cluster: str | ArrayLike | Literal[False] | None = option("COL|none", default=None)
    """What ties rows together, such as a patient's id. Default: found in the table.

    A column's name, or a value for each row. False says that the rows are independent.
    """
    weight: str | ArrayLike | None = option("COL", default=None)
    """Sampling weights. They count in thresholds and audits, not in training."""
    positive: str | float | bool | None = option("VALUE", default=None)
    """The label's positive value, against all others. 0/1, true/false and yes/no need none."""
    missing: str | float | Sequence[str | float] = option("VALUE", default=(), repeats=True)
    """A value that means blank in any column used, such as '?' or -999."""
    blank_is_negative: bool = False
    """An empty label means no, as in a column of Y and blank."""
    encoding: str | None = option("NAME", default=None)
    """A text file's encoding, such as cp1251. Default: detected."""
