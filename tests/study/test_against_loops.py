"""Each analysis agrees with a plain loop over another library's function."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests

import realgap
from benchmarks import study_loops as loops
from benchmarks.study_simulate import SETTINGS
from benchmarks.study_world import Recipe
from realgap.analysis.study.carry_over import _errors
from realgap.analysis.study.equal_size import subsets
from realgap.analysis.study.task import measure_task
from realgap.analysis.study.values import influence_on
from realgap.metrics.rules import Threshold
from realgap.stats import bootstrap
from realgap.stats.ranking import aucs_on
from realgap.stats.variance_components import variance_components
from tests.helpers import one

SMALL = Recipe((160, 80, 40), prevalence=0.4, seeds=8, shift_sd=0.3)


@pytest.fixture(scope="module", params=["plain", "tied, clustered and weighted"])
def run(request):
    if request.param == "plain":
        return SMALL.draw(np.random.default_rng(0))
    run = replace(SMALL, stays=2, weight_sd=0.5).draw(np.random.default_rng(0))
    return replace(run, scores=run.scores.round(1))


@pytest.fixture(scope="module")
def study(run):
    return realgap.study(run, epsilon=0.05, resamples=100)


@pytest.fixture(scope="module")
def aucs(run):
    return *loops.aucs(run), *loops.aucs(run.validation)


def test_aucs_ranges_and_near_best_seeds(study, aucs):
    overall, groups, validation, validation_groups = aucs
    near = validation >= validation.max() - 0.05
    assert 1 < near.sum() < len(near)
    assert study.by_seed["near_best"].to_list() == near.tolist()
    assert_allclose(study.by_seed["auc"], overall)
    assert_allclose(study.differences["difference"], (groups - overall).ravel())
    assert_allclose(study.differences["validation_difference"], (validation_groups - validation).ravel())
    assert_allclose(study.by_group["sd"], (groups - overall).std(axis=1, ddof=1))
    assert_allclose(study.ranges.filter(scope="sex")["range"], np.ptp(groups[3:], axis=0))
    box = one(study.spread, measure="range", scope="(all)", seeds="near_best")
    expected = np.percentile(np.ptp(groups, axis=0)[near], [0, 25, 50, 75, 100])
    assert_allclose([box[name] for name in ("min", "q25", "median", "q75", "max")], expected)


def test_lines(study, aucs):
    overall, groups, validation, validation_groups = aucs
    test, seen = groups[1] - overall, validation_groups[1] - validation
    relations = {
        "overall_to_auc": (overall, groups[1]),
        "overall_to_absolute": (overall, abs(test)),
        "validation_to_test_signed": (seen, test),
        "validation_to_test_absolute": (abs(seen), abs(test)),
    }
    for relation, points in relations.items():
        fit = one(study.fits, relation=relation, group="1")
        assert_allclose([fit["slope"], fit["intercept"], fit["correlation"]], stats.linregress(*points)[:3])


def test_picks(run, study, aucs):
    overall, groups, validation, validation_groups = aucs
    unfair = abs(validation_groups - validation).mean(axis=0)
    seeds = [merit.argmax() for merit in (validation, validation_groups.mean(axis=0), -unfair, validation - unfair)]
    picks = study.picks.filter(scope="(all)")
    assert picks["seed"].to_list() == [run.seeds[seed] for seed in seeds]
    assert_allclose(picks["mean_difference"], abs(groups - overall).mean(axis=0)[seeds])
    assert_allclose(picks["macro_auc"], groups.mean(axis=0)[seeds])


def test_intervals_and_verdicts_are_the_audits(run, study):
    pick = study.picks.row(0, named=True)
    audit = realgap.audit(run, only_seed=pick["seed"], metrics="auc")
    groups = study.pick_groups.filter(seed=pick["seed"])
    assert_allclose([pick["auc_low"], pick["auc_high"]], audit.overall.select("conf_low", "conf_high").row(0))
    assert_allclose(groups["auc_high"], audit.by_group["conf_high"])
    assert_allclose(groups["reference_gap_low"].drop_nulls(), audit.gaps["conf_low"])
    recipe = realgap.audit(run, metrics=bootstrap.RATES).gaps
    assert study.gap_tests["verdict"].drop_nulls().to_list() == recipe["verdict"].to_list()
    assert_allclose(study.gap_tests["reference_gap_high"].drop_nulls(), recipe["conf_high"])


def test_aucs_on_subsets(run):
    rows, seeds = subsets(np.random.default_rng(0), np.arange(50, 100), 4, 40), np.arange(40) % 8
    expected = [loops.auc(run, *each) for each in zip(seeds, rows, strict=True)]
    assert all(len(set(each)) == 4 for each in rows)
    assert np.isnan(expected).any()
    assert_allclose(aucs_on(measure_task(run, SETTINGS).sample, seeds, rows), expected, atol=1e-12)


def test_the_error_of_a_contrast_is_the_jackknifes(run):
    task, coefficients = measure_task(run, SETTINGS), np.random.default_rng(0).normal(size=(5, 8))
    clusters = np.arange(len(run.label)) if run.cluster is None else run.cluster
    without = [
        replace(run, weight=(clusters != c) * (1.0 if run.weight is None else run.weight)) for c in set(clusters)
    ]
    values = [
        (coefficients * measure_task(replace(r, validation=None), SETTINGS).test.differences).sum() for r in without
    ]
    own = {g: influence_on(task.sample, task.metric, rows, coefficients[[g]]) for g, rows in enumerate(task.members)}
    error = _errors(task, task.sample, coefficients, own, np.ones((1, 5), bool))
    assert error[0] == pytest.approx(np.std(values) * np.sqrt(len(values) - 1), rel=0.12)


def drawn_rows(run, resamples):
    counts = np.concatenate([*bootstrap.resample_counts(measure_task(run, SETTINGS).sample, resamples, 0)]).astype(int)
    return [np.repeat(np.arange(len(run.label)), c if run.cluster is None else c[run.cluster]) for c in counts]


@pytest.mark.parametrize("held", [2**23, 2**10], ids=["at once", "in blocks"])
def test_bootstrap(run, held, monkeypatch):
    monkeypatch.setattr(bootstrap, "HELD", held)
    label = run.label & ((run.attributes[0].codes < 2) | (np.cumsum(run.label[::-1])[::-1] == 1))
    run = replace(run, label=label)  # the last group has one positive, which some resamples lack
    task, rows = measure_task(run, SETTINGS), drawn_rows(run, 100)
    ours = bootstrap.bootstrap_gaps(
        task.sample, Threshold(run.thresholds), [task.members[:3], task.members[3:]], 100, 0, 0.05
    )[..., 7]
    gaps = loops.farthest_gaps(run, 7, rows)
    n = (~np.isnan(gaps)).sum(axis=0)
    assert n.min() < 80
    assert_allclose(ours[:3], [np.nanmean(gaps, axis=0), *np.nanpercentile(gaps, [2.5, 97.5], axis=0)], atol=1e-6)
    assert_allclose(ours[3], (2 * np.minimum((gaps < 1e-9).sum(axis=0), (gaps > -1e-9).sum(axis=0)) / n).clip(0, 1))
    assert_allclose(ours[5], n)


def test_resampling_rows_keeps_the_count_of_each_label():
    run = SMALL.draw(np.random.default_rng(0))
    assert {(len(rows), run.label[rows].sum()) for rows in drawn_rows(run, 20)} == {(280, run.label.sum())}


def test_counts_over_tasks():
    rng = np.random.default_rng(1)
    runs = [replace(SMALL, seeds=3, shift_sd=0.6).draw(rng) for _ in range(5)]
    gaps = np.array([[loops.farthest_gaps(run, k, drawn_rows(run, 100))[:, 1, 0] for k in range(3)] for run in runs])
    low, high = np.percentile(gaps, [2.5, 97.5], axis=2)
    p_values = (2 * np.minimum((gaps <= 0).mean(axis=2), (gaps >= 0).mean(axis=2))).clip(0, 1)
    corrected = np.array([multipletests(p, method="fdr_bh")[0] for p in p_values.T]).T
    row = one(realgap.study(runs, resamples=100).gap_counts, group="1", metric="tpr")
    assert 0 < row["corrected"] < row["significant"]
    for name, found in {"significant": (low > 0) | (high < 0), "corrected": corrected}.items():
        counts, favouring = found.sum(axis=0), (found & (gaps.mean(axis=2) > 0)).sum(axis=0)
        expected = counts.mean(), counts.std(ddof=1), (favouring[counts > 0] / counts[counts > 0]).mean()
        assert_allclose([row[name], row[f"{name}_sd"], row[f"{name}_favouring"]], expected)


def test_variance_components_are_those_of_the_analysis_of_variance():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    rng, (row, column) = np.random.default_rng(0), np.indices((5, 4)).reshape(2, -1)
    value = 3 * rng.normal(size=5)[row] + 2 * rng.normal(size=4)[column] + rng.normal(size=20)
    cells = pl.DataFrame({"value": value, "row": row, "column": column}).to_pandas()
    rows, columns, rest = anova_lm(ols("value ~ C(row) + C(column)", cells).fit())["mean_sq"]
    assert_allclose(
        variance_components(value[None], row, column)[:, 0], [(rows - rest) / 4, (columns - rest) / 5, rest]
    )
