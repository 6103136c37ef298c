"""The run loop, which serves every kind of model.

It opens or resumes a run for each problem, asks a `Trainer` for the work that is left, deals that out to workers, and
saves each score or failure as it comes.
"""

import platform
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from realgap.data.parts import VALIDATION
from realgap.data.predictions import Rows
from realgap.errors import RealgapError
from realgap.runs.write import Description, Writer, open_run
from realgap.stats.thresholds import best_f1
from realgap.training.settings import SweepSettings, WorkerSettings
from realgap.training.work import Outcome, Training, Work

GIVE_UP_AFTER = 5
"""How many trainings may fail, with none finished, before the recipe is taken to be broken."""

ProgressBar = Callable[[str, int, int], AbstractContextManager[Callable[..., None]]]
"""From a title, the steps done and all steps to a bar. What it gives is called with each step."""


@dataclass(frozen=True, eq=False)
class Problem:
    """One label to be learnt, which becomes one run."""

    rows: Rows
    part: NDArray[np.int8]
    """Each row's part of the split."""
    among: NDArray[np.intp]
    """Which of the trainer's rows these are."""
    folder: Path
    settings: Mapping[str, Any]
    """How the rows were chosen and split, as the run records it."""


Planner = Callable[[Sequence[Problem], Sequence[Training]], Work]
"""From problems that share their features, and the trainings that they lack, to the work of doing those."""


class Trainer(Protocol):
    """A kind of model, with its recipe and its features."""

    @property
    def advice(self) -> str:
        """What to add to the error if every training fails."""

    def describe(self, problem: Problem) -> Description:
        """What makes the problem's run this run."""

    def prepare(self, workers: WorkerSettings) -> AbstractContextManager[Planner]:
        """Do what all trainings share, such as encoding. It is not called if there is nothing to train."""


def train_runs(
    trainer: Trainer, problems: Sequence[Problem], sweep: SweepSettings, workers: WorkerSettings, progress: ProgressBar
) -> None:
    """Start, resume or extend each problem's run."""
    with ExitStack() as stack:
        by_features: dict[str, dict[Problem, Writer]] = defaultdict(dict)
        for problem in problems:
            writer = stack.enter_context(_open(trainer, problem, sweep))
            if writer.pending:
                by_features[writer.description.features][problem] = writer
        if not by_features:
            return
        plan, total = stack.enter_context(trainer.prepare(workers)), len(problems) * len(sweep.pairs)
        n_pending = sum(len(writer.pending) for together in by_features.values() for writer in together.values())
        advance = stack.enter_context(progress("Training", total - n_pending, total))

        from realgap.training.workers.dispatch import outcomes  # joblib is slow to load

        for together in by_features.values():
            writers = list(together.values())
            pending = [Training(task, pair) for task, writer in enumerate(writers) for pair in writer.pending]
            with closing(outcomes(plan(list(together), pending), workers)) as finishing:
                _record(finishing, writers, advance, trainer.advice)


def _open(trainer: Trainer, problem: Problem, sweep: SweepSettings) -> AbstractContextManager[Writer]:
    description = trainer.describe(problem)
    threshold = None if sweep.threshold is None else float(sweep.threshold)
    settings = {**description.settings, **problem.settings, "threshold": threshold, "crossed": bool(sweep.crossed)}
    return open_run(problem.folder, replace(description, settings=settings), sweep.pairs, _versions())


def _record(outcomes: Iterable[Outcome], writers: Sequence[Writer], advance: Callable[[], None], advice: str) -> None:
    """Save each outcome, unless the first few all fail."""
    any_finished, failures = any(writer.n_finished for writer in writers), []
    for outcome in outcomes:
        writer = writers[outcome.training.task]
        if outcome.failure is None:
            _save(writer, outcome)
            any_finished = True
        else:
            writer.fail(outcome.training.pair, outcome.failure)
            failures.append(outcome.failure)
        advance()
        if not any_finished and len(failures) == GIVE_UP_AFTER:
            break
    if not any_finished:
        raise RealgapError(f"Every seed tried has failed, the first with {failures[0]}.{advice}")


def _save(writer: Writer, outcome: Outcome) -> None:
    """Save its scores. Those of a yes or no get a threshold: the user's, or else the best F1 on the validation rows."""
    description, validation = writer.description, outcome.scores[0]
    rows, chosen, threshold = description.rows, description.part == VALIDATION, description.settings["threshold"]
    if threshold is None and rows.has_positives:
        threshold = best_f1(validation, rows.label[chosen], None if rows.weight is None else rows.weight[chosen])
    writer.save(
        outcome.training.pair,
        outcome.scores,
        class_scores=outcome.class_scores,
        threshold=threshold,
        warnings=outcome.warnings,
        remarks=outcome.remarks,
    )


def _versions() -> dict[str, str]:
    """Of Python, and of the libraries that a model's scores may depend on."""
    from importlib.metadata import version

    optional = [name for name in ("torch", "transformers", "xgboost", "lightgbm", "catboost") if name in sys.modules]
    found = {name: version(name) for name in ("realgap", "numpy", "scipy", "scikit-learn", "polars")}
    found |= {name: str(sys.modules[name].__version__) for name in optional}
    return {"python": platform.python_version()} | found
