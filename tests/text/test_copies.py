"""A model is not tested on a text that it was trained on."""

import numpy as np
import pytest

import realgap
from realgap.training.text.problems import Copies
from tests.helpers import codes


def auc(tmp_path, **options):
    """Random labels, which a head this wide learns by heart, with every row in the table three times."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.tile(np.arange(1500), 3))
    table = {"y": rng.integers(0, 2, 1500)[rows], "g": rng.integers(0, 2, 1500)[rows]}
    vectors = rng.normal(size=(1500, 1500))[rows]
    run = realgap.text(table, embeddings=vectors, label="y", groups="g", seeds=1, epochs=40, out=tmp_path, **options)
    result = realgap.audit(run, metrics="auc")
    return result.overall["estimate"].item(), result


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"cluster": np.arange(4500) // 2},
        {"split": np.random.default_rng(1).choice(["train", "test"], 4500, p=[0.8, 0.2])},
    ],
)
def test_copies_do_not_flatter_a_model(tmp_path, options):
    estimate, result = auc(tmp_path, **options)
    assert estimate == pytest.approx(0.5, abs=0.1)
    assert result.settings["clustered"]
    assert "repeated-texts" in codes(result)


def test_rows_that_are_said_to_be_independent_are_left_so(tmp_path):
    assert auc(tmp_path, cluster=False)[0] > 0.9


def test_copies_join_the_clusters_that_they_are_in():
    copies = Copies.of_documents([("Chest pain",), ("fever",), ("chest  PAIN",), ("rash",), ("cough",)])
    assert copies.joined_with(None).tolist() == [0, 1, 0, 2, 3]
    assert copies.joined_with(np.array([0, 1, 2, 2, 1])).tolist() == [0, 1, 0, 0, 1]
    assert copies.seen_too_early(np.array([0, 0, 2, 0, 2])).tolist() == [True, False, False, False, False]


def test_a_stock_phrase_is_no_copy():
    copies = Copies.of_documents([("no findings",)] * 50 + [(str(number),) for number in range(50)])
    assert copies.joined_with(None) is None
    assert not copies.seen_too_early(np.arange(100) % 3).any()
