"""Repeat the audit's own measuring and judging on samples whose truth is known."""

import numpy as np
import polars as pl

from benchmarks.world import true_values
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import measure, tolerances
from realgap.analysis.references import REST
from realgap.metrics import DEFAULT_METRICS
from realgap.stats.contrasts import beside, gap, gap_failures, level, ratio_interval
from realgap.stats.estimate import Estimate
from realgap.stats.inference import Hypotheses, infer
from realgap.stats.intervals import critical_z
from realgap.stats.multiplicity import Subjects, step_down

LEVEL = 0.95
FIVE = ("auc", "selection_rate", "tpr", "fpr", "ppv")


def run(world, replications, state=0, references=(REST, 0), metrics=DEFAULT_METRICS):
    """A row per replication, reference, group and metric."""
    rng = np.random.default_rng(state)

    def draw():
        sample, sums = world.draw(rng)
        others = [sums.sum(axis=0) - sums if reference == REST else sums[[0] * len(sums)] for reference in references]
        truth = true_values(np.array([np.concatenate([sums] * len(references)), np.concatenate(others)]), metrics)
        return sample, world.attribute_of(sample), truth

    return repeat(draw, replications, references, metrics)


def repeat(draw, replications, references=(REST, 0), metrics=DEFAULT_METRICS):
    """`draw` gives a sample, an attribute, and the true values of each group and of its reference."""
    return judge(*collect(draw, replications, references, metrics))


def collect(draw, replications, references, metrics):
    def measured():
        sample, attribute, truth = draw()
        return measure(sample, Grouping([attribute] * len(references), references), sample.at_threshold(metrics)), truth

    return gather((measured() for _ in range(replications)), references, metrics)


def gather(samples, references, metrics):
    """From each sample as it was measured, and its true values, to what `judge` takes."""
    a, b, facts, related = [], [], [], []
    for replication, (measured, truth) in enumerate(samples):
        defined = ~np.isnan(measured.groups.value - measured.references.value)[measured.gap_rows]
        group, metric = at = tuple(each[defined] for each in measured.gap_rows)
        a.append(measured.groups[at])
        b.append(measured.references[at])
        test = measured.tests(measured.grouping.pair[group], metric)
        related.append(measured.gap_subjects[np.flatnonzero(defined) // len(metrics)])
        versus, group = np.divmod(group, len(measured.grouping.attributes[0].groups))
        truth = np.broadcast_to(truth, (2, *measured.groups.value.shape))
        facts.append([np.full(len(group), replication), versus, group, metric, test, *truth[:, *at]])
    facts = [*map(np.concatenate, zip(*facts, strict=True))]
    return Estimate.concatenate(a), Estimate.concatenate(b), Subjects.concatenate(related), facts, references, metrics


def judge(a, b, subjects, facts, references, metrics):
    replication, versus, group, metric, test, true_a, true_b = facts
    gaps, truth, ratio = gap(a, b), true_a - true_b, true_a / true_b
    # As one test, since families are formed by `corrected`.
    tolerance = tolerances(metrics, metric, {}, a.value, b.value)
    (found,) = infer([Hypotheses(gaps, tolerance, 0 * test, gap_failures(a, b))], LEVEL)
    apart = gap(beside(a, b), b).interval(LEVEL)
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
            "place": metric,
            "cases": subjects.cases,
            "correlation": subjects.correlation[np.arange(len(metric)), metric],
            "truth": truth,
            "p": found.p_value,
            "covered": _inside(truth, found.low, found.high),
            "width": found.high - found.low,
            "equivalent": found.equivalent,
            "for_seeds": found.failures.scope(found.room, found.alpha) == "seeds",
            "beyond": abs(truth) >= tolerances(metrics, metric, {}, true_a, true_b) - 1e-9,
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


def corrected(trials, subject=("versus", "group")):
    """With each replication's p-values adjusted as one family."""
    if "correlation" not in trials.columns:  # a rival's
        return holm(trials)
    trials = trials.with_columns(subject=pl.struct(subject).rank("dense") - 1)
    at, size = tuple(trials.select("replication", "subject", "place").to_numpy().T), trials["correlation"].dtype.size
    p = np.full((at[0].max() + 1, at[1].max() + 1, size), np.nan)
    cases, correlation = np.ones(p.shape[:2]), np.zeros((*p.shape, size))
    p[at], cases[at[:2]], correlation[at] = (trials[name].to_numpy() for name in ("p", "cases", "correlation"))
    adjusted = np.array([step_down(own, Subjects(*rest)) for own, *rest in zip(p, cases, correlation, strict=True)])
    return trials.with_columns(adjusted=adjusted[at])


def holm(trials):
    """The same with Holm's plain correction."""
    left = pl.len() - pl.int_range(pl.len())
    return trials.sort("p").with_columns(adjusted=(pl.col("p") * left).cum_max().over("replication"))


def how_often(trials, found):
    """The share of replications in which any such gap survives the correction."""
    return trials.filter(found, pl.col("adjusted") < 0.05)["replication"].n_unique() / trials["replication"].n_unique()


def false_alarms(trials, **family):
    """How often any gap that is truly 0 survives the correction."""
    return how_often(corrected(trials, **family), pl.col("truth").abs() < 1e-9)


def power(trials, group=1):
    """How often a group's gap in AUC survives the correction."""
    return how_often(corrected(trials), (pl.col("group") == group) & (pl.col("metric") == "auc"))


def false_equivalence(trials, claimed=True):
    """The highest rate, in any cell, of calling a gap equivalent that is truly at or beyond the tolerance."""
    return 1 - worst(trials.with_columns(right=~(pl.col("equivalent") & pl.col("beyond") & claimed)), "right")
