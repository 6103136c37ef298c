"""A study's metric in print: its name, its figures on their scale, and which way is better."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from realgap.analysis.disclosure.bounds import WITHHELD, Bounded, Figure
from realgap.analysis.schemas.study import is_auc, named_for
from realgap.metrics import Metric
from realgap.report.numbers import Row, span


@dataclass(frozen=True)
class Studied:
    metric: Metric

    @classmethod
    def of(cls, reader: Any) -> Self:
        """From a view of a study, or from the study as it is published."""
        return cls(reader.result.metric)

    @property
    def title(self) -> str:
        return self.metric.title

    def named(self, name: str) -> str:
        return named_for(self.metric, name)

    @property
    def ends(self) -> tuple[str, str]:
        """What the two groups that lie farthest apart are called."""
        return ("best", "worst") if self.metric.ideal is None else ("highest", "lowest")

    @property
    def high_to_low(self) -> tuple[str, str]:
        """The same, with the one that has the higher value first."""
        return ("worst", "best") if self.metric.better < 0 else self.ends

    @property
    def meaning(self) -> str:
        metric = self.metric
        if is_auc(metric):
            return "The AUC says how well a model ranks cases: 0.5 is chance and 1 is perfect."
        better = (
            f"nearer to {metric.ideal:g}" if metric.ideal is not None else "higher" if metric.better > 0 else "lower"
        )
        plain = "" if metric.plain == metric.title else f" ({metric.plain})"
        return f"For the {metric.title}{plain}, {better} is better."

    @property
    def digits(self) -> int:
        """Seeds move an amount by far less than the gaps for which its digits were chosen."""
        scale = self.metric.scale
        return scale.digits + (scale.digits > 0 and not scale.is_proportion)

    @property
    def least_move(self) -> float:
        """A figure that moves by less reads the same."""
        return float(0.5 * 10.0**-self.digits / self.metric.scale.factor)

    def value(self, *ends: Figure | None) -> str:
        """A value, or from one to another."""
        scale = self.metric.scale
        limits = (0, 1) if self.metric.is_out_of_one else (scale.least, math.inf)
        return self._span([_within(end, *limits) for end in ends], "", scale.unit)

    def gap(self, *ends: Figure | None, signed: bool = False) -> str:
        """A difference between values, or from one to another."""
        possible = ends if signed else [_within(end, 0, math.inf) for end in ends]
        return self._span(possible, "+" * signed, self.metric.scale.gap_unit)

    def with_interval(self, row: Row, column: str, *, is_gap: bool = False) -> str:
        figure = (self.gap if is_gap else self.value)(row[column])
        low, high = (self._span([row[f"{column}_{end}"]], "", "") for end in ("low", "high"))
        if figure in ("-", WITHHELD) or "-" in (low, high):
            return figure
        if WITHHELD in (low, high):
            return f"{figure} (interval withheld)"
        return f"{figure} ({low}{' to ' if low.startswith('-') else '-'}{high})"

    def margin(self, epsilon: float | None) -> str:
        """How near the best a near-best seed is. Tasks on different scales each have their own."""
        scale = self.metric.scale
        if epsilon is None:
            return "their task's margin"
        number = f"{epsilon * scale.factor:,.10g}"
        return number + (scale.gap_unit.removesuffix("s") if number == "1" else scale.gap_unit)

    def axis(self, words: str, *, is_gap: bool = False) -> str:
        unit = self.metric.scale.gap_axis if is_gap else self.metric.scale.unit
        return f"{words} ({unit})" if unit else words

    def _span(self, ends: Sequence[Any], sign: str, unit: str) -> str:
        if None in ends:
            return "-"
        scaled, form = [self.metric.scale.factor * end for end in ends], f"{sign}z,.{self.digits}f"
        text = format(scaled[0], form) if len(scaled) == 1 else span(scaled[0], scaled[1], form)
        return text if WITHHELD in text else text + unit


def _within(figure: Figure | None, least: float, most: float) -> Figure | None:
    """What a rounded figure may be, less what it cannot be."""
    if not isinstance(figure, Bounded) or math.isnan(figure.least):
        return figure
    return replace(figure, least=max(figure.least, least), most=min(figure.most, most))
