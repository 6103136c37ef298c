"""The columns of a table that no option names, on the rows that are being loaded."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from realgap.data.arguments.inputs import Inputs
from realgap.data.clusters.glance import Glance, glance_at
from realgap.data.clusters.hints import ANY_HINT, SEED, UNIT, named_as
from realgap.data.columns.column import Column
from realgap.data.columns.ids import id_like, plainly_id
from realgap.data.tables.table import is_plain
from realgap.errors import RealgapError

_FIRST_ROWS = 256
_CHEAP_CELLS = 100_000
"""So many cells cost a few milliseconds, and a table within it is looked at whole."""
_MOST_FACTORS, _MOST_LEVELS = 12, 100
"""Bounds on the columns that a table of counts or a stratification key is made from."""
_BIRTHDAY = 8
"""Among 8 √n of n shuffled rows, an id with two rows to a value shows about 30 pairs."""


class Unused:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self._table, self._model = inputs, inputs.table or inputs.index, inputs.groups[0]
        self._enough = math.ceil(_BIRTHDAY * math.sqrt(len(self._model)))
        self._read: dict[str, Column] = {}
        places = self._table.header.places if self._table else {}
        self._places = {name: place for name, (place, *_) in places.items() if name not in inputs.used}
        self._hinted = [name for name in self._places if ANY_HINT.search(name.lower())]

    @cached_property
    def names(self) -> list[str]:
        """The columns' names, less those that plainly hold fractions, which identify no one."""
        fractions = self._table.fractions() if self._table else ()
        return [name for name, place in self._places.items() if place not in fractions]

    @cached_property
    def named_ids(self) -> list[str]:
        """The columns that are named as ids. One may be written as 101.001, or held as bytes."""
        plain = self._plain(names := list(filter(id_like, self._hinted)))
        return [name for name in names if name in plain or (plainly_id(name) and self._can_read(name))]

    @cached_property
    def named_units(self) -> list[str]:
        return self._plain([name for name in self._hinted if named_as(UNIT, name)])

    @property
    def named_seeds(self) -> list[str]:
        return self._plain([name for name in self._hinted if named_as(SEED, name)])

    @cached_property
    def glances(self) -> list[Glance]:
        """A look at the first rows of all columns and, in a long table, a longer one at those still in question."""
        cheap = min(_CHEAP_CELLS // max(1, len(self.names)), _CHEAP_CELLS // 10)
        if self._enough <= 2 * max(cheap, _FIRST_ROWS):
            return [self._glance(self.names, max(self._enough, cheap))]
        first = self._glance(self.names, _FIRST_ROWS)
        return [first, self._glance(first.undecided(), max(self._enough, cheap))]

    def constant_within(self, name: str) -> list[Column]:
        """Some columns of few values that, by the first rows, are constant within this one's."""
        return self.read(self.glances[0].constant_within(name, _MOST_LEVELS)[:_MOST_FACTORS])

    def corroborate(self, name: str) -> bool:
        """Whether a column with a few values, such as sex, is constant within this one's."""
        first = self.glances[0]
        glance = first if len(self.glances) == 1 else self._glance([name, *first.coarse(name)], self._enough)
        return name in glance.names and glance.corroborates(name)

    def are_cheap(self, names: Sequence[str]) -> bool:
        return len(names) * len(self._model) <= _CHEAP_CELLS

    def read(self, names: Sequence[str]) -> list[Column]:
        """These columns whole, in one pass, less any that do not fit the rows."""
        table, model = self._table, self._model
        if table and (new := [name for name in dict.fromkeys(names) if name not in self._read]):
            for name, column in table.read({name: name for name in new}, model.missing).items():
                fits = len(column) == len(model) if model.rows is None else len(column) > model.rows.max()
                if fits and is_plain(column.values.dtype):
                    self._read[name] = column if model.rows is None else column.take(model.rows)
        return [self._read[name] for name in dict.fromkeys(names) if name in self._read]

    def _plain(self, names: Sequence[str]) -> list[str]:
        """Those of these columns that hold text or whole numbers."""
        return self._glance(names, _FIRST_ROWS).names

    def _can_read(self, name: str) -> bool:
        try:
            return bool(self.read([name]))
        except RealgapError:  # no option names the column, so it may hold anything
            return False

    def _glance(self, names: Sequence[str], rows: int) -> Glance:
        table, model = self._table, self._model
        lines = np.arange(min(rows, len(model))) if model.rows is None else model.rows[:rows]
        if table is None or not names or (head := table.head(names, int(lines.max()) + 1)).is_empty():
            return Glance([], np.empty((0, len(lines)), np.uint64))
        if "" in names:  # as pandas saves an index; Polars makes a name up for it
            head = head.rename(dict.fromkeys(set(head.columns) - set(names), ""))
        glance = glance_at(head)
        return glance if model.rows is None else replace(glance, keys=glance.keys[:, lines[lines < len(head)]])
