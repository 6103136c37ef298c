"""Failed seeds, remedies and the worst group: python -m benchmarks.change_simulate [--scale 0.1] [TABLE ...]"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.special import expit, ndtri

from benchmarks.markdown import main, print_table
from benchmarks.world import Rivals, World, true_values
from realgap.analysis.compare.changes import Changes
from realgap.analysis.compare.measure import measure_paired
from realgap.analysis.compare.worst import worst_group
from realgap.analysis.grouping import Grouping
from realgap.analysis.remedy.chances import choose
from realgap.analysis.remedy.fixes import Fitter
from realgap.analysis.settings import Settings
from realgap.data.predictions import Attribute, Predictions
from realgap.metrics import METRICS
from realgap.stats.narrowing import WORTH_TRYING
from realgap.stats.sample import Sample

AUC, TPR, FPR = (METRICS[name] for name in ("auc", "tpr", "fpr"))
SIZES = (7500, 2500)


def _attribute(sizes):
    codes = np.repeat(range(len(sizes)), sizes).astype(np.int32)
    return Attribute("group", tuple(map(str, range(len(sizes)))), codes, (True,) * len(sizes))


def _changes(samples, attribute, metrics):
    return Changes(*measure_paired(samples, Grouping([attribute], [0]), metrics), False, Settings())


def with_failures(seeds, baseline_auc, replications, state=0):
    """The candidate has an AUC of 0.8, but one seed in six learns nothing about the second group: 0.75 on average.

    A row per replication, with that group's verdicts and the true change for these very seeds.
    """
    rng, attribute, rows = np.random.default_rng(state), _attribute(SIZES), []
    for _ in range(replications):
        label, failed = rng.random(sum(SIZES)) < 0.5, rng.random(seeds) < 1 / 6
        aucs = np.full((2, seeds, 2), 0.8)
        aucs[0, :, 1], aucs[1, failed, 1] = baseline_auc, 0.5
        signal = (2**0.5 * ndtri(aucs)).astype(np.float32)[..., attribute.codes] * label
        scores = signal + 0.3**0.5 * rng.standard_normal(signal.shape, np.float32)
        scores += 0.7**0.5 * rng.standard_normal(len(label), np.float32)
        tables, _ = _changes([Sample(each, label) for each in scores], attribute, [[AUC]] * 2).judge()
        for name in ("changes", "by_group"):
            verdict, scope = tables[name].select("verdict", "scope").row(-1)
            rows.append((name, verdict, scope or "", aucs[1, :, 1].mean() - baseline_auc))
    return pl.DataFrame(rows, ["table", "verdict", "scope", "of_these_seeds"], orient="row")


def claims(trials, verdict):
    """How often the verdict is given, how often for the recipe, and how often it is untrue of the seeds it names."""
    change, given = pl.col("of_these_seeds"), pl.col("verdict") == verdict
    untrue = change.abs() > 0.05 - 1e-9 if verdict == "unchanged" else change < 1e-9
    shares = given.mean(), (given & (pl.col("scope") == "recipe")).mean(), (given & untrue).mean()
    own = trials.filter(table="by_group" if verdict == "better" else "changes")
    return [own.select(each).item() for each in shares]


def failed_seeds(scale):
    """Each verdict would be false of the recipe: the gap truly grows by the tolerance, or truly stays as it is."""
    table = []
    for baseline_auc, verdicts in ((0.8, ["unchanged"]), (0.75, ["narrowed", "better"])):
        for seeds in (5, 10, 20):
            trials = with_failures(seeds, baseline_auc, int(200 * scale), seeds)
            table += [[verdict, seeds, *claims(trials, verdict)] for verdict in verdicts]
    print_table(["Verdict", "Seeds", "Given", "For the recipe", "Untrue of these seeds"], sorted(table))


@dataclass(frozen=True)
class Validation:
    """Validation positives of a reference and a group, whose true positive rates differ by `gap` about `rate`."""

    n: int
    gap: float = 0.08
    n_reference: int = 200
    rate: float = 0.54
    cluster_size: int = 1
    """A cluster's scores are correlated by 0.5."""
    weight_sd: float = 0
    seeds: int = 1

    def fit(self, rng, *, by_name):
        """The stated chance, whether the group gets its own threshold, and whether that truly widens the gap."""
        means, attribute = ndtri([self.rate, self.rate - self.gap]), _attribute((self.n_reference, self.n))
        n = len(attribute.codes)
        cluster = np.arange(n) // self.cluster_size
        own = (
            rng.normal(size=n) if self.seeds == 1 else 0.8 * rng.normal(size=n) + 0.6 * rng.normal(size=(self.seeds, n))
        )
        scores = means[attribute.codes] + (rng.normal(size=n)[cluster] + own) * 0.5**0.5
        seen = replace(
            _positives(attribute, np.atleast_2d(scores)),
            cluster=cluster if self.cluster_size > 1 else None,
            weight=rng.lognormal(0, self.weight_sd, n) if self.weight_sd else None,
        )
        everyone = np.tile((means[:, None] + _QUANTILES).ravel(), (self.seeds, 1))
        fitter = Fitter(_positives(_POPULATION, everyone), seen, "group")
        choice, row = choose(fitter, "equal-tpr", 0, by_name=by_name)
        rates = fitter.apply("equal-tpr", choice).scores.reshape(self.seeds, 2, -1).mean(axis=(0, 2))
        return row["chance"].item(), row["fitted"].item(), bool(abs(rates[0] - rates[1]) >= abs(self.gap))


