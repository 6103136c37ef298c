import numpy as np
import pytest
from polars.testing import assert_frame_equal

import realgap
from tests.helpers import codes, simulated


def test_copies_of_a_seed_are_no_evidence():
    data = simulated(seeds=2)
    copies = realgap.audit(**data | {"score": data["score"][[0, 0, 0]]})
    assert_frame_equal(copies.gaps, realgap.audit(**data | {"score": data["score"][0]}).gaps)
    assert {"identical-seeds", "one-seed"} <= set(codes(copies))
    some = realgap.audit(**data | {"score": data["score"][[0, 1, 0, 1, 1]]})
    assert_frame_equal(some.gaps, realgap.audit(**data).gaps)
    assert "repeated-seeds" in codes(some)


def test_seeds_that_collapse_alike_all_count():
    flags = np.zeros((20, 100), int)
    flags[:5] = np.random.default_rng(0).random((5, 100)) < 0.8
    result = realgap.audit(label=[1] * 100, groups=["a"] * 100, prediction=flags, metrics="tpr")
    assert result.overall["estimate"][0] == pytest.approx(flags.mean())
    assert "repeated-seeds" in codes(result)


def test_a_recipe_that_is_even_only_on_average_is_called_out():
    rng = np.random.default_rng(0)
    group = np.arange(8000) % 2
    flags = rng.random((100, 8000)) < 0.5 + np.outer(np.tile([-0.13, 0.13], 50), group)
    result = realgap.audit(label=[1] * 8000, groups=group, prediction=flags, metrics="tpr")
    assert result.gaps["verdict"][0] == "equivalent"
    assert "seeds-disagree" in codes(result)


def test_seeds_that_differ_in_one_row_are_distinct():
    data = simulated()
    score = data["score"][[0, 0]]
    score[1, 7] += 1
    assert realgap.audit(**data | {"score": score}).settings["n_seeds"] == 2


@pytest.mark.parametrize(("rows", "where"), [(slice(None), "overall"), (slice(0, 150), "for group: b")])
def test_a_failed_cluster_of_seeds_is_named(rows, where):
    rng = np.random.default_rng(0)
    label = rng.random(3000) < 0.5
    score = 2.0 * label + rng.normal(size=3000) + rng.normal(0, 0.3, (20, 3000))
    data = {"label": label, "groups": ["b"] * 150 + ["a"] * 2850, "score": score}
    assert "failed-seeds" not in codes(realgap.audit(**data))
    score[[3, 11], rows] -= 1.5 * label[rows]
    (message,) = [note.message for note in realgap.audit(**data).notes if note.code == "failed-seeds"]
    assert message.startswith("2 of 20 seeds")
    assert where in message


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda data: {"score": data["score"][:3]}, "few-seeds"),
        (lambda data: {"score": data["score"][:12]}, "rough-shares"),
        (lambda data: {"score": -data["score"]}, "backward-scores"),
        (lambda data: {"groups": ["a"] * 300}, "one-group"),
        (lambda data: {"groups": ["a"] * 294 + ["b"] * 6}, "few-cases"),
        (lambda data: {"cluster": np.arange(300) % 4}, "few-clusters"),
        (lambda data: {"weight": np.arange(300.0)}, "weights"),
    ],
)
def test_a_caveat_appears_only_when_it_applies(change, code):
    data = simulated(seeds=20)
    assert code not in codes(realgap.audit(**data))
    assert code in codes(realgap.audit(**data | change(data)))
