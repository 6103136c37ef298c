"""From texts to runs: chunks, the cache, labels and bad input."""

import sqlite3
import stat
import sys
from contextlib import nullcontext

import numpy as np
import polars as pl
import pytest
import torch
import transformers

import realgap
from benchmarks.mimic_world import sentences
from benchmarks.real_scores import DATA
from realgap.data.load.embeddings import from_array
from realgap.runs.read import load_run
from realgap.training.text.cache import encoded
from realgap.training.text.encoder import Encoder
from realgap.training.text.recipe import Recipe
from tests.helpers import codes, needs_data

MINI = "sentence-transformers/all-MiniLM-L6-v2"


def reports(n=200):
    rng = np.random.default_rng(0)
    died = rng.random(n) < 0.4
    return pl.DataFrame(
        {
            "note": sentences(rng, n) + pl.Series(np.where(died, " died", " survived")),
            "died": np.where(died, "Y", ""),
            "other": rng.integers(0, 2, n),
            "sex": rng.choice(["F", "M"], n),
        }
    )


@pytest.fixture
def train(tiny_encoder, tmp_path):
    def run(table=None, out="run", **options):
        options = {"label": "died", "seeds": 2, "epochs": 30, "blank_is_negative": True, "progress": False} | options
        table = reports() if table is None else table
        return realgap.text(table, text="note", groups="sex", encoder=tiny_encoder, out=tmp_path / out, **options)

    return run


@pytest.fixture
def chunks_encoded(monkeypatch):
    seen, real = [], Encoder.sums

    def sums(self, chunks):
        for batch, vectors in real(self, chunks):
            yield batch, vectors
            seen.extend(batch)

    monkeypatch.setattr(Encoder, "sums", sums)
    return seen


@pytest.mark.parametrize(("keep", "kept"), [("last", range(188, 200)), ("first", range(12))])
def test_chunks_are_the_most_recent_tokens(tiny_encoder, keep, kept):
    encoder = Encoder(Recipe(tiny_encoder, chunks=2, chunk_tokens=8, keep=keep))
    long, joined = encoder.chunks([(" ".join(map(str, range(200))),), ("1", "2")])
    words = [encoder.tokenizer.convert_ids_to_tokens(chunk.tolist()) for chunk in (*long, *joined)]
    assert words[:2] == [["[CLS]", *map(str, half), "[SEP]"] for half in (kept[:6], kept[6:])]
    assert words[2:] == [["[CLS]", "1", "[SEP]", "2", "[SEP]"]]
    assert Encoder(Recipe(tiny_encoder)).chunk_tokens == 32


@pytest.mark.parametrize(("pooling", "precision", "error"), [("mean", "float32", 1e-5), ("sum", "bfloat16", 0.03)])
def test_vectors_equal_the_models_own_without_padding(tiny_encoder, tmp_path, pooling, precision, error):
    texts = ["pain", "patient stable overnight lungs clear", "plan plan"]
    model, tokenizer = (
        kind.from_pretrained(tiny_encoder) for kind in (transformers.AutoModel, transformers.AutoTokenizer)
    )
    with torch.no_grad():
        wanted = [getattr(model(**tokenizer(t, return_tensors="pt")).last_hidden_state[0], pooling)(0) for t in texts]
    encoder = Encoder(Recipe(tiny_encoder, pooling=pooling, encoder_precision=precision))
    with encoded([(text,) for text in texts], encoder, tmp_path, nullcontext(lambda _: None)) as found:
        np.testing.assert_allclose(found.fetch(found.slots[:, 0]), wanted, atol=error * np.abs(wanted).max())


@pytest.mark.parametrize("family", ["Roberta", "XLNet", "T5", "GPT2"])
def test_other_families_of_encoder(tiny_encoder, tmp_path, family):
    sizes = {"vocab_size": 300, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"Roberta": {"max_position_embeddings": 34}, "XLNet": {"d_model": 16, "n_head": 2, "d_head": 8}}.get(
        family, {}
    )
    config = getattr(transformers, f"{family}Config")(**sizes)
    getattr(transformers, "T5EncoderModel" if family == "T5" else f"{family}Model")(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tmp_path)
    encoder = Encoder(Recipe(tmp_path, chunk_tokens=40))
    assert encoder.chunk_tokens == (32 if family == "Roberta" else 40)
    assert encoder.fingerprint == Encoder(Recipe(tmp_path)).fingerprint
    assert next(encoder.sums(encoder.chunks([("pain " * 99,)])[0]))[1].shape[1] == 16


def test_a_run_of_texts_is_an_ordinary_run(train):
    runs = train(seeds=3, epochs=200)
    assert realgap.audit(runs).overall.filter(metric="auc")["estimate"].item() > 0.95
    assert realgap.study(runs).to_dict()["kind"] == "study"


