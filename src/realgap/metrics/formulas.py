"""How metrics are computed: as ratios of weighted sums over rows.

Each row adds to four terms. The first two depend on the seed, and the last two follow from those and the row's label.
A formula's numerators and denominators are linear in the terms, so all formulas on the same terms share one pass over
the scores.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from realgap.metrics.rules import Rule

Array = NDArray[Any]
RowFunction = Callable[[Array, Array], Array]
"""From the labels, and some seeds' scores, to a number for each seed and row."""
FEWEST_TO_FIT = 10
"""With fewer cases of either outcome, a regression's standard errors do not hold."""


@dataclass(frozen=True)
class OneClass:
    """The rows as a yes or no: one class against the rest."""

    number: int
    by_score: bool
    """Whether they are judged by that class's score, and not by the class that was predicted."""


View = OneClass | Literal["uncensored"] | None
"""How some terms see the rows. "uncensored" is for those that ask nothing of the outcome, and so need no follow-up."""


@dataclass(frozen=True)
class Terms:
    """Two terms that depend on the seed, and then the weights of the positives and of the negatives."""

    view: View = field(default=None, kw_only=True)

    is_skewed: ClassVar[bool] = False
    """Whether the limits must allow for rare rows with a large influence."""
    loadings: ClassVar[Array] = np.eye(4, 2)
    """How all four move with the first two."""
    every_row: ClassVar[Array] = np.array([0.0, 0, 1, 1])
    """The terms that add up to a row's weight."""

    def complete(self, varying: Array, by_label: Array) -> Array:
        """All four, along the first axis."""
        return np.concatenate([varying, np.broadcast_to(by_label, varying.shape)])

    def without_skill(self, totals: Array) -> list[Array]:
        """What totals, with the terms along the last axis, may become under a model that has learnt nothing."""
        return [totals * [0, 1, 1, 1]]


@dataclass(frozen=True)
class Placements(Terms):
    """The placements of the positives and of the negatives: the share of the other label that a row is ranked rightly
    against, with ties counted half."""

    def without_skill(self, totals: Array) -> list[Array]:
        return [totals[..., [2, 3, 2, 3]] * [0.5, 0.5, 1, 1]]


@dataclass(frozen=True)
class RowValues(Terms):
    """Any numerator and denominator for each row."""

    numerator: RowFunction
    denominator: RowFunction | None = None
    """Without one, each row counts once."""
    of_true_class: bool = False
    """Whether the score that is read is that of the row's true class."""

    def values(self, label: Array, scores: Array, seeds: Array) -> Array:
        values = np.empty((2, *scores.shape))
        values[0], values[1] = self.numerator(label, scores), self.denominator(label, scores) if self.denominator else 1
        return values


@dataclass(frozen=True)
class Amounts(RowValues):
    """The same, where the numerator is no share of the denominator."""

    is_skewed: ClassVar[bool] = True


@dataclass(frozen=True)
class ClassAverage(Terms):
    """The mean over classes of their recalls or F1 scores, as a weighted share of right predictions in each domain."""

    of: Literal["recall", "f1"]
    counted: tuple[bool, ...] = ()
    """For each class, whether it is among those averaged: one that is only ever predicted is not."""


@dataclass(frozen=True)
class Precisions(Terms):
    """The second term marks the positives. The first is the precision at a positive's score, plus the row's influence
    on the precisions of the positives below it. A rare negative with a top score has a great deal."""

    is_skewed: ClassVar[bool] = True


@dataclass(frozen=True)
class Recalibration(Terms):
    """A coefficient of the logistic regression of the outcome on the scores' log odds, fitted in each domain.

    The second term marks the rarer outcome. The first is that times the coefficient, plus the row's influence on it.
    """

    coefficient: Literal["slope", "intercept"]


@dataclass(frozen=True)
class Flagged(Terms):
    """Terms that depend on which rows are flagged."""

    rule: Rule | None = None


@dataclass(frozen=True)
class Benefits(Flagged):
    """1 for a true positive, less `odds` for a false one. The second term is 1."""

    odds: float = 1.0

    is_skewed: ClassVar[bool] = True

    def values(self, label: Array, scores: Array, seeds: Array) -> Array:
        values = np.ones((2, *scores.shape))
        values[0] = np.where(label, 1, -self.odds) * (self.rule(scores, seeds) if self.rule else 0)
        return values


