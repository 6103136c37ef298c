"""Remedies, each fitted on a run's validation rows and applied to its test rows, whose labels it never sees."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from realgap.data.columns.groups import find_attribute
from realgap.data.predictions import Attribute, Predictions
from realgap.metrics.rules import Threshold
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.thresholds import for_flag_rate

FEWEST_CASES = 10
"""A group with fewer validation cases than this keeps what is common to all."""
EQUALISED = {"equal-tpr": "tpr", "equal-fpr": "fpr", "equal-selection-rate": "selection_rate"}
REMEDIES = ("ensemble", "recalibration", *EQUALISED)


class Choice(NamedTuple):
    """Whom a remedy is fitted for. Groups are numbered as in the test rows."""

    groups: Sequence[int] = ()
    """Those that get a threshold or a calibration of their own."""
    anchor: int | None = None
    """The group whose rate their thresholds aim at. Without one, they aim at the overall rate."""


@dataclass(frozen=True, eq=False)
class Fitter:
    test: Predictions
    validation: Predictions
    attribute: str
    missed: set[str] = field(default_factory=set)
    """The remedies that ties kept from their target."""

    def apply(self, remedy: str, choice: Choice | None = None) -> Predictions:
        """With no `choice`, for every group that has enough cases."""
        if remedy == "ensemble":
            seeds = self.test.independent
            scores = [each.scores[seeds].mean(axis=0, dtype=np.float64)[None] for each in (self.validation, self.test)]
            single = replace(self.test, seeds=("ensemble",), pairs=None, crossed=False)
            return self._flagging_as_many(single, scores, self._rates(np.True_)[seeds].mean(keepdims=True))
        choice = choice or Choice(self.fittable(remedy))
        if remedy == "recalibration":
            return self._flagging_as_many(self.test, self._recalibrated(choice.groups), self._rates(np.True_))
        return self._equalised(remedy, choice)

    @cached_property
    def tested(self) -> Attribute:
        return find_attribute(self.test.attributes, self.attribute)

    @cached_property
    def codes(self) -> Ints:
        """Each validation row's group. Those that the test rows lack share the number after the last."""
        seen, numbers = find_attribute(self.validation.attributes, self.attribute), self.tested.groups
        return np.array([numbers.index(each) if each in numbers else len(numbers) for each in seen.groups])[seen.codes]

    @cached_property
    def weight(self) -> Floats:
        weight = self.validation.weight
        return np.ones(len(self.validation.label)) if weight is None else weight / weight.mean()

    def n_cases(self, remedy: str) -> Ints:
        """Each group's validation rows that a remedy is fitted on. For a calibration, those of the rarer label."""
        kinds = [self._among(remedy)] if remedy in EQUALISED else [self.validation.label, ~self.validation.label]
        n_groups = len(self.tested.groups)
        counts = [np.bincount(self.codes[rows & (self.weight > 0)], minlength=n_groups)[:n_groups] for rows in kinds]
        return np.asarray(np.min(counts, axis=0))

    def fittable(self, remedy: str) -> list[int]:
        return np.flatnonzero((self.n_cases(remedy) >= FEWEST_CASES) & self.tested.known).tolist()

    def validation_flags(self, remedy: str, choice: Choice) -> Bools:
        """What a threshold for each group does to the rows that it was fitted on."""
        return _flags(self.validation, self.codes, self._thresholds(remedy, choice))

    def _among(self, remedy: str) -> Bools:
        label = self.validation.label
        return {"tpr": label, "fpr": ~label, "selection_rate": np.ones_like(label)}[EQUALISED[remedy]]

    def _rates(self, among: Any) -> Floats:
        """The share of these validation rows that each seed flags."""
        weight = self.weight * among
        return np.asarray(_flags(self.validation, self.codes, {}) @ (weight / weight.sum()))

    def _flagging_as_many(self, model: Predictions, scores: Sequence[Floats], rates: Floats) -> Predictions:
        validation, test = scores
        cuts = [_cut(row, rate, self.weight) for row, rate in zip(validation, rates, strict=True)]
        return replace(model, scores=test, thresholds=np.array(cuts), validation=None)

    def _targets(self, remedy: str, choice: Choice) -> Floats:
        return self._rates(self._among(remedy) & (choice.anchor is None or self.codes == choice.anchor))

    def _cases(self, remedy: str, group: int) -> tuple[Floats, Floats]:
        """A group's scores and weights, in the validation rows that a threshold is fitted on."""
        rows = self._among(remedy) & (self.codes == group)
        return self.validation.scores[:, rows], self.weight[rows]

    def _thresholds(self, remedy: str, choice: Choice) -> dict[int, Threshold]:
        """For each group, those at which each seed has its target rate."""
        rules, targets = {}, self._targets(remedy, choice) if choice.groups else ()
        for group in choice.groups:
            scores, weight = self._cases(remedy, group)
            rules[group] = Threshold(np.array([_cut(*seed, weight) for seed in zip(scores, targets, strict=True)]))
        return rules

    def _equalised(self, remedy: str, choice: Choice) -> Predictions:
        rules = self._thresholds(remedy, choice)
        for group, rule in rules.items():
            scores, weight = self._cases(remedy, group)
            reached = rule(scores) @ weight / weight.sum()
            if abs(reached - self._targets(remedy, choice)).mean() > 0.02 + weight.max() / weight.sum():
                self.missed.add(remedy)
        flags = _flags(self.test, self.tested.codes, rules)
        return replace(self.test, scores=flags.astype(np.float32), kind="decision", validation=None)

    @cached_property
    def logits(self) -> Sequence[Floats]:
        """Of the validation and the test rows, standardised for each seed."""
        logits = [each.scores.astype(np.float64) for each in (self.validation, self.test)]
        if min(each.min() for each in logits) >= 0 and max(each.max() for each in logits) <= 1:
            logits = [special.logit(each.clip(1e-12, 1 - 1e-12)) for each in logits]
        centre, scale = logits[0].mean(axis=1, keepdims=True), logits[0].std(axis=1, keepdims=True).clip(1e-300)
        return [(each - centre) / scale for each in logits]

    @cached_property
    def common_risks(self) -> Sequence[Floats]:
        """Platt scaling of all groups together, on the validation and the test rows."""
        slopes, intercepts = self._lines(np.ones(len(self.codes), bool))
        return [special.expit(slopes * each + intercepts) for each in self.logits]

    def _lines(self, rows: Bools) -> Floats:
        """Platt's slopes and intercepts for these validation rows, each as a column with a row for each seed."""
        from sklearn.linear_model import LogisticRegression

        label, weight = self.validation.label[rows], self.weight[rows]
        fits = (
            LogisticRegression(solver="newton-cholesky").fit(x[:, None], label, weight) for x in self.logits[0][:, rows]
        )
        return np.array([(fit.coef_.item(), fit.intercept_.item()) for fit in fits]).T[:, :, None]

    def _recalibrated(self, groups: Sequence[int]) -> Sequence[Floats]:
        """Platt scaling within each of these groups, on the validation and the test rows."""
        calibrated = [each.copy() for each in self.common_risks]
        for group in groups:
            slopes, intercepts = self._lines(self.codes == group)
            for risks, logits, codes in zip(calibrated, self.logits, (self.codes, self.tested.codes), strict=True):
                own = codes == group
                fitted = special.expit(slopes * logits[:, own] + intercepts)
                risks[:, own] = np.where(slopes > 0, fitted, risks[:, own])  # luck must not turn a ranking over
        return calibrated


def _flags(rows: Predictions, codes: Ints, rules: dict[int, Threshold]) -> Bools:
    """At the run's thresholds, but for the groups that have their own."""
    assert rows.thresholds is not None
    flags = Threshold(rows.thresholds)(rows.scores)
    for group, rule in rules.items():
        flags[:, codes == group] = rule(rows.scores[:, codes == group])
    return flags


def _cut(scores: Floats, rate: float, weight: Floats) -> float:
    """Halfway between the lowest score to flag and the next, so that a small group's new rows are not cut short."""
    if rate <= 0:
        return np.inf
    lowest = for_flag_rate(scores, rate, weight)
    below = scores[scores < lowest]
    middle = scores.dtype.type((lowest + float(below.max())) / 2) if len(below) else lowest
    return float(middle) if not len(below) or middle > below.max() else lowest
