"""Rows that are graded already: a value for each, or for each of a question's samples."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.arguments.inputs import Inputs
from realgap.data.columns.amounts import check_amounts, to_denominators
from realgap.data.columns.categories import to_categories
from realgap.data.columns.codes import code_advice
from realgap.data.columns.column import Column
from realgap.data.columns.labels import no_labels
from realgap.data.columns.numbers import Floats, is_typed_number, is_zero_one, to_numbers
from realgap.data.columns.spelling import BLANK, NO_VALUE, TRUTH, bare_key, spell
from realgap.data.outputs.preview import one_per_seed
from realgap.data.outputs.samples import Graded, one_per_question
from realgap.data.outputs.scores import Outputs, Scores, read_matrix, to_numeric_scores
from realgap.data.outputs.seed_names import check_patterns
from realgap.data.predictions import Rows
from realgap.errors import RealgapError
from realgap.notes import Note

_FIX = (
    "Correct the cell or, if it stands for a blank, pass its text as --missing. If the column holds words, name the "
    "one that counts as 1 with --positive."
)
_ROWS_GLANCED, _TELLING_SIZES = 2000, 10
_WORDS = {word: str(int(truth)) for word, truth in TRUTH.items()}


def read_values(inputs: Inputs) -> Outputs:
    if len(inputs.outputs) > 1 or "label" in inputs.roles or "time" in inputs.roles:
        raise RealgapError(
            "--value is each row's grade, such as its errors, so it takes no --label, --score, --prediction or --time. "
            "Omit either it or those."
        )
    if inputs.blank_is_negative:
        raise RealgapError("--blank-is-negative is for a --label or a --prediction. In a --value, fill in the zeros.")
    rows = len(inputs.groups[0])
    check_patterns(source := one_per_seed(inputs.outputs["value"], rows))
    if inputs.positive is None:
        values = to_numeric_scores(source, rows, inputs.missing, _to_values)
    else:
        values = read_matrix(source, rows, partial(_is_the_word, inputs))
        if not (values.matrix == 1).any():
            raise RealgapError(f'--positive "{spell(inputs.positive)}" never occurs in "{values.seeds[0]}".')
    for seed, numbers in zip(values.seeds, values.matrix, strict=True):
        check_amounts(f'The value "{seed}"', numbers, inputs.groups[0])
    values = replace(values, notes=(*values.notes, *_about_minus_one(values)))
    per = to_denominators(inputs.roles["per"]) if "per" in inputs.roles else None
    if per is not None:
        _refuse_rates(values, per)
    says_right_or_wrong = per is None and all(map(is_zero_one, values.matrix))
    inputs, values, per = one_per_question(Graded(inputs, values, per))
    labels = replace(no_labels(len(inputs.groups[0])), outcome="value", per=per)
    return Outputs(inputs, labels, {"value": values}, "decision" if says_right_or_wrong else "score")


def check_values(rows: Rows) -> Iterator[Note]:
    """Refuse a ratio with nothing below it, and say how clusters of uneven sizes count."""
    if rows.per is not None and not (rows.per if rows.weight is None else rows.per * rows.weight).any():
        raise RealgapError("--per is 0 in every row that has a value, so there is no ratio. Check the column.")
    if rows.cluster is None or rows.weight is not None or rows.per is not None:
        return
    sizes = np.bincount(rows.cluster)
    if sizes.min() < sizes.max() and not any(note.code == "averaged-samples" for note in rows.notes):
        yield Note(
            "uneven-clusters",
            f'Rows count equally, so a "{rows.cluster_column}" with more rows counts for more. If its rows are '
            "repeated samples of one question, pass it as --row-id, and each question then counts once.",
        )


def _refuse_rates(values: Scores, per: Floats) -> None:
    """Values that are whole numbers only once they are multiplied by `per` were divided by it already."""
    rates, per = values.matrix[0, :_ROWS_GLANCED], per[:_ROWS_GLANCED]
    telling = (rates % 1 > 0) & (per > 1)
    counts = rates[telling] * per[telling]
    if len(np.unique(per[telling])) >= _TELLING_SIZES and (abs(counts - counts.round()) < 0.1).mean() > 0.95:
        raise RealgapError(
            f'"{values.seeds[0]}" seems to be a rate already, which --per would divide again. Give the counts as the '
            "--value, or pass the column of --per as the --weight."
        )


def _to_values(column: Column) -> Floats:
    """Numbers, among which true and yes are 1, and false and no are 0."""
    if not is_typed_number(column.values):
        text = column.values.cast(pl.String)
        if text.cast(pl.Float64, strict=False).null_count() > text.null_count():
            as_digits = text.str.strip_chars().str.to_lowercase().replace_strict(_WORDS, default=None)
            column = replace(column, values=as_digits.fill_null(text))
    return to_numbers(column, _FIX)


def _is_the_word(inputs: Inputs, column: Column) -> NDArray[np.float32]:
    """1 where a cell is the `positive` value, and 0 where it is any other."""
    wanted, values = bare_key(inputs.positive), to_categories(replace(column, missing=inputs.missing))
    meanings = [
        np.nan if each != wanted and each in {BLANK, *NO_VALUE} else TRUTH.get(each, each) == TRUTH.get(wanted, wanted)
        for each in values.keys
    ]
    return np.array(meanings, np.float32).take(values.codes)


def _about_minus_one(values: Scores) -> Iterator[Note]:
    """Beside 0 and 1, a -1 may be a loss or a failed grading."""
    if np.fmin.reduce(values.matrix, axis=None) == -1 and all(is_zero_one(np.abs(each)) for each in values.matrix):
        yield Note("minus-one", f"The values are -1, 0 or 1, and -1 is averaged as it stands. {code_advice('-1')}")
