"""What kind of outcome a label is: taken from the table where that is certain, and asked for where it is not.

Whatever is not plainly classes or an amount, and is not worth a question, is left to the reader of a yes or no, whose
errors name the cell at fault.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from realgap.data.arguments.inputs import Inputs
from realgap.data.columns.amounts import to_amount_labels
from realgap.data.columns.class_labels import is_free_text, refuse_free_text
from realgap.data.columns.codes import as_number
from realgap.data.columns.labels import Labels, repeated
from realgap.data.columns.spelling import TRUTH
from realgap.data.outputs.classes import Sample
from realgap.data.outputs.target import FEW_VALUES, Target
from realgap.data.predictions import Outcome
from realgap.errors import RealgapError
from realgap.limits import MOST
from realgap.notes import Note
from realgap.wording import listing

OF_A_LABEL: tuple[Outcome, ...] = ("binary", "multiclass", "continuous")
_MOSTLY, _NEARLY_ALL = 0.9, 0.98
_WIDER, _FAR_WIDER = 2, 10
"""How many times as spread out as the label a forecast may be: plainly on its scale, and at all."""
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
    return read_target(Target(inputs), outcome, OF_A_LABEL if hint is None else ("binary", hint))


def read_target(target: Target, outcome: Outcome | None, fitting: Collection[str]) -> Labels:
    """The labels as this kind of outcome, or else as the one that they are, of those `fitting` what is asked."""
    has_label, option = "label" in target.inputs.roles, _binary_option(target.inputs)
    if outcome not in (None, "binary") and not has_label:
        raise RealgapError(f"--outcome {outcome} needs a --label: the truth that is predicted.")
    if outcome not in (None, "binary") and option:
        raise RealgapError(f"{option} is for a yes or no, not for --outcome {outcome}. Omit one.")
    kinds = [each for each in OF_A_LABEL if each in fitting and has_label and not option]
    kind = outcome or _infer(target, kinds)
    if kind == "binary":
        return target.inputs.labels(takes_outcome="time" not in target.inputs.roles)
    if kind == "continuous":
        labels, words = to_amount_labels(target.column, target.numbers), "a number to forecast."
    else:
        refuse_free_text(target.column)
        if len((labels := target.classes).names) < 2:
            raise RealgapError(f'Column "{target.column.name}" has fewer than two classes. Check the column.')
        shown = [name for name in repeated(target.values) if name in labels.names.values()]
        words = f"{len(labels.names):,} classes." + (f" They include {listing(shown)}." if shown else "")
    note = Note("outcome", f'"{target.column.name}" was read as {words} If that is wrong, pass --outcome.')
    return labels if outcome else replace(labels, notes=(note, *labels.notes))


def _binary_option(inputs: Inputs) -> str | None:
    """An option that was given, and that only a yes or no can have."""
    given = {
        "--positive": inputs.positive is not None,
        "--blank-is-negative": inputs.blank_is_negative,
        "--time": "time" in inputs.roles,
    }
    return next(filter(given.get, given), None)


def _infer(target: Target, fitting: list[Outcome]) -> Outcome:
    if len(fitting) < 2:
        return fitting[0] if fitting else "binary"
    if target.column.values.dtype.is_temporal() or target.is_yes_or_no:
        return fitting[0]
    kind = _of_words(target, fitting) if target.numbers is None else _of_numbers(target, fitting)
    return kind if kind in fitting else fitting[0]


def _of_words(target: Target, fitting: list[Outcome]) -> Outcome:
    """Several classes, if the model predicts such and it is not just a yes or no, or numbers, with stray words."""
    if is_free_text(target.column):
        return "binary"
    refuse_free_text(target.column)
    sizes = target.values.sizes_of(set(target.classes.names))
    borne_out = {each for each, size in sizes.items() if size > 1 or each in target.predicted}
    meanings = {TRUTH.get(each, each) for each in borne_out}
    words = {each for each in borne_out if each not in TRUTH and as_number(each) is None}
    if {True, False} <= meanings and len(words) == len(meanings) - 2:
        are_strays = len(words) <= 2 or bool(target.previews)
    else:
        are_strays = "continuous" in fitting and sum(as_number(each) is not None for each in borne_out) > 2
    if len(meanings) < 3 or (are_strays and not words & target.predicted):
        return "binary"
    return "multiclass" if not target.previews or target.has_class_columns or target.has_answers else "binary"


def _of_numbers(target: Target, fitting: list[Outcome]) -> Outcome:
    seen, is_alone = target.seen, not target.previews
    are_whole, are_few = not (seen % 1).any(), len(seen) <= FEW_VALUES
    may_be_classes = are_few or (are_whole and len(seen) <= min(MOST["classes"], len(target.column) / 2))
    if len(seen) < 3:
        return "binary"
    if may_be_classes and target.has_class_columns:
        return "multiclass"
    if "continuous" not in fitting:
        return "multiclass" if may_be_classes and (is_alone or target.has_answers) else "binary"
    if "multiclass" not in fitting and is_alone:
        return "continuous"
    if not are_whole and seen[0] >= 0 and seen[-1] <= 1:
        doubt, may_be_classes = "lies between 0 and 1, as a share or a probability does", False
    elif is_alone:
        counts_up = seen[0] in (0, 1) and len(seen) > _MOSTLY * seen[-1]
        are_codes = may_be_classes and are_whole and (are_few or counts_up)
        doubt = "has only whole numbers, which could be amounts or the codes of classes" if are_codes else ""
    else:
        doubt = _doubt_of_forecasts(target, are_whole=are_whole, may_be_classes=may_be_classes)
    if not doubt:
        return "continuous"
    ways = [way for kind, way in _WAYS.items() if kind in fitting and (may_be_classes or kind == "continuous")]
    if may_be_classes and are_whole and are_few:
        ways.append("If one value is to be told from the rest, name it with --positive.")
    else:
        ways.append("Add a column of 0 and 1 to audit a yes or no, such as being above a cut-off.")
    raise RealgapError(f'Column "{target.column.name}" {doubt}. {" ".join(ways)}')


def _doubt_of_forecasts(target: Target, *, are_whole: bool, may_be_classes: bool) -> str:
    """Why the model may not be forecasting the label as an amount, or nothing if it surely is."""
    *_, preview = target.previews.values()
    assert target.numbers is not None
    if preview.by_row and may_be_classes:
        return "has several scores for each row, which are not plainly those of its classes"
    truth = target.numbers[preview.rows].astype(np.float64)
    if preview.numbers is None or not (both := np.isfinite(truth) & np.isfinite(preview.numbers)).any():
        return "has no numbers beside it to show what is predicted" if may_be_classes else ""
    truth, forecasts = truth[both], preview.numbers[both]
    if forecasts.min() >= 0 and forecasts.max() <= 1 and (are_whole or np.mean(abs(truth - 0.5) > 0.5) > 0.5):
        return "is no yes or no, while the model gives a risk or a flag from 0 to 1"
    if np.isin(truth, (0, 1)).mean() > _NEARLY_ALL:
        return "is 0 or 1 in nearly every row, so its other values may be slips"
    are_codes = not (forecasts % 1).any() if are_whole else np.isin(forecasts, target.seen).all()
    if may_be_classes and are_codes and (len(target.seen) <= FEW_VALUES or not _miss_nearly(truth, forecasts)):
        return "and its predictions could be either amounts or the codes of classes"
    if not _on_one_scale(truth, forecasts, plainly=may_be_classes and are_whole):
        return "is not plainly on the scale of what the model gives"
    return ""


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
    return bool(last >= low and first <= truth.max() and last - first <= _FAR_WIDER * span)
