"""A study's figures. Their numbers are those of the clinical paper that the study follows."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from realgap.analysis.disclosure.bounds import drawn_range
from realgap.analysis.disclosure.published import Published
from realgap.analysis.schemas.study import is_auc
from realgap.analysis.study.task import ALL
from realgap.report.plots import panel
from realgap.report.plots.panel import BAND, BLUE, GREY, INK, RULE, SERIES, Axes, Panel, Style, dots, segments
from realgap.report.study_metric import Studied

FEW_TASKS = 3
"""With more tasks than this, the lesser scatter plots are drawn for the first few only."""
_GROUP = ["task", "attribute", "group"]
_MEDIAN: Style = {"marker": "|", "color": INK, "markersize": 10, "markeredgewidth": 1.5}
_HALF: Style = {**BAND, "color": "#8fa3bd"}
_REACH: Style = {**BAND, "linewidth": 12}
_ROUNDED = {"where the rounded values lie": _REACH}


def spread(study: Published, seeds: str = "all") -> Iterator[Panel]:
    """Figure 2."""
    studied, whose = Studied.of(study), f"{seeds.replace('_', '-')} seeds"
    table = _with_reach(study, study["spread"].filter(seeds=seeds), "min", "max")
    table = _in_print(study, table, "min", "q25", "median", "q75", "max").drop_nulls("median")
    value, apart = studied.named("value"), f"{' minus '.join(studied.high_to_low).capitalize()} group"
    legend = {"median": _MEDIAN, "middle half": _HALF, "lowest to highest": {"color": GREY, "linestyle": "-"}}
    legend |= _ROUNDED if _is_in_steps(study) else {}
    for measure, title, x, rows in (
        (value, "Overall performance", studied.axis(f"Test {studied.title}"), table.filter(measure=value)),
        (
            "range",
            apart,
            studied.axis(f"Gap in test {studied.title}", is_gap=True),
            table.filter(measure="range", scope=ALL),
        ),
    ):
        if tasks := rows["task"].to_list():
            yield Panel((measure,), f"{title}, {whose}", partial(_boxes, rows), x, rows=tasks, legend=legend)


def near_best_spread(study: Published) -> Iterator[Panel]:
    """Figure 5."""
    return spread(study, "near_best")


def _in_print(study: Published, table: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """With these columns on the scale in which the metric is written, such as percent."""
    return table.with_columns(pl.col(columns) * Studied.of(study).metric.scale.factor)


def _is_in_steps(study: Published) -> bool:
    return study.is_coarsened and not is_auc(study.result.metric)


def _with_reach(study: Published, table: pl.DataFrame, lowest: str, highest: str) -> pl.DataFrame:
    """With `least` and `most`, between which figures lie that were rounded to a step. Otherwise those are null."""
    least, most = drawn_range(table, lowest)[0], drawn_range(table, highest)[1]
    factor = Studied.of(study).metric.scale.factor if _is_in_steps(study) else np.nan
    return table.with_columns(least=pl.Series(factor * least), most=pl.Series(factor * most)).fill_nan(None)


def _reach(rows: pl.DataFrame, ax: Axes) -> None:
    ends = rows.group_by("y", maintain_order=True).agg(pl.col("least").min(), pl.col("most").max()).drop_nulls()
    if len(ends):
        segments(ax, (ends["least"], ends["most"]), (ends["y"], ends["y"]), **_REACH)


def _boxes(rows: pl.DataFrame, ax: Axes) -> None:
    y = np.arange(len(rows))
    _reach(rows.with_columns(y=y), ax)
    segments(ax, (rows["min"], rows["max"]), (y, y), color=GREY)
    segments(ax, (rows["q25"], rows["q75"]), (y, y), **_HALF)
    dots(ax, rows["median"], y, _MEDIAN)


def differences(study: Published) -> Iterator[Panel]:
    """Figures 3, A.2 and A.3."""
    return _strips(study, study["differences"], "every seed")


def near_best_differences(study: Published) -> Iterator[Panel]:
    """Figures 1, A.7 and A.8."""
    return _strips(study, study["differences"].filter("near_best"), "near-best seeds")


def equal_size(study: Published) -> Iterator[Panel]:
    """Figure 6."""
    return _strips(study, study["equal_size"], "groups cut to one size")


def _strips(study: Published, table: pl.DataFrame, what: str) -> Iterator[Panel]:
    studied, legend = Studied.of(study), _ROUNDED if _is_in_steps(study) else {}
    table = _in_print(study, _with_reach(study, table, "difference", "difference"), "difference")
    overall = "the overall AUC" if is_auc(studied.metric) else "overall"
    x = studied.axis(f"Group's {studied.title} minus {overall}", is_gap=True)
    for (task,), own in table.drop_nulls("difference").group_by("task", maintain_order=True):
        groups, title, rows = panel.group_rows(own.select(_GROUP).unique(maintain_order=True), f"{task}: {what}")
        points = own.join(groups, _GROUP, maintain_order="left")
        yield Panel((task,), title, partial(_strip, points), x, rows=rows, legend=legend)


def _strip(points: pl.DataFrame, ax: Axes) -> None:
    _reach(points, ax)
    ax.axvline(0, **panel.ZERO)
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(points))
    dots(ax, points["difference"], points["y"] + jitter, {"marker": "o", "color": BLUE}, **_faint(len(points)))


def _faint(n: int) -> Style:
    return {"markersize": 3 if n < 300 else 2, "markeredgewidth": 0, "alpha": float(np.clip(15 / n**0.5, 0.15, 0.8))}


def overall_against_groups(study: Published) -> Iterator[Panel]:
    """Figures 4 and A.4 to A.6."""
    studied = Studied.of(study)
    x = studied.axis(f"Overall test {studied.title}")
    return _scatters(study, "differences", studied.named("overall_value"), "overall_to_absolute", x, None)


def equal_size_against_overall(study: Published) -> Iterator[Panel]:
    """Figure A.1."""
    studied = Studied.of(study)
    x = studied.axis(f"Overall test {studied.title}") + ", with groups cut to one size"
    return _scatters(
        study, "equal_size", studied.named("overall_value"), "overall_to_equal_size_absolute", x, FEW_TASKS
    )


def validation_against_test(study: Published) -> Iterator[Panel]:
    x = "The same on the validation rows"
    return _scatters(study, "differences", "validation_difference", "validation_to_test_signed", x, FEW_TASKS)


def _scatters(study: Published, name: str, x: str, relation: str, label: str, most: int | None) -> Iterator[Panel]:
    """A panel per task and attribute, with its largest groups' seeds and fitted lines."""
    studied = Studied.of(study)
    of_auc, unit = is_auc(studied.metric), studied.metric.scale.gap_unit.strip()
    y, y_label = pl.col("difference"), "AUC minus overall, on test" if of_auc else "Difference on test"
    if not relation.endswith("signed"):
        y, y_label = y.abs(), "Distance from overall AUC" if of_auc else "|Difference|"
    if remarks := ", ".join(filter(None, (unit, "rounded" * _is_in_steps(study)))):
        y_label += f" ({remarks})"
    compared = study["by_group"].filter("compared", pl.col("task").is_in(study["tasks"]["task"].to_list()[:most]))
    table = study[name].join(compared, _GROUP, "semi", maintain_order="left").select(*_GROUP, x=x, y=y)
    points = _in_print(study, table, "x", "y").drop_nulls().partition_by(_GROUP, as_dict=True)
    fits = study["fits"].filter(relation=relation).rows_by_key(_GROUP, named=True, unique=True)
    for task, attribute in dict.fromkeys(key[:2] for key in points):
        groups = [group for group in study.largest(attribute, panel.MOST_ROWS) if (task, attribute, group) in points]
        series, legend = [], {}
        for group, style in zip(groups, SERIES, strict=False):
            fit = fits.get((task, attribute, group), {})
            series.append((points[task, attribute, group], fit.get("slope"), style))
            legend[group + ("" if fit.get("correlation") is None else f" (r {fit['correlation']:+z.2f})")] = style
        if series:
            draw = partial(_scatter, series)
            yield Panel((task, attribute), f"{task}, by {attribute}", draw, label, y_label, legend=legend)


