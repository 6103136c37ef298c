"""One task of a study, measured once: every seed's AUCs on the test and validation rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.measure import seed_aucs
from realgap.analysis.settings import StudySettings
from realgap.analysis.tables import table, text
from realgap.data.columns.groups import with_absent
from realgap.data.predictions import Predictions
from realgap.errors import RealgapError
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.sample import Sample, rows_by_code

ALL = "(all)"
"""The scope that pools the groups of all attributes."""
GROUP = ("attribute", "group")
ROUNDING = 1e-12


@dataclass(frozen=True)
class Aucs:
    """The AUCs on one set of rows. NaN is undefined, and is so for all seeds alike."""

    overall: Floats
    groups: Floats
    """Groups × seeds."""
    counts: Ints
    """Groups × 2: positive and negative rows."""

    @cached_property
    def differences(self) -> Floats:
        return self.groups - self.overall

    @property
    def defined(self) -> Bools:
        return ~np.isnan(self.groups[:, 0])

    def mean_over(self, values: Floats, scope: Bools) -> Floats:
        """Each seed's mean over the groups of a scope that have an AUC, if two or more do."""
        chosen = values[scope & self.defined]
        return chosen.mean(axis=0) if len(chosen) > 1 else np.full(len(self.overall), np.nan)


@dataclass(frozen=True, eq=False)
class Task:
    predictions: Predictions
    settings: StudySettings
    groups: pl.DataFrame
    """The attribute, name and whether it is `compared`, of each group in the test or validation rows."""
    test: Aucs
    validation: Aucs

    @cached_property
    def sample(self) -> Sample:
        run = self.predictions
        return Sample(run.scores, run.label, run.weight, run.cluster)

    @cached_property
    def members(self) -> list[Ints]:
        """Each group's test rows."""
        rows = {
            (attribute.name, group): own
            for attribute in self.predictions.attributes
            for group, own in zip(attribute.groups, rows_by_code(attribute.codes, len(attribute.groups)), strict=True)
        }
        return [rows.get(key, np.empty(0, int)) for key in self.groups.select(GROUP).rows()]

    @cached_property
    def scopes(self) -> dict[str, Bools]:
        """The known groups of each attribute, and of all but intersections, which would count rows again."""
        known, attributes = self.groups["compared"].to_numpy(), self.predictions.attributes
        own = {each.name: known & (self.groups["attribute"] == each.name).to_numpy() for each in attributes}
        plain = [each for each in attributes if not each.parts] or attributes
        return {ALL: np.any([own[each.name] for each in plain], axis=0)} | own

    def within(self, margin: float) -> Bools:
        """The seeds within a margin of the best on the validation rows. None without those."""
        return np.asarray(self.validation.overall >= self.validation.overall.max() - margin - ROUNDING)

    def group_keys(self, index: Ints) -> dict[str, Any]:
        return {name: self.groups[name].gather(index) for name in GROUP}

    def seed_keys(self, index: Ints) -> dict[str, Any]:
        near_best = pl.Series(self.within(self.settings.epsilon)[index])
        unknown = np.isnan(self.validation.overall[0])
        return {
            "seed": text(self.predictions.seeds, index),
            "near_best": near_best.clear(len(index)) if unknown else near_best,
        }


def measure_task(predictions: Predictions, settings: StudySettings) -> Task:
    if predictions.kind != "score":
        raise RealgapError("A study needs scores to rank, and these predictions are only 0 or 1.")
    known: dict[tuple[str, str], bool] = {}
    for versions in zip(*(rows.attributes for rows in (predictions, predictions.validation) if rows), strict=True):
        for attribute in (*versions, with_absent(versions[0])):
            for group, is_known in zip(attribute.groups, attribute.known, strict=True):
                known.setdefault((attribute.name, group), is_known)
    names, groups = zip(*known, strict=True)
    test, validation = (
        _aucs(rows, list(known), len(predictions.seeds)) for rows in (predictions, predictions.validation)
    )
    # A handful of rows would be every other group's farthest, and could be read off their figures.
    compared = np.array([*known.values()]) & (test.counts.sum(axis=1) >= settings.min_group_size)
    return Task(
        predictions, settings, table(attribute=text(names), group=text(groups), compared=compared), test, validation
    )


def _aucs(rows: Predictions | None, keys: Sequence[tuple[str, str]], n_seeds: int) -> Aucs:
    aucs = Aucs(np.full(n_seeds, np.nan), np.full((len(keys), n_seeds), np.nan), np.zeros((len(keys), 2), int))
    if rows is None:
        return aucs
    at = [keys.index((attribute.name, group)) for attribute in rows.attributes for group in attribute.groups]
    aucs.overall[:], aucs.groups[at], aucs.counts[at] = seed_aucs(rows, rows.attributes)
    return aucs
