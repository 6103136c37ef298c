"""A table's texts, and the rows that each of its labels can be learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.bins import check_bins
from realgap.data.cohort import to_parts
from realgap.data.column import Column
from realgap.data.inputs import Inputs, gather_inputs, to_blanks
from realgap.data.labels import no_labels, to_labels
from realgap.data.numbers import holds_numbers
from realgap.data.predictions import Rows
from realgap.data.rows import Bins, to_rows
from realgap.errors import RealgapError

Document = Sequence[str]
"""One row's notes, which the encoder joins with its separator."""


@dataclass(frozen=True, eq=False)
class TextTable:
    documents: list[Document]
    """For each of `rows`, if the table has the texts."""
    kept: NDArray[np.intp]
    """The table's rows that have a text."""
    rows: Rows
    """Those rows, with no label."""
    part: NDArray[np.int8] | None
    tasks: list[tuple[Rows, NDArray[np.intp]]]
    """For each label: the rows that have it, and which of `rows` those are."""


def load_texts(
    data: Any,
    labels: Sequence[Any],
    *,
    groups: Any,
    embedded: NDArray[np.bool_] | None = None,
    blank_is_negative: bool = False,
    positive: object = None,
    missing: object = (),
    bins: Bins | None = None,
    encoding: str | None = None,
    **roles: Any,
) -> TextTable:
    """`roles` are the text, cluster, weight and split. Without a text, `embedded` marks the rows that have vectors."""
    given = {role: spec for role, spec in roles.items() if spec is not None}
    label_roles = ["label", *(f"label {number}" for number in range(2, len(labels) + 1))]
    given |= dict(zip(label_roles, labels, strict=True))
    check_bins(bins)
    inputs = gather_inputs(data, given, groups, {}, to_blanks(missing), encoding)
    n, texts = len(inputs.groups[0]), None if embedded is not None else _texts(inputs.roles["text"])
    if embedded is not None and len(embedded) != n:
        raise RealgapError(f"--embeddings has {len(embedded):,} rows and the table {n:,}. Give one for each, in order.")
    lacking: Mapping[str, Any] = {"text": ~embedded if texts is None else texts.is_null().to_numpy()}  # type: ignore[operator]
    kept = np.flatnonzero(~lacking["text"])
    rows, _ = to_rows(inputs, no_labels(n), bins, lacking=lacking)
    inputs = _with_clusters_of(rows, inputs)

    tasks = []
    for role in label_roles:
        column = inputs.roles[role]
        values = to_labels(column, positive, blank_is_negative=blank_is_negative)
        own, among = to_rows(replace(inputs, roles={**inputs.roles, "label": column}), values, bins, lacking=lacking)
        tasks.append((own, np.arange(n) if among is None else kept.searchsorted(among)))
    part = to_parts(inputs.roles["split"].take(kept)) if "split" in inputs.roles else None
    return TextTable([] if texts is None else [(text,) for text in texts.drop_nulls()], kept, rows, part, tasks)


def _with_clusters_of(rows: Rows, inputs: Inputs) -> Inputs:
    """The inputs with the cluster column that was found, or with none to find, so that all tasks agree."""
    if "cluster" in inputs.roles:
        return inputs
    if rows.cluster_column is None or inputs.table is None:
        return replace(inputs, independent=True)
    own = {"cluster": inputs.table.header.find(rows.cluster_column)}
    found = inputs.table.read(own, inputs.groups[0].missing)["cluster"]
    return replace(inputs, roles={**inputs.roles, "cluster": replace(found, name=rows.cluster_column)})


def _texts(column: Column) -> pl.Series:
    """With null for a text that is empty or declared missing."""
    if column.values.dtype.is_temporal() or holds_numbers(
        replace(column, values=column.values.drop_nulls().head(1000))
    ):
        raise RealgapError(f'--text "{column.name}" holds no text. Check the column.')
    texts = column.values.cast(pl.String).str.strip_chars()
    return texts.set(texts.str.head(100).str.to_lowercase().is_in(["", *column.missing]), None)
