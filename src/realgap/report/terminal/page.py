"""Lines of styled text that fit 100 columns. Users' text is never read as markup or as escape codes."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

WIDTH = 100
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """Spell out the characters that would move the cursor, recolour the screen or reverse the line."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def wrap(text: str, room: int, hang: int = 0) -> list[str]:
    """Lines of at most `room` columns, or `hang` fewer after the first. Chinese characters take two."""
    lines = []
    while cell_len(text) > room:
        head = chop_cells(text[: 4 * room], room)[0]
        cut = text.rfind(" ", 1, len(head) + 1)
        cut = cut if cut > 0 else len(head)
        lines.append(text[:cut].rstrip())
        text, room, hang = text[cut:].lstrip(), room - hang, 0
    return [*lines, text]


class Page:
    def __init__(self) -> None:
        self.lines: list[tuple[str, str]] = []
        """Each line and its Rich style."""

    def __str__(self) -> str:
        return "\n".join(line for line, _ in self.lines)

    def say(self, text: str = "", style: str = "", indent: int = 0, hang: int = 0) -> None:
        """Add a paragraph, wrapped between words. Lines after the first are indented by `hang` more."""
        lines = wrap(visible(text), WIDTH - indent, hang)
        self.lines += [(f"{' ' * (indent + hang * (n > 0))}{line}".rstrip(), style) for n, line in enumerate(lines)]

    def heading(self, text: str, colour: str = "", explanation: str = "") -> None:
        self.say()
        self.say(text, f"bold {colour}".strip())
        if explanation:
            self.say(explanation, "dim")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]], indent: int = 2) -> None:
        """Add a table whose first column names the rows. Columns that do not fit go into a next table,
        and a long name gets a line of its own."""
        cells = [[visible(cell) for cell in row] for row in (header, *rows)]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        name_width = min(widths[0], 30)
        runs: list[list[int]] = [[]]
        for column in range(1, len(widths)):
            if runs[-1] and indent + name_width + sum(widths[c] + 2 for c in [*runs[-1], column]) > WIDTH:
                runs.append([])
            runs[-1].append(column)
        for run in runs:
            if run is not runs[0]:
                self.say()
            for number, (name, *_) in enumerate(cells):
                style = "" if number else "dim"
                if cell_len(name) > name_width:
                    self.say(name, style, indent)
                    name = ""
                right = "".join(" " * (2 + widths[c] - cell_len(cells[number][c])) + cells[number][c] for c in run)
                self.say(name + " " * (name_width - cell_len(name)) + right, style, indent)
