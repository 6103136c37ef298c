"""Time the text pipeline beside its peers: python -m benchmarks.text_speed [heads|encoder|notes]"""

import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import polars as pl
import torch

from benchmarks import mimic_world
from benchmarks.markdown import print_table
from benchmarks.real_scores import DATA
from benchmarks.text_loop import train_head
from benchmarks.timing import best, in_new_process, seconds, versus
from realgap.data.load.embeddings import from_array
from realgap.training.settings import seed_pairs
from realgap.training.text import devices
from realgap.training.text.cache import encoded
from realgap.training.text.encoder import Encoder
from realgap.training.text.heads import LinearHeads
from realgap.training.text.recipe import Recipe
from realgap.training.work import Training

BERT = "google-bert/bert-base-cased"


def heads():
    """Per head and epoch on one core, with the validation loss on a quarter as many rows, and the last scoring."""
    rng, edges = np.random.default_rng(0), [0, 9000, 11_250, 11_350]
    array, labels = rng.standard_normal((edges[-1], 10, 768), np.float32), rng.random((25, edges[-1])) < 0.13
    rows, embeddings = [np.arange(*edges[n : n + 2]) for n in range(3)], from_array(array, 10, "last")
    part = np.repeat(range(3), np.diff(edges))
    plain = [(torch.tensor(array[own]), torch.ones(len(own), 10), torch.tensor(labels[0, own]).float()) for own in rows]
    table = []
    for work, settings, n_seeds, n_tasks, target in (
        ("Full batch, 256 seeds, float32", {"epochs": 10}, 256, 1, "10x"),
        ("The same in bfloat16", {"epochs": 10, "precision": "bfloat16"}, 256, 1, "25x"),
        ("Batches of 32, one task, 32 seeds", {"epochs": 3, "batch_size": 32}, 32, 1, "3x"),
        ("Batches of 32, 25 tasks, 10 seeds", {"epochs": 3, "batch_size": 32}, 10, 25, "15x"),
    ):
        recipe, pairs = Recipe(**settings), seed_pairs(n_seeds)
        unit = [Training(task, pair) for pair in pairs for task in range(n_tasks)]
        trainer = LinearHeads(recipe, embeddings, np.arange(len(part)), part, labels, "cpu")
        with devices.threads(1):
            theirs = best(lambda: train_head(*plain, pairs[0], recipe), 3) / recipe.epochs  # noqa: B023
            with devices.threads(1):
                ours = best(lambda: list(trainer.outcomes(unit)), 2) / recipe.epochs / len(unit)  # noqa: B023
        table.append([work, f"{1000 * theirs:.1f} ms", f"{1000 * ours:.2f} ms", f"{theirs / ours:.1f}x", target])
    print_table(["Work", "Plain PyTorch loop", "realgap", "Faster by", "Target"], table)


def encoder():
    """Distinct texts of one chunk each, on all cores. Ours includes writing a fresh cache."""
    from sentence_transformers import SentenceTransformer

    short = pl.read_csv(DATA / "text/vaers_2002_2003.csv.gz", infer_schema=False)["SYMPTOM_TEXT"]
    long = pl.read_csv(DATA / "text/mtsamples.csv.gz")["transcription"]
    samples = {
        "short texts": (short.filter(short.str.len_chars() < 1200), 512),
        "chunks of 512 tokens": (long.filter(long.str.len_chars() > 3000).str.head(3000), 64),
    }
    peer, table = SentenceTransformer(BERT, device="cpu"), []
    for name, (texts, n) in samples.items():
        texts = texts.drop_nulls().unique(maintain_order=True).head(n).to_list()
        peer.encode(texts[:8])
        found = {}
        theirs = best(lambda: found.update(peer=peer.encode(texts)), 1)  # noqa: B023
        for precision, target in (("bfloat16", "2x"), ("float32", "1x")):
            own = Encoder(Recipe(BERT, chunks=1, keep="first", encoder_precision=precision), "cpu")
            _encode(own, texts[:8])
            ours = best(lambda: found.update(own=_encode(own, texts)), 1)  # noqa: B023
            cosine = torch.cosine_similarity(*map(torch.tensor, found.values())).min()
            table.append(versus(f"{n} {name}, {precision}", f"{cosine:.5f}", theirs, ours, target))
    print_table(["Encoding", "Least cosine", "sentence-transformers", "realgap", "Faster by", "Target"], table)


def _encode(encoder, texts):
    with (
        tempfile.TemporaryDirectory() as folder,
        encoded([(text,) for text in texts], encoder, Path(folder), nullcontext(lambda _: None)) as embeddings,
    ):
        return embeddings.fetch(embeddings.slots[:, 0])


def notes():
    """The cohort, and every window's notes, from simulated files of MIMIC-III's size."""
    with tempfile.TemporaryDirectory() as folder:
        mimic_world.write_tables(Path(folder), 50_000)
        mimic_world.write_many_notes(Path(folder), 2_000_000)
        setup = (
            "from realgap.datasets.mimic import files, notes, stays\n"
            f"folder, windows = files.Folder({folder!r}), ['first 48 hours', 'whole stay', 'first note']"
        )
        work = (
            "notes.read_notes(notes.find_notes(folder, 3, windows), 3, stays.select_stays(folder).stays, windows, 5120)"
        )
        elapsed, megabytes = in_new_process(setup, work)
        size = Path(folder, "NOTEEVENTS.csv").stat().st_size
    row = [f"2,000,000 notes, {size / 1e9:.1f} GB", seconds(elapsed), f"{megabytes:,.0f} MB"]
    print_table(["Reading", "Time", "Added to peak memory"], [row])


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (heads, encoder, notes)}
    for name in sys.argv[1:] or jobs:
        jobs[name]()
