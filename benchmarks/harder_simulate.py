"""The harder worlds of docs/evidence.md: python -m benchmarks.harder_simulate [--scale 0.1] [TABLE ...]"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import stats

from benchmarks import compare_simulate, rivals, trials
from benchmarks.designs import Failing, Risks
from benchmarks.harder_worlds import FURTHER, KNOWN, SHARED_SITES, all_flagged_and
from benchmarks.markdown import main, print_table
from benchmarks.simulate import each
from benchmarks.trials import false_alarms, how_often, worst
from benchmarks.world import MORTALITY, Rivals, World, paper_worlds
from realgap.analysis.compare.measure import measure_paired
from realgap.analysis.grouping import Grouping
from realgap.metrics import METRICS
from realgap.stats.contrasts import gap, level
from realgap.stats.paired import gap_change

RISK_METRICS = [METRICS[name] for name in ("observed_over_expected", "calibration_slope", "brier")]


def audited(world, replications, state=0):
    """The worst coverage of a gap, a ratio or a group's own value, and the false alarms."""
    results = trials.run(world, replications, state, references=(0,))
    return min(worst(results, name) for name in ("covered", "ratio_covered", "group_covered")), false_alarms(results)


def compared(world, replications, state=0):
    """The same for a candidate that is better for the second group, and no different for the others."""
    auc = np.broadcast_to(world.auc, len(world.sizes)).copy()
    auc[1] += (1 - auc[1]) / 3
    pair = Rivals(world, replace(world, auc=tuple(auc)), equal=world.seeds == 1)
    results = compare_simulate.run(pair, replications, state)
    return compare_simulate.coverage(results), compare_simulate.false_alarms(results)


def _both_verbs(worlds, scale):
    audits, comparisons = (
        each(audited, worlds.values(), int(2000 * scale)),
        each(compared, worlds.values(), int(1000 * scale)),
    )
    rows = [[name, *first, *second] for name, first, second in zip(worlds, audits, comparisons, strict=True)]
    print_table(["World", "Coverage", "False alarms", "Coverage, compare", "False alarms, compare"], rows)


def known(scale):
    _both_verbs(KNOWN, scale)


def further(scale):
    _both_verbs(FURTHER, scale)


def relative_widths(world, replications, state=0):
    """Our mean width over the jackknife's, in the worst cell: of a gap, a group's own value and a change in a gap."""
    rng, metrics, ours, theirs = np.random.default_rng(state), [METRICS[name] for name in trials.FIVE], [], []
    for _ in range(replications):
        samples, _ = Rivals(world, replace(world, auc=(0.8, 0.85, 0.85))).draw(rng)
        grouping = Grouping([world.attribute], [0])
        old, _, paired = measure_paired(samples, grouping, [sample.at_threshold(metrics) for sample in samples])
        change = gap_change(paired[grouping.domain], paired[grouping.reference_domain], same_seeds=False).difference
        ours.append(
            [
                np.ptp(own[1:].interval(0.95), axis=0)
                for own in (gap(old.groups, old.references), level(old.groups), change)
            ]
        )
        before, after = map(rivals.without_each_site, samples)
        gaps = [own[:, 1:] - own[:, :1] for own in (before, after)]
        theirs.append([*map(rivals.jackknife_width, (gaps[0], before[:, 1:], gaps[1] - gaps[0]))])
    return (np.mean(ours, axis=0) / np.mean(theirs, axis=0)).max(axis=(1, 2))


def sites(scale):
    def designs(n_sites):
        world, unequal = (
            replace(SHARED_SITES, sites=n_sites),
            stats.lognorm.ppf((np.arange(n_sites) + 0.5) / n_sites, 0.8),
        )
        yield "no site effect", world
        yield "a common site effect", replace(world, site_sd=0.5)
        yield "the gap differs by site", replace(world, gap_sd=0.2)
        yield "unequal sites", replace(world, site_shares=tuple(unequal))

    worlds = {f"{n_sites}, {name}": world for n_sites in (5, 12, 30) for name, world in designs(n_sites)}
    found = each(relative_widths, worlds.values(), int(100 * scale))
    print_table(
        ["Sites", "Gap", "Own value", "Change in a gap"],
        [[name, *(f"{x:.2f}" for x in own)] for name, own in zip(worlds, found, strict=True)],
    )


