"""The parts that an audit's page and a comparison's share."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from realgap.notes import Note
from realgap.report import words
from realgap.report.terminal.page import Page
from realgap.report.words import Row


def opening(headline: str, subject: str, notes: Sequence[Note]) -> Page:
    page = Page()
    page.say(words.lead(notes) + headline, "bold")
    page.say(subject, "dim")
    for alert in words.alerts(notes):
        page.say(f"! {alert}", "yellow", hang=2)
    return page


def list_gaps(
    page: Page, rows: Sequence[Row], values: Callable[[Row], str], details: Callable[[Row], Iterable[tuple[str, str]]]
) -> None:
    """A line for each gap, under its group's name. `details` gives further lines with their styles."""
    for _, same_group in groupby(rows, itemgetter("attribute", "group")):
        page.say()
        for number, row in enumerate(same_group):
            if number == 0:
                page.say(words.sides(row), "bold", indent=2, hang=2)
            name = f"{words.title(row['metric']):<21}"
            if row["estimate"] is None:
                page.say(name + row["reason"], indent=4, hang=21)
                continue
            page.say(f"{name}{values(row)} {words.gap(row):<29} {words.p_value(row['p_adjusted'])}", indent=4, hang=21)
            for detail, style in details(row):
                if detail:
                    page.say(detail, style, indent=8)


def closing(page: Page, notes: Sequence[Note], family: str, gate: tuple[str, bool] | None = None) -> Page:
    """The other notes, and the gate's outcome with whether it passed."""
    page.heading("NOTES")
    for message in (*(note.message for note in notes if note.code not in words.URGENT), family):
        page.say(f"- {message}", hang=2)
    if gate:
        page.say()
        page.say(gate[0], "bold green" if gate[1] else "bold red")
    return page
