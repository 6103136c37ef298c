"""What an audit would find in one side of a gap, from its true value and its number of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from realgap.metrics import Metric
from realgap.stats.arrays import Floats
from realgap.stats.dispersion import PRIOR_WEIGHT
from realgap.stats.intervals import SMOOTH, Statistic
from realgap.stats.populations import Population
from realgap.stats.power import auc_dispersion

_FARTHEST = 1000
"""No gap is sought beyond so many standard deviations of a row."""


@dataclass(frozen=True)
class Side(ABC):
    value: float
    """The reference's."""
    assumes: str | None
    """In words, what is taken for granted beyond the options."""
    fewest: float = field(default=0.0, kw_only=True)
    """The rows without which a side is likely to have no value, or no spread."""

    @abstractmethod
    def statistic(self, value: Floats, rows: float) -> Statistic: ...

    @property
    def rises(self) -> bool:
        """Whether the group is taken to lie above the reference. The way in which rows vary more is the harder."""
        return self.value < 0.5

    @property
    def widest(self) -> float:
        """The largest gap that way."""
        return max(self.value, 1 - self.value)

    @property
    def grows_evenly(self) -> bool:
        """Whether twice the rows are twice the cases, and nothing else."""
        return True


@dataclass(frozen=True)
class Rate(Side):
    cases: float
    """For each row."""
    success_weight: float = 1.0

    def statistic(self, value: Floats, rows: float) -> Statistic:
        return Statistic.proportion(value, np.full(1, rows * self.cases), self.success_weight)


@dataclass(frozen=True)
class Area(Side):
    cases: float

    def statistic(self, value: Floats, rows: float) -> Statistic:
        return Statistic.proportion(value, rows * self.cases / auc_dispersion(value), smoothing=SMOOTH)


@dataclass(frozen=True)
class Fraction(Side):
    """A mean of amounts from 0 to 1. In few cases, the audit takes them to vary more like 0/1 cases than they do."""

    metric: Metric
    population: Population
    cases: float

    def statistic(self, value: Floats, rows: float) -> Statistic:
        n, formula = rows * self.cases, self.metric.formula
        dispersion = self.cases * self.population.sd**2 / (self.value * (1 - self.value))
        squares = n * value * (1 - value)
        borrowed = PRIOR_WEIGHT / (squares + PRIOR_WEIGHT) * max(1 - dispersion, 0)
        found = Statistic.proportion(value, n / (dispersion + borrowed))
        error = np.sqrt(dispersion * squares) / n
        if formula.terms.is_skewed:
            found = replace(found, shape=self.population.statistic(formula, rows, value, error * np.sqrt(rows)).shape)
        return replace(found, standard_error=error)

    @property
    def grows_evenly(self) -> bool:
        return False


@dataclass(frozen=True)
class Amount(Side):
    """A mean in the user's units, or the root of one."""

    metric: Metric
    population: Population
    stretch: Callable[[Floats], Floats]
    """From a side's value to its rows' standard deviation, as a multiple of the reference's."""
    fewest: float = field(default=2.0, kw_only=True)

    def statistic(self, value: Floats, rows: float) -> Statistic:
        return self.population.statistic(self.metric.formula, rows, value, self.population.sd * self.stretch(value))

    @property
    def rises(self) -> bool:
        return True

    @property
    def widest(self) -> float:
        if support := self.metric.formula.support:
            return support[1] - self.value
        return _FARTHEST * (self.value if self.metric.formula.is_root else self.population.sd)

    @property
    def grows_evenly(self) -> bool:
        return False
