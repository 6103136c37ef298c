"""Array types, and the array operations that the statistics share."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


class Arrays:
    """The base of a dataclass whose fields are arrays with the same first axes, or further such dataclasses."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(getattr(self, name)[index] for name in self.__dataclass_fields__))

    def where(self, keep: Bools, other: Self) -> Self:
        """Its own entries where they are to be kept, and elsewhere the other's. All fields must be arrays."""
        return type(self)(
            *(np.where(keep, getattr(self, name), getattr(other, name)) for name in self.__dataclass_fields__)
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self], axis: int = 0) -> Self:
        columns = ([getattr(part, name) for part in parts] for name in cls.__dataclass_fields__)
        return cls(*(getattr(each[0], "concatenate", np.concatenate)(each, axis) for each in columns))

    @classmethod
    def column_stack(cls, columns: Sequence[Self]) -> Self:
        return cls.concatenate([column[:, None] for column in columns], axis=1)


def divide(numerator: Floats | float, denominator: Floats, otherwise: float = np.nan) -> Floats:
    """The quotient, or `otherwise` where the denominator is not positive."""
    out = np.full(np.broadcast(numerator, denominator).shape, float(otherwise))
    np.divide(numerator, denominator, out=out, where=denominator > 0)
    return out


def blocks(items: Ints, size: int) -> list[Ints]:
    """The items in runs of this size, or of one if it is less."""
    return np.split(items, range(max(size, 1), len(items), max(size, 1)))
