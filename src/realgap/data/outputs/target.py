"""The label's column beside what the model says of it: the facts by which the kind of outcome is told."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from realgap.data.arguments.inputs import Inputs
from realgap.data.arguments.shapes import ClassArrays
from realgap.data.columns.categories import Categories, to_categories
from realgap.data.columns.class_labels import blank_classes, to_class_labels
from realgap.data.columns.codes import as_number, class_codes
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels, as_truths, blank_keys
from realgap.data.columns.numbers import Floats, is_typed_number, is_zero_one, to_numbers
from realgap.data.columns.spelling import BLANK, TRUTH, bare_key
from realgap.data.outputs.class_columns import are_classes
from realgap.data.outputs.class_names import classes_named
from realgap.data.outputs.classes import Sample, sampled_rows
from realgap.data.outputs.preview import Preview
from realgap.errors import RealgapError
from realgap.limits import MOST

FEW_VALUES = 20
"""So few numbers may be the codes of classes, whatever else they look like."""
_FIRST_LOOK, _MOST_SPELLINGS = 1_000, 200
_MOSTLY, _RARE, _SELDOM, _SEVERAL = 0.9, 0.1, 0.2, 10


@dataclass(frozen=True, eq=False)
class Target:
    inputs: Inputs

    @property
    def column(self) -> Column:
        return self.inputs.roles["label"]

    @cached_property
    def previews(self) -> dict[str, Preview]:
        """Of the score and then the prediction, as far as they were given."""
        rows = len(self.inputs.groups[0])
        return {role: Preview(source, rows, self.inputs.missing) for role, source in self.inputs.outputs.items()}

    @cached_property
    def numbers(self) -> Floats | None:
        """The label as numbers. If it is plainly of amounts, a cell that is no number is an error."""
        with suppress(RealgapError):
            if not is_typed_number(self.column.values):  # words fail at once
                to_numbers(replace(self.column, values=self.column.values.head(_FIRST_LOOK), semicolons=False))
            return to_numbers(self.column)
        distinct = self.column.distinct[0].drop_nulls().str.replace_all(r"[,.\s]", "").cast(float, strict=False)
        are_amounts = distinct.count() > FEW_VALUES and distinct.count() > _MOSTLY * len(distinct)
        return to_numbers(self.column) if are_amounts else None

    @cached_property
    def seen(self) -> Sample:
        """The different numbers that the label has. Of a long column, only a sample's."""
        assert self.numbers is not None
        some = self.numbers[sampled_rows(1, len(self.numbers))]
        if len(seen := np.unique(some[np.isfinite(some)])) < 3:
            seen = np.unique(self.numbers[np.isfinite(self.numbers)])
        return seen.astype(np.float64)

    @cached_property
    def values(self) -> Categories:
        return to_categories(self.column)

    @cached_property
    def classes(self) -> Labels:
        doubtful = {*blank_classes(self.values.keys), *class_codes(self.values.keys)} - {BLANK}
        return to_class_labels(self.column, self.values, set(filter(self._is_a_class, doubtful)))

    @property
    def is_yes_or_no(self) -> bool:
        """Whether the label says yes or no, but for blanks and codes. The commonest ways cost next to nothing."""
        cells = self.column.values
        if is_typed_number(cells):
            if not cells.has_nulls() and is_zero_one(cells.to_numpy()):
                return True
            if len(self.seen) > FEW_VALUES or np.isin(self.seen, (2, 3, 4, 5)).any():
                return False
        if len(spellings := self.column.distinct[0]) > _MOST_SPELLINGS:
            return False
        if set(map(bare_key, spellings)) <= {*TRUTH, BLANK}:
            return True
        if as_truths(keys := set(self.values.keys) - blank_keys(self.values.keys)) is not None:
            return True
        codes = {each for each in class_codes(keys) if each != "-1" or not self._is_a_class(each)}
        return {TRUTH.get(each) for each in keys - codes} == {True, False}

    @cached_property
    def predicted(self) -> set[str]:
        """The label's values that the model answers with, or has a column for."""
        keys, found = set(self.values.keys) - {BLANK}, set[str]()
        for preview in self.previews.values():
            found |= classes_named(preview.names, keys)
            if len(preview.names) == len(keys) and preview.are_shares:
                found |= keys
            elif not preview.has_fractions:
                found |= keys & set(preview.words.keys)
        return found

    @cached_property
    def has_class_columns(self) -> bool:
        return any(map(self._are_class_columns, self.previews.values()))

    @cached_property
    def has_answers(self) -> bool:
        """Whether the model answers with the label's values, or else with a code for each, which its reader refuses."""
        *_, preview = self.previews.values()
        if preview.has_fractions and len(np.unique(preview.numbers)) > MOST["classes"]:  # type: ignore[arg-type]
            return False
        sizes, known = preview.words.sizes_of(set(preview.words.keys) - {BLANK}), set(self.values.keys)
        if sizes and as_truths(sizes) is not None and (not set(sizes) <= known or "1" in sizes):
            return False  # flags of one class
        numbers = [as_number(each) for each in sizes]
        are_codes = all(each is not None and each % 1 == 0 for each in numbers) and len(sizes) <= len(known)
        among = sum(size for each, size in sizes.items() if each in known)
        return 2 * among >= sum(sizes.values()) or (are_codes and "prediction" in self.previews)

    def _are_class_columns(self, preview: Preview) -> bool:
        if isinstance(preview.source, ClassArrays) or preview.are_shares:
            return True
        if self.numbers is None:
            return len(classes_named(preview.names, self.values.keys)) > 2 or self._favour_the_truth(preview)
        return self._favour_the_truth(preview)

    def _favour_the_truth(self, preview: Preview) -> bool:
        with suppress(RealgapError):  # a label that is no classes
            return preview.block is not None and are_classes(preview.names, *preview.block, self.classes)
        return False

    def _is_a_class(self, key: str) -> bool:
        """Whether a value such as "NA" or -1 is predicted as a class is, and is not how both columns write a blank."""
        if not key[-1].isalnum() or key[0] in "#\\" or key not in self.predicted:
            return False
        places = {each: place for place, each in enumerate(self.values.keys)}
        for preview in (each for each in self.previews.values() if not (each.has_fractions or each.are_shares)):
            truth = self.values.codes[preview.rows]
            answers = np.array([places.get(each, -1) for each in preview.words.keys])[preview.words.codes]
            true, said = truth == places[key], answers == places[key]
            is_rare = true.mean() < _RARE
            unrelated = is_rare and (true & said).sum() < _SELDOM * true.sum()
            same_rows = (true == said).all() and (is_rare or true.sum() >= _SEVERAL) and (truth != answers).any()
            if said.any() and (unrelated or same_rows):
                return False
        return True
