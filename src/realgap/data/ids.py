"""Ids as codes, and columns that look like the id of a person."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.column import Column
from realgap.data.numbers import to_numbers
from realgap.data.spelling import BLANK
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import count

_PERSON = "patient|subject|person|participant|household|user|member|customer"
_OTHER = "pat|pt|subj|hh|family|client|student|employee|applicant|individual|beneficiary|bene"
_CASE = "stay|icustay|hadm|admission|encounter|visit|row|case|record|sample|example"
_ID = "id|identifier|nbr|no|num|number|key|uuid"
_ID_LIKE = re.compile(
    rf"id|pid|mrn|seqn|serialno|uniquepid|usubjid|{_PERSON}"
    rf"|(.*[\W_])?(mrn|({_PERSON}|{_OTHER}|medical.?record)[\W_]?({_ID})|({_CASE})[\W_]?id)",
    re.IGNORECASE,
)


def id_like(name: str) -> bool:
    """Whether a column's name suggests a person or household, as opposed to a code such as visit_type_id."""
    return _ID_LIKE.fullmatch(name.strip()) is not None


def says_independent(cluster: object) -> bool:
    """Whether `cluster` is the caller's word that no rows belong together."""
    return cluster is False or (isinstance(cluster, str) and cluster.strip().lower() == "none")


def seed_like(name: str) -> bool:
    return re.fullmatch(r"((random|training|model)[\W_]?)?seed", name.strip(), re.IGNORECASE) is not None


def check_no_seeds(columns: Iterable[Column]) -> None:
    """Refuse a long table that was not declared: it would count each row once for every seed."""
    for column in (each for each in columns if seed_like(each.name)):
        sizes = column.values.unique_counts()
        if 1 < len(sizes) < len(column) and sizes.n_unique() == 1:
            raise RealgapError(
                f'"{column.name}" has {len(sizes):,} values with equally many rows, like a table with a line per '
                f"seed and row. Add --seed {column.name} and --row-id, or drop the column if the rows are distinct."
            )


def to_id_codes(column: Column) -> NDArray[np.int64]:
    """Equal ids get equal codes, counted from 0 in sorted order. A blank gets -1."""
    if column.values.dtype.is_float():
        numbers = to_numbers(column)
        if (rounded := np.abs(numbers) > 2.0 ** (np.finfo(numbers.dtype).nmant + 1)).any():
            raise RealgapError(
                f'Column "{column.name}" stores its ids as floats, and the one in {column.locate(rounded)} '
                "is too long for a float to tell it from its neighbours. Load the ids as text or integers."
            )
    if column.values.dtype == pl.String:  # each spelling is tidied once
        spellings = column.values.unique()
        ranks = column.values.replace_strict(spellings, _ids(replace(column, values=spellings)).rank("dense"))
    else:
        ranks = _ids(column).rank("dense")
    return ranks.fill_null(0).to_numpy().astype(np.int64) - 1


def to_clusters(column: Column) -> tuple[NDArray[np.int64], tuple[Note, ...]]:
    """Each row's cluster. A row with no id is a cluster of its own."""
    codes = to_id_codes(column)
    blank = np.flatnonzero(codes < 0)
    if not len(blank):
        return codes, ()
    codes[blank] = codes.max() + 1 + np.arange(len(blank))
    message = f'"{column.name}" is blank in {count(len(blank), "row")}. Each counts as a cluster of its own.'
    return codes, (Note("blank-clusters", message),)


def repeated_ids(columns: Iterable[Column]) -> tuple[Note, ...]:
    """A request for --cluster, if one of these columns of ids has repeats."""
    for column in (each for each in columns if id_like(each.name)):
        ids = _ids(column).drop_nulls()
        if 1 < (distinct := ids.n_unique()) < len(ids):
            message = (
                f'"{column.name}" looks like an id, and it repeats: {distinct:,} values in {len(ids):,} rows. '
                f"If those rows belong together, pass --cluster {column.name}, or the intervals may be "
                "too narrow."
            )
            return (Note("repeated-ids", message),)
    return ()


def _ids(column: Column) -> pl.Series:
    """The ids with null for a blank. Text is never read as a float, and its case counts."""
    ids = column.values
    if ids.dtype.is_numeric() and not column.missing:
        return ids.fill_nan(None) if ids.dtype.is_float() else ids
    text = ids.cast(pl.String).str.strip_chars().str.replace(r"^(-?\d+)[.,]00?$", "$1")
    return text.set(text.str.to_lowercase().is_in([BLANK, "nan", "na", "#n/a", "null", *column.missing]), None)
