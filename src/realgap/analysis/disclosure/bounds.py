"""Figures that are known only to lie between two values, and the digits of them that are true throughout.

A published table keeps each such column's bounds beside it. The column itself holds a value to draw.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from realgap.analysis.disclosure import SMALL_COUNT
from realgap.stats.arrays import Floats

WITHHELD = "withheld"
DOWN, NEAREST, UP = -1, 0, 1
_LEAST, _MOST = " at least", " at most"
_FINEST = 1e-12
_MAIN_FIGURES = ("estimate", "conf_low", "conf_high", "base_rate", "baseline", "candidate", "rate", "ratio")
_NEEDS = ("rows_to_", "seeds_to_", "clusters_to_")


@dataclass(frozen=True)
class Bounded:
    """Formats as a number does, but only to the digits that hold from `least` to `most`. NaN bounds say nothing."""

    least: float
    most: float
    rounding: int = NEAREST
    """An interval's limits round outwards."""

    def __rmul__(self, factor: float) -> Self:
        return replace(self, least=factor * self.least, most=factor * self.most)

    def __format__(self, spec: str) -> str:
        """A digit fewer than asked if need be, and otherwise a range, or for a limit its outer end."""
        if math.isnan(self.least):
            return WITHHELD
        scaled, sign, decimals, unit = self._parse(spec)
        if (true := scaled._true_decimals(decimals)) is not None:
            return f"{rounded(scaled.least, true, self.rounding):{sign}z,.{true}f}{unit}"
        step = _step(scaled.least, scaled.most, 10.0 ** -max(decimals - 1, 0))
        shown = max(0, -math.floor(math.log10(step) + 1e-9))
        low, high = (f"{end:{sign}z,.{shown}f}" for end in _widened(scaled.least, scaled.most, step))
        dash = " to " if sign or low.startswith("-") else "–"
        return {DOWN: low, UP: high, NEAREST: f"{low}{dash}{high}"}[self.rounding] + unit

    def has_digits(self, spec: str) -> bool:
        """Whether it formats as its own value, and not as something wider."""
        scaled, _, decimals, _ = self._parse(spec)
        return not math.isnan(self.least) and scaled._true_decimals(decimals) is not None

    def _parse(self, spec: str) -> tuple[Self, str, int, str]:
        parts = re.fullmatch(r"(\+?)z?,?\.(\d+)(?:f|(%))", spec)
        assert parts, spec
        return 100 * self if parts[3] else self, parts[1], int(parts[2]), parts[3] or ""

    def _true_decimals(self, wanted: int) -> int | None:
        for decimals in (wanted, max(wanted - 1, 0)):
            ends = {rounded(end, decimals, self.rounding) for end in (self.least, self.most)}
            if len(ends) == 1 and (decimals == wanted or ends != {0} or self.rounding != NEAREST):  # "0%" would mislead
                return decimals
        return None


Figure = float | Bounded


def least(figure: Figure) -> float:
    return figure.least if isinstance(figure, Bounded) else figure


def most(figure: Figure) -> float:
    return figure.most if isinstance(figure, Bounded) else figure


def rounded(values: Any, decimals: Any, rounding: int) -> Any:
    scale = 10.0**decimals
    units = np.rint(values * scale * 1e6) / 1e6  # what is a whole number but for the last bits stays one
    return (np.ceil(units) if rounding == UP else np.floor(units if rounding == DOWN else units + 0.5)) / scale


def rounding_to(column: str, values: Floats, decimals: Any) -> tuple[Floats, Floats]:
    """The least and the most that round as each of a column's values does."""
    rounding, unit = _rounding(column), 10.0**-decimals
    middle = rounded(values, decimals, rounding) - rounding * unit / 2
    return middle - 0.4999 * unit, middle + 0.4999 * unit


