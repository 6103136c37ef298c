"""Varied results on simulated data, whose JSON is kept beside this file.

A change that is meant to move numbers writes them again: python -m tests.frozen.cases
"""

import json
import lzma
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import special

import realgap
from realgap.workflows.source import predictions_from
from tests.helpers import ALL_METRICS, simulated

HERE = Path(__file__).parent
STORED_RUN = HERE.parent / "stored" / "simulated-format-1"


def people(state, n=900, seeds=1, **design):
    """Probabilities for two attributes, one with a tiny group, a group without positives and blanks."""
    given, rng = simulated(state, n, seeds, **design), np.random.default_rng(state + 1000)
    site = rng.choice(["north", "south", "east", "isle", ""], n, p=[0.45, 0.3, 0.19, 0.02, 0.04])
    site[np.flatnonzero(~given["label"])[:6]] = "reef"
    return given | {"groups": {"kind": given["groups"], "site": site}, "score": special.expit(given["score"] - 0.5)}


def without(given, *names):
    return {name: value for name, value in given.items() if name not in names}


def decisions(state, **design):
    given = people(state, **design)
    return without(given, "score", "threshold") | {"prediction": given["score"] > 0.5}


def two_models(state, seeds, other_seeds, **design):
    given, rng = people(state, seeds=seeds, **design), np.random.default_rng(state + 2000)
    lift = 0.7 * given["label"] * (given["groups"]["kind"] != "a")
    logit = special.logit(given["score"]).mean(axis=0) + lift + rng.normal(0, 0.4, (other_seeds, len(lift)))
    return without(given, "score") | {"baseline": given["score"], "candidate": special.expit(logit)}


def run(state, seeds, *, crossed=False, **design):
    """What a sweep would have stored."""

    def part(state):
        given = without(people(state, 1200, seeds, **design), "threshold")
        predictions = predictions_from(None, intersect=False, **given)
        number = np.arange(seeds)
        pairs = np.column_stack([number // 3, number % 3] if crossed else [number, number])
        return replace(predictions, thresholds=0.45 + number / 100, pairs=pairs, crossed=crossed, task=f"task {state}")

    return replace(part(state), validation=part(state + 1))


REST = {"kind": "rest", "site": "rest"}
CASES = {
    "audit of one model": lambda: realgap.audit(**people(1), metrics=ALL_METRICS, flag_is="harm"),
    "audit of seeds with ties": lambda: realgap.audit(**people(2, seeds=6, ties=True), intersect=True),
    "audit with clusters across groups": lambda: realgap.audit(**people(3, seeds=3, clusters="across", weights=True)),
    "audit with clusters within groups": lambda: realgap.audit(
        **without(people(4, seeds=2, clusters="within"), "threshold"), flag_rate=0.2, tolerance=0.1
    ),
    "audit against the rest": lambda: realgap.audit(**people(5, seeds=4, ties=True), reference=REST),
    "audit against the rest with clusters": lambda: realgap.audit(
        **people(6, seeds=3, clusters="across", weights=True), reference=REST, flag_is="benefit"
    ),
    "audit of decisions with a gate": lambda: realgap.audit(
        **decisions(7, n=6000), metrics=["tpr", "fnr"], fail_on="gap", exclude="site=isle", reference="kind=b"
    ),
    "audit without a threshold": lambda: realgap.audit(**without(people(8, seeds=25), "threshold")),
    "audit without a label": lambda: realgap.audit(**without(people(9, weights=True), "label"), flag_is="benefit"),
    "audit of a stored run": lambda: realgap.audit(STORED_RUN),
    "comparison of two models": lambda: realgap.compare(**two_models(10, 1, 1, n=5000), fail_on="widened"),
    "comparison of two recipes": lambda: realgap.compare(
        **two_models(11, 5, 3, n=3000, clusters="across", weights=True), flag_is="harm", metrics=ALL_METRICS
    ),
    "comparison against the rest": lambda: realgap.compare(
        **two_models(12, 1, 4, clusters="within", ties=True), reference=REST, candidate_threshold=0.6, tolerance=0.08
    ),
    "remedies of a stored run": lambda: realgap.remedy(STORED_RUN, flag_is="benefit"),
    "remedies of one seed": lambda: realgap.remedy(STORED_RUN, only_seed="1099-2895", metrics=["auc", "tpr"]),
    "study of a stored run": lambda: realgap.study(STORED_RUN, resamples=200),
    "study of two tasks": lambda: realgap.study([run(13, 12), run(15, 12, ties=True)], epsilon=0.05, resamples=100),
    "study of a grid": lambda: realgap.study(run(17, 9, crossed=True, clusters="across"), epsilon=0.1, resamples=100),
    "plan for an auc": lambda: realgap.plan(gap=0.05, prevalence=0.13, share=0.09, tests=20),
    "plan for a rate": lambda: realgap.plan(
        gap=0.1, metric="tpr", value=0.7, prevalence=0.3, share=0.2, seeds=5, seed_sd=0.03
    ),
}


def file_of(name):
    return HERE / f"{name.replace(' ', '-')}.json.xz"


if __name__ == "__main__":
    for name, make in CASES.items():
        to_nine_digits = json.loads(make().to_json(), parse_float=lambda text: float(f"{float(text):.9g}"))
        file_of(name).write_bytes(lzma.compress(json.dumps(to_nine_digits).encode()))
