"""Chouldechova's trade-off: where base rates differ, equal PPV and equal error rates exclude each other."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import RATES, Source
from realgap.analysis.tables import group_keys, named, only, table
from realgap.metrics import METRICS
from realgap.stats.arrays import Floats, divide
from realgap.stats.intervals import mover_margin

FEWEST_CASES = 100

Limits = Floats
"""An estimate, its lower limit and its upper limit, along the first axis."""


def tradeoff(source: Source) -> pl.DataFrame:
    """At a common PPV each group lies on the line FPR = slope × (1 - FNR). Where would equal FPRs put it?"""
    if not source.has_errors:
        return pl.DataFrame()
    rates, common_ppv, target = source.rate_limits, _lowest(source, "ppv"), _lowest(source, "fpr")
    with np.errstate(all="ignore"):
        log_slope = _minus(_logit(rates["base_rate"]), _logit(common_ppv))
        needed = 1 - np.exp(_minus(np.log(target), log_slope))[[0, 2, 1]]
        needed = np.where(np.isfinite(log_slope[0]), np.where(target[0] == 0, [[1], [0], [1]], needed), np.nan)
        feasible = needed[0] > -1e-12  # otherwise even flagging every positive leaves the FPR lower, at that PPV
        needed = np.where(feasible, needed.clip(0, 1), np.nan)
        cost, slope = _minus(needed, rates["fnr"]).clip(-1, 1), np.exp(log_slope[0])
    return table(
        **group_keys(source.rates),
        **named("base_rate", rates["base_rate"]) | named("fpr", rates["fpr"]) | named("fnr", rates["fnr"]),
        ppv=rates["ppv"][0],
        common_ppv=common_ppv[0],
        **only(np.isfinite(slope), slope=slope),
        target_fpr=target[0],
        **named("fnr_at_target", needed) | named("cost", cost),
    ).filter(source.grouping.known)


def _lowest(source: Source, name: str) -> Limits:
    """For each group, the lowest rate of any in its attribute that has enough cases to set a standard."""
    rates, lowest = source.rate_limits[name], np.full((3, len(source.sizes)), np.nan)
    cases = source.rates.groups.kish_n[:, RATES.index(METRICS[name])] * source.can_lead
    for own in source.grouping.by_attribute:
        leaders = own[(cases[own] > 0) & (cases[own] >= min(FEWEST_CASES, cases[own].max()))]
        if len(leaders):
            lowest[:, own] = rates[:, [leaders[rates[0, leaders].argmin()]]]
    return lowest


def _logit(limits: Limits) -> Limits:
    return np.where(np.isnan(limits), np.nan, np.log(divide(limits, 1 - limits, np.inf)))


def _minus(a: Limits, b: Limits) -> Limits:
    """The parts here move together if at all, so treating them as independent errs wide."""
    down, up = mover_margin(a[0] - a[1], b[2] - b[0]), mover_margin(a[2] - a[0], b[0] - b[1])
    return np.asarray(a[0] - b[0] + np.array([np.zeros_like(down), -down, up]))
