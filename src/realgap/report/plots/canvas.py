"""Panels on matplotlib axes. Text is wrapped to fit, and matplotlib's constrained layout makes room for it."""

import io
import warnings
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import cbook, figure, font_manager
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.ft2font import LoadFlags
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation, Transform

from realgap.errors import RealgapError
from realgap.report.plots.panel import GREY, INK, Heading, Panel, names_of
from realgap.report.text import visible, wrap

WIDTH, EDGE, _HEIGHT = 3.8, 0.14, 2.1
"""In inches: a panel's width, the blank space around it, and the height of a plot that has no rows."""
_LINE, _ROW_GAP, _X_TICKS, _Y_AXIS = 1.35, 0.8, 2.4, 5.4
"""In ems: a line of text, the space between rows, and the room of the x axis's ticks and of the whole y axis."""
_NAMES_SHARE, _MOST_LINES, _MOST_COLUMNS = 0.46, 4, 3
"""The most that names may take of a panel's width, the most lines of any text, and the most panels side by side."""
_MAKER = "Drawn by realgap"
_FONT = "DejaVu Sans"
_CHINESE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")
_LITERAL: Any = {"text.parse_math": False, "text.usetex": False}
"""Users' names are never read as mathematics or as LaTeX."""
_HEADING: dict[str, Any] = {"weight": "bold", "color": GREY, "backgroundcolor": "white"}
_TIGHT: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0, "labelspacing": 0.35, "handlelength": 2.4}


