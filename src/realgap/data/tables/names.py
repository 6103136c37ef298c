"""From the column names and patterns that the user typed to a table's own."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import translate
from functools import cached_property

from realgap.data.columns.spelling import fold, natural_order, tidy
from realgap.errors import RealgapError, did_you_mean
from realgap.limits import check_size
from realgap.wording import listing

_SAVED_INDEX = re.compile(r"\(index( \d+)?\)|__index_level_\d+__|__null_dask_index__|Unnamed: 0(\.\d+)*|\.\.\.1")
"""What realgap, Arrow, Dask, pandas and R's readr call an index that had no name."""


class Header:
    """A table's column names. An exact name wins; failing that, case and spaces are ignored."""

    def __init__(self, names: Iterable[object], source: str = "the table", index: Collection[str] = ()) -> None:
        self.names = [str(name) for name in names]
        self.source = source
        self._index = index
        check_size(source, "columns", len(self.names), "Keep only the columns that are needed.")

    @cached_property
    def index_names(self) -> tuple[str, ...]:
        """The columns that are a dataframe's index, or were. They may be named or tie rows, but are no features."""
        return tuple(name for name in self.names if name in self._index or _SAVED_INDEX.fullmatch(name))

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The positions of each name. A file or a pandas frame may have one name twice."""
        places = defaultdict(list)
        for place, name in enumerate(self.names):
            places[name].append(place)
        return dict(places)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self.places:
            spellings[fold(name)].append(name)
        return {folded: names for folded, names in spellings.items() if folded}

    def holds(self, name: str) -> bool:
        """Whether a name or pattern fits any column."""
        return fold(name) in self._spellings or bool(self._fitting(name))

    def places_of(self, names: Iterable[str]) -> list[int]:
        """The positions of all the columns that these names and patterns may mean, in order."""
        fitting = (own for name in names for own in self._spellings.get(fold(name)) or self._fitting(name))
        return sorted({place for own in fitting for place in self.places[own]})

    def find(self, name: str) -> str:
        """The one column with this name."""
        if name in self.places:
            return name
        found = self._spellings.get(fold(name), [])
        if not found:
            raise self._unknown(f'No column "{name}"', did_you_mean(name, map(tidy, self.names)))
        if len(found) > 1:
            raise RealgapError(
                f'"{name}" could be any of {len(found)} columns in {self.source}: {listing(found)}. Type one exactly.'
            )
        return found[0]

    def match(self, pattern: str, *, taken: Collection[str] = ()) -> list[str]:
        """The column with this name, or else those that fit the pattern and are not taken, in natural order."""
        if not is_pattern(pattern) or fold(pattern) in self._spellings:
            return [self.find(pattern)]
        fitting = [name for name in self._fitting(pattern) if name not in self.index_names]
        found = [self.find(name) for name in fitting if name not in taken]
        if not found:
            raise self._unknown(f'No unused column fits "{pattern}"', "")
        return sorted(found, key=lambda name: natural_order(tidy(name)))

    def _fitting(self, pattern: str) -> list[str]:
        if not is_pattern(pattern):
            return []
        fits = re.compile(translate(fold(pattern))).match
        return [name for folded, names in self._spellings.items() if fits(folded) for name in names]

    def _unknown(self, problem: str, hint: str) -> RealgapError:
        names = [tidy(name) for name in self.names if name.strip()]
        return RealgapError(f"{problem} in {self.source}.{hint} Columns: {listing(names)}.")


def by_position(columns: int) -> list[str]:
    """The names of the columns of a file that has no header."""
    return [f"column_{place + 1}" for place in range(columns)]


def unnamed_index(level: int, levels: int) -> str:
    """What to call a level of an index that has no name."""
    return "(index)" if levels == 1 else f"(index {level + 1})"


def is_pattern(name: str) -> bool:
    """Whether a name has a wildcard in it."""
    return any(mark in name for mark in "*?[")
