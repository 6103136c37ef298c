"""The table of gaps: each one's size, its verdict and what would settle it."""

from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.measure import Measured
from realgap.analysis.settings import Settings
from realgap.analysis.tables import base_rate, keys, table, text, whole, why_undefined
from realgap.stats import power
from realgap.stats.arrays import Bools, Floats, Ints, divide
from realgap.stats.intervals import ALPHA, Gaps, ratio_interval
from realgap.stats.verdicts import Judgement, judge, tolerances

BEYOND_TOLERANCE = "beyond tolerance"
REAL_BUT_SMALL = "real but small"
LOST_TO_CORRECTION = "excludes 0 but does not survive the correction"
AT_THE_EDGE = "both sides are at 0 or 100%, where nothing is equivalent without a --tolerance"


def gap_table(measured: Measured, settings: Settings) -> tuple[pl.DataFrame, int]:
    """A row for each compared group and metric, and the number of tests in the family."""
    gaps, is_rate, test = measured.family()
    judged = judge(gaps, is_rate, test, settings.tolerance)
    a, b = measured.groups.sides[measured.testable], measured.references.sides[measured.testable]
    ratio_low, ratio_high = ratio_interval(a, b)
    has_ratio = gaps.b > 0
    seed_share, sampling_share, interaction_share = gaps.shares()
    several = np.where(gaps.n_seeds > 1, 1, np.nan)
    needs, rule_out_if = _needs(gaps, is_rate, judged, settings, n_rows=int(measured.overall.counts.sum()))

    # The testable gaps, spread over the full table with NaN for the undefined ones.
    group, metric = np.nonzero(np.broadcast_to(measured.compared[:, None], measured.groups.sides.estimate.shape))
    own, other = (
        measured.groups.sides.estimate[group, metric],
        measured.references.sides.estimate[group, metric],
    )
    defined = ~np.isnan(own - other)

    def spread(values: Any, blank: Any = np.nan) -> Any:
        full = np.full(len(group), blank)
        full[defined] = values
        return full

    verdict = [verdict or "undefined" for verdict in spread(judged.verdict, None)]
    reason = spread(_reasons(judged), None)
    for row in np.flatnonzero(~defined):
        sets, whose = (measured.groups, "") if np.isnan(own[row]) else (measured.references, "the reference has ")
        reason[row] = whose + why_undefined(sets, group[row], measured.metrics[metric[row]])
    real = np.where(judged.p_adjusted < ALPHA, gaps.estimate, 0)
    names = keys(measured, group, metric)
    return table(
        attribute=names["attribute"],
        group=names["group"],
        reference=text(measured.reference, group),
        metric=names["metric"],
        estimate=own - other,
        conf_low=spread(judged.low),
        conf_high=spread(judged.high),
        ratio=divide(own, other),
        ratio_low=spread(np.where(has_ratio, ratio_low, np.nan)),
        ratio_high=spread(np.where(has_ratio & np.isfinite(ratio_high), ratio_high, np.nan)),
        p_value=spread(judged.p_value),
        p_adjusted=spread(judged.p_adjusted),
        tolerance=spread(judged.tolerance),
        verdict=text(verdict),
        reason=text(reason.tolist()),
        worse_off=text(_worse_off(measured, group, metric, spread(real, 0.0), settings.flag_is)),
        **{name: whole(spread(values)) for name, values in needs.items()},
        rule_out_if=text(spread(rule_out_if, None).tolist()),
        seed_sd=spread(gaps.seed_sd),
        seed_low=spread(np.fmin.reduce(a.per_seed - b.per_seed, axis=1) * several),
        seed_high=spread(np.fmax.reduce(a.per_seed - b.per_seed, axis=1) * several),
        seed_share=spread(seed_share),
        sampling_share=spread(sampling_share),
        interaction_share=spread(interaction_share),
        group_estimate=own,
        reference_estimate=other,
        n=measured.groups.counts.sum(axis=1)[group],
        reference_n=measured.references.counts.sum(axis=1)[group],
        base_rate=base_rate(measured.groups)[group],
        reference_base_rate=base_rate(measured.references)[group],
    ), judged.n_tests


def _reasons(judged: Judgement) -> Any:
    is_gap, is_equivalent = judged.verdict == "gap", judged.verdict == "equivalent"
    cases = {
        BEYOND_TOLERANCE: is_gap & ((judged.low > judged.tolerance) | (judged.high < -judged.tolerance)),
        "may be within tolerance": is_gap,
        REAL_BUT_SMALL: is_equivalent & (judged.p_adjusted < ALPHA),
        "within tolerance": is_equivalent,
        LOST_TO_CORRECTION: judged.p_value < ALPHA,
        AT_THE_EDGE: judged.tolerance == 0,
    }
    return np.select(list(cases.values()), list(cases), "the interval holds both 0 and a gap beyond tolerance")


def _needs(
    gaps: Gaps, is_rate: Bools, judged: Judgement, settings: Settings, n_rows: int
) -> tuple[dict[str, Floats], Any]:
    """For each inconclusive gap, the rows in all, or else the seeds, that would settle it either way,
    and what the figure for ruling it out assumes."""
    undecided = judged.verdict == "inconclusive"
    open_gaps, level = gaps[undecided], power.levelled(gaps[undecided])
    confirm = power.to_confirm(open_gaps, judged.n_tests)
    rule_out = power.to_rule_out(level, tolerances(level, is_rate[undecided], settings.tolerance))
    # Where the present rows would do for level sides, it is the gap seen that stands in the way.
    enough = rule_out.growth == 1
    if enough.any():
        contain = power.to_contain(open_gaps[enough], judged.tolerance[undecided][enough])
        rule_out.growth[enough], rule_out.seeds[enough] = contain.growth, contain.seeds
    needs = np.full((4, len(undecided)), np.nan)
    needs[:, undecided] = n_rows * confirm.growth, n_rows * rule_out.growth, confirm.seeds, rule_out.seeds
    assumed = np.full(len(undecided), None)
    assumed[undecided] = np.where(enough, "as seen", "no gap")
    names = "rows_to_confirm", "rows_to_rule_out", "seeds_to_confirm", "seeds_to_rule_out"
    return dict(zip(names, needs, strict=True)), assumed


def _worse_off(measured: Measured, group: Ints, metric: Ints, real: Floats, flag_is: str | None) -> list[str | None]:
    if flag_is is None:
        return [None] * len(group)
    gain = real * np.array([m.wanted[flag_is == "harm"] for m in measured.metrics])[metric]
    return [
        measured.group[g] if value < 0 else measured.reference[g] if value > 0 else None
        for g, value in zip(group, gain, strict=True)
    ]
