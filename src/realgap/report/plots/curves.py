"""Panels with a line per group. Only an attribute's largest groups are drawn: small ones are all noise."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from realgap.analysis.disclosure.bounds import rows_of
from realgap.analysis.disclosure.published import Published
from realgap.report import words
from realgap.report.plots.panel import GREY, RULE, SERIES, Panel, Style, dots, segments, with_limits

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEWEST_ROWS = 50
Lines = list[tuple[pl.DataFrame, Style]]


def _by_attribute(audit: Published, table: pl.DataFrame) -> Iterator[tuple[str, Lines, dict[str, Style]]]:
    """For each attribute, its largest groups' rows with their styles, and the legend."""
    for (attribute,), own in table.group_by("attribute", maintain_order=True):
        styles = zip(audit.largest(attribute, len(SERIES), FEWEST_ROWS), SERIES, strict=False)
        lines = {group: (rows, style) for group, style in styles if len(rows := own.filter(group=group))}
        if lines:
            yield attribute, list(lines.values()), {group: style for group, (_, style) in lines.items()}


def _curves(lines: Lines, x: str, y: Sequence[str], x_scale: int, guide: Any, ax: "Axes") -> None:
    """`y` names the estimate and its limits. `guide` draws the line to compare with."""
    for rows, style in lines:
        along, (value, low, high) = rows[x] * x_scale, (rows[name] * 100 for name in y)
        ax.fill_between(along, low, high, color=style["color"], alpha=0.1, linewidth=0)
        ax.plot(along, value, **style)
    if guide:
        guide(ax)


def _diagonal(ax: "Axes") -> None:
    ax.axline((0, 0), slope=1, **RULE)


def thresholds(audit: Published) -> Iterator[Panel]:
    used = audit.result.settings["threshold"]

    def guide(ax: "Axes") -> None:
        ax.axhline(0, color=GREY, linewidth=0.8)
        if used is not None:
            ax.axvline(used, **RULE)

    for metric in ("selection_rate", "tpr", "fpr"):
        for attribute, lines, legend in _by_attribute(audit, audit["curves"].filter(metric=metric).drop_nulls("gap")):
            title = f"{words.both_names(metric)}: {attribute}, against {lines[0][0]['reference'][0]}"
            legend |= {} if used is None else {"threshold used": RULE}
            draw = partial(_curves, lines, "threshold", with_limits("gap"), 1, guide)
            yield Panel(title, draw, "Threshold", "Gap, in points", legend=legend)


def _against(audit: Published, x: str, y: str) -> pl.DataFrame:
    """One metric's rows, with another's estimate at the same threshold as `x`."""
    curves, keys = audit["curves"], ["attribute", "group", "threshold"]
    along = curves.filter(metric=x).select(*keys, x="estimate")
    return curves.filter(metric=y).join(along, keys, maintain_order="left").drop_nulls(["x", "estimate"])


def roc(audit: Published) -> Iterator[Panel]:
    for attribute, lines, legend in _by_attribute(audit, _against(audit, "fpr", "tpr")):
        draw = partial(_curves, lines, "x", with_limits("estimate"), 100, _diagonal)
        yield Panel(
            f"ROC curves by {attribute}",
            draw,
            "False alarms, %",
            "True cases caught, %",
            legend=legend | {"chance": RULE},
        )


def precision_recall(audit: Published) -> Iterator[Panel]:
    for attribute, lines, legend in _by_attribute(audit, _against(audit, "tpr", "ppv")):
        draw = partial(_curves, lines, "x", with_limits("estimate"), 100, None)
        yield Panel(
            f"Precision and recall by {attribute}",
            draw,
            "True cases caught, %",
            "Flags that are right, %",
            legend=legend,
        )


def reliability(audit: Published) -> Iterator[Panel]:
    for attribute, lines, legend in _by_attribute(audit, audit["reliability"]):
        draw = partial(_curves, lines, "predicted", with_limits("observed"), 100, _diagonal)
        legend["perfect"] = RULE
        yield Panel(f"Reliability by {attribute}", draw, "Predicted risk, %", "Had the outcome, %", legend=legend)


def tradeoff(audit: Published) -> Iterator[Panel]:
    for attribute, lines, legend in _by_attribute(audit, audit["tradeoff"].drop_nulls(["slope", "fnr", "fpr"])):
        ppv = rows_of(lines[0][0])[0]["common_ppv"]
        title = f"What is possible for {attribute}, if {ppv:.1%} of every group's flags are right"
        legend["lowest false alarms"] = RULE
        yield Panel(title, partial(_tradeoff, lines), "True cases missed, %", "False alarms, %", legend=legend)


def _tradeoff(lines: Lines, ax: "Axes") -> None:
    for rows, style in lines:
        fnr, fnr_low, fnr_high, fpr, fpr_low, fpr_high = (100 * rows[c] for m in ("fnr", "fpr") for c in with_limits(m))
        ax.plot([0, 100], [100 * rows["slope"][0], 0], **{**style, "marker": ""})
        segments(ax, (fnr_low, fnr_high), (fpr, fpr), color=style["color"], linewidth=0.7)
        segments(ax, (fnr, fnr), (fpr_low, fpr_high), color=style["color"], linewidth=0.7)
        dots(ax, fnr, fpr, style, markersize=6)
    if (target := lines[0][0]["target_fpr"][0]) is not None:
        ax.axhline(100 * target, **RULE)
    ax.set(xlim=(0, 100), ylim=(0, min(100, ax.get_ylim()[1])))
