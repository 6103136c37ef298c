"""Time audits of numbers, classes and a user's function beside their peers: python -m benchmarks.outcome_speed

The rows are simulated, in six groups. Ours is always the public call with every default metric, interval and verdict.
"""

import numpy as np
from fairlearn.metrics import MetricFrame
from scipy import special, stats
from sklearn import metrics as sk

import realgap
from benchmarks.markdown import print_table
from benchmarks.timing import best, versus

RESAMPLES, N_CLASSES = 1000, 5
SHARES = (0.5, 0.25, 0.12, 0.07, 0.04, 0.02)


def forecasts(seeds, n):
    rng = np.random.default_rng(0)
    truth = rng.lognormal(size=n)
    return rng.choice(len(SHARES), n, p=SHARES), truth, truth + rng.standard_t(5, (seeds, n))


def classes(seeds, n):
    """With the probabilities as seeds × rows × classes."""
    rng = np.random.default_rng(0)
    truth = rng.integers(0, N_CLASSES, n)
    logits = rng.normal(size=(seeds, n, N_CLASSES)) + 1.5 * np.eye(N_CLASSES)[truth]
    return rng.choice(len(SHARES), n, p=SHARES), truth, special.softmax(logits, axis=-1)


def ours(group, truth, scores, **more):
    return best(lambda: realgap.audit(label=truth, groups=group, score=scores, **more), 3)


def _of_errors(errors, axis):
    return np.array([abs(errors).mean(axis), np.sqrt((errors**2).mean(axis)), errors.mean(axis)])


def _of_classes(cell, loss, axis):
    """From each row's cell of the confusion table, and its loss."""
    tables = np.array(
        [np.bincount(each, minlength=N_CLASSES**2) for each in np.atleast_2d(cell).astype(int, copy=False)]
    )
    tables = tables.reshape(*cell.shape[:-1], N_CLASSES, N_CLASSES)
    right, cases, calls = tables.diagonal(axis1=-2, axis2=-1), tables.sum(-1), tables.sum(-2)
    means = (right / cases).mean(-1), (2 * right / (cases + calls)).mean(-1)
    return np.array([right.sum(-1) / cases.sum(-1), *means, loss.mean(axis)])


def _bootstrap(group, columns, statistic, timed=20):
    """Each group and all the rows, with the rows' terms worked out beforehand. A slice of the resamples is timed."""
    sides = [columns, *([each[group == own] for each in columns] for own in range(len(SHARES)))]
    asked = {"n_resamples": timed, "batch": 5, "vectorized": True, "paired": len(columns) > 1, "method": "percentile"}
    return best(lambda: [stats.bootstrap(side, statistic, **asked) for side in sides], 2) * RESAMPLES / timed


def many_rows():
    peer = "`scipy.stats.bootstrap`, vectorised"
    group, truth, scores = forecasts(1, 1_000_000)
    theirs = _bootstrap(group, [scores[0] - truth], _of_errors)
    yield versus("Regression, 1,000,000 rows", peer, theirs, ours(group, truth, scores[0]), "100x")
    group, truth, (scores,) = classes(1, 1_000_000)
    columns = [truth * N_CLASSES + scores.argmax(axis=1), -np.log(scores[np.arange(len(truth)), truth])]
    yield versus(
        "Five classes, 1,000,000 rows",
        peer,
        _bootstrap(group, columns, _of_classes),
        ours(group, truth, scores),
        "100x",
    )


def _loop(group, truth, scores, functions, timed=50):
    sides = [group == own for own in range(len(SHARES))]
    once = best(
        lambda: [each(truth[rows], seed[rows]) for seed in scores[:timed] for rows in sides for each in functions], 2
    )
    return once * len(scores) / timed


def many_seeds():
    peer = "a scikit-learn loop, no intervals"
    data = forecasts(1000, 5000)
    functions = sk.mean_absolute_error, sk.root_mean_squared_error, lambda truth, forecast: np.mean(forecast - truth)
    yield versus("Regression, 1,000 seeds × 5,000 rows", peer, _loop(*data, functions), ours(*data), "30x")
    data = classes(1000, 5000)
    functions = (
        lambda truth, scores: sk.accuracy_score(truth, scores.argmax(axis=1)),
        lambda truth, scores: sk.balanced_accuracy_score(truth, scores.argmax(axis=1)),
        lambda truth, scores: sk.f1_score(truth, scores.argmax(axis=1), average="macro"),
        sk.log_loss,
    )
    yield versus("Five classes, 1,000 seeds × 5,000 rows", peer, _loop(*data, functions), ours(*data), "30x")


def own_function(timed=50):
    group, truth, (forecast,) = forecasts(1, 20_000)
    functions = {
        "`r2_score`": sk.r2_score,
        "a median in NumPy": lambda truth, forecast: np.median(abs(forecast - truth)),
    }
    for name, function in functions.items():
        asked = {"metrics": function, "y_true": truth, "y_pred": forecast, "sensitive_features": group}
        plain, resampled = (
            best(lambda more=more: MetricFrame(**asked, **more), 2)  # noqa: B023
            for more in ({}, {"n_boot": timed, "ci_quantiles": [0.025, 0.975]})
        )
        theirs = plain + (resampled - plain) * RESAMPLES / timed
        own = ours(group, truth, forecast, metrics=function)
        yield versus(f"Own function, 20,000 rows: {name}", "Fairlearn's `MetricFrame`", theirs, own, "10x")


if __name__ == "__main__":
    print_table(
        ["Work", "Peer", "Peer's time", "Ours", "Ratio", "Target"], [*many_rows(), *many_seeds(), *own_function()]
    )
