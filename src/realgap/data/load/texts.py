"""A table's texts, and the rows that each of its labels can be learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.arguments.inputs import gather_inputs
from realgap.data.columns.column import Column
from realgap.data.columns.labels import no_labels
from realgap.data.columns.numbers import holds_numbers
from realgap.data.load.cohort import to_parts
from realgap.data.load.rows import to_rows, to_ties
from realgap.data.predictions import Rows
from realgap.errors import RealgapError

Document = Sequence[str]
"""One row's notes, which the encoder joins with its separator."""


class TextTable(NamedTuple):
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
    data: Any, labels: Sequence[Any], *, embedded: NDArray[np.bool_] | None = None, **arguments: Any
) -> TextTable:
    """`arguments` go to `gather_inputs`. The roles are the text, cluster, weight and split.

    Without a text, `embedded` marks the rows that have vectors.
    """
    label_roles = ["label", *(f"label {number}" for number in range(2, len(labels) + 1))]
    inputs = gather_inputs(data, {}, **arguments, **dict(zip(label_roles, labels, strict=True)))
    n, texts = len(inputs.groups[0]), None if embedded is not None else _texts(inputs.roles["text"])
    if embedded is not None and len(embedded) != n:
        raise RealgapError(f"--embeddings has {len(embedded):,} rows and the table {n:,}. Give one for each, in order.")
    lacking: Mapping[str, Any] = {"text": ~embedded if texts is None else texts.is_null().to_numpy()}  # type: ignore[operator]
    kept = np.flatnonzero(~lacking["text"])
    outcomes = [inputs.labels(inputs.roles[role]) for role in label_roles]
    ties = to_ties(inputs, outcomes[0])
    rows, _ = to_rows(inputs, no_labels(n), lacking=lacking, ties=ties)

    tasks = []
    for role, values in zip(label_roles, outcomes, strict=True):
        task = replace(inputs, roles={**inputs.roles, "label": inputs.roles[role]})
        own, among = to_rows(task, values, lacking=lacking, ties=ties)
        tasks.append((own, np.arange(n) if among is None else kept.searchsorted(among)))
    part = to_parts(inputs.roles["split"].take(kept)) if "split" in inputs.roles else None
    return TextTable([] if texts is None else [(text,) for text in texts.drop_nulls()], kept, rows, part, tasks)


def _texts(column: Column) -> pl.Series:
    """With null for a text that is empty or declared missing."""
    first = replace(column, values=column.values.drop_nulls().head(1000))
    if column.values.dtype.is_temporal() or holds_numbers(first):
        raise RealgapError(f'--text "{column.name}" holds no text. Check the column.')
    texts = column.values.cast(pl.String).str.strip_chars()
    return texts.set(texts.str.head(100).str.to_lowercase().is_in(["", *column.missing]), None)
