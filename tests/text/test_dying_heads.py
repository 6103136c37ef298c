"""A head that ends its process takes no other head along."""

import os

import numpy as np

import realgap
from realgap.training.text import work_units


def test_the_rest_of_its_unit_finishes(tmp_path, monkeypatch):
    def train(trainer, n_threads, unit):
        return os.abort() if any(head.pair.init == 905 for head in unit) else trainer.outcomes(unit)

    monkeypatch.setattr(work_units, "_train", train)
    rng = np.random.default_rng(0)
    table, vectors = {"y": rng.integers(0, 2, 200), "g": rng.integers(0, 2, 200)}, rng.normal(size=(200, 4))
    (run,) = realgap.text(table, embeddings=vectors, label="y", groups="g", seeds=3, epochs=2, out=tmp_path).runs
    assert run.seeds["init_seed"].to_list() == [235, 5192]
    assert [path.name for path in tmp_path.glob("seeds/*.txt")] == ["6637-905.failed.txt"]
