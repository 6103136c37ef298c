"""What a page is made of. Everything in it is plain text until the template escapes it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from realgap.analysis.disclosure import SMALL_COUNT, WITHHOLD_NOTHING
from realgap.analysis.disclosure.bounds import WITHHELD, rows_of
from realgap.analysis.disclosure.published import AmongDecoys, Published
from realgap.report import words
from realgap.report.plots.panel import Panel
from realgap.report.words import Row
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
    for row in rows_of(table):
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
    order = published.by_size.select("attribute", "group").rows()
    items: list[tuple[str, Sequence[str]]] = []
    room = MOST_LINES
    for key in (key for key in order if key in by_group):
        rows = rows_of(by_group[key])
        lines = list(say(rows))
        if (room := room - 1 - sum(1 + len(line) // 50 for line in lines)) < 0 and items:
            break
        items.append((f"{key[1]} vs {rows[0]['reference']} ({key[0]})", lines))
    more = f"And {count(len(by_group) - len(items), 'more group')}, below." * (len(by_group) > len(items))
    colour = "" if words.lead(published.notes) else verdict  # no verdict on a model that does not work is good news
    return Card(colour, f"{title}: {len(gaps):,}", meaning, items, more)


def withholding(published: Published) -> str:
    if published.min_size == WITHHOLD_NOTHING:
        return "Nothing was withheld for privacy."
    withheld, rows = len(published.withheld), f"{published.min_size:,} rows"
    groups = (
        f"{count(withheld, 'group')} of under {rows} {'was' if withheld == 1 else 'were'} withheld for privacy."
        if withheld
        else f"0 groups were withheld: none has under {rows}."
    )
    if not published.is_coarsened:
        return groups
    return (
        f"{groups} So that no small group or count under {SMALL_COUNT} can be worked out, some "
        "figures have fewer digits or are given "
        "as ranges, which the plots draw as broad strokes. Counts marked ~ are rounded."
    )


def unshown_findings(published: AmongDecoys, table: str, verdict: str, noun: str) -> str:
    """Whether the figures above leave out a finding. It is the one thing said of what is withheld."""
    shown = len(published[table].filter(verdict=verdict))
    versions = (published.result, *published.decoys)
    unshown = [len(getattr(each, table).filter(verdict=verdict)) - shown for each in versions]
    if (fewest := min(unshown)) < 1:
        return f" A {noun} may be among what is withheld." if max(unshown) > 0 else ""
    findings = count(fewest, noun) if fewest == max(unshown) else f"At least {count(fewest, noun)}"
    return f" {findings} among what is withheld {'is' if fewest == 1 else 'are'} not counted above."


def gate_remark(published: AmongDecoys, table: str, in_full: str) -> str:
    """Where some verdicts are not shown, the gate's count of each would tell them."""
    gate, verdicts = published.result.gate, published[table]["verdict"]
    if not published.withheld and WITHHELD not in verdicts:
        return in_full
    caution = "That does not show the groups to be equal." if gate.passed and gate.fail_on != "not-equivalent" else ""
    outcome = f"Gate '{gate.fail_on}' {'passed' if gate.passed else 'FAILED'}, on the gaps that are withheld too."
    return f"{outcome} {gate.reason or caution}".strip()
