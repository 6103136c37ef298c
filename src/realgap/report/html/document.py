"""What a page is made of. Everything in it is plain text until the template escapes it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from realgap.analysis.result import Published
from realgap.report.panels.panel import Panel
from realgap.report.words import URGENT, Row
from realgap.wording import count

MOST_LINES = 16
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


def card(
    published: Published,
    table: str,
    verdict: str,
    title: str,
    meaning: str,
    say: Callable[[Sequence[Row]], Iterator[str]],
) -> Card:
    """The gaps with one verdict, by group with the largest first, for as long as they fit on a screen."""
    gaps = published[table].filter(verdict=verdict)
    by_group = gaps.partition_by("attribute", "group", as_dict=True)
    order = published.rules.sizes.sort("n", descending=True, maintain_order=True).select("attribute", "group").rows()
    items: list[tuple[str, Sequence[str]]] = []
    room = MOST_LINES
    for key in (key for key in dict.fromkeys(order) if key in by_group):
        rows = by_group[key].to_dicts()
        lines = list(say(rows))
        if (room := room - 1 - sum(1 + len(line) // 50 for line in lines)) < 0 and items:
            break
        items.append((f"{key[1]} vs {rows[0]['reference']} ({key[0]})", lines))
    more = f"And {count(len(by_group) - len(items), 'more group')}, below." * (len(by_group) > len(items))
    return Card(verdict, f"{title}: {len(gaps):,}", meaning, items, more)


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