def count_text(low: float | None, high: float | None, *, masked: bool = True) -> str | None:
    """A count as it is, as "<11", as "~" and a round number within 10 of both bounds, or else as a range."""
    if low is None or high is None:
        return None
    if masked and 0 < high < SMALL_COUNT:
        return f"<{SMALL_COUNT}"
    if round(low) == round(high):
        return f"{high:,.0f}"
    for step in (10, 20):
        if (near := (low + step / 2) // step * step) == (high + step / 2) // step * step and near:
            return f"~{near:,.0f}"
    return "{:,.0f} to {:,.0f}".format(*_widened(low, high, _step(low, high, 10)))


def with_bounds(name: str, low: Floats, high: Floats) -> list[pl.Series]:
    """A column to draw, and its bounds. Both are NaN where it is undefined, and `low` alone where it is withheld."""
    exact = high - low <= 1e-12 * abs(high)
    down, up = _widened(low, high, _step(low, high, _FINEST))
    drawn = np.where(exact, low, {DOWN: down, UP: up, NEAREST: (down + up) / 2}[_rounding(name)])
    undefined = pl.Series(np.isnan(high))
    return [
        pl.Series(name, drawn, nan_to_null=True),
        pl.Series(name + _LEAST, low).set(undefined, None),
        pl.Series(name + _MOST, np.where(np.isnan(low), np.nan, high)).set(undefined, None),
    ]


def drawn_range(table: pl.DataFrame, name: str, finest: Floats | float = _FINEST) -> tuple[Floats, Floats]:
    """What each of a column's marks stands for. It is the mark itself unless the column has bounds."""
    if name + _LEAST not in table.columns:
        return table[name].to_numpy(), table[name].to_numpy()
    low, high = (table[name + end].to_numpy() for end in (_LEAST, _MOST))
    return _widened(low, high, _step(low, high, finest))


def rows_of(table: pl.DataFrame) -> list[dict[str, Any]]:
    """A table's rows, to be put into words. Each figure that has bounds is a `Bounded`."""
    rows = table.to_dicts()
    for name in _bounded(table):
        rounding = _rounding(name)
        for row in rows:
            low, high = row.pop(name + _LEAST), row.pop(name + _MOST)
            row[name] = None if low is None else Bounded(low, high, rounding)
    return rows


def true_digits(table: pl.DataFrame, most_digits: int, unit: Floats | float = 1) -> pl.DataFrame:
    """A table to export: each figure to as many digits as are true, and null if those are too few to tell it.

    The main figures that are null for that reason are given as ranges, in a last column. `unit` is what is as large on
    each row's scale as 1 is on a rate's.
    """
    ranges = []
    for name in list(_bounded(table)):
        low, high = (table[name + end].to_numpy() for end in (_LEAST, _MOST))
        values = _shared_digits(name, low, high, most_digits, unit)
        if name in _MAIN_FIGURES:
            ends = (
                pl.Series(end + 0.0).round_sig_figs(12).cast(pl.String)
                for end in drawn_range(table, name, 0.001 * unit)
            )
            only_as_range = pl.Series(np.isnan(values) & ~np.isnan(low))
            ranges.append(pl.when(only_as_range).then(pl.format(name + " {} to {}", *ends)))
        tidy = pl.Series(name, values, nan_to_null=True).round_sig_figs(12)
        table = table.with_columns(tidy.cast(pl.Int64) if name.startswith(_NEEDS) else tidy)
        table = table.drop(name + _LEAST, name + _MOST)
    if ranges:
        table = table.with_columns(ranges=pl.concat_str(ranges, separator="; ", ignore_nulls=True).replace("", None))
    return table


def _shared_digits(column: str, low: Floats, high: Floats, most_digits: int, unit: Floats | float) -> Floats:
    values, size = np.full(len(low), np.nan), np.fmax(abs(low), abs(high))
    magnitude = np.floor(np.log10(np.where(size > 0, size, 1)))
    # A figure that happens to lie near a round number must not look far less certain than it is.
    coarsest = np.fmax(np.fmax(0.01 * unit, size / 20), 5 * (high - low)) * (1 + 1e-10)
    for digits in range(1 if column.startswith("p_") else 0, most_digits + 1):
        decimals = np.maximum(digits - 1 - magnitude, 1)  # 722,896 rounded would be written 722000.0, and look exact
        if column.startswith(_NEEDS):
            decimals = np.maximum(digits - 1 - magnitude, 2 - magnitude).clip(max=0)
        ends = [rounded(end, decimals, _rounding(column)) + 0.0 for end in (low, high)]
        apt = (10.0**-decimals <= coarsest) | column.startswith(_NEEDS)
        values = np.where((ends[0] == ends[1]) & apt, ends[0], values)
    return values


def _bounded(table: pl.DataFrame) -> Iterator[str]:
    return (name.removesuffix(_LEAST) for name in table.columns if name.endswith(_LEAST))


def _rounding(column: str) -> int:
    """Limits round outwards, and so do p-values and what is needed, which must not look smaller than they are."""
    if column.endswith("_low"):
        return DOWN
    return UP if column.endswith("_high") or column.startswith(("p_", *_NEEDS)) else NEAREST


def _step(low: Any, high: Any, finest: Floats | float) -> Any:
    """A round step, of 1, 2 or 5 in its first digit, that is at least a quarter as long as the range."""
    needed = np.fmax((high - low) / 4, finest)
    power = 10.0 ** np.ceil(np.log10(needed) - 1e-9)
    return power / np.where(power / 5 >= needed, 5, np.where(power / 2 >= needed, 2, 1))


def _widened(low: Any, high: Any, step: Any) -> tuple[Any, Any]:
    return rounded(low / step, 0, DOWN) * step, rounded(high / step, 0, UP) * step
