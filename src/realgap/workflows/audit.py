"""`realgap.audit`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from realgap.analysis.audit.labels import possible_outcomes
from realgap.analysis.settings import Settings
from realgap.checks import check_choice
from realgap.data.arguments.several import for_label, for_one_label
from realgap.data.load.labels import find_labels, load_labels
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.data.narrow import only_seed
from realgap.data.predictions import Predictions
from realgap.options.declare import FilePath, Options, option, takes
from realgap.options.judging import Gating, Judging, OneSeed, Thresholds
from realgap.options.reading import Attributes, Censoring, Outcomes, Reading, Values
from realgap.results.audit import Audit, run_audit
from realgap.results.labels import run_audit_of_labels
from realgap.workflows.source import is_run, predictions_from

_OUTCOMES = Outcomes.declared["outcome"].choices


class Scores(Options):
    score: str | Sequence[str] | ArrayLike | None = option("COL|GLOB", default=None)
    """Scores or forecasts: a column, or one per seed as 'seed_*', or per class as 'p_*'. Seeds are of one recipe, never
    different models.

    Also a list of columns, a value for each row, or an array: seeds × rows, rows × classes or seeds × rows × classes.
    """
    prediction: str | Sequence[str] | ArrayLike | None = option("COL|GLOB", default=None)
    """0/1 decisions or predicted classes, in the same forms as scores, in place of those or beside them."""


class LongForm(Options):
    seed: str | ArrayLike | None = option("COL", default=None)
    """With a line per seed and case: each line's seed."""
    row_id: str | ArrayLike | None = option("COL", default=None)
    """With a line per seed and case: each line's case. Lines of one case are its samples, whose values are averaged."""


def _check_outcomes(flag: str, given: Any) -> None:
    """Several labels may each have their own."""
    for each in given if isinstance(given, list | tuple) else [given]:
        check_choice(flag, each, _OUTCOMES)


class Targets(Options):
    label: str | Sequence[str] | ArrayLike | TableLike | None = option("COL", default=None)
    """The true outcome. Repeat it for several, each with its scores in the same order. They are one family of tests.

    A column's name, or a value for each row. For several, a list, dictionary or frame of those, or rows × labels.
    """
    outcome: str | Sequence[str] | None = option("|".join(_OUTCOMES), default=None, check=_check_outcomes)
    """What the label is: a yes or no, one of several classes, or a number. With value there is no label, and the rows
    are graded already. Default: what the table shows, if that is certain."""


class AuditOptions(
    Targets, Attributes, Scores, Values, Censoring, Thresholds, Judging, Reading, LongForm, OneSeed, Gating
):
    data: FilePath | TableLike | Predictions | None = option("TABLE|RUN", default=None, kw_only=False)
    """CSV, TSV, Excel, Parquet, Feather or JSON, or a run, which needs no column names.

    Also a dataframe or `Predictions`. Leave it out to pass arrays in place of names.
    """


@takes(AuditOptions)
def audit(options: AuditOptions) -> Audit:
    """Say of each gap between groups whether it is real, within tolerance, or cannot be told yet.

    Scores with neither a threshold nor a flag rate give only the AUC.

    Returns
    -------
    Audit
        Its ``gaps`` has a row for each group and metric, with the gap's interval and verdict. Print it to read the
        findings, or call ``to_html`` for the report. With several labels, each table starts with ``label``.

    Raises
    ------
    RealgapError
        If the input cannot be audited. The message gives the cause and the fix.

    Examples
    --------
    >>> flagged = [1] * 80 + [0] * 20 + [1] * 40 + [0] * 60
    >>> result = audit(label=[1] * 200, groups=["a"] * 100 + ["b"] * 100, prediction=flagged, metrics="tpr")
    >>> result.gaps.select("group", "reference", "estimate", "verdict").rows()
    [('b', 'a', -0.4, 'gap')]
    """
    settings = Settings.from_options(options)
    columns = options.of(Targets, Attributes, Scores, Values, Censoring, LongForm, Reading)
    labels = None if is_run(options.data) else find_labels(options.data, columns)
    if labels and len(labels) > 1:
        judged = []
        for each in load_labels(options.data, labels, columns | {"outcomes": possible_outcomes(settings)}):
            with for_label(each.task):
                judged.append(_judged(each, options))
        return run_audit_of_labels(judged, settings)
    columns = for_one_label(columns | ({"label": next(iter(labels.values()))} if labels else {}))
    return run_audit(_judged(predictions_from(options.data, outcomes=settings.outcomes, **columns), options), settings)


def _judged(predictions: Predictions, options: AuditOptions) -> Predictions:
    return predictions if options.only_seed is None else only_seed(predictions, options.only_seed)
