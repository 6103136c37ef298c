"""Does what is advised settle a gap as often as promised? python -m benchmarks.advice [--scale 0.1] [TABLE ...]"""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.special import ndtri

import realgap
from benchmarks import trials
from benchmarks.markdown import main, print_table
from benchmarks.world import World

SHARE, PREVALENCE, TESTS = 0.2, 0.3, 20
PILOT, MOST_GROWTH = np.array([400, 60]), 100
"""The positives in the reference and in the group, and how many times as many are collected at most."""


def _world(rows, auc, seeds):
    return World((round(rows * (1 - SHARE)), round(rows * SHARE)), PREVALENCE, auc, 0.1, seeds, 0.1 * (seeds > 1))


def _success(world, replications, *, real):
    auc = trials.run(world, replications, references=(0,)).filter(metric="auc")
    return (auc["p"] < 0.05 / TESTS).mean() if real else auc["equivalent"].mean()


def planned(seeds, replications):
    """The rows from `realgap.plan` and their success: in detecting an AUC gap of 0.1, and in ruling out 0.05."""
    density = np.exp(-(ndtri(0.75) ** 2) / 2) / np.sqrt(2 * np.pi)
    common = dict(share=SHARE, prevalence=PREVALENCE, seeds=seeds, seed_sd=0.1 * density * (seeds > 1), tests=TESTS)  # noqa: C408
    detect, rule_out = realgap.plan(gap=0.1, **common).rows_to_detect, realgap.plan(gap=0.05, **common).rows_to_rule_out
    return (
        detect,
        _success(_world(detect, (0.75, 0.65), seeds), replications, real=True),
        rule_out,
        _success(_world(rule_out, 0.75, seeds), replications, real=False),
    )


def after_a_pilot(seeds, replications):
    """Audit 400 rows of equal groups, collect `rows_to_rule_out` afresh, and see how often that settles it."""
    rng, settled = np.random.default_rng(0), []

    def audit(world):
        sample, _ = world.draw(rng)
        return realgap.audit(label=sample.label, groups=world.attribute.codes, score=sample.scores).gaps

    pilot = _world(400, 0.75, seeds)
    for _ in range(replications):
        rows = audit(pilot)["rows_to_rule_out"][0]
        if rows is not None:
            fresh = replace(pilot, sizes=_world(min(rows, 200_000), 0.75, seeds).sizes)
            settled.append(audit(fresh)["verdict"][0] == "equivalent")
    return np.mean(settled)


def _tpr_gap(rng, sizes, rates, **options):
    """The audit's row for two groups of positives with these true rates."""
    group = np.repeat([0, 1], sizes)
    flagged = np.concatenate([np.arange(n) < rng.binomial(n, rate) for n, rate in zip(sizes, rates, strict=True)])
    audit = realgap.audit(  # one negative, as a label needs both values
        label=np.append(group >= 0, False),
        groups=np.append(group, 0),
        prediction=np.append(flagged, False),
        metrics="tpr",
        **options,
    )
    return audit.gaps.row(0, named=True)


def followed_up(goal, pilot_rates, rates, replications, **options):
    """For each inconclusive pilot with advice: the factor advised, and whether a fresh sample so large shows a gap."""
    rng, found = np.random.default_rng(0), []
    for _ in range(replications):
        if rows := _tpr_gap(rng, PILOT, pilot_rates, **options)[f"rows_to_{goal}"]:
            growth = rows / (PILOT.sum() + 1)
            sizes = np.ceil(PILOT * min(growth, MOST_GROWTH)).astype(int)
            found.append((growth, _tpr_gap(rng, sizes, rates, **options)["verdict"] == "gap"))
    return np.reshape(found, (-1, 2)).T


def confirming(scale):
    """A stricter level stands in for the other tests of a family."""
    rows = []
    for tests, points in product((1, 21), (8, 12, 16)):
        rates = (0.7, 0.7 - points / 100)
        growth, found = followed_up("confirm", rates, rates, int(300 * scale), confidence_level=1 - 0.05 / tests)
        cheap = found[growth <= 5]
        rows.append([tests, points, len(found), _share(found), len(cheap), _share(cheap)])
    header = [
        "Tests",
        "True gap, points",
        "Pilots with advice",
        "Confirmed",
        "Those that ask for up to 5x",
        "Confirmed",
    ]
    print_table(header, rows)


def _share(outcomes):
    return outcomes.mean() if len(outcomes) else None


def detecting(scale):
    """The pilot's groups are level, or differ as the fresh sample's do."""
    rows = []
    for rates, tolerance in (((0.55, 0.5), 0.05), ((0.7, 0.6), 0.1), ((0.95, 0.85), 0.1)):
        pilots = ((rates[0], rates[0]), rates)
        found = (followed_up("detect", each, rates, int(250 * scale), tolerance=tolerance)[1] for each in pilots)
        rows.append(["{:.0%} against {:.0%}".format(*rates), *(each.mean() for each in found)])
    print_table(["True rates, a tolerance apart", "Detected after a level pilot", "After a pilot with that gap"], rows)


def _site_gap(rng, n_sites, site_size, gap):
    """Sites that hold both groups, and whose own gaps in the selection rate differ."""
    site, group = np.indices((n_sites, 2, site_size // 2))[:2].reshape(2, -1)
    rate = rng.normal(0.5, 0.05, (n_sites, 1)) + rng.normal(0, 0.06, (n_sites, 2)) + [gap / 2, -gap / 2]
    flagged = rng.random(len(site)) < rate[site, group]
    return realgap.audit(prediction=flagged, groups=group, cluster=site).gaps.row(0, named=True)


def with_sites(n_sites, goal, replications):
    """The median advice from pilots in sites of 200 rows, and how often so many sites, or else so many times the rows
    in as many sites as before, settle the gap."""
    rng, found = np.random.default_rng(0), []
    gap, wanted = (0, "equivalent") if goal == "rule_out" else (0.05, "gap")
    for _ in range(replications):
        if advised := _site_gap(rng, n_sites, 200, gap)[f"clusters_to_{goal}"]:
            sites = min(advised, 400)
            fresh = _site_gap(rng, sites, 200, gap), _site_gap(rng, n_sites, 200 * sites // n_sites, gap)
            found.append((advised, *(each["verdict"] == wanted for each in fresh)))
    advised, by_sites, by_rows = np.reshape(found, (-1, 3)).T
    return int(np.median(advised)) if found else None, _share(by_sites), _share(by_rows)


def sites(scale):
    goals = ("confirm", "detect", "rule_out")
    rows = ([n, goal.replace("_", " "), *with_sites(n, goal, int(100 * scale))] for n in (5, 12) for goal in goals)
    print_table(["Sites now", "To", "Sites advised, median", "Settled by them", "By as many rows, no new site"], rows)


if __name__ == "__main__":
    main(__doc__, confirming, detecting, sites)
