"""A result under the rules of disclosure. Pages, figures and exports see tables only through this."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain
from operator import or_
from typing import Any, Self

import numpy as np
import polars as pl

from realgap.analysis.disclosure import WITHHOLD_NOTHING
from realgap.analysis.disclosure.bounds import WITHHELD, Bounded, count_text, true_digits, with_bounds
from realgap.analysis.disclosure.counts import ROWS, Counts, Group
from realgap.analysis.disclosure.single_rows import SingleRows
from realgap.analysis.measure import Measured
from realgap.analysis.schemas import SCHEMAS, check_declared
from realgap.analysis.schemas.columns import Role
from realgap.metrics import Metric
from realgap.notes import Note, public_notes
from realgap.stats.arrays import Floats

GROUP = ["attribute", "group"]
_JUDGED = ("remedy", "requirement", *GROUP, "metric")
"""The keys of the tables in which a decoy must give the same verdicts."""
_VERDICTS = {"verdict": ("estimate", "conf_low", "conf_high"), "four_fifths": ("ratio", "ratio_low", "ratio_high")}
"""Each kind of verdict, and the figures that it rests on."""
_JITTER = 0.001
"""Limits move by less where only other groups' rows have changed."""


@dataclass(eq=False)
class Published(ABC):
    result: Any
    min_size: int
    withheld: frozenset[Group]
    _tables: dict[str, pl.DataFrame] = field(default_factory=dict, init=False)

    def __getitem__(self, name: str) -> pl.DataFrame:
        """A table less the withheld groups, with its counts as text. Put it into words through `bounds.rows_of`.

        A table or column that `schemas` does not declare is refused.
        """
        if name not in self._tables:
            check_declared(self.result.kind, name, getattr(self.result, name))
            self._tables[name] = self._without_rare_classes(self._table(name))
        return self._tables[name]

    def tables(self, digits: int) -> Iterator[tuple[str, pl.DataFrame]]:
        """Every table as it is exported, with at most so many significant digits of a figure that has bounds."""
        names = (name for name in self.result.parts if isinstance(getattr(self.result, name), pl.DataFrame))
        return ((name, true_digits(self[name], digits, self._units(self[name]))) for name in names)

    def largest(self, attribute: str, most: int, least_rows: int = 0) -> list[str]:
        """An attribute's largest groups, largest first."""
        return self.by_size.filter(pl.col("n") >= least_rows, attribute=attribute)["group"].to_list()[:most]

    @cached_property
    def by_size(self) -> pl.DataFrame:
        """The groups that are shown, largest first. Their `n` is not for print."""
        sizes = without_groups(self._sizes(), self.withheld).sort("n", descending=True, maintain_order=True)
        return sizes.unique(GROUP, keep="first", maintain_order=True)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """Those that the tables name."""
        return {name: each for name, each in self.result.metrics.items() if name not in self.withheld_metrics}

    @cached_property
    def withheld_metrics(self) -> dict[str, Metric]:
        """Those of a rare class, whose names would name it."""
        return of_classes(self.result.metrics, self.rare_classes)

    @property
    def rare_classes(self) -> frozenset[int]:
        """The classes with fewer rows in all than a group must have, and of very many all but the largest."""
        return frozenset()

    @property
    def least_size(self) -> str:
        """What a group must have to be shown, in words."""
        return f"{self.min_size:,} rows"

    @property
    def withheld_functions(self) -> list[str]:
        """The user's own functions of which some value is not shown, as it may be one row's."""
        return []

    @property
    def omits_rows(self) -> bool:
        return bool(self.withheld or self.withheld_metrics)

    @property
    def notes(self) -> tuple[Note, ...]:
        return public_notes(self.result.notes)

    @property
    @abstractmethod
    def is_coarsened(self) -> bool:
        """Whether some figures have lost digits."""

    def _units(self, table: pl.DataFrame) -> Floats | float:
        """For each row, 1 or, if its metric is in tiny numbers, about their size."""
        if "metric" not in table.columns:
            return 1
        units = {name: min(1.0, 10.0 ** (3 - each.scale.digits)) for name, each in self.metrics.items()}
        return np.array([units.get(name, 1.0) for name in table["metric"]])

    def _roles(self, name: str) -> dict[str, Role]:
        return {column: declared.role for column, declared in SCHEMAS[self.result.kind][name].items()}

    def _own(self, version: Any, name: str) -> pl.DataFrame:
        """The rows and words of one version's table that may be shown."""
        private = [column for column, role in self._roles(name).items() if role is Role.PRIVATE]
        table = without_groups(getattr(version, name), self.withheld).drop(private, strict=False)
        return table.with_columns(pl.selectors.matches("^reason$").str.replace(r" among [\d,]+ rows?$", ""))

    def _without_rare_classes(self, table: pl.DataFrame) -> pl.DataFrame:
        if not self.withheld_metrics or "metric" not in table.columns:
            return table
        return table.filter(~pl.col("metric").is_in(list(self.withheld_metrics)))

    def _count(self, low: float | None, high: float | None) -> str | None:
        return count_text(low, high, masked=self.min_size > WITHHOLD_NOTHING)

    def _counts(self, name: str, low: Floats, high: Floats) -> pl.Series:
        lows, highs = (pl.Series(each, nan_to_null=True) for each in (low, high))
        return pl.Series(name, list(map(self._count, lows, highs)), pl.String)

    @abstractmethod
    def _table(self, name: str) -> pl.DataFrame: ...

    @abstractmethod
    def _sizes(self) -> pl.DataFrame: ...


