"""The metrics of a forecast of a number, and the mean of a value that each row has already."""

from dataclasses import replace

import numpy as np

from realgap.metrics.formulas import Amounts, first_over_second, row_ratio
from realgap.metrics.metric import Metric
from realgap.metrics.scales import AMOUNT, ERROR, RATE, Scale

# fmt: off
_OF_FORECASTS = (
    Metric("mae", "mean absolute error", "typical miss",
           first_over_second(Amounts(lambda truth, forecast: np.abs(forecast - truth))),
           better=-1, scale=ERROR, is_error=True, by_default=True),
    Metric("rmse", "root mean squared error", "miss, with large ones counting more",
           first_over_second(Amounts(lambda truth, forecast: (forecast - truth) ** 2), is_root=True),
           better=-1, scale=ERROR, is_error=True, by_default=True),
    Metric("mean_error", "mean error", "forecast less truth",
           first_over_second(Amounts(lambda truth, forecast: forecast - truth)),
           better=0, ideal=0, scale=AMOUNT, by_default=True),
)
# fmt: on
CONTINUOUS = {metric.name: metric for metric in _OF_FORECASTS}

MEAN = Metric(
    "mean", "mean", "average value", row_ratio(lambda _, value: value), better=0, scale=AMOUNT, by_default=True
)
SHARE = replace(MEAN, plain="share of ones", scale=RATE)
"""The same for values of 0 and 1."""


def mean_amount(scale: Scale, origin: float, *, per: bool) -> Metric:
    """The mean of any number or, `per` something, its total over the total of that."""
    if per:
        terms = Amounts(lambda per, value: value - origin * per, lambda per, _: per)
        words = {"plain": "total per unit", "cases": "rows with anything to count per"}
    else:
        terms, words = Amounts(lambda _, value: value - origin), {}
    return replace(MEAN, formula=first_over_second(terms, origin=origin), scale=scale, **words)  # type: ignore[arg-type]