_QUANTILES = ndtri((np.arange(2000) + 0.5) / 2000)
_POPULATION = _attribute([len(_QUANTILES)] * 2)


def _positives(attribute, scores):
    seeds, label = tuple(map(str, range(len(scores)))), np.ones(len(attribute.codes), bool)
    return Predictions(
        label=label, attributes=(attribute,), scores=scores, kind="score", seeds=seeds, thresholds=np.zeros(len(seeds))
    )


def fits(worlds, state=0):
    """One fit in each world, asked for by name. With two groups, it is offered unasked if that is worth trying."""
    rng = np.random.default_rng(state)
    found = pl.DataFrame([each.fit(rng, by_name=True) for each in worlds], ["chance", "fitted", "widens"], orient="row")
    return found.with_columns(offered=pl.col("chance") >= WORTH_TRYING)


def _summary(trials):
    offered = trials.filter("offered")
    return [
        trials["widens"].mean(),
        1 - trials["chance"].mean(),
        trials["offered"].mean(),
        offered["widens"].sum() / len(trials),
        *([offered["widens"].mean(), 1 - offered["chance"].mean()] if len(offered) >= 20 else [None, None]),
    ]


def mixed(replications, state=0):
    """Gaps of 0, 4, 8, 16 and 30 points alike, on 10 to 1,500 cases, with and without weights, clusters and seeds."""
    rng = np.random.default_rng(state)
    designs = [{}, {}, {"cluster_size": 5}, {"weight_sd": 0.8}, {"seeds": 5}, {"rate": 0.85}]
    return [
        Validation(
            n := int(10 * 150 ** rng.random()),
            rng.choice([0, 0.04, 0.08, 0.16, 0.3]),
            max(200, 2 * n),
            **rng.choice(designs),
        )
        for _ in range(replications)
    ]


def coin_toss(scale):
    worlds = {
        **{f"8 points, {n} cases": Validation(n) for n in (16, 50, 100, 200)},
        "8 points, 1,000 against 1,000": Validation(1000, n_reference=1000),
        "8 points, 200 in clusters of 10": Validation(200, cluster_size=10),
        "8 points, 200 with weights": Validation(200, weight_sd=1),
        "4 points, 200 cases": Validation(200, 0.04),
        "No gap, 200 cases": Validation(200, 0),
        "40 points, 50 cases": Validation(50, 0.4),
    }
    table = [[name, *_summary(fits([world] * int(400 * scale)))] for name, world in worlds.items()]
    trials = fits(mixed(int(2000 * scale)))
    header = ["Widens", "Stated", "Offered", "Offered and widens", "Of those offered, widens", "Stated"]
    print_table(["True gap", *header], [*table, ["Mixed", *_summary(trials)]])
    bins = trials.group_by(bin=sum(pl.col("chance") >= edge for edge in (0.25, 0.5, 0.65, 0.8)))
    found = bins.agg(pl.len(), pl.mean("chance"), 1 - pl.mean("widens")).sort("chance").drop("bin")
    print_table(["Mixed fits", "Stated chance", "Truly narrows"], found.rows())


