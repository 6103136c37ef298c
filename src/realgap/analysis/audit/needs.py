"""What it would take to settle each inconclusive gap."""

import numpy as np

from realgap.analysis.caveats import FEW_CLUSTERS
from realgap.analysis.disclosure import SMALL_COUNT
from realgap.analysis.measure import Measured
from realgap.analysis.schemas.needs import GOALS
from realgap.analysis.settings import Settings
from realgap.analysis.tables import Columns, text, whole
from realgap.stats.arrays import Bools, Floats
from realgap.stats.contrasts import without_gap
from realgap.stats.inference import Inference
from realgap.stats.power import Goal, allowance_for_clusters, harder_way, when_grown
from realgap.stats.sample import WHOLE

_LARGE_CLUSTER = 10
"""With so many rows in a cluster on average, a number of rows would be read as more from the same clusters."""


def needs(measured: Measured, inference: Inference, settings: Settings) -> Columns:
    """For each inconclusive gap, the rows or clusters in all, or else the seeds, that would confirm it, detect one as
    large as the tolerance, or rule that out, and what the last assumes."""
    undecided: Bools = (inference.verdict == "inconclusive") & inference.defined
    group, metric = (each[undecided] for each in measured.gap_rows)
    own, other = measured.groups[group, metric], measured.references[group, metric]
    gaps, alpha = measured.gaps[undecided], inference.alpha
    no_gaps, value = without_gap(when_grown(own, other), when_grown(other, own))
    tolerance = measured.tolerances(metric, settings.tolerances, value)

    # The gap that is hardest to detect moves the smaller side towards 50%, where a proportion varies more.
    upward = harder_way(no_gaps, (value < 0.5) == (own.kish_n < other.kish_n))
    detect = Goal.detect(no_gaps, upward, tolerance, alpha, inference.n_tests)

    # Where the present rows would do for level groups, it is the gap seen that stands in the way.
    rule_out = Goal.rule_out(no_gaps, alpha, tolerance)
    enough = rule_out.shortfall(np.ones(len(value))) <= 0
    contain = Goal.contain(gaps, alpha, inference.tolerance[undecided])

    goals = Goal.concatenate([Goal.confirm(gaps, no_gaps, alpha, inference.n_tests), detect, rule_out, contain])
    chosen = np.arange(len(GOALS) * len(value)).reshape(len(GOALS), -1)
    chosen[-1] += enough * len(value)
    need = goals[chosen].need()
    growth, seeds = np.full((2, len(GOALS), len(undecided)), np.nan)
    growth[:, undecided], seeds[:, undecided] = need.growth, need.seeds
    assumed = np.full(len(undecided), None)
    assumed[undecided] = np.where(enough, "as seen", "no gap")
    return {**_sizes(measured, growth, undecided), **_named("seeds", seeds), "rule_out_if": text(assumed)}


def _sizes(measured: Measured, growth: Floats, undecided: Bools) -> Columns:
    """More rows in the same clusters settle little, so few or large clusters are asked for in the place of rows."""
    n_rows, n_clusters = measured.n[WHOLE], measured.sample.n_clusters or np.nan
    if n_clusters < n_rows:
        growth = growth * allowance_for_clusters(int(n_clusters))
    known = n_clusters if n_clusters > 1 else np.nan  # one cluster shows nothing of how they differ
    by_cluster = n_rows >= _LARGE_CLUSTER * n_clusters or n_clusters < min(FEW_CLUSTERS, n_rows)
    return {
        **_named("rows", growth * (np.nan if by_cluster else n_rows)),
        **_named("clusters", np.maximum(growth * known, SMALL_COUNT)),  # fewer could be a count of people
        "clusters_now": whole(np.where(undecided, n_clusters, np.nan)),
    }


def _named(unit: str, amounts: Floats) -> Columns:
    return {f"{unit}_to_{goal}": whole(each) for goal, each in zip(GOALS, amounts, strict=True)}
