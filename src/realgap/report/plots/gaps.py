"""The gaps themselves: their sizes, what luck would give, and why they vary."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from realgap.analysis.disclosure.published import Published
from realgap.metrics import Metric
from realgap.report import words
from realgap.report.numbers import Row
from realgap.report.plots import panel
from realgap.report.plots.panel import AGAINST, BAND, GREY, INK, PALE, VERDICTS, Axes, Panel, Rows, Style

_SEED: Style = {"marker": "|", "color": GREY}
_REMARK: Style = {"ha": "center", "va": "center", "color": GREY, "style": "italic", "backgroundcolor": "white"}
_LUCK: Style = {"marker": "|", "color": INK, "markersize": 9}
_PARTS = {
    "seed_share": ("the seed", INK),
    "interaction_share": ("seed and rows together", "#8fa3bd"),
    "sampling_share": ("which rows were tested", PALE),
}


def in_units(what: str, metric: Metric) -> str:
    """An axis's label for a difference in a metric."""
    return f"{what}, in {metric.scale.gap_axis or metric.title}"


def by_metric(
    result: Published, table: pl.DataFrame, heading: pl.Expr = AGAINST
) -> Iterator[tuple[Metric, pl.DataFrame, str, Rows]]:
    """Each metric, with its `group_rows`."""
    for (name,), own in table.group_by("metric", maintain_order=True):
        metric = result.metrics[name]
        yield metric, *panel.group_rows(own, words.both_names(metric), heading)


def forest(audit: Published) -> Iterator[Panel]:
    return forests(audit, "gaps", "Gap", by_seed=audit["by_seed"] if audit.result.settings["n_seeds"] > 1 else None)


def forests(
    result: Published, table: str, what: str, heading: pl.Expr = AGAINST, by_seed: pl.DataFrame | None = None
) -> Iterator[Panel]:
    """For each metric, every group's estimate with its interval, verdict and tolerance."""
    keys, interval = ["attribute", "group", "metric"], f"{words.level(result.result.settings)} interval"
    labels = words.VERDICTS | _limited_to_seeds(result[table], result.result.settings)
    for metric, shown, title, rows in by_metric(result, result[table], heading):
        seeds = None if by_seed is None else by_seed.join(shown.select(*keys, "y"), keys).drop_nulls("gap")
        legend = {labels[v]: style for v, style in VERDICTS.items() if v in shown["verdict"]}
        legend |= {interval: {"color": INK, "linestyle": "-"}, "tolerance": BAND}
        legend |= {} if seeds is None else {"one seed's gap": _SEED}
        draw = partial(_forest, shown, seeds, metric.scale.factor)
        yield Panel((metric.name,), title, draw, in_units(what, metric), rows=rows, legend=legend)


def _limited_to_seeds(gaps: pl.DataFrame, settings: Row) -> dict[str, str]:
    """The legend's words for a gap within tolerance, where those are not all shown to be so for the recipe."""
    rows = gaps.filter(verdict="equivalent").to_dicts()
    if not any(limited := [words.only_these_seeds(row, settings) for row in rows]):
        return {}
    return {"equivalent": f"{words.VERDICTS['equivalent']}, {'' if all(limited) else 'some '}for these seeds only"}


def _forest(gaps: pl.DataFrame, seeds: pl.DataFrame | None, scale: int, ax: Axes) -> None:
    defined = gaps.drop_nulls("estimate")
    panel.bars(ax, defined["y"], -scale * defined["tolerance"], scale * defined["tolerance"], 1, PALE)
    ax.axvline(0, **panel.ZERO)
    if seeds is not None:
        x, alpha = seeds["gap"] * scale, 0.7 if len(seeds) <= 50 * len(gaps) else 0.15
        panel.segments(ax, (x, x), (seeds["y"] + 0.18, seeds["y"] + 0.42), color=GREY, linewidth=0.6, alpha=alpha)
    for (verdict,), alike in defined.group_by("verdict", maintain_order=True):
        panel.whiskers(ax, alike, "estimate", VERDICTS[verdict], scale)
    for y, verdict in gaps.filter(pl.col("estimate").is_null()).select("y", "verdict").rows():
        why = verdict if verdict == "undefined" else "withheld"
        ax.text(0.5, y, why, transform=ax.get_yaxis_transform(), size="small", **_REMARK)
    for x, y in defined.filter(pl.col("conf_low").is_null()).select("estimate", "y").rows():  # a dot alone looks exact
        is_left = scale * x < np.mean(ax.get_xlim())
        beside: Style = {**_REMARK, "ha": "left" if is_left else "right", "textcoords": "offset points"}
        ax.annotate("no interval", (scale * x, y), (8 if is_left else -8, 0), size="small", **beside)


def noise_floor(audit: Published) -> Iterator[Panel]:
    legend = {"seen": panel.DOT, "typical luck": _LUCK, "luck, 19 times in 20": BAND}  # which is `floor_95`
    x = "Highest minus lowest group, in points out of 100"
    for (attribute,), floors in audit["noise_floor"].drop_nulls("range").group_by("attribute", maintain_order=True):
        title, rows = f"Spread between groups of {attribute}", [audit.metrics[name].plain for name in floors["metric"]]
        yield Panel((attribute,), title, partial(_floor, floors), x, rows=rows, legend=legend)


def _floor(floors: pl.DataFrame, ax: Axes) -> None:
    y = np.arange(len(floors))
    ax.barh(y, 100 * floors["floor_95"], 0.6, color=PALE)
    panel.dots(ax, 100 * floors["floor_median"], y, _LUCK)
    panel.broad_strokes(ax, floors, "range", y, panel.BLUE, 100)
    panel.dots(ax, 100 * floors["range"], y, panel.DOT)


def variance(audit: Published) -> Iterator[Panel]:
    legend = {label: {**BAND, "color": colour} for label, colour in _PARTS.values()}
    for metric, shown, title, rows in by_metric(audit, audit["gaps"].drop_nulls("seed_share")):
        draw = partial(_shares, shown)
        yield Panel((metric.name,), title, draw, "Share of the variance, %", rows=rows, legend=legend)


def _shares(gaps: pl.DataFrame, ax: Axes) -> None:
    shares = 100 * gaps.select(list(_PARTS)).to_numpy().T
    for share, end, (_, colour) in zip(shares, shares.cumsum(axis=0), _PARTS.values(), strict=True):
        panel.bars(ax, gaps["y"], end - share, end, 0.65, colour)
    ax.set_xlim(0, 100)