def failing(seeds, replications, state=0):
    """How often a gap in AUC that rare failures put at the tolerance is called equivalent, and that for the recipe."""
    world = Failing((7500, 2500), 0.3, 0.8, seeds=seeds)
    results = trials.run(world, replications, state, references=(0,), metrics=[METRICS["auc"]])
    assert results["beyond"].all()
    return trials.false_equivalence(results), trials.false_equivalence(results, ~pl.col("for_seeds"))


def failed_seeds(scale):
    seeds = (5, 10, 20, 40)
    found = each(failing, seeds, int(1000 * scale))
    print_table(
        ["Seeds", "Called equivalent", "For the recipe"], [[k, *own] for k, own in zip(seeds, found, strict=True)]
    )


def calibrated(world, replications, state=0):
    """For each of `RISK_METRICS`, the worst coverage of a gap or a group's own value, and then the false alarms."""
    rng = np.random.default_rng(state)

    def draw():
        sample, truth = world.draw(rng)
        return sample, world.attribute_of(sample), np.array([truth, truth[[0] * len(truth)]])

    results = trials.repeat(draw, replications, (0,), RISK_METRICS)
    results = results.filter(pl.len().over("group", "metric") >= replications / 4)  # a rarer cell is mostly chance
    cells = [results.filter(metric=metric.name) for metric in RISK_METRICS]
    coverage = [min(worst(own), worst(own, "group_covered")) if len(own) else None for own in cells]
    return *coverage, false_alarms(results)


RISK_WORLDS = {
    "The paper's groups": Risks(MORTALITY, 0.1),
    "A 1% outcome in 500 rows": Risks((5000, 500), 0.0062),
    "A 1% outcome in 300 rows, beside one of 40%": Risks((5000, 300), (0.38, 0.0062)),
    "Base rates of 30 and 47%": Risks((3000, 2000), (0.265, 0.465)),
    "A slope of 0.4 in one group": Risks((3000, 500, 150), 0.2, slope=(1, 0.4, 1)),
    "Chart review: 10% of the unflagged": Risks((6000, 1500, 700), 0.1, chance=all_flagged_and(0.1)),
    "12 shared sites": Risks((3000, 1000, 300), 0.2, sites=12, correlation=0.2),
}


def calibration(scale):
    found = each(calibrated, RISK_WORLDS.values(), int(2000 * scale))
    rows = [[name, *own] for name, own in zip(RISK_WORLDS, found, strict=True)]
    print_table(["World", "Observed over expected", "Slope", "Brier score", "False alarms"], rows)


def found_by_each(world, replications, group, state=0):
    """How often a group's gap in AUC survives our correction, and Holm's."""
    results = trials.run(world, replications, state, references=(0,))
    return trials.power(results, group), trials.power(results.drop("correlation"), group)


def power(scale):
    rows = []
    for seeds in (1, 5, 20):
        second = np.mean(each(found_by_each, list(paper_worlds(seeds))[1::2], int(1500 * scale), 1), axis=0)
        smallest = World(auc=(0.9, 0.9, 0.9, 0.4), fpr=0.25, seeds=seeds)
        rows.append([seeds, *second, *np.mean(each(found_by_each, [smallest] * 2, int(750 * scale), 3), axis=0)])
    print_table(["Seeds", "Second group", "By Holm", "The 49-row group alone", "By Holm"], rows)


def permutation(scale):
    results = each(rivals.permutation_max_t, paper_worlds(1), int(400 * scale))
    found = np.mean([how_often(own, (pl.col("group") == 1) & (pl.col("metric") == "auc")) for own in results[1::2]])
    alarms = max(how_often(own, pl.col("truth").abs() < 1e-9) for own in results)
    print_table(["One seed", "Second group", "False alarms"], [["Permutation max-T", found, alarms]])


if __name__ == "__main__":
    main(__doc__, known, further, sites, failed_seeds, calibration, power, permutation)
