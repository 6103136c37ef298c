"""The rows that a plan assumes, and the statistic that an audit would find in so many of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from realgap.metrics.formulas import Benefits, Formula, RowValues, Terms
from realgap.stats.arrays import Floats
from realgap.stats.dispersion import WHOLES
from realgap.stats.intervals import Statistic
from realgap.stats.ranking import precision_terms
from realgap.stats.roots import find_root
from realgap.stats.tails import Tails

_Z = np.linspace(-8, 8, 4001)
_DENSITY = np.exp(-(_Z**2) / 2) / np.exp(-(_Z**2) / 2).sum()
_MOST_SEPARATION = 8.0


@dataclass(frozen=True)
class Population:
    """The amounts that a row can have, and the chance of each."""

    amounts: Floats
    chances: Floats

    @classmethod
    def normal(cls, mean: float, sd: float) -> Self:
        return cls(mean + sd * _Z, _DENSITY)

    @classmethod
    def gamma(cls, mean: float, sd: float) -> Self:
        """Amounts that cannot be negative, and so are the more skewed the more they vary."""
        return cls(special.gammainccinv((mean / sd) ** 2, special.ndtr(-_Z)) * sd**2 / mean, _DENSITY)

    @classmethod
    def calibrated(cls, terms: Terms, prevalence: float, separation: float) -> Self:
        """A metric's value plus each row's influence on it, for a model whose risks are right. Its log odds are normal
        with equal spread, and so many standard deviations higher in the positives."""
        label, scores = np.repeat([False, True], len(_Z)), np.append(_Z, _Z + separation)[None]
        chances = np.outer([1 - prevalence, prevalence], _DENSITY).ravel()
        if isinstance(terms, RowValues | Benefits):
            risks = special.expit(special.logit(prevalence) + separation * (scores - separation / 2))
            above, below = terms.values(label, risks, np.zeros(1, int))[:, 0]
        else:
            above, below = precision_terms(scores, label, chances)[:, 0]
        value = (above @ chances) / (below @ chances)
        return cls(value + (above - value * below) / (below @ chances), chances)

    @cached_property
    def mean(self) -> float:
        return float(self.amounts @ self.chances)

    @cached_property
    def sd(self) -> float:
        return float(np.sqrt((self.amounts - self.mean) ** 2 @ self.chances))

    def statistic(self, formula: Formula, n: float, value: Floats, sd: Floats) -> Statistic:
        """Of `n` rows of this shape, at another value and spread, with the extremes that the audit would lend them."""
        sizes = np.full(len(WHOLES), n)
        tails = replace(self._tails, n_units=sizes, skewness=self._tails.skewness / np.sqrt(n))
        shape = tails.shape(sizes, of_squares=formula.is_root)[:1]
        shape["is_root"] = formula.is_root
        to_ends = [abs(end - value) / n for end in formula.support] if formula.support else np.zeros((2, 1))
        for way, to_end in zip(("down", "up"), to_ends, strict=True):
            shape[way] = np.maximum(shape[way] * sd, to_end)
        return Statistic.student(value, sd / np.sqrt(n) / (2 * value if formula.is_root else 1), max(n - 1, 1), shape)

    @cached_property
    def _tails(self) -> Tails:
        """Of one row, in standard deviations."""
        tails, deviations = Tails.blank(len(WHOLES)), (self.amounts - self.mean) / self.sd
        outer = 0.5 ** np.arange(1, 1 + tails.pooled_ends.shape[-1])
        for way, outwards in enumerate((-deviations, deviations)):
            order = outwards.argsort()[::-1]
            chances, sums = (np.append(0, each[order].cumsum()) for each in (self.chances, self.chances * outwards))
            tails.pooled_ends[:, way] = np.interp(outer, chances, sums) / outer
        tails.skewness[:] = deviations**3 @ self.chances
        return tails


def calibrated_range(terms: Terms, prevalence: float) -> tuple[float, float]:
    """A metric's value in the worst and in the best of the `calibrated` models."""
    worst, best = (Population.calibrated(terms, prevalence, each).mean for each in (0, _MOST_SEPARATION))
    return worst, best


def separation_for(terms: Terms, prevalence: float, value: float) -> float:
    """That of the `calibrated` model with this value, which must be in its range."""
    worst, best = calibrated_range(terms, prevalence)

    def beyond(separation: Floats) -> Floats:
        return np.array([(Population.calibrated(terms, prevalence, separation[0]).mean - value) / (best - worst)])

    return float(find_root(beyond, np.zeros(1), np.array([_MOST_SEPARATION]), precision=1e-4)[0])


def separation_at(auc: float) -> float:
    return float(np.sqrt(2) * special.ndtri(auc))


def macro_f1_cases(shares: Floats, value: float) -> float:
    """The 0/1 cases that a row is worth, by the delta method. The model knows the class of some rows, and guesses that
    of the others by the classes' shares, so each class is predicted as often as it occurs."""
    n_classes = len(shares)
    known = max(value - 1 / n_classes, 0) / (1 - 1 / n_classes)
    cells = known * np.diag(shares) + (1 - known) * np.outer(shares, shares)
    scores = cells.diagonal() / shares
    lost = scores / (2 * shares)
    influence = (np.diag(1 / shares) - lost[:, None] - lost) / n_classes
    return float(scores.mean() * (1 - scores.mean()) / (cells * influence**2).sum())
