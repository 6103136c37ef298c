"""Predictions as 1 for flagged and 0 for not. What a value means depends on the label's and on the other values."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from realgap.data.columns.categories import Categories, to_categories
from realgap.data.columns.codes import as_number, class_codes, code_advice
from realgap.data.columns.column import Column
from realgap.data.columns.labels import ZERO_ONE, Labels, as_truths, blank_keys, blanks_as_noes, check_declared
from realgap.data.columns.numbers import Floats, is_typed_number, is_zero_one, to_numbers
from realgap.data.columns.spelling import BLANK, TICKS, TRUTH, bare_key, is_unknown
from realgap.data.outputs.classes import positive_class
from realgap.data.outputs.scores import Scores, SeedSource, read_matrix
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import listing

_MOST_VALUES = 10_000
"""A column with more holds scores, and is refused before each of them is looked at."""
_AS_SCORES = "If it holds scores, pass it as --score, with a --threshold."


def to_decisions(source: SeedSource, labels: Labels, missing: frozenset[str], *, blank_is_negative: bool) -> Scores:
    """Predictions as 1, 0 or NaN for a blank."""
    words = _Words(labels.classes, set(map(bare_key, missing)) - {BLANK})
    coded = read_matrix(source, len(labels.blank), words.encode, words.count_if_zero_one)
    declared = words.declared & set(words.sizes)
    blanks = declared | blank_keys(set(words.sizes) - declared) - set(labels.classes)
    known = set(words.sizes) - blanks
    if known == set(ZERO_ONE) and (one_hot := positive_class(coded, labels, decisions=True)):
        return _decoded(one_hot, words, ZERO_ONE)

    name = coded.seeds[0]
    check_declared(name, declared, known)
    meanings, notes = _meanings(name, known, labels.classes)
    sizes, answers = {each: size for each, size in words.sizes.items() if each not in declared}, set(meanings.values())
    is_asked = blank_is_negative and (answers == {True} or not labels.classes)  # otherwise it is meant for the label
    noes, remarks = blanks_as_noes(name, sizes, blanks, answers, asked=is_asked)
    return replace(_decoded(coded, words, meanings | dict.fromkeys(noes, False)), notes=(*notes, *remarks))


class _Words:
    """Numbers and counts the values as they are read, so that their meaning can wait until all are known."""

    def __init__(self, classes: Mapping[str, bool], declared: set[str]) -> None:
        self.codes = {"0": 0.0, "1": 1.0, BLANK: np.nan}
        self.sizes: Counter[str] = Counter()
        self.declared = declared
        self._classes = classes
        self._allowed = {*classes, *declared, *TRUTH, *TICKS, "-1", "none"}

    def count_if_zero_one(self, matrix: Floats) -> bool:
        """Whether these numbers are their own codes, in which case they are counted."""
        if not all(map(is_zero_one, matrix)):
            return False
        for numbers in matrix:
            zeros, ones = int(np.count_nonzero(numbers == 0)), int(np.count_nonzero(numbers == 1))
            self.sizes += Counter({"0": zeros, "1": ones, BLANK: len(numbers) - zeros - ones})
        return True

    def encode(self, column: Column) -> Floats:
        """Each cell's code."""
        if is_typed_number(column.values) and self.count_if_zero_one((numbers := to_numbers(column))[None]):
            return numbers
        if len(column.distinct[0]) > _MOST_VALUES:
            raise RealgapError(f'Column "{column.name}" has too many different values for decisions. {_AS_SCORES}')
        values = to_categories(column)
        if others := {each for each in values.keys if each not in self._allowed and not is_unknown(each)}:
            raise self._not_decisions(column, values, others)
        self.sizes.update(values.sizes_of(values.keys))
        codes = [self.codes.setdefault(each, len(self.codes) - 1) for each in values.keys]
        return np.array(codes, np.float32).take(values.codes)

    def _not_decisions(self, column: Column, values: Categories, others: set[str]) -> RealgapError:
        blanks = "any word for a blank as --missing"
        if others <= set(codes := class_codes(values.keys)):
            fix = code_advice(next(each for each in codes if each in others))
        elif all(as_number(each) is not None for each in others):
            fix = f"{_AS_SCORES} If it holds classes, write them as the label does."
        elif self._classes:
            fix = f"Write each prediction as the label would, or as yes or no, and pass {blanks}."
        else:
            fix = f"Pass {blanks}, and name the value that means selected with --positive."
        expected = "0/1 or the same values as the label" if self._classes else "0/1 or yes/no"
        where = column.locate(values.rows_with(others))
        return RealgapError(f'Column "{column.name}" must hold {expected}, but {where} does not. {fix}')


def _meanings(name: str, known: Collection[str], classes: Mapping[str, bool]) -> tuple[dict[str, bool], list[Note]]:
    """Whether each value flags its row: in the label's words, or as a yes or no."""
    as_classes = {each: classes[each] for each in known} if set(known) <= set(classes) else None
    as_flags, label_truths = as_truths(known), as_truths(classes)
    if label_truths is not None and as_flags is not None:
        if label_truths == classes:
            return as_flags, []
        if as_classes is None and "-1" in classes:  # outliers are -1 to some libraries, and 1 to others
            raise _ambiguous(name, known, classes)
        return {each: not flagged for each, flagged in as_flags.items()}, []
    if as_classes is not None:
        if as_flags not in (None, as_classes):
            raise _ambiguous(name, known, classes)
        return as_classes, []
    if as_flags is not None:
        note = f'"{name}" is not coded as the label is. A 1 in it was read as {_positives(classes)}.'
        return as_flags, [Note("one-means-flagged", note)] if "1" in as_flags and "1" in classes else []
    if not set(classes) & set(TRUTH) and set(known) <= {*classes, *TRUTH}:
        return {each: (TRUTH | dict(classes))[each] for each in known}, []
    if "-1" in known and "-1" not in classes:
        raise RealgapError(f'"{name}" has -1 beside its other predictions. {code_advice("-1")} {_AS_SCORES}')
    raise RealgapError(
        f'"{name}" has {listing(sorted(known), 10)}, which are neither a yes and a no nor the same values as the '
        f"label. Write each prediction as the label would. {_AS_SCORES}"
    )


def _ambiguous(name: str, known: Collection[str], classes: Mapping[str, bool]) -> RealgapError:
    positive = _positives(classes)
    if "-1" in classes and len(classes) == 2:
        fix = "Write them as the label does."
    else:
        fix = f"Write yes where {positive} is predicted, and no elsewhere."
    return RealgapError(
        f'"{name}" has only {listing(sorted(known))}. That could be the predicted class, or say whether {positive} is '
        f"predicted. {fix}"
    )


def _positives(classes: Mapping[str, bool]) -> str:
    return listing([each for each, is_positive in classes.items() if is_positive])


def _decoded(coded: Scores, words: _Words, meanings: Mapping[str, bool]) -> Scores:
    """Each code's meaning, with NaN for those that have none."""
    if set(words.sizes) - {BLANK} == set(meanings) and meanings.items() <= ZERO_ONE.items():
        return coded
    # The blank's code is NaN, which stands in the last place.
    in_order = [*(each for each in words.codes if each != BLANK), BLANK]
    table = np.array([meanings.get(each, np.nan) for each in in_order], np.float32)
    matrix = coded.matrix if coded.ours else np.empty(coded.matrix.shape, np.float32)
    for target, codes in zip(matrix, coded.matrix, strict=True):
        target[:] = table.take(np.nan_to_num(codes, nan=-1).astype(np.intp))
    return replace(coded, matrix=matrix, ours=True)
