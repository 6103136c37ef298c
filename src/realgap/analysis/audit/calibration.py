"""Whether each group's probabilities mean what they say."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import group_keys, limits, named, table, text
from realgap.metrics import METRICS
from realgap.metrics.classification import BRIER, MEAN_RISK
from realgap.metrics.rules import between
from realgap.stats import calibration as fits
from realgap.stats.contrasts import Contrast
from realgap.stats.sample import rows_by_code

STATISTICS = ("observed", "expected", "observed_over_expected", "slope", "intercept", "brier")
_LARGEST_LOG = 700


def calibration(source: Source) -> pl.DataFrame:
    if not source.has_probabilities:
        return pl.DataFrame()
    members = [rows for each in source.grouping.attributes for rows in rows_by_code(each.codes, len(each.groups))]
    contrasts = Contrast.column_stack([fits.calibration(source.model.sample, rows) for rows in members])
    log_ratio, slope, intercept = limits(contrasts, source.settings.confidence_level).swapaxes(0, 1)
    expected, brier = np.moveaxis(source.group_limits(source.measure([MEAN_RISK, BRIER])), -1, 0)
    ratio = np.exp(log_ratio.clip(-_LARGEST_LOG, _LARGEST_LOG))
    found = np.stack([source.rate_limits["base_rate"], expected, ratio, slope, intercept, brier], -1).reshape(3, -1)

    group, statistic = np.indices((len(members), len(STATISTICS))).reshape(2, -1)
    few = f"needs {fits.FEWEST_CASES} independent cases of each outcome"
    cause = np.where(np.isnan(log_ratio[0]), few, "the fit does not settle")[group]
    return table(
        **group_keys(source.measured, group),
        statistic=text(STATISTICS, statistic),
        **named("estimate", found),
        reason=text(np.where(np.isnan(found[0]), cause, np.array(None))),
    )


def reliability(source: Source) -> pl.DataFrame:
    """The outcome rate in each tenth of the scores, beside the mean score there."""
    if not source.has_probabilities:
        return pl.DataFrame()
    edges = np.unique([0, *source.deciles, 1])
    measured = source.measure([METRICS["ppv"].at(rule) for rule in map(between, edges, [*edges[1:-1], np.inf])])
    observed, low, high = source.group_limits(measured).reshape(3, -1)
    (group, number), (counts, predicted) = measured.group_rows, source.by_bin(edges[1:-1])
    return table(
        **group_keys(measured, group),
        bin_low=edges[number],
        bin_high=edges[number + 1],
        n_in_bin=counts.ravel(),
        predicted=predicted.ravel(),
        observed=observed,
        conf_low=low,
        conf_high=high,
    ).drop_nulls("observed")
