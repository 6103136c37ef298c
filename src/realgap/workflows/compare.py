"""`realgap.compare`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from realgap.analysis.compare.matchup import Matchup
from realgap.analysis.settings import Settings
from realgap.checks import FINITE
from realgap.data.columns.arrays import listed
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.data.matching import as_decisions, on_same_rows, with_same_clusters
from realgap.data.narrow import with_attributes
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.options.declare import FilePath, option, takes
from realgap.options.judging import Judging, Thresholds
from realgap.options.reading import Attributes, Censoring, Denominators, Labels, Outcomes, Reading
from realgap.results.comparison import Comparison, run_comparison
from realgap.wording import listing
from realgap.workflows.source import is_run, predictions_from

_ROWS_GLANCED, _MOST_CLASSES = 200, 20
"""A side with more values than this in its first rows is scores, and is not read again as decisions."""
_READ_AGAIN = ("label", "groups", "baseline", "candidate", "cluster", "weight", "per", "time")
"""These may be iterators, which can be read only once."""


class CompareOptions(Labels, Attributes, Outcomes, Denominators, Censoring, Thresholds, Judging, Reading):
    data: FilePath | TableLike | Predictions | None = option("RUN|TABLE", default=None, kw_only=False)
    """The baseline's run, or a table with both sides.

    Leave it out to pass arrays in place of names.
    """
    other: FilePath | Predictions | None = option("[RUN]", default=None, kw_only=False)
    """The candidate's run."""
    baseline: str | Sequence[str] | ArrayLike | None = option("COL|GLOB", default=None)
    """In a table, the baseline's scores, decisions, classes, forecasts or values: a column, or one per seed or class as
    'old_*'.

    Also a list of columns, a value for each row, or a seeds × rows array.
    """
    candidate: str | Sequence[str] | ArrayLike | None = option("COL|GLOB", default=None)
    """The candidate's, in the same forms."""
    candidate_threshold: float | None = option("T", default=None, check=FINITE)
    """The candidate's threshold, if it is not the baseline's."""
    fail_on: str | None = option(default=None, choices=("widened",))
    """Fail a release gate, with exit status 3, if a gap widened.

    A function does not exit: see the result's ``gate``.
    """


@takes(CompareOptions)
def compare(options: CompareOptions) -> Comparison:
    """Say of each gap whether a candidate narrowed it, widened it, left it unchanged, or cannot be told yet.

    Returns
    -------
    Comparison
        Its ``changes`` has a row for each gap, with the change's interval and verdict.

    Examples
    --------
    >>> before = [1] * 160 + [0] * 40 + [1] * 80 + [0] * 120
    >>> after = [1] * 160 + [0] * 40 + [1] * 150 + [0] * 50
    >>> sides = ["a"] * 200 + ["b"] * 200
    >>> result = compare(label=[1] * 400, groups=sides, baseline=before, candidate=after, metrics="tpr")
    >>> result.changes.select("group", "verdict").rows()
    [('b', 'narrowed')]
    """
    shared = Settings.from_options(options)
    models = _models(options, shared.outcomes)
    # One set of models at two thresholds has its seeds in common.
    same_seeds = all(np.array_equal(*(getattr(each, name) for each in models)) for name in ("scores", "class_scores"))
    settings = _with_own_thresholds(models, shared, options.candidate_threshold)
    matchup = Matchup.of(models, settings, same_seeds=same_seeds)
    shared.check_tolerances(matchup.metrics)
    return run_comparison(matchup, options.fail_on)


