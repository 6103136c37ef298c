"""What it would take to settle each inconclusive gap."""

import numpy as np

from realgap.analysis.measure import Measured
from realgap.analysis.settings import Settings
from realgap.analysis.tables import Columns, text, whole
from realgap.stats.arrays import Bools
from realgap.stats.contrasts import Contrast, gap
from realgap.stats.inference import Inference
from realgap.stats.intervals import Difference
from realgap.stats.power import Goal, pooled
from realgap.stats.sample import WHOLE


def needs(measured: Measured, inference: Inference, settings: Settings) -> Columns:
    """For each inconclusive gap, the rows in all, or else the seeds, that would settle it either way, and what the
    figure for ruling it out assumes."""
    undecided: Bools = inference.verdict == "inconclusive"
    group, metric = (each[undecided] for each in measured.gap_rows)
    own, other = measured.groups[group, metric], measured.references[group, metric]
    gaps, level = gap(own, other), pooled(own.rows, other.rows)
    no_gaps = Contrast(Difference(*level, own.correlation), gaps.seeds)
    confirm = Goal.confirm(gaps, inference.alpha, inference.n_tests).need()
    rule_out = Goal.rule_out(
        no_gaps, inference.alpha, measured.tolerances(metric, settings.tolerances, level[0].value)
    ).need()
    # Where the present rows would do for level groups, it is the gap seen that stands in the way.
    if (enough := rule_out.growth == 1).any():
        contain = Goal.contain(gaps[enough], inference.alpha, inference.tolerance[undecided][enough]).need()
        rule_out.growth[enough], rule_out.seeds[enough] = contain.growth, contain.seeds

    n_rows, found, assumed = measured.n[WHOLE], np.full((4, len(undecided)), np.nan), np.full(len(undecided), None)
    found[:, undecided] = n_rows * confirm.growth, n_rows * rule_out.growth, confirm.seeds, rule_out.seeds
    assumed[undecided] = np.where(enough, "as seen", "no gap")
    names = "rows_to_confirm", "rows_to_rule_out", "seeds_to_confirm", "seeds_to_rule_out"
    return {**dict(zip(names, map(whole, found), strict=True)), "rule_out_if": text(assumed)}
