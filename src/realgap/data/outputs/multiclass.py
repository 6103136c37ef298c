"""A model of several classes: its predicted classes, a score for each class, or both."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.data.arguments.inputs import Inputs, ScoreColumns
from realgap.data.arguments.shapes import ClassArrays
from realgap.data.columns.class_labels import index_type
from realgap.data.columns.codes import as_number
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels
from realgap.data.columns.numbers import Floats, as_floats, is_zero_one
from realgap.data.outputs.answers import to_answers
from realgap.data.outputs.class_columns import match_classes
from realgap.data.outputs.classes import sampled_rows
from realgap.data.outputs.long_form import check_unique, to_grid
from realgap.data.outputs.preview import Preview, wrong_shape
from realgap.data.outputs.scores import Outputs, Scores, check_scores, to_numeric_scores
from realgap.data.outputs.seed_names import check_pattern, check_patterns
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import count

_ROWS_AT_ONCE = 16_384
"""So many rows of all classes stay in the processor's cache."""


class _ClassScores(NamedTuple):
    cube: Floats
    """Seeds × classes × rows, in memory of its own."""
    seeds: tuple[str, ...]
    classes: dict[str, str]
    notes: tuple[Note, ...]


def read_multiclass(inputs: Inputs, labels: Labels, previews: Mapping[str, Preview]) -> Outputs:
    """Either option may hold either thing, since the values tell which it is."""
    scored = [each for role, each in previews.items() if _holds_scores(each, role, labels)]
    answered = [each for each in previews.values() if each not in scored]
    if len(scored) > 1 or len(answered) > 1:
        raise RealgapError("With both, --score takes a column for each class, and --prediction the predicted class.")
    by_class = _class_scores(scored[0], labels) if scored else None
    classes, answers = by_class.classes if by_class else dict(labels.names), None
    if answered:
        answers, classes = _answers(answered[0], classes)
    if "seed" in inputs.roles:
        lines = answers.matrix[0] if answers else by_class.cube[0, 0]  # type: ignore[union-attr]
        grid = to_grid(inputs, lines, [len(each.seeds) for each in (by_class, answers) if each])
        by_class = by_class and by_class._replace(cube=grid.widen(by_class.cube[0]), seeds=grid.seeds.names)
        answers = answers and grid.widen_scores(answers)
        inputs, labels = inputs.take(grid.first_lines), labels.take(grid.first_lines)
    elif "row_id" in inputs.roles:
        check_unique(inputs.roles["row_id"])
    labels = replace(labels, names=classes)
    if by_class is None:
        assert answers is not None
        return Outputs(inputs, labels, {"prediction": answers}, "decision")
    return _with_scores(inputs, labels, by_class, answers)


def with_further_classes(cube: Floats, classes: int) -> Floats:
    """With a score for each class that was only answered: 0 among probabilities, and otherwise the lowest."""
    if cube.shape[1] == classes:
        return cube
    lowest = min(0, np.fmin.reduce(cube, axis=None))
    return np.pad(cube, ((0, 0), (0, classes - cube.shape[1]), (0, 0)), constant_values=lowest)


def _with_scores(inputs: Inputs, labels: Labels, by_class: _ClassScores, answers: Scores | None) -> Outputs:
    highest, are_finite = _highest(by_class.cube)
    if not are_finite:
        highest[:, _blank_rows(by_class.cube, ~labels.blank, inputs.groups[0])] = np.nan
    outputs = {"score": Scores(highest, by_class.seeds, ours=True, notes=by_class.notes)}
    if answers is None and all(is_zero_one(scores) for seed in by_class.cube for scores in seed):
        return Outputs(inputs, labels, outputs, "decision")  # one-hot predictions
    if answers is not None and len(answers.seeds) != len(by_class.seeds):
        raise RealgapError(
            f"--score has {count(len(by_class.seeds), 'seed')} and --prediction {len(answers.seeds):,}. Give both for "
            "each seed, in the same order."
        )
    outputs |= {} if answers is None else {"prediction": replace(answers, seeds=by_class.seeds)}
    return Outputs(inputs, labels, outputs, "score", with_further_classes(by_class.cube, len(labels.names)))


def _holds_scores(preview: Preview, role: str, labels: Labels) -> bool:
    """Whether the columns have a number for each class, and not each a seed's predicted class."""
    if isinstance(preview.source, ClassArrays) or preview.are_shares:
        return True
    if len(preview.names) == 1 or preview.numbers is None:
        return False
    numbers = preview.numbers[~np.isnan(preview.numbers)]
    among = np.isin(numbers, [number for each in labels.names if (number := as_number(each)) is not None])
    if among.all() or (among.mean() > 0.5 and not preview.has_fractions):
        return False
    return role == "score" or preview.has_fractions