def _scatter(series: list[tuple[pl.DataFrame, float | None, Style]], ax: Axes) -> None:
    total = sum(len(points) for points, *_ in series)
    for points, slope, style in series:
        dots(ax, points["x"], points["y"], style, **_faint(total), zorder=-1)
        if slope is not None:  # through the middle of the points, which a rounded intercept would miss
            x, y = points["x"].to_numpy(), points["y"].to_numpy()
            ends = np.array([x.min(), x.max()])
            ax.plot(ends, y.mean() + slope * (ends - x.mean()), **style, linewidth=1.6)
    if total > panel.MOST_VECTOR_POINTS:
        ax.set_rasterization_zorder(0)  # one picture for all the groups' points


def size_against_variance(study: Published) -> Iterator[Panel]:
    if len(groups := study["by_group"].filter(pl.col("sd") > 0)):
        legend = {"one group": panel.DOT, "if size were all": RULE, "the same, cut to one size": panel.HOLLOW}
        x = "Rows in the group (rounded, and adjusted for its share of all rows)"
        y, groups = Studied.of(study).axis("SD over seeds", is_gap=True), _in_print(study, groups, "sd", "same_rows_sd")
        yield Panel((), "Size and spread", partial(_sizes, groups), x, y, legend=legend)


def _sizes(groups: pl.DataFrame, ax: Axes) -> None:
    n, sd = groups["n_adjusted"].round_sig_figs(1).to_numpy(), groups["sd"].to_numpy()
    ends = np.array([n.min() / 1.5, n.max() * 1.5])
    dots(ax, n, sd, panel.DOT, markersize=4, alpha=0.7)
    dots(ax, n, groups["same_rows_sd"], panel.HOLLOW, markersize=4)
    ax.loglog(ends, sd[n.argmax()] * np.sqrt(n.max() / ends), **RULE)
    both = np.append(sd, groups["same_rows_sd"])
    for axis, values in ((ax.xaxis, ends), (ax.yaxis, both[both > 0])):
        powers = np.arange(np.floor(np.log10(values.min())), np.ceil(np.log10(values.max())) + 1)
        axis.set_ticks(10**powers, [f"{10**power:,g}" if power < 6 else f"1e{power:.0f}" for power in powers])
    ax.minorticks_off()
