"""What a training is given."""

from dataclasses import dataclass, field
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from realgap.data.load.features import Features

MOST_CATEGORIES = 50


@dataclass(frozen=True, eq=False)
class Part:
    """The rows of one part of the split."""

    frame: Any
    """The features as a dataframe: pandas if the table was, and otherwise Polars."""
    matrix: Any
    """The features as numbers, with categories one-hot and blanks filled in from the training rows."""
    label: Any
    """0 or 1. None for the test rows, which choose nothing."""
    weight: NDArray[np.float64] | None

    def __len__(self) -> int:
        return len(self.frame if self.matrix is None else self.matrix)

    def take(self, rows: NDArray[np.intp]) -> "Part":
        frame = None if self.frame is None else nw.from_native(self.frame, eager_only=True)[rows].to_native()
        return Part(frame, *(None if each is None else each[rows] for each in (self.matrix, self.label, self.weight)))


@dataclass(frozen=True, eq=False)
class Data:
    """The split, with the training rows in the order that the shuffle seed gives them."""

    train: Part
    validation: Part
    test: Part
    cores: int = 1
    """How many cores this training may fill."""
    remarks: dict[str, Any] = field(default_factory=dict)
    """Plain data that a training leaves here is kept with its scores."""


def encode(features: Features, train: NDArray[np.bool_], *, scale: bool) -> NDArray[Any]:
    """All rows as numbers, by medians, scales and lists of categories learnt from the training rows alone."""
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    dtype, blocks = np.float32 if scale else np.float64, []
    if features.numeric:
        numbers = features.frame[features.numeric].to_numpy()
        fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        blocks.append(make_pipeline(fill, StandardScaler() if scale else None).fit(numbers[train]).transform(numbers))
    if features.codes:
        codes = np.column_stack(list(features.codes.values()))
        one_hot = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False, dtype=np.uint8
        )
        blocks.append(one_hot.fit(codes[train]).transform(codes))
    return np.ascontiguousarray(np.hstack(blocks, dtype=dtype))
