"""Remedies, each fitted on a run's validation rows and applied to its test rows, whose labels it never sees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from realgap.data.columns.groups import find_attribute
from realgap.data.predictions import Predictions
from realgap.metrics.rules import Threshold
from realgap.stats.arrays import Bools, Floats
from realgap.stats.thresholds import for_flag_rate

FEWEST_CASES = 10
"""A group with fewer validation cases than this keeps what is common to all."""
EQUALISED = {"equal-tpr": "tpr", "equal-fpr": "fpr", "equal-selection-rate": "selection_rate"}
REMEDIES = ("ensemble", "recalibration", *EQUALISED)


@dataclass(frozen=True, eq=False)
class Fitter:
    test: Predictions
    validation: Predictions
    attribute: str
    unfitted: set[str] = field(default_factory=set)
    """The groups that some remedy had too few cases for."""
    missed: set[str] = field(default_factory=set)
    """The remedies that ties kept from their target."""

    def apply(self, remedy: str) -> Predictions:
        if remedy == "ensemble":
            seeds = self.test.independent
            scores = [each.scores[seeds].mean(axis=0, dtype=np.float64)[None] for each in (self.validation, self.test)]
            single = replace(self.test, seeds=("ensemble",), pairs=None, crossed=False)
            return self._flagging_as_many(single, scores, self._rates(np.True_)[seeds].mean(keepdims=True))
        if remedy == "recalibration":
            return self._flagging_as_many(self.test, self._recalibrated(), self._rates(np.True_))
        return self._equalised(remedy)

    @cached_property
    def _weight(self) -> Floats:
        weight = self.validation.weight
        return np.ones(len(self.validation.label)) if weight is None else weight / weight.mean()

    def _rates(self, among: Any) -> Floats:
        """The share of these validation rows that each seed flags."""
        assert self.validation.thresholds is not None
        weight = self._weight * among
        return np.asarray(Threshold(self.validation.thresholds)(self.validation.scores) @ (weight / weight.sum()))

    def _groups(self, *needed: Bools) -> Iterator[tuple[Bools, Bools]]:
        """The validation and test rows of each known group that has enough of each kind of row that is `needed`."""
        seen, tested = (find_attribute(each.attributes, self.attribute) for each in (self.validation, self.test))
        for code, name in enumerate(tested.groups):
            own = seen.codes == (seen.groups.index(name) if name in seen.groups else -1)
            if all((own & rows & (self._weight > 0)).sum() >= FEWEST_CASES for rows in needed) and tested.known[code]:
                yield own, tested.codes == code
            else:
                self.unfitted.add(name)

    def _flagging_as_many(self, model: Predictions, scores: Sequence[Floats], rates: Floats) -> Predictions:
        validation, test = scores
        cuts = [_cut(row, rate, self._weight) for row, rate in zip(validation, rates, strict=True)]
        return replace(model, scores=test, thresholds=np.array(cuts), validation=None)

    def _equalised(self, remedy: str) -> Predictions:
        """Each group gets the threshold at which its rate is the one that the seed had overall."""
        assert self.test.thresholds is not None
        label = self.validation.label
        among = {"tpr": label, "fpr": ~label, "selection_rate": np.ones_like(label)}[EQUALISED[remedy]]
        flags, rates = Threshold(self.test.thresholds)(self.test.scores), self._rates(among)
        for own, tested in self._groups(among):
            scores, weight = self.validation.scores[:, own & among], self._weight[own & among]
            rule = Threshold(np.array([_cut(row, rate, weight) for row, rate in zip(scores, rates, strict=True)]))
            reached = rule(scores) @ weight / weight.sum()
            if abs(reached - rates).mean() > 0.02 + weight.max() / weight.sum():
                self.missed.add(remedy)
            flags[:, tested] = rule(self.test.scores[:, tested])
        return replace(self.test, scores=flags.astype(np.float32), kind="decision", validation=None)

    def _recalibrated(self) -> Sequence[Floats]:
        """Platt scaling within each group, on the validation and the test rows."""
        from sklearn.linear_model import LogisticRegression

        label, logits = self.validation.label, [each.scores.astype(np.float64) for each in (self.validation, self.test)]
        if min(each.min() for each in logits) >= 0 and max(each.max() for each in logits) <= 1:
            logits = [special.logit(each.clip(1e-12, 1 - 1e-12)) for each in logits]
        centre, scale = logits[0].mean(axis=1, keepdims=True), logits[0].std(axis=1, keepdims=True).clip(1e-300)
        logits = [(each - centre) / scale for each in logits]
        calibrated = [np.empty(each.shape) for each in logits]
        everyone = np.ones(len(label), bool), np.ones(len(self.test.label), bool)
        for rows in (everyone, *self._groups(label, ~label)):
            for seed, scores in enumerate(logits[0][:, own := rows[0]]):
                line = LogisticRegression(solver="newton-cholesky").fit(scores[:, None], label[own], self._weight[own])
                if line.coef_.item() > 0 or rows is everyone:  # luck must not turn a group's ranking over
                    for target, source, chosen in zip(calibrated, logits, rows, strict=True):
                        target[seed, chosen] = special.expit(
                            line.coef_.item() * source[seed, chosen] + line.intercept_.item()
                        )
        return calibrated


def _cut(scores: Floats, rate: float, weight: Floats) -> float:
    """Halfway between the lowest score to flag and the next, so that a small group's new rows are not cut short."""
    if rate <= 0:
        return np.inf
    lowest = for_flag_rate(scores, rate, weight)
    below = scores[scores < lowest]
    middle = scores.dtype.type((lowest + float(below.max())) / 2) if len(below) else lowest
    return float(middle) if not len(below) or middle > below.max() else lowest
