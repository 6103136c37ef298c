"""Whether each group's probabilities mean what they say."""

from dataclasses import replace

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import group_keys, named, table, text
from realgap.metrics import METRICS
from realgap.metrics.classification import BASE_RATE, INTERCEPT, MEAN_RISK
from realgap.metrics.formulas import FEWEST_TO_FIT
from realgap.metrics.rules import between

_METRICS = {
    "observed": BASE_RATE,
    "expected": MEAN_RISK,
    "observed_over_expected": METRICS["observed_over_expected"],
    "slope": METRICS["calibration_slope"],
    "intercept": INTERCEPT,
    "brier": METRICS["brier"],
}
STATISTICS = tuple(_METRICS)


def calibration(source: Source) -> pl.DataFrame:
    if source.certainty is None:
        return pl.DataFrame()
    as_risks = replace(source, model=replace(source.model, certainty=source.certainty))
    measured = as_risks.measure([*_METRICS.values()])
    (group, statistic), found = measured.group_rows, source.group_limits(measured).reshape(3, -1)
    too_few = measured.counts[measured.grouping.domain[group]].min(axis=1) < FEWEST_TO_FIT
    cause = np.where(too_few, f"needs {FEWEST_TO_FIT} independent cases of each outcome", "the fit does not settle")
    return table(
        **group_keys(measured, group),
        statistic=text(STATISTICS, statistic),
        **named("estimate", found),
        reason=text(np.where(np.isnan(found[0]), cause, np.array(None))),
    )


def reliability(source: Source) -> pl.DataFrame:
    """The outcome rate in each tenth of the scores, beside the mean score there."""
    if source.certainty is None:
        return pl.DataFrame()
    edges = np.unique([0, *source.deciles, source.certainty])
    measured = source.measure([METRICS["ppv"].at(rule) for rule in map(between, edges, [*edges[1:-1], np.inf])])
    observed, low, high = source.group_limits(measured).reshape(3, -1)
    (group, number), (counts, predicted) = measured.group_rows, source.by_bin(edges[1:-1])
    return table(
        **group_keys(measured, group),
        bin_low=edges[number] / source.certainty,
        bin_high=edges[number + 1] / source.certainty,
        n_in_bin=counts.ravel(),
        predicted=predicted.ravel() / source.certainty,
        observed=observed,
        conf_low=low,
        conf_high=high,
    ).drop_nulls("observed")
