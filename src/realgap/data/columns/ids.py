"""Ids as codes, and columns that look like the id of a person."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import Column
from realgap.data.columns.numbers import to_numbers
from realgap.data.columns.spelling import BLANK, is_unknown, key
from realgap.errors import RealgapError

PERSON = "patient|subject|person|participant|household|user|member|customer"
_OTHER = "pat|pt|subj|hh|family|client|student|employee|applicant|individual|beneficiary|bene"
_CASE = "stay|icustay|hadm|admission|encounter|visit|row|case|record|sample|example"
_ID = "id|identifier|nbr|no|num|number|key|uuid"
_ID_LIKE = re.compile(
    rf"id|pid|mrn|seqn|serialno|uniquepid|usubjid|{PERSON}"
    rf"|(.*[\W_])?(mrn|({PERSON}|{_OTHER}|medical.?record)[\W_]?({_ID})|({_CASE})[\W_]?id)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\D*0+|-\d+|9{3,}|none|anon(ymous)?|test|tbd|redacted|masked|[x*#][-x*# ]*")
_MOST_PLACEHOLDERS = 4
_OUTSIZED = 2
"""A value that may be a real id is a placeholder if it has this many times the rows of any other."""
MANY_VALUES, FEW_ROWS = 50, 25
"""With fewer values than this and more rows to each, a column may hold sites or templates as well as people."""


def id_like(name: str) -> bool:
    """Whether a column's name suggests a person or household, as opposed to a code such as visit_type_id."""
    return _ID_LIKE.fullmatch(name.strip()) is not None


def plainly_id(name: str) -> bool:
    """Whether it can be nothing but an id. A bare "subject" or "household" may also be a category."""
    return id_like(name) and re.fullmatch(PERSON, name.strip(), re.IGNORECASE) is None


def says_independent(cluster: object) -> bool:
    """Whether `cluster` is the caller's word that no rows belong together."""
    return cluster is False or (isinstance(cluster, str) and cluster.strip().lower() == "none")


def to_id_codes(column: Column) -> NDArray[np.int64]:
    """Equal ids get equal codes, counted from 0 in sorted order. A blank gets -1."""
    if column.values.dtype.is_float():
        numbers = to_numbers(column)
        if (rounded := np.abs(numbers) > 2.0 ** (np.finfo(numbers.dtype).nmant + 1)).any():
            raise RealgapError(
                f'Column "{column.name}" stores its ids as floats, and the one in {column.locate(rounded)} '
                "is too long for a float to tell it from its neighbours. Load the ids as text or integers."
            )
    if column.values.dtype.is_numeric():
        return _ranks(_ids(column))
    spellings, places = column.distinct  # each spelling is tidied once
    return renumber(_ranks(_ids(replace(column, values=spellings)))[places])


def renumber(codes: NDArray[np.int64]) -> NDArray[np.int64]:
    """The codes in the same order, with no number unused. A -1 stays."""
    occurs = np.bincount(codes + 1) > 0
    occurs[0] = False
    return np.asarray((np.cumsum(occurs) - 1)[codes + 1])


def to_cluster_codes(column: Column) -> NDArray[np.int64]:
    """As `to_id_codes`, with -1 also for a placeholder such as 0 or "unknown", which would tie strangers together."""
    codes = to_id_codes(column)
    sizes = np.bincount(codes + 1)[1:]
    if len(sizes) < 2 or (len(sizes) < MANY_VALUES and np.median(sizes) > FEW_ROWS):
        return codes  # among a few sites, site 0 may well be the largest
    commonest = np.argpartition(-sizes, min(_MOST_PLACEHOLDERS, len(sizes) - 1))[: _MOST_PLACEHOLDERS + 1]
    spellings = {code: key(column.values[int((codes == code).argmax())]) for code in commonest if sizes[code] > 1}
    doubtful = [code for code, text in spellings.items() if is_unknown(text) or _PLACEHOLDER.fullmatch(text)]
    usual = np.delete(sizes, doubtful).max(initial=1)
    for code in doubtful:
        if is_unknown(spellings[code]) or sizes[code] > _OUTSIZED * usual:
            codes[codes == code] = -1
    return codes


def _ids(column: Column) -> pl.Series:
    """The ids with null for a blank. Text is never read as a float, and its case counts."""
    ids = column.values
    if ids.dtype.is_numeric() and not column.missing:
        return ids.fill_nan(None) if ids.dtype.is_float() else ids
    text = ids.cast(pl.String).str.strip_chars().str.replace(r"^(-?\d+)[.,]00?$", "$1")
    return text.set(text.str.to_lowercase().is_in([BLANK, "nan", "na", "#n/a", "null", *column.missing]), None)


def _ranks(ids: pl.Series) -> NDArray[np.int64]:
    if ids.dtype.is_signed_integer() and ids.dtype != pl.Int128 and len(ids) and not ids.has_nulls():
        numbers = ids.to_numpy().astype(np.int64, copy=False)
        if int(numbers.max()) - int(numbers.min()) < 4 * len(numbers):  # counting them is quicker than sorting
            return renumber(numbers - numbers.min())
    return ids.rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1
