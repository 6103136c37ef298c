"""From a table's unused columns to the one that ties its rows together, if any does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.clusters.blanks import filled_down
from realgap.data.clusters.hints import RUN, UNIT, named_as
from realgap.data.clusters.judge import Suspect, is_id, is_id_within_sites, is_unit, may_restart
from realgap.data.clusters.likeness import Traits
from realgap.data.clusters.patterns import FEWEST_ROWS
from realgap.data.clusters.stacks import Cells, Stack
from realgap.data.clusters.strata import Strata
from realgap.data.clusters.unused import Unused
from realgap.data.columns.column import Column
from realgap.data.columns.ids import id_like, to_cluster_codes
from realgap.data.predictions import Attribute
from realgap.errors import RealgapError

_MOST_READ = 6
"""How many columns are read whole for any one reason."""
_MOST_READ_IN_A_STACK = 100
"""Stacked runs with no id are refused, so the id is worth a longer search."""
_MOST_SITES, _FEWEST_PEOPLE = 300, 20
_NEARLY_EVEN = 1.02
"""The unevenness of ids in runs that lack only a few cases."""
_NEARLY = 0.9
"""A column that ties this share of the best one's rows is as good, and then the better evidence wins."""


@dataclass(frozen=True, eq=False)
class IdSearch:
    unused: Unused
    traits: Traits

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.traits)

    @cached_property
    def id(self) -> Suspect | None:
        """Of several, such as a patient and an admission, the one that ties the most rows."""
        ids = [each for each in self._suspects if is_id(each) and not self._holds_strata(each)]
        found = [each for each in ids if not any(_counts_within(each, other) for other in self._suspects)]
        if not any(each.fixes_a_group for each in found):
            found = sorted(self._paired_ids(), key=_likeness)[-1:] or found
        surer = [each for each in found if each.is_personal]
        # In stacked runs any column that describes the cases ties like rows, and need be no id for that.
        if not surer and (not found or self.cells.stack):
            return None
        found = surer or found
        most = max(each.ties for each in found)
        return max((each for each in found if each.ties >= _NEARLY * most), key=_credit)

    @property
    def units(self) -> Suspect | None:
        """The sites or templates, if the table has any."""
        return _best_units([each for each in self._suspects if not is_id(each)], self.id)

    def named_units(self, clusters: Suspect) -> Suspect | None:
        """The sites beside clusters that the user gave. Only a name is reason enough to read on then."""
        return _best_units(self._read(self.unused.named_units[:_MOST_READ]), clusters)

    def runs_of(self, ids: Suspect) -> Stack | None:
        """The runs that each hold all of these ids, if there are such."""
        runs, cases = int(np.median(ids.sizes)), len(ids.sizes)
        named = [name for name in self.unused.glances[0].names if named_as(RUN, name)]
        for run in self._read(named[:_MOST_READ]):
            met = np.count_nonzero(np.bincount(_crossed(run.codes, ids.codes) + 1)[1:])
            if 1 < len(run.sizes) <= runs and met >= _NEARLY * cases * len(run.sizes):
                return Stack(len(run.sizes), run.name)
        in_blocks = runs > 1 and ids.unevenness <= _NEARLY_EVEN and _all_differ(pl.Series(ids.codes[:cases]))
        return Stack(runs) if in_blocks and cases >= FEWEST_ROWS else None

    @cached_property
    def stack(self) -> Stack | None:
        """The runs that the table is a stack of, with their column if it has one."""
        found = (self.cells.by_column(each.name, each.codes) for each in self._run_columns())
        return max(filter(None, [*found, self.cells.stack]), key=lambda stack: stack.runs, default=None)

    def _holds_strata(self, suspect: Suspect) -> bool:
        return not id_like(suspect.name) and Strata(suspect, self.unused).explain_it()

    def _run_columns(self) -> list[Suspect]:
        glance, possible = self.unused.glances[0], self.cells.possible_runs
        is_cheap = self.unused.are_cheap(self.unused.names)
        few = glance.values <= self.cells.most_runs
        in_any_order = bool(self.cells.stack) or self.cells.could_be_shuffled or is_cheap
        could_be = glance.in_runs | (in_any_order & (glance.values > 1))
        could_be &= few if is_cheap else glance.values <= max(possible, default=0)
        likely = np.isin(glance.values, possible) | glance.in_runs
        names = [name for name in glance.named(few) if named_as(RUN, name)]
        names += glance.named(could_be & likely) + glance.named(could_be & ~likely)
        return self._read(names[:_MOST_READ])

    @cached_property
    def _suspects(self) -> list[Suspect]:
        """The columns that their names or first rows give reason to read."""
        promise: dict[str, float] = {}
        for glance in self.unused.glances:  # the longer look overrules the shorter
            promise |= dict.fromkeys(glance.names, 0) | glance.promise(self.traits)
        likeliest = sorted(filter(promise.get, promise), key=promise.__getitem__, reverse=True)
        reasons = (self.unused.named_ids, self.unused.named_units, likeliest, self._corroborated(besides=likeliest))
        return self._read([*(name for names in reasons for name in names[:_MOST_READ]), *self._unseen()])

    def _corroborated(self, besides: Sequence[str]) -> list[str]:
        """Columns within whose values another unused one is constant. That takes a look each, so only a few get it."""
        names = [name for name in self.unused.glances[-1].sparsely_repeating() if name not in besides]
        return list(filter(self.unused.corroborate, names)) if len(names) <= _MOST_READ else []

    def _unseen(self) -> list[str]:
        """Columns that have yet to repeat, as far as there is a sign that the table comes in blocks."""
        first, last = self.unused.glances[0], self.unused.glances[-1]
        names = last.hardly_repeating()
        if not names or last.keys.shape[1] == len(self.traits.labels.blank):
            return []
        if self.cells.stack or self.unused.are_cheap(names):
            return names[:_MOST_READ_IN_A_STACK]
        in_blocks = first.has_dates or (last.in_runs & (last.values <= 2)).any()
        return names[:_MOST_READ] if in_blocks else []

    def _paired_ids(self) -> Iterator[Suspect]:
        """Ids whose numbers start afresh at each site, or in each group."""
        numbers = [each for each in self._suspects if may_restart(each)][:2]
        if not numbers:
            return
        glance = self.unused.glances[0]
        few = glance.named(glance.in_runs) + glance.named((glance.values > 1) & (glance.values <= glance.repeats))
        units = self._read([*self.unused.named_units, *few][:_MOST_READ])
        sites: list[Suspect | Attribute] = [*units, *self.traits.attributes]
        for number, site in product(numbers, sites):
            if site.name != number.name and site.codes.max() < _MOST_SITES and _restarts(number.codes, site.codes):
                pair = Suspect("", _crossed(site.codes, number.codes), self.traits)
                if is_id_within_sites(pair, number) and not self._holds_strata(number):
                    yield replace(pair, name=number.name, within=site.name)

    def _read(self, names: Sequence[str]) -> list[Suspect]:
        return [suspect for column in self.unused.read(names) if (suspect := self._to_suspect(column))]

    def _to_suspect(self, column: Column) -> Suspect | None:
        """None for a column in which nothing repeats."""
        values = column.values
        if not values.has_nulls() and _all_differ(values):
            return None
        try:
            codes = to_cluster_codes(column)
        except RealgapError:
            if id_like(column.name):
                raise
            return None
        if id_like(column.name):
            codes = filled_down(codes, self.traits)
        return Suspect(column.name, codes, self.traits, partial(self.unused.corroborate, column.name), values)


