"""From what the user has to `Predictions`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

from realgap.data.column import Column
from realgap.data.fingerprint import fingerprint
from realgap.data.inputs import Inputs, gather_inputs
from realgap.data.labels import TRUTH, Labels, to_labels
from realgap.data.long_form import check_unique, widen
from realgap.data.predictions import Predictions
from realgap.data.read import missing_keys
from realgap.data.rows import to_rows
from realgap.data.scores import Scores, to_scores
from realgap.data.spelling import fold
from realgap.errors import RealgapError
from realgap.wording import listing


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
    label: str | ArrayLike | None,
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
    blank_is_negative: bool = False,
    encoding: str | None = None,
) -> Predictions:
    """Read and check labels, groups and scores. docs/input.md describes what is accepted.

    Parameters
    ----------
    data
        The table whose columns the other arguments name, or None if they are all arrays.
    label, cluster, weight
        A column name or one value per row. Without a label, `positive` is a value of the predictions.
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
    kind, values = ("score", score) if prediction is None else ("prediction", prediction)
    optional = {"label": label, "cluster": cluster, "weight": weight, "seed": seed, "row_id": row_id}
    roles = {role: spec for role, spec in optional.items() if spec is not None}
    blanks = missing_keys(missing)
    inputs = gather_inputs(data, roles, groups, values, kind, blanks, encoding)
    if (
        label is not None
        and isinstance(inputs.scores, Column)
        and inputs.table
        and fold(inputs.scores.name) == fold(inputs.roles["label"].name)
    ):
        raise RealgapError(f'"{inputs.scores.name}" is the label, so it cannot be the --{kind} too.')
    inputs, labels, scores = _one_line_per_row(inputs, positive, blanks, decisions=prediction is not None)
    unscored = scores.blank_rows(~labels.blank, inputs.groups[0])
    rows, kept = to_rows(inputs, labels, bins, intersect=intersect, lacking={kind: unscored})
    return Predictions(
        **vars(rows),
        scores=scores.matrix if kept is None else scores.on_rows(kept),
        kind="score" if prediction is None else "decision",
        seeds=scores.seeds,
        origin=(len(unscored), fingerprint(kept)),
    )


def _one_line_per_row(
    inputs: Inputs, positive: object, missing: frozenset[str], *, decisions: bool
) -> tuple[Inputs, Labels, Scores]:
    """Read the labels and scores, folding the long form if that is what the table is in."""
    labels = _labels(inputs, positive)
    assert inputs.scores is not None
    scores = to_scores(inputs.scores, len(labels.blank), missing, labels.meanings if decisions else None)
    if "seed" not in inputs.roles:
        if len(scores.seeds) == 2 and not decisions and np.allclose(scores.matrix.sum(axis=0), 1):
            raise RealgapError(
                f"{listing(scores.seeds)} add up to 1 in every row: they are two classes' probabilities, not two "
                "seeds. Pass only the positive class's."
            )
        if "row_id" in inputs.roles:
            check_unique(inputs.roles["row_id"])
        return inputs, labels, scores
    if len(scores.seeds) > 1:
        raise RealgapError("--seed is for a table with one column of scores. With a column per seed, omit it.")
    first_lines, scores = widen(inputs, scores.matrix[0])
    inputs = inputs.take(first_lines)
    return inputs, _labels(inputs, positive), scores


def _labels(inputs: Inputs, positive: object) -> Labels:
    if "label" in inputs.roles:
        return to_labels(inputs.roles["label"], positive)
    nobody = np.zeros(len(inputs.groups[0]), bool)
    if positive is None:
        return Labels(nobody, nobody, TRUTH)
    if not isinstance(inputs.scores, Column):
        raise RealgapError("Without a --label, --positive names a value of one --prediction column.")
    return Labels(nobody, nobody, to_labels(inputs.scores, positive).meanings)
