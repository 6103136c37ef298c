"""Repeat the audit's own measuring and judging on samples whose truth is known."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.world import true_values
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import measure
from realgap.analysis.references import REST
from realgap.metrics import DEFAULT_METRICS
from realgap.stats.contrasts import gap, level, ratio_interval
from realgap.stats.estimate import Estimate
from realgap.stats.inference import Hypotheses, infer
from realgap.stats.intervals import critical_z
from realgap.stats.multiplicity import holm

LEVEL = 0.95
FIVE = ("auc", "selection_rate", "tpr", "fpr", "ppv")


def run(world, replications, state=0, references=(REST, 0), metrics=DEFAULT_METRICS):
    """A row per replication, reference, group and metric."""
    rng, attribute = np.random.default_rng(state), world.attribute

    def draw():
        sample, sums = world.draw(rng)
        others = [sums.sum(axis=0) - sums if reference == REST else sums[[0] * len(sums)] for reference in references]
        truth = true_values(np.array([np.concatenate([sums] * len(references)), np.concatenate(others)]), metrics)
        return sample, attribute, truth

    return repeat(draw, replications, references, metrics)


def repeat(draw, replications, references=(REST, 0), metrics=DEFAULT_METRICS):
    """`draw` gives a sample, an attribute, and the true values of each group and of its reference."""
    a, b, facts = [], [], []
    for replication in range(replications):
        sample, attribute, truth = draw()
        measured = measure(sample, Grouping([attribute] * len(references), references), sample.at_threshold(metrics))
        defined = ~np.isnan(measured.groups.value - measured.references.value)[measured.gap_rows]
        group, metric = at = tuple(each[defined] for each in measured.gap_rows)
        a.append(measured.groups[at])
        b.append(measured.references[at])
        test = measured.tests(measured.grouping.pair[group], metric)
        versus, group = np.divmod(group, len(attribute.groups))
        truth = np.broadcast_to(truth, (2, *measured.groups.value.shape))
        facts.append([np.full(len(group), replication), versus, group, metric, test, *truth[:, *at]])
    replication, versus, group, metric, test, true_a, true_b = map(np.concatenate, zip(*facts, strict=True))
    a, b = Estimate.concatenate(a), Estimate.concatenate(b)

    gaps, truth, ratio = gap(a, b), true_a - true_b, true_a / true_b
    # Holm's step spans the replications here, so families are formed again below.
    (found,) = infer([Hypotheses(gaps, measured.tolerances(metric, {}, a.value, b.value), test)], LEVEL)
    apart = gap(replace(a, correlation=0 * truth, shared_interaction=0 * truth), b).interval(LEVEL)
    with np.errstate(all="ignore"):
        by_logs = abs(np.log(a.value / b.value / ratio)) <= critical_z(1 - LEVEL) * _error_of_log_ratio(a, b)
        by_dividing = _inside(ratio, 1 + found.low / b.value, 1 + found.high / b.value)
    return pl.DataFrame(
        {
            "replication": replication,
            "versus": np.where(np.array(references)[versus] == REST, "rest", "largest"),
            "group": group,
            "metric": np.array([m.name for m in metrics])[metric],
            "test": test,
            "truth": truth,
            "p": found.p_value,
            "covered": _inside(truth, found.low, found.high),
            "width": found.high - found.low,
            "equivalent": found.verdict == "equivalent",
            "beyond": abs(truth) >= measured.tolerances(metric, {}, true_a, true_b) - 1e-9,
            "group_covered": _inside(true_a, *level(a).interval(LEVEL)),
            "ratio_covered": _inside(ratio, *ratio_interval(a, b, LEVEL)),
            "ratio_covered_by_logs": by_logs,
            "ratio_covered_by_dividing": by_dividing,
            "covered_apart": _inside(truth, *apart),
            "width_apart": apart[1] - apart[0],
            "seed_gaps": a.per_seed - b.per_seed,
        }
    )


def _error_of_log_ratio(a, b):
    """By the delta method."""

    def variance(of_a, shared, of_b):
        return np.maximum(of_a / a.value**2 - 2 * shared / (a.value * b.value) + of_b / b.value**2, 0)

    rows = variance(a.rows.variance, a.correlation * a.rows.standard_error * b.rows.standard_error, b.rows.variance)
    observed = variance(a.seeds.observed, a.seed_covariance, b.seeds.observed)
    interaction = variance(a.seeds.interaction, a.shared_interaction, b.seeds.interaction)
    return np.sqrt(rows + np.maximum(observed - interaction, 0) / a.seeds.n_seeds)


def _inside(value, low, high):
    return (low <= value + 1e-12) & (value - 1e-12 <= high)


def spec_family(trials):
    """Four groups against the rest × five metrics: 20 tests."""
    return trials.filter(pl.col("metric").is_in(FIVE), versus="rest")


def default_family(trials):
    """What an audit tests by default: seven metrics against the largest group."""
    return trials.filter(versus="largest")


def worst(trials, column="covered"):
    """The lowest rate of any comparison and metric."""
    return trials.group_by("versus", "group", "metric").agg(pl.col(column).mean())[column].min()


def false_alarms(trials):
    """How often any gap that is truly 0 survives the Holm correction."""
    alarms = [
        ((holm(one["p"].to_numpy(), one["test"].to_numpy())[0] < 0.05) & (abs(one["truth"].to_numpy()) < 1e-9)).any()
        for one in trials.select("replication", "p", "test", "truth").partition_by("replication")
    ]
    return np.mean(alarms)


def power(trials):
    """How often the second group's AUC gap is flagged at the first of 20 Holm steps."""
    flagged = trials.filter(versus="rest", group=1, metric="auc")["p"] < 0.05 / 20
    return flagged.sum() / trials["replication"].n_unique()


def false_equivalence(trials):
    """The highest rate, in any cell, of calling a gap equivalent that is truly at or beyond the tolerance."""
    return 1 - worst(trials.with_columns(right=~(pl.col("equivalent") & pl.col("beyond"))), "right")
