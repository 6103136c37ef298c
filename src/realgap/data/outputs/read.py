"""Reading the labels and a model's outputs together, since each helps to make sense of the other."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from realgap.data.arguments.inputs import Inputs, ScoreColumns, ScoreSource
from realgap.data.columns.categories import to_categories
from realgap.data.columns.codes import as_number
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels
from realgap.data.columns.spelling import fold
from realgap.data.outputs.classes import positive_class
from realgap.data.outputs.decisions import to_decisions
from realgap.data.outputs.long_form import check_unique, widen
from realgap.data.outputs.scores import Scores, to_scores
from realgap.data.outputs.seed_names import check_pattern
from realgap.errors import RealgapError
from realgap.wording import count


def read_outputs(inputs: Inputs) -> tuple[Inputs, Labels, dict[str, Scores]]:
    """The inputs with one line per row, their labels, and whichever of score and prediction were given."""
    _check_options(inputs)
    labels = inputs.labels()
    outputs = {role: _read(role, inputs, labels, source) for role, source in inputs.outputs.items()}
    if "seed" in inputs.roles:
        inputs, outputs = _widened(inputs, outputs)
        labels = inputs.labels()
    elif "row_id" in inputs.roles:
        check_unique(inputs.roles["row_id"])
    if "score" in outputs:
        outputs["score"].refuse_codes(~labels.blank, inputs.groups[0])
        outputs["score"] = positive_class(outputs["score"], labels) or outputs["score"]
    if "prediction" in outputs:  # in the label's words by now, so no column says that its own class is predicted
        positive_class(outputs["prediction"], replace(labels, classes={}), decisions=True)
    _check_seeds(inputs, outputs)
    return inputs, labels, outputs


def _check_options(inputs: Inputs) -> None:
    if label := inputs.roles.get("label"):
        for role, source in inputs.outputs.items():
            if isinstance(source, Column) and inputs.table and fold(source.name) == fold(label.name):
                raise RealgapError(f'"{source.name}" is the label, so it cannot be the --{role} too.')
    elif inputs.positive is not None and not isinstance(inputs.outputs.get("prediction"), Column):
        raise RealgapError("Without a --label, --positive names a value of one --prediction column.")
    elif inputs.blank_is_negative and "prediction" not in inputs.outputs:
        raise RealgapError("--blank-is-negative is for a --label or a --prediction. Add one, or omit it.")


def _read(role: str, inputs: Inputs, labels: Labels, source: ScoreSource) -> Scores:
    rows = len(labels.blank)
    if isinstance(source, np.ndarray) and (source.shape[1] != rows or not len(source)):
        return _from_class_columns(source, labels, partial(_read, role, inputs, labels))
    if role == "score":
        return to_scores(source, rows, inputs.missing, _codes_elsewhere(inputs))
    if inputs.positive is None or "label" in inputs.roles or not isinstance(source, Column):
        return to_decisions(source, labels, inputs.missing, blank_is_negative=inputs.blank_is_negative)
    flags = inputs.labels(source)
    matrix = np.where(flags.blank, np.float32(np.nan), flags.positive)[None]
    return Scores(matrix, (source.name,), ours=True, notes=flags.notes)


def _from_class_columns(array: np.ndarray, labels: Labels, read: Callable[[ScoreSource], Scores]) -> Scores:
    """An array that is not seeds × rows may be rows × classes, as `predict_proba` gives."""
    rows, fix = len(labels.blank), "Give each seed one value per row."
    if len(array) == rows and array.size:
        scores = read(array.T)
        if one := (scores if len(scores.seeds) == 1 else positive_class(scores, labels)):
            return one
        fix = (
            "Transpose it if it has a column per seed. If it has one per class, pass the positive class's probability."
        )
    raise RealgapError(
        f"The array must be seeds × rows, with {rows:,} rows, but it is {array.shape[0]:,} × {array.shape[1]:,}. {fix}"
    )


def _codes_elsewhere(inputs: Inputs) -> frozenset[str]:
    """The numbers among the values for a blank that occur in the label or a group column."""
    codes = frozenset(each for each in inputs.missing if as_number(each) is not None)
    columns = inputs.audited if codes else []
    return codes & {each for column in columns for each in to_categories(replace(column, missing=frozenset())).keys}


def _widened(inputs: Inputs, outputs: dict[str, Scores]) -> tuple[Inputs, dict[str, Scores]]:
    """From a line per seed and row."""
    wide = {}
    for role, lines in outputs.items():
        if len(lines.seeds) > 1:
            raise RealgapError(f"--seed is for a table with one column of {role}s. With a column per seed, omit it.")
        first_lines, scores = widen(inputs, lines.matrix[0])
        wide[role] = replace(scores, notes=lines.notes)
    return inputs.take(first_lines), wide


def _check_seeds(inputs: Inputs, outputs: dict[str, Scores]) -> None:
    for role, source in inputs.outputs.items():
        if isinstance(source, ScoreColumns) and len(outputs[role].seeds) > 1:
            for pattern, names in source.patterns.items():
                check_pattern(pattern, names)
    if len({len(each.seeds) for each in outputs.values()}) > 1:
        raise RealgapError(
            f"--score has {count(len(outputs['score'].seeds), 'seed')} and --prediction "
            f"{len(outputs['prediction'].seeds):,}. Give both for each seed, in the same order."
        )
