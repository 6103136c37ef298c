"""Repeat the audit's own measuring and judging on samples whose truth is known."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.world import true_values
from realgap.analysis.measure import measure
from realgap.analysis.references import REST
from realgap.metrics import DEFAULT_METRICS
from realgap.stats.intervals import Gaps, Z, ratio_interval, side_interval
from realgap.stats.sides import Sides
from realgap.stats.verdicts import holm, judge, tolerances

FIVE = ("auc", "selection_rate", "tpr", "fpr", "ppv")


def run(world, replications, state=0, references=(REST, 0)):
    """A row per replication, reference, group and metric."""
    rng, attribute = np.random.default_rng(state), world.attribute

    def draw():
        sample, sums = world.draw(rng)
        others = [sums.sum(axis=0) - sums if reference == REST else sums[[0] * len(sums)] for reference in references]
        truth = true_values(
            np.array([np.concatenate([sums] * len(references)), np.concatenate(others)]), DEFAULT_METRICS
        )
        return sample, attribute, truth

    return repeat(draw, replications, references)


def repeat(draw, replications, references=(REST, 0)):
    """`draw` gives a sample, an attribute, and the true values of each group and of its reference."""
    a, b, facts = [], [], []
    for replication in range(replications):
        sample, attribute, truth = draw()
        measured = measure(sample, [attribute] * len(references), references, DEFAULT_METRICS)
        group, metric = at = measured.testable
        a.append(measured.groups.sides[at])
        b.append(measured.references.sides[at])
        versus, group = np.divmod(group, len(attribute.groups))
        truth = np.broadcast_to(truth, (2, *measured.groups.sides.estimate.shape))
        facts.append([np.full(len(group), replication), versus, group, metric, measured.family()[2], *truth[:, *at]])
    replication, versus, group, metric, test, true_a, true_b = map(np.concatenate, zip(*facts, strict=True))
    a, b = Sides.stack(a), Sides.stack(b)

    gaps, is_rate, truth, ratio = Gaps.between(a, b), metric > 0, true_a - true_b, true_a / true_b
    judged = judge(gaps, is_rate, test)  # its Holm step spans replications, so families are formed again below
    apart = Gaps.between(replace(a, correlation=0 * truth, shared_interaction=0 * truth), b).interval()
    with np.errstate(all="ignore"):
        error = np.sqrt(Gaps.between(a, b, 1 / gaps.a, 1 / gaps.b).row_variance(1 / gaps.a, 1 / gaps.b))
        error = np.hypot(error, np.sqrt(Gaps.between(a, b, 1 / gaps.a, 1 / gaps.b).seed_variance / gaps.n_seeds))
        by_logs = abs(np.log(gaps.a / gaps.b / ratio)) <= Z * error
        by_dividing = _inside(ratio, 1 + judged.low / gaps.b, 1 + judged.high / gaps.b)
    return pl.DataFrame(
        {
            "replication": replication,
            "versus": np.where(np.array(references)[versus] == REST, "rest", "largest"),
            "group": group,
            "metric": np.array([m.name for m in DEFAULT_METRICS])[metric],
            "test": test,
            "truth": truth,
            "p": judged.p_value,
            "covered": _inside(truth, judged.low, judged.high),
            "width": judged.high - judged.low,
            "equivalent": judged.verdict == "equivalent",
            "beyond": abs(truth) >= tolerances(replace(gaps, a=true_a, b=true_b), is_rate, None) - 1e-9,
            "group_covered": _inside(true_a, *side_interval(a)),
            "ratio_covered": _inside(ratio, *ratio_interval(a, b)),
            "ratio_covered_by_logs": by_logs,
            "ratio_covered_by_dividing": by_dividing,
            "covered_apart": _inside(truth, *apart),
            "width_apart": apart[1] - apart[0],
            "seed_gaps": a.per_seed - b.per_seed,
        }
    )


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
