"""From one table with several labels to `Predictions` for each."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from realgap.data.arguments.pairing import check_order, check_patterns, names_in
from realgap.data.arguments.several import Arguments, are_names, for_label, name_columns, split_arguments, split_arrays
from realgap.data.arguments.shapes import count_rows
from realgap.data.load.predictions import load_predictions
from realgap.data.predictions import Predictions
from realgap.data.tables.kept import KeptFile
from realgap.data.tables.sources import open_table
from realgap.data.tables.table import Table
from realgap.errors import RealgapError

_NAME_COLUMNS = ("label", "groups", "score", "prediction", "time", "cluster", "weight", "seed", "row_id")


def find_labels(data: Any, given: Arguments) -> dict[str, Any] | None:
    """Each label by its name, if `given`, the arguments of `load_predictions`, hold a list of labels or several."""
    label, groups = given["label"], given["groups"]
    if label is None or isinstance(label, str) or groups is None:
        return None
    if data is not None and are_names(label):
        is_paired = any(are_names(given[role]) and len(given[role]) == len(label) for role in ("score", "prediction"))
        is_named = is_paired or any(map(open_table(data, [*label], given["encoding"]).header.holds, label))
        return name_columns([*label]) if is_named else None

    def n_rows() -> int | None:
        if data is None or not (names := names_in(groups)):
            return count_rows([], [groups])
        table = open_table(data, names, given["encoding"])
        return len(table.read({"group": table.header.find(names[0])})["group"])

    return split_arrays(label, n_rows)


def load_labels(data: Any, labels: Mapping[str, Any], given: Arguments) -> list[Predictions]:
    """Each label keeps the rows that it has, and all have the same clusters."""
    if given["value"] is not None or given["per"] is not None:
        raise RealgapError("--value takes the place of a label and its scores, so it cannot go with several labels.")
    by_label = split_arguments(labels, given)
    check_order(by_label)
    if data is not None:
        arguments = [given | own for own in by_label.values()]
        names = [*dict.fromkeys(name for own in arguments for role in _NAME_COLUMNS for name in names_in(own[role]))]
        if isinstance(data, str | os.PathLike):
            data = KeptFile(data, names, given["encoding"])
        check_patterns(by_label, (data if isinstance(data, Table) else open_table(data, names)).header)

    def load(**more: Any) -> list[Predictions]:
        return [_load(data, name, given | own | more) for name, own in by_label.items()]

    loaded = load()
    if len(ids := {each.cluster_column for each in loaded}) == 1:
        return loaded
    # The search for an id weighs each label's own rows, which may show it for one label and not for another.
    finder, *_ = (each for each in loaded if each.cluster_column is not None)
    if len(ids - {None}) > 1 or data is None:
        raise RealgapError(
            f'Rows with the same "{finder.cluster_column}" seem to belong together for the label "{finder.task}", but '
            "not for every label. Name the id with --cluster, or pass --cluster none."
        )
    found = tuple(note for note in finder.notes if note.code in ("found-clusters", "pooled-runs", "repeated-blocks"))
    return [replace(each, notes=(*each.notes, *found)) for each in load(cluster=finder.cluster_column)]


def _load(data: Any, name: str, arguments: Arguments) -> Predictions:
    with for_label(name):
        return replace(load_predictions(data, **arguments), task=name)
