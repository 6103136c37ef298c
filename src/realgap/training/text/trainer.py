"""The trainer for linear heads on a frozen encoder. It loads PyTorch only when it is made."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np

from realgap.checks import check_range
from realgap.data.fingerprint import fingerprint
from realgap.errors import RealgapError
from realgap.runs.write import Description
from realgap.training.run import Planner, Problem
from realgap.training.settings import SweepSettings, WorkerSettings
from realgap.training.text.corpus import Corpus
from realgap.training.text.recipe import Recipe
from realgap.training.work import Training, Work


def get_ready(recipe: Recipe, sweep: SweepSettings, workers: WorkerSettings) -> None:
    """Before the texts are read: refuse a sweep that does not suit heads, and have a worker load PyTorch."""
    check_range("--threshold", sweep.threshold, 0, 1)
    if len(sweep.pairs) > sweep.seeds and recipe.batch_size is None:
        raise RealgapError("--crossed needs a --batch-size: with a full batch the shuffle seed does nothing.")
    workers.start_ahead("realgap.training.text.work_units")


@dataclass(frozen=True, eq=False)
class HeadTrainer:
    """Trains a head for each problem and pair of seeds, many to a unit of work."""

    recipe: Recipe
    corpus: Corpus
    device: str | None = None

    advice = ""

    def __post_init__(self) -> None:
        from realgap.training.text.devices import find_device

        find_device(self.device)

    def describe(self, problem: Problem) -> Description:
        features = fingerprint([self.corpus.fingerprint, problem.among])
        settings = self.corpus.settings | self.recipe.of_heads
        return Description(problem.rows, problem.part, settings, features, "linear head")

    @contextmanager
    def prepare(self, workers: WorkerSettings) -> Iterator[Planner]:
        from realgap.training.text import devices, heads, work_units

        def plan(problems: Sequence[Problem], pending: Sequence[Training]) -> Work:
            first, labels = problems[0], np.array([problem.rows.label for problem in problems])
            linear = heads.LinearHeads(self.recipe, embeddings, first.among, first.part, labels, self.device)
            return work_units.divide(linear, pending, workers)

        with ExitStack() as stack:
            with devices.threads(workers.jobs):
                embeddings = stack.enter_context(self.corpus.open())
            yield plan
