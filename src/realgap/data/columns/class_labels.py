"""Labels as one of several classes."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.categories import Categories
from realgap.data.columns.codes import as_number
from realgap.data.columns.column import Column
from realgap.data.columns.labels import MAY_BE_OUTCOMES, Labels, refuse_codes
from realgap.data.columns.spelling import BLANK, unknown_among
from realgap.errors import RealgapError
from realgap.limits import check_size
from realgap.notes import Note
from realgap.wording import count, listing

_FEW_VALUES = 20
"""So few may be classes however small the table."""
_IF_FREE_TEXT = "If the answers are free text, grade each row and pass the grades as --value."


def blank_classes(keys: Collection[str]) -> set[str]:
    """Those of a label's values that say that the class is not known. Beside other words, "None" is a class."""
    unknown = unknown_among(keys) | {"none"} & set(keys)
    are_numbers = all(as_number(each) is not None for each in set(keys) - unknown)
    return unknown if are_numbers else unknown - MAY_BE_OUTCOMES


def to_class_labels(column: Column, values: Categories, predicted: Collection[str] = ()) -> Labels:
    """Each row's index into the classes that occur. A word for unknown is a class only if it is `predicted` too."""
    doubtful = blank_classes(values.keys)
    kept = doubtful & set(predicted) - {BLANK}
    known = [each for each in values.keys if each in kept or each not in doubtful]
    refuse_codes(column, values, known, spared=predicted)
    check_size(f'Column "{column.name}"', "classes", len(known), _IF_FREE_TEXT)
    spelled, places = dict(zip(values.keys, values.names, strict=True)), {each: at for at, each in enumerate(known)}
    indexes: NDArray[Any] = np.array([places.get(each, -1) for each in values.keys], index_type(len(known))).take(
        values.codes
    )
    blank = indexes < 0
    indexes[blank] = 0
    labels = Labels(indexes, blank, outcome="multiclass", names={each: spelled[each] for each in known})
    return replace(labels, notes=_about_classes(column, values, known, [spelled[each] for each in sorted(kept)]))


def is_free_text(column: Column) -> bool:
    """Whether most of its rows have a value of their own."""
    return len(column.distinct[0]) - 1 > max(_FEW_VALUES, len(column) / 2)


def refuse_free_text(column: Column) -> None:
    """Refuse a column of too many values to be classes, before each of them is looked at."""
    values = len(column.distinct[0]) - 1
    if is_free_text(column):
        raise RealgapError(
            f'Column "{column.name}" has {values:,} different values in {count(len(column), "row")}, too many to be '
            f"classes. If they are amounts, add --outcome continuous. {_IF_FREE_TEXT}"
        )
    check_size(f'Column "{column.name}"', "classes", values // _FEW_VALUES, _IF_FREE_TEXT)


def index_type(classes: int) -> type[np.int8] | type[np.int16]:
    """The smallest type that numbers so many classes."""
    return np.int8 if classes <= np.iinfo(np.int8).max else np.int16


def _about_classes(column: Column, values: Categories, known: list[str], unknown_words: list[str]) -> tuple[Note, ...]:
    notes = []
    if unknown_words:
        message = (
            f'In "{column.name}", read as a class because it is predicted too: {listing(unknown_words, 5)}. If it '
            "means that the class is not known, pass it as --missing."
        )
        notes.append(Note("unknown-is-a-class", message))
    once = {each for each, size in values.sizes_of(set(known)).items() if size == 1}
    if 0 < len(once) <= len(known) / 2:
        message = (
            f'In "{column.name}", the value in {column.locate(values.rows_with(once))} occurs only once, and counts as '
            "a class of its own. If it is a slip, correct it."
        )
        notes.append(Note("lone-classes", message))
    return tuple(notes)