def recalibrations(n, shift, replications, state=0):
    """A group of `n` beside 2,000 rows, 20% positive, whose true logit is its score's plus `shift`.

    How often its own line is further from the truth than the common one, is offered, and is both.
    """
    rng, found, grid = np.random.default_rng(state), [], _QUANTILES[10::20] - 1.6
    attribute, population = _attribute((2000, n)), _attribute([len(grid)] * 2)
    for _ in range(replications):
        score = rng.normal(-1.6, 1, 2000 + n)
        label = rng.random(len(score)) < expit(score + shift * attribute.codes)
        seen = replace(_positives(attribute, score[None]), label=label)
        fitter = Fitter(_positives(population, np.tile(grid, 2)[None]), seen, "group")
        offered = 1 in choose(fitter, "recalibration", 0, by_name=False)[0].groups
        risks = fitter.apply("recalibration").scores, fitter.common_risks[1]
        own, common = (np.mean((each[0, len(grid) :] - expit(grid + shift)) ** 2) for each in risks)
        found.append((own > common, offered, offered and own > common))
    return np.mean(found, axis=0).tolist()


def recalibration(scale):
    cases = [(n, shift) for n in (80, 400) for shift in (0, 0.3, 1)]
    table = [[n, f"{shift:g}", *recalibrations(n, shift, int(200 * scale))] for n, shift in cases]
    print_table(["Rows", "Shift in logit", "Own line is worse", "Offered", "Offered and worse"], table)


def worst_changes(rivals, replications, state=0):
    """For the AUC, TPR and FPR: the worst coverage, and the AUC's mean width and how often its interval excludes 0."""
    rng, metrics, found = np.random.default_rng(state), [AUC, TPR, FPR], []
    for _ in range(replications):
        samples, sums = rivals.draw(rng)
        changes = _changes(samples, rivals.baseline.attribute, [each.at_threshold(metrics) for each in samples])
        low, high = worst_group(changes, ()).select("conf_low", "conf_high").to_numpy().T
        old, new = ([1, 1, -1] * (true_values(each, metrics) * [1, 1, -1]).min(axis=0) for each in sums)
        found.append([(low <= new - old + 1e-12) & (new - old - 1e-12 <= high), high - low, low * high > 0])
    covered, width, excludes = np.mean(found, axis=0).tolist()
    return min(covered), width[0], excludes[0]


def worst_worlds():
    equal = World((600,) * 12, 0.4, 0.8, shift_sd=0)
    one, other = (replace(equal, auc=tuple(np.where(np.arange(12) == group, 0.62, 0.8))) for group in (1, 2))
    mended, two = replace(one, auc=(0.8, 0.68, *[0.8] * 10)), World((1500, 1500), 0.4, (0.8, 0.62), shift_sd=0)
    both = Rivals(one, mended)
    return {
        "12 equal groups": Rivals(equal, equal, equal=True),
        "One truly worst, 0.06 better": replace(both, equal=True),
        "The worst group switches": Rivals(one, other, equal=True),
        "Two groups, which switch": Rivals(two, replace(two, auc=(0.65, 0.8)), equal=True),
        "Two groups, the worse 0.06 better": Rivals(two, replace(two, auc=(0.8, 0.68)), equal=True),
        "One truly worst, 5 seeds": Rivals(*(replace(each, seeds=5, shift_sd=0.15) for each in (one, mended))),
        "One truly worst, clusters and weights": Rivals(
            *(replace(each, stays=2.5, weight_sd=1) for each in (one, mended)), equal=True
        ),
    }


def worst(scale):
    found = {name: worst_changes(rivals, int(300 * scale)) for name, rivals in worst_worlds().items()}
    table = [[name, covered, f"{width:.3f}", excludes] for name, (covered, width, excludes) in found.items()]
    print_table(["Setting", "Coverage", "Width for the AUC", "Excludes 0"], table)


if __name__ == "__main__":
    main(__doc__, failed_seeds, coin_toss, recalibration, worst)
