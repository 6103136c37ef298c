"""Paired changes: by hand, against other libraries and by simulation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar

import realgap
from benchmarks import compare_simulate as simulate
from benchmarks.world import PHENOTYPE, Rivals, World
from tests.helpers import one, simulated
from tests.stats.test_simulation import at_least


def from_pairs(tolerance=None, **groups):
    """Positives only. Each group's rows that neither model flags, the baseline alone, the candidate alone, and both."""
    cells = [(0, 0), (1, 0), (0, 1), (1, 1)]
    rows = [
        (name, *cell)
        for name, counts in groups.items()
        for cell, n in zip(cells, counts, strict=True)
        for _ in range(n)
    ]
    names, baseline, candidate = map(np.array, zip(*rows, strict=True))
    return realgap.compare(
        label=np.ones(len(rows)),
        groups=names,
        baseline=baseline,
        candidate=candidate,
        metrics="tpr",
        flag_is="benefit",
        tolerance=tolerance,
    )


def test_a_groups_change_by_hand():
    """12 of 100 rows are gained and 3 lost: Clopper-Pearson limits for each, joined with their correlation."""
    row = one(from_pairs(a=(50, 0, 0, 150), b=(35, 3, 12, 50)).by_group, group="b")
    gains, losses = (stats.binomtest(n, 100).proportion_ci() for n in (12, 3))
    r = -np.sqrt(0.12 * 0.03 / (0.88 * 0.97))
    down, up = ((0.12 - gains.low, losses.high - 0.03), (gains.high - 0.12, 0.03 - losses.low))
    margins = [np.sqrt(x**2 + y**2 - 2 * r * x * y) for x, y in (down, up)]
    assert [row["conf_low"], row["estimate"], row["conf_high"]] == pytest.approx(
        [0.09 - margins[0], 0.09, 0.09 + margins[1]]
    )


def test_no_changed_row_is_not_proof_of_no_change():
    row = one(from_pairs(a=(500, 10, 10, 1500), b=(10, 0, 0, 10)).by_group, group="b")
    assert (row["verdict"], row["conf_high"]) == ("inconclusive", pytest.approx(1 - 0.025 ** (1 / 20)))


@pytest.mark.parametrize(("lost", "gained"), [(0, 10), (5, 20), (40, 70), (300, 220)])
def test_p_values_are_near_mcnemars_exact_ones(lost, gained):
    found = from_pairs(a=(600, lost, gained, 600)).overall["p_value"].item()
    assert 0.7 < found / mcnemar([[600, gained], [lost, 600]]).pvalue < 1.6


def test_changes_in_auc_match_scikit_learn_and_a_paired_bootstrap():
    data = simulated(n=4000, seeds=2, weights=True)
    (old, new), label, weight = data["score"], data["label"], data["weight"]
    rows = np.flatnonzero(data["groups"] == "a")
    result = realgap.compare(label=label, groups=data["groups"], baseline=old, candidate=new, weight=weight)

    def change(at):
        return np.diff([roc_auc_score(label[at], each[at], sample_weight=weight[at]) for each in (old, new)]).item()

    error = np.std([change(at) for at in np.random.default_rng(0).choice(rows, (400, len(rows)))])
    row = one(result.by_group, group="a")
    assert row["estimate"] == pytest.approx(change(rows))
    assert 0.95 < (row["conf_high"] - row["conf_low"]) / (2 * 1.96 * error) < 1.2


@pytest.mark.parametrize(
    ("a", "b", "verdict", "flipped", "levelled_down"),
    [
        ((800, 0, 0, 3200), (400, 0, 380, 1220), "narrowed", False, None),
        ((800, 760, 0, 2440), (780, 0, 0, 1220), "narrowed", False, "a"),
        ((800, 0, 0, 3200), (400, 380, 0, 1220), "widened", False, None),
        ((2000, 0, 0, 2000), (600, 0, 800, 600), "unchanged", True, None),
        ((800, 20, 20, 3160), (780, 10, 10, 1200), "unchanged", False, None),
        ((800, 0, 0, 3200), (3, 0, 3, 6), "inconclusive", False, None),
    ],
)
def test_verdicts_speak_of_the_gaps_size(a, b, verdict, flipped, levelled_down):
    tolerance = 0.06 if flipped else None
    cells = from_pairs(a=a, b=b, tolerance=tolerance).changes.row(0, named=True)
    assert (cells["verdict"], cells["flipped"], cells["levelled_down"]) == (verdict, flipped, levelled_down)


@given(st.integers(0, 99), st.sampled_from([1, 4]), st.booleans(), st.sampled_from([None, "within", "across"]))
def test_swapping_the_sides_mirrors_every_change(state, seeds, weights, clusters):
    data = simulated(state, seeds=seeds + 3, weights=weights, clusters=clusters)
    old, new = np.split(data.pop("score"), [seeds])
    there, back = (realgap.compare(**data, baseline=x, candidate=y) for x, y in ((old, new), (new, old)))
    for name in ("overall", "by_group", "changes"):
        first, second = (getattr(each, name).drop_nulls("estimate") for each in (there, back))
        np.testing.assert_allclose(first["conf_low"], -second["conf_high"], atol=1e-7)
        np.testing.assert_allclose(first["p_adjusted"], second["p_adjusted"], atol=1e-5)
        assert (first["conf_low"] <= first["estimate"]).all()
        assert ((first["conf_low"] * first["conf_high"] > 0) == (first["p_value"] < 0.05)).all()
    audit = realgap.audit(**data, score=new).gaps.join(there.changes.drop_nulls("estimate"), ["group", "metric"])
    np.testing.assert_allclose(audit["conf_low"], audit["candidate_gap_low"])


@pytest.mark.parametrize(("seeds", "design"), [(1, "plain"), (5, "clusters and weights")])
def test_coverage_and_false_alarms(seeds, design):
    world = World(auc=simulate.GAP, seeds=seeds, **simulate.DESIGNS[design])
    halves = simulate.run(simulate.halves(world), 120)
    assert simulate.false_alarms(halves) <= 0.05
    assert simulate.coverage(halves) >= at_least(0.95, 120, cells=77)
    assert simulate.coverage(simulate.run(Rivals(world, replace(world, auc=simulate.HALF_CLOSED)), 120)) >= at_least(
        0.95, 120, cells=77
    )


def test_pairing_has_more_power_than_two_audits():
    world = World(PHENOTYPE, 0.21, simulate.GAP, shift_sd=0)
    trials = simulate.run(Rivals(world, replace(world, auc=simulate.HALF_CLOSED)), 100)
    assert simulate.power(trials, "size")[0] > simulate.power(trials, "unpaired")[0] + 0.2
