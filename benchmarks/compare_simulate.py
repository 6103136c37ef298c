"""The comparison's tables of docs/evidence.md: python -m benchmarks.compare_simulate [--scale 0.1] [TABLE ...]"""

from dataclasses import replace

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from scipy import special

from benchmarks import trials as audits
from benchmarks.markdown import main, print_table
from benchmarks.world import MORTALITY, PHENOTYPE, Rivals, World, true_values
from realgap.analysis.compare.measure import measure_paired
from realgap.analysis.grouping import Grouping
from realgap.metrics import DEFAULT_METRICS
from realgap.stats.contrasts import gap
from realgap.stats.intervals import critical_z
from realgap.stats.paired import PairedEstimate, gap_change, own_change
from realgap.stats.sample import WHOLE

ALPHA = 0.05
GAP, HALF_CLOSED = (0.8, 0.65) * 2, (0.8, 0.75) * 2
DESIGNS = {"plain": {}, "clusters and weights": {"stays": 2.5, "weight_sd": 1}}


def run(rivals, replications, state=0, metrics=DEFAULT_METRICS):
    """A row per replication and test: the change overall, in a group, or in the size of its gap to the first."""
    rng, grouping = np.random.default_rng(state), Grouping([rivals.baseline.attribute], [0])
    n_groups = len(grouping.group)
    group, metric = np.indices((n_groups, len(metrics))).reshape(2, -1)
    domains, found, truths = (
        (np.full_like(group, WHOLE), grouping.domain[group], grouping.reference_domain[group]),
        [],
        [],
    )
    cases = []
    for _ in range(replications):
        samples, sums = rivals.draw(rng)
        grouping = Grouping([rivals.baseline.attribute_of(samples[0])], [0])
        old, _, paired = measure_paired(samples, grouping, [sample.at_threshold(metrics) for sample in samples])
        cases.append(old.cases[np.array(domains)])
        found.append([paired[each, metric] for each in domains])
        truths.append([true_values(np.array([each, [each.sum(axis=0)] * n_groups]), metrics) for each in sums])
    overall, groups, references = map(PairedEstimate.concatenate, zip(*found, strict=True))
    truths = np.array(truths)  # replications × side × own or overall × groups × metrics
    old_gap, new_gap = (truths[:, side, 0] - truths[:, side, 0, :1] for side in range(2))
    keys = pl.DataFrame({"replication": np.arange(replications).repeat(len(group))}).with_columns(
        group=np.tile(group, replications), metric=np.tile(metric, replications)
    )

    cases = np.hstack(cases)

    def rows(kind, chosen, sides, truth, judge):
        chosen &= ~np.isnan(sum(each.old.value + each.new.value for each in sides))
        related = sides[0].related if len(sides) == 1 else sides[0].gap_related
        own_cases = cases[0] if kind == "overall" else cases[1] if kind == "group" else cases[1:].min(axis=0)
        subject = {"place": pl.col("metric"), "cases": own_cases[chosen], "correlation": pl.Series(related[chosen])}
        (low, high, p), truth = judge(*(each[chosen] for each in sides)), truth.ravel()[chosen]
        covered = (low <= truth + 1e-12) & (truth - 1e-12 <= high)
        return keys.filter(chosen).with_columns(
            kind=pl.lit(kind), truth=truth, p=p, covered=covered, width=high - low, **subject
        )

    def tested(contrast):
        return *contrast.interval(1 - ALPHA), contrast.p_value()

    def own(domain):
        return tested(own_change(domain, False))

    first, change, sides = keys["group"].to_numpy() == 0, truths[:, 1] - truths[:, 0], [groups, references]
    return pl.concat(
        [
            rows("overall", first.copy(), [overall], change[:, 1], own),
            rows("group", first | True, [groups], change[:, 0], own),
            rows("size", ~first, sides, abs(new_gap) - abs(old_gap), lambda a, b: tested(gap_change(a, b, False))),
            rows("signed", ~first, sides, new_gap - old_gap, lambda a, b: tested(gap_change(a, b, False).difference)),
            rows("unpaired", ~first, sides, new_gap - old_gap, _two_audits),
        ]
    )


def _two_audits(a, b):
    """The best that two audits allow: their intervals, squared and added. Its p is known only at two levels."""
    old, new = gap(a.old, b.old), gap(a.new, b.new)
    change, z = new.value - old.value, [critical_z(ALPHA), critical_z(ALPHA / 21) + 1e-9]

    def margin(z, down):
        return np.hypot(new.margin(z, ~down), old.margin(z, down))

    cleared = sum(margin(each, change > 0) < abs(change) for each in z)
    always = np.ones(len(change), bool)
    return change - margin(z[0], always), change + margin(z[0], ~always), 2 * special.ndtr(-np.append(0, z)[cleared])


