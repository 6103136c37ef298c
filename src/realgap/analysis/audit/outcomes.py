"""The data before the model, and what follows each decision."""

import numpy as np
import polars as pl

from realgap.analysis.audit.source import Source
from realgap.analysis.tables import concat, group_keys, named, table
from realgap.stats.sample import WHOLE


def composition(source: Source) -> pl.DataFrame:
    measured, domain = source.measured, source.grouping.domain
    weights = measured.label_weights.sum(axis=1)
    sizes = table(**group_keys(measured), share=weights[domain] / weights[WHOLE])
    if not source.predictions.has_positives:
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
