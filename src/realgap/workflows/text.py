"""`realgap.text`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from realgap.data.columns.ids import says_independent
from realgap.data.load.embeddings import from_array, open_array
from realgap.data.load.predictions import ArrayLike
from realgap.data.load.texts import load_texts
from realgap.errors import RealgapError
from realgap.options.declare import FilePath, option, takes
from realgap.options.reading import Reading
from realgap.options.training import Caching, Devices, TrainingTable
from realgap.report.progress import progress_bar
from realgap.results.run import Runs, summarise_runs
from realgap.runs.layout import run_folders
from realgap.training.run import train_runs
from realgap.training.settings import SweepSettings, Workers, WorkerSettings
from realgap.training.split import Shares
from realgap.training.text.corpus import Corpus, load_encoder
from realgap.training.text.problems import Copies, split_texts
from realgap.training.text.recipe import MOST_CHUNKS, Heads, Recipe, require
from realgap.training.text.trainer import HeadTrainer, get_ready


class TextOptions(TrainingTable, SweepSettings, Heads, Shares, Reading, Caching, Devices, Workers):
    label: str | Sequence[str] | ArrayLike = option("COL", repeats=True)
    """The true outcome. Several columns give a run each, in the one folder."""
    text: str | ArrayLike | None = option("COL", default=None)
    """The column of texts."""
    encoder: str | FilePath | None = option("ID", default=None)
    """A Hugging Face id or a folder. Default: all-MiniLM-L6-v2."""
    embeddings: FilePath | ArrayLike | None = option("FILE.npy", default=None)
    """Or else your own vectors, as rows x chunks x width. Chunks of zeros are unused."""
    keep: str | None = option(default=None, choices=("last", "first"))
    """The end of a long text to keep: last (default) or first."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.text is None) == (self.embeddings is None):
            raise RealgapError("Give either --text, a column of texts, or --embeddings, your own vectors.")
        of_encoding = self.encoder, self.chunk_tokens, self.encoder_precision, self.cache
        if self.embeddings is not None and any(each is not None for each in of_encoding):
            raise RealgapError("--embeddings are already encoded, so they take no --encoder, its settings or --cache.")
        if self.embeddings is not None and self.scheduler is not None and self.jobs is not None:
            raise RealgapError("With --embeddings and --scheduler all the work is the cluster's, so leave out --jobs.")
        if self.validation_share == 0:
            raise RealgapError("The heads stop by their validation loss, so --validation-share cannot be 0.")


@takes(TextOptions)
def text(options: TextOptions) -> Runs:
    """Train a linear head on a frozen text encoder under many seeds. Needs the extra `text`.

    The same call resumes or extends the runs.

    Returns
    -------
    Runs
        A `Run` for each label. One label leaves its run in `out`, and several leave a folder each there.

    Examples
    --------
    >>> runs = text("notes.csv", text="note", label="died", groups="sex", seeds=1000, out="run")  # doctest: +SKIP
    >>> runs["died"].seeds  # doctest: +SKIP
    """
    require("torch", *(["transformers"] if options.embeddings is None else []))
    array = None if options.embeddings is None else open_array(options.embeddings)
    heads = options.of(Heads)
    if array is not None and options.chunks is None:
        heads["chunks"] = min(array.shape[1], MOST_CHUNKS)
    recipe = Recipe.with_preset(**heads, encoder=options.encoder, keep=options.keep)
    workers = WorkerSettings(**options.of(Workers))
    get_ready(recipe, options, workers)

    vectors = None if array is None else from_array(array, recipe.chunks, recipe.keep)
    embedded = None if vectors is None else vectors.slots[:, 0] >= 0
    columns = {"groups": options.groups, "text": options.text, "split": options.split, **options.of(Reading)}
    table = load_texts(options.data, _labels(options.label), embedded=embedded, **columns)
    copies = None
    if not says_independent(options.cluster):
        copies = Copies.of_documents(table.documents) if array is None else Copies.of_vectors(array, table.kept)
    problems = split_texts(table, options, copies, run_folders(options.out, [rows.task for rows, _ in table.tasks]))

    bar = partial(progress_bar, shown=options.progress)
    if array is None or vectors is None:
        corpus = Corpus.of_texts(table.documents, load_encoder(recipe, options.device), options.cache, bar)
    else:
        corpus = Corpus.of_vectors(array, replace(vectors, slots=vectors.slots[table.kept]))
    train_runs(HeadTrainer(recipe, corpus, options.device), problems, options, workers, bar)
    return summarise_runs(options.out, [problem.folder for problem in problems])


def _labels(label: Any) -> list[Any]:
    """A list of different names is several labels. Values repeat."""
    if isinstance(label, list | tuple) and all(isinstance(each, str) for each in label):
        if not label:
            raise RealgapError("Name at least one --label.")
        if len(set(label)) == len(label) or len(label) < 10:
            return list(dict.fromkeys(label))
    return [label]
