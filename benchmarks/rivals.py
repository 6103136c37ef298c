"""The usual ways to put an interval on a gap, judged like ours."""

import numpy as np
import polars as pl
from scipy import stats

from benchmarks.trials import FIVE
from benchmarks.world import true_values
from realgap.metrics import DEFAULT_METRICS, METRICS


def t_test(trials):
    """A one-sample t-test on the seeds' own gaps, which takes the test rows as fixed."""
    gaps = np.ma.masked_invalid(trials["seed_gaps"].to_numpy())
    mean, count = gaps.mean(axis=1).filled(0), gaps.count(axis=1).clip(2)
    error = (gaps.std(axis=1, ddof=1).filled(0) / np.sqrt(count)).clip(1e-12)
    return trials.drop("correlation").with_columns(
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


def permutation_max_t(world, replications, state=0, draws=199):
    """Westfall and Young's step-down on the default family of one model, with the groups' names permuted.

    Each gap is divided by its standard error in the pooled rows. A row per replication, group and metric.
    """
    rng, tables = np.random.default_rng(state), []
    for replication in range(replications):
        sample, sums = world.draw(rng)
        order = sample.scores[0].argsort()
        group = np.vstack(
            [sample.group[order], rng.permuted(np.tile(sample.group.astype(np.int8), (draws, 1)), axis=1)]
        )
        t = _studentised_gaps(group, sample.label[order], sample.scores[0, order] >= world.threshold)
        rank = t[0].argsort()
        p = (np.maximum.accumulate(t[:, rank], axis=1) >= t[0, rank]).mean(axis=0)
        truth = true_values(sums, DEFAULT_METRICS)
        own, metric = np.divmod(rank, len(DEFAULT_METRICS))
        found = {"group": own + 1, "metric": np.array([each.name for each in DEFAULT_METRICS])[metric]}
        found |= {"truth": (truth[1:] - truth[0]).ravel()[rank], "adjusted": np.maximum.accumulate(p[::-1])[::-1]}
        tables.append(pl.DataFrame({"replication": replication, **found}))
    return pl.concat(tables).with_columns(pl.col("adjusted") - 1e-9)  # a p-value of exactly 0.05 is exact here


def _studentised_gaps(group, label, flagged):
    """Draws × tests, for rows in the order of their scores."""
    cells = np.array([label & flagged, ~label & flagged, label & ~flagged, ~label & ~flagged], np.float32).T

    def sums(member):
        counts = member @ cells
        pairs = (np.cumsum(member & ~label, axis=1, dtype=np.int16)[:, label] * member[:, label]).sum(axis=1)
        return np.column_stack([counts, pairs / (counts[:, 1] + counts[:, 3])])

    with np.errstate(all="ignore"):
        own, whole = np.stack([sums(group == each) for each in range(group.max() + 1)], 1), sums(group[:1] >= 0)
        tp, fp, fn, tn, _ = np.moveaxis(own, -1, 0)
        n, pooled, values = tp + fp + fn + tn, true_values(whole, DEFAULT_METRICS), true_values(own, DEFAULT_METRICS)
        cases = np.stack([(tp + fn) * (fp + tn) / n, n, tp + fn, fp + tn, tp + fp, fn + tn, n], axis=-1)
        spread = pooled * (1 - pooled)
        spread[:, 0] = (np.cumsum(~label)[label] / (~label).sum()).var()
        t = abs(values[:, 1:] - values[:, :1]) / np.sqrt(spread * (1 / cases[:, 1:] + 1 / cases[:, :1]))
    return np.nan_to_num(t, posinf=0).reshape(len(group), -1)


def jackknife_width(values):
    """Of Student's 95% interval, from the values with each site left out in turn, along the first axis."""
    n_sites = len(values)
    return 2 * stats.t.isf(0.025, n_sites - 1) * values.std(axis=0) * np.sqrt(n_sites - 1)


def without_each_site(sample):
    """Sites × groups × the five metrics, of one model."""
    kept = (sample.cluster != np.unique(sample.cluster)[:, None]).astype(np.float32)
    groups = (sample.group == each for each in np.unique(sample.group))
    return np.stack(
        [resampled_metrics(sample.scores[0, own], sample.label[own], sample.threshold, kept[:, own]) for own in groups],
        1,
    )
