"""Simulated person files in the Census Bureau's layout."""

import io
import zipfile

import numpy as np
import polars as pl

from realgap.datasets.acs.tasks import TASKS


def records(n=400, state=0):
    rng = np.random.default_rng(state)
    names = sorted({name for task in TASKS.values() for name in (*task.features, task.target)})
    table = pl.DataFrame({name: rng.integers(1, 3, n) for name in names})
    age = rng.integers(1, 90, n)
    return table.with_columns(
        SERIALNO=pl.Series([f"2018HU{number // 2:07}" for number in range(n)]),
        PWGTP=rng.integers(1, 300, n),
        AGEP=age,
        RAC1P=rng.choice([1, 2, 6, 8], n, p=[0.5, 0.3, 0.1, 0.1]),
        ESR=pl.Series(
            np.where(age < 16, np.nan, np.where(age + rng.normal(0, 8, n) < 62, 1, 6)), nan_to_null=True
        ).cast(int),
    )


def archive(table):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("psam_p47.csv", table.write_csv())
        file.writestr("ACS2018_PUMS_README.pdf", "%PDF")
    return content.getvalue()
