"""Small simulated inputs, and ways to pick a row out of a result."""

import numpy as np
import polars as pl
import pytest

import realgap
from benchmarks.real_scores import DATA

ALL_METRICS = ["auc", "selection_rate", "tpr", "fpr", "ppv", "npv", "accuracy", "fnr", "specificity"]
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data folder is absent (set REALGAP_DATA)")


def simulated(state=0, n=300, seeds=1, *, ties=False, weights=False, clusters=None):
    """Keyword arguments for `realgap.audit`. Clusters lie "within" groups or "across" them."""
    rng = np.random.default_rng(state)
    cluster = rng.integers(0, n // 3, n)
    group = rng.choice(3, n, p=[0.6, 0.3, 0.1])
    group = group[cluster] if clusters == "within" else group
    label = rng.random(n) < 0.4
    signal = label * (1.2 - 0.4 * group + rng.normal(0, 0.3, (seeds, 3))[:, group])
    score = signal + rng.normal(size=n)[cluster] * 0.6 + rng.normal(0, 0.7, (seeds, n))
    return {
        "label": label,
        "groups": np.array(["a", "b", "c"])[group],
        "score": score.round(1) if ties else score,
        "threshold": 0.5,
        "weight": rng.lognormal(0, 0.7, n) if weights else None,
        "cluster": cluster if clusters else None,
    }


def from_counts(**groups):
    """A table of 0/1 predictions from each group's (tn, fp, fn, tp)."""
    cells = [(0, 0), (0, 1), (1, 0), (1, 1)]
    rows = [
        (name, *cell)
        for name, counts in groups.items()
        for cell, n in zip(cells, counts, strict=True)
        for _ in range(n)
    ]
    return pl.DataFrame(rows, ["group", "label", "flag"], orient="row")


def audit_counts(groups, **options):
    return realgap.audit(from_counts(**groups), label="label", groups="group", prediction="flag", **options)


def one(table, **where):
    return table.filter(**where).row(by_predicate=pl.lit(True), named=True)


def codes(result):
    return [note.code for note in result.notes]