@dataclass(eq=False)
class AmongDecoys(Published):
    """Shows what the real result has in common with the same result on some decoys."""

    decoys: Sequence[Any]
    counts: Counts
    single_rows: SingleRows

    @classmethod
    def of(cls, result: Any, models: Iterable[Measured], decoys: Sequence[Any], counts: Counts) -> Self:
        single_rows = SingleRows.of(models, counts.min_size)
        return cls(result, counts.min_size, counts.withheld_groups, decoys, counts, single_rows)

    @property
    def least_size(self) -> str:
        return f"{self.min_size:,} people or households" if self.counts.of_people else super().least_size

    @property
    def withheld_functions(self) -> list[str]:
        return sorted({metric for metric, *group in self.single_rows.values if tuple(group) not in self.withheld})

    @property
    def is_coarsened(self) -> bool:
        return bool(self.decoys)

    @property
    def rare_classes(self) -> frozenset[int]:
        return self.counts.rare_classes

    def setting(self, name: str) -> Bounded:
        """A number in the result's settings."""
        values = [version.settings[name] for version in (self.result, *self.decoys)]
        return Bounded(min(values), max(values))

    @property
    def n_rows(self) -> str | None:
        rows = self.setting("n_rows")
        return self._count(rows.least, rows.most)

    def _sizes(self) -> pl.DataFrame:
        sizes = [(*group, self.counts.values[number, ROWS]) for group, number in self.counts.groups.items()]
        return pl.DataFrame(sizes, [*GROUP, "n"], orient="row")

    def _table(self, name: str) -> pl.DataFrame:
        roles = self._roles(name)
        keys = [column for column, role in roles.items() if role is Role.KEY]
        versions = _aligned([self._own(version, name) for version in (self.result, *self.decoys)], keys)
        columns: list[pl.Series] = []
        for real, *others in zip(*versions, strict=True):
            if roles[real.name] is Role.PEOPLE:
                columns.append(self._counts(real.name, *_bounds([real, *others])))
            elif roles[real.name] is Role.FIGURE and (hidden := self.single_rows.hides(versions[0], real.name)).any():
                low, high = _bounds([real, *others])
                columns += with_bounds(real.name, np.where(hidden, np.nan, low), high)
            elif not others or real.name in keys or (not real.dtype.is_float() and all(map(real.equals, others))):
                columns.append(real)
            elif real.dtype.is_numeric():
                columns += with_bounds(real.name, *_bounds([real, *others]))
            elif roles[real.name] is Role.VERDICT:
                telling = (_dissents(versions[0], decoy, real.name) for decoy in versions[1:])
                near_secrets = map(self._near_secrets, versions)
                columns.append(real.set(reduce(or_, telling) & reduce(or_, near_secrets), WITHHELD))
            else:
                columns.append(real.set(reduce(or_, map(real.ne_missing, others)), None))
        return pl.DataFrame(columns)

    def _near_secrets(self, table: pl.DataFrame) -> pl.Series:
        """The rows about a group that has a withheld count, or about a whole attribute."""
        if not (sides := _sides(table)):
            return pl.Series(["attribute" in table.columns] * len(table), dtype=pl.Boolean)
        thin = {group for group, number in self.counts.groups.items() if self.counts.with_secrets[number]}
        return pl.Series([not thin.isdisjoint(groups) for groups in zip(*sides, strict=True)], dtype=pl.Boolean)


