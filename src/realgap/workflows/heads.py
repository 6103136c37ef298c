"""From texts or their vectors to a run for each task. `text` and `mimic` share this."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from realgap.checks import check_count, check_range
from realgap.data.cache import usable_cache
from realgap.data.fingerprint import fingerprint
from realgap.data.load.embeddings import Embeddings
from realgap.data.load.texts import Document
from realgap.data.predictions import Rows
from realgap.errors import RealgapError
from realgap.files import local
from realgap.report.progress import progress_bar
from realgap.runs.layout import MANIFEST, Pair, runs_in
from realgap.runs.write import Description, Writer, open_run
from realgap.training.pairs import seed_pairs
from realgap.training.sweep import Failures, save_outcome, versions
from realgap.training.text.recipe import Recipe

if TYPE_CHECKING:
    from realgap.training.text.encoder import Encoder


@dataclass(frozen=True, eq=False)
class Task:
    rows: Rows
    part: NDArray[np.int8]
    among: NDArray[np.intp]
    """Which rows of the corpus these are."""
    folder: Path


@dataclass(frozen=True, eq=False)
class Corpus:
    settings: dict[str, Any]
    fingerprint: str
    open: Callable[[], AbstractContextManager[Embeddings]]
    """Called only if there is something to train."""


@dataclass(frozen=True)
class Training:
    """How to train. `realgap.text` describes each setting."""

    recipe: Recipe
    seeds: int
    crossed: bool = False
    threshold: float | None = None
    cache: str | PathLike[str] | None = None
    device: str | None = None
    jobs: int | None = None
    scheduler: Any = None
    progress: bool = True

    def __post_init__(self) -> None:
        if self.jobs == -1:  # every core, as in scikit-learn
            object.__setattr__(self, "jobs", None)
        check_count("--jobs", self.jobs, 1, 1024)
        check_range("--threshold", self.threshold, 0, 1)
        if len(self.pairs) > self.seeds and self.recipe.batch_size is None:
            raise RealgapError("--crossed needs a --batch-size: with a full batch the shuffle seed does nothing.")
        if self.scheduler is None:
            from realgap.training.worker import start_ahead

            start_ahead(1, "realgap.training.text.gangs")

    @cached_property
    def pairs(self) -> list[Pair]:
        return seed_pairs(self.seeds, crossed=self.crossed)

    @cached_property
    def encoder(self) -> "Encoder":
        from realgap.training.text.encoder import Encoder

        encoder = Encoder(self.recipe, self.device)
        if encoder.chunk_tokens < self.recipe.chunk_tokens != Recipe.chunk_tokens:
            raise RealgapError(f'--encoder "{encoder.name}" takes at most --chunk-tokens {encoder.chunk_tokens}.')
        return encoder

    def of_texts(self, documents: Sequence[Document]) -> Corpus:
        from realgap.training.text.cache import encoded
        from realgap.training.text.devices import threads

        @contextmanager
        def encode() -> Iterator[Embeddings]:
            with ExitStack() as stack:
                with progress_bar("Encoding", 0, len(documents), shown=self.progress) as advance, threads(self.jobs):
                    folder = usable_cache(self.cache, "chunks")
                    embeddings = stack.enter_context(encoded(documents, encoder, folder, advance))
                yield embeddings

        encoder = self.encoder
        settings = {"model": f"linear head on {encoder.name}", "encoder_precision": encoder.precision}
        identity = fingerprint([[fingerprint([*each]) for each in documents], encoder.fingerprint, encoder.vocabulary])
        return Corpus(settings | {"chunk_tokens": encoder.chunk_tokens}, identity, encode)

    def of_vectors(self, array: NDArray[Any], embeddings: Embeddings) -> Corpus:
        return Corpus({"model": "linear head"}, fingerprint(list(array)), lambda: nullcontext(embeddings))

    def run(self, corpus: Corpus, tasks: Sequence[Task], settings: dict[str, Any]) -> None:
        """Start, resume or extend each task's run."""
        from realgap.training.text.devices import find_device

        find_device(self.device)
        threshold = None if self.threshold is None else float(self.threshold)
        settings = corpus.settings | self.recipe.of_heads | settings
        settings |= {"threshold": threshold, "crossed": bool(self.crossed)}
        with ExitStack() as stack:
            sharing_rows = defaultdict(list)
            for task in tasks:
                features = fingerprint([corpus.fingerprint, task.among])
                description = Description(task.rows, task.part, settings, features, "linear head", versions())
                writer = stack.enter_context(open_run(task.folder, description, self.pairs))
                if writer.pending:
                    sharing_rows[features].append((task, writer, description))
            if not sharing_rows:
                return
            embeddings, total = stack.enter_context(corpus.open()), len(tasks) * len(self.pairs)
            pending = sum(len(writer.pending) for runs in sharing_rows.values() for _, writer, _ in runs)
            with progress_bar("Training", total - pending, total, shown=self.progress) as advance:
                for runs in sharing_rows.values():
                    self._train(embeddings, runs, advance)

    def _train(
        self,
        embeddings: Embeddings,
        runs: Sequence[tuple[Task, Writer, Description]],
        advance: Callable[[], None],
    ) -> None:
        from realgap.training.text import gangs
        from realgap.training.text.heads import Head, Trainer

        tasks, writers, descriptions = zip(*runs, strict=True)
        labels = np.array([task.rows.label for task in tasks])
        trainer = Trainer.of(self.recipe, embeddings, tasks[0].among, tasks[0].part, labels, self.device)
        heads = [Head(number, pair) for number, writer in enumerate(writers) for pair in writer.pending]
        with closing(gangs.outcomes(trainer, heads, self.jobs, self.scheduler)) as outcomes:
            failures = Failures(sum(writer.n_finished for writer in writers))
            for number, outcome in outcomes:
                save_outcome(writers[number], descriptions[number], outcome)
                advance()
                failures.count(outcome)
        failures.check()


def run_folders(out: str | PathLike[str], names: Sequence[str]) -> list[Path]:
    """`out` itself for one task. For several, or if it holds runs already, a folder in it for each."""
    folder = local(out)
    if len(names) == 1 and runs_in(folder) == [folder]:
        return [folder]
    if (folder / MANIFEST).exists():
        raise RealgapError(f"{folder} is one run, and several tasks need a folder of runs. Choose another --out.")
    safe = [re.sub(r"[^\w-]+", "_", name)[:60] for name in names]
    if len({name.casefold() for name in safe}) < len(safe):
        raise RealgapError("Two labels have names so alike that their runs would share a folder. Rename one.")
    return [folder / name for name in safe]
