"""Each analysis recovers what was planted, and finds nothing where nothing was."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr

import realgap
from benchmarks.study_simulate import SETTINGS, WORLDS, trial
from benchmarks.study_world import Recipe
from benchmarks.world import MORTALITY
from realgap.analysis.study.picks import pick_tables
from realgap.analysis.study.task import measure_task
from tests.helpers import codes, one

LARGE = Recipe((3000, 2000, 1000), prevalence=0.4)


def study(runs, **options):
    return realgap.study(runs, resamples=100, **options)


def lifted(run, lift):
    """Add seeds × groups to the scores of each ethnic group's positives, on both sets of rows."""
    scores = run.scores + lift[:, run.attributes[0].codes] * run.label
    return replace(run, scores=scores, validation=run.validation and lifted(run.validation, lift))


def test_a_groups_auc_and_best_minus_worst():
    result = study(replace(LARGE, signal=(1.5, 1.5, 0.5)).draw(np.random.default_rng(0)))
    planted = ndtr(1.5 / 2**0.5) - ndtr(0.5 / 2**0.5)
    assert one(result.spread, measure="range", scope="ethnicity", seeds="all")["mean"] == pytest.approx(
        planted, abs=0.04
    )
    assert one(result.spread, measure="difference", group="2", seeds="all")["max"] < -0.1


def test_each_criterion_finds_its_own_seed():
    signal = np.array([[0.5, 0.5, 0], [3, 3, 0.2], [1.7, 1.7, 2.4], [0.8, 0.8, 0.8], [1.0, 0, 0.5]])
    run = lifted(Recipe((6000, 4000, 1000), prevalence=0.4, seeds=5, signal=0).draw(np.random.default_rng(0)), signal)
    picks = study(run).picks.filter(scope="ethnicity")
    assert dict(picks.select("criterion", "seed").rows()) == {
        "overall_auc": "s1",
        "macro_auc": "s2",
        "least_difference": "s3",
        "auc_minus_difference": "s2",
    }
    uneven = one(picks, criterion="overall_auc")
    assert 0.1 < uneven["mean_difference_low"] < uneven["mean_difference"] < uneven["mean_difference_high"] < 0.2


def test_size_alone_explains_the_variance_until_an_effect_is_planted():
    recipe, rng = Recipe((3000, 800, 200), prevalence=0.4, seeds=60), np.random.default_rng(0)
    run = recipe.draw(rng)
    alone = study(run).tasks.row(0, named=True)
    assert alone["size_slope"] == pytest.approx(-1, abs=0.15)
    assert alone["sd_ratio"] > 5 > 1.3 > alone["same_rows_sd_ratio"]
    shaky = study(lifted(run, rng.normal(0, 0.5, (60, 1)) * [0, 1, 0]))
    assert shaky.by_group.sort("same_rows_sd")["group"][-1] == "1"
    assert shaky.tasks["same_rows_sd_ratio"].item() > 2


def test_fresh_draws_spread_even_identical_seeds():
    run = LARGE.draw(np.random.default_rng(0))
    group = one(study(replace(run, scores=run.scores[[0] * 20]), equal_size=100).by_group, group="0")
    assert group["fresh_rows_sd"] == pytest.approx(0.044, rel=0.2)  # Hanley and McNeil's error at this size
    assert group["same_rows_sd"] < 1e-12


def test_a_strong_seed_by_group_effect_carries_over():
    result = study(replace(LARGE, shift_sd=0.3, seeds=40).draw(np.random.default_rng(0)))
    assert dict(result.carry_over.select("scope", "verdict").rows()).items() >= {("(all)", "yes"), ("ethnicity", "yes")}
    assert one(result.carry_over, scope="sex")["verdict"] != "yes"
    assert one(result.fits, group="2", relation="validation_to_test_signed")["correlation"] > 0.9
    assert "rows carries over" in str(result)


def test_without_an_effect_large_groups_say_no():
    result = study(replace(LARGE, seeds=100).draw(np.random.default_rng(0)))
    assert one(result.carry_over, scope="(all)")["verdict"] == "no"


@pytest.mark.parametrize("world", [name for name in WORLDS if "noisier" in name or "failed" in name or "two" in name])
def test_what_fools_a_correlation_does_not_fool_the_rule(world):
    rng = np.random.default_rng(0)
    verdicts, naive = zip(*(trial(WORLDS[world], rng) for _ in range(50)), strict=True)
    assert verdicts.count("yes") <= 3 < 7 <= sum(naive)


def test_a_picks_interval_holds_the_true_mean_difference():
    rng, recipe = np.random.default_rng(0), Recipe(MORTALITY, seeds=2)
    picks = pl.concat(pick_tables(measure_task(recipe.draw(rng), SETTINGS))[0].head(3) for _ in range(20))
    fairest = picks.filter(criterion="least_difference")
    assert fairest["mean_difference"].mean() > 0.015  # noise alone, since the truth is 0
    assert (fairest["mean_difference_low"] > 0).sum() <= 1


def test_a_gap_in_recall_is_counted_in_the_tasks_that_have_it():
    rng = np.random.default_rng(0)
    runs = [replace(LARGE, seeds=4, signal=(1.2, 1.2, low)).draw(rng) for low in (0.4, 0.4, 0.4, 1.2, 1.2)]
    result = study(runs)
    row = one(result.gap_counts, group="2", metric="tpr")
    assert row["corrected"] == pytest.approx(3, abs=0.5)
    assert (row["corrected_favouring"], row["audit_gap"], row["n_tasks"]) == (pytest.approx(0, abs=0.1), 3, 5)
    assert one(result.gap_counts, group="2", metric="specificity")["corrected"] < 1


def test_resampling_patients_widens_the_interval():
    run = replace(LARGE, stays=8, seeds=2).draw(np.random.default_rng(0))
    patients, rows = (study(run, resample_rows=rows).gap_tests.filter(attribute="sex") for rows in (False, True))
    assert ((patients["conf_high"] - patients["conf_low"]) > 1.5 * (rows["conf_high"] - rows["conf_low"])).all()


def test_a_grid_with_holes_says_which_seed_matters():
    rng = np.random.default_rng(0)
    pairs = rng.permutation(np.indices((8, 8)).reshape(2, -1).T)[:52]
    by_shuffle, by_init = rng.normal(0, 0.3, (2, 8))
    run = replace(LARGE, seeds=52).draw(rng)
    for seed, lift, where in (
        ("init", by_init[pairs[:, 1], None] * [1, 1, 1], {"measure": "auc"}),
        ("shuffle", by_shuffle[pairs[:, 0], None] * [0, 0, 1], {"group": "2"}),
    ):
        result = study(replace(lifted(run, lift), pairs=pairs, crossed=True))
        assert one(result.variance, **where)[f"{seed}_share"] > 0.85
    assert "grid-shares" in codes(result)
    assert "WHICH SEED" in str(result)
