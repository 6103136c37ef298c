"""The one exception that realgap raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class RealgapError(ValueError):
    """Bad input or usage. The message gives the cause and the fix, and never quotes a row."""


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the choice nearest to a mistyped name, or nothing if none is near."""
    spellings = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(name.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[nearest[0]]}"?' if nearest else ""
