"""Panels on a matplotlib figure. Every margin is worked out from its text, so nothing is clipped."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import figure, font_manager
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from realgap.report.plots.panel import GREY, INK, MAKER, Heading, Panel
from realgap.report.terminal.page import visible, wrap

WIDTH, LINE, EDGE = 3.8, 0.15, 0.14  # inches
_LAST_TICK = 0.27  # room for half of a label at the very end of the axis
_MOST_LINES = 4
_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")


class Figure(figure.Figure):
    """A figure that shows itself in a notebook, and is saved with the style that it was drawn in."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _style():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=110)


def draw(panels: Sequence[Panel], columns: int = 3) -> Figure:
    with _style():
        frames = [_Frame(panel) for panel in panels]
        lines = [frames[start : start + columns] for start in range(0, len(frames), columns)]
        heights = [max(frame.height for frame in line) for line in lines]
        canvas = Figure(figsize=(WIDTH * len(lines[0]), sum(heights)))
        for number, line in enumerate(lines):
            for place, frame in enumerate(line):
                frame.draw(canvas, place * WIDTH, sum(heights[number:]))
    return canvas


def render(canvas: Figure, format: str, dpi: float = 200) -> bytes:
    content = io.BytesIO()
    about: dict[str, Any] = {"Software" if format == "png" else "Creator": MAKER}
    about |= {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format, {})
    with warnings.catch_warnings():
        if format == "svg":  # its text stays text, which the viewer sets in its own fonts
            warnings.filterwarnings("ignore", "Glyph .* missing")
        # A very tall figure gets fewer dots, to stay within what viewers open.
        canvas.savefig(content, format=format, dpi=min(dpi, 16_000 / canvas.get_figheight()), metadata=about)
    return content.getvalue()


@contextmanager
def _style() -> Iterator[None]:
    with mpl.rc_context(_settings()):
        yield


@cache
def _settings() -> Any:
    installed = set(font_manager.get_font_names())
    own = {
        "font.family": [*(name for name in _FONTS if name in installed), "sans-serif"],
        "font.sans-serif": ["Verdana", "DejaVu Sans"],
        "font.size": 8,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "realgap",
        "pdf.fonttype": 42,
        "lines.markersize": 5,
        "lines.linewidth": 1.2,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
    }
    own |= dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK)
    own |= dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), GREY)
    return {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"} | own


@cache
def _inches(line: str, weight: str = "normal") -> float:
    with warnings.catch_warnings(action="ignore"):
        font = font_manager.FontProperties(weight=weight)
        return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]) / 72


def _fit(text: str, inches: float, weight: str = "normal") -> list[str]:
    """The text in lines no wider than this."""
    cells = int(inches / 0.055)
    while max(_inches(line, weight) for line in wrap(visible(text), cells)[: _MOST_LINES + 1]) > inches and cells > 4:
        cells -= 2
    lines = wrap(visible(text), cells)
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], lines[_MOST_LINES - 1][:-1] + "…"]


class _Frame:
    """A panel with its text wrapped and its margins known."""

    def __init__(self, panel: Panel) -> None:
        self.panel, inner = panel, WIDTH - 2 * EDGE
        self.title = _fit(panel.title, inner, "bold")
        self.rows = [
            _fit(row.text, inner, "bold") if isinstance(row, Heading) else _fit(row, 1.6) for row in panel.rows
        ]
        names = [lines for row, lines in zip(panel.rows, self.rows, strict=True) if isinstance(row, str)]
        self.left = EDGE + (max(_inches(line) for lines in names for line in lines) + 0.16 if names else 0.6)
        self.x = _fit(panel.x, WIDTH - self.left - EDGE)
        self.legend = [_fit(label, inner - 0.4) for label in panel.legend]
        self.columns = 2 if all(_inches(" ".join(lines)) < inner / 2 - 0.45 for lines in self.legend) else 1
        legend_lines = -(-sum(map(len, self.legend)) // self.columns)
        self.top = EDGE + LINE * len(self.title) + 0.08
        self.depths = np.cumsum([0, *(0.09 + LINE * len(lines) for lines in self.rows)])  # of the rows' edges
        self.plot = self.depths[-1] if self.rows else panel.height
        self.axis = 0.3 + LINE * len(self.x)
        self.height = self.top + self.plot + self.axis + (LINE + 0.02) * legend_lines + EDGE

    def draw(self, canvas: Figure, left: float, top: float) -> None:
        panel, (width, height) = self.panel, canvas.get_size_inches()
        bottom = top - self.top - self.plot

        def write(x: float, y: float, lines: list[str], **style: Any) -> None:
            canvas.text((left + x) / width, y / height, "\n".join(lines), **style)

        write(EDGE, top - EDGE, self.title, va="top", weight="bold")
        ax = canvas.add_axes(
            ((left + self.left) / width, bottom / height, (WIDTH - self.left - _LAST_TICK) / width, self.plot / height)
        )
        ax.xaxis.set_major_locator(MaxNLocator(5 if self.left < 1.3 else 4, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        panel.draw(ax)
        ax.set_xlabel("\n".join(self.x))
        ax.set_ylabel(panel.y)
        if self.rows:
            edges = np.arange(len(self.depths)) - 0.5  # each row is as tall as its name
            ax.set_yscale(
                "function",
                functions=(partial(np.interp, xp=edges, fp=self.depths), partial(np.interp, xp=self.depths, fp=edges)),
            )
            ax.set(ylim=(edges[-1], edges[0]), yticks=[])
            ax.spines["left"].set_visible(False)
        for number, (row, lines) in enumerate(zip(panel.rows, self.rows, strict=True)):
            y = top - self.top - self.depths[number : number + 2].mean()
            if isinstance(row, Heading):
                write(EDGE, y, lines, va="center", weight="bold", color=GREY, backgroundcolor="white")
            else:
                write(self.left - 0.1, y, lines, va="center", ha="right")
        if self.legend:
            handles = [Line2D([], [], **{"linestyle": "", **style}) for style in panel.legend.values()]
            corner = (left + EDGE) / width, (bottom - self.axis) / height
            labels = ["\n".join(lines) for lines in self.legend]
            canvas.legend(handles, labels, loc="upper left", bbox_to_anchor=corner, ncols=self.columns, **_LEGEND)


_LEGEND: dict[str, Any] = {
    "frameon": False,
    "borderpad": 0,
    "borderaxespad": 0,
    "labelspacing": 0.35,
    "handlelength": 2.4,
}
