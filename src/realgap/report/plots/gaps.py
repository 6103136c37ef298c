"""The gaps themselves: their sizes, what luck would give, and why they vary."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from realgap.analysis.disclosure.published import Published
from realgap.analysis.settings import METRICS
from realgap.report import words
from realgap.report.plots import panel
from realgap.report.plots.panel import (
    BAND,
    GREY,
    INK,
    VERDICTS,
    Panel,
    broad_strokes,
    dots,
    segments,
    whiskers,
    with_limits,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

AGAINST = pl.format("{}, against {}", "attribute", "reference")
_SEED = {"marker": "|", "color": GREY}
_PARTS: dict[str, tuple[str, panel.Style]] = {
    "seed_share": ("the seed", {"color": INK}),
    "interaction_share": ("seed and rows together", {"color": "#8fa3bd"}),
    "sampling_share": ("which rows were tested", {"color": panel.PALE}),
}


def units(metric: str) -> tuple[int, str]:
    """The factor on a difference in this metric, and what it is then measured in."""
    return (100, "percentage points") if METRICS[metric].is_rate else (1, "AUC")


def forest(audit: Published) -> Iterator[Panel]:
    return forests(audit["gaps"], AGAINST, "Gap", audit["by_seed"] if audit.result.settings["n_seeds"] > 1 else None)


def forests(table: pl.DataFrame, heading: pl.Expr, what: str, by_seed: pl.DataFrame | None = None) -> Iterator[Panel]:
    """For each metric, every group's estimate with its interval, verdict and tolerance."""
    for (metric,), gaps in table.group_by("metric", maintain_order=True):
        shown, title = panel.first_groups(gaps, words.both_names(metric))
        rows, shown = panel.under_headings(shown, heading)
        keys = ["attribute", "group", "metric"]
        seeds = None if by_seed is None else by_seed.join(shown.select(*keys, "y"), keys).drop_nulls("gap")
        legend = {words.VERDICTS[v]: style for v, style in VERDICTS.items() if v in shown["verdict"]}
        legend |= {"tolerance": BAND} | ({} if seeds is None else {"one seed's gap": _SEED})
        scale, unit = units(metric)
        yield Panel(title, partial(_forest, shown, seeds, scale), f"{what}, in {unit}", rows=rows, legend=legend)


def _forest(gaps: pl.DataFrame, seeds: pl.DataFrame | None, scale: int, ax: "Axes") -> None:
    defined = gaps.drop_nulls("estimate")
    ax.barh(defined["y"], 2 * scale * defined["tolerance"], 1, -scale * defined["tolerance"], color=panel.PALE)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.use_sticky_edges = False
    if seeds is not None:
        x, alpha = seeds["gap"] * scale, 0.7 if len(seeds) <= 50 * len(gaps) else 0.15
        segments(ax, (x, x), (seeds["y"] + 0.18, seeds["y"] + 0.42), color=GREY, linewidth=0.6, alpha=alpha)
    for (verdict,), alike in defined.group_by("verdict", maintain_order=True):
        whiskers(ax, alike, with_limits("estimate"), VERDICTS[verdict], scale)
    for y in gaps.filter(verdict="undefined")["y"]:
        ax.text(0.5, y, "undefined", transform=ax.get_yaxis_transform(), **_REMARK)


_REMARK: panel.Style = {
    "ha": "center",
    "va": "center",
    "color": GREY,
    "style": "italic",
    "backgroundcolor": "white",
    "size": 7,
}


def noise_floor(audit: Published) -> Iterator[Panel]:
    for (attribute,), floors in audit["noise_floor"].drop_nulls("range").group_by("attribute", maintain_order=True):
        legend = {"seen": panel.DOT, "typical luck": {"marker": "|", "color": INK, "markersize": 9}}
        legend["luck, 19 times in 20"] = BAND
        rows = [words.PLAIN[metric] for metric in floors["metric"]]
        x = "Highest minus lowest group, in points out of 100"
        yield Panel(
            f"Spread between groups of {attribute}", partial(_floor, floors, legend), x, rows=rows, legend=legend
        )


def _floor(floors: pl.DataFrame, legend: dict[str, panel.Style], ax: "Axes") -> None:
    y = range(len(floors))
    ax.barh(y, 100 * floors["floor_95"], 0.6, color=panel.PALE)
    dots(ax, 100 * floors["floor_median"], y, legend["typical luck"])
    broad_strokes(ax, floors, "range", np.array(y), panel.BLUE, 100)
    dots(ax, 100 * floors["range"], y, legend["seen"])


def variance(audit: Published) -> Iterator[Panel]:
    for (metric,), gaps in audit["gaps"].drop_nulls("seed_share").group_by("metric", maintain_order=True):
        shown, title = panel.first_groups(gaps, words.both_names(metric))
        rows, shown = panel.under_headings(shown, AGAINST)
        legend = {label: {**BAND, **style} for label, style in _PARTS.values()}
        yield Panel(title, partial(_shares, shown), "Share of the variance, %", rows=rows, legend=legend)


def _shares(gaps: pl.DataFrame, ax: "Axes") -> None:
    start = 0 * gaps["y"]
    for column, (_, style) in _PARTS.items():
        ax.barh(gaps["y"], 100 * gaps[column], 0.65, start, **style)
        start = start + 100 * gaps[column]
    ax.set_xlim(0, 100)
