"""A model of a yes or no: its scores, its decisions, or both."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from realgap.data.arguments.inputs import Inputs, ScoreSource
from realgap.data.arguments.shapes import ClassArrays, several_for_each_row
from realgap.data.columns.categories import to_categories
from realgap.data.columns.codes import as_number
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels
from realgap.data.outputs.classes import positive_class
from realgap.data.outputs.decisions import to_decisions
from realgap.data.outputs.long_form import check_unique, to_grid
from realgap.data.outputs.preview import wrong_shape
from realgap.data.outputs.scores import Outputs, Scores, to_scores
from realgap.data.outputs.seed_names import check_patterns
from realgap.errors import RealgapError
from realgap.wording import count


def read_binary(inputs: Inputs, labels: Labels) -> Outputs:
    _check_options(inputs)
    outputs = {role: _read(role, inputs, labels, source) for role, source in inputs.outputs.items()}
    if "seed" in inputs.roles:
        grid = to_grid(inputs, next(iter(outputs.values())).matrix[0], [len(each.seeds) for each in outputs.values()])
        inputs, outputs = inputs.take(grid.first_lines), {role: grid.widen_scores(outputs[role]) for role in outputs}
        labels = inputs.labels()
    elif "row_id" in inputs.roles:
        check_unique(inputs.roles["row_id"])
    if "score" in outputs:
        outputs["score"].refuse_codes(~labels.blank, inputs.groups[0])
        outputs["score"] = positive_class(outputs["score"], labels) or outputs["score"]
    if "prediction" in outputs:  # in the label's words by now, so no column says that its own class is predicted
        positive_class(outputs["prediction"], replace(labels, classes={}), decisions=True)
    _check_seeds(inputs, outputs)
    return Outputs(inputs, labels, outputs, "score" if "score" in outputs else "decision")


def _check_options(inputs: Inputs) -> None:
    if "label" in inputs.roles:
        return
    if inputs.positive is not None and not isinstance(inputs.outputs.get("prediction"), Column):
        raise RealgapError("Without a --label, --positive names a value of one --prediction column.")
    if inputs.blank_is_negative and "prediction" not in inputs.outputs:
        raise RealgapError("--blank-is-negative is for a --label or a --prediction. Add one, or omit it.")


def _read(role: str, inputs: Inputs, labels: Labels, source: ScoreSource) -> Scores:
    rows = len(labels.blank)
    if isinstance(source, ClassArrays):
        raise several_for_each_row(role)
    if isinstance(source, np.ndarray) and (source.shape[1] != rows or not len(source)):
        return _from_class_columns(source, labels, partial(_read, role, inputs, labels))
    if role == "score":
        return to_scores(source, rows, inputs.missing, _codes_elsewhere(inputs))
    if inputs.positive is None or "label" in inputs.roles or not isinstance(source, Column):
        return to_decisions(source, labels, inputs.missing, blank_is_negative=inputs.blank_is_negative)
    flags = inputs.labels(source)
    matrix = np.where(flags.blank, np.float32(np.nan), flags.values)[None]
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
    raise wrong_shape(array, rows, fix)


def _codes_elsewhere(inputs: Inputs) -> frozenset[str]:
    """The numbers among the values for a blank that occur in the label or a group column."""
    codes = frozenset(each for each in inputs.missing if as_number(each) is not None)
    columns = inputs.audited if codes else []
    return codes & {each for column in columns for each in to_categories(replace(column, missing=frozenset())).keys}


def _check_seeds(inputs: Inputs, outputs: dict[str, Scores]) -> None:
    for role, source in inputs.outputs.items():
        if len(outputs[role].seeds) > 1:
            check_patterns(source)
    if len({len(each.seeds) for each in outputs.values()}) > 1:
        raise RealgapError(
            f"--score has {count(len(outputs['score'].seeds), 'seed')} and --prediction "
            f"{len(outputs['prediction'].seeds):,}. Give both for each seed, in the same order."
        )
