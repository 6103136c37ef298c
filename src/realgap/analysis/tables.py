"""Tidy tables of what was measured. What is undefined is null."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.analysis.measure import Measured, Sets
from realgap.metrics import CELLS, Metric
from realgap.stats.arrays import Bools, Floats, Ints, divide
from realgap.stats.intervals import side_interval
from realgap.stats.noise import noise_floor
from realgap.wording import count


def table(**columns: NDArray[Any] | pl.Series) -> pl.DataFrame:
    return pl.DataFrame(columns, nan_to_null=True)


def empty(columns: str) -> pl.DataFrame:
    """A table that does not apply, with the columns that it would have."""
    kinds: dict[str, type] = {"n": int, "prediction": int}
    kinds |= dict.fromkeys(("attribute", "group", "reference", "metric", "statistic", "reason"), str)
    return pl.DataFrame(schema={name: kinds.get(name, float) for name in columns.split()})


def text(values: Sequence[str | None], index: Ints | None = None) -> pl.Series:
    series = pl.Series(values, dtype=pl.String)
    return series if index is None else series.gather(index)


def whole(values: Floats) -> pl.Series:
    return pl.Series(np.ceil(values), nan_to_null=True).cast(pl.Int64)


def keys(measured: Measured, group: Ints, metric: Ints) -> dict[str, pl.Series]:
    return {
        "attribute": text(measured.attribute, group),
        "group": text(measured.group, group),
        "metric": text([m.name for m in measured.metrics], metric),
    }


def base_rate(sets: Sets) -> Floats:
    return divide(sets.cells[:, 0] + sets.cells[:, 2], sets.cells.sum(axis=1))


def why_undefined(sets: Sets, index: int, metric: Metric) -> str:
    tp, _, fn, _ = sets.cells[index]
    lacking = metric.cases if metric.is_rate else "negative cases" if tp + fn else "positive cases"
    if not sets.counts[index].any():
        return "no rows with both a label and a score"
    return f"no {lacking} among {count(sets.counts[index].sum(), 'row')}"


def overall_table(measured: Measured, flagged: bool) -> pl.DataFrame:
    columns = _estimates(measured.overall, measured.metrics, flagged)
    return table(metric=text([m.name for m in measured.metrics]), **columns)


def group_table(measured: Measured, flagged: bool) -> pl.DataFrame:
    group, metric = np.indices(measured.groups.sides.estimate.shape).reshape(2, -1)
    return table(**keys(measured, group, metric), **_estimates(measured.groups, measured.metrics, flagged))


def _estimates(sets: Sets, metrics: Sequence[Metric], flagged: bool) -> dict[str, Any]:
    index, metric = np.indices(sets.sides.estimate.shape).reshape(2, -1)
    sides = sets.sides[index, metric]
    defined, (low, high) = ~np.isnan(sides.estimate), side_interval(sides)
    reasons = [
        None if ok else why_undefined(sets, i, metrics[m]) for ok, i, m in zip(defined, index, metric, strict=True)
    ]
    return {
        "n": sets.counts.sum(axis=1)[index],
        "n_positive": sets.counts[index, 0],
        "base_rate": base_rate(sets)[index],
        **{name: np.where(flagged, sets.cells[index, cell], np.nan) for cell, name in enumerate(CELLS)},
        "estimate": sides.estimate,
        "conf_low": low,
        "conf_high": high,
        "n_effective": np.where(defined, sides.size, np.nan),
        "reason": text(reasons),
    }


def seed_table(measured: Measured, seeds: Sequence[str]) -> pl.DataFrame:
    values = measured.groups.sides.per_seed
    gaps = np.where(measured.compared[:, None, None], values - measured.references.sides.per_seed, np.nan)
    group, metric, seed = np.indices(values.shape).reshape(3, -1)
    return table(**keys(measured, group, metric), seed=text(seeds, seed), estimate=values.ravel(), gap=gaps.ravel())


def floor_table(measured: Measured, shown: Bools) -> pl.DataFrame:
    """Highest minus lowest known group, beside what equal groups of the same sizes would show."""
    overall, sides, attributes = measured.overall.sides, measured.groups.sides, np.array(measured.attribute)
    rows: list[tuple[Any, ...]] = []
    for attribute in dict.fromkeys(measured.attribute):
        for m, metric in enumerate(measured.metrics):
            groups = np.flatnonzero(
                (attributes == attribute) & measured.known & shown & ~np.isnan(sides.estimate[:, m])
            )
            if len(groups) < 2:
                rows.append((attribute, metric.name, len(groups), None, None, None, None, None))
                continue
            values = sides.estimate[groups, m]
            lowest, highest = (measured.group[group] for group in groups[values.argsort()[[0, -1]]])
            floor = noise_floor(overall.estimate[0, m], sides.base_size[groups, m] / sides.borrowed[groups, m])
            rows.append((attribute, metric.name, len(groups), highest, lowest, float(np.ptp(values)), *floor))
    schema = {"attribute": str, "metric": str, "n_groups": int, "highest": str, "lowest": str}
    return pl.DataFrame(rows, schema | dict.fromkeys(("range", "floor_median", "floor_95"), float), orient="row")


def concat(tables: Sequence[pl.DataFrame], *order: str) -> pl.DataFrame:
    """Tables with the same columns as one, with the rows that share these keys together."""
    whole = pl.concat(tables).with_row_index("place")
    first = [pl.col("place").min().over(order[: depth + 1]) for depth in range(len(order))]
    return whole.sort(first, maintain_order=True).drop("place")


def intervals(name: str, measured: Measured, metric: int = 0) -> dict[str, Floats]:
    """Each group's value of one metric, as the columns `name`, `name_low` and `name_high`."""
    sides = measured.groups.sides[:, metric]
    low, high = side_interval(sides)
    return {name: sides.estimate, f"{name}_low": low, f"{name}_high": high}


def group_keys(measured: Measured) -> dict[str, Any]:
    counts = measured.groups.counts.sum(axis=1)
    return {"attribute": text(measured.attribute), "group": text(measured.group), "n": counts}
