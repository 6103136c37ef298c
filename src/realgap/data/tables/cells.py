"""What a cell of text holds, as far as it takes to tell a row of data from other rows."""

import re
from bisect import bisect_left
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.numbers import is_typed_number
from realgap.data.columns.spelling import NOT_AVAILABLE

PADDING = ' \t\r\n\xa0\ufeff"\0\x1a'
"""Among them are the NUL and the Ctrl-Z with which some programs end a file."""
_BLANKS = frozenset({"", "nan", *NOT_AVAILABLE})
_LARGEST = 1e100
"""Sums of such numbers do not overflow."""
_WHOLE = r"[+-]?\d+([.,]0*)?"
_NUMBER = r"[+\-−($€£\s]*[.,]?\d[\d\s.,']*([eE][+-]?\d+)?[\s%)$€£]*"
TOTAL = "(?i:total|totaal|gesamt|summe|итого|всего|合计|总计|合計|総計|합계)"
_SUMMARY = (
    rf"(grand|sub|overall)?[ -]?{TOTAL}(s|e|es|t)?|sums?|suma|somme|all|overall"
    r"|(overall |grand |weighted )?(average|avg|mean)|median|mittelwert|moyenne|promedio|平均|count|std|sd|min|max"
)
SUMMARY_WORD = rf"(?i)^\W*({_SUMMARY})\W*$"
"""A cell that heads a row of totals or other statistics, if it is no ordinary value."""
SUMMARY_PHRASE = rf"(?i)^\W*({_SUMMARY})\b.{{0,40}}$|^.{{0,60}}\b({_SUMMARY})\W*$"
"""The same with more words, as in "Total (n = 240)" and "Asian Total"."""
REMARK = re.compile(r"\W*(#|\*|†|(foot)?notes?\b|sources?\b|\w[\w ]{0,30}: )", re.IGNORECASE)
"""How a comment or footnote starts."""


class Kind(IntEnum):
    """A column that holds one kind of number may also hold the kinds before it."""

    BLANK = 0
    WHOLE = 1
    FRACTION = 2
    WORD = 3


def bare(cells: pl.Expr) -> pl.Expr:
    """The cells without padding, and empty for null."""
    return cells.str.strip_chars(PADDING).fill_null("")


def kind_of(cell: str) -> Kind:
    text = cell.strip(PADDING)
    if text.lower() in _BLANKS:
        return Kind.BLANK
    return Kind.WHOLE if re.fullmatch(_WHOLE, text) else Kind.FRACTION if re.fullmatch(_NUMBER, text) else Kind.WORD


def is_number(cell: str) -> bool:
    return kind_of(cell) in (Kind.WHOLE, Kind.FRACTION)


def is_summary_phrase(cell: str) -> bool:
    return re.search(SUMMARY_PHRASE, cell.strip(PADDING)) is not None


class Cells:
    """One column, with each cell as a number, a word or neither."""

    def __init__(self, values: pl.Series, *, is_used: bool = True) -> None:
        self.values, self.is_used = values, is_used
        self.numbers = _as_numbers(values)
        self.is_number = np.isfinite(self.numbers)
        self.words = _as_words(values, self.is_number)
        self.is_word = self.words.is_not_null().to_numpy()
        self.is_blank = ~(self.is_word | self.is_number)
        self.holds_numbers = self.is_number.sum() >= max(1, self.is_word.sum())

    @cached_property
    def is_lone_word(self) -> NDArray[np.bool_]:
        return (self.words.is_not_null() & self.words.is_unique()).to_numpy()

    def fit(self, pattern: str) -> NDArray[np.bool_]:
        return self.words.str.contains(pattern).fill_null(False).to_numpy()


def _as_numbers(values: pl.Series) -> NDArray[np.float64]:
    """A rough reading, with NaN for what is no number. A comma marks thousands only before three digits."""
    if not is_typed_number(values):
        text = values.cast(pl.String)
        values = text.cast(pl.Float64, strict=False)
        if (unread := values.is_null() & text.str.contains(rf"^\s*{_NUMBER}$")).any():
            digits = text.filter(unread).str.replace_all(r"[\s'$€£]|,(\d{3}[.,])", "$1").str.replace(r"%$", "e-2")
            digits = digits.str.replace(r"^([1-9]\d{0,2}),(\d{3})$", "$1$2").str.replace(r"\.(\d{3},)", "$1")
            values = values.scatter(unread.arg_true(), digits.str.replace(",", ".").cast(pl.Float64, strict=False))
    return values.cast(pl.Float64).to_numpy().clip(-_LARGEST, _LARGEST)


def _as_words(values: pl.Series, is_number: NDArray[np.bool_]) -> pl.Series:
    """The cells that are neither numbers nor blanks, with null for the rest."""
    if is_typed_number(values) or is_number.all():
        return pl.Series(dtype=pl.String).extend_constant(None, len(values))
    text = values.cast(pl.String).str.strip_chars(PADDING)
    return text.set(text.str.to_lowercase().is_in(list(_BLANKS)) | pl.Series(is_number), None)


class Vocabulary:
    """A column's values, digits aside: "Pat 7" is akin to "Pat 12"."""

    def __init__(self, column: pl.Series) -> None:
        shapes = pl.select(bare(pl.lit(column.cast(pl.String))).str.replace_all(r"\d+", "0")).to_series()
        self._shapes = sorted(shapes.unique())

    def is_foreign(self, cell: str) -> bool:
        """Whether it is a word with which no value starts, so that it is not one that was cut short either."""
        shape = re.sub(r"\d+", "0", cell.strip(PADDING))
        nearest = bisect_left(self._shapes, shape)
        starts_one = nearest < len(self._shapes) and self._shapes[nearest].startswith(shape)
        return kind_of(cell) == Kind.WORD and not starts_one
