"""A column as a few named values. The text is looked at once per distinct value, not once per row."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.column import Column
from realgap.data.columns.spelling import BLANK, bare_key, natural_order, spell
from realgap.data.predictions import MISSING


class Categories(NamedTuple):
    """The values that occur in a column, in natural order with the blank one last."""

    keys: tuple[str, ...]
    names: tuple[str, ...]
    """The commonest spelling of each."""
    sizes: tuple[int, ...]
    codes: NDArray[np.int32]
    """Each row's index into the above."""
    respelled: tuple[str, ...]
    """The names of those that are spelled in more than one way."""

    def sizes_of(self, keys: Collection[str]) -> dict[str, int]:
        """How many rows hold each of these values."""
        return {each: size for each, size in zip(self.keys, self.sizes, strict=True) if each in keys}

    def rows_with(self, keys: set[str] | frozenset[str]) -> NDArray[np.bool_]:
        """Marks the rows that hold any of these values."""
        return np.array([each in keys for each in self.keys], dtype=np.bool_).take(self.codes)


def to_categories(column: Column) -> Categories:
    """Gather the values that differ only in case, spacing, stray punctuation or a decimal zero."""
    distinct, codes = column.distinct
    texts, codes = distinct.to_list(), codes.astype(np.intp, copy=False)  # as both counting and gathering need
    missing = set(map(bare_key, column.missing))
    keys = [BLANK if each in missing else each for each in map(bare_key, texts)]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    variants: Counter[str] = Counter()
    for text, each, size in zip(texts, keys, np.bincount(codes).tolist(), strict=False):
        if size:
            spellings[each][spell(text) if each else MISSING] += size
            variants[each] += 1
    order = sorted(spellings, key=lambda each: (each == BLANK, natural_order(each)))
    names = {each: max(sorted(spellings[each]), key=spellings[each].__getitem__) for each in order}
    places = {each: place for place, each in enumerate(order)}
    return Categories(
        keys=tuple(order),
        names=tuple(names.values()),
        sizes=tuple(spellings[each].total() for each in order),
        codes=np.array([places.get(each, 0) for each in keys], dtype=np.int32).take(codes),
        respelled=tuple(names[each] for each in order if each and variants[each] > 1),
    )
