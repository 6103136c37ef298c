"""Users' text, made safe and narrow enough to show."""

import re

from rich.cells import cell_len, chop_cells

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


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves "test AUC" its capitals."""
    return text[:1].upper() + text[1:]