def _models(options: CompareOptions, outcomes: Collection[str]) -> list[Predictions]:
    """The baseline and the candidate, on the same rows."""
    options = replace(options, **{name: listed(getattr(options, name), "an argument") for name in _READ_AGAIN})
    data, other, baseline, candidate = options.data, options.other, options.baseline, options.candidate
    groups: Any = options.groups
    columns = options.of(Reading, Labels, Outcomes, Denominators, Censoring) | {"outcomes": outcomes}
    if is_run(data) and is_run(other) and baseline is None and candidate is None:
        sides = [predictions_from(run, groups=None, intersect=False, **columns) for run in (data, other)]
        fix = "Sweep both on one table, with the same --split or else the same --group, --cluster and --split-seed."
    elif other is None and not is_run(data) and baseline is not None and candidate is not None:
        columns["outcome"] = "value" if _are_values(options, outcomes) else options.outcome
        sides = with_same_clusters([_side(data, each, groups, columns) for each in (baseline, candidate)])
        fix = "Score the same rows with both, or remove those that only one of them has a score for."
        _check_apart(sides, baseline, candidate)
    else:
        are_paths = all(isinstance(each, str | PathLike) for each in (data, other))
        absent = [f" {each} is not a run." for each in (data, other) if are_paths and not is_run(each)]
        raise RealgapError("Give two runs, or one table with --baseline and --candidate." + "".join(absent[:1]))
    matched, chosen = on_same_rows(sides[0], sides[1], fix), None if other is None else groups
    return [with_attributes(as_decisions(side), chosen, intersect=options.intersect) for side in matched]


def _are_values(options: CompareOptions, outcomes: Collection[str]) -> bool:
    """Whether the sides are each row's grade, as only those have a denominator, a mean or a direction of their own."""
    if options.outcome != "value" and options.per is None:
        is_asked = set(outcomes) == {"value"} or options.better is not None
        return is_asked and options.outcome is None and options.label is None
    if options.outcome not in (None, "value") or options.label is not None or options.time is not None:
        raise RealgapError(
            "With --outcome value or --per, both sides are grades already, such as each row's errors, so they take no "
            "--label, --time or other --outcome."
        )
    return True


def _with_own_thresholds(models: list[Predictions], shared: Settings, of_candidate: float | None) -> list[Settings]:
    """Each side's settings. Decisions take no threshold."""
    is_cut = shared.threshold is not None or shared.flag_rate is not None
    if models[0].outcome != "binary" and (is_cut or of_candidate is not None):
        raise RealgapError(f"A threshold or a flag rate is for a yes or no, and this outcome is {models[0].outcome}.")
    if of_candidate is not None:
        if models[1].kind == "decision":
            raise RealgapError("The candidate is already 0 or 1, so it takes no --candidate-threshold.")
        if models[0].kind == "score" and models[0].thresholds is None and not is_cut:
            raise RealgapError("--candidate-threshold needs the baseline's --threshold too.")
    if is_cut and all(model.kind == "decision" for model in models):
        raise RealgapError("Both sides are already 0 or 1, so they take no --threshold or --flag-rate.")
    own = shared if of_candidate is None else replace(shared, threshold=of_candidate, flag_rate=None)
    return [
        replace(each, threshold=None, flag_rate=None) if model.kind == "decision" else each
        for model, each in zip(models, (shared, own), strict=True)
    ]


def _side(data: Any, values: Any, groups: Any, columns: dict[str, Any]) -> Predictions:
    """Decisions in any way that the label may be written, or else scores."""
    load = partial(predictions_from, data, groups=groups, intersect=False, takes_seed=False, **columns)
    if columns["outcome"] == "value":
        return load(value=values)
    try:
        scored = load(score=values)
    except RealgapError:
        with suppress(RealgapError):
            return load(prediction=values)
        raise
    if scored.outcome == "binary" and len(np.unique(scored.scores[:, :_ROWS_GLANCED])) <= _MOST_CLASSES:
        with suppress(RealgapError):
            return load(prediction=values)
    return scored


def _check_apart(sides: list[Predictions], baseline: Any, candidate: Any) -> None:
    """Refuse patterns that overlap. The very same columns may be compared, at two thresholds."""
    named = all(isinstance(each[0] if isinstance(each, list | tuple) else each, str) for each in (baseline, candidate))
    of_candidate = set(sides[1].seeds)
    both = [seed for seed in sides[0].seeds if seed in of_candidate]
    if named and both and sides[0].seeds != sides[1].seeds:
        raise RealgapError(f"--baseline and --candidate both take {listing(both, 3)}. Narrow the patterns.")