def coverage(trials):
    """Of the worst cell."""
    return (
        trials.filter(pl.col("kind") != "unpaired")
        .group_by("kind", "group", "metric")
        .agg(pl.mean("covered"))["covered"]
        .min()
    )


def false_alarms(trials):
    """How often any change that is truly 0 survives the correction for a comparison's whole family."""
    return audits.false_alarms(_family(trials), subject=("kind", "group"))


def _family(trials):
    return trials.filter(pl.col("kind").is_in(["overall", "group", "size"]))


def halves(world):
    """Two halves of one recipe's seeds, or two single models that are truly equal."""
    return Rivals(world, world, equal=world.seeds == 1)


def _each(all_rivals, replications):
    return Parallel(-1)(delayed(run)(rivals, replications, state) for state, rivals in enumerate(all_rivals))


def paper(scale):
    table = []
    for seeds in (1, 5, 20):
        for name, design in DESIGNS.items():
            worlds = [World(*test, GAP, seeds=seeds, **design) for test in ((MORTALITY, 0.13), (PHENOTYPE, 0.04))]
            changed = [Rivals(world, replace(world, auc=HALF_CLOSED)) for world in worlds]
            results = _each([*map(halves, worlds), *changed], int(1000 * scale))
            table.append([seeds, name, min(map(coverage, results)), max(map(false_alarms, results[:2]))])
    print_table(["Seeds a side", "Rows", "Coverage", "False alarms"], table)


def stress(scale):
    one, ten, large = World(auc=GAP), World(auc=GAP, seeds=10), World((600,) * 4, 0.3, GAP, seeds=5)
    close = replace(one, row_share=0.995)
    cases = {
        "Nearly the same two models": halves(close),
        "Nearly the same, but better for two groups": Rivals(close, replace(close, auc=(0.8, 0.7) * 2), equal=True),
        "Seeds that hardly differ": Rivals(
            steady := replace(close, seeds=10, shift_sd=0), replace(steady, auc=HALF_CLOSED)
        ),
        "Unrelated models": halves(replace(one, row_share=0)),
        "No gap on either side": halves(replace(ten, auc=0.75)),
        "The gap flips its sign": Rivals(large, replace(large, auc=(0.65, 0.8) * 2)),
        "Seeds dominate: shift SD 0.5": halves(replace(large, shift_sd=0.5)),
        "2 seeds against 20": Rivals(replace(ten, seeds=2), replace(ten, seeds=20)),
        "1 model against 10 seeds": Rivals(one, ten),
        "Households, correlation -0.9": halves(
            World((1000, 1000), 0.3, GAP[:2], seeds=5, households=True, correlation=-0.9)
        ),
        "Households, correlation 0.9": halves(World((1000, 1000), 0.3, GAP[:2], households=True, correlation=0.9)),
        "100 sites that hold all groups": halves(replace(ten, sites=100, correlation=0.05)),
    }
    results = _each(cases.values(), int(1000 * scale))
    rows = [[name, coverage(each), false_alarms(each)] for name, each in zip(cases, results, strict=True)]
    print_table(["Setting", "Coverage", "False alarms"], rows)


def power(trials, kind):
    """How often the second group's change in AUC is found at the first step of each method's own family."""
    cell = trials.filter(kind=kind, group=1, metric=0)
    return (cell["p"] < ALPHA / (21 if kind == "unpaired" else 56)).mean(), cell["width"].mean()


def pairing(scale):
    worlds = [
        World(PHENOTYPE, 0.21, GAP, seeds=seeds, shift_sd=0.05 * (seeds > 1), row_share=share)
        for share in (0.7, 0.95)
        for seeds in (1, 5, 20)
    ]
    results = _each([Rivals(world, replace(world, auc=HALF_CLOSED)) for world in worlds], int(500 * scale))
    table = []
    for world, trials in zip(worlds, results, strict=True):
        (verdict, _), (paired, width), (unpaired, wide) = (
            power(trials, kind) for kind in ("size", "signed", "unpaired")
        )
        table.append([f"{world.row_share:.0%}", world.seeds, verdict, paired, unpaired, f"{width / wide:.2f}"])
    header = ["Row effect", "Seeds a side", "Called narrowed", "Change found", "By two audits", "Relative width"]
    print_table(header, table)


if __name__ == "__main__":
    main(__doc__, paper, stress, pairing)
