"""The heads that train together are the heads that a plain loop trains alone."""

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import realgap
from benchmarks.text_loop import train_head
from realgap.runs.read import load_remarks, load_run
from realgap.training.settings import seed_pairs
from realgap.training.text import aggregate, heads, work_units
from realgap.training.text.recipe import Recipe
from tests.helpers import codes

N, PARTS = 240, np.array(["train", "train", "validation", "test"])


def world(ragged=True):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(N, 4, 12)).astype(np.float32) + 0.5
    counts = rng.integers(1, 5, N) if ragged else np.full(N, 4)
    vectors[::7, 1] = vectors[::7, 0]  # equal chunks tie for the maximum
    vectors *= (np.arange(4) < counts[:, None])[..., None]
    labels = {f"y{task}": vectors[:, 0, task] + rng.normal(size=N) > 0.5 for task in range(9)}
    return pl.DataFrame({**labels, "group": np.arange(N) // 4 % 2, "part": PARTS[np.arange(N) % 4]}), vectors


def train(out, label="y0", seeds=3, ragged=True, **settings):
    table, vectors = world(ragged)
    columns = {"label": label, "groups": "group", "split": "part"}
    return realgap.text(table, embeddings=vectors, seeds=seeds, out=out, progress=False, **columns, **settings)


@pytest.mark.parametrize("ragged", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"batch_size": 32},
        {"batch_size": 7, "fixed_n": True, "epochs": 6},
        {"preset": "paper"},
        {"learning_rate": 0.1, "patience": 3, "epochs": 100},
        {"learning_rate": 0.05, "patience": 2, "batch_size": 16},
    ],
    ids=str,
)
def test_heads_match_a_plain_loop(tmp_path, settings, ragged):
    settings = {"epochs": 25} | settings
    runs = train(tmp_path, [f"y{task}" for task in range(9)], ragged=ragged, **settings)
    (table, vectors), recipe = world(ragged), Recipe.with_preset(chunks=4, **settings)
    present, part = vectors.any(axis=2), table["part"].to_numpy()
    if recipe.pooling == "mean":
        seen = vectors[part == "train"][present[part == "train"]]
        vectors = (vectors - seen.mean(axis=0)) / seen.std(axis=0)
    stopped = []
    for task in ("y0", "y8"):
        columns = vectors, present, table[task].to_numpy()
        plain = [[torch.tensor(each[part == name]).double() for each in columns] for name in PARTS[1:]]
        run = load_run(runs[task])
        for seed, pair in enumerate(seed_pairs(3)):
            validation, test, epochs = train_head(*plain, pair, recipe)
            np.testing.assert_allclose(run.scores[seed], test, atol=1e-4)
            np.testing.assert_allclose(run.validation.scores[seed], validation, atol=1e-4)
            assert load_remarks(tmp_path / task, pair)["epochs"] == epochs
            stopped.append(epochs)
    assert "patience" not in settings or len(set(stopped)) > 1


@pytest.mark.parametrize("batch_size", [None, 16])
def test_a_head_does_not_depend_on_its_neighbours(tmp_path, monkeypatch, batch_size):
    settings = {"batch_size": batch_size, "patience": 3, "learning_rate": 0.05}
    alone = load_run(train(tmp_path / "alone", "y2", 2, **settings))
    monkeypatch.setattr(work_units, "MOST_HEADS", 16)
    monkeypatch.setattr(heads, "BLOCK", 40)
    among = load_run(train(tmp_path / "among", ["y0", "y1", "y2"], 12, **settings)["y2"])
    np.testing.assert_allclose(among.scores[:2], alone.scores, atol=1e-5)


def test_processes_and_dask_give_the_same_scores(tmp_path, monkeypatch):
    from distributed import Client

    settings = {"batch_size": 16, "epochs": 4}
    here = load_run(train(tmp_path / "here", jobs=1, **settings)).scores
    monkeypatch.setattr(work_units, "FEWEST_STEPS", 0)
    np.testing.assert_allclose(load_run(train(tmp_path / "cores", jobs=2, **settings)).scores, here, atol=1e-5)
    with Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as client:
        there = load_run(train(tmp_path / "dask", scheduler=client, **settings)).scores
    np.testing.assert_allclose(there, here, atol=1e-5)


def test_the_shuffle_seed_needs_mini_batches(tmp_path):
    with pytest.raises(realgap.RealgapError, match="crossed=True needs batch_size="):
        train(tmp_path, crossed=True)
    run = load_run(train(tmp_path, seeds=2, crossed=True, batch_size=16, epochs=3))
    first, second = run.scores[run.pairs[:, 1] == run.pairs[0, 1]]
    assert abs(first - second).max() > 1e-3


def test_bfloat16_is_close_and_recorded(tmp_path):
    full, half = (train(tmp_path / each, precision=each, epochs=20) for each in ("float32", "bfloat16"))
    assert half[0].settings["precision"] == "bfloat16"
    assert 0 < abs(load_run(full).scores - load_run(half).scores).max() < 0.02
    assert "epoch-limit" in codes(half[0])


def test_the_aggregate_by_hand():
    logits = torch.logit(torch.tensor([[0.9], [0.3], [0.6]]))
    p = aggregate.log_likelihood(logits, 1.0, aggregate.Slots(1 / 2)).exp()
    assert p.item() == pytest.approx((0.9 + 0.6 * 3 / 2) / (1 + 3 / 2))


def test_a_head_that_is_wildly_wrong_still_learns():
    logits, sign, slots = torch.tensor([[-5000.0], [-9000.0]]), torch.ones(1, 1), aggregate.Slots(1 / 2)
    assert aggregate.log_likelihood(logits.clone(), sign, slots).item() == pytest.approx(-5000 + np.log(0.75))
    assert aggregate.gradient(logits, sign, slots).ravel().tolist() == pytest.approx([-1, 0])


@given(st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=6), st.sampled_from([-1.0, 1.0]))
def test_the_two_labels_probabilities_add_up_and_gradients_are_finite(values, sign):
    logits, slots = torch.tensor(values)[:, None], aggregate.Slots(1 / 2)
    both = sum(aggregate.log_likelihood(logits.clone(), each, slots).exp() for each in (1.0, -1.0))
    assert both.item() == pytest.approx(1, abs=1e-5)
    assert -1e-6 <= -sign * aggregate.gradient(logits, torch.tensor([[sign]]), slots).sum() <= 1 + 1e-5
