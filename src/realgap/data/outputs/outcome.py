"""What kind of outcome a label is: taken from the table where that is certain, and asked for where it is not.

Whatever is not plainly classes or an amount, and is not worth a question, is left to the reader of a yes or no, whose
errors name the cell at fault.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from realgap.data.arguments.inputs import Inputs
from realgap.data.arguments.shapes import ClassArrays
from realgap.data.columns.amounts import to_amount_labels
from realgap.data.columns.categories import Categories, to_categories
from realgap.data.columns.class_labels import blank_classes, refuse_free_text, to_class_labels
from realgap.data.columns.codes import as_number, class_codes
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels, as_truths, blank_keys
from realgap.data.columns.numbers import Floats, is_typed_number, is_zero_one, to_numbers
from realgap.data.columns.spelling import BLANK, TRUTH
from realgap.data.outputs.class_columns import are_classes
from realgap.data.outputs.class_names import classes_named
from realgap.data.outputs.classes import Sample, sampled_rows
from realgap.data.outputs.preview import Preview
from realgap.data.predictions import Outcome
from realgap.errors import RealgapError
from realgap.limits import MOST
from realgap.notes import Note

OF_A_LABEL: tuple[Outcome, ...] = ("binary", "multiclass", "continuous")
_FEW_VALUES = 20
"""More numbers than this, with misses that are near, are no codes of classes."""
_RARE, _SELDOM, _SEVERAL = 0.1, 0.2, 10
_FIRST_LOOK = 1_000
_WIDER = 2
"""A forecast on the label's scale is at most so many times as spread out."""
_NEAR = 0.5
"""The correlation of label and prediction among the misses, from which those are near ones."""
_WAYS = {
    "continuous": "If it is an amount and the model forecasts that, add --outcome continuous.",
    "multiclass": "If its values are classes, add --outcome multiclass.",
}


def read_labels(inputs: Inputs, outcome: Outcome | None = None, hint: Outcome | None = None) -> Labels:
    """The label as whichever kind it is, where no predictions help to tell.

    A `hint`, such as that the model is a regressor, says what the label is unless it is a yes or no.
    """
    return Target(inputs).read(outcome, OF_A_LABEL if hint is None else ("binary", hint))