@dataclass(frozen=True)
class Resampled(Flagged):
    """Any function of a domain's rows. The first term is its value plus the row's influence on that, and the second
    is 1."""

    function: Callable[[Array, Array, Array], float] | None = None
    """Of the labels, one seed's predictions and the weights. NaN where it has no value."""
    of_flags: bool = False
    of_class_scores: bool = False
    """Whether the predictions are the rule's flags, or rows × classes, and not the scores."""

    is_skewed: ClassVar[bool] = True


@dataclass(frozen=True)
class Confusion(Flagged):
    """The cells of the confusion table. Without a rule, no row is flagged."""

    loadings: ClassVar[Array] = np.vstack([np.eye(2), -np.eye(2)])
    every_row: ClassVar[Array] = np.ones(4)

    def values(self, label: Array, scores: Array, seeds: Array) -> Array:
        flags = self.rule(scores, seeds) if self.rule else np.zeros(scores.shape, bool)
        return np.stack([flags & label, flags & ~label])

    def complete(self, varying: Array, by_label: Array) -> Array:
        cells = super().complete(varying, by_label)
        flagged, unflagged = cells[:2], cells[2:]
        unflagged -= flagged
        unflagged *= unflagged > 1e-11 * flagged  # all flagged means none left, whatever the rounding
        return cells

    def without_skill(self, totals: Array) -> list[Array]:
        """Every row is flagged alike: as often as the negatives are now, or as all rows are."""
        flagged, by_label = totals[..., :2], totals[..., :2] + totals[..., 2:]
        with np.errstate(invalid="ignore"):
            rates = (
                flagged[..., 1:] / by_label[..., 1:],
                flagged.sum(-1, keepdims=True) / by_label.sum(-1, keepdims=True),
            )
        return [np.concatenate([by_label * rate, by_label * (1 - rate)], axis=-1) for rate in rates]


CELLS = ("tp", "fp", "fn", "tn")
TP, FP, FN, TN = np.eye(4)


@dataclass(frozen=True, eq=False)
class Formula:
    """A ratio, or the mean of several."""

    terms: Terms
    numerators: Array
    denominators: Array
    """Ratios × terms."""
    degree: int = 1
    """2 for a U-statistic over pairs of rows, on which each row has twice the influence that it has on a mean."""
    trials: Array | None = None
    """Where the numerator counts events and the denominator is no count: the rows among which they occur."""
    is_root: bool = False
    """Whether the value is the square root of the ratio."""
    origin: float = 0.0
    """What was taken from each row's value, so that squares keep their digits, and is added to the ratio again."""
    collapse: float | None = None
    """How far a training that learnt nothing would move the value, where the totals cannot tell."""
    support: tuple[float, float] | None = None
    """The least and the most that a row's amount can be, if that is known."""

    @property
    def cases(self) -> Array:
        """The denominators of the plain proportions."""
        return self.denominators if self.trials is None else self.trials

    @cached_property
    def success_weight(self) -> float:
        """How many failures one success counts for, in a single ratio of cells."""
        if not isinstance(self.terms, Confusion) or len(self.numerators) > 1:
            return 1.0
        return float(self.numerators.max() / (self.cases - self.numerators).max())


def ratio(numerator: Array, denominator: Array) -> Formula:
    """Of cells of the confusion table, as in `ratio(TP, TP + FN)`."""
    return Formula(Confusion(), numerator[None], denominator[None])


def mean_of(*ratios: Formula) -> Formula:
    numerators, denominators = np.hstack([(each.numerators, each.denominators) for each in ratios])
    return Formula(ratios[0].terms, numerators, denominators)


def first_over_second(terms: Terms, **more: Any) -> Formula:
    return Formula(terms, np.eye(4)[:1], np.eye(4)[1:2], **more)


def row_ratio(numerator: RowFunction, denominator: RowFunction | None = None) -> Formula:
    """One sum over rows divided by another, which by default makes a mean."""
    return first_over_second(RowValues(numerator, denominator))


def observed_over(expected: RowFunction) -> Formula:
    """The outcomes over their expected number."""
    formula = row_ratio(lambda label, scores: np.broadcast_to(label, scores.shape), expected)
    return replace(formula, trials=Terms.every_row[None])


def fitted(coefficient: Literal["slope", "intercept"]) -> Formula:
    return first_over_second(Recalibration(coefficient))


CONCORDANCE = Formula(Placements(), np.eye(4)[:2], np.eye(4)[2:], degree=2)
"""The mean placement, which is the same among the positives and the negatives."""
