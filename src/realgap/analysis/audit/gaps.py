"""The table of gaps: each one's size, its verdict and what would settle it."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.analysis import tables
from realgap.analysis.audit.needs import needs
from realgap.analysis.audit.source import Source
from realgap.analysis.measure import Measured
from realgap.analysis.tables import LOST_TO_CORRECTION, REAL_BUT_SMALL, Columns, only, table, text
from realgap.stats.arrays import Floats, divide
from realgap.stats.contrasts import Contrast, ratio_interval
from realgap.stats.inference import Hypotheses, Inference

FOR_THESE_SEEDS = ", for these seeds only"
AT_THE_EDGE = "both sides are at 0 or 100%, where nothing is equivalent without a --tolerance"


def gap_hypotheses(source: Source) -> Hypotheses:
    return source.measured.gap_hypotheses(source.settings.tolerances)


def gap_table(source: Source, inference: Inference) -> pl.DataFrame:
    """A row for each compared group and metric, from what was inferred of its `gap_hypotheses` in their family."""
    measured, settings = source.measured, source.settings
    own, other = measured.gap_sides
    ratio_low, ratio_high = ratio_interval(own, other, settings.confidence_level)
    has_ratio = (own.rows.bounds[0] == 0) & inference.defined
    base_rates = measured.base_rate[measured.gap_domains]
    return table(
        **tables.gap_columns(measured, inference),
        estimate=own.value - other.value,
        **only(has_ratio, ratio=divide(own.value, other.value), ratio_low=ratio_low),
        **only(has_ratio & np.isfinite(ratio_high), ratio_high=ratio_high),
        verdict=text(inference.verdict),
        reason=text(_reasons(measured, inference)),
        **tables.scope_columns(inference, inference.equivalent, inference.room),
        worse_off=text(_worse_off(measured, (inference.verdict == "gap") * inference.value, settings.flag_is)),
        **needs(measured, inference, settings),
        **_over_seeds(measured.gaps, own.per_seed - other.per_seed),
        group_estimate=own.value,
        reference_estimate=other.value,
        **only(np.array(source.predictions.has_positives), base_rate=base_rates[0], reference_base_rate=base_rates[1]),
    )


def _reasons(measured: Measured, inference: Inference) -> NDArray[Any]:
    these_seeds = inference.equivalent & (inference.failures.scope(inference.room, inference.alpha) == "seeds")
    cases = {
        REAL_BUT_SMALL + FOR_THESE_SEEDS: these_seeds & inference.significant,
        "within tolerance" + FOR_THESE_SEEDS: these_seeds,
        REAL_BUT_SMALL: inference.equivalent & inference.significant,
        "within tolerance": inference.equivalent,
        tables.SEED_FAILED: inference.within_tolerance,
        "beyond tolerance": inference.significant & inference.beyond_tolerance,
        "may be within tolerance": inference.significant,
        LOST_TO_CORRECTION: inference.significant_alone,
        AT_THE_EDGE: (inference.tolerance == 0) & measured.gap_sides[0].rows.is_proportion,
        "nothing varies, so nothing is equivalent without a --tolerance": inference.tolerance == 0,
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


def _over_seeds(gaps: Contrast, each: Floats) -> Columns:
    if each.shape[-1] == 1:
        return {}
    seed_share, sampling_share, interaction_share = gaps.variance_shares()
    return only(
        ~np.isnan(gaps.value),
        seed_sd=gaps.seeds.sd,
        seed_low=np.fmin.reduce(each, axis=1),
        seed_high=np.fmax.reduce(each, axis=1),
        seed_share=seed_share,
        sampling_share=sampling_share,
        interaction_share=interaction_share,
    )