@dataclass(frozen=True, eq=False)
class Target:
    """The label's column, beside whatever the model says of it."""

    inputs: Inputs

    def read(self, outcome: Outcome | None = None, fitting: Collection[str] = OF_A_LABEL) -> Labels:
        """The labels as this kind of outcome, or else as the one that they are, of those `fitting` what is asked."""
        self._check_options(outcome)
        if (kind := outcome or self._infer([each for each in OF_A_LABEL if each in fitting])) == "binary":
            return self.inputs.labels(takes_outcome=True)
        if kind == "continuous":
            labels, words = to_amount_labels(self._column, self._numbers), "a number to forecast"
        else:
            refuse_free_text(self._column)
            labels, words = self._classes, f"{len(self._classes.names):,} classes"
            if len(labels.names) < 2:
                raise RealgapError(f'Column "{self._column.name}" has fewer than two classes. Check the column.')
        message = f'"{self._column.name}" was read as {words}. --outcome says otherwise.'
        return labels if outcome else replace(labels, notes=(Note("outcome", message), *labels.notes))

    @cached_property
    def previews(self) -> dict[str, Preview]:
        rows = len(self.inputs.groups[0])
        return {role: Preview(source, rows, self.inputs.missing) for role, source in self.inputs.outputs.items()}

    @property
    def _column(self) -> Column:
        return self.inputs.roles["label"]

    @cached_property
    def _binary_option(self) -> str | None:
        """An option that was given, and that only a yes or no can have."""
        given = {
            "--positive": self.inputs.positive is not None,
            "--blank-is-negative": self.inputs.blank_is_negative,
            "--time": "time" in self.inputs.roles,
        }
        return next(filter(given.get, given), None)

    def _check_options(self, outcome: Outcome | None) -> None:
        if outcome not in (None, "binary") and "label" not in self.inputs.roles:
            raise RealgapError(f"--outcome {outcome} needs a --label: the truth that is predicted.")
        if outcome not in (None, "binary") and self._binary_option:
            raise RealgapError(f"{self._binary_option} is for a yes or no, not for --outcome {outcome}. Omit one.")

    def _infer(self, fitting: list[Outcome]) -> Outcome:
        if "label" not in self.inputs.roles or self._binary_option or fitting in ([], ["binary"]):
            return "binary"
        if len(fitting) == 1:
            return fitting[0]
        if self._column.values.dtype.is_temporal() or self._is_yes_or_no():
            return "binary" if "binary" in fitting else fitting[0]
        kind = self._of_words() if self._numbers is None else self._of_numbers(fitting)
        return kind if kind in fitting else fitting[0]

    def _is_yes_or_no(self) -> bool:
        """Whether the label says yes or no, but for blanks and codes."""
        if is_typed_number(self._column.values) and self._numbers is not None:
            if len(self._seen) > _FEW_VALUES or np.isin(self._seen, (2, 3, 4, 5)).any():
                return False
            if np.isin(self._seen, (0, 1)).all() and is_zero_one(self._numbers):
                return True
        if len(self._column.distinct[0]) > _FEW_VALUES * _SEVERAL:
            return False
        if as_truths(keys := set(self._values.keys) - blank_keys(self._values.keys)) is not None:
            return True
        keys -= set(class_codes(keys))
        return {TRUTH.get(each) for each in keys} == {True, False}

    def _of_words(self) -> Outcome:
        """Several classes, if the model predicts such and it is not just a yes or no with a stray word."""
        if len(self._column.distinct[0]) - 1 > max(_FEW_VALUES, len(self._column) / 2):
            return "binary"
        refuse_free_text(self._column)
        sizes = self._values.sizes_of(keys := set(self._classes.names))
        borne_out = {each for each in keys if sizes[each] > 1 or each in self._predicted}
        if {True, False} <= (meanings := {TRUTH.get(each, each) for each in borne_out}) and len(meanings) == 3:
            borne_out &= {*TRUTH, *self._predicted}
        if len({TRUTH.get(each, each) for each in borne_out}) < 3:
            return "binary"
        return "multiclass" if not self.previews or self._has_class_columns or self._has_answers else "binary"

    def _of_numbers(self, fitting: list[Outcome]) -> Outcome:
        are_whole, are_few = not (self._seen % 1).any(), len(self._seen) <= _FEW_VALUES
        may_be_classes = are_few or (are_whole and len(self._seen) <= min(MOST["classes"], len(self._column) / 2))
        if may_be_classes and self._has_class_columns:
            return "multiclass"
        if len(self._seen) < 3:
            return "binary"
        if "continuous" not in fitting:
            return "multiclass" if may_be_classes and (self._has_answers or not self.previews) else "binary"
        if "multiclass" not in fitting and not self.previews:
            return "continuous"
        if not are_whole and self._seen[0] >= 0 and self._seen[-1] <= 1:
            raise self._in_doubt("lies between 0 and 1, as a share or a probability does", ["continuous"])
        if not self.previews:
            counts_up = are_whole and self._seen[0] in (0, 1) and len(self._seen) > (1 - _RARE) * self._seen[-1]
            if may_be_classes and are_whole and (are_few or counts_up):
                raise self._in_doubt(f"has {len(self._seen):,} whole numbers, which may be codes or amounts", fitting)
            return "continuous"
        return self._beside_forecasts(fitting, are_whole=are_whole, may_be_classes=may_be_classes)

    def _beside_forecasts(self, fitting: list[Outcome], *, are_whole: bool, may_be_classes: bool) -> Outcome:
        preview = [*self.previews.values()][-1]
        truth, forecasts = self._pairs(preview)
        ways = fitting if may_be_classes else ["continuous"]
        if not len(forecasts):
            raise self._in_doubt("has no numbers beside it to show what is predicted", ways)
        if forecasts.min() >= 0 and forecasts.max() <= 1 and (are_whole or np.mean(abs(truth - 0.5) > 0.5) > 0.5):
            raise self._in_doubt("is no yes or no, while the model gives a risk or a flag from 0 to 1", ways)
        are_codes = not (forecasts % 1).any() if are_whole else np.isin(forecasts, self._seen).all()
        if may_be_classes and are_codes and (len(self._seen) <= _FEW_VALUES or not _miss_nearly(truth, forecasts)):
            raise self._in_doubt("and its predictions could be either amounts or the codes of classes", ways)
        if not _on_one_scale(truth, forecasts, plainly=may_be_classes and are_whole):
            raise self._in_doubt("is not plainly on the scale of what the model gives", ways)
        return "continuous"

    def _in_doubt(self, why: str, kinds: Collection[str]) -> RealgapError:
        ways = [way for kind, way in _WAYS.items() if kind in kinds]
        if "binary" in kinds and len(self._seen) <= _FEW_VALUES and not (self._seen % 1).any():
            ways.append("If one value is to be told from the rest, name it with --positive.")
        else:
            ways.append("Add a column of 0 and 1 to audit a yes or no, such as being above a cut-off.")
        return RealgapError(f'Column "{self._column.name}" {why}. {" ".join(ways)}')

    def _pairs(self, preview: Preview) -> tuple[Sample, Sample]:
        """Some rows' labels and first forecasts, where they have both."""
        if preview.numbers is None or self._numbers is None:
            return np.empty(0), np.empty(0)
        truth = self._numbers[preview.rows].astype(np.float64)
        both = np.isfinite(truth) & np.isfinite(preview.numbers)
        return truth[both], preview.numbers[both]

    @cached_property
    def _numbers(self) -> Floats | None:
        """The label as numbers. If it is plainly of amounts, a cell that is no number is an error."""
        try:
            if not is_typed_number(self._column.values):
                to_numbers(replace(self._column, values=self._column.values.head(_FIRST_LOOK)))  # words fail at once
            return to_numbers(self._column)
        except RealgapError:
            distinct = self._column.distinct[0].str.replace(",", ".").cast(float, strict=False)
            are_amounts = distinct.count() > max(_FEW_VALUES, (1 - _RARE) * len(distinct))
        return to_numbers(self._column) if are_amounts else None

    @cached_property
    def _seen(self) -> Sample:
        """The different numbers that the label has. Unless those are few, only a sample's."""
        assert self._numbers is not None
        some = self._numbers[sampled_rows(1, len(self._numbers))]
        if len(seen := np.unique(some[np.isfinite(some)])) < 3:
            seen = np.unique(self._numbers[np.isfinite(self._numbers)])
        return seen.astype(np.float64)

    @cached_property
    def _values(self) -> Categories:
        return to_categories(self._column)

    @cached_property
    def _classes(self) -> Labels:
        doubtful = {*blank_classes(self._values.keys), *class_codes(self._values.keys)} - {BLANK}
        return to_class_labels(self._column, self._values, set(filter(self._is_predicted, doubtful)))

    @cached_property
    def _predicted(self) -> set[str]:
        """The label's values that the model answers with, or has a column for."""
        found: set[str] = set()
        for preview in self.previews.values():
            found |= classes_named(preview.names, self._values.keys) if len(preview.names) > 1 else set()
            if preview.numbers is None or not (preview.numbers % 1 > 0).any():
                found |= set(preview.words.keys) & set(self._values.keys)
        return found - {BLANK}

    def _is_predicted(self, key: str) -> bool:
        """Whether a word such as "NA" is predicted as a class is, and is not just how both columns write a blank."""
        if key not in self._predicted or not key[-1].isalnum() or key[0] in "#\\":
            return False
        for preview in self.previews.values():
            if preview.block is None or not (preview.block[0] % 1).any():
                true = self._values.codes[preview.rows] == self._values.keys.index(key)
                said = preview.words.rows_with({key})
                unrelated = true.mean() < _RARE and (true & said).sum() < _SELDOM * true.sum()
                same_rows = (true == said).all() and (true.sum() >= _SEVERAL or true.mean() < _RARE)
                if said.any() and (unrelated or (same_rows and self._errs(preview))):
                    return False
        return True

    def _errs(self, preview: Preview) -> bool:
        places = {each: place for place, each in enumerate(self._values.keys)}
        said = np.array([places.get(each, -1) for each in preview.words.keys])[preview.words.codes]
        return bool((said != self._values.codes[preview.rows]).any())

    @cached_property
    def _has_class_columns(self) -> bool:
        for preview in self.previews.values():
            if isinstance(preview.source, ClassArrays) or preview.are_shares:
                return True
            if preview.block is not None:
                with suppress(RealgapError):
                    if are_classes(preview.names, *preview.block, self._classes):
                        return True
        return False

    @cached_property
    def _has_answers(self) -> bool:
        """Whether the model answers with the label's values, or else with a code for each, which its reader refuses."""
        preview = [*self.previews.values()][-1] if self.previews else None
        if preview is None or (preview.numbers is not None and len(np.unique(preview.numbers)) > MOST["classes"]):
            return False
        sizes = preview.words.sizes_of(set(preview.words.keys) - {BLANK})
        known, are_flags = self._values.keys, as_truths(sizes) is not None
        if are_flags and (not set(sizes) <= set(known) or "1" in sizes):
            return False
        numbers = [as_number(each) for each in sizes]
        are_codes = all(each is not None and each % 1 == 0 for each in numbers) and len(sizes) <= len(known)
        among = sum(size for each, size in sizes.items() if each in known)
        return 2 * among >= sum(sizes.values()) or (are_codes and "prediction" in self.previews)


def _miss_nearly(truth: Sample, forecasts: Sample) -> bool:
    """Whether most whole numbers are missed, and by little, as ages are and classes are not."""
    missed = truth != forecasts
    if missed.mean() < 0.5 or not (np.ptp(truth[missed]) and np.ptp(forecasts[missed])):
        return False
    return bool(np.corrcoef(truth[missed], forecasts[missed])[0, 1] > _NEAR)


def _on_one_scale(truth: Sample, forecasts: Sample, *, plainly: bool) -> bool:
    """Whether forecasts could be in the label's unit or, if that is to be shown `plainly`, are centred on it too.

    Quantiles decide, so that a stray code is left for the reader of amounts to point out.
    """
    (low, middle, high), (first, centre, last) = (np.quantile(each, [0.05, 0.5, 0.95]) for each in (truth, forecasts))
    span = high - low or np.ptp(truth)
    if plainly:
        return bool(abs(centre - middle) <= span / 3 and last - first <= _WIDER * span and first >= low - span / 2)
    return bool(last >= low and first <= truth.max() and last - first <= _SEVERAL * span)
