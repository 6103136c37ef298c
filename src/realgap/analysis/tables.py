"""The makings of tidy tables. What is undefined is null."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.analysis.measure import Measured
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.half_samples import FEWEST_CLUSTERS, FEWEST_ROWS, Doubt
from realgap.stats.inference import Inference
from realgap.stats.intervals import Uncertain
from realgap.wording import count

Columns = dict[str, NDArray[Any] | pl.Series]
ROLES = ("baseline", "candidate")
REAL_BUT_SMALL = "real but small"
SEED_FAILED = "within tolerance on average, but some seeds failed"
LOST_TO_CORRECTION = "excludes 0 but does not survive the correction"
_DOUBTS = {
    Doubt.TOO_FEW: f"{{}} is too small to resample, which takes {FEWEST_ROWS} equally weighted rows "
    f"(and {FEWEST_CLUSTERS} clusters, if there are any)",
    Doubt.UNDEFINED: "{} has too few cases to resample: the function fails on half of its rows",
    Doubt.BIASED: "the function's value depends on how many rows {} has, so resampling cannot be trusted",
    Doubt.STEADY: "no resample of {} moves the function, so its error is unknown",
}


def table(**columns: NDArray[Any] | pl.Series) -> pl.DataFrame:
    return pl.DataFrame(columns, nan_to_null=True)


def text(values: Sequence[str | None] | NDArray[Any], index: Ints | None = None) -> pl.Series:
    series = pl.Series(values.tolist() if isinstance(values, np.ndarray) else values, dtype=pl.String)
    return series if index is None else series[index]


def whole(values: Floats) -> pl.Series:
    return pl.Series(np.ceil(values), nan_to_null=True).cast(pl.Int64)


def group_keys(measured: Measured, group: Ints | None = None) -> Columns:
    """The names and the size of each row's group."""
    grouping = measured.grouping
    n = measured.n[grouping.domain if group is None else grouping.domain[group]]
    return {"attribute": text(grouping.attribute, group), "group": text(grouping.group, group), "n": n}


def keys(measured: Measured, group: Ints, metric: Ints) -> Columns:
    return group_keys(measured, group) | {"metric": text(measured.names, metric)}


def gap_columns(measured: Measured, inference: Inference) -> Columns:
    """What every table with a row for each gap has."""
    (group, metric), (_, other) = measured.gap_rows, measured.gap_domains
    reference = {"reference": text(measured.grouping.reference, group), "reference_n": measured.n[other]}
    return keys(measured, group, metric) | reference | inference_columns(inference)


def limits(contrast: Uncertain, confidence_level: float) -> Floats:
    """The value, the lower limit and the upper limit, along the first axis."""
    return np.array([contrast.value, *contrast.interval(confidence_level)])


def named(name: str, limits: Floats) -> Columns:
    """`limits` as the columns `name`, `name_low` and `name_high`. Those of an estimate begin with "conf"."""
    prefix = "conf" if name == "estimate" else name
    return {name: limits[0], f"{prefix}_low": limits[1], f"{prefix}_high": limits[2]}


def inference_columns(inference: Inference) -> Columns:
    tested = {name: getattr(inference, name) for name in ("p_value", "p_adjusted", "tolerance")}
    return {"conf_low": inference.low, "conf_high": inference.high} | tested


def scope_columns(inference: Inference, good_news: Bools, room: Floats) -> Columns:
    """What each verdict that is `good_news` holds for, if its estimate could move by `room` and leave it true."""
    failures, alpha = inference.failures, inference.alpha
    return {
        "scope": text(np.where(good_news, failures.scope(room, alpha), np.array(None))),
        "seeds_for_recipe": whole(np.where(good_news, failures.seeds_for_recipe(room, alpha), np.nan)),
    }


def only(where: Bools, **columns: Floats) -> Columns:
    """The columns, blank in all other rows."""
    return {name: np.where(where, values, np.nan) for name, values in columns.items()}


def first_that_holds(cases: dict[str, Bools], otherwise: str | None = None) -> NDArray[Any]:
    """For each row, the words of the first case that is true of it."""
    return np.select(list(cases.values()), [np.array(words, object) for words in cases], np.array(otherwise, object))


def why_undefined(models: Sequence[Measured], domains: Sequence[Ints], metric: Ints) -> NDArray[Any]:
    """The reason for each row that has no value, or no limits. `models` is one, or a baseline and a candidate,
    and `domains` holds the rows' own and, for gaps, their references'."""
    reasons = np.full(len(metric), None)
    for domain, whose in reversed([*zip(domains, ("the group", "the reference"), strict=False)]):
        doubts = np.max([each.estimates.doubt[domain, metric] for each in models], axis=0)
        reasons[doubts > 0] = [_DOUBTS[doubt].format(whose) for doubt in doubts[doubts > 0]]
    for domain, whose in reversed([*zip(domains, ("", "the reference has "), strict=False)]):
        lacking = np.isnan([each.estimates.value[domain, metric] for each in models])
        for row in np.flatnonzero(lacking.any(axis=0)):
            first = int(lacking[:, row].argmax())
            under = "" if lacking[:, row].all() else f"under the {ROLES[first]}, "
            reasons[row] = under + whose + _what_is_lacking(models[first], domain[row], metric[row])
    return reasons


def why_worst_is_open(n_undefined: Ints) -> pl.Series:
    """For sets of groups, of which so many have no value."""
    return text(
        [f"undefined in {count(n, 'group')}, which could be the worst" if n else None for n in n_undefined.tolist()]
    )


def _what_is_lacking(measured: Measured, domain: int, metric: int) -> str:
    if not measured.n[domain]:
        return "no rows with both a label and a score"
    if measured.sample.follow_up and not measured.label_weights[domain].any():
        return "no rows that were followed up to the horizon"
    of_one_label = "negative cases" if measured.label_weights[domain, 0] else "positive cases"
    return f"no {measured.metrics[metric].cases or of_one_label} among {count(int(measured.n[domain]), 'row')}"


def concat(tables: Sequence[pl.DataFrame], *order: str) -> pl.DataFrame:
    """Tables with the same columns as one, with the rows that share these keys together."""
    whole = pl.concat(tables).with_row_index("place")
    first = [pl.col("place").min().over(order[: depth + 1]) for depth in range(len(order))]
    return whole.sort(first, maintain_order=True).drop("place")
