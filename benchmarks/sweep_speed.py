"""Time a sweep beside a bare joblib loop over the same fits: python -m benchmarks.sweep_speed"""

import tempfile

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import realgap
from benchmarks.markdown import print_table
from benchmarks.timing import best, seconds
from realgap.training.settings import seed_pairs


def fit(model, pair, train, label, held_out):
    order = np.random.default_rng(pair.shuffle).permutation(len(label))
    model = clone(model).set_params(random_state=pair.init).fit(train[order], label[order])
    return [model.predict_proba(rows)[:, 1] for rows in held_out]


def compare(n, trees, seeds):
    """Ours includes reading the table, the thresholds and writing the run. The loop keeps scores in memory."""
    features, label = make_classification(n, 20, random_state=0)
    part, model = np.array(["train"] * 3 + ["validation", "test"])[np.arange(n) % 5], RandomForestClassifier(trees)
    table = pl.DataFrame(features).with_columns(label=label, part=part, group=np.arange(n) % 2)
    data = (
        features[part == "train"],
        label[part == "train"],
        [features[part == each] for each in ("validation", "test")],
    )

    def bare():
        Parallel(-1)(delayed(fit)(model, pair, *data) for pair in seed_pairs(seeds))

    def ours():
        with tempfile.TemporaryDirectory() as out:
            columns = {"label": "label", "groups": "group", "split": "part"}
            realgap.sweep(table, model=model, seeds=seeds, out=out, progress=False, **columns)

    theirs, mine = np.min([(best(bare, 1), best(ours, 1)) for _ in range(3)], axis=0)
    return f"{seeds} forests of {trees} trees, {n:,} rows", seconds(theirs), seconds(mine), f"{mine / theirs:.2f}"


if __name__ == "__main__":
    rows = [compare(20_000, 20, 20), compare(2_000, 30, 100)]
    print_table(["Work", "Bare joblib loop", "realgap.sweep", "Ratio (target 1.1)"], rows)
