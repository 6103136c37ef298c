"""`realgap.compare`."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from realgap.analysis.compare.matchup import Matchup
from realgap.analysis.compare.result import Comparison, run_comparison
from realgap.analysis.settings import Named, Settings, find_metrics, named_pairs
from realgap.checks import check_choice, check_range
from realgap.data.columns.arrays import listed
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.data.load.rows import Bins
from realgap.data.matching import as_decisions, on_same_rows, with_same_clusters
from realgap.data.narrow import with_attributes
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.wording import listing
from realgap.workflows.source import is_folder, predictions_from

_ROWS_GLANCED, _MOST_CLASSES = 200, 20
"""A side with more values than this in its first rows is scores, and is not read again as decisions."""


def compare(
    data: TableLike | None = None,
    other: Any = None,
    *,
    label: str | ArrayLike | None = None,
    groups: Any = None,
    baseline: str | ArrayLike | None = None,
    candidate: str | ArrayLike | None = None,
    threshold: float | None = None,
    candidate_threshold: float | None = None,
    flag_rate: float | None = None,
    metrics: str | Iterable[str] | None = None,
    reference: Named | None = None,
    tolerance: float | None = None,
    intersect: bool = False,
    bins: Bins | None = None,
    cluster: str | ArrayLike | None = None,
    weight: str | ArrayLike | None = None,
    positive: object = None,
    missing: Any = (),
    blank_is_negative: bool = False,
    encoding: str | None = None,
    flag_is: str | None = None,
    fail_on: str | None = None,
) -> Comparison:
    """Say of each gap whether a candidate narrowed it, widened it, left it unchanged, or cannot be told yet.

    Arguments that are not listed here are as in `audit`.

    Parameters
    ----------
    data, other
        The baseline's run and the candidate's. Or else one table, or none if the columns are arrays.
    baseline, candidate
        In a table, each side's scores or 0/1 decisions: a column, a pattern, a list, or a seeds × rows array.
    candidate_threshold
        The candidate's threshold, if it is not the baseline's.
    tolerance
        The largest change that does not matter.
    fail_on
        "widened" makes a release gate. See the result's ``gate``.

    Examples
    --------
    >>> before = [1] * 160 + [0] * 40 + [1] * 80 + [0] * 120
    >>> after = [1] * 160 + [0] * 40 + [1] * 150 + [0] * 50
    >>> sides = ["a"] * 200 + ["b"] * 200
    >>> result = compare(label=[1] * 400, groups=sides, baseline=before, candidate=after, metrics="tpr")
    >>> result.changes.select("group", "verdict").rows()
    [('b', 'narrowed')]
    """
    check_choice("--fail-on", fail_on, ("widened",))
    check_range("--candidate-threshold", candidate_threshold, -math.inf, math.inf)
    shared = Settings(
        threshold, flag_rate, named_pairs("--reference", reference), find_metrics(metrics), tolerance, flag_is
    )
    label, groups, baseline, candidate, cluster, weight = (  # each is read more than once
        listed(each, "an argument") for each in (label, groups, baseline, candidate, cluster, weight)
    )
    columns = {
        "label": label,
        "cluster": cluster,
        "weight": weight,
        "positive": positive,
        "missing": missing,
        "blank_is_negative": blank_is_negative,
        "encoding": encoding,
        "bins": bins,
    }
    are_runs = [isinstance(each, Predictions) or is_folder(each) for each in (data, other)]
    if all(are_runs) and baseline is None and candidate is None:
        sides = [predictions_from(run, groups=None, intersect=False, **columns) for run in (data, other)]
        fix = "Sweep both on one table, with the same --split or else the same --group, --cluster and --split-seed."
    elif other is None and not any(are_runs) and baseline is not None and candidate is not None:
        sides = with_same_clusters([_side(data, each, groups, columns) for each in (baseline, candidate)])
        fix = "Score the same rows with both, or remove those that only one of them has a score for."
        _check_apart(sides, baseline, candidate)
    else:
        absent = [str(each) for each, is_run in zip((data, other), are_runs, strict=True) if not is_run]
        raise RealgapError(
            "Give two runs, or one table with --baseline and --candidate."
            + (
                f" {absent[0]} is not a run."
                if isinstance(other, str | PathLike) and isinstance(data, str | PathLike) and absent
                else ""
            )
        )
    matched = on_same_rows(sides[0], sides[1], fix)
    models = [
        with_attributes(as_decisions(side), groups if other is not None else None, intersect=intersect)
        for side in matched
    ]

    if candidate_threshold is not None:
        if models[1].kind == "decision":
            raise RealgapError("The candidate is already 0 or 1, so it takes no --candidate-threshold.")
        if models[0].kind == "score" and models[0].thresholds is None and threshold is None and flag_rate is None:
            raise RealgapError("--candidate-threshold needs the baseline's --threshold too.")
    if all(model.kind == "decision" for model in models) and (threshold is not None or flag_rate is not None):
        raise RealgapError("Both sides are already 0 or 1, so they take no --threshold or --flag-rate.")
    own = shared if candidate_threshold is None else replace(shared, threshold=candidate_threshold, flag_rate=None)
    settings = [
        replace(each, threshold=None, flag_rate=None) if model.kind == "decision" else each
        for model, each in zip(models, (shared, own), strict=True)
    ]
    # One set of models at two thresholds has its seeds in common.
    same_seeds = np.array_equal(models[0].scores, models[1].scores)
    return run_comparison(Matchup.of(models, settings, same_seeds=same_seeds), fail_on)


def _side(data: Any, values: Any, groups: Any, columns: dict[str, Any]) -> Predictions:
    """Decisions in any way that the label may be written, or else scores."""
    load = partial(predictions_from, data, groups=groups, intersect=False, takes_seed=False, **columns)
    try:
        scored = load(score=values)
    except RealgapError:
        with suppress(RealgapError):
            return load(prediction=values)
        raise
    if len(np.unique(scored.scores[:, :_ROWS_GLANCED])) <= _MOST_CLASSES:
        with suppress(RealgapError):
            return load(prediction=values)
    return scored


def _check_apart(sides: list[Predictions], baseline: Any, candidate: Any) -> None:
    """Refuse patterns that overlap. The very same columns may be compared, at two thresholds."""
    named = all(
        isinstance(each, str) or (isinstance(each, list | tuple) and isinstance(each[0], str))
        for each in (baseline, candidate)
    )
    of_candidate = set(sides[1].seeds)
    both = [seed for seed in sides[0].seeds if seed in of_candidate]
    if named and both and sides[0].seeds != sides[1].seeds:
        raise RealgapError(f"--baseline and --candidate both take {listing(both, 3)}. Narrow the patterns.")
