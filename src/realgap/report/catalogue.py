"""Every figure, by the kind of result that it draws."""

from collections.abc import Callable, Iterator

from realgap.analysis.disclosure.published import Published
from realgap.report.plots import changes, curves, gaps, groups, seeds
from realgap.report.plots.panel import Panel

Figure = Callable[[Published], Iterator[Panel]]

FIGURES: dict[str, tuple[Figure, ...]] = {
    "audit": (
        *(gaps.forest, gaps.noise_floor, gaps.variance),
        *(curves.reliability, curves.tradeoff, curves.thresholds, curves.roc, curves.precision_recall),
        curves.decision_curves,
        *(groups.outcome_rates, groups.composition, groups.impact),
    ),
    "comparison": (changes.gap_changes, changes.before_and_after, changes.group_changes),
    "remedies": (changes.gap_against_accuracy,),
    "study": (
        *(seeds.spread, seeds.near_best_spread, seeds.differences, seeds.near_best_differences, seeds.equal_size),
        *(seeds.overall_against_groups, seeds.equal_size_against_overall, seeds.validation_against_test),
        seeds.size_against_variance,
    ),
}
BY_NAME = {figure.__name__: figure for figures in FIGURES.values() for figure in figures}
