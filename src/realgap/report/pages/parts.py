"""The parts that several layouts share."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from realgap.analysis.chance import NO_SKILL
from realgap.analysis.disclosure.bounds import WITHHELD
from realgap.notes import Note, is_urgent
from realgap.report import numbers, words
from realgap.report.document import Block, Bullets, Cell, Columns, Detail, Paragraph, Remarks, Section, tabulate
from realgap.report.numbers import Row
from realgap.report.view import View
from realgap.wording import count

_CARD_LINES, _CARD_WIDTH = 16, 50
"""What a card holds if the first screen is to show all of it."""


def headline(view: View, *sentences: str) -> str:
    """If the model does not work, the first sentence of the note that says so comes before all else."""
    lead = dict.fromkeys(f"{note.message.partition('. ')[0]}." for note in view.notes if note.code in NO_SKILL)
    return words.sentences(*lead, *sentences)


def alerts(notes: Sequence[Note]) -> list[str]:
    """What stands between the headline and the verdicts."""
    rest_of_lead = [note.message.partition(". ")[2] for note in notes if note.code in NO_SKILL]
    return rest_of_lead + [note.message for note in notes if is_urgent(note) and note.code not in NO_SKILL]


def card(view: View, table: str, verdict: str, meaning: str, say: Callable[[list[Row]], Iterable[str]]) -> Section:
    """The gaps with one verdict, by group with the largest first, for as long as they fit on a screen."""
    gaps = view.rows(table, verdict=verdict)
    by_group: dict[tuple[str, str], list[Row]] = {key: [] for key in view.groups_by_size()}
    for row in gaps:
        by_group[row["attribute"], row["group"]].append(row)
    groups, room = [rows for rows in by_group.values() if rows], _CARD_LINES
    blocks: list[Block] = []
    for rows in groups:
        lines = list(say(rows))
        room -= 1 + sum(1 + len(line) // _CARD_WIDTH for line in lines)
        if room < 0 and blocks:
            blocks.append(Paragraph(f"And {count(len(groups) - len(blocks), 'more group')}, below."))
            break
        blocks.append(Bullets(lines, "{group} vs {reference} ({attribute})".format_map(rows[0])))
    return Section(f"{words.heading(verdict)}: {len(gaps):,}", blocks, meaning, _colour(view, verdict))


def by_verdict(view: View, table: str, meanings: dict[str, str], columns: Columns, remarks: Remarks) -> Iterator[Block]:
    """Every gap in figures, with a section for each verdict."""
    for verdict, meaning in (meanings | {"undefined": "", WITHHELD: ""}).items():
        gaps = tabulate(view.rows(table, verdict=verdict), columns, words.sides, remarks)
        yield Section(words.heading(verdict), [gaps], meaning, _colour(view, verdict), folded=True)


def _colour(view: View, verdict: str) -> str:
    """No verdict on a model that does not work is good news."""
    return "" if any(note.code in NO_SKILL for note in view.notes) else verdict


def measure(row: Row) -> Cell:
    metric = row["definition"]
    return Cell(metric.title, "" if metric.plain == metric.title else metric.plain)


def without_limits(rows: Iterable[Row]) -> Iterator[Paragraph]:
    """Below a table: why some of its estimates have no interval."""
    reasons = (row["reason"] for row in rows if numbers.lacks_limits(row))
    return (Paragraph(f"No interval: {reason}.", "remark") for reason in dict.fromkeys(reasons) if reason)


def verdict(row: Row) -> Cell:
    return Cell(words.VERDICTS[row["verdict"]], verdict=row["verdict"])


def p_value(view: View, column: str, row: Row) -> str:
    return "" if row[column] is None else numbers.p_value(row[column], 1 - view.settings["confidence_level"])


def software() -> str:
    from importlib.metadata import version  # slow to import, and the terminal does without

    return f"realgap {version('realgap')}"


def method(paragraphs: Iterable[str], notes: Sequence[Note], *more_notes: str) -> list[Block]:
    """How it was done, and the notes that are no alerts."""
    points = Bullets([*(note.message for note in notes if not is_urgent(note)), *more_notes])
    return [Detail([Section("Method", map(Paragraph, paragraphs))]), Section("Notes", [points])]
