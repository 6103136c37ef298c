"""What changed from a baseline to a candidate, and what each remedy costs."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from realgap.analysis.disclosure.published import Published
from realgap.data.predictions import MISSING
from realgap.report import change_words, words
from realgap.report.plots import panel
from realgap.report.plots.gaps import AGAINST, forests, units
from realgap.report.plots.panel import DOT, GREY, HOLLOW, SERIES, Panel, dots, segments, whiskers, with_limits

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_GROUPS = 2
_REMEDIES = {
    name: {**style, "linestyle": "", "markersize": size}  # ever smaller, so that none hides another
    for name, style, size in zip(change_words.REMEDIES, SERIES, (7, 9, 8, 5.5, 4), strict=True)
}


def gap_changes(result: Published) -> Iterator[Panel]:
    return forests(result["changes"], AGAINST, "Change in the gap's size")


def group_changes(result: Published) -> Iterator[Panel]:
    return forests(result["by_group"], pl.col("attribute"), "Change")


def before_and_after(result: Published) -> Iterator[Panel]:
    for (metric,), gaps in result["changes"].drop_nulls("estimate").group_by("metric", maintain_order=True):
        shown, title = panel.first_groups(gaps, words.both_names(metric))
        (rows, shown), (scale, unit) = panel.under_headings(shown, AGAINST), units(metric)
        legend = {"baseline": HOLLOW, "candidate": DOT}
        yield Panel(title, partial(_before_and_after, shown, scale), f"Gap, in {unit}", rows=rows, legend=legend)


def _before_and_after(gaps: pl.DataFrame, scale: int, ax: "Axes") -> None:
    ax.axvline(0, color=GREY, linewidth=0.8)
    whiskers(ax, gaps, with_limits("baseline_gap"), HOLLOW, scale, -0.18)
    whiskers(ax, gaps, with_limits("candidate_gap"), DOT, scale, 0.18)


def gap_against_accuracy(result: Published) -> Iterator[Panel]:
    """For the largest groups that the remedies were fitted by. Small ones would show only noise."""
    attribute = result.result.settings["by"]
    costs = (
        result["overall"]
        .filter(metric="accuracy")
        .select("remedy", cost="estimate", cost_low="conf_low", cost_high="conf_high")
    )
    changes = (
        result["changes"]
        .filter(pl.col("metric") != "accuracy", pl.col("group") != MISSING, attribute=attribute)
        .drop_nulls("estimate")
    )
    changes = changes.join(costs, "remedy", maintain_order="left")
    groups = [group for group in result.largest(attribute, _MOST_GROUPS + 2) if group in changes["group"]]
    for group in groups[:_MOST_GROUPS]:
        for (metric,), rows in changes.filter(group=group).group_by("metric", maintain_order=True):
            legend = {"the run as it is": HOLLOW} | {
                change_words.REMEDIES[r].lower(): _REMEDIES[r] for r in rows["remedy"]
            }
            title = f"{words.both_names(metric)}: {group} against {rows['reference'][0]}"
            scale, y = units(metric)[0], "Gap" + ", in points" * (units(metric)[0] > 1)
            yield Panel(title, partial(_costs, rows, scale), "Change in overall accuracy, in points", y, legend=legend)


def _costs(rows: pl.DataFrame, scale: int, ax: "Axes") -> None:
    ax.axhline(0, color=GREY, linewidth=0.8)
    points = [
        (row, [row[each] for each in with_limits("cost")], "candidate_gap", _REMEDIES[row["remedy"]])
        for row in rows.to_dicts()
    ]
    for row, costs, gap, style in [*points, (points[0][0], [0, 0, 0], "baseline_gap", HOLLOW)]:
        (x, left, right), (y, low, high) = (
            [100 * each for each in costs],
            [scale * row[each] for each in with_limits(gap)],
        )
        segments(ax, ([left, x], [right, x]), ([y, low], [y, high]), color=style["color"], linewidth=0.7, alpha=0.6)
        dots(ax, [x], [y], style)
