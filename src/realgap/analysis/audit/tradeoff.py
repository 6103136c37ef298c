"""Chouldechova's trade-off: where base rates differ, equal PPV and equal error rates exclude each other."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import RATES, Source
from realgap.analysis.tables import empty, group_keys, intervals, table
from realgap.stats.arrays import Floats, divide

FEWEST_CASES = 100
COLUMNS = (
    "attribute group n base_rate base_rate_low base_rate_high fpr fpr_low fpr_high fnr fnr_low fnr_high ppv common_ppv "
    "slope target_fpr fnr_at_target fnr_at_target_low fnr_at_target_high cost cost_low cost_high"
)

Limits = Floats
"""An estimate, its lower limit and its upper limit, along the first axis."""


def tradeoff(source: Source) -> pl.DataFrame:
    """At a common PPV each group lies on the line FPR = slope × (1 - FNR). Where would equal FPRs put it?"""
    if not (source.flagged and source.predictions.labelled):
        return empty(COLUMNS)
    rates = source.rates
    columns = {metric.name: intervals(metric.name, rates, m) for m, metric in enumerate(RATES)}
    base_rate, fpr, fnr, ppv = (np.array([*columns[name].values()]) for name in ("base_rate", "fpr", "fnr", "ppv"))

    # The common PPV and the common FPR are the lowest of any group with enough cases to set them.
    common_ppv, target = np.full((2, *ppv.shape), np.nan)
    for attribute in source.attributes:
        own = np.array(rates.attribute) == attribute.name
        for common, limits, name in ((common_ppv, ppv, "ppv"), (target, fpr, "fpr")):
            cases = rates.groups.sides.base_size[:, list(columns).index(name)]
            cases = cases * (own & source.can_lead)
            if (leaders := np.flatnonzero((cases > 0) & (cases >= min(FEWEST_CASES, cases.max())))).size:
                common[:, own] = limits[:, [leaders[limits[0, leaders].argmin()]]]

    with np.errstate(all="ignore"):
        log_slope = _minus(_logit(base_rate), _logit(common_ppv))
        needed = 1 - np.exp(_minus(np.log(target), log_slope))[[0, 2, 1]]
        needed = np.where(np.isfinite(log_slope[0]), np.where(target[0] == 0, [[1], [0], [1]], needed), np.nan)
        feasible = needed[0] >= 0  # otherwise even flagging every positive leaves the FPR lower, at that PPV
        needed = np.where(feasible, needed.clip(0, 1), np.nan)
        cost, slope = _minus(needed, fnr).clip(-1, 1), np.exp(log_slope[0])
    result = table(
        **group_keys(rates),
        **columns["base_rate"],
        **columns["fpr"],
        **columns["fnr"],
        ppv=ppv[0],
        common_ppv=common_ppv[0],
        slope=np.where(np.isfinite(slope), slope, np.nan),
        target_fpr=target[0],
        **dict(zip(("fnr_at_target", "fnr_at_target_low", "fnr_at_target_high"), needed, strict=True)),
        **dict(zip(("cost", "cost_low", "cost_high"), cost, strict=True)),
    )
    return result.filter(rates.known)


def _logit(limits: Limits) -> Limits:
    return np.log(divide(limits, 1 - limits, np.inf)) + 0 * limits


def _minus(a: Limits, b: Limits) -> Limits:
    """MOVER for a difference. The parts here move together if at all, so treating them apart errs wide."""
    gap = a[0] - b[0]
    return np.array([gap, gap - np.hypot(a[0] - a[1], b[2] - b[0]), gap + np.hypot(a[2] - a[0], b[0] - b[1])])
