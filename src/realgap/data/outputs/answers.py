"""Predicted classes. An answer that is no class of the label is wrong, and is never left out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.categories import to_categories
from realgap.data.columns.codes import as_number
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import Floats
from realgap.data.columns.spelling import BLANK, NO_VALUE, TRUTH, bare_key
from realgap.data.outputs.scores import Scores, SeedSource, read_matrix
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import listing

OTHER = "(other answers)"
"""The class of all the answers that may not be quoted."""
_MOST_KEPT, _LONGEST, _MOST_WORDS = 10, 24, 3
"""Only so many other answers keep their names, and only such short ones: the rest may be free text."""
_WIDEST_CODES = 100_000
_PLAIN_NUMBERS = (pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.Float32, pl.Float64)
_COMMON = 0.05
_AS_THE_LABEL = "Write each prediction as the label would."


def to_answers(
    source: SeedSource, rows: int, classes: Mapping[str, str], missing: frozenset[str]
) -> tuple[Scores, dict[str, str]]:
    """Each answer's index, or NaN for a blank, into the classes: those given by key, and then any others."""
    answers = _Answers(classes, set(map(bare_key, missing)))
    scores = read_matrix(source, rows, answers.encode)
    others = [each for each in answers.sizes if each not in classes]
    if not others:
        return scores, dict(classes)
    _refuse_other_coding(scores.seeds[0], answers, classes, others)
    quotable = [each for each in others if answers.repeats(each) and _is_short(answers.names[each])]
    kept = sorted(sorted(quotable, key=lambda each: -answers.sizes[each])[:_MOST_KEPT])
    names = {**classes, **{each: answers.names[each] for each in kept}}
    names |= {OTHER: OTHER} if len(kept) < len(others) else {}
    places = {each: place for place, each in enumerate(names)}
    table = np.array([*(places.get(each, len(names) - 1) for each in answers.codes), np.nan], np.float32)
    for codes in scores.matrix:
        codes[:] = table.take(np.nan_to_num(codes, nan=-1).astype(np.intp))
    return replace(scores, notes=tuple(_about_others(answers, classes, others, kept))), names


class _Answers:
    """Numbers and counts the answers as they are read, so that the others can be named once all are known."""

    def __init__(self, classes: Mapping[str, str], declared: set[str]) -> None:
        self.codes = {each: code for code, each in enumerate(classes)}
        self.names = dict(classes)
        self.sizes: Counter[str] = Counter()
        self._blanks = {BLANK, *declared, *(NO_VALUE - classes.keys())}
        self._repeated: set[str] = set()
        self._synonyms = _synonyms(classes)

    def repeats(self, key: str) -> bool:
        """Whether one seed gave this answer in several rows."""
        return key in self._repeated

    def encode(self, column: Column) -> Floats:
        if found := _count_whole_numbers(column):
            places, low, sizes = found
            table = np.empty(len(sizes), np.float32)
            for place in np.flatnonzero(sizes).tolist():
                table[place] = self._code(text := str(low + place), text, int(sizes[place]))
            return table.take(places)
        values = to_categories(column)
        codes = list(map(self._code, values.keys, values.names, values.sizes))
        return np.array(codes, np.float32).take(values.codes)

    def _code(self, key: str, name: str, size: int) -> float:
        if key in self._blanks:
            return np.nan
        key = self._synonyms.get(key, key)
        self.sizes[key] += size
        self.names.setdefault(key, name)
        if size > 1:
            self._repeated.add(key)
        return self.codes.setdefault(key, len(self.codes))


def _synonyms(classes: Mapping[str, str]) -> dict[str, str]:
    """Where the classes are a yes, a no and perhaps a word such as maybe: which of them true, y, 1 and so on mean."""
    ours = {TRUTH[each]: each for each in classes if each in TRUTH}
    others = [each for each in classes if each not in ours.values()]
    if len(ours) < 2 or any(len(each) == 1 or each in TRUTH or as_number(each) is not None for each in others):
        return {}
    return {word: ours[truth] for word, truth in TRUTH.items() if not others or as_number(word) is None}


def _count_whole_numbers(column: Column) -> tuple[NDArray[np.intp], int, NDArray[np.intp]] | None:
    """Each cell less the lowest, that lowest, and the count of each: far quicker than a look at their spellings."""
    if column.values.dtype not in _PLAIN_NUMBERS or column.values.has_nulls() or not len(column):
        return None
    numbers = column.values.to_numpy()
    low, high = float(numbers.min()), float(numbers.max())
    if not -_WIDEST_CODES < low <= high < _WIDEST_CODES:
        return None
    places = numbers.astype(np.intp, copy=False)
    if numbers.dtype.kind == "f" and (places != numbers).any():
        return None
    places = places - int(low) if low else places
    return places, int(low), np.bincount(places)


def _is_short(name: str) -> bool:
    return len(name) <= _LONGEST and len(name.split()) <= _MOST_WORDS


def _refuse_other_coding(name: str, answers: _Answers, classes: Mapping[str, str], others: list[str]) -> None:
    """Refuse predictions that name the classes in another way than the label: they would all count as wrong."""
    total, unused = answers.sizes.total(), [each for each in classes if each not in answers.sizes]
    numbers = {each: number for each in others if (number := as_number(each)) is not None}
    if 2 * sum(answers.sizes[each] for each, number in numbers.items() if number % 1) > total:
        raise RealgapError(
            f'"{name}" holds numbers that are no classes. Several classes need the predicted class as --prediction, '
            "or a column for each as --score. For the risk of one class, name it with --positive, and for a forecast "
            "of an amount add --outcome continuous."
        )
    if len(unused) == len(classes):
        codes = " They are numbers, and nothing says which class each stands for." * (len(numbers) == len(others))
        raise RealgapError(f'No prediction in "{name}" is a value of the label.{codes} {_AS_THE_LABEL}')
    ours = [number for each in classes if (number := as_number(each)) is not None]
    theirs = [number for each in answers.sizes if (number := as_number(each)) is not None and answers.repeats(each)]
    for shift, side in ((1, "lower"), (-1, "higher")) if len(ours) == len(classes) else ():
        if {number + shift for number in theirs} == set(ours):
            raise RealgapError(f'"{name}" seems to number the classes from one {side} than the label. {_AS_THE_LABEL}')


def _about_others(answers: _Answers, classes: Mapping[str, str], others: list[str], kept: list[str]) -> Iterator[Note]:
    wrong, total = sum(answers.sizes[each] for each in others), answers.sizes.total()
    message = f"Predictions that are no class of the label count as wrong: {wrong:,} of {total:,}."
    if kept:
        message += f" Among them: {listing([answers.names[each] for each in kept], 5)}."
    unused = [name for each, name in classes.items() if each not in answers.sizes]
    if unused and wrong >= _COMMON * total:
        message += f" Never predicted: {listing(unused, 5)}. If that is the same class, write it as the label does."
    yield Note("other-answers", f"{message} If one means that there is no prediction, pass it as --missing.")
