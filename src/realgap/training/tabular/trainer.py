"""The trainer for estimators and functions, which gives them the features as a matrix of numbers or as a dataframe."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import joblib
import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from realgap.data.fingerprint import fingerprint
from realgap.data.load.cohort import Cohort
from realgap.data.load.features import Features
from realgap.data.parts import TEST, TRAIN, VALIDATION
from realgap.runs.write import Description
from realgap.training.run import Planner, Problem
from realgap.training.settings import WorkerSettings
from realgap.training.tabular.data import Part, TrainingData
from realgap.training.tabular.job import Job
from realgap.training.tabular.recipes import TabularRecipe
from realgap.training.work import Training, Work

MOST_CATEGORIES = 50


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
        features = fingerprint(self.features.frame)
        return Description(problem.rows, problem.part, settings, features, self.recipe.fingerprint)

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
        unused = np.empty((len(part), 0))
        frame = _as_frame(self.source, self.cohort, self.features) if recipe.frame else pl.DataFrame()
        matrix = _as_matrix(self.features, part == TRAIN, scale=recipe.scaled) if recipe.matrix else unused
        whole = Part(frame, matrix, rows.label.astype(float if rows.outcome == "continuous" else np.int64), rows.weight)
        train, validation, test = (whole.take(np.flatnonzero(part == which)) for which in (TRAIN, VALIDATION, TEST))
        return TrainingData(train, validation, replace(test, label=None), cores, {}, rows.outcome, rows.classes)


def _training_clusters(problem: Problem) -> NDArray[np.intp]:
    """Each training row's cluster, numbered from 0. Without clusters, each row is its own."""
    clusters = np.arange(len(problem.part)) if problem.rows.cluster is None else problem.rows.cluster
    return np.unique(clusters[problem.part == TRAIN], return_inverse=True)[1]


def _as_matrix(features: Features, train: NDArray[np.bool_], *, scale: bool) -> NDArray[Any]:
    """All rows as numbers, by medians, scales and lists of categories learnt from the training rows alone."""
    dtype, blocks = np.float32 if scale else np.float64, []
    if features.numeric:
        numbers = features.frame[features.numeric].to_numpy()
        fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        blocks.append(make_pipeline(fill, StandardScaler() if scale else None).fit(numbers[train]).transform(numbers))
    if features.codes:
        codes = np.column_stack(list(features.codes.values()))
        one_hot = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False, dtype=np.uint8
        )
        blocks.append(one_hot.fit(codes[train]).transform(codes))
    return np.ascontiguousarray(np.hstack(blocks, dtype=dtype))


def _as_frame(source: Any, cohort: Cohort, features: Features) -> Any:
    """A pipeline written for the user's own pandas frame gets that frame's columns, dtypes and all."""
    if not nw.dependencies.is_pandas_dataframe(source):
        return features.frame
    if cohort.table.source_rows is not None:  # some rows, such as totals, are no cases
        source = source.iloc[cohort.table.source_rows]
    places = [cohort.table.header.names.index(name) for name in features.frame.columns]
    levels = [name for name in cohort.table.header.index_names if name in features.frame.columns]
    if levels:  # the header lists the index after the columns
        index = cohort.table.read({name: name for name in cohort.table.header.index_names})
        source = source.assign(**{name: column.values.to_numpy() for name, column in index.items()})
    frame = source.iloc[slice(None) if cohort.kept is None else cohort.kept, places]
    return frame.mask(features.frame.select(pl.all().is_null()).to_numpy()) if cohort.missing else frame
