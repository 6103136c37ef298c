"""What a report is made of. All of it is plain text, which each renderer escapes in its own way."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from realgap.report.numbers import Row, fill

if TYPE_CHECKING:
    from realgap.report.plots.panel import Panel

Tone = Literal["plain", "strong", "remark", "alert", "passed", "failed"]


class Paragraph(NamedTuple):
    text: str
    tone: Tone = "plain"


class Bullets(NamedTuple):
    items: Sequence[str]
    heading: str = ""


class Cell(NamedTuple):
    text: str
    gloss: str = ""
    """A second line. It is detail."""
    verdict: str = ""
    """The verdict whose colour and sign it takes."""


class Line(NamedTuple):
    cells: Sequence[Cell]
    remarks: Sequence[Paragraph]


class Table(NamedTuple):
    header: Sequence[str]
    groups: Mapping[str, Sequence[Line]]
    """The lines under each heading. A line's first cell names it."""
    has_remarks: bool = False
    """Whether it lists findings, each of which reads without the header and may have remarks."""


class Figure(NamedTuple):
    caption: str
    panels: Iterable["Panel"]


class Section(NamedTuple):
    title: str
    blocks: Iterable["Block"]
    lead: str = ""
    """A word on what follows. A section with nothing else is left out, unless it is a card."""
    verdict: str = ""
    """The verdict whose colour and sign its title takes."""
    folded: bool = False
    """Whether a page shows only its title until it is opened."""


class Cards(NamedTuple):
    """Short sections side by side."""

    sections: Sequence[Section]


class Detail(NamedTuple):
    """What the terminal and the notebook leave out. Give it a generator, and they do not work it out either."""

    blocks: Iterable["Block"]


Block = Paragraph | Bullets | Table | Figure | Section | Cards | Detail
Columns = dict[str, str | Callable[[Row], str | Cell]]
"""Each column's name, and how a row gives its cell: by a template for `fill`, or by a function."""
Remarks = Callable[[Row], Iterable[Paragraph]]


class Document(NamedTuple):
    """A result, laid out. It may hold generators, so it is rendered once."""

    title: str = ""
    subject: str = ""
    headline: str = ""
    alerts: Sequence[str] = ()
    outcome: Paragraph | None = None
    """What was decided, such as a gate. It opens a page, and ends the terminal's text, where the eye lands."""
    summary: Iterable[Block] = ()
    """The rest of the first screen."""
    findings: Iterable[Block] = ()
    """The estimates, intervals and verdicts, with their figure. A notebook shows no more."""
    evidence: Iterable[Block] = ()
    method: Iterable[Block] = ()


def tabulate(
    rows: Iterable[Row], columns: Columns, heading: str | Callable[[Row], str] = "", remarks: Remarks | None = None
) -> Table:
    """Rows go under the `heading` that they give."""
    groups: dict[str, list[Line]] = {}
    for row in rows:
        given = (fill(column, row) if isinstance(column, str) else column(row) for column in columns.values())
        cells = [Cell(cell) if isinstance(cell, str) else cell for cell in given]
        said = [remark for remark in remarks(row) if remark.text] if remarks else []
        above = fill(heading, row) if isinstance(heading, str) else heading(row)
        groups.setdefault(above, []).append(Line(cells, said))
    return Table(list(columns), groups, has_remarks=remarks is not None)


def shown(blocks: Iterable[Block], *, detail: bool, figures: bool) -> Iterator[Block]:
    """The blocks that an output takes and that are not empty, with no `Detail` around them."""

    def within(section: Section) -> Section:
        return section._replace(blocks=[*shown(section.blocks, detail=detail, figures=figures)])

    for block in blocks:
        match block:
            case Detail() if detail:
                yield from shown(block.blocks, detail=detail, figures=figures)
            case Figure() if figures and (panels := [*block.panels]):
                yield Figure(block.caption, panels)
            case Section() if (section := within(block)).blocks:
                yield section
            case Cards():
                yield Cards([*map(within, block.sections)])
            case Paragraph(text=content) | Bullets(items=content) | Table(groups=content) if content:
                yield block
