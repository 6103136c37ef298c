"""The rows of a table that a model is to be trained and tested on."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.data.arguments.inputs import Inputs, gather_inputs
from realgap.data.columns.categories import to_categories
from realgap.data.columns.column import Column
from realgap.data.columns.labels import Labels
from realgap.data.load.rows import to_rows
from realgap.data.outputs.outcome import read_labels
from realgap.data.parts import TEST, TRAIN, VALIDATION
from realgap.data.predictions import Outcome, Rows
from realgap.data.tables.table import Table
from realgap.errors import RealgapError

_PARTS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
_PARTS |= dict.fromkeys(("validation", "validate", "valid", "val", "dev"), VALIDATION)


class Cohort(NamedTuple):
    rows: Rows
    part: NDArray[np.int8] | None
    """Each row's part of the user's own split, if there is one."""
    table: Table
    kept: NDArray[np.intp] | None
    """Which rows of the table these are, if not all."""
    missing: frozenset[str]
    roles: dict[str, str]
    """The table's columns that serve as label, cluster, weight or split."""
    groups: list[str]
    """The table's columns that serve as attributes."""


def load_cohort(data: Any, *, outcome: Outcome | None = None, hint: Outcome | None = None, **arguments: Any) -> Cohort:
    """`arguments` go to `gather_inputs`. The roles are the label and, each optional, the cluster, weight and split.

    Unless the label's `outcome` is given, or it is a yes or no, it is what the model's `hint` or else the table says.
    """
    if data is None:
        raise RealgapError("Training needs a table of features. Pass one as data.")
    inputs = gather_inputs(data, {}, **arguments)
    assert inputs.table is not None
    rows, kept = to_rows(inputs, _labels(inputs, outcome, hint))
    split = inputs.roles.get("split")
    part = None if split is None else to_parts(split if kept is None else split.take(kept))
    # An array that carries a column's name, such as frame["died"], is that column.
    named = {column.name: role for role, column in inputs.roles.items() if inputs.table.header.holds(column.name)}
    if rows.cluster_column and inputs.table.header.holds(rows.cluster_column):
        named.setdefault(rows.cluster_column, "cluster")
    in_table = [column.name for column in inputs.groups if inputs.table.header.holds(column.name)]
    return Cohort(rows, part, inputs.table, kept, inputs.missing, named, in_table)


def _labels(inputs: Inputs, outcome: Outcome | None, hint: Outcome | None) -> Labels:
    """A label that cannot be what the model hints at is read as what it is, so that the model can be refused."""
    if hint and not outcome:
        with suppress(RealgapError):
            return read_labels(inputs, hint=hint)
    return read_labels(inputs, outcome)


def to_parts(column: Column) -> NDArray[np.int8]:
    values = to_categories(column)
    if unknown := set(values.keys) - set(_PARTS):
        raise RealgapError(
            f'Column "{column.name}" must say train, validation or test, but '
            f"{column.locate(values.rows_with(unknown))} does not."
        )
    return np.array([_PARTS[key] for key in values.keys], np.int8)[values.codes]
