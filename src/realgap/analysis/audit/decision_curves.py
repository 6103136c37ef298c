"""Each group's net benefit across thresholds, beside that of treating all. Treating none has a net benefit of 0."""

import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import group_keys, named, table
from realgap.metrics.classification import net_benefit, treating_all
from realgap.metrics.rules import Threshold


def decision_curves(source: Source) -> pl.DataFrame:
    if not len(cuts := source.decision_cuts):
        return pl.DataFrame()
    risks = cuts / (source.certainty or 1)
    measured = source.measure([net_benefit(risk).at(Threshold(cut)) for risk, cut in zip(risks, cuts, strict=True)])
    group, point = measured.group_rows
    base_rate = measured.base_rate[measured.grouping.domain[group]]
    return table(
        **group_keys(measured, group),
        threshold=cuts[point],
        **named("estimate", source.group_limits(measured).reshape(3, -1)),
        treat_all=treating_all(base_rate, (risks / (1 - risks))[point]),
    )
