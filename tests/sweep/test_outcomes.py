"""Sweeps of several classes and of a number, on simulated rows. They train in this process, to be quick."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score, mean_absolute_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import realgap
from realgap import RealgapError
from realgap.data.load.cohort import load_cohort
from realgap.data.load.features import Choice, load_features
from realgap.runs.read import load_run
from realgap.training.split import Shares
from tests.helpers import codes

N = 300
RNG = np.random.default_rng(0)
X = RNG.normal(size=N)
DAYS = 5 + 2 * X + RNG.normal(0, 0.5, N)
GRADE = np.array(["a", "b", "c"])[np.digitize(DAYS, [4, 6])]
PART = np.tile(["train", "train", "train", "validation", "test"], N // 5)
BASE = {"x": X, "sex": RNG.choice(["F", "M"], N), "part": PART}
TRAIN, TEST = PART == "train", PART == "test"


def sweep(out, label, model, seeds=1, **options):
    options = {"groups": "sex", "split": "part", "cluster": False, "debug": True, "progress": False} | options
    return realgap.sweep(BASE | {"y": label}, label="y", model=model, seeds=seeds, out=out, **options)


@pytest.mark.parametrize("model", ["logistic", "mlp", "boosting", "svc"])
def test_a_built_in_classifier_keeps_the_columns_of_a_class_that_it_never_saw(model, tmp_path):
    label = np.where(~TRAIN & (np.arange(N) < 20), "b2", GRADE)
    run = load_run(sweep(tmp_path, label, model))
    assert (run.outcome, run.classes, run.thresholds) == ("multiclass", ("a", "b", "b2", "c"), None)
    assert np.array(run.classes)[run.label].tolist() == label[TEST].tolist()
    for predicted in (run.scores[0], run.class_scores[0].argmax(axis=0)):
        assert np.mean(np.array(run.classes)[predicted] == GRADE[TEST]) > 0.7
        assert 2 not in predicted
    assert "untrained-classes" in codes(run)


@pytest.mark.parametrize(("model", "unit"), [("linear", 1), ("mlp", 1e6), ("boosting", 1e-6)])
def test_a_built_in_regressor_learns_in_any_unit(model, unit, tmp_path):
    result = sweep(tmp_path, (DAYS + 100) * unit, model, outcome="continuous")
    run = load_run(result)
    assert (run.outcome, run.label.tolist()) == ("continuous", ((DAYS + 100) * unit)[TEST].tolist())
    assert mean_absolute_error(run.label, run.scores[0]) < 0.7 * unit  # the mean alone is off by 1.7
    validation = mean_absolute_error(run.validation.label, run.validation.scores[0])
    assert result.seeds["validation_mae"][0] == pytest.approx(validation)
    assert "Validation mean absolute error" in str(result)


def test_an_estimator_gives_what_it_gives_by_hand_and_the_runs_can_be_judged(tmp_path):
    label = np.where(TRAIN & (GRADE == "a"), "b", GRADE)
    model = make_pipeline(StandardScaler(), LogisticRegression())
    run = load_run(sweep(tmp_path / "a", label, model))
    chances = model.fit(X[TRAIN, None], label[TRAIN]).predict_proba(X[TEST, None])
    assert run.class_scores[0] == pytest.approx(np.vstack([np.zeros(TEST.sum()), chances.T]), abs=1e-6)

    trees = sweep(tmp_path / "b", label, ExtraTreesClassifier(3), seeds=2, crossed=True)
    loaded = load_run(trees)
    by_hand = [balanced_accuracy_score(loaded.validation.label, each) for each in loaded.validation.scores]
    assert trees.seeds["validation_balanced_accuracy"].to_list() == pytest.approx(by_hand)
    assert realgap.audit(trees).settings["classes"] == ["a", "b", "c"]
    assert "balanced_accuracy" in realgap.compare(tmp_path / "a", trees).changes["metric"]


def test_scores_for_pairs_of_classes_are_not_taken_for_the_classes(tmp_path):
    model = SVC(decision_function_shape="ovo")
    run = load_run(sweep(tmp_path, GRADE, model))
    assert (run.kind, run.class_scores) == ("decision", None)
    predicted = model.fit(X[TRAIN, None], GRADE[TRAIN]).predict(X[TEST, None])
    assert np.array(run.classes)[run.scores[0]].tolist() == predicted.tolist()


def test_a_function_returns_scores_or_classes_and_a_seed_that_returns_neither_fails(tmp_path):
    def train(shuffle_seed, init_seed, data):
        assert (data.outcome, data.classes) == ("multiclass", ("a", "b", "c"))
        logits = [part.matrix[:, :1] * [-1, 0, 1] + [0, 0.5, 0] for part in (data.validation, data.test)]
        return {235: logits, 5192: [each.argmax(axis=1) for each in logits], 905: [each[:, 0] for each in logits]}[
            init_seed
        ]

    run = load_run(sweep(tmp_path, GRADE, train, seeds=3, debug=False, jobs=1))
    assert (len(run.seeds), run.class_scores) == (2, None)
    assert run.scores[0].tolist() == run.scores[1].tolist()
    assert "class's index from 0 to 2" in next(note.message for note in run.notes if note.code == "seeds-crashed")


@pytest.mark.parametrize(
    ("model", "outcome"),
    [(LinearRegression(), "continuous"), (RidgeClassifier(), "multiclass"), ("linear", "continuous")],
)
def test_the_model_settles_a_few_whole_numbers(model, outcome, tmp_path):
    assert sweep(tmp_path, DAYS.round().clip(2, 8), model).settings["outcome"] == outcome


def test_a_regressor_of_a_yes_or_no_still_gives_scores_and_a_threshold(tmp_path):
    assert sweep(tmp_path, 1 * (DAYS > 5), LinearRegression()).seeds["threshold"].count() == 1


@pytest.mark.parametrize(
    ("label", "model", "options", "message"),
    [
        (DAYS.round().clip(2, 8), "forest", {}, 'outcome="continuous".*outcome="multiclass"'),
        (DAYS, "logistic", {}, "is a classifier"),
        (DAYS, "logistic", {"outcome": "continuous"}, "is a classifier"),
        (GRADE, LinearRegression(), {}, "is a regressor"),
        (GRADE, lambda shuffle_seed, init_seed: LinearRegression(), {}, "is a regressor"),
        (DAYS > 5, "linear", {}, "forecasts a number"),
        (GRADE, "forest", {"threshold": 0.5}, "is for a yes or no"),
        (DAYS, "forest", {"outcome": "continuous", "positive": 1}, "is for a yes or no"),
        (DAYS, "forest", {"outcome": "value"}, "outcome="),
        (np.where(TEST, 1.5, DAYS), "forest", {}, "test part has 60 rows, and needs two with different labels"),
    ],
)
def test_what_does_not_apply_is_refused(label, model, options, message, tmp_path):
    with pytest.raises(RealgapError, match=message):
        sweep(tmp_path, label, model, **options)


def test_a_run_is_not_resumed_as_another_outcome_or_with_other_classes(tmp_path):
    def zeros(shuffle_seed, init_seed, data):
        return np.zeros(len(data.validation)), np.zeros(len(data.test))

    whole = DAYS.round().clip(3, 7)
    sweep(tmp_path, whole, zeros, outcome="multiclass")
    with pytest.raises(RealgapError, match=r"another outcome \(multiclass, and not continuous\)"):
        sweep(tmp_path, whole, zeros, 2, outcome="continuous")
    with pytest.raises(RealgapError, match="other classes"):
        sweep(tmp_path, whole - 1, zeros, 2, outcome="multiclass")
    assert len(sweep(tmp_path, whole, zeros, 2, outcome="multiclass").seeds) == 2


@pytest.mark.parametrize("label", [GRADE, DAYS])
def test_only_a_threshold_needs_validation_rows(label, tmp_path):
    result = sweep(tmp_path, label, "logistic" if label is GRADE else "linear", split=None, validation_share=0)
    assert load_run(result).validation is None


@pytest.mark.parametrize("state", range(3))
def test_the_split_is_stratified_by_class_and_by_size(state):
    rng = np.random.default_rng(state)
    grade, cost = rng.permutation(np.repeat(["a", "b", "c"], [900, 80, 20])), rng.lognormal(size=1000)
    for label, strata in ((grade, grade), (cost, cost.argsort().argsort() // 200)):
        rows = load_cohort({"y": label, "g": ["x", "y"] * 500}, label="y", groups="g", cluster=False).rows
        tested = Shares(split_seed=state).divide(rows) == 2
        assert all(abs(tested[strata == each].sum() - 0.2 * (strata == each).sum()) <= 2 for each in set(strata))


def left_out(label, **columns):
    table = pl.DataFrame({"y": label, "sex": BASE["sex"], "x": X} | columns, nan_to_null=True)
    found = load_features(load_cohort(table, label="y", groups="sex", cluster=False), Choice()).left_out
    return {name: why for name, why in found.items() if name not in ("y", "sex")}


def test_columns_that_follow_from_the_class_are_no_features():
    code, rare = np.unique(GRADE, return_inverse=True)[1], (GRADE == "a") & (X < -1.5)
    assert left_out(GRADE, code=7 - code, is_c=GRADE == "c", seen=np.where(GRADE == "b", np.nan, X), rare=rare) == {
        "code": "a copy of the label",
        "is_c": "follows from the label",
        "seen": "blank for some labels only",
    }


def test_columns_that_follow_from_the_number_are_no_features():
    cost = (DAYS - 4).clip(0)
    made = {"spare": 100 - np.log1p(cost), "large": cost > 2, "band": GRADE, "paid": np.where(cost > 0, X, np.nan)}
    assert left_out(cost, **made, rare=X < -2) == {
        "spare": "a copy of the label",
        "large": "follows from the label",
        "band": "follows from the label",
        "paid": "blank for some labels only",
    }
    assert left_out(np.floor(10 * DAYS) / 10, hours=24 * DAYS) == {"hours": "follows from the label"}


def test_text_is_for_a_yes_or_no(tmp_path):
    with pytest.raises(RealgapError, match="not 0/1, true/false or yes/no") as raised:
        realgap.text(BASE | {"y": GRADE}, embeddings=X[:, None], label="y", groups="sex", seeds=1, out=tmp_path)
    assert "outcome=" not in str(raised.value)
