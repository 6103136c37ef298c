"""Measure the whole test set, each group and each group's reference, in one pass over the scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from realgap.analysis.references import REST
from realgap.data.predictions import Attribute
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.intervals import Gaps
from realgap.stats.metrics import METRICS, Metric
from realgap.stats.sides import Sides, estimate_sides
from realgap.stats.tally import Partition, Rule, Sample, tally_rules


@dataclass(frozen=True)
class Sets:
    """Some sets of rows, an entry each: what is in them, and how they score."""

    counts: Ints
    """Positive and negative rows."""
    cells: Floats
    """tp, fp, fn and tn: weighted, and averaged over seeds."""
    sides: Sides

    def __getitem__(self, index: Ints) -> Self:
        return type(self)(self.counts[index], self.cells[index], self.sides[index])

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.cells for part in parts]),
            Sides.stack([part.sides for part in parts]),
        )


@dataclass(frozen=True)
class Measured:
    """The groups of all attributes, one after another. `references` has an entry for each too."""

    metrics: tuple[Metric, ...]
    overall: Sets
    groups: Sets
    references: Sets
    attribute: list[str]
    group: list[str]
    reference: list[str]
    known: Bools
    compared: Bools
    """False for a group that is itself the reference."""
    pair: Ints
    """Numbers the pairs of sides. Women against men and men against women are one pair."""

    @property
    def testable(self) -> tuple[Ints, Ints]:
        """The group and metric of each gap that is defined."""
        defined = ~np.isnan(self.groups.sides.estimate - self.references.sides.estimate)
        group, metric = np.nonzero(defined & self.compared[:, None])
        return group, metric

    def family(self) -> tuple[Gaps, Bools, Ints]:
        """The testable gaps, which of them are rates, and the number of each one's test."""
        group, metric = at = self.testable
        is_rate = np.array([m.is_rate for m in self.metrics])
        original = np.array([list(METRICS).index(m.mirror_of or m.name) for m in self.metrics])
        gaps = Gaps.between(self.groups.sides[at], self.references.sides[at])
        return gaps, is_rate[metric], self.pair[group] * len(METRICS) + original[metric]


def measure(
    sample: Sample, attributes: Sequence[Attribute], references: Sequence[int], metrics: tuple[Metric, ...]
) -> Measured:
    return measure_rules(sample, attributes, references, metrics, [sample.rule])[0]


def measure_rules(
    sample: Sample,
    attributes: Sequence[Attribute],
    references: Sequence[int],
    metrics: tuple[Metric, ...],
    rules: Sequence[Rule],
) -> list[Measured]:
    """The same under each of several rules for flagging, such as a grid of thresholds."""
    whole = Partition(np.zeros(len(sample.label), np.uint8), 1)
    wholes = [whole] if sample.cluster is None else [whole, replace(whole, clustered=False)]

    def partitions() -> Iterator[Partition]:
        yield from wholes
        for attribute, reference in zip(attributes, references, strict=True):
            yield from _partitions(attribute, reference)

    by_rule: list[list[Sets]] = [[] for _ in rules]
    for rule, sums in tally_rules(sample, partitions(), rules, ranked=not all(metric.is_rate for metric in metrics)):
        sets = by_rule[rule]
        overall = [each.sides for each in sets[: len(wholes)]] if len(sets) >= len(wholes) else []
        sets.append(Sets(sums.counts, sums.mean[:, :4] * sums.weight_unit, estimate_sides(sums, metrics, overall)))
    return [_arrange(sets, len(wholes), attributes, references, metrics) for sets in by_rule]


def _arrange(
    sets: list[Sets],
    start: int,
    attributes: Sequence[Attribute],
    references: Sequence[int],
    metrics: tuple[Metric, ...],
) -> Measured:
    """Find each group and its reference among the sides of all the partitions, from `start` on."""
    own, other, pairs, names = [], [], [], []
    for attribute, reference in zip(attributes, references, strict=True):
        each = np.arange(len(attribute.groups))
        if reference == REST:
            own.append(start + 3 * each)
            other.append(own[-1] + 1)
            mirrored = np.array(attribute.known) & (sum(attribute.known) == 2)
            pairs.append(np.where(mirrored, own[-1][mirrored.argmax()], own[-1]))
        else:
            own.append(start + each)
            other.append(np.full(len(each), start + reference))
            pairs.append(own[-1])
        names += ["rest" if reference == REST else attribute.groups[reference]] * len(each)
        start += len(each) * (3 if reference == REST else 1)

    everything, groups, against = Sets.stack(sets), np.concatenate(own), np.concatenate(other)
    return Measured(
        metrics=metrics,
        overall=sets[0],
        groups=everything[groups],
        references=everything[against],
        attribute=[attribute.name for attribute in attributes for _ in attribute.groups],
        group=[group for attribute in attributes for group in attribute.groups],
        reference=names,
        known=np.concatenate([attribute.known for attribute in attributes]),
        compared=groups != against,
        pair=np.concatenate(pairs),
    )


def _partitions(attribute: Attribute, reference: int) -> Iterator[Partition]:
    if reference != REST:
        yield Partition(attribute.codes, len(attribute.groups), reference)
        return
    for group in range(len(attribute.groups)):  # three sides: the group, the rest, and the other unknowns
        side = np.where(attribute.known, 1, 2).astype(np.uint8)
        side[group] = 0
        yield Partition(side[attribute.codes], 3, reference=1)
