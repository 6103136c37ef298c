"""`realgap.audit`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from realgap.analysis.audit.result import Audit, run_audit
from realgap.analysis.settings import Named, Settings, find_metrics, named_pairs
from realgap.data import narrow
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.workflows.source import predictions_from


def audit(
    data: TableLike | None = None,
    *,
    label: str | ArrayLike | None = None,
    groups: Any = None,
    score: str | ArrayLike | None = None,
    prediction: str | ArrayLike | None = None,
    threshold: float | None = None,
    flag_rate: float | None = None,
    metrics: str | Iterable[str] | None = None,
    reference: Named | None = None,
    tolerance: float | None = None,
    intersect: bool = False,
    bins: Mapping[str, Sequence[float]] | None = None,
    cluster: str | ArrayLike | Literal[False] | None = None,
    weight: str | ArrayLike | None = None,
    seed: str | None = None,
    row_id: str | None = None,
    only_seed: object = None,
    positive: object = None,
    missing: Any = (),
    blank_is_negative: bool = False,
    encoding: str | None = None,
    flag_is: str | None = None,
    fail_on: str | None = None,
    exclude: Named | None = None,
) -> Audit:
    """Say of each gap between groups whether it is real, within tolerance, or cannot be told yet.

    Parameters
    ----------
    data
        A dataframe, a file's path, or a run, which needs no column names. Leave it out to pass arrays
        in place of names.
    label, positive
        The true outcome, and its positive value if it is not 0/1, true/false or yes/no.
    groups, intersect, bins
        The attributes to audit; whether to audit their intersection too; and edges that cut a
        numeric one, as ``{"age": [18, 65]}``.
    score, prediction
        Scores, 0/1 predictions, or both: a column, a pattern such as ``"seed_*"``, a list of columns,
        or a seeds × rows array. Several are several training seeds of one recipe, never different models.
    threshold, flag_rate
        Flag rows with score >= threshold, or each seed's top share. Without either, a run has its
        seeds' own thresholds and a table gets only the AUC.
    metrics
        By default auc, selection_rate, tpr, fpr, ppv, npv and accuracy. Also fnr and specificity.
    reference
        As ``{"race": "White"}`` or ``{"race": "rest"}``. By default the largest known group.
    tolerance
        The largest gap that does not matter. By default 0.05, and less for rates near 0 or 1.
    cluster, weight
        What ties rows together, such as a patient's id, and sampling weights. By default an id is looked for in
        the table; ``cluster=False`` says that the rows are independent.
    seed, row_id
        For a table in long form, with a row per seed and case.
    only_seed
        The name of one seed, to audit the model that is deployed and not its recipe.
    missing, blank_is_negative
        Values that mean blank, such as -999; and whether an empty label means no.
    encoding
        A text file's encoding, if the one that is detected is wrong.
    flag_is
        Whether being flagged is a "benefit" or a "harm", so that the audit can say who is worse off.
    fail_on, exclude
        A release gate, "gap" or "not-equivalent", and groups to leave out of it. See the result's ``gate``.

    Examples
    --------
    >>> flagged = [1] * 80 + [0] * 20 + [1] * 40 + [0] * 60
    >>> result = audit(label=[1] * 200, groups=["a"] * 100 + ["b"] * 100, prediction=flagged, metrics="tpr")
    >>> result.gaps.select("group", "reference", "estimate", "verdict").rows()
    [('b', 'a', -0.4, 'gap')]
    """
    settings = Settings(
        threshold=threshold,
        flag_rate=flag_rate,
        reference=named_pairs("--reference", reference),
        metrics=find_metrics(metrics),
        tolerance=tolerance,
        flag_is=flag_is,
        fail_on=fail_on,
        exclude=named_pairs("--exclude", exclude),
    )
    predictions = predictions_from(
        data,
        label=label,
        groups=groups,
        score=score,
        prediction=prediction,
        seed=seed,
        row_id=row_id,
        cluster=cluster,
        weight=weight,
        positive=positive,
        missing=missing,
        blank_is_negative=blank_is_negative,
        encoding=encoding,
        bins=bins,
        intersect=intersect,
    )
    return run_audit(predictions if only_seed is None else narrow.only_seed(predictions, only_seed), settings)
