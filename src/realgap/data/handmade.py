"""The checks of a `Predictions` that the user built."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.amounts import LARGEST
from realgap.data.columns.arrays import to_array
from realgap.data.columns.class_labels import index_type
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import Floats, as_floats, to_weights
from realgap.data.predictions import Attribute, FollowUp, Origin, Predictions
from realgap.errors import RealgapError
from realgap.limits import MOST
from realgap.notes import Note
from realgap.wording import listing

_ANY_ID = 2**63


def checked(given: Predictions) -> Predictions:
    """With each field in the type that the statistics take. What realgap has read is not looked at again."""
    if isinstance(given.origin, Origin):
        return given
    seeds = _names("seeds", given.seeds)
    _require(_all_are(Note, given.notes), "notes", "be a tuple of Note")
    _require(_all_are(Attribute, given.attributes), "attributes", "be a tuple of Attribute")
    _names("attributes", [each.name for each in given.attributes])
    _require((n := to_array(given.label, "label").size) > 0, "label", "have at least one row")
    _require(given.outcome in tuple(_KINDS), "outcome", f"be one of {listing(list(_KINDS))}")
    read, own = _KINDS[given.outcome]
    for field in sorted({field for _, each in _KINDS.values() for field in each} - set(own)):
        is_absent = getattr(given, field) is None or (field == "classes" and not len(given.classes))
        _require(is_absent, field, f'be left out where the outcome is "{given.outcome}"')
    _require(given.labelled or given.outcome in ("binary", "value"), "labelled", "be True for classes or a number")
    fields = read(given, shape := (len(seeds), n))
    if given.cluster is not None:
        fields["cluster"] = np.unique_inverse(_whole_numbers("cluster", given.cluster, (n,))).inverse_indices
    if given.weight is not None:
        fields["weight"] = to_weights(Column("weight", pl.Series(_numbers("weight", given.weight, (n,)))))
    if given.thresholds is not None:
        fields["thresholds"] = _numbers("thresholds", given.thresholds, (len(seeds),)).astype(np.float64)
    if given.decisions is not None:
        fields["decisions"] = _whole_numbers("decisions", given.decisions, shape, below=2).astype(bool)
    if given.pairs is not None:
        fields["pairs"] = _whole_numbers("pairs", given.pairs, (len(seeds), 2)).astype(np.int64)
    attributes = tuple(_attribute(each, n) for each in given.attributes)
    test = replace(given, attributes=attributes, seeds=seeds, origin=None, **fields)
    return test if test.validation is None else replace(test, validation=_validation(test.validation, test))


def _binary(given: Predictions, shape: tuple[int, int]) -> dict[str, Any]:
    label = _whole_numbers("label", given.label, shape[1:], below=2).astype(bool)
    _require(given.labelled or not label.any(), "label", "be all False if labelled is False")
    scores = as_floats(_numbers("scores", given.scores, shape))
    fits_kind = given.kind == "score" or (given.kind == "decision" and np.isin(scores, (0, 1)).all())
    _require(fits_kind, "kind", 'be "score", or "decision", which needs scores of 0 or 1')
    return {"label": label, "scores": scores, "follow_up": _follow_up(given, label)}


def _follow_up(given: Predictions, label: NDArray[np.bool_]) -> FollowUp | None:
    if given.follow_up is None:
        return None
    is_pair = isinstance(given.follow_up, tuple | list) and len(given.follow_up) in (2, 3)
    _require(is_pair and given.labelled, "follow_up", "be each row's time and the horizon, beside a label")
    time = _numbers("the times of follow_up", given.follow_up[0], label.shape).astype(np.float64, copy=False)
    horizon = _numbers("the horizon of follow_up", given.follow_up[1], ()).item()
    _require(time.min() >= 0, "the times of follow_up", "not be negative")
    _require(0 < horizon <= time.max(), "the horizon of follow_up", "be above 0, and be reached by some row's time")
    _require(not (label & (time > horizon)).any(), "label", "be False where the time is after the horizon")
    if len(given.follow_up) == 2 or given.follow_up[2] is None:
        return FollowUp(time, float(horizon))
    competing = _whole_numbers("the competing events of follow_up", given.follow_up[2], label.shape, below=2)
    return FollowUp(time, float(horizon), competing.astype(bool))


def _multiclass(given: Predictions, shape: tuple[int, int]) -> dict[str, Any]:
    classes = _names("classes", given.classes)
    _require(2 <= len(classes) <= MOST["classes"], "classes", f"have from 2 to {MOST['classes']:,} names")
    indexes = {
        field: _whole_numbers(field, values, own, below=len(classes)).astype(index_type(len(classes)), copy=False)
        for field, values, own in (("label", given.label, shape[1:]), ("scores", given.scores, shape))
    }
    if (cube := given.class_scores) is not None:
        cube = as_floats(_numbers("class_scores", cube, (shape[0], len(classes), shape[1])))
    fits_kind = given.kind == ("decision" if cube is None else "score")
    _require(fits_kind, "kind", 'be "score" with class_scores, and "decision" without')
    return indexes | {"classes": classes, "class_scores": cube}


def _continuous(given: Predictions, shape: tuple[int, int]) -> dict[str, Any]:
    _require(given.kind == "score", "kind", 'be "score" for forecasts of a number')
    label = _amounts("label", given.label, shape[1:]).astype(np.float64, copy=False)
    return {"label": label, "scores": _amounts("scores", given.scores, shape)}


def _value(given: Predictions, shape: tuple[int, int]) -> dict[str, Any]:
    label = _numbers("label", given.label, shape[1:]).astype(bool)
    _require(not given.labelled and not label.any(), "label", 'be all False, and labelled False, for a "value"')
    scores = _amounts("scores", given.scores, shape)
    if (per := given.per) is not None:
        per = _amounts("per", per, shape[1:]).astype(np.float64, copy=False)
        _require(per.min() >= 0 and per.any(), "per", "have no negative number, and not be all 0")
    fits_kind = given.kind == "score" or (given.kind == "decision" and per is None and (abs(scores - 0.5) <= 0.5).all())
    _require(fits_kind, "kind", 'be "score", or "decision", which needs values from 0 to 1 and no per')
    return {"label": label, "scores": scores, "per": per}


_KINDS = {
    "binary": (_binary, ("follow_up", "thresholds", "decisions")),
    "multiclass": (_multiclass, ("classes", "class_scores")),
    "continuous": (_continuous, ()),
    "value": (_value, ("per",)),
}
"""For each outcome: what reads its label and scores, and the fields that it alone may have."""


def _amounts(field: str, values: object, shape: tuple[int, ...]) -> Floats:
    numbers = as_floats(_numbers(field, values, shape))
    _require(max(-numbers.min(), numbers.max()) <= LARGEST, field, f"be no further from 0 than {LARGEST:g}")
    return numbers


def _attribute(given: Attribute, n_rows: int) -> Attribute:
    groups = _names(f'groups of "{given.name}"', given.groups)
    codes = _whole_numbers(f'codes of "{given.name}"', given.codes, (n_rows,), below=len(groups)).astype(np.int32)
    known = _whole_numbers(f'known of "{given.name}"', given.known, (len(groups),), below=2).astype(bool)
    return replace(given, name=str(given.name), groups=groups, codes=codes, known=tuple(known.tolist())).take()


def _validation(given: object, test: Predictions) -> Predictions:
    """Its seeds are matched with the test rows' by position, so their names must not say otherwise."""
    if not isinstance(given, Predictions):
        raise RealgapError("In a Predictions, validation must be a Predictions too.")
    own = checked(given)
    renamed = len(own.seeds) == len(test.seeds) and set(own.seeds).isdisjoint(test.seeds)
    same_seeds = renamed or own.seeds == test.seeds
    alike = [each.name for each in own.attributes] == [each.name for each in test.attributes]
    _require(alike and same_seeds, "validation", "have the same seeds and attributes, in order")
    _require(
        (own.outcome, own.classes) == (test.outcome, test.classes), "validation", "have the same outcome and classes"
    )
    return own


