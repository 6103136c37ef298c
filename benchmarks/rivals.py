"""The usual ways to put an interval on a gap, judged like ours."""

import numpy as np
import polars as pl
from scipy import stats

from benchmarks.trials import FIVE
from benchmarks.world import true_values
from realgap.metrics import METRICS


def t_test(trials):
    """A one-sample t-test on the seeds' own gaps, which takes the test rows as fixed."""
    gaps = np.ma.masked_invalid(trials["seed_gaps"].to_numpy())
    mean, count = gaps.mean(axis=1).filled(0), gaps.count(axis=1).clip(2)
    error = (gaps.std(axis=1, ddof=1).filled(0) / np.sqrt(count)).clip(1e-12)
    return trials.with_columns(
        p=2 * stats.t.sf(abs(mean) / error, count - 1),
        covered=abs(mean - trials["truth"].to_numpy()) <= stats.t.isf(0.025, count - 1) * error,
    )


def resampled_metrics(scores, label, threshold, counts):
    """Draws × the five metrics, for rows that each draw holds `counts` times. Scores have no ties."""
    order = np.argsort(scores)
    counts, label, flagged = counts[:, order], label[order], scores[order] >= threshold
    tp, fp, fn, tn = (
        counts @ cell for cell in (label & flagged, ~label & flagged, label & ~flagged, ~label & ~flagged)
    )
    pairs = (np.cumsum(counts * ~label, axis=1)[:, label] * counts[:, label]).sum(axis=1)
    with np.errstate(invalid="ignore"):
        sums = np.stack([tp, fp, fn, tn, pairs / (fp + tn)], axis=-1)
        return true_values(sums, [METRICS[name] for name in FIVE])


def resample_counts(rng, n, draws):
    return np.array([np.bincount(rng.integers(0, n, n), minlength=n) for _ in range(draws)], np.float32)


def percentile_bootstrap(world, replications, state=0, draws=800):
    """Fairlearn's method, vectorised and applied to signed gaps: resample all rows of one model, skip
    undefined draws, take percentiles. The tests check its limits against Fairlearn's own."""
    rng, group, rows = np.random.default_rng(state), world.attribute.codes, []
    counts = resample_counts(rng, len(group), draws)
    for replication in range(replications):
        sample, sums = world.draw(rng)
        counts = counts[:, rng.permutation(len(group))]
        for g in range(len(sums)):
            a, b = (
                resampled_metrics(sample.scores[0, side], sample.label[side], world.threshold, counts[:, side])
                for side in (group == g, group != g)
            )
            true_a, true_b = true_values(np.array([sums[g], sums.sum(axis=0) - sums[g]]), [METRICS[m] for m in FIVE])
            for metric, gaps, truth in zip(FIVE, (a - b).T, true_a - true_b, strict=True):
                if (gaps := gaps[~np.isnan(gaps)]).size:
                    low, high = np.quantile(gaps, [0.025, 0.975])
                    p = min(1, 2 * min((gaps <= 0).mean(), (gaps >= 0).mean()))
                    rows.append((replication, "rest", g, metric, len(rows), truth, p, bool(low <= truth <= high)))
    return pl.DataFrame(
        rows, ["replication", "versus", "group", "metric", "test", "truth", "p", "covered"], orient="row"
    )


def fairlearn_tpr_limits(sample, group, draws, state):
    """Groups × 2: the 95% limits that Fairlearn itself prints for each group's recall."""
    from fairlearn.metrics import MetricFrame

    frame = MetricFrame(
        metrics=lambda label, flagged: flagged[label].mean() if label.any() else np.nan,
        y_true=sample.label,
        y_pred=sample.scores[0] >= sample.threshold,
        sensitive_features=group,
        n_boot=draws,
        ci_quantiles=[0.025, 0.975],
        random_state=state,
    )
    return np.array(frame.by_group_ci, float).T


def fairlearn_coverage(world, replications, state=0, draws=200):
    """How often Fairlearn's own interval holds each group's true recall."""
    rng, covered = np.random.default_rng(state), []
    for replication in range(replications):
        sample, sums = world.draw(rng)
        low, high = fairlearn_tpr_limits(sample, world.attribute.codes, draws, replication + 1).T
        truth = true_values(sums, [METRICS["tpr"]])[:, 0]
        covered.append(np.where(np.isnan(low), np.nan, (low <= truth) & (truth <= high)))
    return np.nanmean(covered, axis=0)
