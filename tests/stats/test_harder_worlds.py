"""Weights, sites, quotas and failed seeds: by hand, and the quick version of benchmarks/harder_simulate.py."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import realgap
from benchmarks import harder_simulate as simulate
from benchmarks import trials
from benchmarks.harder_worlds import FURTHER, KNOWN, SHARED_SITES
from benchmarks.world import paper_worlds
from tests.helpers import codes, one
from tests.stats.test_simulation import at_least, at_most

approx = pytest.approx
WORLDS = KNOWN | FURTHER


def test_a_group_with_no_heavy_miss_allows_for_one():
    """It has 30 flagged cases and no reviewed miss. The exact limit for its share of misses then counts twenty-fold."""
    flags = np.array([1] * 600 + [0] * 10 + [0] * 200 + [1] * 30 + [0] * 10)
    label, groups = np.array([1] * 610 + [0] * 200 + [1] * 30 + [0] * 10), ["large"] * 810 + ["small"] * 40
    result = realgap.audit(label=label, groups=groups, prediction=flags, weight=20 - 19 * flags, metrics="tpr")
    caught = 0.025 ** (1 / 30)
    assert one(result.by_group, group="small")["conf_low"] == approx(caught / (caught + 20 * (1 - caught)), abs=0.02)


def test_a_gap_that_differs_by_site_gets_the_paired_t_interval():
    rates = np.array([[0.5, 0.55, 0.45, 0.6, 0.4, 0.5], [0.52, 0.5, 0.4, 0.61, 0.33, 0.49]])
    group, site, place = np.indices((2, 6, 5000)).reshape(3, -1)
    result = realgap.audit(groups=group, cluster=site, prediction=place < 5000 * rates[group, site])
    expected = stats.ttest_rel(rates[1], rates[0])
    row = result.gaps.row(0, named=True)
    assert (row["conf_low"], row["conf_high"]) == approx(tuple(expected.confidence_interval()), abs=0.002)
    assert row["p_value"] == approx(expected.pvalue, rel=0.15)


@pytest.mark.parametrize("site", [[0, 0], [0, 1]], ids=["one site in all", "one for each group"])
def test_a_single_site_shows_nothing(site):
    group, place = np.indices((2, 20_000)).reshape(2, -1)
    for rates in ([0.5, 0.5], [0.5, 0.3]):
        flags = place < 20_000 * np.take(rates, group)
        gaps = realgap.audit(groups=group, cluster=np.take(site, group), prediction=flags).gaps
        assert gaps["verdict"][0] == "inconclusive"


def test_a_group_in_one_of_many_sites_is_named_and_gets_no_verdict():
    rng, site = np.random.default_rng(0), np.arange(6000) % 10
    result = realgap.audit(groups=site == 3, cluster=site, prediction=rng.random(6000) < np.where(site == 3, 0.5, 0.3))
    assert result.gaps["verdict"][0] == "inconclusive"
    assert "confined-groups" in codes(result)


@pytest.mark.parametrize("name", WORLDS)
def test_audits_hold(name):
    replications = 50 if WORLDS[name].seeds > 1 else 80
    coverage, alarms = simulate.audited(WORLDS[name], replications)
    assert coverage >= at_least(0.94, replications, cells=42)
    assert alarms <= at_most(0.05, replications)


@pytest.mark.parametrize("name", ["Chart review", "5 shared sites, gap differs by site"])
def test_comparisons_hold(name):
    coverage, alarms = simulate.compared(WORLDS[name], 100)
    assert coverage >= at_least(0.94, 100, cells=77)
    assert alarms <= at_most(0.05, 100)


@pytest.mark.parametrize(("n_sites", "site_sd", "most"), [(5, 0, 3), (12, 0, 1.5), (12, 0.5, 1.5)])
def test_shared_sites_give_about_the_jackknifes_width(n_sites, site_sd, most):
    of_gap, _, of_change = simulate.relative_widths(replace(SHARED_SITES, sites=n_sites, site_sd=site_sd), 20)
    assert 1 < min(of_gap, of_change) <= max(of_gap, of_change) < most


def test_few_good_seeds_claim_nothing_for_a_recipe_that_sometimes_fails():
    for_these_seeds, for_the_recipe = simulate.failing(5, 60)
    assert for_these_seeds > 0.2
    assert for_the_recipe == 0


@pytest.mark.parametrize(("seeds", "scope"), [(1, "model"), (16, "seeds"), (17, "recipe")])
def test_an_auc_of_eight_tenths_takes_seventeen_seeds(seeds, scope):
    """(1 - 0.05/0.3)^K falls under 0.05 at K = 17. The two groups are copies, so there is no gap."""
    rng, label = np.random.default_rng(0), np.arange(6000) % 2
    score = np.tile(1.19 * label + rng.normal(size=(seeds, 6000)), 2)
    row = realgap.audit(label=np.tile(label, 2), groups=np.arange(12_000) // 6000, score=score).gaps.row(0, named=True)
    assert (row["verdict"], row["scope"], row["seeds_for_recipe"]) == ("equivalent", scope, 17 if seeds == 16 else None)


@pytest.mark.parametrize("name", ["A 1% outcome in 500 rows", "A slope of 0.4 in one group"])
def test_calibration_metrics_hold(name):
    *coverage, alarms = simulate.calibrated(simulate.RISK_WORLDS[name], 150)
    assert min(filter(None, coverage)) >= at_least(0.94, 150, cells=12)
    assert alarms <= at_most(0.05, 150)


def test_the_correction_finds_more_than_holms():
    results = trials.run(list(paper_worlds(1))[1], 200, references=(0,))
    assert trials.power(results) > trials.power(results.drop("correlation")) + 0.03
