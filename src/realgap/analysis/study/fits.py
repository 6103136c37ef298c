"""Least-squares lines through the seeds: overall against group, and validation against test."""

import polars as pl

from realgap.analysis.study.task import GROUP, ROUNDING


def line(rounding: float = ROUNDING) -> dict[str, pl.Expr]:
    """The line of column y on column x, from three points or more, and their correlation."""
    x, y = pl.col("x"), pl.col("y")
    varies = (pl.len() > 2) & (x.std() > rounding)
    slope = pl.when(varies).then(pl.cov(x, y) / x.var())
    return {
        "slope": slope,
        "intercept": y.mean() - slope * x.mean(),
        "correlation": pl.when(varies & (y.std() > rounding)).then(pl.corr(x, y).clip(-1, 1)),
    }


def fit_table(differences: pl.DataFrame, draws: pl.DataFrame, rounding: float) -> pl.DataFrame:
    overall, test, validation = map(pl.col, ("overall_value", "difference", "validation_difference"))
    relations = {
        "overall_to_value": (differences, overall, pl.col("value")),
        "overall_to_signed": (differences, overall, test),
        "overall_to_absolute": (differences, overall, test.abs()),
        "overall_to_equal_size_absolute": (draws, overall, test.abs()),
        "validation_to_test_signed": (differences, validation, test),
        "validation_to_test_absolute": (differences, validation.abs(), test.abs()),
    }
    points = pl.concat(
        source.select(*GROUP, x=x, y=y).with_columns(relation=pl.lit(name))
        for name, (source, x, y) in relations.items()
    )
    keys = ["relation", *GROUP]
    lines = points.drop_nulls().group_by(keys).agg(n_points=pl.len().cast(int), **line(rounding))
    every = points.select(keys).unique(maintain_order=True)
    return every.join(lines, keys, "left", maintain_order="left").with_columns(pl.col("n_points").fill_null(0))
