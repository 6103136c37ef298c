"""Each group's counts and its own value of each metric."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

from realgap.metrics import Metric
from realgap.metrics.formulas import CELLS
from realgap.report import words
from realgap.report.document import Columns, Section, Table, tabulate
from realgap.report.numbers import Row, fill, with_interval
from realgap.report.pages import parts
from realgap.report.view import View

SIZES: Columns = {"group": "{group}", "rows": "{n:,}"}
_REWEIGHTED = "The risk, and all else that rests on the outcome, is weighted to make up for the censored rows."
_MOST_METRICS = 7
"""Side by side. With more, a table is too wide for a page."""


def section(view: View) -> Section:
    overall = view.rows("overall")
    lines: list[Row] = []
    for attribute, rows in groupby(view.rows("by_group"), itemgetter("attribute")):
        everyone = ({**row, "attribute": attribute, "group": "(all rows)"} for row in overall)
        for own in (list(same) for _, same in groupby([*rows, *everyone], itemgetter("group"))):
            lines.append({**own[0], "metrics": {row["metric"]: row for row in own}})
    has_cells = any(row["tp"] is not None for row in overall)
    lead = words.sentences(
        "Confusion counts are averaged over seeds." if has_cells and view.settings["n_seeds"] > 1 else "",
        "" if view.settings["horizon"] is None else _REWEIGHTED,
    )
    return Section(
        "Groups", [*_tables(view, lines, has_cells), *parts.without_limits(view.rows("by_group"))], lead, folded=True
    )


def outcome_columns(view: View) -> tuple[str, str]:
    """What the positives and the base rate are called."""
    return ("positives", "base rate") if view.settings["horizon"] is None else ("events seen", "risk by the horizon")


def _tables(view: View, lines: list[Row], has_cells: bool) -> Iterator[Table]:
    metrics, sizes = view.audited, SIZES
    if view.has_positives:
        sizes = sizes | dict(zip(outcome_columns(view), ("{n_positive:,}", "{base_rate:.1%}"), strict=True))
        at_cut = {metric.threshold: metric.name for metric in metrics if metric.threshold is not None}
        if at_cut or not has_cells:
            yield tabulate(lines, sizes, "{attribute}")
        else:
            yield tabulate(lines, sizes | _cells(metrics[0].name), "{attribute}")
        for cut, name in at_cut.items() if has_cells else ():
            yield tabulate(lines, {"group": "{group}"} | _cells(name), f"{{attribute}}, {words.at_scores([cut])}")
    first = {"group": "{group}"} if view.has_positives else sizes
    n_tables = math.ceil(len(metrics) / _MOST_METRICS)
    for number in range(n_tables):
        own = metrics[len(metrics) * number // n_tables : len(metrics) * (number + 1) // n_tables]
        yield tabulate(lines, first | {_heading(each): partial(_estimate, each.name) for each in own}, "{attribute}")


def _heading(metric: Metric) -> str:
    """The user's own function may be called as another column is."""
    return f"{metric.title} (function)" if metric.title in SIZES else metric.title


def _cells(metric: str) -> Columns:
    """The confusion table at a metric's threshold."""

    def mean_count(cell: str, group: Row) -> str:
        return fill("{count:,.1f}", {"count": group["metrics"][metric][cell]}).removesuffix(".0")

    return {cell.upper(): partial(mean_count, cell) for cell in CELLS}


def _estimate(metric: str, group: Row) -> str:
    row = group["metrics"][metric]
    return "undefined" if row["estimate"] is None else with_interval(row)
