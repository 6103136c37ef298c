"""Which of the two seeds matters, from a crossed grid."""

import numpy as np
import polars as pl

from realgap.analysis.study.task import GROUP, Task
from realgap.analysis.tables import table, text
from realgap.stats.arrays import divide
from realgap.stats.variance_components import variance_components

SOURCES = ("shuffle", "init", "interaction")


def variance_table(task: Task) -> pl.DataFrame:
    """A row for the overall value and one for each group's difference, or none without a grid."""
    values, pairs = np.vstack([task.test.overall, task.test.differences]), task.predictions.pairs
    components = np.full((len(SOURCES), len(values)), np.nan)
    if crossed := task.predictions.crossed and pairs is not None:
        assert pairs is not None
        valued = task.test.valued  # the other seeds are holes in the grid
        components = variance_components(values[:, valued], pairs[valued, 0], pairs[valued, 1])
    total = components.sum(axis=0)
    shares = divide(components, total * (total > task.rounding**2))
    variance = table(
        measure=text(["value"] + ["difference"] * len(task.groups)),
        **{name: text([None, *task.groups[name]]) for name in GROUP},
        **{f"{source}_variance": each for source, each in zip(SOURCES, components, strict=True)},
        **{f"{source}_share": each for source, each in zip(SOURCES, shares, strict=True)},
    )
    return variance if crossed else variance.clear()
