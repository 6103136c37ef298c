"""Whether each group's probabilities mean what they say."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import concat, empty, group_keys, intervals, table, text
from realgap.metrics import METRICS
from realgap.stats import calibration as fits
from realgap.stats.arrays import Ints
from realgap.stats.tally import Rule, flag

STATISTICS = ("observed", "expected", "observed_over_expected", "slope", "intercept", "brier")


def calibration(source: Source) -> pl.DataFrame:
    if not source.has_probabilities:
        return empty("attribute group n statistic estimate conf_low conf_high reason")
    label = source.sample.label
    rules: list[Rule] = [
        lambda scores, _: scores.astype(np.float64),
        lambda scores, _: (scores.astype(np.float64) - label) ** 2,
    ]
    expected, brier = source.under(rules, METRICS["selection_rate"])
    fitted = np.array(
        [
            fits.calibration(source.sample, rows)
            for each in source.attributes
            for rows in _rows_by_group(each.codes, len(each.groups))
        ]
    )
    values = [intervals("", source.rates).values(), intervals("", expected).values(), *fitted.transpose(1, 2, 0)]
    values.append(intervals("", brier).values())
    few = f"needs {fits.FEWEST_CASES} independent cases of each outcome"
    causes = [few if none else "the fit does not settle" for none in np.isnan(fitted[:, 0, 0])]
    tables = [
        table(
            **group_keys(expected),
            statistic=text([name] * len(estimate)),
            estimate=estimate,
            conf_low=low,
            conf_high=high,
            reason=text([cause if np.isnan(value) else None for cause, value in zip(causes, estimate, strict=True)]),
        )
        for name, (estimate, low, high) in zip(STATISTICS, values, strict=True)
    ]
    return concat(tables, "attribute", "group")


def reliability(source: Source) -> pl.DataFrame:
    """The outcome rate in each tenth of the scores, beside the mean score there."""
    if not source.has_probabilities:
        return empty("attribute group n bin_low bin_high n_in_bin predicted observed conf_low conf_high")
    edges = np.unique([0, *source.deciles, 1])
    uppers = [*edges[1:-1], np.inf]

    def within(low: float, high: float) -> Rule:
        return lambda scores, seeds: flag(scores, np.full(len(seeds), low)) & ~flag(scores, np.full(len(seeds), high))

    measured = source.under(list(map(within, edges, uppers)), METRICS["ppv"])
    counts, predicted = source.by_bin(edges[1:-1])
    tables = []
    for number, in_bin in enumerate(measured):
        observed, low, high = intervals("", in_bin).values()
        bounds = {"bin_low": np.full(len(low), edges[number]), "bin_high": np.full(len(low), edges[number + 1])}
        columns = group_keys(in_bin) | bounds | {"n_in_bin": counts[:, number], "predicted": predicted[:, number]}
        tables.append(table(**columns, observed=observed, conf_low=low, conf_high=high))
    return concat(tables, "attribute", "group").drop_nulls("observed")


def _rows_by_group(codes: NDArray[Any], n_groups: int) -> list[Ints]:
    order = np.argsort(codes.astype(np.uint16), kind="stable")
    return np.split(order, np.bincount(codes, minlength=n_groups).cumsum()[:-1])
