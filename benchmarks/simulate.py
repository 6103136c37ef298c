"""Print the tables of docs/evidence.md: python -m benchmarks.simulate [--scale 0.1] [TABLE ...]"""

from dataclasses import replace

import numpy as np
import polars as pl
from joblib import Parallel, delayed

from benchmarks import advice, real_scores, rivals, trials
from benchmarks.markdown import main, print_table
from benchmarks.trials import default_family, false_alarms, spec_family, worst
from benchmarks.world import World, edge_worlds, paper_worlds
from realgap.metrics import METRICS

REPLICATIONS = {1: 2000, 5: 2000, 20: 1500, 200: 600}


def each(function, worlds, *arguments):
    return Parallel(-1)(delayed(function)(world, *arguments, state) for state, world in enumerate(worlds))


def summarise(world, replications, state):
    results = trials.run(world, replications, state)
    five, others = (results.filter(pl.col("metric").is_in(trials.FIVE) == chosen) for chosen in (True, False))
    summary = {
        "Coverage, five metrics": worst(five),
        "Coverage, NPV": worst(others.filter(metric="npv")),
        "Coverage, accuracy": worst(others.filter(metric="accuracy")),
        "Coverage, a group's own value": worst(results, "group_covered"),
        "Coverage, ratios": worst(results, "ratio_covered"),
        "Coverage, ratios by the delta method on logs": worst(results, "ratio_covered_by_logs"),
        "Coverage, ratios by dividing the gap's interval": worst(results, "ratio_covered_by_dividing"),
        "False alarms, 20 tests against the rest": false_alarms(spec_family(results)),
        "False alarms, the default 21 tests": false_alarms(default_family(results)),
    }
    if world.seeds > 1:
        naive = rivals.t_test(five)
        summary |= {"Coverage, t-test across seeds": worst(naive)}
        summary |= {"False alarms, t-test across seeds": false_alarms(spec_family(naive))}
    return summary


def on_request(scale):
    metrics = [METRICS["f1"], METRICS["balanced_accuracy"]]

    def summarise(world, replications, state):
        results = trials.run(world, replications, state, references=(0,), metrics=metrics)
        own = [results.filter(metric=metric.name) for metric in metrics]
        return [
            *(worst(each, column) for each in own for column in ("covered", "group_covered")),
            false_alarms(results),
        ]

    rows = []
    for seeds in (1, 5):
        *coverage, alarms = zip(*each(summarise, paper_worlds(seeds), int(1500 * scale)), strict=True)
        rows.append([seeds, *map(min, coverage), max(alarms)])
    print_table(["Seeds", "F1, gaps", "F1, groups", "Balanced accuracy, gaps", "Groups", "False alarms"], rows)


def paper(scale):
    columns = {}
    for seeds, replications in REPLICATIONS.items():
        worlds = pl.DataFrame(each(summarise, paper_worlds(seeds), int(replications * scale)))
        combine = {"Coverage": pl.min, "False": pl.max}
        columns[seeds] = worlds.select(combine[name.split()[0].strip(",")](name) for name in worlds.columns).to_dicts()[
            0
        ]
    rows = [[name, *(column.get(name) for column in columns.values())] for name in columns[5]]
    print_table(["%", *(f"K = {seeds}" for seeds in columns)], rows)


def equivalence(scale):
    rows = []
    for seeds, replications in {1: 2000, 5: 1000, 20: 500, 200: 200}.items():
        results = Parallel(-1)(
            delayed(trials.run)(world, int(replications * scale), state, (0,))
            for state, world in enumerate(edge_worlds(seeds))
        )
        # For one model the truth moves with its offset, so count only the draws that are truly at the edge or past it.
        at_edge = [r.filter("beyond", metric=metric) for r, metric in zip(results, ["auc"] + ["tpr"] * 3, strict=True)]
        rows.append([seeds, *(r["equivalent"].mean() for r in at_edge)])
    print_table(["Seeds", "AUC 0.80 and 0.75", "TPR 55% and 50%", "92% and 90%", "97.6% and 97%"], rows)


