"""Does collecting the advised rows settle the gap as often as promised?"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

import realgap
from benchmarks import trials
from benchmarks.world import World

SHARE, PREVALENCE, TESTS = 0.2, 0.3, 20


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
