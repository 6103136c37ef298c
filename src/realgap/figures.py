"""Each figure of the report, as a function from a result to a matplotlib figure.

None shows anything or changes matplotlib's settings. Groups under `min_group_size` rows (11) are withheld.
"""

from typing import TYPE_CHECKING, Protocol

from realgap.analysis.result import Reportable
from realgap.errors import RealgapError
from realgap.report import catalogue
from realgap.report.plots import changes, curves, gaps, groups, seeds

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Function(Protocol):
    def __call__(self, result: Reportable, *, min_group_size: int | None = None) -> "Figure": ...


def _figure(panels: catalogue.Figure, shows: str, needs: str = "groups that are large enough to show") -> _Function:
    kind = next(kind for kind, figures in catalogue.FIGURES.items() if panels in figures)

    def figure(result: Reportable, *, min_group_size: int | None = None) -> "Figure":
        from realgap.report.plots.canvas import draw

        if getattr(result, "kind", None) != kind:
            raise RealgapError(f"The figure {panels.__name__} is drawn from a result of the kind {kind}.")
        if not (drawn := [*panels(result.publish(min_group_size))]):
            raise RealgapError(f"The figure {panels.__name__} has nothing to show: it needs {needs}.")
        return draw(drawn)

    figure.__name__, figure.__qualname__, figure.__doc__ = panels.__name__, panels.__name__, shows
    return figure


_DECISIONS, _SCORES = "a label, decisions and large groups", "a label, scores and large groups"

forest = _figure(gaps.forest, "Each gap with its interval, verdict and tolerance, and each seed's own gap.")
noise_floor = _figure(gaps.noise_floor, "Highest minus lowest group, beside what equal groups would show.")
variance = _figure(gaps.variance, "The shares of seed, interaction and sampling in each gap.", "several seeds")
outcome_rates = _figure(groups.outcome_rates, "Outcome rates after each decision.", _DECISIONS)
reliability = _figure(curves.reliability, "Outcome rates against predicted risk.", "probabilities and large groups")
tradeoff = _figure(curves.tradeoff, "Each group's feasible error rates at a common PPV.", _DECISIONS)
thresholds = _figure(curves.thresholds, "Gaps across thresholds.", "scores and large groups")
roc = _figure(curves.roc, "ROC curves by group.", _SCORES)
precision_recall = _figure(curves.precision_recall, "Precision-recall curves by group.", _SCORES)
composition = _figure(groups.composition, "Group sizes and base rates.")
impact = _figure(groups.impact, "Impact ratios beside the four-fifths line.")

gap_changes = _figure(changes.gap_changes, "The change in each gap's size, with its interval and verdict.")
before_and_after = _figure(changes.before_and_after, "Each gap under the baseline and under the candidate.")
group_changes = _figure(changes.group_changes, "The change in each group's own value.")
gap_against_accuracy = _figure(changes.gap_against_accuracy, "What each remedy leaves of a gap, and of the accuracy.")

near_best_differences = _figure(
    seeds.near_best_differences, "Figure 1: differences of the near-best seeds.", "validation rows"
)
spread = _figure(seeds.spread, "Figure 2: the overall AUC and best minus worst group, by task.")
differences = _figure(seeds.differences, "Figure 3: each group's difference from the overall AUC, by seed.")
overall_against_groups = _figure(seeds.overall_against_groups, "Figure 4: the overall AUC against each difference.")
near_best_spread = _figure(seeds.near_best_spread, "Figure 5: Figure 2 for the near-best seeds.", "validation rows")
equal_size = _figure(seeds.equal_size, "Figure 6: differences with all groups cut to one size.")
equal_size_against_overall = _figure(seeds.equal_size_against_overall, "Figure A.1: Figure 4 at one size.")
validation_against_test = _figure(
    seeds.validation_against_test, "Differences on validation and test.", "validation rows"
)
size_against_variance = _figure(seeds.size_against_variance, "Groups' sizes against their spread.", "several seeds")
