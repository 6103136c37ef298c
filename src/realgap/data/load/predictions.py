"""From what the user has to `Predictions`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

from realgap.data.arguments.inputs import gather_inputs
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels
from realgap.data.fingerprint import fingerprint
from realgap.data.load.rows import to_rows
from realgap.data.outputs.classes import refuse_class_lines
from realgap.data.outputs.read import read_outputs
from realgap.data.outputs.scores import Scores
from realgap.data.predictions import Origin, Predictions
from realgap.errors import RealgapError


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
    cluster: str | ArrayLike | None = None,
    weight: str | ArrayLike | None = None,
    score: str | Sequence[str] | ArrayLike | None = None,
    prediction: str | Sequence[str] | ArrayLike | None = None,
    seed: str | ArrayLike | None = None,
    row_id: str | ArrayLike | None = None,
    intersect: bool = False,
    takes_seed: bool = True,
    **reading: Any,
) -> Predictions:
    """Read and check labels, groups and scores. docs/input.md describes what is accepted.

    Parameters
    ----------
    data
        The table whose columns the other arguments name, or None if they are all arrays.
    label, cluster, weight
        A column name or one value per row. Without a label, `positive` is a value of the predictions.
    groups
        A column name, a list of them, one value per row, or a list, dictionary or frame of attributes.
    score, prediction
        One of the two, or both: a column name, a pattern or list of columns with one per seed, one value
        per row, or a seeds × rows array.
    seed, row_id
        For a table with one line per seed and row. `row_id` alone checks that no row repeats.
    intersect
        Whether to add the intersection of all attributes.
    takes_seed
        Whether the calling command has `seed`, so that a message may advise it.
    **reading
        How the values are written, as `gather_inputs` describes.

    Examples
    --------
    >>> loaded = load_predictions(None, label=["no", "yes"], groups=["b", "a"], score=[0.2, 0.9])
    >>> loaded.label.tolist(), loaded.attributes[0].groups
    ([False, True], ('a', 'b'))
    """
    given = {role: spec for role, spec in {"score": score, "prediction": prediction}.items() if spec is not None}
    if not given:
        raise RealgapError("Give either --score, for risks or other numbers, or --prediction, for 0/1 decisions.")
    roles: dict[str, Any] = {"label": label, "cluster": cluster, "weight": weight, "seed": seed, "row_id": row_id}
    inputs = gather_inputs(data, given, groups=groups, **roles, **reading)
    inputs, labels, outputs = read_outputs(replace(inputs, takes_seed=takes_seed))
    scores = outputs["prediction" if score is None else "score"]
    labels = replace(labels, notes=(*labels.notes, *(note for each in outputs.values() for note in each.notes)))
    lacking = _lacking(outputs, labels, inputs.groups[0])
    rows, kept = to_rows(inputs, labels, intersect=intersect, lacking=lacking, scores=scores.matrix[0])
    predictions = Predictions(
        **vars(rows),
        scores=scores.on_rows(kept),
        kind="decision" if score is None else "score",
        decisions=outputs["prediction"].on_rows(kept) == 1 if len(outputs) > 1 else None,
        seeds=scores.seeds,
        origin=Origin(len(labels.blank), fingerprint(kept)),
    )
    refuse_class_lines(predictions)
    return predictions


def _lacking(outputs: Mapping[str, Scores], labels: Labels, column: Column) -> dict[str, npt.NDArray[np.bool_]]:
    """The rows that have no score, and those of the others that have no prediction."""
    lacking, counted = {}, ~labels.blank
    for role, scores in outputs.items():
        lacking[role] = scores.blank_rows(counted, column) & counted
        counted = counted & ~lacking[role]
    return lacking
