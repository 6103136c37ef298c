"""`realgap.audit`."""

from __future__ import annotations

from collections.abc import Sequence

from realgap.analysis.settings import Settings
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.data.narrow import only_seed
from realgap.data.predictions import Predictions
from realgap.options.declare import FilePath, Options, option, takes
from realgap.options.judging import Gating, Judging, OneSeed, Thresholds
from realgap.options.reading import Attributes, Censoring, Labels, Outcomes, Reading, Values
from realgap.results.audit import Audit, run_audit
from realgap.workflows.source import predictions_from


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


class AuditOptions(
    Labels, Attributes, Scores, Values, Outcomes, Censoring, Thresholds, Judging, Reading, LongForm, OneSeed, Gating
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
        findings, or call ``to_html`` for the report.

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
    columns = options.of(Labels, Attributes, Scores, Values, Outcomes, Censoring, LongForm, Reading)
    predictions = predictions_from(options.data, outcomes=settings.outcomes, **columns)
    return run_audit(predictions if options.only_seed is None else only_seed(predictions, options.only_seed), settings)
