"""The trainer for estimators and functions."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

import joblib
import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.fingerprint import fingerprint
from realgap.data.load.cohort import Cohort
from realgap.data.load.features import Features
from realgap.data.parts import TEST, TRAIN, VALIDATION
from realgap.runs.write import Description
from realgap.training.run import Planner, Problem
from realgap.training.settings import WorkerSettings
from realgap.training.tabular.data import Part, TrainingData
from realgap.training.tabular.forms import as_frame, as_matrix
from realgap.training.tabular.job import Job
from realgap.training.tabular.recipes import TabularRecipe
from realgap.training.work import Training, Work


@dataclass(frozen=True, eq=False)
class TabularTrainer:
    """Trains a model on a cohort's features, one pair of seeds to a unit of work."""

    recipe: TabularRecipe
    source: object
    """The table as the user gave it."""
    cohort: Cohort
    features: Features
    resample_train: bool = False

    advice = " For the full error, which may quote your data, add --debug."

    def describe(self, problem: Problem) -> Description:
        settings = {
            "model": self.recipe.name,
            "features": self.features.frame.columns,
            "categorical": list(self.features.codes),
            "groups": [attribute.name for attribute in problem.rows.attributes],
            "columns": {role: name for name, role in self.cohort.roles.items()},
            "resample_train": bool(self.resample_train),
        }
        return Description(
            problem.rows, problem.part, settings, fingerprint(self.features.frame), self.recipe.fingerprint
        )

    def prepare(self, workers: WorkerSettings) -> AbstractContextManager[Planner]:
        return nullcontext(partial(self._plan, workers))

    def _plan(self, workers: WorkerSettings, problems: Sequence[Problem], pending: Sequence[Training]) -> Work:
        (problem,) = problems
        resample = _training_clusters(problem) if self.resample_train else None
        seedless = self.recipe.seedless and resample is None
        fills_machine = seedless and workers.scheduler is None  # its one fit has the cores to itself
        cores = (workers.jobs or joblib.cpu_count()) if fills_machine else workers.threads
        job = Job(self.recipe, self._data(problem, cores), resample, workers.threads, workers.debug)
        processes = workers.jobs or max(1, joblib.cpu_count() // workers.threads)
        return Work(job, [[training] for training in pending], processes, seedless)

    def _data(self, problem: Problem, cores: int) -> TrainingData:
        """A form of the features that the model does not use is left without columns."""
        recipe, rows, part = self.recipe, problem.rows, problem.part
        frame = as_frame(self.source, self.cohort, self.features) if recipe.frame else pl.DataFrame()
        matrix = (
            as_matrix(self.features, part == TRAIN, scale=recipe.scaled) if recipe.matrix else np.empty((len(part), 0))
        )
        whole = Part(frame, matrix, rows.label.astype(np.int64), rows.weight)
        train, validation, test = (whole.take(np.flatnonzero(part == which)) for which in (TRAIN, VALIDATION, TEST))
        return TrainingData(train, validation, replace(test, label=None), cores)


def _training_clusters(problem: Problem) -> NDArray[np.intp]:
    """Each training row's cluster, numbered from 0. Without clusters, each row is its own."""
    clusters = np.arange(len(problem.part)) if problem.rows.cluster is None else problem.rows.cluster
    return np.unique(clusters[problem.part == TRAIN], return_inverse=True)[1]
