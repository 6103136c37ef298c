"""Scores or predictions as a seeds × rows matrix, with no copy that can be spared."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.arrays import to_series
from realgap.data.column import Column, check_rows
from realgap.data.inputs import ScoreColumns
from realgap.data.labels import is_zero_one, to_decisions
from realgap.data.numbers import Floats, as_floats, is_typed_number, to_numbers, without_missing
from realgap.data.spelling import tidy
from realgap.errors import RealgapError
from realgap.limits import check_size
from realgap.wording import count

_PLAIN = {"0": False, "1": True}
_CELLS_AT_ONCE = 20_000_000
"""Above this, a frame is read column by column: a little slower, but never copied twice."""


@dataclass(frozen=True, eq=False)
class Scores:
    """Each seed's number for each row, with NaN for a blank."""

    matrix: Floats
    seeds: tuple[str, ...]
    ours: bool = False
    """Whether the matrix was made here, and so may be overwritten."""

    def blank_rows(self, among: NDArray[np.bool_], label: Column) -> NDArray[np.bool_]:
        """The rows that no seed scored. Any other gap or infinity `among` the rows that count is an error."""
        blank = np.ones_like(among)
        faulty = []
        for seed, numbers in zip(self.seeds, self.matrix, strict=True):
            finite = np.isfinite(numbers)
            blank &= ~finite
            if not finite.all():
                faulty.append((seed, numbers))
        for seed, numbers in faulty:
            if (infinite := np.isinf(numbers) & among).any():
                raise RealgapError(
                    f'The score "{seed}" is infinite in {label.locate(infinite)}. '
                    "Clip the scores, or give probabilities instead of their logarithms."
                )
        for seed, numbers in faulty:
            if (lacking := np.isnan(numbers) & among & ~blank).any():
                raise RealgapError(
                    f'Seed "{seed}" lacks {count(int(lacking.sum()), "row")} that other seeds have: see '
                    f"{label.locate(lacking)}. Score the same rows with every seed, or leave that seed out."
                )
        return blank

    def on_rows(self, rows: NDArray[np.intp]) -> Floats:
        """The matrix on these rows. One that is ours is packed in place, which spoils it."""
        if not self.ours:
            return self.matrix.take(rows, axis=1)
        packed = self.matrix.reshape(-1)[: len(self.seeds) * len(rows)].reshape(len(self.seeds), len(rows))
        for target, numbers in zip(packed, self.matrix, strict=True):
            target[:] = numbers[rows]
        return packed


def to_scores(
    source: Column | ScoreColumns | NDArray[Any],
    rows: int,
    missing: frozenset[str],
    meanings: Mapping[str, bool] | None = None,
) -> Scores:
    """Read scores or, given the `meanings` of the label's values, predictions."""
    pieces: Iterable[Column]
    if isinstance(source, Column):
        seeds, pieces = [source.name], [source]
        block = to_numbers(source)[None] if meanings is None or is_typed_number(source.values) else None
    elif isinstance(source, ScoreColumns):
        seeds, pieces = list(source.names), source.table.pieces(source.names)
        check_scores(len(seeds), rows)
        block = source.table.matrix(seeds) if len(seeds) * rows <= _CELLS_AT_ONCE else None
    else:
        _check_shape(source, rows)
        check_scores(len(source), rows)
        seeds = [str(seed) for seed in range(len(source))]
        pieces = (Column(seed, to_series(values, seed)) for seed, values in zip(seeds, source, strict=True))
        block = source if source.dtype.kind in "biuf" else None
    names = tuple(map(tidy, seeds))
    if block is not None and block.shape[1] == rows:
        matrix = without_missing(as_floats(block), missing)
        if meanings is None or (meanings.items() >= _PLAIN.items() and all(map(is_zero_one, matrix))):
            return Scores(matrix, names)
    convert = to_numbers if meanings is None else partial(to_decisions, meanings=meanings)
    matrix = _fill(seeds, rows, (replace(piece, missing=missing) for piece in pieces), convert)
    return Scores(matrix, names, ours=True)


def check_scores(seeds: int, rows: int) -> None:
    check_size("The input", "seeds", seeds, "Little is gained beyond 20, so take fewer.")
    check_size("The input", "scores", seeds * rows, "Take fewer seeds, or a random sample of the rows.")


def _fill(seeds: list[str], rows: int, pieces: Iterable[Column], convert: Callable[[Column], Floats]) -> Floats:
    """Put each piece in its place, in the widest precision that any has."""
    places = {seed: place for place, seed in enumerate(seeds)}
    matrix: Floats = np.empty((len(seeds), rows), dtype=np.float32)
    ends: dict[str, int] = {}
    for piece in pieces:
        numbers = convert(piece)
        if numbers.itemsize > matrix.itemsize:
            matrix = matrix.astype(numbers.dtype) if ends else np.empty_like(matrix, dtype=numbers.dtype)
        ends[piece.name] = end = piece.start + len(piece)
        if end <= rows:
            matrix[places[piece.name], piece.start : end] = numbers
    for seed in seeds:
        check_rows(seed, ends.get(seed, 0), rows)
    return matrix


def _check_shape(matrix: NDArray[Any], rows: int) -> None:
    if len(matrix) and matrix.shape[1] == rows:
        return
    fix = (
        "Transpose it or, if it has a column per class, pass only the positive class's."
        if len(matrix) == rows
        else "Give each seed one value per row."
    )
    raise RealgapError(
        f"The array must be seeds × rows, with {rows:,} rows, but it is "
        f"{matrix.shape[0]:,} × {matrix.shape[1]:,}. {fix}"
    )
