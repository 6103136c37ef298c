"""The criterion of calibration: whether the same score means the same risk in every known group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from realgap.analysis.audit.source import Source
from realgap.analysis.references import REST
from realgap.metrics.scales import RATE
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.design_effects import ClusterResiduals
from realgap.stats.inference import Hypotheses, infer
from realgap.stats.multiplicity import Subjects
from realgap.stats.same_score import RiskGaps, risk_gaps
from realgap.stats.sample import WHOLE
from realgap.stats.strata import BANDS, LEVEL, SLOPE, Strata

MOST_SEEDS = 20
"""Of more, so many are taken at even steps. The intervals are then those of so many."""


class Finding(NamedTuple):
    verdict: str
    n_groups_with_gap: int = 0
    clearest: tuple[str, int | None, int | None] | None = None
    """Whether the "risk" or its "slope" differs, and the groups in which it is higher and lower. None is the rest."""


def calibration_criterion(source: Source) -> list[tuple[str, int, Finding]]:
    """For each attribute: its name, the number of groups compared, and what was found.

    Each known group is tested against its reference for a difference in level and in slope, all in one family. As
    with any gap, one that is shown to be within tolerance does not count.
    """
    if not (source.predictions.labelled and source.has_scores) or source.predictions.follow_up:
        return []
    attributes, sample = source.grouping.attributes, source.model.sample
    n_seeds = len(sample.seed_index)
    seeds = sample.seed_index[np.linspace(0, n_seeds - 1, min(n_seeds, MOST_SEEDS)).astype(int)]
    strata = Strata.of(sample, seeds, [(each.codes, len(each.groups)) for each in attributes])
    judged = [_Attribute(source, strata, number) for number in range(len(attributes))]
    testable = [each for each in judged if len(each.compared)] if 0 < source.measured.base_rate[WHOLE] < 1 else []
    found = dict(_verdicts(source, testable)) if testable else {}
    return [
        (attribute.name, len(each.compared), found.get(each, Finding("undefined")))
        for attribute, each in zip(attributes, judged, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class _Attribute:
    source: Source
    strata: Strata
    number: int

    @cached_property
    def known(self) -> Ints:
        return np.flatnonzero(self.source.grouping.attributes[self.number].known)

    @cached_property
    def reference(self) -> int | None:
        """None for the rest, which also stands in for a reference that is unknown or has no rows."""
        if len(self.known) == 2:  # the two comparisons are one
            return int(self.known[0])
        chosen = self.source.grouping.references[self.number]
        return chosen if chosen != REST and chosen in self.known and self._sums[:, :, chosen].any() else None

    @cached_property
    def compared(self) -> Ints:
        return self.known[self.known != self.reference] if len(self.known) > 1 else self.known[:0]

    @property
    def cases(self) -> Floats:
        """Each compared group's rows with its rarer outcome."""
        grouping = self.source.grouping
        domains = grouping.domain[grouping.by_attribute[self.number][self.compared]]
        return np.asarray(self.source.measured.counts[domains].min(axis=1), float)

    def gaps(self, groups: Ints, other: int | None) -> RiskGaps:
        own = self._sums[:, :, groups]
        theirs = self._sums[:, :, self.known if other is None else [other]].sum(axis=2, keepdims=True)
        design = self._residuals.design(groups, other) if self._residuals else None
        return risk_gaps(self.strata, own, theirs - own if other is None else theirs, design)

    def other_pairs(self) -> Iterator[RiskGaps]:
        """Those that do not hold the reference."""
        for place, other in enumerate(self.compared[:-1]):
            yield self.gaps(self.compared[place + 1 :], int(other))

    @property
    def _sums(self) -> Floats:
        return self.strata.sums[self.number]

    @cached_property
    def _residuals(self) -> ClusterResiduals | None:
        sample, codes = self.source.model.sample, self.source.grouping.attributes[self.number].codes
        if sample.cluster is None:
            return None
        return ClusterResiduals(sample, sample.cluster, self.strata, codes, self._sums, self.known)


def _verdicts(source: Source, attributes: list[_Attribute]) -> Iterator[tuple[_Attribute, Finding]]:
    gaps = RiskGaps.concatenate([each.gaps(each.compared, each.reference) for each in attributes])
    pair, summary = np.indices(gaps.first.shape).reshape(2, -1)
    tested = np.isin(summary, (LEVEL, SLOPE))
    tests = np.arange(tested.sum())
    cases = np.concatenate([each.cases for each in attributes])
    subjects = Subjects(cases, np.tile(np.eye(2), (len(cases), 1, 1)))
    family = Hypotheses(gaps.contrast[pair[tested], summary[tested]], np.zeros(len(tests)), tests, subjects=subjects)
    (found,) = infer([family], source.settings.confidence_level)
    defined, significant = np.asarray(np.reshape([found.defined, found.significant], (2, -1, 2)).any(axis=2))
    close = _within_tolerance(source, gaps)

    owner = np.repeat(np.arange(len(attributes)), [len(each.compared) for each in attributes])
    for number, each in enumerate(attributes):
        own = owner == number
        if n_gaps := int((significant & ~close)[own].sum()):
            p_values = np.where(close[own, None], 1, np.nan_to_num(found.p_value, nan=1).reshape(-1, 2)[own])
            place, is_slope = np.unravel_index(p_values.argmin(), p_values.shape)
            sides = int(each.compared[place]), each.reference
            higher, lower = sides if found.value.reshape(-1, 2)[own][place, is_slope] > 0 else sides[::-1]
            yield each, Finding("gap", n_gaps, ("slope" if is_slope else "risk", higher, lower))
        elif close[own].all() and all(_within_tolerance(source, pairs).all() for pairs in each.other_pairs()):
            yield each, Finding("equivalent")
        elif defined[own].any():
            yield each, Finding("inconclusive")


def _within_tolerance(source: Source, gaps: RiskGaps) -> Bools:
    """For each pair, whether that is shown at low, at middle and at high scores. As all must be, none is corrected."""
    bands = gaps[:, BANDS]
    exists = ~np.isnan(bands.first) | (bands.missed > 0)
    each = bands[exists]
    base_rate = np.full(each.first.shape, source.measured.base_rate[WHOLE])
    tolerance = RATE.default_tolerance(each.first, each.second, base_rate)
    tolerance[:] = source.settings.tolerances.get(None, tolerance)
    hypotheses = Hypotheses(each.contrast, tolerance, np.arange(len(tolerance)), each.failures)
    shown = ~exists
    shown[exists] = infer([hypotheses], source.settings.confidence_level)[0].equivalent & (each.missed == 0)
    return np.asarray(shown.all(axis=1))
