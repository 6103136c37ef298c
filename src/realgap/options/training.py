"""The options that the verbs which train have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.options.declare import FilePath, Options, option

_PRECISIONS = "float32|bfloat16"


class DaskClient(Protocol):
    @property
    def submit(self) -> Callable[..., object]: ...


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


class Seeds(Options):
    seeds: int = option("K")
    """How many pairs of a shuffle seed and an initialisation seed."""
    out: FilePath = option("RUN")
    """The folder for the run, or for a run of each task."""
    crossed: bool = False
    """Train the K x K grid of seeds, to learn which of the two matters."""
    threshold: float | None = option("T", default=None)
    """Flag rows with score >= T. Default: each seed's best F1 on the validation rows."""


class Resampling(Options):
    resample_train: bool = False
    """Draw each seed's training rows, or clusters, with replacement."""


class Splitting(Options):
    split: str | ArrayLike | None = option("COL", default=None)
    """Your own split: train, validation or test."""
    test_share: float | None = option("S", default=None)
    """The share of rows to test on. Default: 0.2."""
    validation_share: float | None = option("S", default=None)
    """The share of rows to validate on. Default: 0.2."""
    split_seed: int | None = option("N", default=None)
    """The random state of the stratified split. Default: 0."""


class Progress(Options):
    """The command line has no such option, and always shows it."""

    progress: bool = True
    """Print what is being done, and a progress bar, to standard error."""


class Workers(Progress):
    jobs: int | None = option("N", default=None)
    """Trainings at a time, each in a process. Default: all cores."""
    scheduler: str | DaskClient | None = option("ADDRESS", default=None)
    """Train on this Dask cluster. The rows travel to it.

    Or pass a client.
    """


class Caching(Options):
    cache: FilePath | None = option("DIR", default=None)
    """Where to keep what need not be fetched or worked out again."""


class Heads(Options):
    """The recipe of the text classifier."""

    chunks: int | None = option("N", default=None)
    """The most chunks of a text. Default: 10, or all of your own."""
    chunk_tokens: int | None = option("E", default=None)
    """Tokens in a chunk. Default: 512, or the encoder's limit."""
    preset: str | None = option("paper", default=None)
    """The paper's settings: sum pooling, wide init and a fixed N."""
    pooling: str | None = option("mean|sum", default=None)
    """Of a chunk's tokens: mean (default, standardised) or sum."""
    init: str | None = option("small|wide", default=None)
    """The first weights: small (default), or wide, from -1 to 1."""
    fixed_n: bool | None = option(default=None, spelling="--fixed-n/--own-n")
    """Let N in the aggregate be the most chunks, not each text's own number (default)."""
    learning_rate: float | None = option("R", default=None)
    """Adam's rate. Default: 0.01."""
    epochs: int | None = option("N", default=None)
    """The most epochs. Default: 500."""
    patience: int | None = option("N", default=None)
    """Stop after N epochs with no lower validation loss. Default: 20."""
    batch_size: int | None = option("N", default=None)
    """Rows in a step. Default: all, so shuffling does nothing."""
    precision: str | None = option(_PRECISIONS, default=None)
    """Of the heads' products. Default: float32."""
    encoder_precision: str | None = option(_PRECISIONS, default=None)
    """Default: bfloat16 if the hardware has it."""


class Devices(Options):
    device: str | None = option("cpu|cuda", default=None)
    """Where to run: cpu or cuda. Default: a GPU if there is one."""