class Figure(figure.Figure):
    """A figure that shows itself in a notebook, and is saved with the style that it was drawn in."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _style():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=110)


class _Ruler(FigureCanvasBase):
    """Lays every figure out with one renderer, since matplotlib remembers the sizes of text for each renderer."""

    _renderer = staticmethod(cache(partial(RendererAgg, 1, 1)))

    def get_renderer(self) -> RendererAgg:
        return self._renderer(self.figure.dpi)


def draw(panels: Sequence[Panel]) -> Figure:
    """A new figure with the panels in a grid, as tall as their rows and text need."""
    with _style():
        frames, columns = [_Frame(panel, WIDTH - 2 * EDGE) for panel in panels], min(_MOST_COLUMNS, len(panels))
        lines = [frames[start : start + columns] for start in range(0, len(frames), columns)]
        plots = [max(frame.plot_height for frame in line) for line in lines]
        text = sum(max(frame.text_height for frame in line) + 2 * EDGE for line in lines)
        canvas = Figure(figsize=(WIDTH * columns, sum(plots) + text), layout="constrained")
        _Ruler(canvas)
        grid = canvas.add_gridspec(len(lines), columns, height_ratios=plots)
        for place, frame in enumerate(frames):
            frame.draw(canvas.add_subplot(grid[place]))
    return canvas


def draw_into(where: Axes | Iterable[Axes], panels: Sequence[Panel]) -> figure.Figure:
    """Draw in a user's axes, in the user's own style. A figure that has other axes too keeps its own layout."""
    given = list(cbook.flatten([where]))
    if not all(isinstance(ax, Axes) for ax in given):
        raise RealgapError("ax= takes matplotlib axes, as in: figure, ax = plt.subplots()")
    if len(given) != len(panels):
        advice = f" Or pick one with panel=: {names_of(panels)}." if len(panels) > 1 else ""
        raise RealgapError(f"ax= needs {len(panels)} axes, one for each panel, and has {len(given)}.{advice}")
    with mpl.rc_context(_LITERAL):
        for ax, panel in zip(given, panels, strict=True):
            _Frame(panel, ax.bbox.width / ax.figure.dpi).draw(ax)
    canvas: figure.Figure = given[0].get_figure(root=True)
    if canvas.get_layout_engine() is None and all(ax in given and ax.get_subplotspec() for ax in canvas.axes):
        canvas.set_layout_engine("constrained")  # the default margins would cut off the names and the legend
    return canvas


def render(canvas: Figure, format: str, dpi: float = 200) -> bytes:
    content = io.BytesIO()
    about: dict[str, Any] = {"Software" if format == "png" else "Creator": _MAKER}
    about |= {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format, {})
    with _style(), warnings.catch_warnings():
        if format == "svg":  # its text stays text, which the viewer sets in its own fonts
            warnings.filterwarnings("ignore", "Glyph .* missing")
        if engine := canvas.get_layout_engine():  # left to itself, savefig would draw everything twice
            engine.execute(canvas)
            canvas.set_layout_engine(None)
        dpi = min(dpi, 16_000 / canvas.get_figheight())  # a very tall figure stays within what viewers open
        canvas.canvas.print_figure(content, format=format, dpi=dpi, metadata=about)
        canvas.set_layout_engine(engine)
    return content.getvalue()


def is_figure(path: Path) -> bool:
    """Whether `render` made a file."""
    return _MAKER.encode() in path.read_bytes()


def _style() -> AbstractContextManager[None]:
    return mpl.rc_context({name: value for name, value in _settings().items() if mpl.rcParams[name] != value})


@cache
def _settings() -> Any:
    installed = set(font_manager.get_font_names())
    own = _LITERAL | {
        "font.family": ["sans-serif", *(name for name in _CHINESE_FONTS if name in installed)],
        "font.sans-serif": [_FONT, "Verdana"],  # the second is as wide, for an SVG's viewer that lacks the first
        "font.size": 8,
        "svg.fonttype": "none",
        "svg.hashsalt": "realgap",
        "pdf.fonttype": 42,
        "lines.markersize": 5,
        "lines.linewidth": 1.2,
    }
    own |= dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.formatter.useoffset"), False)
    own |= dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK)
    own |= dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), GREY)
    pads = {"w_pad": EDGE, "h_pad": EDGE, "wspace": 0, "hspace": 0}
    own |= {f"figure.constrained_layout.{name}": pad for name, pad in pads.items()}
    return {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"} | own


@cache
def _character_ems(character: str, weight: str) -> float:
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=_FONT, weight=weight)))
    if not font.get_char_index(ord(character)):
        return 1  # as a Chinese character is
    return font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM


def _ems(text: str, weight: str = "normal") -> float:
    """The width of the longest line."""
    return max(sum(_character_ems(character, weight) for character in line) for line in text.split("\n"))


def _fit(text: str, ems: float, weight: str = "normal") -> str:
    """The text in lines no wider than this."""
    for cells in range(max(int(2 * ems), 4), 3, -2):
        lines = wrap(visible(text), cells)
        if all(_ems(line, weight) <= ems for line in lines[:_MOST_LINES]):
            break
    return "\n".join(lines) if len(lines) <= _MOST_LINES else "\n".join(lines[:_MOST_LINES])[:-1] + "…"


def _depth(text: str) -> float:
    return _LINE * len(text.split("\n"))


class _Frame:
    """A panel with its text wrapped to a width. Its title, headings and legend start `indent` left of the plot."""

    def __init__(self, panel: Panel, inches: float) -> None:
        self.panel, self.em = panel, mpl.rcParams["font.size"] / 72
        room = inches / self.em
        self.title = _fit(panel.title, room, "bold")
        names = {row: _fit(row, _NAMES_SHARE * room) for row in panel.rows if isinstance(row, str)}
        self.rows = [_fit(row.text, room, "bold") if isinstance(row, Heading) else names[row] for row in panel.rows]
        self.indent = max((_ems(name) + 1 for name in names.values()), default=_Y_AXIS)
        self.x = _fit(panel.x, room - self.indent)
        self.legend = [_fit(label, room - 4) for label in panel.legend]
        self.columns = 2 if all(_ems(label.replace("\n", " ")) < room / 2 - 4 for label in self.legend) else 1
        self.edges = np.cumsum([0, *(_ROW_GAP + _depth(row) for row in self.rows)])
        self.plot_height = self.em * self.edges[-1] or _HEIGHT
        legend = sum(map(_depth, self.legend)) / self.columns + _LINE * len(self.legend[:1])
        self.text_height = self.em * (_depth(self.title) + _X_TICKS + _depth(self.x) + legend)

    def draw(self, ax: Axes) -> None:
        def shift(right: float, up: float) -> Transform:
            return ScaledTranslation(right * self.em, up * self.em, ax.figure.dpi_scale_trans)

        ax.xaxis.set_major_locator(MaxNLocator(5 if self.indent < 10 else 4, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        self.panel.draw(ax)
        for mark in (*ax.lines, *ax.patches, *ax.collections, *ax.spines.values()):
            mark.set_in_layout(False)  # they need no room, and are slow to measure
        title = ax.set_title(self.title, {"size": "medium", "weight": "bold"}, loc="left", y=1)
        title.set_transform(ax.transAxes + shift(-self.indent, 1))
        ax.set(xlabel=self.x, ylabel=self.panel.y)
        ax.xaxis.set_label_coords(0.5, 0, ax.transAxes + shift(0, -_X_TICKS))
        if self.rows:
            self._name_rows(ax, shift(-self.indent, 0), shift(-1, 0))
        if self.legend:
            handles = [Line2D([], [], **{"linestyle": "", **style}) for style in self.panel.legend.values()]
            legend = ax.legend(handles, self.legend, loc="upper left", ncols=self.columns, frameon=False, **_TIGHT)
            legend.set_bbox_to_anchor((0, 0), ax.transAxes + shift(-self.indent, -_X_TICKS - _depth(self.x) - 0.5))

    def _name_rows(self, ax: Axes, to_headings: Transform, to_names: Transform) -> None:
        """Each row is as tall as its name."""
        y, side = np.arange(len(self.edges)) - 0.5, ax.get_yaxis_transform()
        there, back = partial(np.interp, xp=y, fp=self.edges), partial(np.interp, xp=self.edges, fp=y)
        ax.set_yscale("function", functions=(there, back))
        ax.set_ylim(y[-1], y[0])
        ax.yaxis.set_visible(False)
        ax.spines[["left", "top", "right"]].set_visible(False)
        for number, (row, text) in enumerate(zip(self.panel.rows, self.rows, strict=True)):
            if isinstance(row, Heading):
                ax.text(0, number, text, transform=side + to_headings, va="center", in_layout=False, **_HEADING)
            else:
                sets_margin = _ems(text) + 1 == self.indent  # the widest name is the only one worth measuring again
                ax.text(0, number, text, transform=side + to_names, va="center", ha="right", in_layout=sets_margin)
