"""A study as it is published.

Its draws and resamples would all change on a decoy, so it is coarsened by rule. Counts are rounded. So is each seed's
AUC, which is a multiple of 1 / (positives × negatives): to a digit that is too coarse to show that spacing. Another
metric's values are rounded as `study_steps` says.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.disclosure import SMALL_COUNT, WITHHOLD_NOTHING
from realgap.analysis.disclosure.bounds import rounding_to, with_bounds
from realgap.analysis.disclosure.published import GROUP, Published
from realgap.analysis.disclosure.study_steps import steps_for
from realgap.analysis.schemas.columns import Role
from realgap.analysis.schemas.study import is_auc
from realgap.errors import RealgapError
from realgap.stats.arrays import Floats

_COUNT_STEP = 20
_DECIMALS = 3
_FINER = 5
_AS_THEY_ARE = (Role.KEY, Role.TALLY, Role.VERDICT, Role.WORDS)
_OF_RATES = ("tasks", "gap_tests", "gap_counts")
"""The tables that hold no values of the study's own metric."""
_WITHOUT_UNIT = ("share", "conf_low", "conf_high", "p_value", "p_adjusted")


@dataclass(eq=False)
class PublishedStudy(Published):
    @cached_property
    def is_coarsened(self) -> bool:
        has_secrets = bool(self.withheld or self.result.has_small_cell or self._sets["thin"].any())
        has_secrets |= not is_auc(self.result.metric) and self.result.steps["small"].any()
        return has_secrets and self.min_size > WITHHOLD_NOTHING

    def count(self, n: int) -> str | None:
        return self._count(*(end.item() for end in self._count_bounds(np.array([n], float))))

    def _sizes(self) -> pl.DataFrame:
        sizes: pl.DataFrame = self.result.by_group.select(*GROUP, "n")
        return sizes

    def _table(self, name: str) -> pl.DataFrame:
        table, roles = self._own(self.result, name), self._roles(name)
        has_steps = not is_auc(self.result.metric) and name not in _OF_RATES
        table = self._without_small_draws(name, table) if has_steps else table
        columns: list[pl.Series] = []
        digits = self._digits(name, table) if self.is_coarsened else None
        for column in table:
            if roles[column.name] is Role.PEOPLE:
                columns.append(self._counts(column.name, *self._count_bounds(column.cast(pl.Float64).to_numpy())))
            elif digits is None or roles[column.name] in _AS_THEY_ARE:
                columns.append(column)
            elif has_steps and roles[column.name] is not Role.SIZE and column.name not in _WITHOUT_UNIT:
                columns += _in_steps(column, roles[column.name], steps_for(self.result.steps, name, table, column.name))
            else:
                columns += _coarsened(column, roles[column.name], digits)
        return pl.DataFrame(columns)

    def _without_small_draws(self, name: str, table: pl.DataFrame) -> pl.DataFrame:
        """The mean of a few rows is withheld, whether they are a group or were drawn from one."""
        of_few = pl.col("task").is_in(self.result.tasks.filter(pl.col("equal_size") < self.min_size)["task"].to_list())
        if name == "spread":
            return table.remove(of_few, measure="equal_size_difference")
        return table.remove(of_few) if name == "equal_size" else table

    def _count_bounds(self, counts: Floats) -> tuple[Floats, Floats]:
        if not self.is_coarsened:
            return counts, counts
        low = (counts + _COUNT_STEP / 2) // _COUNT_STEP * _COUNT_STEP - _COUNT_STEP / 2
        small = counts < SMALL_COUNT
        return np.where(small, counts, low), np.where(small, counts, low + _COUNT_STEP - 1)

    @cached_property
    def _sets(self) -> pl.DataFrame:
        """For each task and each of its groups: whether it has a small count, and the decimals of one seed's AUC."""
        sets: pl.DataFrame = pl.concat([self.result.by_group, self.result.tasks], how="diagonal_relaxed")
        thin, pairs = [], []
        for part in ("", "validation_"):
            positives, negatives = pl.col(f"{part}n_positive"), pl.col(f"{part}n") - pl.col(f"{part}n_positive")
            small = pl.min_horizontal(positives, negatives).is_between(1, SMALL_COUNT - 1)
            thin.append(small.fill_null(False))
            # A small count is taken as 1, so that the number of digits does not tell it.
            pairs.append(pl.when(small).then(f"{part}n").otherwise(positives * negatives).replace(0, None))
        decimals = pl.min_horizontal(pairs).log10().floor().fill_null(_DECIMALS)
        return sets.select("task", *GROUP, "compared", thin=pl.any_horizontal(thin), decimals=decimals)

    def _digits(self, name: str, table: pl.DataFrame) -> pl.DataFrame:
        """For each row: whether its group is `thin`, the `decimals` of its AUCs, and those of the `overall` AUC."""
        keys = [key for key in ("task", *GROUP) if key in table.columns]
        wholes = self._sets.filter(pl.col("group").is_null()).select("task", overall="decimals")
        own = self._sets.filter(pl.col("compared") if name == "ranges" else pl.col("group").is_not_null())
        rows = table.select(keys)
        if "group" in keys or name == "ranges":
            coarsest = own.group_by(keys).agg(pl.col("decimals").min(), pl.col("thin").any())
            rows = rows.join(coarsest, keys, "left", maintain_order="left")
        rows = rows.join(wholes, "task", "left", maintain_order="left") if "task" in keys else rows
        every_column = pl.DataFrame(schema={"thin": bool, "decimals": float, "overall": float})
        rows = pl.concat([every_column, rows], how="diagonal")
        overall = pl.col("overall").fill_null(_DECIMALS)
        decimals = pl.col("decimals").fill_null(overall if name == "by_seed" else overall.clip(0, _DECIMALS))
        return rows.select(pl.col("thin").fill_null(False), overall, decimals)


