"""A panel, and the marks that all panels share. Shape and line style carry each meaning; colour only repeats it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl

from realgap.analysis.disclosure.bounds import WITHHELD, drawn_range
from realgap.errors import RealgapError

if TYPE_CHECKING:
    from matplotlib import axes

Axes: TypeAlias = "axes.Axes"
"""Named without an import: only `canvas` loads matplotlib, which is slow to load."""
Style = Mapping[str, Any]

INK, GREY, PALE, RED, AMBER, GREEN, BLUE = "#1c2430", "#7b8494", "#e3e7ed", "#b3261e", "#9a6700", "#1a7354", "#1f5fa8"
DOT: Style = {"marker": "o", "color": BLUE}
HOLLOW: Style = {"marker": "o", "color": GREY, "markerfacecolor": "white"}
BAND: Style = {"color": PALE, "linewidth": 8, "linestyle": "-", "solid_capstyle": "butt"}
ZERO: Style = {"color": GREY, "linewidth": 0.8}
RULE: Style = {**ZERO, "linestyle": "--"}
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
_COLOURS = (INK, "#d55e00", "#0072b2", "#009e73", "#a05195")
SERIES: Sequence[Style] = [
    {"color": colour, "marker": marker, "linestyle": line, "markersize": 3.5}
    for colour, marker, line in zip(_COLOURS, "os^Dv", ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))), strict=True)
]
_NO_FINDING = ("inconclusive", "equivalent", "unchanged", "undefined", WITHHELD)
BY_ATTRIBUTE = pl.col("attribute")
AGAINST = pl.format("{}, against {}", "attribute", "reference")
MOST_ROWS = 60
MOST_VECTOR_POINTS = 600


@dataclass(frozen=True)
class Heading:
    """In a panel's rows: a line that names those below it."""

    text: str


Rows = list[str | Heading]


@dataclass(frozen=True)
class Panel:
    about: tuple[str, ...]
    """What tells it from the figure's other panels, such as its metric or attribute."""
    title: str
    draw: Callable[[Axes], object]
    x: str
    y: str = ""
    rows: Sequence[str | Heading] = ()
    """Names down the side, for a panel whose row i is at height i."""
    legend: Mapping[str, Style] = field(default_factory=dict)


def picked(panels: Sequence[Panel], pick: str | tuple[str, ...]) -> list[Panel]:
    """The panels whose `about` begins with what was picked."""
    wanted = pick if isinstance(pick, tuple) else (pick,)
    if chosen := [panel for panel in panels if panel.about[: len(wanted)] == wanted]:
        return chosen
    raise RealgapError(f"This figure has no panel {pick!r}. It has {names_of(panels)}.")


def names_of(panels: Sequence[Panel]) -> str:
    """As they are picked."""
    return ", ".join(repr(panel.about[0] if len(panel.about) == 1 else panel.about) for panel in panels)


def group_rows(table: pl.DataFrame, title: str, heading: pl.Expr = BY_ATTRIBUTE) -> tuple[pl.DataFrame, str, Rows]:
    """Lay a table of groups out for a panel: the rows that fit, each with its height `y`, the title and the names.

    If there are too many, findings are kept first and the title says so.
    """
    n_groups, table = len(table), table.with_columns(heading=heading)
    if n_groups > MOST_ROWS:
        plain = pl.col("verdict").is_in(_NO_FINDING) if "verdict" in table.columns else pl.repeat(True, pl.len())
        table, title = table.filter(plain.rank("ordinal") <= MOST_ROWS), f"{title}: {MOST_ROWS} of {n_groups:,} groups"
    rows: Rows = []
    for above, own in groupby(table.select("heading", "group").rows(), key=itemgetter(0)):
        rows += [Heading(above), *(group for _, group in own)]
    return table.with_columns(y=pl.Series([y for y, row in enumerate(rows) if isinstance(row, str)])), title, rows


def bars(ax: Axes, y: Any, left: Any, right: Any, height: float, colour: str) -> None:
    """Horizontal bars as one shape, which is far quicker to draw than a patch for each."""
    edges = np.add.outer(np.asarray(y), height * np.array([-0.5, -0.5, 0.5, 0.5])).ravel()
    ax.fill_betweenx(edges, np.repeat(left, 4), np.ravel([left, right, right, left], "F"), color=colour, linewidth=0)


def segments(ax: Axes, x: Sequence[Any], y: Sequence[Any], **style: Any) -> None:
    """Many straight strokes as one line. `x` and `y` each hold the starts and the ends."""
    points = [np.column_stack([*np.array(ends, float), np.full(len(ends[0]), np.nan)]).ravel() for ends in (x, y)]
    ax.plot(*points, rasterized=len(x[0]) > MOST_VECTOR_POINTS, **style)


def dots(ax: Axes, x: Any, y: Any, style: Style, **more: Any) -> None:
    ax.plot(x, y, rasterized=len(x) > MOST_VECTOR_POINTS, **{**style, "linestyle": "", "clip_on": False, **more})


def cross(ax: Axes, x: Sequence[Any], y: Sequence[Any], style: Style) -> None:
    """Points with an interval each way. `x` and `y` each hold the estimates and the two limits."""
    for ends in ((x[1:], (y[0], y[0])), ((x[0], x[0]), y[1:])):
        segments(ax, *ends, color=style["color"], linewidth=0.7, alpha=0.8)
    dots(ax, x[0], y[0], style)


def whiskers(ax: Axes, rows: pl.DataFrame, column: str, style: Style, scale: float = 1, shift: float = 0) -> None:
    """At each row's height, an estimate with its interval."""
    (estimate, low, high), y = with_limits(rows, column, scale), rows["y"].to_numpy() + shift
    segments(ax, (low, high), (y, y), color=style["color"], linewidth=1.4)
    broad_strokes(ax, rows, column, y, style["color"], scale)
    dots(ax, estimate, y, style)


def broad_strokes(ax: Axes, rows: pl.DataFrame, column: str, y: Any, colour: str, scale: float) -> None:
    """Where each coarsened figure of a column may lie."""
    least, most = (end * scale for end in drawn_range(rows, column))
    if (blurred := most - least > 1e-9).any():
        ends = (least[blurred], most[blurred]), (y[blurred], y[blurred])
        segments(ax, *ends, color=colour, linewidth=5, alpha=0.35, solid_capstyle="butt")


def with_limits(rows: pl.DataFrame, name: str, scale: float) -> list[pl.Series]:
    """A column and its lower and upper limits, multiplied for print."""
    stem = "conf" if name in ("estimate", "observed") else name
    return [rows[column] * scale for column in (name, f"{stem}_low", f"{stem}_high")]
