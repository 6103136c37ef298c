"""From what the user has to `Predictions`."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

from realgap.data.arguments.inputs import Inputs, ScoreColumns, gather_inputs
from realgap.data.columns.class_labels import index_type
from realgap.data.columns.column import Column
from realgap.data.fingerprint import fingerprint
from realgap.data.load.rows import to_rows
from realgap.data.outputs.classes import refuse_class_lines
from realgap.data.outputs.outcome import OF_A_LABEL
from realgap.data.outputs.read import read_outputs
from realgap.data.outputs.scores import Outputs
from realgap.data.outputs.values import check_values
from realgap.data.predictions import Origin, Outcome, Predictions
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
    value: str | Sequence[str] | ArrayLike | None = None,
    per: str | ArrayLike | None = None,
    time: str | ArrayLike | None = None,
    horizon: float | None = None,
    outcome: Outcome | None = None,
    outcomes: Collection[str] = OF_A_LABEL,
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
    value, per
        In place of those and the label: each row's grade, in the same forms, and what it is counted per.
    time, horizon
        When each row had its event or was last seen, and by when the event is predicted.
    outcome, outcomes
        The kind of outcome. By default it is the one that the table shows, of those that fit what is asked.
    seed, row_id
        For a table with one line per seed and row. `row_id` alone checks that no row repeats, or has the
        values of one question averaged.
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
    given = {"score": score, "prediction": prediction, "value": value}
    if not (given := {role: spec for role, spec in given.items() if spec is not None}):
        raise RealgapError(
            "Give either --score, for risks or other numbers, or --prediction, for decisions, classes or forecasts. "
            "For rows that are graded already, give --value."
        )
    roles: dict[str, Any] = {"label": label, "cluster": cluster, "weight": weight, "seed": seed, "row_id": row_id}
    inputs = gather_inputs(data, given, groups=groups, time=time, per=per, **roles, **reading)
    outputs = read_outputs(replace(inputs, takes_seed=takes_seed), outcome, outcomes, horizon)
    inputs, labels, first = outputs.inputs, outputs.labels, next(iter(outputs.scores.values()))
    notes = (*labels.notes, *(note for each in outputs.scores.values() for note in each.notes))
    evidence = first.matrix[0] if outputs.class_scores is None else outputs.class_scores[0, 0]
    rows, kept = to_rows(
        inputs, replace(labels, notes=notes), intersect=intersect, lacking=_lacking(outputs), scores=evidence
    )
    if labels.outcome == "value":
        rows = replace(rows, task=_name_of_values(inputs), notes=(*rows.notes, *check_values(rows)))
    predictions = Predictions(
        **vars(rows),
        **_on_rows(outputs, kept),
        kind=outputs.kind,
        seeds=first.seeds,
        origin=Origin(len(labels.blank), fingerprint(kept)),
    )
    refuse_class_lines(predictions)
    return predictions


def _lacking(outputs: Outputs) -> dict[str, npt.NDArray[np.bool_]]:
    """The rows that have no score, those of the others that have no prediction, and so on."""
    labels, lacking, counted = outputs.labels, {}, ~outputs.labels.blank
    for what, scores in outputs.scores.items():
        lacking[what] = scores.blank_rows(counted, outputs.inputs.groups[0]) & counted
        counted = counted & ~lacking[what]
    if labels.follow_up:
        lacking["time"] = np.isnan(labels.follow_up.time) & counted
    if labels.per is not None:
        lacking["denominator"] = np.isnan(labels.per) & counted
    return lacking


def _on_rows(outputs: Outputs, kept: npt.NDArray[np.intp] | None) -> dict[str, Any]:
    """The fields that hold what the model says."""
    *others, last = outputs.scores.values()
    if outputs.labels.outcome == "multiclass":
        cube = outputs.class_scores
        return {
            "scores": last.on_rows(kept).astype(index_type(len(outputs.labels.names))),
            "class_scores": cube if cube is None or kept is None else cube.take(kept, axis=2),
        }
    if others:
        return {"scores": others[0].on_rows(kept), "decisions": last.on_rows(kept) == 1}
    return {"scores": last.on_rows(kept)}


def _name_of_values(inputs: Inputs) -> str:
    """Such as "errors per words"."""
    values, per = inputs.outputs["value"], inputs.roles.get("per")
    name = values.name if isinstance(values, Column) else "value"
    if isinstance(values, ScoreColumns) and len(values.patterns) == 1:
        name = next(iter(values.patterns))
    return name if per is None else f"{name} per {'unit' if per.name == 'per' else per.name}"
