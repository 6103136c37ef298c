"""What a page is made of. Everything in it is plain text until the template escapes it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from realgap.analysis.result import Published
from realgap.report.panels.panel import Panel
from realgap.report.words import URGENT, Row
from realgap.wording import count

Columns = dict[str, Callable[[Row], str]]
"""Each column's name, and how a row gives its cell."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    groups: Mapping[str, Sequence[tuple[str, Sequence[str]]]]
    """Under each heading, its rows: a verdict to mark the row with, and the cells."""


def tabulate(table: pl.DataFrame, heading: Callable[[Row], str], columns: Columns) -> Table | None:
    groups: dict[str, list[tuple[str, Sequence[str]]]] = {}
    for row in table.iter_rows(named=True):
        groups.setdefault(heading(row), []).append((row.get("verdict", ""), [cell(row) for cell in columns.values()]))
    return Table(list(columns), groups) if groups else None


@dataclass(frozen=True)
class Section:
    title: str
    text: Sequence[str] = ()
    panels: Iterable[Panel] = ()
    table: Table | None = None
    points: Sequence[str] = ()
    needs_content: bool = True
    """Whether to leave it out if it has only text."""


@dataclass(frozen=True)
class Card:
    """One of the answers on the first screen."""

    verdict: str
    title: str
    meaning: str
    items: Sequence[tuple[str, Sequence[str]]]
    more: str = ""


@dataclass(frozen=True)
class Document:
    title: str
    subject: str
    headline: str
    cards: Sequence[Card]
    alerts: Sequence[str]
    remarks: Sequence[str]
    sections: Iterable[Section]


def alerts(published: Published) -> list[str]:
    return [note.message for note in published.notes if note.code in URGENT]


def withholding(published: Published) -> str:
    rules = published.rules
    if not rules.withheld:
        return f"0 groups were withheld: none has under {rules.min_size:,} rows."
    return (
        f"{count(len(rules.withheld), 'group')} of under {rules.min_size:,} rows "
        f"{'was' if len(rules.withheld) == 1 else 'were'} withheld for privacy. Against subtraction, counts marked ~ "
        f"are rounded{', and so are rates, to whole points' * (rules.decimals == 2)}."
    )
