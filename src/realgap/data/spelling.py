"""When two names or values are the same, and the order in which they are listed."""

import re
import unicodedata
from decimal import Decimal

from realgap.data.predictions import MISSING

BLANK = ""
"""The key of a cell that holds nothing."""

NOT_AVAILABLE = frozenset({"na", "n/a", "<na>", "null", "none", "#n/a", "#div/0!", "#num!", "#value!"})
"""Keys that stand for a blank among numbers. Among groups they are names like any other."""

_DECIMAL = re.compile(r"[+-]?\d+(\.\d+([eE][+-]?\d\d?)?|,00?)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_NUMBER = re.compile(r"(\d+(?:\.\d+)?|^-\d+(?:\.\d+)?)")


def tidy(text: str) -> str:
    """The text without stray spaces or control characters, and with its accents composed."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def fold(name: str) -> str:
    """What is left of a name once case and spacing are ignored."""
    return tidy(name).casefold()


def spell(value: object) -> str:
    """A value as it is shown. A whole number has no decimals, however many digits it has."""
    text = "" if value is None else tidy(str(value))
    if _DECIMAL.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if number == int(number):
            return str(int(number))
    return text


def key(value: object) -> str:
    """Values with equal keys are the same value."""
    folded = spell(value).casefold()
    return BLANK if folded in ("nan", MISSING) else folded


def natural_order(name: str) -> tuple[list[str | Decimal], str]:
    """A sort key that puts "seed_2" before "seed_10"."""
    parts = _NUMBER.split(name.casefold())
    return [Decimal(part) if place % 2 else part for place, part in enumerate(parts)], name
