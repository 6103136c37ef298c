"""Runs on the same cases, one below the other, are never counted as so many more cases."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import realgap
from benchmarks.cluster_simulate import COLUMNS, outcome, runs, shuffled
from realgap import RealgapError
from realgap.data.load.cohort import load_cohort
from realgap.data.load.predictions import load_predictions
from tests.helpers import codes


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def load(table, **options):
    return load_predictions(table, **(COLUMNS | options))


def with_ids(table):
    return table.with_columns(ref=pl.int_range(pl.len()).over("k"))


LAYOUTS = {
    "one below the other": lambda table, rng: table,
    "interleaved": lambda table, rng: with_ids(table).sort("ref", "k").drop("ref"),
    "each sorted by group and label": lambda table, rng: table.sort("k", "g", "y", maintain_order=True),
    "each sorted by score": lambda table, rng: table.sort("k", "s"),
    "shuffled within runs": lambda table, rng: shuffled(table, rng).sort("k", maintain_order=True),
    "the last is cut short": lambda table, rng: table.head(-7),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("n_runs", [2, 5])
def test_stacked_runs_with_no_id_are_refused(rng, layout, n_runs):
    table = LAYOUTS[layout](runs(rng, 401, n_runs, noise=0.1), rng)
    arrays = {"label": table["y"].to_numpy(), "groups": table["g"].to_numpy(), "score": table["s"].to_numpy()}
    for data, options in ((table, {}), (table.drop("k"), {}), (None, arrays)):
        with pytest.raises(RealgapError, match=f"come ({n_runs} times|once for each of the {n_runs} values)"):
            load(data, **options)
    assert len(load(table, cluster="none").label) == len(table)


def test_runs_that_are_shuffled_together(rng):
    table = shuffled(runs(rng, 241, 10), rng)
    with pytest.raises(RealgapError, match='add a column of ids, and pass seed="k"'):
        load(table)
    assert outcome(table.drop("k")) == "refused"


def test_runs_that_each_lack_other_cases(rng):
    table = runs(rng, 500, 5)
    assert outcome(table.filter(rng.random(len(table)) > 0.01)) == "refused"


@pytest.mark.parametrize(("name", "n_runs"), [("seed", 10), ("run", 2), ("model", 3), ("k", 10)])
@pytest.mark.parametrize("lacking", [1, 15])
def test_runs_in_no_order_that_lack_a_few_cases(rng, name, n_runs, lacking):
    table = shuffled(runs(rng, 500, n_runs, noise=0.1), rng).rename({"k": name})[lacking:]
    assert outcome(table) == outcome(table.sort(name, "s")) == "refused"


def test_runs_of_different_cases_pass(rng):
    tables = (runs(rng, 1999, 1).with_columns(run=pl.int_range(1999) % 5) for _ in range(20))
    assert set(map(outcome, tables)) == {None}


@pytest.mark.parametrize("name", ["seed", "k"])
def test_compare_has_no_seed_to_advise(rng, name):
    table = runs(rng, 300, 4).rename({"k": name}).with_columns(new=pl.col("s") + 1)
    with pytest.raises(RealgapError, match="ive each seed's scores a column") as refusal:
        realgap.compare(table, label="y", groups="g", baseline="s", candidate="new")
    assert "seed=" not in str(refusal.value)


def test_a_column_that_describes_stacked_cases_is_not_their_id(rng):
    assert outcome(runs(rng, 300, 4).with_columns(age=np.tile(rng.integers(20, 80, 300), 4))) == "refused"


def test_the_index_that_pandas_saves_is_the_id_of_concatenated_runs(rng, tmp_path):
    pd.concat([run.to_pandas() for run in runs(rng, 300, 4).partition_by("k")]).to_csv(tmp_path / "t.csv")
    assert load(tmp_path / "t.csv").cluster.tolist() == 4 * load(tmp_path / "t.csv").cluster[:300].tolist()


def test_a_file_pasted_twice(rng):
    table = pl.concat([runs(rng, 100, 1).drop("k")] * 2)
    with pytest.raises(RealgapError, match="keep one copy"):
        load(table)
    assert outcome(shuffled(table, rng)) == "refused"
    with pytest.raises(RealgapError, match="Keep one line for each case"):
        load_cohort(table, label="y", groups="g")


@pytest.mark.parametrize("layout", list(LAYOUTS)[:3])
def test_the_advice_gives_the_audit_of_a_column_per_seed(rng, layout):
    table = LAYOUTS[layout](runs(rng, 300, 4), rng)
    with pytest.raises(RealgapError, match=r'seeds of one recipe, pass seed="k"\. If they are different models, audit'):
        load(table)
    wide = with_ids(table).pivot("k", index=["ref", "g", "y"], values="s")
    expected = realgap.audit(wide, label="y", groups="g", score=list("0123"), threshold=0.5)
    assert realgap.audit(table, **COLUMNS, seed="k", threshold=0.5).gaps.equals(expected.gaps)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (LAYOUTS["shuffled within runs"], "in different orders"),
        (LAYOUTS["the last is cut short"], "differ in size"),
        (lambda table, rng: shuffled(table, rng).sort("k", "g", "y", maintain_order=True), "sorted by label and group"),
    ],
)
def test_seeds_in_no_known_order_need_a_row_id(rng, change, cause):
    with pytest.raises(RealgapError, match=f"needs row_id=.*{cause}"):
        load(change(runs(rng, 300, 3), rng), seed="k")


def test_runs_are_no_clusters(rng):
    with pytest.raises(RealgapError, match="marks runs and not clusters"):
        load(runs(rng, 300, 4), cluster="k")


@pytest.mark.parametrize("n", [300, 20_000])
def test_runs_with_an_id_are_clustered_and_said_to_be_pooled(rng, n):
    table = with_ids(runs(rng, n, 4)).with_columns(line=pl.int_range(pl.len()))
    forms = {"repeated-blocks": table.drop("k"), "pooled-runs": shuffled(table.rename({"k": "model"}), rng)}
    for code, each in forms.items():
        loaded = load(each)
        assert (codes(loaded), set(np.bincount(loaded.cluster))) == (["found-clusters", code], {4})
    with pytest.raises(RealgapError, match='Add seed="seed"'):
        load(table.rename({"k": "seed"}))


def from_counts(counts, rng, score=None):
    cell = np.arange(len(counts)).repeat(counts)
    return {"g": cell // 2, "y": cell % 2, "s": rng.random(len(cell)) if score is None else score[cell]}


def in_folds(counts, rng):
    table = pl.DataFrame(from_counts(counts, rng))
    return shuffled(table.with_columns(k=pl.int_range(pl.len()) % 5), rng).sort("k", maintain_order=True)


i = np.arange(4200)
CONSTRUCTED = {
    "expanded counts": lambda rng: from_counts([410, 90, 230, 70, 130, 50], rng, np.array([0, 1, 1, 0, 0, 1])),
    "round counts": lambda rng: shuffled(pl.DataFrame(from_counts([870, 130, 440, 60, 170, 30], rng)), rng),
    "stratified folds, but for a row": lambda rng: in_folds([405, 95, 210, 291], rng),
    "a short list, repeated": lambda rng: {"y": [0, 0, 1, 1] * 30, "g": [0, 1] * 60, "s": [0.1, 0.4, 0.3, 0.8] * 30},
    "remainders": lambda rng: {"y": i % 7 < 2, "g": i % 3, "s": i * 37 % 100 / 100, "k": i % 5},
    "long periods": lambda rng: {"y": (i % 7 == 0) | (i % 5 == 0), "g": i % 100, "s": rng.random(len(i))},
    "a grid of scores": lambda rng: {"y": i % 2, "g": i // 2100, "s": np.tile(np.linspace(0, 1, 70), 60)},
    "eight rows tiled": lambda rng: pl.concat([runs(rng, 8, 1)] * 6),
    "a balanced design": lambda rng: in_folds([200] * 6, rng),
    "stratified folds": lambda rng: in_folds([400, 100, 250, 50], rng),
    "folds by name": lambda rng: shuffled(in_folds([405, 95, 210, 290], rng).rename({"k": "fold"}), rng),
}


@pytest.mark.parametrize("case", CONSTRUCTED)
def test_constructed_tables_are_not_refused(case):
    assert {outcome(CONSTRUCTED[case](np.random.default_rng(state))) for state in range(5)} == {None}


@pytest.mark.parametrize("sizes", [[12000, 8000, 4000, 40], [1200, 860, 440, 80, 20]])
def test_round_groups_with_no_label_are_no_runs(rng, sizes):
    assert outcome({"g": np.arange(len(sizes)).repeat(sizes), "s": rng.random(sum(sizes))}, label=None) is None
