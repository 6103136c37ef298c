"""The checks of a `Predictions` that the user built."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.arrays import to_array
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import as_floats, to_weights
from realgap.data.predictions import Attribute, Origin, Predictions
from realgap.errors import RealgapError
from realgap.notes import Note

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
    label = _whole_numbers("label", given.label, (n,), below=2).astype(bool)
    _require(given.labelled or not label.any(), "label", "be all False if labelled is False")
    shape, optional = (len(seeds), n), dict[str, Any]()
    scores = as_floats(_numbers("scores", given.scores, shape))
    fits_kind = given.kind == "score" or (given.kind == "decision" and np.isin(scores, (0, 1)).all())
    _require(fits_kind, "kind", 'be "score", or "decision", which needs scores of 0 or 1')
    if given.cluster is not None:
        optional["cluster"] = np.unique_inverse(_whole_numbers("cluster", given.cluster, (n,))).inverse_indices
    if given.weight is not None:
        optional["weight"] = to_weights(Column("weight", pl.Series(_numbers("weight", given.weight, (n,)))))
    if given.thresholds is not None:
        optional["thresholds"] = _numbers("thresholds", given.thresholds, (len(seeds),)).astype(np.float64)
    if given.decisions is not None:
        optional["decisions"] = _whole_numbers("decisions", given.decisions, shape, below=2).astype(bool)
    if given.pairs is not None:
        optional["pairs"] = _whole_numbers("pairs", given.pairs, (len(seeds), 2)).astype(np.int64)
    attributes = tuple(_attribute(each, n) for each in given.attributes)
    test = replace(given, label=label, attributes=attributes, scores=scores, seeds=seeds, origin=None, **optional)
    return test if test.validation is None else replace(test, validation=_validation(test.validation, test))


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
