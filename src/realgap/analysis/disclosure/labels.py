"""An audit of several labels as it is published.

Labels on the same rows have the same group sizes, so what one label shows of a size must not single out another's
decoys. A decoy of the family therefore either changes the sizes, by the same rows for all those labels, or else keeps
every size and changes each label's own counts. Each is corrected as a whole, since one label's counts move the others'
adjusted p-values.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.audit.labels import merge_notes
from realgap.analysis.audit.source import Source
from realgap.analysis.disclosure.audit import PublishedAudit, counts_of, dissent, with_few_cases
from realgap.analysis.disclosure.bounds import with_bounds
from realgap.analysis.disclosure.counts import Counts, Group
from realgap.analysis.disclosure.decoys import Edit, make_decoys
from realgap.analysis.disclosure.kinds import Kind, Kinds
from realgap.analysis.disclosure.published import Published
from realgap.metrics import Metric
from realgap.notes import Note

Audits = Mapping[str, Any]
"""By label."""
Replay = Callable[[Sequence[str], Edit], Audits]
"""Audits these labels on a decoy, in one family with the real rows of the others."""
Rejudge = Callable[[Audits], Audits]
"""Corrects the audits of all labels together."""


@dataclass(eq=False)
class PublishedLabels(Published):
    """Its `withheld` groups are those that are so for any label."""

    labels: Mapping[str, PublishedAudit]

    def __getitem__(self, name: str) -> pl.DataFrame:
        """Each label's own table has been checked."""
        if name not in self._tables:
            self._tables[name] = self._table(name)
        return self._tables[name]

    def tables(self, digits: int) -> Iterator[tuple[str, pl.DataFrame]]:
        for own in zip(*(each.tables(digits) for each in self.labels.values()), strict=True):
            yield own[0][0], stacked({label: table for label, (_, table) in zip(self.labels, own, strict=True)})

    @property
    def notes(self) -> tuple[Note, ...]:
        return merge_notes({label: each.notes for label, each in self.labels.items()})

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {name: metric for each in self.labels.values() for name, metric in each.metrics.items()}

    @property
    def least_size(self) -> str:
        return " or ".join(sorted({each.least_size for each in self.labels.values()}))

    @property
    def withheld_functions(self) -> list[str]:
        return [*dict.fromkeys(name for each in self.labels.values() for name in each.withheld_functions)]

    @property
    def is_coarsened(self) -> bool:
        return any(each.is_coarsened for each in self.labels.values())

    def _table(self, name: str) -> pl.DataFrame:
        tables = {label: each[name] for label, each in self.labels.items()}
        columns = {column for table in tables.values() for column in table.columns}
        return stacked({label: _with_bounds_among(columns, table) for label, table in tables.items()})

    def _sizes(self) -> pl.DataFrame:
        return pl.concat(each.by_size for each in self.labels.values())


def stacked(by_label: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """The labels' tables as one, which starts with the column "label"."""
    named = (
        table.select(pl.repeat(label, len(table), dtype=pl.String).alias("label"), pl.all())
        for label, table in by_label.items()
    )
    return pl.concat(named, how="diagonal_relaxed")


def _with_bounds_among(columns: set[str], table: pl.DataFrame) -> pl.DataFrame:
    """A figure that is exact for this label gets bounds too, if it has them for another."""
    for column in table.select(pl.selectors.numeric()):
        exact = column.cast(pl.Float64).to_numpy()
        _, least, most = with_bounds(column.name, exact, exact)
        if least.name in columns and least.name not in table.columns:
            table = table.with_columns(least, most)
    return table


def publish_labels(result: Any, real: Audits, replay: Replay, rejudge: Rejudge) -> PublishedLabels:
    counts = {label: counts_of(audit.source) for label, audit in real.items()}

    def noted(audits: Audits) -> Audits:
        return {label: with_few_cases(each, counts[label]) for label, each in audits.items()}

    def run(labels: Sequence[str], edit: Edit) -> Audits:
        return noted(replay(labels, edit))

    real = noted(real)

    def decoys(labels: Sequence[str], to_change: Counts) -> list[Audits]:
        def dissenting(decoy: Audits) -> set[Group]:
            return {group for label in labels for group in dissent(real[label], counts[label], decoy[label])}

        return make_decoys(to_change, partial(run, labels), dissenting, real[labels[0]].source.model.sample.scores)

    alike: dict[object, list[str]] = {}
    for label, audit in real.items():
        alike.setdefault(audit.source.predictions.origin, []).append(label)
    of_sizes = [decoys(labels, _sizes_of(real[labels[0]].source)) for labels in alike.values()]
    of_counts = [decoys([label], replace(counts[label], sizes_stand=True)) for label in real]
    family = [
        rejudge({**real, **{label: audit for part in together for label, audit in part.items()}})
        for each in (of_sizes, of_counts)
        for together in zip_longest(*each, fillvalue={})
    ]
    labels = {
        label: PublishedAudit.of(real[label], [real[label].source.measured], [each[label] for each in family], own)
        for label, own in counts.items()
    }
    withheld = frozenset(group for each in labels.values() for group in each.withheld)
    return PublishedLabels(result, next(iter(counts.values())).min_size, withheld, labels)


def _sizes_of(source: Source) -> Counts:
    """Only the rows of each set. Where a share of all rows is flagged, a reader could tell if their number changed."""
    every_row = Kind(np.ones(len(source.predictions.label)), settled=bool(source.settings.flag_rate))
    return Counts.of(source.grouping.attributes, Kinds([], [every_row]), source.withhold_below, source.people)
