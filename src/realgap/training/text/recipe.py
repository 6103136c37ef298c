"""The options of the text classifier."""

from __future__ import annotations

import math
from importlib.util import find_spec
from typing import Any, Self

from realgap.checks import between, whole
from realgap.errors import RealgapError
from realgap.options.declare import FilePath, Options, option

PRECISIONS = ("float32", "bfloat16")
PRESETS: dict[str, dict[str, Any]] = {"paper": {"pooling": "sum", "init": "wide", "fixed_n": True}}
MOST_CHUNKS = 1_000
C = 2
"""The scaling factor of the aggregate: the mean of N chunks weighs N / C times their maximum."""


class Fitting(Options):
    learning_rate: float = option("R", default=0.01, check=between(0, math.inf))
    """The step size of Adam."""
    epochs: int = option("N", default=500, check=whole(1, 10**5))
    """The most epochs."""
    patience: int = option("N", default=20, check=whole(1, 10**5))
    """Stop after N epochs with no lower validation loss."""
    batch_size: int | None = option("N", default=None, check=whole(1))
    """Rows in a step. Default: all, so shuffling does nothing."""
    precision: str = option(default="float32", choices=PRECISIONS)
    """Of the heads' products."""
    encoder_precision: str | None = option(default=None, choices=PRECISIONS)
    """Default: bfloat16 if the hardware has it."""


class Heads(Fitting):
    """With the options whose default depends on the preset, the encoder or the user's own vectors."""

    chunks: int | None = option("N", default=None, check=whole(1, MOST_CHUNKS))
    """The most chunks of a text. Default: 10, or all of your own."""
    chunk_tokens: int | None = option("E", default=None, check=whole(8, 2**17))
    """Tokens in a chunk. Default: 512, or the encoder's limit."""
    preset: str | None = option(default=None, choices=PRESETS)
    """The paper's settings: sum pooling, wide init and a fixed N."""
    pooling: str | None = option(default=None, choices=("mean", "sum"))
    """Of a chunk's tokens: mean (default, standardised) or sum."""
    init: str | None = option(default=None, choices=("small", "wide"))
    """The first weights: small (default), or wide, from -1 to 1."""
    fixed_n: bool | None = option(default=None, spelling="--fixed-n/--own-n")
    """Let N in the aggregate be the most chunks, not each text's own number (default)."""


class Recipe(Fitting):
    """The same, with every default filled in."""

    encoder: FilePath = option(default="sentence-transformers/all-MiniLM-L6-v2", kw_only=False)
    chunks: int = 10
    chunk_tokens: int = 512
    keep: str = "last"
    pooling: str = "mean"
    init: str = "small"
    fixed_n: bool = False

    @classmethod
    def with_preset(cls, preset: str | None = None, **given: Any) -> Self:
        """The defaults, then the preset, then whatever is given and not None."""
        return cls(**PRESETS.get(preset or "", {}) | {name: each for name, each in given.items() if each is not None})

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("chunks", "chunk_tokens", "epochs", "patience", "batch_size"):
            object.__setattr__(self, name, (value := getattr(self, name)) and int(value))

    @property
    def of_heads(self) -> dict[str, Any]:
        """The settings that a run records whether or not an encoder made its vectors."""
        names = "chunks", "keep", "pooling", "init", "epochs", "patience", "batch_size", "precision"
        plain = {"fixed_n": bool(self.fixed_n), "learning_rate": float(self.learning_rate)}
        return {name: getattr(self, name) for name in names} | plain


def require(*libraries: str) -> None:
    if lacking := [name for name in libraries if find_spec(name) is None]:
        raise RealgapError(
            f"The text pipeline needs {' and '.join(lacking)}, from the extra `text`. "
            "In realgap's folder, run: pip install '.[text]'"
        )
