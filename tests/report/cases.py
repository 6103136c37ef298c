"""Simulated results that strain a report."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit

import realgap
from realgap.analysis.settings import Settings
from realgap.data.load.predictions import load_predictions
from realgap.results.remedies import run_remedies

HOSTILE = [
    "<script>window.hacked=1</script>",
    '"><img src=x onerror=window.hacked=1>',
    "$x^2$",
    "[red]",
    "汉族",
    "_under & |bar|",
    "=1+1",
    "{{ 7*7 }}",
]


def audit_of(sizes, seeds=3, second=None, **options):
    """`sizes` maps each group's name to its rows. `second` lists the groups of another attribute."""
    rng = np.random.default_rng(0)
    group = rng.permutation(np.repeat(list(sizes), list(sizes.values())))
    label = rng.random(len(group)) < 0.4
    score = expit(1.5 * label - 1 + rng.normal(size=len(group)) + rng.normal(0, 0.4, (seeds, len(group))))
    groups = {"origin": group} | ({"site": rng.choice(second, len(group))} if second else {})
    return realgap.audit(label=label, groups=groups, score=score, threshold=0.5, **options)


def forty_intersections():
    names = ["White", "Black or African American", "Native Hawaiian and Other Pacific Islander", "Asian"]
    names += ["American Indian or Alaska Native", "Two or more races", "Some other race", "Declined"]
    sizes = dict(zip(names, (4000, 1500, 60, 700, 150, 400, 300, 90), strict=True))
    return audit_of(sizes, 12, ["18 to 24", "25 to 34", "35 to 49", "50 to 64", "65 and over"], intersect=True)


def study_of(tasks, sizes=(1373, 529, 95, 7), **options):
    def part(state):
        rng = np.random.default_rng(state)
        group = np.repeat(["Mainland", "Coast", "Hills", "Rockall"][: len(sizes)], sizes)
        label = rng.random(len(group)) < 0.4
        score = label + rng.normal(size=len(group)) + rng.normal(0, 0.4, (30, len(group)))
        return replace(load_predictions(None, label=label, groups=group, score=score), thresholds=np.full(30, 0.5))

    runs = [replace(part(2 * n), task=task, validation=part(2 * n + 1)) for n, task in enumerate(tasks)]
    return realgap.study(runs, resamples=200, **options)


@cache
def one_of_each_kind():
    """Small results that are quick to draw, each with the withheld group Rockall."""

    def part(state, seeds):
        rng = np.random.default_rng(state)
        group, label = np.repeat(["Mainland", "Coast", "Rockall"], [500, 300, 7]), rng.random(807) < 0.4
        score = expit(2 * label - 1 - (group == "Coast") + rng.normal(size=807) + rng.normal(0, 0.3, (seeds, 807)))
        predictions = load_predictions(None, label=label, groups=group, score=score)
        return replace(predictions, thresholds=np.full(seeds, 0.5))

    run = replace(part(0, 3), validation=part(1, 3))
    remedies = run_remedies(run, run.attributes[0].name, ["equal-tpr"], Settings())
    return {
        "audit": realgap.audit(run, metrics="tpr"),
        "comparison": realgap.compare(run, remedies.candidates["equal-tpr"], metrics="tpr"),
        "remedies": remedies,
        "study": realgap.study(run, resamples=100),
    }
