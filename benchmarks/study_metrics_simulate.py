"""How often a study of another metric than the AUC says that picking a fair seed carries over, in simulated worlds.

python -m benchmarks.study_metrics_simulate [TRIALS]
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.markdown import print_table
from realgap import Attribute, Predictions
from realgap.analysis.study.carry_over import carry_over_table, with_verdicts
from realgap.analysis.study.settings import StudySettings
from realgap.analysis.study.task import measure_task

SEEDS = 10


def mean_root_error(y_true, y_pred, sample_weight):
    return np.sqrt(abs(y_pred - y_true)) @ sample_weight / sample_weight.sum()


METRICS = {"continuous": ("mae", "rmse", "mean_error"), "multiclass": ("balanced_accuracy", "macro_f1", "log_loss")}


def draw(rng, outcome, sizes, effect):
    """Weighted rows in clusters of two, with skewed errors. `effect` is what each seed truly adds in each group."""
    group = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    n, own = len(group), effect[:, group]
    shared = {
        "attributes": (Attribute("g", tuple("abc"), group, (True,) * 3),),
        "seeds": tuple(map(str, range(SEEDS))),
        "weight": rng.integers(1, 4, n).astype(float),
        "cluster": np.arange(n) // 2,
        "kind": "score",
        "outcome": outcome,
    }
    noise = 0.2 * (rng.normal(size=(SEEDS, 3, n // 2)).repeat(2, axis=2) + rng.normal(size=(SEEDS, 3, n)))
    if outcome == "continuous":
        return Predictions(label=rng.lognormal(size=n), scores=2 + own + noise[:, 0], **shared)
    label = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    odds = np.exp((label == np.arange(3)[:, None]) * (1 + own[:, None]) + rng.normal(size=(3, n)) + noise)
    chances = odds / odds.sum(axis=1, keepdims=True)
    return Predictions(label=label, scores=chances.argmax(axis=1), class_scores=chances, classes=tuple("xyz"), **shared)


def trial(rng, outcome, metric, sizes, spread):
    """Whether the verdict is yes, and whether the share's interval holds 0."""
    effect = spread * rng.normal(size=(SEEDS, 3))
    run = replace(draw(rng, outcome, sizes, effect), validation=draw(rng, outcome, sizes, effect))
    settings = StudySettings(metric=metric, epsilon=0.9, better="lower" if callable(metric) else None)
    row = with_verdicts(carry_over_table(measure_task(run, settings)), 0.95).row(0, named=True)
    return row["verdict"] == "yes", row["verdict"] == "undefined" or row["conf_low"] <= 0 <= row["conf_high"]


def row(outcome, metric, sizes, trials):
    rng = np.random.default_rng(0)
    yes, covers = np.mean([trial(rng, outcome, metric, sizes, 0) for _ in range(trials)], axis=0)
    found, _ = np.mean([trial(rng, outcome, metric, sizes, 0.3) for _ in range(trials // 8)], axis=0)
    return getattr(metric, "__name__", metric), ", ".join(map(str, sizes)), yes, covers, found


if __name__ == "__main__":
    trials, small, large = int(sys.argv[1]) if sys.argv[1:] else 1000, (400, 100, 30), (600, 300, 150)
    cases = [(outcome, each, sizes) for outcome, own in METRICS.items() for each in own for sizes in (small, large)]
    rows = (row(*case, trials) for case in (*cases, ("continuous", mean_root_error, large)))
    print_table(["Metric", "Rows", "No effect: yes", "Covers 0", "An effect: yes"], rows)
