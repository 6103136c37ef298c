"""Every figure, by the kind of result that it draws."""

from collections.abc import Callable, Iterator

from realgap.analysis.disclosure.published import Published
from realgap.report.plots import changes, curves, gaps, groups, seeds
from realgap.report.plots.panel import Panel

Figure = Callable[[Published], Iterator[Panel]]

FIGURES: dict[str, tuple[Figure, ...]] = {
    "audit": (
        gaps.forest,
        gaps.noise_floor,
        gaps.variance,
        groups.outcome_rates,
        curves.reliability,
        curves.tradeoff,
        curves.thresholds,
        curves.roc,
        curves.precision_recall,
        groups.composition,
        groups.impact,
    ),
    "comparison": (changes.gap_changes, changes.before_and_after, changes.group_changes),
    "remedies": (changes.gap_against_accuracy,),
    "study": (
        seeds.near_best_differences,
        seeds.spread,
        seeds.differences,
        seeds.overall_against_groups,
        seeds.near_best_spread,
        seeds.equal_size,
        seeds.equal_size_against_overall,
        seeds.validation_against_test,
        seeds.size_against_variance,
    ),
}
