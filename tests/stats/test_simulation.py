"""The quick version of benchmarks/simulate.py. Bounds allow for the error of so few replications."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import realgap
from benchmarks import advice, real_scores, rivals, trials
from benchmarks.trials import default_family, false_alarms, spec_family, worst
from benchmarks.world import MORTALITY, World, edge_worlds
from realgap.stats.seed_checks import failed_seeds
from tests.helpers import needs_data


def at_least(rate, replications, cells=1):
    """The lowest share that `cells` counts of such events would show, 99 times in 100."""
    return stats.binom.ppf(0.01 / cells, replications, rate) / replications


def at_most(rate, replications):
    return 1 - at_least(1 - rate, replications)


def check(results, replications, columns=("covered", "ratio_covered", "group_covered")):
    for column in columns:
        assert worst(results, column) >= at_least(0.95, replications, cells=49)
        assert results[column].mean() >= 0.95
    assert false_alarms(spec_family(results)) <= at_most(0.05, replications)
    assert false_alarms(default_family(results)) <= at_most(0.05, replications)


@pytest.mark.parametrize(("seeds", "replications"), [(1, 300), (5, 200), (20, 200), (200, 60)])
def test_coverage_and_false_alarms_at_the_papers_sizes(seeds, replications):
    results = trials.run(World(seeds=seeds, shift_sd=0.15 * (seeds > 1)), replications)
    check(results, replications)
    if seeds > 1:  # the same yardstick does catch a bad method
        assert false_alarms(spec_family(rivals.t_test(results))) > 0.3


def test_clusters_and_weights_together():
    check(trials.run(World(seeds=5, stays=2.5, weight_sd=1), 150), 150)


def test_a_small_group_spread_over_large_clusters_borrows_no_false_precision():
    check(trials.run(World(shift_sd=0, sites=100, correlation=0.05), 150), 150)


def test_a_small_group_that_varies_more_keeps_its_own_dispersion():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(100):  # seeds toss a coin afresh for each row, but agree on the eight rows of the small group
        flags = rng.random((20, 1000)) < 0.5
        flags[:, :8] = rng.random(8) < 0.5
        result = realgap.audit(label=[1] * 1000, groups=np.arange(1000) < 8, prediction=flags, metrics="tpr")
        alarms += result.gaps["verdict"][0] == "gap"
    assert alarms <= 5


def test_power():
    results = trials.run(World(auc=(0.9, 0.75) * 2, fpr=0.25, seeds=20), 200)
    assert trials.power(results) > 0.7


def test_households_that_pull_apart_need_the_covariance():
    world = World((500, 500), 0.5, fpr=0.3, shift_sd=0, households=True, correlation=-0.9)
    results = trials.run(world, 500, references=(0,))
    assert worst(results) >= at_least(0.95, 500, cells=7)
    assert worst(results, "covered_apart") < 0.91


@pytest.mark.parametrize("world", list(edge_worlds(1))[::3], ids=["auc", "tpr near 1"])
def test_a_gap_at_the_tolerance_is_rarely_called_equivalent(world):
    results = trials.run(world, 200, references=(0,))
    assert results["beyond"].any()
    assert trials.false_equivalence(results) <= at_most(0.05, 200)


@needs_data
def test_real_scores_with_random_groups():
    results = real_scores.with_random_groups(real_scores.diabetes(3, train_share=0.1), 150)
    check(results, 150, ("covered", "ratio_covered"))  # only the gaps' truth is known


def test_planned_rows_succeed_four_times_in_five():
    _, detected, _, ruled_out = advice.planned(1, 300)
    assert (detected, ruled_out) == pytest.approx((0.8, 0.8), abs=0.07)


def test_the_bootstrap_beside_ours_is_fairlearns():
    world = World(MORTALITY[:2], 0.3)
    sample, _ = world.draw(np.random.default_rng(0))
    counts, side = rivals.resample_counts(np.random.default_rng(0), len(sample.label), 2000), world.attribute.codes == 1
    tpr = rivals.resampled_metrics(sample.scores[0, side], sample.label[side], world.threshold, counts[:, side])[:, 2]
    theirs = rivals.fairlearn_tpr_limits(sample, world.attribute.codes, 400, 1)[1]
    assert np.quantile(tpr, [0.025, 0.975]) == pytest.approx(theirs, abs=0.02)


def test_equal_groups_pass_the_noise_floor_one_time_in_twenty():
    rng, world, floors = np.random.default_rng(0), World(shift_sd=0), []
    for _ in range(300):
        sample, _ = world.draw(rng)
        floors.append(realgap.audit(label=sample.label, groups=world.attribute.codes, score=sample.scores).noise_floor)
    assert 0.01 < np.mean([floor["range"][0] > floor["floor_95"][0] for floor in floors]) < 0.09
    assert np.median([floor["floor_median"][0] for floor in floors]) == pytest.approx(0.133, abs=0.015)


def test_shares_recover_a_planted_seed_effect():
    def seed_share(shift_sd):
        sample, _ = replace(World(seeds=200), shift_sd=shift_sd).draw(np.random.default_rng(1))
        result = realgap.audit(label=sample.label, groups=World().attribute.codes, score=sample.scores)
        return result.gaps["seed_share"][0]

    assert seed_share(0) < 0.1
    assert seed_share(0.15) == pytest.approx(0.45, abs=0.12)


@pytest.mark.parametrize("seeds", [5, 20, 200])
def test_normal_seeds_rarely_look_failed(seeds):
    draws = np.random.default_rng(0).normal(0.75, 0.05, (1000, seeds))
    assert np.mean([len(failed_seeds(values)) > 0 for values in draws]) < 0.02
