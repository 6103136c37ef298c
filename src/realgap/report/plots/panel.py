"""A panel, and the marks that all panels share. Shape and line style carry each meaning; colour only repeats it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from realgap.analysis.disclosure.bounds import WITHHELD, drawn_range

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Style = Mapping[str, Any]

INK, GREY, PALE, RED, AMBER, GREEN, BLUE = "#1c2430", "#7b8494", "#e3e7ed", "#b3261e", "#9a6700", "#1a7354", "#1f5fa8"
DOT: Style = {"marker": "o", "color": BLUE}
HOLLOW: Style = {"marker": "o", "color": GREY, "markerfacecolor": "white"}
BAND: Style = {"color": PALE, "linewidth": 8, "linestyle": "-", "solid_capstyle": "butt"}
RULE: Style = {"color": GREY, "linewidth": 0.8, "linestyle": "--"}
VERDICTS: Mapping[str, Style] = {
    "gap": {"marker": "D", "color": RED},
    "inconclusive": {"marker": "o", "color": AMBER, "markerfacecolor": "white"},
    "equivalent": {"marker": "s", "color": GREEN},
    "unchanged": {"marker": "s", "color": GREY},
    **{name: {"marker": "D", "color": RED} for name in ("widened", "worse")},
    **{name: {"marker": "P", "color": GREEN, "markersize": 7} for name in ("narrowed", "better")},
    "higher": {"marker": ">", "color": BLUE},
    "lower": {"marker": "<", "color": BLUE},
    WITHHELD: {"marker": "x", "color": GREY},
}
SERIES: Sequence[Style] = [
    {"color": colour, "marker": marker, "linestyle": line, "markersize": 3.5}
    for colour, marker, line in zip(
        (INK, "#d55e00", "#0072b2", "#009e73", "#a05195"),
        "os^Dv",
        ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))),
        strict=True,
    )
]
_NO_FINDING = ("inconclusive", "equivalent", "unchanged", "undefined", WITHHELD)
MAKER = "Drawn by realgap"
MOST_ROWS = 60
MOST_VECTOR_POINTS = 600


@dataclass(frozen=True)
class Heading:
    """In a panel's rows: a line that names those below it."""

    text: str


@dataclass(frozen=True)
class Panel:
    title: str
    draw: Callable[["Axes"], object]
    x: str
    y: str = ""
    rows: Sequence[str | Heading] = ()
    """Names down the side, for a panel whose row i is at height i."""
    legend: Mapping[str, Style] = field(default_factory=dict)
    height: float = 2.1
    """Of the plot in inches, where there are no rows."""


def under_headings(
    table: pl.DataFrame, heading: pl.Expr, name: str = "group"
) -> tuple[list[str | Heading], pl.DataFrame]:
    """A panel's rows, and the table with the height `y` of each of its own. Rows with one name share a height."""
    rows: list[str | Heading] = []
    places: dict[tuple[str, str], int] = {}
    keys = table.select(heading.alias("heading"), name).rows()
    for (above, own), previous in zip(keys, [(None, None), *keys], strict=False):
        if above != previous[0]:
            rows.append(Heading(above))
        if (above, own) not in places:
            places[above, own] = len(rows)
            rows.append(own)
    return rows, table.with_columns(y=pl.Series([places[key] for key in keys], dtype=pl.Float64))


def first_groups(table: pl.DataFrame, title: str) -> tuple[pl.DataFrame, str]:
    """As many groups as a figure can hold, real gaps first, and a title that says if those are not all."""
    ranked = (
        table.sort(pl.col("verdict").is_in(_NO_FINDING), maintain_order=True) if "verdict" in table.columns else table
    )
    groups = ranked.select("attribute", "group").unique(maintain_order=True)
    if len(groups) <= MOST_ROWS:
        return table, title
    shown = table.join(groups.head(MOST_ROWS), groups.columns, "semi", maintain_order="left")
    return shown, f"{title}: {MOST_ROWS} of {len(groups):,} groups"


def segments(ax: "Axes", x: Sequence[Any], y: Sequence[Any], **style: Any) -> None:
    """Many straight strokes as one line. `x` and `y` each hold the starts and the ends."""
    points = [np.column_stack([*np.array(ends, float), np.full(len(ends[0]), np.nan)]).ravel() for ends in (x, y)]
    ax.plot(*points, rasterized=len(x[0]) > MOST_VECTOR_POINTS, **style)


def dots(ax: "Axes", x: Any, y: Any, style: Style, **more: Any) -> None:
    ax.plot(x, y, rasterized=len(x) > MOST_VECTOR_POINTS, **{**style, "linestyle": "", "clip_on": False, **more})


def whiskers(
    ax: "Axes", rows: pl.DataFrame, columns: Sequence[str], style: Style, scale: float = 1, shift: float = 0
) -> None:
    """At each row's height, an estimate with its interval. `columns` names the estimate and the two limits."""
    (estimate, low, high), y = (rows[name].to_numpy() * scale for name in columns), rows["y"].to_numpy() + shift
    segments(ax, (low, high), (y, y), color=style["color"], linewidth=1.4)
    broad_strokes(ax, rows, columns[0], y, style["color"], scale)
    dots(ax, estimate, y, style)


def broad_strokes(ax: "Axes", rows: pl.DataFrame, column: str, y: Any, colour: str, scale: float) -> None:
    """Where each coarsened figure of a column may lie."""
    least, most = (end * scale for end in drawn_range(rows, column))
    if (blurred := most - least > 1e-9).any():
        ends = (least[blurred], most[blurred]), (y[blurred], y[blurred])
        segments(ax, *ends, color=colour, linewidth=5, alpha=0.35, solid_capstyle="butt")


def with_limits(name: str) -> tuple[str, str, str]:
    return (
        (name, "conf_low", "conf_high") if name in ("estimate", "observed") else (name, f"{name}_low", f"{name}_high")
    )
