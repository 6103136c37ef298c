"""From contrasts to verdicts, for every verb.

A contrast is equivalent to 0 if its whole interval lies within the tolerance, which is the two one-sided tests of
Schuirmann (1987, Journal of Pharmacokinetics and Biopharmaceutics 15:657), each at half the level.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol, cast

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.failures import Failures
from realgap.stats.intervals import significance_level
from realgap.stats.multiplicity import Subjects, step_down


class Testable(Protocol):
    @property
    def value(self) -> Floats: ...

    def interval(self, confidence_level: float) -> tuple[Floats, Floats]: ...

    def p_value(self) -> Floats: ...


@dataclass(frozen=True)
class Hypotheses:
    """That each of some contrasts is 0, and that it lies beyond a tolerance."""

    contrast: Testable
    tolerance: Floats
    test: Ints
    """Numbers the tests. Mirror images share a number, and count once."""
    failures: Failures | None = None
    """None where no recipe is judged."""
    subjects: Subjects | None = None
    """What the hypotheses are about, each with the same number of them in a row. None if they are unrelated."""


@dataclass(frozen=True)
class Inference:
    """What the rows say of some hypotheses. All is NaN for a contrast that is undefined."""

    value: Floats
    low: Floats
    high: Floats
    p_value: Floats
    p_adjusted: Floats
    tolerance: Floats
    alpha: float
    n_tests: int
    """In the whole family."""
    failures: Failures

    @property
    def defined(self) -> Bools:
        """Whether there is a test. A value may lack one, and is then inconclusive."""
        return ~np.isnan(self.p_value)

    @property
    def significant(self) -> Bools:
        return self.p_adjusted < self.alpha

    @property
    def significant_alone(self) -> Bools:
        return self.p_value < self.alpha

    @property
    def within_tolerance(self) -> Bools:
        return (self.low > -self.tolerance) & (self.high < self.tolerance)

    @property
    def room(self) -> Floats:
        """How far the estimate lies inside the tolerance."""
        return self.tolerance - abs(self.value)

    @property
    def equivalent(self) -> Bools:
        """Once a seed has failed, a mean within tolerance is not enough: it must allow for more failures."""
        allowed_for = self.failures.allowance(self.alpha) < self.room
        return np.asarray(self.within_tolerance & ((self.failures.n_failed == 0) | allowed_for))

    @property
    def beyond_tolerance(self) -> Bools:
        return (self.low > self.tolerance) | (self.high < -self.tolerance)

    @property
    def verdict(self) -> NDArray[np.str_]:
        cases = {"undefined": np.isnan(self.value), "equivalent": self.equivalent, "gap": self.significant}
        return np.select(list(cases.values()), list(cases), "inconclusive")


@dataclass(frozen=True)
class _Tested:
    value: Floats
    interval: Callable[[float], tuple[Floats, Floats]]
    p_value: Callable[[], Floats]


def remembered(hypotheses: Hypotheses) -> Hypotheses:
    """For those that join many families: their own limits and p-values are worked out once."""
    contrast = hypotheses.contrast
    tested = _Tested(contrast.value, cache(contrast.interval), cache(contrast.p_value))
    return replace(hypotheses, contrast=cast(Testable, tested))


def infer(family: Sequence[Hypotheses], confidence_level: float) -> list[Inference]:
    """Judge hypotheses as one family. The p-values are corrected for it, and the intervals are not."""
    p_values = [each.contrast.p_value() for each in family]
    tests = [each.test * len(family) + number for number, each in enumerate(family)]
    subjects = [each.subjects or Subjects.unrelated(len(each.test)) for each in family]
    adjusted, n_tests = _adjust_together(np.concatenate(p_values), np.concatenate(tests), subjects)
    p_adjusted = np.split(adjusted, np.cumsum([len(each) for each in p_values[:-1]], dtype=int))
    alpha, results = significance_level(confidence_level), []
    for hypotheses, alone, together in zip(family, p_values, p_adjusted, strict=True):
        low, high = hypotheses.contrast.interval(confidence_level)
        tolerance = np.where(np.isnan(alone), np.nan, hypotheses.tolerance)
        value = hypotheses.contrast.value
        failures = hypotheses.failures or Failures.among(value[:, None], value, abs(value))
        results.append(Inference(value, low, high, alone, together, tolerance, alpha, n_tests, failures))
    return results


def _adjust_together(p_values: Floats, test: Ints, subjects: Sequence[Subjects]) -> tuple[Floats, int]:
    """Subjects with fewer tests than others are filled up with NaN."""
    widths = np.concatenate([np.full(*each.correlation.shape[:2]) for each in subjects])
    widest = max(each.correlation.shape[1] for each in subjects)
    is_test = (np.arange(widest) < widths[:, None]).ravel()
    filled, numbers = np.full(len(is_test), np.nan), np.full(len(is_test), -1)
    filled[is_test], numbers[is_test] = p_values, test
    adjusted, n_tests = adjust(filled, numbers, Subjects.concatenate([each.widened(widest) for each in subjects]))
    return adjusted[is_test], n_tests


def adjust(p_values: Floats, test: Ints, subjects: Subjects) -> tuple[Floats, int]:
    """Adjusted p-values, and the number of tests. Entries with the same `test` count once, and NaN not at all."""
    _, first, same = np.unique(test, return_index=True, return_inverse=True)
    distinct = np.full(subjects.correlation.shape[:2], np.nan)
    distinct.flat[first] = p_values[first]
    return step_down(distinct, subjects).ravel()[first][same], int((~np.isnan(distinct)).sum())
