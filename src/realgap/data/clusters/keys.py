"""The first rows of many columns as one matrix of hashes, so that all can be looked at in a few array operations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.clusters.hints import birth_like

SPARE_BITS = 20
"""A key leaves this many bits free, for the number of its row."""
_BLANKS = ["", "NA", "NaN", "nan", "null", "NULL", "None", "?", "unknown", "Unknown", "UNKNOWN"]
_FRACTION = r"(?-u)^\s*[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?\s*$"
_DATE = r"(?-u)^\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.](\d\d|\d{4}))([ T]|$)"
_CELLS_SNIFFED = 8
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
"""An odd multiplier that mixes a hash's low bits into the high ones, which are kept."""


@dataclass(frozen=True, eq=False)
class Keys:
    names: list[str]
    matrix: NDArray[np.uint64]
    """Columns × rows. Equal cells have equal keys, and a blank has 0."""
    has_dates: bool = False


def to_keys(head: pl.DataFrame) -> Keys:
    """The columns of text or whole numbers. Fractions and dates identify no one, but for a date of birth."""
    by_type: dict[pl.DataType, list[tuple[str, pl.Series]]] = defaultdict(list)
    for dtype, name, series in zip(head.dtypes, head.columns, head.get_columns(), strict=True):
        if isinstance(dtype, pl.Categorical | pl.Enum):
            dtype, series = pl.String(), series.cast(pl.String)
        by_type[dtype].append((name, series))
    parts = [_of_one_type(*zip(*columns, strict=True)) for columns in by_type.values()]
    return Keys(
        names=[name for part in parts for name in part.names],
        matrix=np.concatenate([part.matrix for part in parts]),
        has_dates=any(part.has_dates for part in parts),
    )


def _of_one_type(names: Sequence[str], columns: Sequence[pl.Series]) -> Keys:
    cells, rows = pl.concat(columns), len(columns[0])
    if cells.dtype.is_integer():
        return Keys(list(names), _hashes(cells).reshape(-1, rows))
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    starts = np.arange(len(names))[:, None] * rows
    sniffed = cells.gather((starts + np.arange(min(rows, _CELLS_SNIFFED))).ravel()).cast(pl.String)
    fractions, dates = (_mostly(sniffed.str.contains(pattern), len(names)) for pattern in (_FRACTION, _DATE))
    wanted = ~fractions
    wanted[dates] = [birth_like(name) for name in compress(names, dates)]
    if not wanted.any():
        return Keys([], np.empty((0, rows), np.uint64), bool(dates.any()))
    return Keys(list(compress(names, wanted)), _hashes(cells).reshape(-1, rows)[wanted], bool(dates.any()))


def _mostly(fits: pl.Series, columns: int) -> NDArray[np.bool_]:
    """For each column, whether most of its cells that are not null fit."""
    votes = (2 * fits.cast(pl.Int8) - 1).fill_null(0).to_numpy()
    return np.asarray(votes.reshape(columns, -1).sum(axis=1) > 0)


def _hashes(cells: pl.Series) -> NDArray[np.uint64]:
    keys: NDArray[np.uint64] = cells.hash().to_numpy() * _SCRAMBLE >> np.uint64(SPARE_BITS)
    blank = cells.is_in(_BLANKS).fill_null(True) if cells.dtype == pl.String else cells.is_null()
    keys[blank.to_numpy()] = 0
    return keys