def _numbers(field: str, values: object, shape: tuple[int, ...]) -> NDArray[Any]:
    array = to_array(values, field)
    _require(array.dtype.kind in "biuf", field, f"be numbers, not {array.dtype.name}")
    _require(array.shape == shape, field, f"have the shape {shape}, not {array.shape}")
    _require(np.isfinite(array).all(), field, "have no NaN and no infinity. Leave those rows out")
    return np.ascontiguousarray(array, array.dtype.newbyteorder("="))


def _whole_numbers(field: str, values: object, shape: tuple[int, ...], below: int = _ANY_ID) -> NDArray[Any]:
    array = _numbers(field, values, shape)
    fits = int(array.min()) >= 0 and int(array.max()) < below and (array.dtype.kind != "f" or not (array % 1).any())
    _require(fits, field, "be whole numbers from 0" if below == _ANY_ID else f"be whole numbers from 0 to {below - 1}")
    return array


def _names(field: str, values: object) -> tuple[str, ...]:
    array = to_array(values, field)
    names = tuple(map(str, array.tolist())) if array.ndim == 1 else ()
    _require(0 < len(names) == len(set(names)), field, "be a tuple of one or more, each with a name of its own")
    return names


def _all_are(kind: type, items: object) -> bool:
    return isinstance(items, tuple | list) and all(isinstance(each, kind) for each in items)


def _require(holds: object, field: str, what: str) -> None:
    if not holds:
        raise RealgapError(f"In a Predictions, {field} must {what}.")
