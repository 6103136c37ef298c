"""Telling several labels from one, and giving each its own part of the arguments that go with them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.arguments.shapes import is_nested
from realgap.data.columns.arrays import is_pandas, to_array
from realgap.data.columns.spelling import fold, tidy
from realgap.data.tables.frames import is_frame, open_frame
from realgap.errors import RealgapError
from realgap.wording import count, listing

Arguments = dict[str, Any]
MOST_LABELS = 1_000
PAIRED = ("score", "prediction", "time")
"""Each label has its own."""
PAIRED_OR_SHARED = ("outcome", "positive")
"""Each label has its own, or one serves them all."""


@contextmanager
def for_label(name: str) -> Iterator[None]:
    """Say of an error which label it is about."""
    try:
        yield
    except RealgapError as error:
        lead = f'For the label "{name}": '
        raise RealgapError(lead + error.on_command_line, lead + str(error)) from error.__cause__


def are_names(values: object) -> bool:
    """Whether it is a list of texts that all differ, as the names of columns do and the values of a label do not."""
    if not (isinstance(values, list | tuple) or is_pandas(values, "Index")):
        return False
    seen: set[str] = set()
    for each in values:  # type: ignore[attr-defined]
        if not isinstance(each, str) or each in seen:
            return False
        seen.add(each)
    return bool(seen)


def split_arrays(label: Any, n_rows: Callable[[], int | None]) -> dict[str, Any] | None:
    """Several labels that are given as values, by name. None if this is one label, if perhaps in batches."""
    if isinstance(label, Mapping):
        return _named([*label], [*label.values()]) if len(label) > 1 else None
    if hasattr(label, "columns") and is_frame(label):
        if len(by_name := _columns_of(label)) < 2:
            return None
        _refuse_classes([to_array(each, "label") for each in by_name.values()])
        return _named([*by_name], by_name.values())
    shape = getattr(label, "shape", ())
    if not (is_nested(label) and len(label) > 1) and not (len(shape) == 2 and min(shape) > 1):
        return None
    rows = n_rows()
    if is_nested(label) and {_length(each) for each in label} == {rows}:
        return _named([getattr(each, "name", None) for each in label], label)
    if is_nested(label) and (len(label) != rows or len({_length(each) for each in label}) > 1):
        return None
    array = to_array(label, "label")
    if array.ndim != 2 or min(array.shape) < 2 or rows not in array.shape:
        return None
    _refuse_classes(columns := list(array.T if len(array) == rows else array))
    return _named([None] * len(columns), columns)


def _refuse_classes(columns: Sequence[NDArray[Any]]) -> None:
    if all(each.dtype.kind in "biuf" for each in columns) and np.allclose(np.sum(columns, axis=0), 1):
        raise RealgapError(
            "Each row of label adds up to 1, so its columns could be one outcome's classes. If they are, pass each "
            "row's class, as from argmax(axis=1). If they are labels of their own, pass a list of the columns."
        )


def split_arguments(labels: Mapping[str, Any], given: Arguments) -> dict[str, Arguments]:
    """For each label: itself, and its own of the arguments that are paired with it."""
    names = list(labels)
    own = {role: _one_each(role, given[role], names) for role in PAIRED}
    for role in PAIRED_OR_SHARED:
        own[role] = _one_each(role, given[role], names) if _is_list(given[role]) else [given[role]] * len(names)
    if not _is_list(given["positive"]) and "binary" in own["outcome"]:
        own["positive"] = [given["positive"] if kind in ("binary", None) else None for kind in own["outcome"]]
    return {
        name: {"label": labels[name], **{role: each[place] for role, each in own.items()}}
        for place, name in enumerate(names)
    }


def for_one_label(given: Arguments) -> Arguments:
    """With any list of one value for each label replaced by that value."""
    lists = {role: given[role] for role in PAIRED_OR_SHARED if isinstance(given[role], list | tuple)}
    if len(lists.get("outcome", [None])) != 1:
        raise RealgapError("There is only one label, so give one --outcome.")
    return given | {role: values[0] for role, values in lists.items() if len(values) == 1}


def name_columns(columns: Sequence[str]) -> dict[str, str]:
    """Labels that are columns of the table, by name."""
    if twice := [name for name, times in Counter(map(fold, columns)).items() if times > 1]:
        raise RealgapError(f'--label names "{twice[0]}" twice. Different models of one label are each audited alone.')
    return _named(columns, columns)


def _named(names: Sequence[object], values: Any) -> dict[str, Any]:
    """Those without a name of their own are numbered."""
    if len(names) > MOST_LABELS:
        raise RealgapError(f"The audit is past the limit of {MOST_LABELS:,} labels. Choose fewer.")
    texts = [tidy(name) if isinstance(name, str) and name.strip() else "label" for name in names]
    times = Counter(texts)
    numbered = [f"{text} {place}" if times[text] > 1 else text for place, text in enumerate(texts, 1)]
    return dict(zip(numbered, values, strict=True))


def _one_each(role: str, given: Any, names: Sequence[str]) -> list[Any]:
    if given is None:
        return [None] * len(names)
    if isinstance(given, Mapping) or (hasattr(given, "columns") and is_frame(given)):
        columns = dict(given) if isinstance(given, Mapping) else _columns_of(given)
        by_name = {fold(str(name)): each for name, each in columns.items()}
        if by_name.keys() == set(map(fold, names)):
            return [by_name[fold(name)] for name in names]
        if isinstance(given, Mapping):
            raise RealgapError(f"A dictionary for --{role} needs the labels as its keys: {listing(names)}.")
        given = list(columns.values())
    if is_nested(given) and len(given) > len(names) and {_length(each) for each in given} == {len(names)}:
        given = to_array(given, role)
    if len(getattr(given, "shape", ())) > 1:
        array = to_array(given, role)
        if array.shape[-1] != len(names):
            raise RealgapError(
                f"With {len(names):,} labels, an array for --{role} must be rows × labels or seeds × rows × labels, "
                f"not {' × '.join(f'{n:,}' for n in array.shape)}. Or pass a list with an entry for each label."
            )
        return list(np.moveaxis(array, -1, 0))
    parts = list(given) if _is_list(given) else [given]
    if len(parts) != len(names):
        shared = ", or just one" if role in PAIRED_OR_SHARED else ". If one serves several labels, name it for each"
        raise RealgapError(
            f"There are {len(names):,} labels ({listing(names, 5)}), but --{role} has {count(len(parts), 'value')}. "
            f"Give one for each label, in the same order{shared}."
        )
    return parts


def _columns_of(frame: Any) -> dict[Any, Any]:
    """Those of pandas keep their index, by which they are aligned."""
    if is_pandas(frame, "DataFrame"):
        if frame.columns.has_duplicates:
            raise RealgapError("A frame with a column for each label needs a different name for each.")
        return dict(frame.items())
    table = open_frame(frame)
    return {name: each.values for name, each in table.read({name: name for name in table.header.names}).items()}


def _is_list(values: object) -> bool:
    return isinstance(values, list | tuple) or is_pandas(values, "Index")


def _length(values: Any) -> int:
    return int((getattr(values, "shape", None) or [len(values) if isinstance(values, list | tuple) else 1])[0])
