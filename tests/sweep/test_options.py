"""An option of a command that trains is used or refused."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import realgap
from realgap import RealgapError
from tests.acs.files import records
from tests.sweep.recipes import stays, sweep

SWEEP = "sweep t.csv --label died --group sex --cluster patient_id --model forest --seeds 2 --out run"
TEXT = "text t.csv --label died --group sex --embeddings v.npy --seeds 2 --out run"
NOWHERE = "--scheduler tcp://127.0.0.1:0"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{SWEEP} --split part --test-share 0.2", "takes no --test-share"),
        (f"{SWEEP} --split part --validation-share 0.1", "takes no --validation-share"),
        (f"{SWEEP} --split part --split-seed 1", "takes no --split-seed"),
        (f"{SWEEP} --debug {NOWHERE}", "--debug trains one seed at a time"),
        (f"{SWEEP} --debug --jobs 2", "--debug trains one seed at a time"),
        (f"{SWEEP} --jobs 2 {NOWHERE}", "takes no --jobs"),
        (f"{SWEEP} --feature age --drop AGE", "both a --feature and a --drop"),
        (f"{SWEEP} --feature age --categorical source_id", '"source_id" is no feature'),
        (f"{TEXT} --cache c", "or --cache"),
        (f"{TEXT} --split part --test-share 0.3", "takes no --test-share"),
        ("mimic m --task ihm --cohort-only --seeds 5 --own-n --crossed", "no use for --seeds, --fixed-n, --crossed"),
        ("mimic m --task shock-first-note --leaky-notes --seeds 1 --out run", "--leaky-notes does nothing"),
        ("acs --file t.csv --horizon 1 --cache c --out run", "no use for --horizon, --cache"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, tmp_path, line, message):
    patient = pl.col("patient_id").str.slice(1).cast(int)
    stays().with_columns(part=(patient % 5).replace_strict({0: "test", 1: "val"}, default="train")).write_csv("t.csv")
    np.save("v.npy", np.random.default_rng(0).normal(size=(600, 2)))
    status, _, errors = cli(line)
    assert (status, (tmp_path / "run").exists()) == (2, False)
    assert message in " ".join(errors.split())


def test_groups_join_the_features_that_are_named(tmp_path):
    run = sweep(tmp_path, "logistic", 1, features=["age", "s*"], drop="source_id", group_features=True)
    assert run.settings["features"] == ["age", "sex"]


def test_a_pipeline_of_pandas_columns_takes_no_categorical(tmp_path):
    with pytest.raises(RealgapError, match="does nothing"):
        sweep(tmp_path, make_pipeline(LogisticRegression()), table=stays().to_pandas(), categorical="source_id")


def test_the_census_keeps_households_whole_unless_told_not_to(tmp_path, monkeypatch):
    from sklearn.model_selection import train_test_split

    monkeypatch.setattr(realgap.Audit, "to_html", lambda _, path: path.touch())  # slow, and tested in tests/acs
    records().write_csv(file := tmp_path / "people.csv")
    options = {"file": file, "model": "logistic", "progress": False}
    assert realgap.acs(out=tmp_path / "a", **options).settings["clustered"]
    assert set(np.bincount(np.load(tmp_path / "a/rows.npz")["cluster"])) == {2}

    assert not realgap.acs(out=tmp_path / "b", households=False, **options).settings["clustered"]
    rows, employed = np.load(tmp_path / "b/rows.npz"), (records()["ESR"] == 1).fill_null(False).to_numpy()
    tested = np.sort(train_test_split(np.arange(400), test_size=0.2, random_state=0)[1])
    assert np.array_equal(rows["label"][rows["part"] == 2], employed[tested])

    records().with_columns(SERIALNO=pl.row_index()).write_csv(file)
    assert not realgap.acs(out=tmp_path / "c", **options).settings["clustered"]
