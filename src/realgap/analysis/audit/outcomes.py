"""The data before the model, what follows each decision, and the classic criteria of fairness."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import RATES, Source
from realgap.analysis.tables import concat, empty, group_keys, intervals, table
from realgap.metrics import METRICS
from realgap.stats.arrays import divide

CRITERIA = {
    "statistical parity": ("selection_rate",),
    "equal opportunity": ("tpr",),
    "error-rate balance": ("tpr", "fpr"),
    "predictive parity": ("ppv",),
    "calibration": ("ppv", "npv"),
}


def composition(source: Source) -> pl.DataFrame:
    rates = source.rates
    share = divide(rates.groups.cells.sum(axis=1), rates.overall.cells.sum(axis=1))
    outcomes = {"n_positive": rates.groups.counts[:, 0], **intervals("base_rate", rates)}
    return table(**group_keys(rates), share=share, **(outcomes if source.predictions.labelled else {}))


def outcome_rates(source: Source) -> pl.DataFrame:
    if not (source.flagged and source.predictions.labelled):
        return empty("attribute group n prediction estimate conf_low conf_high")
    rates = source.rates
    (ppv, ppv_low, ppv_high), (npv, npv_low, npv_high) = (
        intervals(name, rates, RATES.index(METRICS[name])).values() for name in ("ppv", "npv")
    )
    after = ((1 - npv, 1 - npv_high, 1 - npv_low), (ppv, ppv_low, ppv_high))
    tables = [
        table(**group_keys(rates), prediction=np.full(len(rate), flag), estimate=rate, conf_low=low, conf_high=high)
        for flag, (rate, low, high) in enumerate(after)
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
    names = dict.fromkeys(("attribute", "criterion", "metrics", "verdict"), str)
    return pl.DataFrame(rows, names | {"n_groups": int, "n_groups_with_gap": int}, orient="row")
