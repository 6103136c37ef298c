"""What changed from a baseline to a candidate, and what each remedy costs."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from realgap.analysis.disclosure.published import Published
from realgap.data.predictions import MISSING
from realgap.metrics import METRICS
from realgap.report import change_words, words
from realgap.report.plots import panel
from realgap.report.plots.gaps import by_metric, forests, in_units
from realgap.report.plots.panel import DOT, HOLLOW, SERIES, ZERO, Axes, Panel, cross, whiskers, with_limits

_MOST_GROUPS = 2
_COST = METRICS["accuracy"]
_REMEDIES = {
    name: {**style, "linestyle": "", "markersize": size}  # ever smaller, so that none hides another
    for name, style, size in zip(change_words.REMEDIES, SERIES, (7, 9, 8, 5.5, 4), strict=True)
}


def gap_changes(result: Published) -> Iterator[Panel]:
    return forests(result, "changes", "Change in the gap's size")


def group_changes(result: Published) -> Iterator[Panel]:
    return forests(result, "by_group", "Change", panel.BY_ATTRIBUTE)


def before_and_after(result: Published) -> Iterator[Panel]:
    for metric, shown, title, rows in by_metric(result, result["changes"].drop_nulls("estimate")):
        draw, legend = partial(_before_and_after, shown, metric.scale.factor), {"baseline": HOLLOW, "candidate": DOT}
        yield Panel((metric.name,), title, draw, in_units("Gap", metric), rows=rows, legend=legend)


def _before_and_after(gaps: pl.DataFrame, scale: int, ax: Axes) -> None:
    ax.axvline(0, **ZERO)
    whiskers(ax, gaps, "baseline_gap", HOLLOW, scale, -0.18)
    whiskers(ax, gaps, "candidate_gap", DOT, scale, 0.18)


def gap_against_accuracy(result: Published) -> Iterator[Panel]:
    """For the largest groups that the remedies were fitted by. Small ones would show only noise."""
    attribute, overall = result.result.settings["by"], result["overall"].filter(metric=_COST.name)
    costs = overall.select("remedy", cost="estimate", cost_low="conf_low", cost_high="conf_high")
    changes = result["changes"].filter(pl.col("metric") != _COST.name, pl.col("group") != MISSING, attribute=attribute)
    changes = changes.drop_nulls("estimate").join(costs, "remedy", maintain_order="left")
    groups = [group for group in result.largest(attribute, _MOST_GROUPS + 2) if group in changes["group"]]
    x = in_units(f"Change in overall {_COST.title}", _COST)
    for group in groups[:_MOST_GROUPS]:
        for (name,), rows in changes.filter(group=group).group_by("metric", maintain_order=True):
            remedies = {change_words.REMEDIES[remedy].lower(): _REMEDIES[remedy] for remedy in rows["remedy"]}
            metric = result.metrics[name]
            title = f"{words.both_names(metric)}: {group} against {rows['reference'][0]}"
            draw, y = partial(_costs, rows, metric.scale.factor), in_units("Gap", metric)
            yield Panel((name, group), title, draw, x, y, legend={"the run as it is": HOLLOW} | remedies)


def _costs(rows: pl.DataFrame, scale: int, ax: Axes) -> None:
    ax.axhline(0, **ZERO)
    for row in rows.iter_slices(1):
        cost, gap = with_limits(row, "cost", _COST.scale.factor), with_limits(row, "candidate_gap", scale)
        cross(ax, cost, gap, _REMEDIES[row["remedy"].item()])
    cross(ax, [[0]] * 3, with_limits(rows[0], "baseline_gap", scale), HOLLOW)