def test_the_cache_resumes_is_private_and_holds_no_text(train, tmp_path, chunks_encoded, monkeypatch):
    table, counted = pl.concat([reports(), reports().head(50)]), Encoder.sums

    def killed(self, chunks):
        batches = counted(self, chunks)
        yield next(batches)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "sums", killed)
        with pytest.raises(KeyboardInterrupt):
            train(table)
    (file,) = (tmp_path / "cache/chunks").iterdir()
    (kept,) = sqlite3.connect(file).execute("SELECT count(*) FROM chunks").fetchone()
    assert 0 < kept < 200
    assert "repeated-texts" in codes(train(table)[0])
    assert len(chunks_encoded) == 200 - kept  # a repeated text is encoded once
    train(table, "other", pooling="sum", label="other")
    assert len(chunks_encoded) == 200 - kept
    train(table, "shorter", chunk_tokens=8)
    assert len(chunks_encoded) > 400
    assert (stat.S_IMODE(file.stat().st_mode), stat.S_IMODE(file.parent.stat().st_mode)) == (0o600, 0o700)
    assert not any(b"overnight" in each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())


def test_a_run_extends_and_refuses_other_texts_or_settings(train, tmp_path):
    first = load_run(train()).scores
    assert np.array_equal(load_run(train(seeds=4)).scores[:2], first)
    with pytest.raises(realgap.RealgapError, match="other data"):
        train(reports().with_columns(pl.col("note") + " plan"))
    with pytest.raises(realgap.RealgapError, match=r"other settings \(pooling, init, fixed_n\)"):
        train(preset="paper")


def test_labels_get_a_run_each_whichever_others_are_there(train):
    table = reports().with_columns(
        pl.when(pl.row_index() >= 10).then("note").otherwise(pl.lit(" ")).alias("note"),
        pl.when(pl.row_index() < 180).then("other").otherwise(-9),
    )
    both, alone = train(table, label=["died", "other"], missing=-9), train(table, "alone", missing=-9)
    assert [sum(run.settings["rows"].values()) for run in both] == [190, 170]
    assert "Left out 10 of 200 rows: 10 with no text." in str(both)
    np.testing.assert_allclose(load_run(both["died"]).scores, load_run(alone).scores, atol=1e-5)
    assert set(realgap.study(both.path).tasks["task"]) == {"died", "other"}
    with pytest.raises(realgap.RealgapError, match="a run for each task"):
        realgap.audit(both)


def test_probabilities_of_a_rare_outcome_are_honest(tmp_path):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(8000, 40))
    table = {"y": vectors[:, 0] + rng.normal(size=8000) > 3, "g": rng.integers(0, 2, 8000)}
    run = load_run(realgap.text(table, embeddings=vectors, label="y", groups="g", seeds=1, out=tmp_path / "run"))
    assert run.scores.mean() == pytest.approx(table["y"].mean(), rel=0.3)


def test_unused_slots_may_be_anywhere():
    array = np.array([[[0.0], [1], [np.nan], [2], [3]], [[0], [0], [0], [0], [0]]])
    for keep, wanted in (("last", [2, 3]), ("first", [1, 2])):
        found = from_array(array, 2, keep)
        assert found.fetch(found.slots[0]).ravel().tolist() == wanted
        assert found.slots[1].tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give either --text"),
        ("--text nose", 'Did you mean "note"'),
        ("--embeddings short.npy", "has 5 rows and the table 200"),
        ("--embeddings nan.npy", "NaN, infinite or over 1e15 in row 3"),
        ("--embeddings objects.npy", "not a .npy file"),
        ("--embeddings reports.csv", "not a .npy file"),
        ("--text note --blank-is-negative --encoder empty", "Cannot load --encoder"),
        ("--text note --blank-is-negative --device tpu", 'no --device "tpu"'),
        ("--text note --pooling max", "Choose from: mean, sum"),
        ("--text note --batch-size 0", "--batch-size must be"),
    ],
)
def test_bad_input_gets_a_message(cli, tmp_path, options, message):
    reports().write_csv("reports.csv")
    (tmp_path / "empty").mkdir()
    np.save("short.npy", np.ones((5, 2, 3)))
    np.save("nan.npy", np.where(np.arange(600).reshape(200, 3) == 7, np.nan, 1))
    np.save("objects.npy", np.array([{}], object))
    status, _, errors = cli(f"text reports.csv --label died --group sex --seeds 2 --out run {options}")
    assert (status, (tmp_path / "run").exists()) == (2, False)
    assert message in " ".join(errors.split())


def test_without_the_extra_the_commands_say_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for line in ("text a.csv --text note --label y --group g", "mimic folder --task ihm"):
        status, _, errors = cli(f"{line} --seeds 1 --out run")
        assert status == 2
        assert "pip install '.[text]'" in " ".join(errors.split())


@needs_data
def test_a_real_encoder_on_long_real_notes(cli):
    notes = (
        pl.read_csv(DATA / "text/mtsamples.csv.gz")
        .drop_nulls("transcription")
        .unique("transcription", maintain_order=True)
    )
    notes = notes.filter(pl.col("medical_specialty").str.strip_chars().is_in(["Surgery", "General Medicine"]))
    notes = notes.group_by("medical_specialty", maintain_order=True).head(50).with_columns(half=pl.row_index() % 2)
    notes.write_csv("notes.csv")
    line = "text notes.csv --text transcription --label medical_specialty --positive Surgery --group half --seeds 3"
    assert cli(f"{line} --encoder {MINI} --chunks 3 --chunk-tokens 128 --out run")[0] == 0
    assert realgap.audit("run").overall.filter(metric="auc")["estimate"].item() > 0.9
