"""A document as lines of styled text that fit 100 columns. No text is read as markup or as escape codes.

Cells are padded here, and not by `rich.table`, which takes fifty times as long: seconds, for some hundred groups.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from rich.cells import cell_len, set_cell_size

from realgap.report.document import Block, Bullets, Cards, Document, Paragraph, Section, Table, shown
from realgap.report.text import visible, wrap

WIDTH = 100
_STYLES = {"strong": "bold", "remark": "dim", "passed": "bold green", "failed": "bold red"}
_COLOURS = {"gap": "red", "widened": "red", "equivalent": "green", "narrowed": "green", "inconclusive": "yellow"}
_INDENT, _GUTTER = 2, "  "
_NAME_WIDTH = 30
"""In a table, a longer name gets a line of its own."""
_FINDING_WIDTHS = (19, 16, 28)
"""The least, so that the findings of one section line up with those of the next."""
Styled = tuple[str, str]
"""A line, and its style as Rich spells it."""
_BLANK = "", ""


def render(document: Document) -> Iterator[Styled]:
    opening = [Paragraph(document.headline, "strong"), Paragraph(document.subject, "remark")]
    alerts = [Paragraph(alert, "alert") for alert in document.alerts]
    outcome = [Section("", [document.outcome])] if document.outcome else []
    blocks = chain(opening, alerts, document.summary, document.findings, document.evidence, document.method, outcome)
    return _blocks(shown(blocks, detail=False, figures=False))


def plain(lines: Iterable[Styled]) -> str:
    return "\n".join(text for text, _ in lines)


def say(text: str, style: str = "", indent: int = 0, hang: int = 0) -> Iterator[Styled]:
    """Text wrapped between words. Lines after the first are indented by `hang` more."""
    for number, line in enumerate(wrap(visible(text), WIDTH - indent, hang)):
        yield f"{' ' * (indent + hang if number else indent)}{line}".rstrip(), style


def _blocks(blocks: Iterable[Block]) -> Iterator[Styled]:
    for block in blocks:
        match block:
            case Paragraph(text, "alert"):
                yield from say(f"! {text}", "yellow", hang=2)
            case Paragraph(text, tone):
                yield from say(text, _STYLES.get(tone, ""))
            case Bullets(items, ""):
                yield from (line for item in items for line in say(f"- {item}", hang=2))
            case Bullets(items, heading):
                yield from say(heading, "bold", _INDENT)
                yield from (line for item in items for line in say(item, indent=2 * _INDENT, hang=2))
            case Table():
                yield from _findings(block) if block.has_remarks else _table(block)
            case Cards(sections):
                yield from _blocks(section for section in sections if section.blocks)
            case Section():
                yield from _section(block)


def _section(section: Section) -> Iterator[Styled]:
    yield _BLANK
    if section.title:
        name, bracket, aside = section.title.partition("(")
        yield from say(name.upper() + bracket + aside, f"bold {_COLOURS.get(section.verdict, '')}")
    if section.lead:
        yield from say(section.lead, "dim")
    yield from _blocks(section.blocks)


def _findings(table: Table) -> Iterator[Styled]:
    """A line for each finding, with its remarks below."""
    padded = ([cell.text for cell in line.cells if cell.text][:-1] for line in chain(*table.groups.values()))
    widths = [*map(max, zip_longest(_FINDING_WIDTHS, *(map(cell_len, cells) for cells in padded), fillvalue=0))]
    for heading, lines in table.groups.items():
        yield _BLANK
        yield from say(heading, "bold", _INDENT, hang=2)
        for line in lines:
            *cells, last = (cell.text for cell in line.cells if cell.text)
            text = _GUTTER.join([*map(set_cell_size, cells, widths), last])
            yield from say(text, indent=2 * _INDENT, hang=_FINDING_WIDTHS[0] + len(_GUTTER))
            for remark in line.remarks:
                yield from say(remark.text, _STYLES.get(remark.tone, ""), 4 * _INDENT)


def _table(table: Table) -> Iterator[Styled]:
    """Each group under a header of its own. Columns that do not fit follow in a further table."""
    for heading, lines in table.groups.items():
        header = [heading or table.header[0], *table.header[1:]]
        rows = [[*map(visible, header)], *([visible(cell.text) for cell in line.cells] for line in lines)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        name_width = min(widths[0], _NAME_WIDTH)
        for columns in _fitting(widths, WIDTH - _INDENT - name_width):
            yield _BLANK
            for number, row in enumerate(rows):
                name, style = row[0], "" if number else "dim"
                if cell_len(name) > name_width:
                    yield from say(name, style, _INDENT)
                    name = ""
                figures = (" " * (widths[column] - cell_len(row[column])) + row[column] for column in columns)
                yield from say(_GUTTER.join([set_cell_size(name, name_width), *figures]), style, _INDENT)


def _fitting(widths: Sequence[int], room: int) -> list[list[int]]:
    """The columns after the first, in runs that each fit the room."""
    runs: list[list[int]] = [[]]
    for column in range(1, len(widths)):
        if runs[-1] and sum(len(_GUTTER) + widths[each] for each in [*runs[-1], column]) > room:
            runs.append([])
        runs[-1].append(column)
    return runs