def bootstrap(scale):
    results = each(rivals.percentile_bootstrap, paper_worlds(1), int(200 * scale))
    summary = min(map(worst, results)), max(map(false_alarms, results)), np.mean([*map(trials.power, results[1::2])])
    print_table(["One seed, %", "Coverage", "False alarms", "Power"], [["Percentile bootstrap", *summary]])
    world = World(shift_sd=0)
    theirs = np.mean(each(rivals.fairlearn_coverage, [world] * 2, int(150 * scale)), axis=0)
    ours = trials.run(world, int(2000 * scale)).filter(versus="rest", metric="tpr")
    ours = ours.group_by("group").agg(pl.col("group_covered").mean()).sort("group")["group_covered"]
    print_table(
        ["Coverage of recall, %", *(f"{n:,} rows" for n in world.sizes)], [["Fairlearn", *theirs], ["realgap", *ours]]
    )


def households(scale):
    worlds = [
        World(sizes, 0.3, seeds=seeds, shift_sd=0.15 * (seeds > 1), households=True, correlation=correlation)
        for sizes in ((1000, 1000), (1000, 100), (30, 30))
        for correlation in (-0.9, 0, 0.9)
        for seeds in (1, 20)
    ]
    rows = []
    for world, results in zip(worlds, each(trials.run, worlds, int(1500 * scale)), strict=True):
        results = default_family(results)
        narrower = f"{results['width'].mean() / results['width_apart'].mean():.2f}"
        setting = " and ".join(map(str, world.sizes)), str(world.correlation), world.seeds
        rows.append([*setting, worst(results, "covered_apart"), worst(results), false_alarms(results), narrower])
    print_table(
        ["Rows", "Correlation", "Seeds", "Coverage if ignored", "Coverage", "False alarms", "Relative width"], rows
    )


def stress(scale):
    base, large = World(seeds=10), World((600,) * 4, 0.3, seeds=5)
    worlds = {
        "2 seeds": replace(base, seeds=2),
        "3 seeds": replace(base, seeds=3),
        "Seeds dominate: shift SD 0.5, 5 seeds, groups of 600": replace(large, shift_sd=0.5),
        "The same with shift SD 0.25 and 3 seeds": replace(large, shift_sd=0.25, seeds=3),
        "AUC 0.99, FPR 0.02": replace(base, auc=0.99, fpr=0.02),
        "Prevalence 0.05 to 0.6 by group": replace(base, prevalence=(0.05, 0.6, 0.3, 0.1)),
        "190 rows": replace(base, sizes=(100, 50, 25, 15), prevalence=0.3),
        "Log-normal weights, SD 1": replace(base, weight_sd=1),
        "Heavy-tailed weights, SD 2": replace(base, weight_sd=2),
        "2.5 stays a patient": replace(base, stays=2.5),
        "2.5 stays a patient, and weights": replace(base, stays=2.5, weight_sd=1),
        "100 sites that hold all groups, correlation 0.05": replace(base, sites=100, correlation=0.05),
        "100 sites, one seed": World(shift_sd=0, sites=100, correlation=0.05),
        "10 sites, correlation 0.3": replace(base, sites=10, correlation=0.3),
        "About 6 clusters a group": replace(large, stays=120, correlation=0.3),
    }
    results = each(trials.run, worlds.values(), int(1500 * scale))
    rows = [[name, worst(r), false_alarms(default_family(r))] for name, r in zip(worlds, results, strict=True)]
    print_table(["Setting", "Coverage", "False alarms"], rows)


def real(scale):
    ten = real_scores.diabetes(10)
    pools = {
        "COMPAS deciles": real_scores.compas(),
        "Diabetes 130, one network": replace(ten, scores=ten.scores[:1]),
        "Diabetes 130, ten networks": ten,
    }
    results = each(real_scores.with_random_groups, pools.values(), int(2000 * scale))
    rows = [
        [name, worst(r), false_alarms(spec_family(r)), false_alarms(default_family(r))]
        for name, r in zip(pools, results, strict=True)
    ]
    print_table(["Scores", "Coverage", "False alarms, 20 tests", "False alarms, default 21"], rows)


def rows_needed(scale):
    def row(seeds):
        return [seeds, *advice.planned(seeds, int(1000 * scale)), advice.after_a_pilot(seeds, int(500 * scale))]

    header = ["Seeds", "Planned rows to detect", "Detected", "Planned rows to rule out", "Ruled out", "After a pilot"]
    print_table(header, Parallel(-1)(delayed(row)(seeds) for seeds in (1, 20)))


if __name__ == "__main__":
    main(__doc__, paper, on_request, equivalence, bootstrap, households, stress, real, rows_needed)
