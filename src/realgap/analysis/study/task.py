"""One task of a study, measured once: every seed's values on the test and validation rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.model import Model
from realgap.analysis.schemas.study import is_auc
from realgap.analysis.settings import Settings
from realgap.analysis.study.metric import merit, studied_metric, tolerance_at
from realgap.analysis.study.settings import StudySettings
from realgap.analysis.study.values import Values, every_seed, seed_values
from realgap.analysis.tables import table, text
from realgap.checks import FRACTION
from realgap.data.columns.groups import with_absent
from realgap.data.predictions import Predictions
from realgap.metrics import METRICS, Metric
from realgap.stats.arrays import Bools, Ints
from realgap.stats.sample import Sample, rows_by_code

ALL = "(all)"
"""The scope that pools the groups of all attributes."""
GROUP = ("attribute", "group")
ROUNDING = 1e-12
_NEAR = 0.2
"""By default a near-best seed is within this share of an audit's tolerance."""


@dataclass(frozen=True, eq=False)
class Task:
    model: Model
    """With every seed."""
    metric: Metric
    settings: StudySettings
    groups: pl.DataFrame
    """The attribute, name and whether it is `compared`, of each group in the test or validation rows."""
    test: Values
    validation: Values

    @property
    def predictions(self) -> Predictions:
        return self.model.predictions

    @property
    def sample(self) -> Sample:
        return self.model.sample

    @cached_property
    def tolerance(self) -> float:
        """An audit's, for values like those of the best seed on the validation rows, or else on the test rows."""
        overall = (self.validation if self.is_validated else self.test).overall
        return tolerance_at(self.metric, overall[np.nan_to_num(merit(self.metric, overall), nan=-np.inf).argmax()])

    @property
    def unit(self) -> float:
        """What is to this metric as 1 is to the AUC. Limits that are set for the AUC are multiplied by it."""
        return self.tolerance / METRICS["auc"].scale.tolerance or 1.0

    @property
    def rounding(self) -> float:
        """Values that differ by less are the same."""
        return ROUNDING * self.unit

    @property
    def epsilon(self) -> float:
        return self.settings.epsilon or float(f"{_NEAR * self.tolerance:.2g}")

    @property
    def is_validated(self) -> bool:
        return bool(self.validation.valued.any())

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
        merits = merit(self.metric, self.validation.overall)
        return np.asarray(merits >= np.fmax.reduce(merits) - margin - self.rounding)

    def group_keys(self, index: Ints) -> dict[str, Any]:
        return {name: self.groups[name].gather(index) for name in GROUP}

    def seed_keys(self, index: Ints) -> dict[str, Any]:
        near_best = pl.Series(self.within(self.epsilon)[index])
        return {
            "seed": text(self.predictions.seeds, index),
            "near_best": near_best if self.is_validated else near_best.clear(len(index)),
        }


def measure_task(predictions: Predictions, settings: StudySettings) -> Task:
    metric = studied_metric(predictions, settings.metric, settings.better)
    if metric.is_out_of_one:
        FRACTION("--epsilon", settings.epsilon)
    known: dict[tuple[str, str], bool] = {}
    for versions in zip(*(rows.attributes for rows in (predictions, predictions.validation) if rows), strict=True):
        for attribute in (*versions, with_absent(versions[0])):
            for group, is_known in zip(attribute.groups, attribute.known, strict=True):
                known.setdefault((attribute.name, group), is_known)
    names, groups = zip(*known, strict=True)
    model = every_seed(predictions, metric)
    test, validation = (
        _values(each, metric, list(known), len(predictions.seeds)) for each in (model, _on_validation(model))
    )
    # A handful of rows would be every other group's farthest, and could be read off their figures.
    compared = np.array([*known.values()]) & (test.counts.sum(axis=1) >= settings.min_group_size)
    if not is_auc(metric):  # whose ranks among the other label hide even a few cases
        compared &= ~test.defined | (test.cases[:-1] > settings.min_group_size - 1e-6)
    described = table(attribute=text(names), group=text(groups), compared=compared)
    return Task(model, metric.at(model.rule), settings, described, test, validation)


def _on_validation(model: Model) -> Model | None:
    """Rows are flagged there by their own thresholds or decisions, and otherwise by those of the test rows' seeds."""
    if (rows := model.predictions.validation) is None:
        return None
    own = Model.of(rows, Settings())
    return replace(own, seeds=model.seeds, cuts=own.cuts or model.cuts, certainty=model.certainty)


def _values(model: Model | None, metric: Metric, keys: Sequence[tuple[str, str]], n_seeds: int) -> Values:
    """With a place for each of the groups, whether or not these rows have it."""
    overall, groups = np.full(n_seeds, np.nan), np.full((len(keys), n_seeds), np.nan)
    counts, (cases, rarest) = np.zeros((len(keys), 2), int), np.zeros((2, len(keys) + 1))
    if model is not None:
        attributes = model.predictions.attributes
        at = [keys.index((attribute.name, group)) for attribute in attributes for group in attribute.groups]
        found = seed_values(model, metric, attributes)
        overall, groups[at], counts[at] = found.overall, found.groups, found.counts
        cases[[*at, -1]], rarest[[*at, -1]] = found.cases, found.rarest
    return Values(overall, groups, counts, cases, rarest)