def _answers(preview: Preview, classes: dict[str, str]) -> tuple[Scores, dict[str, str]]:
    source = preview.source
    assert not isinstance(source, ClassArrays)
    if isinstance(source, np.ndarray) and preview.by_row:
        raise wrong_shape(source, preview.n_rows, "Transpose it if it has a column per seed.")
    if isinstance(source, Column):
        source = replace(source, missing=frozenset())
    check_patterns(source)
    return to_answers(source, preview.n_rows, classes, preview.missing)


def _class_scores(preview: Preview, labels: Labels) -> _ClassScores:
    source, rows = preview.source, preview.n_rows
    arrays = source.seeds if isinstance(source, ClassArrays) else [source]
    blocks = (
        to_numeric_scores(each.T if isinstance(each, np.ndarray) and preview.by_row else each, rows, preview.missing)
        for each in arrays
    )
    first = next(blocks)
    chosen = sampled_rows(len(first.seeds), rows)
    sample = first.matrix[:, chosen].astype(np.float64)
    whole = np.isfinite(sample).all(axis=0)
    layout, notes = match_classes(first.seeds, np.clip(sample[:, whole], -1e100, 1e100), chosen[whole], labels)
    seeds = layout.seeds
    if isinstance(source, ClassArrays):
        seeds = tuple(map(str, range(len(arrays))))
    elif isinstance(source, ScoreColumns) and len(seeds) > 1:
        for pattern, names in source.patterns.items():
            check_pattern(pattern, seeds if len(names) == len(source.names) else ())
    elif isinstance(source, ScoreColumns) and source.patterns:
        seeds = (next(iter(source.patterns)),) if len(source.patterns) == 1 else seeds
    places = [place for each in layout.places for place in each]
    check_scores(len(seeds), rows * len(layout.places[0]))
    cube = _in_order([first, *blocks], places).reshape(len(seeds), -1, rows)
    return _ClassScores(cube, seeds, {**labels.names, **layout.extra}, notes)


def _in_order(blocks: Sequence[Scores], places: list[int]) -> Floats:
    """These columns of each block, one below the other, copied only if they are the user's or out of order."""
    first = blocks[0]
    if len(blocks) == 1 and first.ours and first.matrix.flags.c_contiguous and places == sorted(places):
        return first.matrix
    rows, precision = first.matrix.shape[1], np.result_type(*{each.matrix.dtype for each in blocks})
    ordered = np.empty((len(blocks), len(places), rows), precision)
    targets = slice(None) if places == sorted(places) else np.argsort(places)
    for target, block in zip(ordered, blocks, strict=True):
        for start in range(0, rows, _ROWS_AT_ONCE):
            target[targets, start : start + _ROWS_AT_ONCE] = block.matrix[:, start : start + _ROWS_AT_ONCE]
    return as_floats(ordered)


def _highest(cube: Floats) -> tuple[NDArray[np.float32], bool]:
    """The first class with the highest score, as seeds × rows, and whether all scores are finite."""
    highest, are_finite = np.empty((len(cube), cube.shape[2]), np.float32), True
    order = np.arange(cube.shape[1], 0, -1, dtype=index_type(cube.shape[1]))[:, None]
    for seed, scores in enumerate(cube):
        for start in range(0, cube.shape[2], _ROWS_AT_ONCE):
            part = scores[:, start : start + _ROWS_AT_ONCE]
            top = part.max(axis=0)
            are_finite = are_finite and bool(np.isfinite(top.max()) and np.isfinite(part.min()))
            # Several times as quick as argmax, which cannot run along the rows.
            highest[seed, start : start + _ROWS_AT_ONCE] = len(order) - ((part == top) * order).max(axis=0)
    return highest, are_finite


def _blank_rows(cube: Floats, among: NDArray[np.bool_], rows: Column) -> NDArray[np.bool_]:
    """The rows that have no score at all. Any other gap or infinity `among` the rows that count is an error."""
    if (infinite := np.isinf(cube).any(axis=(0, 1)) & among).any():
        raise RealgapError(
            f"A class's score is infinite in {rows.locate(infinite)}. Replace it by a number beyond all the other "
            "scores, or give probabilities instead of their logarithms."
        )
    lacking = np.isnan(cube)
    blank = lacking.all(axis=(0, 1))
    if (partly := lacking.any(axis=(0, 1)) & ~blank & among).any():
        raise RealgapError(
            f"Only some classes or seeds have a score in {rows.locate(partly)}. Give a row all its scores, with 0 for "
            "a class that has no chance, or none."
        )
    return np.asarray(blank)