def of_classes(metrics: Mapping[str, Metric], classes: frozenset[int]) -> dict[str, Metric]:
    return {name: each for name, each in metrics.items() if each.of_class in classes}


def without_groups(table: pl.DataFrame, groups: frozenset[Group]) -> pl.DataFrame:
    """Less the rows of these groups, and those that are measured against them."""
    for column in ("group", "reference"):
        if groups and {"attribute", column} <= set(table.columns):
            hidden = pl.DataFrame(list(groups), ["attribute", column], orient="row")
            table = table.join(hidden, ["attribute", column], "anti", maintain_order="left")
    return table


def dissenting_groups(real: pl.DataFrame, decoy: pl.DataFrame, withheld: frozenset[Group]) -> set[Group]:
    """Both sides of each verdict on which a decoy's table differs.

    Of withheld groups, all that is told is that there is a finding.
    """
    findings = (each.filter(pl.col("verdict").is_in(["gap", "widened"])) for each in (real, decoy))
    found, also_found = ({*chain(*_sides(table))} for table in findings)
    keys = [key for key in _JUDGED if key in real.columns]
    real, decoy = _aligned([without_groups(real, withheld), without_groups(decoy, withheld)], keys)
    return {*chain(*_sides(real.filter(_dissents(real, decoy, "verdict"))))} | ((found ^ also_found) & withheld)


def _sides(table: pl.DataFrame) -> list[list[Group]]:
    """Each row's group, and each row's reference, as far as the table has them."""
    return [table.select("attribute", side).rows() for side in ("group", "reference") if side in table.columns]


def _dissents(real: pl.DataFrame, decoy: pl.DataFrame, verdict: str) -> pl.Series:
    """Where a verdict would give a decoy away. One that differs only through the correction for other gaps stands."""
    figure, low, high = _VERDICTS[verdict]
    if figure not in real.columns:
        return real[verdict].ne_missing(decoy[verdict])
    moved = real[figure].round(12).ne_missing(decoy[figure].round(12))
    for limit in (low, high):
        moved |= ((real[limit] - decoy[limit]).abs() > _JITTER).fill_null(False)
    return real[verdict].ne_missing(decoy[verdict]) & moved


def _aligned(versions: Sequence[pl.DataFrame], keys: list[str]) -> list[pl.DataFrame]:
    """The rows that all versions of a table have, in the first one's order."""
    shared = versions[0].select(keys)
    if all(version.select(keys).equals(shared) for version in versions):
        return list(versions)
    for version in versions[1:]:
        shared = shared.join(version, keys, "semi", maintain_order="left")
    return [shared.join(version, keys, maintain_order="left").select(version.columns) for version in versions]


def _bounds(versions: Sequence[pl.Series]) -> tuple[Floats, Floats]:
    """The least is NaN where any version is null, and the most where all are."""
    values = np.array([each.cast(pl.Float64).to_numpy() for each in versions])
    return values.min(axis=0), np.fmax.reduce(values, axis=0)