def _best_units(suspects: Sequence[Suspect], clusters: Suspect | None) -> Suspect | None:
    coarser = [each for each in suspects if clusters is None or len(each.sizes) <= len(clusters.sizes) / 2]
    return max(filter(is_unit, coarser), key=lambda each: (named_as(UNIT, each.name), each.nested), default=None)


def _counts_within(number: Suspect, person: Suspect) -> bool:
    """Whether a column that is only named as an id divides each person's rows, as a count of visits does."""
    if person is number or len(person.sizes) < _FEWEST_PEOPLE or number.nested or number.partly_alike:
        return False
    if not (person.fixes_a_group or person.rules_outcomes):
        return False
    both = _crossed(number.codes, person.codes)
    return bool(np.count_nonzero(both >= 0) - (both.max() + 1) < person.ties / 2)


def _all_differ(values: pl.Series) -> bool:
    hashes = np.sort(values.hash().to_numpy())
    return bool((hashes[1:] != hashes[:-1]).all())


def _likeness(suspect: Suspect) -> tuple[bool, float]:
    return suspect.fixes_a_group, max(each.excess for each in suspect.outcomes)


def _credit(suspect: Suspect) -> tuple[bool, float, int]:
    return id_like(suspect.name), round(suspect.purity, 2), suspect.ties


def _restarts(numbers: NDArray[np.int64], sites: NDArray[Any]) -> bool:
    """Whether the lowest number occurs at most sites, and there are several."""
    everywhere = np.count_nonzero(np.bincount(sites + 1)[1:])
    return len(np.unique(sites[(numbers >= 0) & (numbers <= 1)])) > max(1, int(everywhere) / 2)


def _crossed(sites: NDArray[Any], numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    both = pl.Series((sites + 1).astype(np.int64) * (numbers.max() + 1) + numbers).rank("dense").to_numpy()
    return np.where(numbers < 0, -1, both.astype(np.int64) - 1)
