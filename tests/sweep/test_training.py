"""Models, features, splits and seeds."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import ExtraTreeClassifier

import realgap
from realgap import RealgapError
from realgap.data.load.cohort import load_cohort
from realgap.runs.read import load_run
from realgap.stats.thresholds import best_f1
from realgap.training.settings import seed_pairs
from realgap.training.split import Shares
from tests.helpers import codes
from tests.sweep import recipes
from tests.sweep.recipes import scores, stays, sweep


def with_split(table):
    number = pl.col("patient_id").str.slice(1).cast(int) % 5
    return table.with_columns(part=number.replace_strict({0: "Test", 1: "val"}, default="train"))


@pytest.mark.parametrize("model", ["logistic", "mlp", "forest", "boosting", "svc"])
def test_built_in_models_learn_from_text_and_blanks(tmp_path, model):
    run = sweep(tmp_path, model, 2)
    assert realgap.audit(run).overall["estimate"][0] > 0.8
    assert ("seeds-changed-nothing" in codes(run)) == (model in ("logistic", "svc"))


def test_resampling_makes_a_convex_model_vary(tmp_path):
    run = sweep(tmp_path, "logistic", resample_train=True)
    assert "seeds-changed-nothing" not in codes(run)
    assert realgap.audit(run).settings["n_seeds"] == 3


def pipeline(numbers, words):
    prepare = make_column_transformer((SimpleImputer(), numbers), (OneHotEncoder(), words))
    return make_pipeline(prepare, BaggingClassifier(ExtraTreeClassifier(), 3, n_jobs=-1))


@pytest.mark.parametrize(
    ("model", "pandas"),
    [
        (pipeline(["age"], ["ward"]), False),
        (pipeline(make_column_selector(dtype_include="number"), ["ward"]), True),
        (GridSearchCV(SGDClassifier(), {"alpha": [0.1, 1]}, cv=KFold(2, shuffle=True)), False),
        (RandomForestClassifier(3, random_state=0), True),
        (recipes.trees, False),
        (recipes.noisy, False),
        ("tests.sweep.recipes:trees", False),
        (lambda: RandomForestClassifier(3), False),
    ],
)
def test_any_model_varies_by_seed_and_by_nothing_else(tmp_path, model, pandas):
    table = stays().to_pandas() if pandas else stays()
    first, again = (scores(sweep(tmp_path / name, model, table=table)) for name in "ab")
    assert np.array_equal(first, again)
    assert len(np.unique(first, axis=0)) == 3


def test_a_seed_is_the_model_that_a_user_would_train_by_hand(tmp_path):
    table = with_split(stays().drop_nulls())
    run = sweep(tmp_path, RandomForestClassifier(5), 1, table, features=["age", "source_id"], split="part")
    train, test = (table.filter(part=part) for part in ("train", "Test"))
    train = train[np.random.default_rng(7336).permutation(len(train))]
    model = RandomForestClassifier(5, random_state=235).fit(train["age", "source_id"], train["died"])
    assert np.array_equal(scores(run)[0], model.predict_proba(test["age", "source_id"])[:, 1])


def test_test_rows_choose_nothing(tmp_path):
    table, in_test = with_split(stays()), pl.col("part") == "Test"
    changed = table.with_columns(
        died=pl.when(in_test).then(1 - pl.col("died")).otherwise("died"),
        age=pl.when(in_test).then(1e4).otherwise("age"),
        ward=pl.when(in_test).then(pl.lit("aaa")).otherwise("ward"),
    )
    a, b = (load_run(sweep(tmp_path / name, "mlp", 1, t, split="part")) for name, t in (("a", table), ("b", changed)))
    assert np.array_equal(a.validation.scores, b.validation.scores)
    assert a.thresholds == b.thresholds
    precision, recall, _ = precision_recall_curve(a.validation.label, a.validation.scores[0])
    best = (2 * precision * recall / (precision + recall)).max()
    assert f1_score(a.validation.label, a.validation.scores[0] >= a.thresholds[0]) == pytest.approx(best)


def test_best_f1_by_hand():
    risk, label = np.array([4.0, 3, 3, 2, 1]), np.array([1, 0, 0, 1, 0], bool)
    assert best_f1(risk, label) == 4  # 2/3, as at 2: the higher wins
    assert best_f1(risk, label, np.array([1.0, 1, 1, 5, 1])) == 2


def test_which_columns_are_features(tmp_path):
    table = with_split(stays()).with_columns(
        w=1.0, note=pl.format("seen {}", "stay_id"), line=pl.int_range(pl.len()), nothing=None
    )

    def features(name, **options):
        settings = sweep(tmp_path / name, "logistic", 1, table, weight="w", split="part", **options).settings
        return settings["features"], settings["categorical"]

    assert features("a") == (["age", "ward", "source_id"], ["ward"])
    assert features("b", categorical="*_id", drop="AGE") == (["ward", "source_id"], ["ward", "source_id"])
    assert features("c", group_features=True)[0] == ["sex", "age", "ward", "source_id"]
    assert features("d", features=["sex", "line"])[0] == ["sex", "line"]
    assert "died" not in features("e", label=table["died"])[0]
    with pytest.raises(RealgapError, match="is the label"):
        features("f", features=["Died"])


def test_a_label_given_as_an_array_is_not_learnt_from_its_column(tmp_path):
    table = stays()
    assert "died" not in sweep(tmp_path, "logistic", 1, table, label=table["died"].to_numpy()).settings["features"]


@given(st.integers(0, 1000), st.booleans())
def test_the_split_is_stratified_and_keeps_clusters_whole(state, clustered):
    table = stays(state=state)
    rows = load_cohort(table, label="died", groups="sex", cluster="patient_id" if clustered else False).rows
    table = table.with_columns(part=Shares(split_seed=state).divide(rows))
    if clustered:
        assert table.group_by("patient_id").agg(pl.col("part").n_unique())["part"].max() == 1
        table = table.group_by("patient_id", "sex", "part").agg(pl.col("died").max())
    off = table.group_by("sex", "died").agg(off=(pl.col("part") == 2).sum() - 0.2 * pl.len())["off"]
    assert off.abs().max() <= 3


def test_a_split_without_validation_rows_lends_them_from_training(tmp_path):
    table = with_split(stays()).with_columns(pl.col("part").replace("val", "train"))
    rows = sweep(tmp_path, "logistic", 1, table, split="part").settings["rows"]
    assert rows["test"] == len(table.filter(part="Test"))
    assert rows["validation"] == pytest.approx(rows["train"] / 4, rel=0.2)


def test_a_given_threshold_needs_no_validation_rows(tmp_path):
    run = sweep(tmp_path, "boosting", threshold=0.3, validation_share=0)
    assert run.seeds["threshold"].to_list() == [0.3] * 3
    assert run.settings["rows"]["validation"] == 0


def test_pairs_are_the_papers_and_never_repeat():
    assert seed_pairs(3) == [(7336, 235), (2575, 5192), (6637, 905)]
    pairs = np.array(seed_pairs(1000))
    assert len(set(pairs[:, 0])) == len(set(pairs[:, 1])) == 1000
    assert len(set(seed_pairs(4, crossed=True))) == 16
    assert seed_pairs(4, crossed=True)[:9] == seed_pairs(3, crossed=True)


def test_the_audit_of_a_grid_uses_its_diagonal(tmp_path):
    grid = realgap.audit(sweep(tmp_path / "grid", recipes.noisy, crossed=True))
    assert grid.gaps.equals(realgap.audit(sweep(tmp_path / "line", recipes.noisy)).gaps)
    assert "crossed-seeds" in codes(grid)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "forrest"}, 'Did you mean "forest"'),
        ({"model": "no_such_module:make"}, "No module named"),
        ({"model": lambda seed: None}, "The model must be"),
        ({"model": lambda a, b: None}, "must return an estimator"),
        ({"model": lambda a, b, data: ([1], [2])}, "scores of shape"),
        ({"model": lambda a, b, data: [np.full(len(p), np.nan) for p in (data.validation, data.test)]}, "NaN"),
        ({"seeds": 0}, "whole number"),
        ({"split": "ward"}, "must say train, validation or test"),
        ({"split": ["train", "test"] * 300}, "divides"),
        ({"drop": "*"}, "No column is left"),
        ({"table": stays().with_columns(died=0)}, "needs both"),
        ({"table": stays().with_columns(age=np.inf)}, "infinite"),
        ({"test_share": 0.9}, "no rows to train on"),
    ],
)
def test_bad_sweeps_name_the_cause(tmp_path, options, message):
    with pytest.raises(RealgapError, match=message):
        sweep(tmp_path, **options)


def test_a_factorys_settings_are_not_taken_for_seeds(tmp_path):
    def make(trees=3, depth=2):
        assert (trees, depth) == (3, 2)
        return RandomForestClassifier(trees, max_depth=depth)

    assert codes(sweep(tmp_path / "a", make)) == []
    assert (
        codes(sweep(tmp_path / "b", lambda shuffle_seed, init_seed, data=None: recipes.noisy(0, init_seed, data))) == []
    )


def test_a_training_cannot_change_the_next_ones_data(tmp_path):
    def in_place(shuffle_seed, init_seed, data):
        data.test.matrix[:, 0] += 1
        return data.validation.matrix[:, 0], data.test.matrix[:, 0]

    assert len(np.unique(scores(sweep(tmp_path, in_place)), axis=0)) == 1


def test_a_patchy_copy_of_the_label_is_no_feature_and_stray_words_are_named(tmp_path):
    early = pl.int_range(pl.len()) < 4
    table = stays().with_columns(outcome=pl.when(~early).then("died"))
    assert "outcome" not in sweep(tmp_path / "a", "logistic", 1, table).settings["features"]
    table = table.with_columns(dose=pl.when(early).then(pl.lit("pending")).otherwise((pl.col("stay_id") / 7).cast(str)))
    run = sweep(tmp_path / "b", "logistic", 1, table)
    assert ("dose" in run.settings["features"], codes(run)) == (True, ["stray-words"])


def test_a_pipeline_is_not_given_a_row_of_totals(tmp_path):
    table = stays().drop_nulls().select("patient_id", "died", "sex", "age", "ward").to_pandas()
    totals = pd.DataFrame({"sex": ["Total"], "died": [table["died"].sum()], "age": [table["age"].sum()]})
    with_totals, model = pd.concat([totals, table], ignore_index=True), pipeline(["age"], ["ward"])
    plain, other = (scores(sweep(tmp_path / name, model, 1, each)) for name, each in (("a", table), ("b", with_totals)))
    assert np.array_equal(plain, other)
