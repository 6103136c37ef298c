"""Numbers as they are printed: on their metric's scale, and with only the digits that they have earned."""

import math
from collections.abc import Mapping
from dataclasses import replace
from string import Formatter
from typing import Any

from realgap.analysis.disclosure.bounds import DOWN, NEAREST, UP, WITHHELD, Bounded, Figure, least, most, rounded
from realgap.metrics.scales import RATE, Scale

Row = Mapping[str, Any]
_FEWEST_STEPS = 4
"""An interval gets up to two more digits, so that it spans this many steps of the last one."""


class _Filler(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        return "-" if value is None else value if isinstance(value, str) else format(value, format_spec)


def fill(template: str, row: Row) -> str:
    """As `str.format_map`, but a null is "-", and a count that was published as text stays as it is."""
    return _Filler().vformat(template, (), row)


def about(n: float) -> str:
    """Rounded up to two digits, which is all that a forecast earns."""
    step = 10 ** max(0, math.floor(math.log10(max(n, 1))) - 1)
    return f"{math.ceil(n / step) * step:,}"


def times(factor: float) -> str:
    return f"{math.ceil(10 * factor) / 10:.1f}x" if factor < 9.9 else f"{about(factor)}x"


def span(low: Figure, high: Figure, form: str = ".3f") -> str:
    """From the least to the most, or one number if they read the same. An end with no true digits moves outwards."""
    ends = (
        replace(end, rounding=outwards) if isinstance(end, Bounded) and not end.has_digits(form) else end
        for end, outwards in ((low, DOWN), (high, UP))
    )
    return " to ".join(dict.fromkeys(format(end, form) for end in ends))


def _form(scale: Scale, signed: bool, width: float) -> str:
    steps = width * scale.factor * 10**scale.digits
    extra = 2 if 10 * steps < _FEWEST_STEPS else 1 if steps < _FEWEST_STEPS else 0
    return f"{'+' if signed else ''}z,.{scale.digits + extra}f"


def _width(low: Figure | None, high: Figure | None) -> float:
    return math.inf if low is None or high is None else most(high) - least(low)


def _scaled(figure: Figure | None, scale: Scale, unit: str, signed: bool, width: float) -> str:
    digits = "-" if figure is None else format(scale.factor * figure, _form(scale, signed, width))
    return digits if digits in ("-", WITHHELD) else digits + unit


def value(row: Row, column: str, width: float = math.inf) -> str:
    """A value of the row's metric. It has more digits than usual only if its interval's `width` is that narrow."""
    scale = row["definition"].scale
    return _scaled(row[column], scale, scale.unit, False, width)


def difference(row: Row, column: str, *, signed: bool = True, unit: bool = True) -> str:
    """A difference between two values of the row's metric."""
    scale = row["definition"].scale
    return _scaled(row[column], scale, scale.gap_unit if unit else "", signed, math.inf)


def limits(low: Figure, high: Figure, form: str, between: str = " to ") -> str:
    """An interval in brackets. "Within" marks one whose limits had to be moved outwards to be shown."""
    if math.isnan(least(low) + most(high)):
        return "(interval withheld)"
    widened = any(isinstance(end, Bounded) and not end.has_digits(form) for end in (low, high))
    return f"({'within ' if widened else ''}{low:{form}}{between}{high:{form}})"


def with_interval(row: Row, column: str = "estimate", *, signed: bool = False) -> str:
    """A value with its interval, or if `signed` a difference. In a row that has no metric, it is a rate."""
    if row[column] is None:
        return "-"
    scale = row["definition"].scale if "definition" in row else RATE
    low, high = (row[f"{'conf' if column == 'estimate' else column}_{end}"] for end in ("low", "high"))
    width = _width(low, high)
    shown = _scaled(row[column], scale, scale.gap_unit if signed else scale.unit, signed, width)
    if low is None or high is None:
        return f"{shown} (no interval)"
    between = " to " if signed or least(low) < 0 else "-"
    interval = limits(scale.factor * low, scale.factor * high, _form(scale, signed, width), between)
    return shown if shown == WITHHELD else f"{shown} {interval}"


def lacks_limits(row: Row) -> bool:
    """Whether it has an estimate and no interval, for the `reason` that it gives."""
    return row["estimate"] is not None and row["conf_low"] is None


def gap(row: Row) -> str:
    return "" if row["estimate"] is None else with_interval(row, signed=True)


def both_values(row: Row) -> str:
    width = _width(row["conf_low"], row["conf_high"])
    return f"{value(row, 'group_estimate', width)} vs {value(row, 'reference_estimate', width)}"


def ratio(row: Row) -> str:
    if row["ratio"] is None:
        return "no ratio"
    if math.isnan(least(row["ratio"])):
        return f"ratio {WITHHELD}"
    if row["ratio_high"] is None or math.isnan(most(row["ratio_high"])):
        return f"ratio {row['ratio']:.2f} ({row['ratio_low']:.2f} to any)"
    return f"ratio {row['ratio']:.2f} {limits(row['ratio_low'], row['ratio_high'], '.2f')}"


def p_value(p: Figure, alpha: float) -> str:
    """With enough digits to show on which side of `alpha` it lies."""
    if most(p) < 0.001:
        return "p < 0.001"
    if least(p) < 0.001 or most(p) > 2 * least(p):
        return f"p < {rounded(most(p), 3 if most(p) < 0.01 else 2, UP):g}"
    form = ".4f" if abs(most(p) - alpha) < 0.001 else ".3f" if most(p) < 0.1 else ".2f"
    return f"p = {replace(p, rounding=NEAREST) if isinstance(p, Bounded) else p:{form}}"
