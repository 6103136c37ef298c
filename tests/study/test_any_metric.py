"""A study of another metric than the AUC, on simulated predictions, against scikit-learn and plain loops."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

import realgap
from benchmarks.study_metrics_simulate import trial
from realgap import Attribute, Predictions, RealgapError
from realgap.analysis.study.carry_over import _errors
from realgap.analysis.study.settings import StudySettings
from realgap.analysis.study.task import measure_task
from realgap.analysis.study.values import influence_on, values_on
from realgap.report.plots import seeds as plots
from tests.helpers import codes, one

SIZES = (200, 120, 80)
GROUP = np.repeat(np.arange(3, dtype=np.int32), SIZES)
N, SEEDS = len(GROUP), 6
NOISE = np.array([1.0, 1.2, 0.5, 1.4, 1.1, 1.3])


def rows_of(outcome, state, group=GROUP):
    """The third seed is the best, and every seed is worst for the last group."""
    rng, n = np.random.default_rng(state), len(group)
    noise = NOISE[:, None] * (1 + (group == 2))
    names = tuple("abcd"[: group.max() + 1])
    shared = {
        "attributes": (Attribute("g", names, group, (True,) * len(names)),),
        "seeds": tuple(f"s{seed}" for seed in range(SEEDS)),
        "weight": rng.integers(1, 4, n).astype(float),
        "cluster": np.arange(n) // 2,
        "kind": "score",
        "outcome": outcome,
    }
    if outcome == "continuous":
        label = rng.normal(50, 10, n)
        bias = np.array([-3, 1, -1, 0.1, 2, 4])[:, None]
        return Predictions(label=label, scores=label + bias + 4 * noise * rng.normal(size=(SEEDS, n)), **shared)
    label = rng.integers(0, 2 if outcome == "binary" else 3, n)
    odds = np.exp((label == np.arange(3)[:, None]) + noise[:, None] * rng.normal(size=(SEEDS, 3, n)))
    if outcome == "binary":
        risks = odds[:, 1] / odds[:, :2].sum(axis=1)
        return Predictions(label=label == 1, scores=risks, thresholds=np.linspace(0.4, 0.6, SEEDS), **shared)
    chances = odds / odds.sum(axis=1, keepdims=True)
    return Predictions(label=label, scores=chances.argmax(axis=1), class_scores=chances, classes=tuple("xyz"), **shared)


@cache
def run_of(outcome):
    return replace(rows_of(outcome, 0), validation=rows_of(outcome, 1))


def spread_of_errors(y_true, y_pred, sample_weight):
    return np.cov(y_pred - y_true, aweights=sample_weight, ddof=0) ** 0.5


def forecasts(run, seed):
    return run.scores[seed]


CASES = {
    "rmse": ("continuous", metrics.root_mean_squared_error, forecasts),
    "balanced_accuracy": ("multiclass", metrics.balanced_accuracy_score, forecasts),
    "precision[y]": ("multiclass", partial(metrics.precision_score, labels=[1], average="macro"), forecasts),
    "log_loss": ("multiclass", metrics.log_loss, lambda run, seed: run.class_scores[seed].T),
    "tpr": ("binary", metrics.recall_score, lambda run, seed: run.scores[seed] >= run.thresholds[seed]),
    spread_of_errors: ("continuous", spread_of_errors, forecasts),
}


def task_of(run, metric):
    return measure_task(run, StudySettings(metric=metric, better="lower" if callable(metric) else None))


@pytest.mark.parametrize("metric", CASES)
def test_each_seeds_value_is_scikit_learns_in_groups_and_on_drawn_rows(metric):
    outcome, function, output = CASES[metric]
    task = task_of(run := run_of(outcome), metric)

    def by_hand(rows, seed, chosen):
        return function(rows.label[chosen], output(rows, seed)[chosen], sample_weight=rows.weight[chosen])

    for rows, found in ((run, task.test), (run.validation, task.validation)):
        assert found.overall[1] == pytest.approx(by_hand(rows, 1, GROUP >= 0))
        assert found.groups[2, 4] == pytest.approx(by_hand(rows, 4, GROUP == 2))
    lines, seeds = np.random.default_rng(0).permutation(N)[:240].reshape(2, 2, 60), np.array([5, 2])
    assert values_on(task.sample, task.metric, seeds, lines)[1, 0] == pytest.approx(by_hand(run, 2, lines[1, 0]))
    assert values_on(task.sample, task.metric, seeds, lines[0])[0, 1] == pytest.approx(by_hand(run, 5, lines[0, 1]))


def test_the_error_of_a_contrast_is_the_jackknifes():
    run, coefficients = replace(run_of("continuous"), validation=None), np.random.default_rng(0).normal(size=(3, SEEDS))
    squares, members = (run.scores - run.label) ** 2, np.arange(3)[:, None] == GROUP
    values = []
    for weight in (run.cluster != np.arange(N // 2)[:, None]) * run.weight:
        by_group = np.sqrt(members * weight @ squares.T / (members @ weight)[:, None])
        values.append((coefficients * (by_group - np.sqrt(squares @ weight / weight.sum()))).sum())
    task = task_of(run, "rmse")
    own = {g: influence_on(task.sample, task.metric, rows, coefficients[[g]]) for g, rows in enumerate(task.members)}
    (error,) = _errors(task, task.sample, coefficients, own, np.ones((1, 3), bool))
    assert error == pytest.approx(np.std(values) * np.sqrt(len(values) - 1), rel=0.08)


def test_picking_carries_over_where_seeds_truly_differ_and_seldom_elsewhere():
    rng, sizes = np.random.default_rng(0), (300, 100, 60)
    assert sum(trial(rng, "continuous", "mae", sizes, 0)[0] for _ in range(12)) <= 1
    assert sum(trial(rng, "multiclass", "balanced_accuracy", sizes, 0.5)[0] for _ in range(3)) >= 2


def test_figures_are_in_the_metrics_own_unit():
    result = realgap.study(replace(run_of("multiclass"), validation=None), metric="accuracy")
    (drawn,) = plots.differences(result.publish(1))
    assert drawn.x == "Group's accuracy minus overall (percentage points)"
    assert_allclose(drawn.draw.args[0]["difference"], 100 * result.differences["difference"])
    assert [each.title for each in plots.spread(study_of_errors().publish())][1] == "Worst minus best group, all seeds"


@cache
def study_of_errors(unit=1.0):
    def scaled(rows):
        return rows and replace(
            rows, label=unit * rows.label, scores=unit * rows.scores, validation=scaled(rows.validation)
        )

    return realgap.study(scaled(run_of("continuous")))


def test_the_best_seed_has_the_lowest_error():
    result, run = study_of_errors(), run_of("continuous")
    errors = np.average(abs(run.validation.scores - run.validation.label), 1, run.validation.weight)
    assert (result.settings["metric"], [*result.metrics]) == ("mae", ["mae"])
    assert_allclose(result.by_seed["validation_value"], errors)
    assert result.settings["epsilon"] == pytest.approx(0.02 * errors.min(), rel=0.05)
    assert result.by_seed.filter("near_best")["seed"].to_list() == ["s2"]
    assert one(result.picks, scope="g", criterion="overall_value")["seed"] == "s2"
    assert result.gap_tests.is_empty()
    assert result.by_group["n_positive"].count() == 0
    assert "auc" not in (result.to_json() + str(result)).lower()
    assert not {"no-threshold", "few-cases"} & set(codes(result))


def test_the_unit_changes_nothing_but_the_figures():
    plain, tiny = study_of_errors(), study_of_errors(1e-13)
    assert tiny.by_seed["near_best"].equals(plain.by_seed["near_best"])
    assert tiny.picks["seed"].equals(plain.picks["seed"])
    assert_allclose(tiny.fits["correlation"], plain.fits["correlation"], rtol=1e-6)
    assert_allclose(tiny.tasks["size_slope"], plain.tasks["size_slope"], rtol=1e-6)


def test_the_best_mean_error_is_the_nearest_to_zero():
    task = task_of(run_of("continuous"), "mean_error")
    assert np.flatnonzero(task.within(0)).tolist() == [3]


def test_a_seed_that_flags_nobody_has_no_ppv_and_spoils_no_other():
    run = run_of("binary")
    thresholds = np.append(2, run.thresholds[1:])
    run = replace(run, thresholds=thresholds, validation=replace(run.validation, thresholds=thresholds))
    result = realgap.study(run, metric="ppv", resamples=100)
    assert result.ranges.filter(scope="g")["range"].is_null().to_list() == [True] + [False] * 5
    assert one(result.picks, scope="g", criterion="overall_value")["seed"] == "s2"
    assert "undefined-values" in codes(result)
    assert set(result.metrics) == {"ppv", *result.gap_tests["metric"]}


def test_a_page_holds_no_rate_of_a_few_cases_and_no_spacing():
    group = np.where(np.arange(N) < 12, 3, GROUP).astype(np.int32)
    run = replace(rows_of("multiclass", 0, group), validation=rows_of("multiclass", 1, group), weight=None)
    result = realgap.study(run, metric="recall[x]")
    assert result.by_group["compared"].to_list() == [True, True, True, False]
    assert "leaves out 1 group with too few cases" in " ".join(str(result).split())
    published = result.publish()
    for name, column in (("differences", "value"), ("differences", "validation_difference"), ("by_group", "sd")):
        assert getattr(result, name).filter(group="d")[column].count() > 0
        assert published[name].filter(group="d")[column].count() == 0
    exact, shown = (
        each.filter(group="a")["value"].to_numpy() for each in (result.differences, published["differences"])
    )
    step = np.diff(np.unique(shown)).min()
    assert abs(shown - exact).max() <= step / 2 + 1e-9
    assert step >= 1 / ((group == 0) & (run.label == 0)).sum()
    assert result.publish(1)["differences"]["value"].equals(result.differences["value"])


@pytest.mark.parametrize(
    ("outcome", "options", "message"),
    [
        ("binary", {"metric": "selection_rate"}, "which way is good.*better="),
        ("continuous", {"metric": spread_of_errors}, "which way is good"),
        ("continuous", {"better": "higher"}, '"mae" has one'),
        ("continuous", {"metric": "auc"}, 'metric="auc" does not apply'),
        ("continuous", {"metric": ["mae", "rmse"]}, "one metric"),
        ("multiclass", {"metric": "recall"}, r'Choose from: "recall\[x\]"'),
        ("multiclass", {"epsilon": 2}, "epsilon="),
        ("binary", {"metric": "net_benefit"}, "one threshold for all seeds"),
    ],
)
def test_a_metric_that_cannot_be_studied_is_refused(outcome, options, message):
    with pytest.raises(RealgapError, match=message):
        realgap.study(run_of(outcome), **options)
