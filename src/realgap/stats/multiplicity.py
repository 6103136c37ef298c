"""The correction for testing many things at once: Holm's step-down (1979, Scandinavian Journal of Statistics 6:65).

Two things sharpen it. A group with a handful of cases, where little could be found, gets a smaller part of the error
rate, as in Holm's weighted form. And a group's metrics are correlated, so the chance that any of them errs is less
than the sum of their chances, by the bound of Hunter (1976, Journal of Applied Probability 13:597).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from realgap.stats.arrays import Arrays, Floats, Ints, divide

FULL_WEIGHT = 20
"""The cases from which a subject has a full part of the error rate."""
_MOST_EDGES = 100_000
"""In a huge family Hunter's bound is worked out at some steps only, and serves for those that follow."""


@dataclass(frozen=True)
class Subjects(Arrays):
    """What several tests are about, such as a group against its reference on each metric."""

    cases: Floats
    correlation: Floats
    """Subjects × tests × tests."""

    @classmethod
    def unrelated(cls, n_subjects: int) -> Self:
        """With one test each, and equal weights."""
        return cls(np.full(n_subjects, float(FULL_WEIGHT)), np.ones((n_subjects, 1, 1)))

    def widened(self, n_tests: int) -> Self:
        """With room for so many tests of each, those that are added being related to nothing."""
        more = (0, n_tests - self.correlation.shape[1])
        return type(self)(self.cases, np.pad(self.correlation, ((0, 0), more, more)))

    @property
    def weight(self) -> Floats:
        return np.asarray(self.cases.clip(1, FULL_WEIGHT) / FULL_WEIGHT)


def step_down(p_values: Floats, subjects: Subjects) -> Floats:
    """Adjusted p-values, as subjects × tests. NaN is no test."""
    adjusted, weight = np.full(p_values.shape, np.nan), subjects.weight
    weighted = (p_values / weight[:, None]).ravel()
    order = np.argsort(weighted, kind="stable")[: np.count_nonzero(~np.isnan(weighted))]
    step, level = np.full(p_values.shape, -1), weighted[order]
    step.flat[order] = np.arange(len(order))

    n_tests = weight[order // p_values.shape[1]][::-1].cumsum()[::-1]
    open_steps = np.flatnonzero(np.maximum.accumulate(level * n_tests) < 2 * p_values.shape[1])
    if len(open_steps):
        steps = open_steps[:: -(-len(open_steps) * p_values.size // _MOST_EDGES)]
        n_tests[steps] = _effective_tests(steps, level[steps], step, subjects)
    adjusted.flat[order] = np.maximum.accumulate(level * np.minimum.accumulate(n_tests)).clip(max=1)
    return np.asarray(np.maximum(adjusted, p_values))


def _effective_tests(steps: Ints, level: Floats, step: Ints, subjects: Subjects) -> Floats:
    """At each of these steps: the chance that any remaining test passes its part of `level`, over that level."""
    n_left = (step >= steps[:, None, None]).sum(axis=-1)
    correlation = _spanning_trees(abs(subjects.correlation), step)[np.arange(len(step)), n_left]
    alpha = (level[:, None] * subjects.weight).clip(1e-300, 1)[..., None]
    further = 4 * special.owens_t(-special.ndtri(alpha / 2), np.sqrt((1 - correlation) / (1 + correlation))) / alpha
    return np.asarray(((n_left > 0) + further.clip(max=1).sum(axis=-1)) @ subjects.weight)


def _spanning_trees(correlation: Floats, step: Ints) -> Floats:
    """For each subject and number of tests left, the correlations along their maximum spanning tree, by Prim's method.

    Edges that a smaller tree lacks have a correlation of 1, which costs nothing.
    """
    n_subjects, n_tests = step.shape
    subject, last_first = np.arange(n_subjects)[:, None], np.argsort(-step)
    correlation = correlation[subject[..., None], last_first[..., None], last_first[:, None]].clip(0, 1)
    left = (np.arange(n_tests) > 0) & (np.arange(n_tests) < np.arange(n_tests + 1)[:, None])
    outside, nearest = np.tile(left, (n_subjects, 1, 1)), correlation[:, :1]
    edges = np.ones((n_subjects, n_tests + 1, n_tests))
    for edge in range(n_tests - 1):
        reach = np.where(outside, nearest, -1)
        joined = reach.argmax(axis=-1)
        edges[..., edge] = abs(reach.max(axis=-1))
        outside &= np.arange(n_tests) != joined[..., None]
        nearest = np.maximum(nearest, correlation[subject, joined])
    return edges


def correlations(covariance: Floats) -> Floats:
    """From covariance matrices, along the last two axes. What does not vary is related to nothing."""
    spread = np.sqrt(covariance.diagonal(axis1=-2, axis2=-1).clip(0))
    spread *= spread > 1e-9
    return divide(covariance, spread[..., None] * spread[..., None, :], 0)
