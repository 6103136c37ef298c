"""Any two groups of an attribute, side by side.

Groups on either side of the reference can each be within tolerance of it, and not of each other. A claim that all
groups are alike needs every pair, and no correction: it is made only if each test passes (Berger 1982,
Technometrics 24:295).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from realgap.analysis.audit.source import Source
from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import Measured, measure
from realgap.analysis.scope import Scope
from realgap.analysis.tables import scope_columns, table
from realgap.data.predictions import Attribute
from realgap.stats.arrays import Bools, Floats, Ints, blocks, divide
from realgap.stats.contrasts import beside, gap, gap_failures, level_failures
from realgap.stats.estimate import Estimate
from realgap.stats.inference import Hypotheses, Inference, infer
from realgap.stats.sample import Sample

_AT_ONCE = 2048


@dataclass(frozen=True)
class Pair:
    """Two groups that are not shown to be within tolerance of each other. The estimate is higher less lower."""

    attribute: str
    metric: str
    higher: str
    lower: str
    estimate: float
    conf_low: float
    conf_high: float
    tolerance: float
    is_real: bool
    """Whether they differ even after Bonferroni's correction for every pair of every metric."""


def side_by_side(
    measured: Measured, attribute: int, metric: int, first: Ints, second: Ints
) -> tuple[Estimate, Estimate]:
    """Some of an attribute's groups, each with another as its reference. Both are numbered within the attribute.

    Where clusters span groups, this takes a pass over the rows for each distinct reference.
    """
    sample, grouping = measured.sample, measured.grouping
    own, estimates = grouping.attributes[attribute], measured.groups[grouping.by_attribute[attribute], metric]
    if not len(first) or not _share_clusters(sample, own):
        return beside(estimates[first], estimates[second]), estimates[second]
    parts = [
        measure(sample, Grouping([own], [int(each)]), [measured.metrics[metric]]).groups[first[second == each], 0]
        for each in np.unique(second)
    ]
    return Estimate.concatenate(parts)[second.argsort(kind="stable").argsort()], estimates[second]


def _share_clusters(sample: Sample, attribute: Attribute) -> bool:
    if sample.cluster is None:
        return False
    group_of = np.zeros(sample.cluster.max() + 1, attribute.codes.dtype)
    group_of[sample.cluster] = attribute.codes
    return bool((group_of[sample.cluster] != attribute.codes).any())


@dataclass(frozen=True, eq=False)
class AllPairs:
    """The pairs `among` some groups, other than those that the table of gaps has. Their values must be defined."""

    source: Source
    among: Bools

    def judge(self, attribute: int, metric: int) -> Pair | list[Scope]:
        """A pair that is not shown to be within tolerance or, if all are, what that holds for."""
        measured, own = self.source.measured, self.source.grouping.by_attribute[attribute]
        groups = np.flatnonzero((self.among & measured.grouping.compared)[own])
        if len(groups) < 2:
            return []
        second, first = groups[np.array(np.triu_indices(len(groups), 1))]
        scopes: list[Scope] = []
        for batch in self._in_doubt(attribute, metric, own[first], own[second]):
            found = self._infer(metric, *side_by_side(measured, attribute, metric, first[batch], second[batch]))
            if not found.equivalent.all():
                row = int(found.equivalent.argmin())
                sides = own[[first[batch[row]], second[batch[row]]]]
                return self._pair(sides, metric, found, row)
            scopes += table(**scope_columns(found, found.equivalent, found.room)).rows()
        return scopes

    def _in_doubt(self, attribute: int, metric: int, first: Ints, second: Ints) -> list[Ints]:
        """Batches of the pairs that the groups' own intervals do not settle. The furthest apart goes first, alone."""
        measured, (value, low, high) = self.source.measured, self._limits[..., metric]
        swap = value[first] < value[second]
        higher, lower = np.where(swap, second, first), np.where(swap, first, second)
        tolerance, apart = self._tolerances(metric, value[higher], value[lower]), value[higher] - value[lower]
        margins = np.maximum(high - value, value - low)
        has_seeds = len(measured.sample.seed_index) > 1
        # Margins add up at worst, and add in squares between groups that share neither clusters nor seeds.
        tied = has_seeds or _share_clusters(measured.sample, measured.grouping.attributes[attribute])
        doubtful = ~(apart + (np.add if tied else np.hypot)(margins[first], margins[second]) < tolerance)
        if has_seeds:
            failures = level_failures(measured.groups[:, metric])
            doubtful |= (failures.n_failed[first] + failures.n_failed[second]) > 0
            collapse = np.fmax(failures.collapse[first], failures.collapse[second])
            doubtful[np.nan_to_num(divide(collapse, tolerance - apart)).argmax()] = True  # it decides the scope
        if not len(pairs := np.flatnonzero(doubtful)):
            return []
        furthest = pairs[divide(apart, tolerance, np.inf)[pairs].argmax()]
        return [batch for batch in (furthest[None], *blocks(pairs[pairs != furthest], _AT_ONCE)) if len(batch)]

    @cached_property
    def _limits(self) -> Floats:
        return self.source.group_limits(self.source.measured)

    def _tolerances(self, metric: int, *values: Floats) -> Floats:
        metrics = np.full(len(values[0]), metric)
        return self.source.measured.tolerances(metrics, self.source.settings.tolerances, *values)

    def _infer(self, metric: int, own: Estimate, other: Estimate) -> Inference:
        tolerance, one_test = self._tolerances(metric, own.value, other.value), np.zeros(len(own.value), int)
        hypotheses = Hypotheses(gap(own, other), tolerance, one_test, gap_failures(own, other))
        return infer([hypotheses], self.source.settings.confidence_level)[0]

    def _pair(self, sides: Ints, metric: int, found: Inference, row: int) -> Pair:
        grouping, names = self.source.grouping, self.source.measured.names
        sign = -1 if found.value[row] < 0 else 1
        higher, lower = (grouping.group[side] for side in sides[::sign])
        low, high = sorted(sign * float(limit[row]) for limit in (found.low, found.high))
        n_tests = len(names) * sum(len(own) * (len(own) - 1) // 2 for own in grouping.by_attribute)
        figures = abs(float(found.value[row])), low, high, float(found.tolerance[row])
        is_real = bool(found.p_value[row] * n_tests < found.alpha)
        return Pair(grouping.attribute[sides[0]], names[metric], higher, lower, *figures, is_real)
