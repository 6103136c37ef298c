"""Scores as a seeds × rows matrix, copied once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from realgap.data.arguments.inputs import Inputs, ScoreColumns
from realgap.data.columns.arrays import to_series
from realgap.data.columns.codes import as_number, code_advice, may_hold_codes, stray_codes
from realgap.data.columns.column import Column, check_rows
from realgap.data.columns.labels import Labels
from realgap.data.columns.numbers import Floats, as_floats, to_numbers
from realgap.data.columns.precision import as_doubles, may_mix_precisions
from realgap.data.columns.spelling import spell, tidy
from realgap.data.outputs.ladders import to_ranks
from realgap.errors import RealgapError
from realgap.limits import check_size
from realgap.notes import Note
from realgap.wording import count

SeedSource: TypeAlias = Column | ScoreColumns | NDArray[Any]
"""One value for each seed and row, not yet read."""

_CELLS_AT_ONCE = 20_000_000
"""Above this, a frame is read column by column: a little slower, but never copied twice."""
_NOT_NUMBERS = (
    "Correct the cell or, if it stands for a blank, pass its text as --missing. If the column holds decisions, pass "
    "it as --prediction; if it holds levels, number them from lowest to highest."
)


@dataclass(frozen=True, eq=False)
class Scores:
    """Each seed's number for each row, with NaN for a blank."""

    matrix: Floats
    seeds: tuple[str, ...]
    ours: bool = False
    """Whether the matrix was made here, and so may be overwritten or kept."""
    notes: tuple[Note, ...] = ()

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
                    f'The score "{seed}" is infinite in {label.locate(infinite)}. Replace it by a number beyond all '
                    "the other scores, or give probabilities instead of their logarithms."
                )
        for seed, numbers in faulty:
            if (lacking := np.isnan(numbers) & among & ~blank).any():
                raise RealgapError(
                    f'Seed "{seed}" lacks {count(int(lacking.sum()), "row")} that other seeds have: see '
                    f"{label.locate(lacking)}. Score the same rows with every seed, or leave that seed out."
                )
        return blank

    def refuse_codes(self, among: NDArray[np.bool_], label: Column) -> None:
        """Ask about a code such as -999 `among` the rows that count, which would be ranked as a score."""
        for seed, numbers in zip(self.seeds, self.matrix, strict=True):
            if may_hold_codes(numbers) and (codes := stray_codes(numbers[among])):
                code = spell(codes[0])
                raise RealgapError(
                    f'The score "{seed}" is {code} in {label.locate((numbers == codes[0]) & among)}, apart from all '
                    f"its other values. {code_advice(code)} If it is a real score, write it as {codes[0] + 0.001:.3f}."
                )

    def on_rows(self, rows: NDArray[np.intp] | None) -> Floats:
        """The matrix on these rows or all, sharing no memory with the user's. If it is `ours`, it is overwritten."""
        if rows is None:
            return self.matrix if self.ours else self.matrix.copy()
        if not (self.ours and self.matrix.flags.c_contiguous):
            return self.matrix.take(rows, axis=1)
        packed = self.matrix.reshape(-1)[: len(self.seeds) * len(rows)].reshape(len(self.seeds), len(rows))
        for target, numbers in zip(packed, self.matrix, strict=True):
            target[:] = numbers[rows]
        return packed


class Outputs(NamedTuple):
    """What has been read, with one line per row."""

    inputs: Inputs
    labels: Labels
    scores: Mapping[str, Scores]
    """By what a message calls them, such as the score and the prediction."""
    kind: Literal["score", "decision"]
    class_scores: Floats | None = None


def to_scores(source: SeedSource, rows: int, missing: frozenset[str], elsewhere: frozenset[str]) -> Scores:
    """Read numbers, or the ranks of an ordered category. `elsewhere` are those of `missing` that other columns have."""
    if isinstance(source, Column) and (ranked := to_ranks(source)):
        return Scores(ranked[0][None], (source.name,), ours=True, notes=(ranked[1],))
    return to_numeric_scores(source, rows, missing, partial(to_numbers, fix=_NOT_NUMBERS), elsewhere)


def to_numeric_scores(
    source: SeedSource,
    rows: int,
    missing: frozenset[str],
    convert: Callable[[Column], Floats] = to_numbers,
    elsewhere: frozenset[str] = frozenset(),
) -> Scores:
    """Read numbers, with NaN for each value in `missing`."""
    words = frozenset(each for each in missing if as_number(each) is None)
    scores = read_matrix(
        source,
        rows,
        lambda piece: convert(replace(piece, missing=words)),
        lambda matrix: not (isinstance(source, ScoreColumns) and may_mix_precisions(matrix)),
    )
    return _without_codes(scores, missing - words, elsewhere)


def read_matrix(
    source: SeedSource, rows: int, convert: Callable[[Column], Floats], is_ready: Callable[[Floats], bool] | None = None
) -> Scores:
    """Numbers that are at hand as a block if it `is_ready`, and otherwise each piece as it is converted."""
    pieces: Iterable[Column]
    if isinstance(source, Column):
        return Scores(convert(replace(source, missing=frozenset()))[None], (source.name,))
    if isinstance(source, ScoreColumns):
        seeds, pieces = list(source.names), source.table.pieces(source.names)
        check_scores(len(seeds), rows)
        block = source.table.matrix(seeds) if is_ready and len(seeds) * rows <= _CELLS_AT_ONCE else None
    else:
        check_scores(len(source), rows)
        seeds = [str(seed) for seed in range(len(source))]
        pieces = (Column(seed, to_series(values, seed)) for seed, values in zip(seeds, source, strict=True))
        block = source if source.dtype.kind in "biuf" else None
    names = tuple(map(tidy, seeds))
    if is_ready and block is not None and block.shape[1] == rows and is_ready(matrix := as_floats(block)):
        is_a_copy = matrix is not source and matrix.flags.owndata and matrix.flags.c_contiguous
        return Scores(matrix, names, ours=is_a_copy)
    return Scores(_fill(seeds, rows, pieces, convert), names, ours=True)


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
            narrow, matrix = matrix, np.empty_like(matrix, dtype=np.float64)
            for seed, end in ends.items():
                matrix[places[seed], :end] = as_doubles(narrow[places[seed], :end])
        ends[piece.name] = end = piece.start + len(piece)
        if end <= rows:
            matrix[places[piece.name], piece.start : end] = as_doubles(numbers) if matrix.itemsize > 4 else numbers
    for seed in seeds:
        check_rows(seed, ends.get(seed, 0), rows)
    return matrix


def _without_codes(scores: Scores, codes: frozenset[str], elsewhere: frozenset[str]) -> Scores:
    """With NaN for each code, but for one that was given for another column and is a step on this one's scale."""
    for code in sorted(codes, key=lambda each: (each in elsewhere, each)):
        if not (found := scores.matrix == float(code)).any():
            continue
        if code in elsewhere and _is_a_step(float(code), scores.matrix[~found]):
            message = (
                f"--missing {code} was not applied to the scores, where {code} lies among the other values. "
                "If it means a blank there too, empty those cells."
            )
            scores = replace(scores, notes=(*scores.notes, Note("missing-is-a-score", message)))
        else:
            matrix = scores.matrix if scores.ours else scores.matrix.copy()
            matrix[found] = np.nan
            scores = replace(scores, matrix=matrix, ours=True)
    return scores


def _is_a_step(code: float, others: Floats) -> bool:
    """Whether a number lies among the others, or is the next whole number above them, as 9 does among deciles."""
    others = others[np.isfinite(others)]
    return len(others) > 0 and bool(others.min() < code <= others.max() + 1)
