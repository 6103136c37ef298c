"""Labels and predictions as yes or no."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from realgap.data.categories import Categories, to_categories
from realgap.data.column import Column
from realgap.data.numbers import Floats, is_typed_number, to_numbers
from realgap.data.spelling import BLANK, NOT_AVAILABLE, key, spell
from realgap.errors import RealgapError, did_you_mean
from realgap.notes import Note
from realgap.wording import count, listing

_PAIRS = (("1", "0"), ("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"))
TRUTH = {word: word == pair[0] for pair in _PAIRS for word in pair}
"""The words that need no --positive."""

_MOST_VALUES_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Labels:
    """What happened to each row."""

    positive: NDArray[np.bool_]
    blank: NDArray[np.bool_]
    meanings: Mapping[str, bool]
    """For each key that a prediction may have, whether it is a positive one."""
    notes: tuple[Note, ...] = ()


def to_labels(column: Column, positive: object = None) -> Labels:
    """Read 0/1, true/false and the like, or the value `positive` against all others."""
    if positive is None and is_typed_number(column.values) and is_zero_one(numbers := to_numbers(column)):
        return Labels(numbers == 1, np.isnan(numbers), TRUTH)
    values = to_categories(column)
    # "None" may well be an outcome, as in None / Mild / Severe.
    blanks = {BLANK, *NOT_AVAILABLE} - (set() if positive is None else {"none", key(positive)})
    known = [each for each in values.keys if each not in blanks]
    if positive is None:
        if unknown := set(known) - set(TRUTH):
            raise RealgapError(
                f'Column "{column.name}" is not 0/1, true/false or yes/no.{_contents(values)}'
                f"{_strays(column, values, unknown)} To count one value as positive and all others as negative, "
                "name it with --positive."
            )
        meanings = TRUTH
    elif key(positive) in known:
        meanings = _meanings(known, key(positive))
    else:
        raise RealgapError(
            f'--positive "{spell(positive)}" never occurs in column "{column.name}".'
            f"{did_you_mean(spell(positive), _repeated(values))}{_contents(values)}"
        )
    is_positive = values.rows_with({each for each in known if meanings[each]})
    blank = values.rows_with(blanks)
    names = [name for each, name in zip(values.keys, values.names, strict=True) if meanings.get(each)]
    if not names or (set(known) <= {"0", "1"} and meanings == TRUTH):
        return Labels(is_positive, blank, meanings)
    positives, rows = int(is_positive.sum()), int((~blank).sum())
    message = f'Positive label: {listing(names)} in "{column.name}" ({positives:,} of {count(rows, "row")}).'
    if positives == rows and blank.any():
        message += " All the other rows are blank: if that means no, fill them in."
    if positive is not None:
        message += _strays(column, values, set(known) - {key(positive)})
    return Labels(is_positive, blank, meanings, (Note("positive-label", message),))


def to_decisions(column: Column, meanings: Mapping[str, bool]) -> Floats:
    """Predictions, in the label's words, as 1, 0 or NaN for a blank."""
    values = to_categories(column)
    if unknown := set(values.keys) - {BLANK, *NOT_AVAILABLE, *meanings}:
        raise RealgapError(
            f'Column "{column.name}" must hold 0/1 or the same values as the label, but '
            f"{column.locate(values.rows_with(unknown))} does not. If it holds scores, pass it as --score, "
            "with a --threshold."
        )
    return np.array([meanings.get(each, np.nan) for each in values.keys], np.float32).take(values.codes)


def is_zero_one(numbers: Floats) -> bool:
    """Whether every number is 0, 1 or blank."""
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())


def _meanings(known: list[str], positive: str) -> dict[str, bool]:
    """The label's own values, and each pair such as 0/1 that does not contradict them."""
    meanings = {each: each == positive for each in known}
    inverted = set(known) <= set(TRUTH) and not TRUTH[positive]
    for yes, no in _PAIRS:
        pair = {yes: not inverted, no: inverted}
        if all(meanings.get(word, meaning) == meaning for word, meaning in pair.items()):
            meanings |= pair
    return meanings


def _repeated(values: Categories) -> list[str]:
    """The values that are safe to show: categories, as opposed to someone's name or free text."""
    if len(values.keys) > _MOST_VALUES_SHOWN:
        return []
    return [name for name, size in zip(values.names, values.sizes, strict=True) if size > 1]


def _strays(column: Column, values: Categories, suspects: set[str]) -> str:
    """A sentence that points at the suspect values that occur only once, if most values repeat."""
    once = {each for each, size in zip(values.keys, values.sizes, strict=True) if size == 1} & suspects
    if not 0 < len(once) <= len(_repeated(values)) or len(values.keys) <= 2:
        return ""
    return (
        f" The value in {column.locate(values.rows_with(once))} occurs only once: correct it or, if the row "
        "holds totals or units, remove it."
    )


def _contents(values: Categories) -> str:
    shown = _repeated(values)
    examples = f"{':' if len(shown) == len(values.keys) else ', among them'} {listing(shown)}"
    return f" It has {count(len(values.keys), 'value')}{examples if shown else ''}."
