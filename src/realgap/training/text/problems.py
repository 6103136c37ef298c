"""From a table of texts to a problem for each of its labels, all on one split.

A model must not be both trained and tested on copies of one text.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.load.texts import Document, TextTable
from realgap.data.parts import TRAIN
from realgap.notes import Note
from realgap.stats.arrays import Bools, Ints
from realgap.training.run import Problem
from realgap.training.split import Shares, check_parts

_LARGEST_SHARE, _FEW_ROWS = 0.05, 20
"""More rows than both of these cannot all go to one part without upsetting the split."""


class Copies:
    """Which rows have the same text."""

    def __init__(self, contents: Iterable[Hashable]) -> None:
        numbers: dict[int, int] = {}
        self.text = np.array([numbers.setdefault(hash(content), len(numbers)) for content in contents])
        """For each row, the number of its text."""
        self._times = np.bincount(self.text)[self.text]
        self._most_together = max(_FEW_ROWS, _LARGEST_SHARE * len(self.text))
        self._is_copied: Bools = (self._times > 1) & (self._times <= self._most_together)
        """A text that very many rows share is a stock phrase, which new cases will bring too."""

    @classmethod
    def of_documents(cls, documents: Sequence[Document]) -> "Copies":
        """Case and spacing do not count."""
        return cls(tuple(" ".join(document).casefold().split()) for document in documents)

    @classmethod
    def of_vectors(cls, array: NDArray[Any], rows: Ints) -> "Copies":
        return cls(array[row].tobytes() for row in rows)

    def joined_with(self, cluster: NDArray[np.int64] | None) -> NDArray[np.int64] | None:
        """Clusters that hold all copies of a text. The given ones stay if there is no copy, or if copies would
        chain too many of them together."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        if not len(copied := np.flatnonzero(self._is_copied)):
            return cluster
        n = len(self.text)
        own = np.arange(n) if cluster is None else cluster
        links = coo_array((np.ones(len(copied)), (own[copied], n + self.text[copied])), shape=(2 * n, 2 * n))
        joined = np.unique(connected_components(links, directed=False)[1][own], return_inverse=True)[1]
        too_large = np.bincount(joined).max() > self._most_together + np.bincount(own).max()
        return cluster if too_large or joined.max() + 1 == len(np.unique(own)) else joined

    def seen_too_early(self, part: NDArray[np.int8]) -> Bools:
        """The training rows whose text is among the validation or test rows."""
        trained: Bools = part == TRAIN
        return self._is_copied & trained & np.isin(self.text, self.text[~trained])

    def notes(self, *, joined: bool, left_out: bool) -> tuple[Note, ...]:
        """What was done about the copies."""
        done = {
            "Rows with the same text count as one cluster.": joined,
            "Training rows whose text is also among the validation or test rows were left out.": left_out,
            "Some text is shared by over a twentieth of the rows. It is taken for a stock phrase, and may be in "
            "every part.": self._times.max() > self._most_together,
        }
        message = " ".join(sentence for sentence, holds in done.items() if holds)
        return (Note("repeated-texts", message),) if message else ()


def split_texts(table: TextTable, shares: Shares, copies: Copies | None, folders: Sequence[Path]) -> list[Problem]:
    """The split looks at no label, so that a task's result is the same whichever others are asked for.

    Copies of a text go to one part. Where they cannot, as in the user's own split, those in training are left out.
    """
    joined = copies.joined_with(table.rows.cluster) if copies else table.rows.cluster
    part = shares.divide(replace(table.rows, cluster=joined) if table.part is None else table.rows, table.part)
    left_out = copies.seen_too_early(part) if copies else np.zeros(len(part), bool)
    is_joined = joined is not table.rows.cluster
    notes = copies.notes(joined=is_joined, left_out=bool(left_out.any())) if copies else ()
    problems = []
    for (rows, among), folder in zip(table.tasks, folders, strict=True):
        if joined is not None and is_joined:
            rows = replace(rows, cluster=np.unique(joined[among], return_inverse=True)[1])
        if left_out[among].any():
            rows, among = rows.take(np.flatnonzero(~left_out[among])), among[~left_out[among]]
        check_parts(rows, part[among])
        problems.append(Problem(replace(rows, notes=rows.notes + notes), part[among], among, folder, shares.settings))
    return problems
