"""Panels with a row per group: the data, what follows each decision, and impact ratios."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from realgap.analysis.audit.impact import FOUR_FIFTHS
from realgap.analysis.disclosure.published import Published
from realgap.report import words
from realgap.report.audit_words import IMPACT_MEASURES, impact_side
from realgap.report.plots import panel
from realgap.report.plots.panel import DOT, RULE, VERDICTS, Axes, Panel, group_rows, whiskers

_SIDES = {
    (side, sure): style if sure else {**style, "markerfacecolor": "white"}
    for side, style in (("below", VERDICTS["gap"]), ("above", VERDICTS["equivalent"]))
    for sure in (True, False)
}


def _rates(about: str, table: pl.DataFrame, column: str, title: str, x: str) -> Iterator[Panel]:
    if len(defined := table.drop_nulls(column)):
        shown, title, rows = group_rows(defined, title)
        yield Panel((about,), title, lambda ax: whiskers(ax, shown, column, DOT, 100), x, rows=rows)


def composition(audit: Published) -> Iterator[Panel]:
    if len(table := audit["composition"]):
        shown, title, rows = group_rows(table, "Who is in the test set")
        yield Panel(("share",), title, partial(_sizes, shown), "Share of the rows, %", rows=rows)
        yield from _rates("base_rate", table, "base_rate", "How often the outcome occurs", "Base rate, %")


def _sizes(groups: pl.DataFrame, ax: Axes) -> None:
    ax.bar_label(ax.barh(groups["y"], 100 * groups["share"], 0.65, color=panel.BLUE), groups["n"].to_list(), padding=3)
    ax.set_xlim(0, 160 * groups["share"].to_numpy().max())
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(100, ax.get_xlim()[1])])


def outcome_rates(audit: Published) -> Iterator[Panel]:
    for flag, whom in ((1, "flagged"), (0, "not flagged")):
        table = audit["outcome_rates"].filter(prediction=flag)
        title = words.at_first_threshold(audit.result.settings, f"Outcomes of those {whom}")
        yield from _rates(whom, table, "estimate", title, "Had the outcome, %")


def impact(audit: Published) -> Iterator[Panel]:
    over = pl.format("{}, over {}", "attribute", pl.col("reference").fill_null("the highest"))
    for (measure,), table in audit["impact"].drop_nulls("ratio").group_by("measure", maintain_order=True):
        title = IMPACT_MEASURES[measure]
        title = title if measure.endswith("median") else words.at_first_threshold(audit.result.settings, title)
        shown, title, rows = group_rows(table, title, over)
        seen = set(shown.select("four_fifths", "beyond_noise").rows())
        legend = {impact_side(*key): _SIDES[key] for key in _SIDES if key in seen} | {"four fifths": RULE}
        yield Panel((measure,), title, partial(_impact, shown), "Impact ratio", rows=rows, legend=legend)


def _impact(ratios: pl.DataFrame, ax: Axes) -> None:
    right = 1.1 * max(1.3, ratios["ratio"].to_numpy().max())
    ratios = ratios.with_columns(pl.col("ratio_high").fill_null(right))
    ax.axvline(FOUR_FIFTHS, **RULE)
    for side, alike in ratios.group_by("four_fifths", "beyond_noise", maintain_order=True):
        whiskers(ax, alike, "ratio", _SIDES.get(side, panel.HOLLOW))
    ax.set_xlim(0, right)