def _coarsened(column: pl.Series, role: Role, digits: pl.DataFrame) -> list[pl.Series]:
    values, name = column.cast(pl.Float64).to_numpy(), column.name
    if role is Role.SIZE:
        return [column.round_sig_figs(1)]
    if role is Role.OVER_SEEDS:
        return [column.round_sig_figs(_DECIMALS)]
    if role in (Role.SEED_AUC, Role.OVERALL_AUC):
        decimals = digits["overall" if role is Role.OVERALL_AUC else "decimals"].to_numpy()
        return with_bounds(name, *rounding_to(name, values, decimals))
    low, high = rounding_to(name, values, _DECIMALS)
    return with_bounds(name, np.where(digits["thin"], np.nan, low), high)  # an interval tells how many cases it has


def _in_steps(column: pl.Series, role: Role, rows: pl.DataFrame) -> list[pl.Series]:
    values, name, step = column.cast(pl.Float64).to_numpy(), column.name, rows["step"].to_numpy()
    withheld = np.isinf(step)
    if role is Role.OVER_SEEDS:
        return [column.round_sig_figs(2).set(pl.Series(withheld), None)]
    if role is Role.FIGURE:  # a mean over seeds or groups, or a limit, has no spacing to show
        step = np.where(rows["small"], step, step / _FINER)
    low, high = rounding_to(name, values, -np.log10(np.where(withheld | (step == 0), 1, step)))
    if name.endswith(("_low", "_high")):  # an interval tells how many cases it has
        withheld |= rows["small"].to_numpy()
    return with_bounds(name, np.where(withheld, np.nan, low), high)


def publish_study(study: Any, min_size: int) -> PublishedStudy:
    if study.by_group.filter("compared", pl.col("n") < min_size).height:
        raise RealgapError(
            f"Groups under {min_size:,} rows are part of this study's figures for other groups. "
            f"To withhold them, study the runs again with min_group_size={min_size}."
        )
    # A group with no rows here is small too: it may have a few elsewhere.
    small = study.by_group.filter(pl.col("n") < min_size, min_size > WITHHOLD_NOTHING)
    return PublishedStudy(study, min_size, frozenset(small.select(GROUP).rows()))
