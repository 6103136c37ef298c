"""The settings of the text classifier, checked once."""

import math
from dataclasses import dataclass, fields
from importlib.util import find_spec
from os import PathLike
from typing import Any, Self

from realgap.checks import check_choice, check_count, check_range
from realgap.errors import RealgapError, did_you_mean

PRECISIONS = ("float32", "bfloat16")
PRESETS: dict[str, dict[str, Any]] = {"paper": {"pooling": "sum", "init": "wide", "fixed_n": True}}
MOST_CHUNKS = 1_000
C = 2
"""The scaling factor of the aggregate: the mean of N chunks weighs N / C times their maximum."""


@dataclass(frozen=True)
class Recipe:
    """`realgap.text` describes each."""

    encoder: str | PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2"
    chunks: int = 10
    chunk_tokens: int = 512
    keep: str = "last"
    encoder_precision: str | None = None
    pooling: str = "mean"
    init: str = "small"
    fixed_n: bool = False
    learning_rate: float = 0.01
    epochs: int = 500
    patience: int = 20
    batch_size: int | None = None
    precision: str = "float32"

    @classmethod
    def of(cls, preset: str | None = None, **given: Any) -> Self:
        """The defaults, then the preset, then whatever is given and not None."""
        check_choice("--preset", preset, PRESETS)
        names = [field.name for field in fields(cls)]
        for name in given.keys() - set(names):
            raise RealgapError(f'There is no setting "{name}".{did_you_mean(name, names)}')
        return cls(**PRESETS.get(preset or "", {}) | {name: each for name, each in given.items() if each is not None})

    def __post_init__(self) -> None:
        for name, least, most in (
            ("chunks", 1, MOST_CHUNKS),
            ("chunk_tokens", 8, 2**17),
            ("epochs", 1, 10**5),
            ("patience", 1, 10**5),
            ("batch_size", 1, 10**9),
        ):
            check_count(f"--{name.replace('_', '-')}", value := getattr(self, name), least, most)
            object.__setattr__(self, name, value and int(value))
        check_range("--learning-rate", self.learning_rate, 0, math.inf)
        check_choice("--keep", self.keep, ("last", "first"))
        check_choice("--pooling", self.pooling, ("mean", "sum"))
        check_choice("--init", self.init, ("small", "wide"))
        check_choice("--precision", self.precision, PRECISIONS)
        check_choice("--encoder-precision", self.encoder_precision, PRECISIONS)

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
