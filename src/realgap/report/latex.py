"""Any text as LaTeX that compiles under every engine, with no package."""

import unicodedata
from functools import cache

_NAMED = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "|": "textbar", "<": "textless"}
_NAMED |= {">": "textgreater", '"': "textquotedblright", "…": "dots", "£": "pounds", "§": "S", "€": "texteuro"}
_NAMED |= {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i"}
_MATHS = {"≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "≈": r"\approx", "±": r"\pm", "×": r"\times", "−": "-"}
_MATHS |= {"°": r"^\circ", "²": "^2", "³": "^3", "µ": r"\mu", "μ": r"\mu", "α": r"\alpha", "β": r"\beta"}
_SPELLINGS = {
    **{mark: rf"\{name}{{}}" for mark, name in _NAMED.items()},
    **{mark: f"${maths}$" for mark, maths in _MATHS.items()},
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # which the line break before them would take as its own
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
}
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327"
_ACCENTS = dict(zip(_COMBINING, "`'^~=u.\"rHvdc", strict=True))


def escape(text: str) -> str:
    return "".join(map(_letter, text))


@cache
def _letter(letter: str) -> str:
    if letter in _SPELLINGS or letter.isascii():
        return _SPELLINGS.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    # XeLaTeX and LuaLaTeX take any letter. pdfLaTeX stops at one that it has no font for, so it gets the number.
    return rf"\ifdefined\Umathchar {letter}\else(U+{ord(letter):04X})\fi{{}}"
