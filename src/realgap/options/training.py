"""The options that the verbs which train have in common."""

from __future__ import annotations

from collections.abc import Sequence

from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.options.declare import FilePath, Options, option


class TrainingTable(Options):
    data: FilePath | TableLike = option("TABLE", kw_only=False)
    """CSV, TSV, Excel, Parquet, Feather or JSON.

    A path or a dataframe.
    """
    label: str | ArrayLike = option("COL")
    """The true outcome.

    A column's name, or a value for each row.
    """
    groups: str | Sequence[str] | ArrayLike | TableLike = option("COL", spelling="--group", repeats=True)
    """An attribute to audit.

    A column's name or a list of them; a value for each row; or a dictionary or frame of such values.
    """
    split: str | ArrayLike | None = option("COL", default=None)
    """Your own split: train, validation or test."""


class Resampling(Options):
    resample_train: bool = False
    """Draw each seed's training rows, or clusters, with replacement."""


class Caching(Options):
    cache: FilePath | None = option("DIR", default=None)
    """Where to keep what need not be fetched or worked out again."""


class Devices(Options):
    device: str | None = option("cpu|cuda", default=None)
    """Where to run: cpu or cuda. Default: a GPU if there is one."""
