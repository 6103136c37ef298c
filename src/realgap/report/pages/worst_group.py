"""Each metric's overall value, beside that of the group that is served worst."""

import math
from collections.abc import Iterator

from realgap.analysis.disclosure.bounds import least, most
from realgap.report import numbers
from realgap.report.document import Block, Cell, Columns, Paragraph, Section, tabulate
from realgap.report.numbers import Row
from realgap.report.pages import parts
from realgap.report.view import View


def section(view: View) -> Section:
    rows, overall = view.rows("worst_group"), {row["metric"]: row for row in view.rows("overall")}
    columns: Columns = {
        "measure": _measure,
        "everyone": lambda row: numbers.with_interval(overall[row["metric"]]),
        "worst value": _value,
        "seen in": _whose,
    }
    lead = (
        "The known group that looks worst may do so by luck. So the interval is for the worst true value, whichever "
        'group has it, and "or 2 more" counts the other groups that could.'
    )
    blocks: list[Block] = [
        tabulate(rows, columns, "{attribute}"),
        *(Paragraph(text, "remark") for text in _caveats(view)),
    ]
    return Section("Does the model work, and for whom least?", blocks if rows else [], lead)


def _measure(row: Row) -> Cell:
    metric = row["definition"]
    is_plain = metric.better or row["worst_is"] == "furthest"
    return parts.measure(row)._replace(text=metric.title if is_plain else f"{metric.title}, {row['worst_is']}")


def _value(row: Row) -> str:
    if row["estimate"] is not None and None in (row["conf_low"], row["conf_high"]):
        return f"{numbers.value(row, 'estimate')} (no limit)"
    return numbers.with_interval(row)


def _whose(row: Row) -> str:
    if row["estimate"] is None:
        return "-"
    if row["group"] is None or math.isnan(least(row["n_could_be_worst"])):
        return "not shown, for privacy"
    fewest, others = (int(end(row["n_could_be_worst"])) - 1 for end in (least, most))
    return f"{row['group']}, or {'up to ' * (fewest < others)}{others:,} more" if others else row["group"]


def _caveats(view: View) -> Iterator[str]:
    lacking: dict[str, list[str]] = {}
    for row in view.rows("worst_group"):
        if most(row["n_undefined"]):
            lacking.setdefault(row["attribute"], []).append(row["definition"].title)
    if lacking:
        where = "; ".join(f"{attribute}: {', '.join(titles)}" for attribute, titles in lacking.items())
        what = "Undefined or without limits" if any(each.is_own for each in view.audited) else "Undefined"
        yield f"{what} in some groups, which could be the worst, so the interval is open ({where})."
    if view.published and view.published.withheld:
        yield "The groups that are withheld are left out here, and could be worse."
