"""Notes in words that name no group and count no rows."""

import re
from collections.abc import Iterable

from realgap.notes import CATALOGUE, UNKNOWN, Note


def public_notes(notes: Iterable[Note]) -> tuple[Note, ...]:
    """Every note in the catalogue's words for others. Those that then read alike are given once."""
    return tuple(dict.fromkeys(Note(note.code, _public_words(note)) for note in notes))


def _public_words(note: Note) -> str:
    caveat = CATALOGUE.get(note.code, UNKNOWN)
    fit = caveat.kept and re.fullmatch(caveat.kept, note.message, re.DOTALL)
    return "".join(fit.groups()) if fit else caveat.public
