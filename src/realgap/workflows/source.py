"""Predictions from either source: a run, or a table."""

import os
from collections.abc import Collection
from typing import Any

from realgap.data.load.predictions import load_predictions
from realgap.data.narrow import with_attributes
from realgap.data.outputs.outcome import OF_A_LABEL
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.files import local
from realgap.runs.read import load_run


def is_folder(data: object) -> bool:
    return isinstance(data, str | os.PathLike) and os.path.isdir(local(data))  # noqa: PTH112 - never raises


def is_run(data: object) -> bool:
    return isinstance(data, Predictions) or is_folder(data)


def predictions_from(
    data: Any, *, groups: Any, intersect: bool, outcomes: Collection[str] = OF_A_LABEL, **columns: Any
) -> Predictions:
    """`columns` are the arguments of `load_predictions`, none of which a run needs.

    `outcomes` are the kinds that fit what is asked, which may settle what a table leaves in doubt.
    """
    if not is_run(data):
        if groups is None and isinstance(data, str | os.PathLike) and not os.path.lexists(local(data)):
            raise RealgapError(f"There is no file or run {data}.")
        if groups is None:
            raise RealgapError("A table needs a --group, and a --label if it has outcomes.")
        return load_predictions(data, groups=groups, intersect=intersect, outcomes=outcomes, **columns)
    predictions = data if isinstance(data, Predictions) else load_run(data)
    for name, value in columns.items():
        is_empty = value is None or (isinstance(value, tuple | list | dict) and not value)
        is_so = name == "outcome" and value == predictions.outcome
        if not is_empty and not is_so and (value is not False or name == "cluster"):
            fix = "Build the Predictions with it" if predictions is data else "A run fixed that when it was trained"
            raise RealgapError(f"--{name.replace('_', '-')} is for tables. {fix}.")
    return with_attributes(predictions, groups, intersect=intersect)
