"""A numeric column as an attribute, cut into ranges."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.codes import code_advice, stray_codes
from realgap.data.columns.column import Column
from realgap.data.columns.groups import MOST_GROUPS
from realgap.data.columns.numbers import Floats, to_numbers
from realgap.data.columns.spelling import fold, spell
from realgap.data.predictions import MISSING, Attribute
from realgap.errors import RealgapError


def to_ranges(column: Column, edges: Sequence[float]) -> Attribute:
    """One group per range that has rows. A range includes its lower edge."""
    cuts = _checked(column.name, edges)
    names = [np.format_float_positional(cut, trim="-") for cut in cuts]
    groups = (f"<{names[0]}", *(f"{low} to <{high}" for low, high in pairwise(names)), f"{names[-1]}+")
    numbers = to_numbers(column)
    # In the column's own precision, so that a float32 0.7 is not below an edge of 0.7.
    codes = np.array(cuts, dtype=numbers.dtype).searchsorted(numbers, side="right").astype(np.int32)
    _refuse_codes(column, numbers, codes)
    codes[np.isnan(numbers)] = len(groups)
    return Attribute(column.name, (*groups, MISSING), codes, (True,) * len(groups) + (False,)).take()


def check_bins(bins: object) -> None:
    """Refuse edges that name no column, or one column twice."""
    if bins is not None and not isinstance(bins, Mapping):
        raise RealgapError('bins must name its column, as in bins={"age": [18, 65]}.')
    names = [fold(str(name)) for name in bins or {}]
    if twice := [name for name in names if names.count(name) > 1]:
        raise RealgapError(f'--bins names "{twice[0]}" twice. Give all its edges at once, as in {twice[0]}=18,65.')


def _refuse_codes(column: Column, numbers: Floats, ranges: NDArray[np.int32]) -> None:
    """Ask about a code such as an age of -1 or 999, unless the edges keep it apart from the real values."""
    strays = stray_codes(numbers)
    for code in strays:
        found = numbers == code
        if not np.isin(numbers[(ranges == ranges[found.argmax()]) & ~np.isnan(numbers)], strays).all():
            raise RealgapError(
                f'Column "{column.name}" is {spell(code)} in {column.locate(found)}, apart from all its other values. '
                f"{code_advice(spell(code))} If it is a real value, add an edge to --bins that sets it apart."
            )


def _checked(name: str, edges: Sequence[float]) -> list[float]:
    try:
        cuts = np.atleast_1d(np.asarray(edges, dtype=np.float64))
    except (TypeError, ValueError, OverflowError):
        cuts = np.empty(0)
    if cuts.ndim == 1 and 0 < len(cuts) < MOST_GROUPS and np.isfinite(cuts).all() and all(np.diff(cuts) > 0):
        return [float(cut) for cut in cuts]
    raise RealgapError(f'--bins for "{name}" needs finite numbers in rising order, such as {name}=18,65.')
