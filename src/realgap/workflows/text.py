"""`realgap.text`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

from realgap.analysis.run import Runs, summarise_runs
from realgap.data.columns.ids import says_independent
from realgap.data.load.embeddings import from_array, open_array
from realgap.data.load.predictions import ArrayLike, TableLike
from realgap.data.load.rows import Bins
from realgap.data.load.texts import load_texts
from realgap.errors import RealgapError
from realgap.report.progress import progress_bar
from realgap.runs.layout import run_folders
from realgap.training.run import train_runs
from realgap.training.settings import SweepSettings, WorkerSettings
from realgap.training.split import Shares
from realgap.training.text.copies import Copies
from realgap.training.text.corpus import Corpus, load_encoder
from realgap.training.text.problems import split_texts
from realgap.training.text.recipe import MOST_CHUNKS, Recipe, require
from realgap.training.text.trainer import HeadTrainer, get_ready


def text(
    data: TableLike,
    *,
    label: str | Sequence[str] | ArrayLike,
    groups: Any,
    seeds: int,
    out: str | PathLike[str],
    text: str | ArrayLike | None = None,
    embeddings: str | PathLike[str] | ArrayLike | None = None,
    encoder: str | PathLike[str] | None = None,
    chunks: int | None = None,
    chunk_tokens: int | None = None,
    keep: str | None = None,
    preset: str | None = None,
    pooling: str | None = None,
    init: str | None = None,
    fixed_n: bool | None = None,
    learning_rate: float | None = None,
    epochs: int | None = None,
    patience: int | None = None,
    batch_size: int | None = None,
    precision: str | None = None,
    encoder_precision: str | None = None,
    blank_is_negative: bool = False,
    cluster: str | ArrayLike | bool | None = None,
    weight: str | ArrayLike | None = None,
    split: str | ArrayLike | None = None,
    test_share: float | None = None,
    validation_share: float | None = None,
    split_seed: int | None = None,
    threshold: float | None = None,
    crossed: bool = False,
    positive: object = None,
    missing: Any = (),
    encoding: str | None = None,
    bins: Bins | None = None,
    cache: str | PathLike[str] | None = None,
    device: str | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> Runs:
    """Train a linear head on a frozen text encoder under many seeds. Needs the extra `text`.

    Arguments that are not listed here are as in `sweep`. The same call resumes or extends the runs.

    Parameters
    ----------
    label, out
        One label leaves its run in `out`. A list of columns leaves a run for each in that folder.
    text, encoder
        The column of texts, and a Hugging Face id or a local folder (all-MiniLM-L6-v2).
    embeddings
        Or else your own vectors, as rows × chunks × width or a .npy file of that. Chunks of zeros are unused.
    chunks, chunk_tokens, keep
        How many chunks (10, or all of your own) of how many tokens (512), and whether a text's "last" (the
        default) or its "first".
    preset
        "paper" is ``pooling="sum", init="wide", fixed_n=True``.
    pooling
        The "mean" of a chunk's tokens with standardised features (the default), or their plain "sum".
    init
        PyTorch's "small" first weights (the default), or "wide" ones from -1 to 1.
    fixed_n
        Whether N in the aggregate is always `chunks`, in place of each text's own number of them.
    learning_rate, epochs, patience, batch_size
        Adam's rate (0.01), the most epochs (500), how many may pass with no lower validation loss (20),
        and rows in a step (all).
    precision, encoder_precision
        "float32" or "bfloat16", for the heads' products (float32) and the encoder (bfloat16 if the hardware has it).
    blank_is_negative
        Whether an empty label means no, as in a column of Y and blank.
    cache, device
        The folder for encoded chunks; and "cpu" or "cuda" (a GPU if there is one).
    """
    if (text is None) == (embeddings is None):
        raise RealgapError("Give either --text, a column of texts, or --embeddings, your own vectors.")
    if embeddings is not None and any(each is not None for each in (encoder, chunk_tokens, encoder_precision, cache)):
        raise RealgapError("--embeddings are already encoded, so they take no --encoder, its settings or --cache.")
    if embeddings is not None and scheduler is not None and jobs is not None:
        raise RealgapError("With --embeddings and --scheduler all the work is the cluster's, so leave out --jobs.")
    shares = Shares(test_share, validation_share, split_seed)
    if validation_share == 0:
        raise RealgapError("The heads stop by their validation loss, so --validation-share cannot be 0.")
    require("torch", *["transformers"] * (embeddings is None))
    array = None if embeddings is None else open_array(embeddings)
    recipe = Recipe.of(
        preset,
        encoder=encoder,
        chunks=chunks if chunks is not None or array is None else min(array.shape[1], MOST_CHUNKS),
        chunk_tokens=chunk_tokens,
        keep=keep,
        pooling=pooling,
        init=init,
        fixed_n=fixed_n,
        learning_rate=learning_rate,
        epochs=epochs,
        patience=patience,
        batch_size=batch_size,
        precision=precision,
        encoder_precision=encoder_precision,
    )
    sweep, workers = SweepSettings(seeds, crossed, threshold), WorkerSettings(jobs, scheduler=scheduler)
    get_ready(recipe, sweep, workers)
    vectors = None if array is None else from_array(array, recipe.chunks, recipe.keep)
    table = load_texts(
        data,
        _labels(label),
        groups=groups,
        embedded=None if vectors is None else vectors.slots[:, 0] >= 0,
        blank_is_negative=blank_is_negative,
        positive=positive,
        missing=missing,
        encoding=encoding,
        bins=bins,
        text=text,
        cluster=cluster,
        weight=weight,
        split=split,
    )
    copies = None
    if not says_independent(cluster):
        copies = Copies.of_documents(table.documents) if array is None else Copies.of_vectors(array, table.kept)
    problems = split_texts(table, shares, copies, run_folders(out, [rows.task for rows, _ in table.tasks]))

    bar = partial(progress_bar, shown=progress)
    if array is None or vectors is None:
        corpus = Corpus.of_texts(table.documents, load_encoder(recipe, device), cache, bar)
    else:
        corpus = Corpus.of_vectors(array, replace(vectors, slots=vectors.slots[table.kept]))
    train_runs(HeadTrainer(recipe, corpus, device), problems, sweep, workers, bar)
    return summarise_runs(out, [problem.folder for problem in problems])


def _labels(label: Any) -> list[Any]:
    """A list of different names is several labels. Values repeat."""
    if isinstance(label, list | tuple) and all(isinstance(each, str) for each in label):
        if not label:
            raise RealgapError("Name at least one --label.")
        if len(set(label)) == len(label) or len(label) < 10:
            return list(dict.fromkeys(label))
    return [label]
