"""Each figure of the report, as a function from a result to a matplotlib figure.

None shows anything or changes matplotlib's settings. Neither matplotlib nor the plots load before the first call.
Where a study's figure speaks of the AUC, a study of another metric shows that one.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from realgap.errors import RealgapError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from realgap import Audit, Comparison, Remedies, Study
    from realgap.results.base import Reportable

Pick: TypeAlias = str | tuple[str, str] | None
"""Which of a figure's panels to draw."""
Where: TypeAlias = "Axes | Iterable[Axes] | None"
"""The axes to draw in."""

_DECISIONS, _SCORES, _RISKS = (
    f"a yes-or-no label, {what} and large groups" for what in ("decisions", "scores", "probabilities")
)
_GROUPS, _VALIDATION = "groups that are large enough to show", "validation rows"


def forest(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """Each gap with its interval, verdict and tolerance, and each seed's own gap.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        A metric's name, such as "tpr". By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each metric.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.forest(audit, panel="tpr")
    """
    return _figure("forest", result, panel, ax, min_group_size)


def noise_floor(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """Highest minus lowest group, beside what equal groups would show.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        An attribute's name. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each attribute.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.noise_floor(audit, panel="region")
    """
    return _figure("noise_floor", result, panel, ax, min_group_size, needs=f"a rate or an AUC, and {_GROUPS}")


def variance(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """The shares of seed, interaction and sampling in each gap's variance.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        A metric's name, such as "tpr". By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each metric.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.variance(audit, panel="tpr")
    """
    return _figure("variance", result, panel, ax, min_group_size, needs="several seeds")


def outcome_rates(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """Each group's outcome rate after each decision.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        "flagged" or "not flagged". By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each decision.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.outcome_rates(audit, panel="flagged")
    """
    return _figure("outcome_rates", result, panel, ax, min_group_size, needs=_DECISIONS)


def reliability(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """The largest groups' outcome rates against their predicted risk.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        An attribute's name. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each attribute.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.reliability(audit, panel="region")
    """
    return _figure("reliability", result, panel, ax, min_group_size, needs=_RISKS)


def tradeoff(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """The largest groups' feasible error rates at a common PPV.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        An attribute's name. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each attribute.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.tradeoff(audit, panel="region")
    """
    return _figure("tradeoff", result, panel, ax, min_group_size, needs=_DECISIONS)


def thresholds(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """The largest groups' gaps across thresholds.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str or pair of str, optional
        "selection_rate", "tpr" or "fpr", alone or paired with an attribute's name.
        By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each metric and attribute.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.thresholds(audit, panel=("tpr", "region"))
    """
    return _figure("thresholds", result, panel, ax, min_group_size, needs="scores for a yes or no, and large groups")


def roc(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """The largest groups' ROC curves.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        An attribute's name. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each attribute.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.roc(audit, panel="region")
    """
    return _figure("roc", result, panel, ax, min_group_size, needs=_SCORES)


def precision_recall(
    result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """The largest groups' precision-recall curves.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        An attribute's name. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each attribute.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.precision_recall(audit, panel="region")
    """
    return _figure("precision_recall", result, panel, ax, min_group_size, needs=_SCORES)


def decision_curves(
    result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """The largest groups' net benefit across risk thresholds, against treating all and treating none.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str or pair of str, optional
        An attribute's name, alone or paired with a group's. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each group.

    Examples
    --------
    >>> import realgap
    >>> rows = {"groups": ["a", "b"] * 200, "label": [1, 1, 1, 0, 0] * 80, "score": [0.9, 0.6, 0.3, 0.4, 0.1] * 80}
    >>> benefit = realgap.audit(**rows, threshold=0.2, metrics="net_benefit")
    >>> figure = realgap.figures.decision_curves(benefit)
    """
    return _figure(
        "decision_curves", result, panel, ax, min_group_size, needs="net_benefit among the metrics, and large groups"
    )


def composition(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """Each group's size and base rate.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        "share" or "base_rate". By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with two panels. Only a yes-or-no outcome has the second.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.composition(audit, panel="base_rate")
    """
    return _figure("composition", result, panel, ax, min_group_size)


def impact(result: Audit, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """Each group's impact ratio, beside the four-fifths line.

    Parameters
    ----------
    result : Audit
        What `realgap.audit` returned.
    panel : str, optional
        A `measure` of the table `impact`, such as "selected". By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each measure.

    Examples
    --------
    >>> import realgap
    >>> audit = realgap.demo()
    >>> figure = realgap.figures.impact(audit, panel="selected")
    """
    return _figure("impact", result, panel, ax, min_group_size, needs="yes-or-no decisions, or scores for them")


def gap_changes(
    result: Comparison, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """The change in each gap's size, with its interval and verdict.

    Parameters
    ----------
    result : Comparison
        What `realgap.compare` returned.
    panel : str, optional
        A metric's name, such as "tpr". By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each metric.

    Examples
    --------
    >>> import realgap
    >>> comparison = realgap.compare("run", "new-run")  # folders that realgap.sweep wrote
    >>> figure = realgap.figures.gap_changes(comparison, panel="auc")
    """
    return _figure("gap_changes", result, panel, ax, min_group_size)


def before_and_after(
    result: Comparison, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """Each gap under the baseline and under the candidate.

    Parameters
    ----------
    result : Comparison
        What `realgap.compare` returned.
    panel : str, optional
        A metric's name, such as "tpr". By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each metric.

    Examples
    --------
    >>> import realgap
    >>> comparison = realgap.compare("run", "new-run")  # folders that realgap.sweep wrote
    >>> figure = realgap.figures.before_and_after(comparison, panel="auc")
    """
    return _figure("before_and_after", result, panel, ax, min_group_size)


def group_changes(
    result: Comparison, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """The change in each group's own value, with its interval and verdict.

    Parameters
    ----------
    result : Comparison
        What `realgap.compare` returned.
    panel : str, optional
        A metric's name, such as "tpr". By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each metric.

    Examples
    --------
    >>> import realgap
    >>> comparison = realgap.compare("run", "new-run")  # folders that realgap.sweep wrote
    >>> figure = realgap.figures.group_changes(comparison, panel="auc")
    """
    return _figure("group_changes", result, panel, ax, min_group_size)


def gap_against_accuracy(
    result: Remedies, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """What each remedy leaves of the two largest groups' gaps, and of the overall accuracy.

    Parameters
    ----------
    result : Remedies
        What `realgap.remedy` returned.
    panel : str or pair of str, optional
        A metric's name, or a metric's and a group's as a pair. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default 11.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each metric and group.

    Examples
    --------
    >>> import realgap
    >>> remedies = realgap.remedy("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.gap_against_accuracy(remedies, panel="tpr")
    """
    return _figure("gap_against_accuracy", result, panel, ax, min_group_size)


def near_best_differences(
    result: Study, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """The paper's Figure 1: each group's difference from the overall AUC, for the near-best seeds.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    panel : str, optional
        A task's name. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each task.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.near_best_differences(study)
    """
    return _figure("near_best_differences", result, panel, ax, min_group_size, needs=_VALIDATION)


def spread(result: Study, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """The paper's Figure 2: each task's overall AUC, and its best minus worst group, over seeds.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    panel : str, optional
        "auc" for the overall AUC ("value" in a study of another metric), or "range" for best minus worst group.
        By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with two panels.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.spread(study, panel="range")
    """
    return _figure("spread", result, panel, ax, min_group_size)


def differences(result: Study, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """The paper's Figure 3: each group's difference from the overall AUC, for every seed.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    panel : str, optional
        A task's name. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each task.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.differences(study)
    """
    return _figure("differences", result, panel, ax, min_group_size)


def overall_against_groups(
    result: Study, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """The paper's Figure 4: each seed's overall AUC against the largest groups' distances from it.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    panel : str or pair of str, optional
        A task's name, or a task's and an attribute's as a pair.
        By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each task and attribute.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.overall_against_groups(study)
    """
    return _figure("overall_against_groups", result, panel, ax, min_group_size)


def near_best_spread(
    result: Study, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """The paper's Figure 5: `spread` for the near-best seeds.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    panel : str, optional
        "auc" for the overall AUC ("value" in a study of another metric), or "range" for best minus worst group.
        By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with two panels.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.near_best_spread(study, panel="range")
    """
    return _figure("near_best_spread", result, panel, ax, min_group_size, needs=_VALIDATION)


def equal_size(result: Study, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """The paper's Figure 6: `differences` with all groups cut to one size.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    panel : str, optional
        A task's name. By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each task.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.equal_size(study)
    """
    return _figure("equal_size", result, panel, ax, min_group_size)


def equal_size_against_overall(
    result: Study, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """The paper's Figure A.1: `overall_against_groups` with all groups cut to one size, for the first three tasks.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    panel : str or pair of str, optional
        A task's name, or a task's and an attribute's as a pair.
        By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each task and attribute.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.equal_size_against_overall(study)
    """
    return _figure("equal_size_against_overall", result, panel, ax, min_group_size)


def validation_against_test(
    result: Study, *, panel: Pick = None, ax: Where = None, min_group_size: int | None = None
) -> Figure:
    """Each seed's differences on the validation rows against those on the test rows, for the first three tasks.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    panel : str or pair of str, optional
        A task's name, or a task's and an attribute's as a pair.
        By default, every panel is drawn.
    ax : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a panel for each task and attribute.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.validation_against_test(study)
    """
    return _figure("validation_against_test", result, panel, ax, min_group_size, needs=_VALIDATION)


def size_against_variance(result: Study, *, ax: Where = None, min_group_size: int | None = None) -> Figure:
    """Each group's size against the spread of its difference over seeds.

    Parameters
    ----------
    result : Study
        What `realgap.study` returned.
    ax : Axes, optional
        Where to draw. By default, in a new figure.
    min_group_size : int, optional
        Groups with fewer rows are withheld. By default the study's own.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with one panel.

    Examples
    --------
    >>> import realgap
    >>> study = realgap.study("run")  # a folder that realgap.sweep wrote
    >>> figure = realgap.figures.size_against_variance(study)
    """
    return _figure("size_against_variance", result, None, ax, min_group_size, needs="several seeds")


def _figure(name: str, result: Reportable, pick: Pick, ax: Where, min_size: int | None, needs: str = _GROUPS) -> Figure:
    from realgap.report.catalogue import FIGURES
    from realgap.report.plots import canvas, panel
    from realgap.report.plots.labels import of_each_label

    kind, draws = next((kind, each) for kind, figures in FIGURES.items() for each in figures if each.__name__ == name)
    if getattr(result, "kind", None) != kind:
        raise RealgapError(f"The figure {name} is drawn from a result of the kind {kind}.")
    if not (panels := [*of_each_label(draws, result.publish(min_size))]):
        raise RealgapError(f"The figure {name} has nothing to show: it needs {needs}.")
    panels = panels if pick is None else panel.picked(panels, pick)
    return canvas.draw(panels) if ax is None else canvas.draw_into(ax, panels)
