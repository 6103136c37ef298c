"""A document as GitHub's Markdown, less its figures."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from realgap.report.document import Block, Bullets, Cards, Cell, Document, Paragraph, Section, Table, shown
from realgap.report.text import capitalised, visible

_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
"""Punctuation that would be read as markup, or would make a link of what is around it."""
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=:]))")
"""What comes before the mark that would make a line a list, a heading's underline or a table's."""


def escape(text: str) -> str:
    """Text within a line."""
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def pipe_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """From cells that are escaped already."""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def render(document: Document) -> str:
    opening = [Paragraph(document.subject), Paragraph(document.headline, "strong")]
    opening += [Paragraph(alert, "alert") for alert in document.alerts]
    outcome = [document.outcome] if document.outcome else []
    blocks = chain(opening, outcome, document.summary, document.findings, document.evidence, document.method)
    return "\n\n".join([f"# {escape(document.title)}", *_blocks(shown(blocks, detail=True, figures=False))])


def _line(text: str) -> str:
    return _BLOCK_START.sub(r"\1\\", escape(text).strip())


def _blocks(blocks: Iterable[Block], level: int = 2) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph(text, "alert"):
                yield f"> {_line(text)}"
            case Paragraph(text, "plain" | "remark"):
                yield "  \n".join(map(_line, text.split("\n")))
            case Paragraph(text):
                yield _bold(text)
            case Bullets(items, heading):
                yield from [_bold(heading)] if heading else []
                yield "\n".join(f"- {_line(item)}" for item in items)
            case Table():
                yield _table(block)
            case Cards(sections):
                yield from _blocks(sections, level)
            case Section(title, inner, lead):
                yield f"{'#' * level} {escape(title)}"
                yield from _blocks([Paragraph(lead), *inner] if lead else inner, level + 1)


def _bold(text: str) -> str:
    return f"**{escape(text).strip()}**"


def _table(table: Table) -> str:
    def cell(of: Cell) -> str:
        return "; ".join(map(escape, filter(None, (of.text, of.gloss))))

    header = [*table.header, "remarks"] if table.has_remarks else table.header
    rows = []
    for heading, lines in table.groups.items():
        if heading:
            rows.append([_bold(heading), *[""] * (len(header) - 1)])
        for line in lines:
            remarks = ["; ".join(escape(remark.text) for remark in line.remarks)] if table.has_remarks else []
            rows.append([*map(cell, line.cells), *remarks])
    return pipe_table([escape(capitalised(name)) for name in header], rows)
