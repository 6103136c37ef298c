"""Panels with a line per group. Only an attribute's largest groups are drawn: small ones are all noise."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from realgap.analysis.disclosure.bounds import rows_of
from realgap.analysis.disclosure.published import Published
from realgap.metrics import METRICS
from realgap.report import words
from realgap.report.plots.gaps import in_units
from realgap.report.plots.panel import RULE, SERIES, ZERO, Axes, Panel, Style, cross, with_limits

FEWEST_ROWS = 50
_MODEL, _TREAT_ALL = {**SERIES[2], "linestyle": "-"}, {**SERIES[1], "marker": ""}
Lines = list[tuple[pl.DataFrame, Style]]


def _by_attribute(audit: Published, table: pl.DataFrame) -> Iterator[tuple[str, Lines, dict[str, Style]]]:
    """For each attribute, its largest groups' rows with their styles, and the legend."""
    for (attribute,), own in table.group_by("attribute", maintain_order=True):
        styles = zip(audit.largest(attribute, len(SERIES), FEWEST_ROWS), SERIES, strict=False)
        lines = {group: (rows, style) for group, style in styles if len(rows := own.filter(group=group))}
        if lines:
            yield attribute, list(lines.values()), {group: style for group, (_, style) in lines.items()}


def _curves(lines: Lines, x: str, y: str, scale: int, diagonal: bool, ax: Axes) -> None:
    """Each group's column `y` with the band of its limits."""
    for rows, style in lines:
        value, low, high = with_limits(rows, y, scale)
        ax.fill_between(rows[x], low, high, color=style["color"], alpha=0.1, linewidth=0)
        ax.plot(rows[x], value, **style)
    if diagonal:
        ax.axline((0, 0), slope=1, **RULE)


def _axis(metric: str) -> str:
    return f"{METRICS[metric].plain.capitalize()}, {METRICS[metric].scale.unit}"


def thresholds(audit: Published) -> Iterator[Panel]:
    used = words.thresholds(audit.result.settings)
    for name in ("selection_rate", "tpr", "fpr"):
        for attribute, lines, legend in _by_attribute(audit, audit["curves"].filter(metric=name).drop_nulls("gap")):
            title = f"{words.both_names(METRICS[name])}: {attribute}, against {lines[0][0]['reference'][0]}"
            legend |= {"threshold used": RULE} if used else {}
            draw = partial(_gaps, lines, METRICS[name].scale.factor, used)
            yield Panel((name, attribute), title, draw, "Threshold", in_units("Gap", METRICS[name]), legend=legend)


def _gaps(lines: Lines, scale: int, used: list[float], ax: Axes) -> None:
    _curves(lines, "threshold", "gap", scale, False, ax)
    ax.axhline(0, **ZERO)
    for cut in used:
        ax.axvline(cut, **RULE)


def roc(audit: Published) -> Iterator[Panel]:
    return _one_against_another(audit, "ROC curves", "fpr", "tpr", diagonal={"chance": RULE})


def precision_recall(audit: Published) -> Iterator[Panel]:
    return _one_against_another(audit, "Precision and recall", "tpr", "ppv", diagonal={})


def _one_against_another(audit: Published, title: str, x: str, y: str, diagonal: dict[str, Style]) -> Iterator[Panel]:
    """Two metrics at the same thresholds. `diagonal` is the legend's entry for that line, if there is one."""
    curves, keys = audit["curves"], ["attribute", "group", "threshold"]
    along = curves.filter(metric=x).select(*keys, x=METRICS[x].scale.factor * pl.col("estimate"))
    points = curves.filter(metric=y).join(along, keys, maintain_order="left").drop_nulls(["x", "estimate"])
    for attribute, lines, legend in _by_attribute(audit, points):
        draw = partial(_curves, lines, "x", "estimate", METRICS[y].scale.factor, bool(diagonal))
        yield Panel((attribute,), f"{title} by {attribute}", draw, _axis(x), _axis(y), legend=legend | diagonal)


def reliability(audit: Published) -> Iterator[Panel]:
    x, y = "Predicted risk, %", "Had the outcome, %"
    for attribute, lines, legend in _by_attribute(audit, audit["reliability"].with_columns(pl.col("predicted") * 100)):
        draw = partial(_curves, lines, "predicted", "observed", 100, True)
        yield Panel((attribute,), f"Reliability by {attribute}", draw, x, y, legend=legend | {"perfect": RULE})


def decision_curves(audit: Published) -> Iterator[Panel]:
    """A panel for each group, since what treating all is worth depends on its base rate."""
    legend = {"the model": _MODEL, "treat all": _TREAT_ALL, "treat none": {**ZERO, "linestyle": "-"}}
    table = audit["decision_curves"].drop_nulls("estimate")
    for attribute, lines, styles in _by_attribute(audit, table):
        drawn = pl.concat(rows for rows, _ in lines)
        top = np.nanmax(drawn.select("estimate", "conf_high", "treat_all").to_numpy(), initial=0.01)
        span = 1.1 * np.clip(drawn["estimate"].to_numpy().min(), -top, -top / 4), 1.1 * top
        for group, (rows, _) in zip(styles, lines, strict=True):
            title, draw = f"Decision curve: {group} ({attribute})", partial(_net_benefits, rows, span)
            yield Panel((attribute, group), title, draw, "Risk at which one would act", "Net benefit", legend=legend)


def _net_benefits(rows: pl.DataFrame, span: tuple[float, float], ax: Axes) -> None:
    """Little is shown below 0, where treating none is better and treating all falls without end."""
    _curves([(rows, _MODEL)], "threshold", "estimate", 1, False, ax)
    ax.plot(rows["threshold"], rows["treat_all"], **_TREAT_ALL)
    ax.axhline(0, **ZERO)
    ax.set_ylim(span)


def tradeoff(audit: Published) -> Iterator[Panel]:
    for attribute, lines, legend in _by_attribute(audit, audit["tradeoff"].drop_nulls(["slope", "fnr", "fpr"])):
        ppv = rows_of(lines[0][0])[0]["common_ppv"]
        title = f"What is possible for {attribute}, if {ppv:.1%} of every group's flags are right"
        title = words.at_first_threshold(audit.result.settings, title)
        legend["lowest false alarms"] = RULE
        yield Panel((attribute,), title, partial(_tradeoff, lines), _axis("fnr"), _axis("fpr"), legend=legend)


def _tradeoff(lines: Lines, ax: Axes) -> None:
    for rows, style in lines:
        ax.plot([0, 100], [100 * rows["slope"][0], 0], **{**style, "marker": ""})
        cross(ax, with_limits(rows, "fnr", 100), with_limits(rows, "fpr", 100), {**style, "markersize": 6})
    if (target := lines[0][0]["target_fpr"][0]) is not None:
        ax.axhline(100 * target, **RULE)
    ax.set(xlim=(0, 100), ylim=(0, min(100, ax.get_ylim()[1])))
