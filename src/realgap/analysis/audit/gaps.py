"""The table of gaps: each one's size, its verdict and what would settle it."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.analysis import tables
from realgap.analysis.audit.source import Source
from realgap.analysis.measure import Measured
from realgap.analysis.settings import Settings
from realgap.analysis.tables import LOST_TO_CORRECTION, REAL_BUT_SMALL, Columns, only, table, text, whole
from realgap.stats.arrays import Bools, Floats, divide
from realgap.stats.contrasts import Contrast, gap, ratio_interval
from realgap.stats.estimate import Estimate
from realgap.stats.inference import Inference, infer
from realgap.stats.intervals import Difference
from realgap.stats.power import Goal, pooled
from realgap.stats.sample import WHOLE

AT_THE_EDGE = "both sides are at 0 or 100%, where nothing is equivalent without a --tolerance"


def gap_table(source: Source) -> tuple[pl.DataFrame, int]:
    """A row for each compared group and metric, and the number of tests in the family."""
    measured, settings = source.measured, source.settings
    own, other = measured.groups[measured.gap_rows], measured.references[measured.gap_rows]
    (inference,) = infer([measured.gap_hypotheses(settings.tolerance)], settings.confidence_level)
    ratio_low, ratio_high = ratio_interval(own, other, settings.confidence_level)
    base_rates = measured.base_rate[measured.gap_domains]
    return table(
        **tables.gap_columns(measured, inference),
        estimate=own.value - other.value,
        ratio=divide(own.value, other.value),
        ratio_low=ratio_low,
        **only(np.isfinite(ratio_high), ratio_high=ratio_high),
        verdict=text(inference.verdict),
        reason=text(_reasons(measured, inference)),
        worse_off=text(_worse_off(measured, inference.significant * (own.value - other.value), settings.flag_is)),
        **_needs(measured, inference, settings),
        **_over_seeds(own, other),
        group_estimate=own.value,
        reference_estimate=other.value,
        **only(np.array(source.predictions.labelled), base_rate=base_rates[0], reference_base_rate=base_rates[1]),
    ), inference.n_tests


def _reasons(measured: Measured, inference: Inference) -> NDArray[Any]:
    cases = {
        REAL_BUT_SMALL: inference.equivalent & inference.significant,
        "within tolerance": inference.equivalent,
        "beyond tolerance": inference.significant & inference.beyond_tolerance,
        "may be within tolerance": inference.significant,
        LOST_TO_CORRECTION: inference.significant_alone,
        AT_THE_EDGE: inference.tolerance == 0,
    }
    reasons = tables.first_that_holds(cases, "the interval holds both 0 and a gap beyond tolerance")
    lacking = tables.why_undefined([measured], [*measured.gap_domains], measured.gap_rows[1])
    return np.where(inference.defined, reasons, lacking)


def _worse_off(measured: Measured, real_gap: Floats, flag_is: str | None) -> list[str | None]:
    grouping, (groups, metric) = measured.grouping, measured.gap_rows
    gains = real_gap * np.array([each.gain_if(flag_is) for each in measured.metrics])[metric]
    return [
        grouping.group[group] if gain < 0 else grouping.reference[group] if gain > 0 else None
        for group, gain in zip(groups, gains, strict=True)
    ]


def _over_seeds(own: Estimate, other: Estimate) -> Columns:
    gaps, each = gap(own, other), own.per_seed - other.per_seed
    seed_share, sampling_share, interaction_share = gaps.variance_shares()
    return only(
        ~np.isnan(gaps.value) & (gaps.seeds.n_seeds > 1),
        seed_sd=gaps.seeds.sd,
        seed_low=np.fmin.reduce(each, axis=1),
        seed_high=np.fmax.reduce(each, axis=1),
        seed_share=seed_share,
        sampling_share=sampling_share,
        interaction_share=interaction_share,
    )


def _needs(measured: Measured, inference: Inference, settings: Settings) -> Columns:
    """For each inconclusive gap, the rows in all, or else the seeds, that would settle it either way, and what the
    figure for ruling it out assumes."""
    undecided: Bools = inference.verdict == "inconclusive"
    group, metric = (each[undecided] for each in measured.gap_rows)
    own, other = measured.groups[group, metric], measured.references[group, metric]
    gaps, level = gap(own, other), pooled(own.rows, other.rows)
    no_gaps = Contrast(Difference(*level, own.correlation), gaps.seeds)
    confirm = Goal.confirm(gaps, inference.alpha, inference.n_tests).need()
    rule_out = Goal.rule_out(
        no_gaps, inference.alpha, measured.tolerances(metric, settings.tolerance, level[0].value)
    ).need()
    # Where the present rows would do for level groups, it is the gap seen that stands in the way.
    if (enough := rule_out.growth == 1).any():
        contain = Goal.contain(gaps[enough], inference.alpha, inference.tolerance[undecided][enough]).need()
        rule_out.growth[enough], rule_out.seeds[enough] = contain.growth, contain.seeds

    n_rows, needs, assumed = measured.n[WHOLE], np.full((4, len(undecided)), np.nan), np.full(len(undecided), None)
    needs[:, undecided] = n_rows * confirm.growth, n_rows * rule_out.growth, confirm.seeds, rule_out.seeds
    assumed[undecided] = np.where(enough, "as seen", "no gap")
    names = "rows_to_confirm", "rows_to_rule_out", "seeds_to_confirm", "seeds_to_rule_out"
    return {**dict(zip(names, map(whole, needs), strict=True)), "rule_out_if": text(assumed)}
