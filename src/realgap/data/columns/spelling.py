"""When two names or values are the same, and the order in which they are listed."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal

from realgap.data.predictions import MISSING

BLANK = ""
"""The key of a cell that holds nothing."""

_YES, _NO = ("1", "+1", "true", "yes", "y", "t"), ("0", "false", "no", "n", "f")
TRUTH = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
"""The words for yes and no."""
TICKS = ("x", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")
"""Marks that mean yes in a column that holds nothing else."""

NO_VALUE = frozenset(
    {"na", "n/a", "n.a.", "n.a", "<na>", "null", "(null)", "[null]", "<null>", "\\n", "undefined", "(blank)"}
    | {".", "..", "...", "?", "??", "???", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"}
    | {"#n/a", "#div/0!", "#num!", "#value!", "#null!", "#ref!", "#name?"}
)
"""Keys that programs write for a blank."""

UNKNOWN = (
    NO_VALUE
    | {"unknown", "unk", "missing", "no data", "unspecified", "unreported", "unrecorded", "undisclosed"}
    | {f"not {done}" for done in ("known", "available", "applicable", "reported", "specified", "stated", "recorded")}
)
"""Keys that stand where a value is not known."""

NOT_AVAILABLE = UNKNOWN | {"none"}
"""Keys that stand for a blank among numbers. "None" is Python's blank, but elsewhere a group or an outcome."""

_NO_ANSWER = re.compile(
    r"((patient|pt|client|race|ethnicity|sex|gender|information|data) )?"
    r"(unknown|missing|unavailable|invalid|no (answer|response|information|matching concept)"
    r"|asked but (unknown|no answer)|unable to (obtain|answer|determine)"
    r"|(declined?|refused?|(prefer(s|red)?|cho+se|rather) not)( to)?( (say|answer|state|specify|disclose|respond))?"
    r"|(don['’]?t|do not) know"
    r"|not (known|available|reported|specified|stated|recorded|provided|given|collected|asked|answered|disclosed))"
    r"( (race|ethnicity|sex|gender))?"
)

_DECIMAL = re.compile(r"[+-]?\d+(\.\d+([eE][+-]?\d\d?)?|,00?)")
_QUOTED = re.compile(r"""[bu]?'(.*)'|[bu]?"(.*)"|‘(.*)’|“(.*)”""")
_STRAY_MARKS = re.compile(r'^"(?=[^"]+$)|(?<=[^\W\d])"$|(?<=[^\s.,;]) ?[.,;]$')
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


def bare_key(value: object) -> str:
    """The key of a class or a group, which stray quotes and a closing full stop or comma do not change.

    Every other mark counts: "<30" is not ">30", nor "A+" "A-".
    """
    text = key(value)
    while (bare := _without_stray_marks(text)) != text:
        text = key(bare)
    return text


def _without_stray_marks(text: str) -> str:
    if quoted := _QUOTED.fullmatch(text):
        return quoted.group(quoted.lastindex or 0)
    return _STRAY_MARKS.sub("", text)


def is_unknown(name: object) -> bool:
    """Whether a value only says that there is no answer, as "NA", "Declined" and "Unknown/Invalid" do.

    "None" and "Other" are answers. "Other/Unknown" is not.
    """
    if (whole := bare_key(name)) == BLANK or whole in UNKNOWN:
        return True
    if whole.startswith("information not provided"):  # HMDA's, which go on to list the ways of applying
        return True
    parts = {part.strip(" .()[]<>*") for part in re.split(r"[/,]| or | - ", whole.replace("_", " "))} - {"other"}
    return bool(parts) and all(part in UNKNOWN or _NO_ANSWER.fullmatch(part) for part in parts)


def unknown_among(keys: Collection[str]) -> set[str]:
    """Those of a column's values that say there is no answer. Beside "+", "-" is one."""
    return {each for each in keys if is_unknown(each) and not (each == "-" and "+" in keys)}


def natural_order(name: str) -> tuple[list[str | Decimal], str]:
    """A sort key that puts "seed_2" before "seed_10"."""
    parts = _NUMBER.split(name.casefold())
    return [Decimal(part) if place % 2 else part for place, part in enumerate(parts)], name
