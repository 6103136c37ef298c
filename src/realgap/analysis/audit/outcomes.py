"""The data before the model, what follows each decision, and the classic criteria of fairness."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.schemas import empty_table
from realgap.analysis.tables import concat, group_keys, named, table
from realgap.metrics import METRICS
from realgap.stats.sample import WHOLE

CRITERIA = {
    "statistical parity": ("selection_rate",),
    "equal opportunity": ("tpr",),
    "error-rate balance": ("tpr", "fpr"),
    "predictive parity": ("ppv",),
    "calibration": ("ppv", "npv"),
}


def composition(source: Source) -> pl.DataFrame:
    measured, domain = source.measured, source.grouping.domain
    weights = measured.label_weights.sum(axis=1)
    sizes = table(**group_keys(measured), share=weights[domain] / weights[WHOLE])
    if not source.predictions.labelled:
        return sizes
    return sizes.hstack(
        table(n_positive=measured.counts[domain, 0], **named("base_rate", source.rate_limits["base_rate"]))
    )


def outcome_rates(source: Source) -> pl.DataFrame:
    if not source.has_errors:
        return pl.DataFrame()
    after = (1 - source.rate_limits["npv"][[0, 2, 1]], source.rate_limits["ppv"])
    tables = [
        table(**group_keys(source.rates), prediction=np.full(len(source.sizes), flag), **named("estimate", rate))
        for flag, rate in enumerate(after)
    ]
    return concat(tables, "attribute", "group")


def criteria(gaps: pl.DataFrame) -> pl.DataFrame:
    """One gap breaks a criterion, and it is met only if every gap is equivalent. A mirror metric serves as well."""
    rows = []
    for (attribute,), own in gaps.group_by("attribute", maintain_order=True):
        found = [(METRICS[m].mirror_of or m, *rest) for m, *rest in own.select("metric", "group", "verdict").rows()]
        for criterion, metrics in CRITERIA.items():
            relevant = [(metric, group, verdict) for metric, group, verdict in found if metric in metrics]
            verdicts = {verdict for _, _, verdict in relevant}
            if "gap" in verdicts or {metric for metric, _, _ in relevant} == set(metrics):
                verdict = "gap" if "gap" in verdicts else verdicts.pop() if len(verdicts) == 1 else "inconclusive"
                n_groups = len({group for _, group, _ in relevant})
                n_gaps = len({group for _, group, each in relevant if each == "gap"})
                rows.append((attribute, criterion, ", ".join(metrics), verdict, n_groups, n_gaps))
    return pl.DataFrame(rows, empty_table("audit", "criteria").schema, orient="row")
