"""Repeated samples of a question. A complete grid is seeds, and anything less is averaged into one model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.data.arguments.inputs import Inputs
from realgap.data.clusters.hints import MODEL, named_as
from realgap.data.clusters.unused import Unused
from realgap.data.outputs.long_form import disagreements, rows_of, to_grid
from realgap.data.outputs.scores import Scores
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import count


class Graded(NamedTuple):
    inputs: Inputs
    values: Scores
    per: NDArray[np.float64] | None


def one_per_question(lines: Graded) -> Graded:
    """With a row for each question, and a seed for each sample if all questions have the same ones."""
    inputs, values, _ = lines
    if "seed" in inputs.roles:
        return _by_seed(lines)
    if (row_id := inputs.roles.get("row_id")) and len((found := rows_of(row_id))[0]) < len(row_id):
        for name, where in disagreements(inputs, found[0][found[1]]):
            raise RealgapError(
                f'"{name}" differs between the lines of one "{row_id.name}": see {where}. --row-id names the question '
                "that several lines are samples of. Give each its own id, or else pass the column as --cluster."
            )
        pooled = replace(values, notes=(*values.notes, *_about_models(inputs, found[0][found[1]])))
        return _averaged(lines._replace(values=pooled), *found, "")
    if len(values.seeds) > 1 and not np.isfinite(values.matrix.sum()):
        given = ~np.isnan(values.matrix)
        if short := _short_seed(values.seeds, given.sum(axis=1), given.any(axis=0).sum()):
            everything = np.arange(values.matrix.shape[1])
            return _averaged(lines, everything, everything, short)
    return lines


def _about_models(inputs: Inputs, first_line: NDArray[np.intp]) -> Iterator[Note]:
    """A note if a question's lines seem to be the answers of different models, and no samples of one."""
    unused = Unused(inputs)
    for column in unused.read([name for name in unused.names if named_as(MODEL, name)]):
        if ((codes := column.distinct[1]) != codes[first_line]).any():
            yield Note(
                "pooled-runs",
                f'The lines of a question differ in "{column.name}". If those are different models, they are pooled, '
                "and the verdicts hold for none of them alone: audit each on its own.",
            )


def _by_seed(lines: Graded) -> Graded:
    inputs, values, per = lines
    grid = to_grid(inputs, values.matrix[0], [len(values.seeds)], complete=False)
    given = ~np.isnan(values.matrix[0] if per is None else values.matrix[0] + per)
    sizes = np.bincount(grid.seeds.codes[given], minlength=len(grid.seeds.keys))
    # A column with a new value on nearly every line numbers the lines, and is not quoted.
    names = grid.seeds.names if len(sizes) < len(grid.first_lines) else ()
    why = _short_seed(names, sizes, np.count_nonzero(np.bincount(grid.rows[given])))
    if not why and per is not None:
        own = np.full(len(grid.first_lines), np.nan)
        own[grid.rows[given]] = per[given]
        if (own[grid.rows] != per)[given].any():
            why = f' "{inputs.roles["per"].name}" differs between the seeds of a row, so they cannot stay apart.'
        per = own
    if why:
        return _averaged(lines, grid.first_lines, grid.rows, why)
    return Graded(inputs.take(grid.first_lines), grid.widen_scores(values), per)


def _short_seed(names: tuple[str, ...], sizes: NDArray[np.intp], rows: int | np.integer) -> str:
    """A word on the seed that lacks most of the rows that have a value, or nothing if none lacks any."""
    if not (lacking := int(rows - sizes.min())):
        return ""
    seed = f'"{names[int(sizes.argmin())]}"' if names else "One sample"
    return (
        f" {seed} lacks {count(lacking, 'row')} that others have. If these are training seeds, complete it or leave it "
        "out: only then do the intervals allow for the luck of the seed."
    )


def _averaged(lines: Graded, first_lines: NDArray[np.intp], rows: NDArray[np.intp], why: str) -> Graded:
    """Each question's mean value, and its mean `per` over the same samples, so that their sums keep their ratio."""
    inputs, values, per = lines
    given = ~np.isnan(values.matrix) & (per is None or ~np.isnan(per))
    samples = given.sum(axis=0)
    sizes = np.bincount(rows, samples)
    with np.errstate(invalid="ignore"):
        means = np.bincount(rows, values.matrix.sum(axis=0, where=given, dtype=np.float64)) / sizes
        per = None if per is None else np.bincount(rows, np.nan_to_num(per) * samples) / sizes
    least, most = int(sizes[sizes > 0].min(initial=sizes.max())), int(sizes.max())
    message = (
        "Each question's samples were averaged, as one model, so that each question counts once. "
        f"{count(int(np.count_nonzero(sizes)), 'question')} had {least:,}{f' to {most:,}' * (most > least)} each.{why}"
    )
    name = values.seeds[0] if len(values.seeds) == 1 else f"{values.seeds[0]} to {values.seeds[-1]}"
    notes = (*values.notes, Note("averaged-samples", message))
    averaged = replace(values, matrix=means[None], seeds=(name,), ours=True, notes=notes)
    return Graded(inputs if len(first_lines) == len(rows) else inputs.take(first_lines), averaged, per)
