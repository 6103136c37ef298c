"""Measure the whole test set, each group and each group's reference, in one pass over the scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from realgap.analysis.references import REST
from realgap.data.predictions import Attribute
from realgap.limits import check_size
from realgap.metrics import METRICS, Metric
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.intervals import Gaps
from realgap.stats.paired import Moves, pair_sides
from realgap.stats.sides import Sides, estimate_sides
from realgap.stats.tally import Partition, Rule, Sample, Tally, tally_rules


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
    places: tuple[Ints, Ints]
    """Of each group and of its reference, among the sides of all partitions. The whole set's is 0."""

    @property
    def is_rate(self) -> Bools:
        return np.array([metric.is_rate for metric in self.metrics], bool)

    @property
    def testable(self) -> tuple[Ints, Ints]:
        """The group and metric of each gap that is defined."""
        defined = ~np.isnan(self.groups.sides.estimate - self.references.sides.estimate)
        group, metric = np.nonzero(defined & self.compared[:, None])
        return group, metric

    def family(self) -> tuple[Gaps, Bools, Ints]:
        """The testable gaps, which of them are rates, and the number of each one's test."""
        group, metric = at = self.testable
        gaps = Gaps.between(self.groups.sides[at], self.references.sides[at])
        return gaps, self.is_rate[metric], self.tests(self.pair[group], metric)

    def tests(self, subject: Ints, metric: Ints) -> Ints:
        """A number for each test of a metric on something numbered. Mirror images share one."""
        original = np.array([list(METRICS).index(m.mirror_of or m.name) for m in self.metrics], int)
        return np.asarray(subject * len(METRICS) + original[metric])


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
    by_rule: list[list[Sets]] = [[] for _ in rules]
    for rule, _, sets in _measure(sample, attributes, references, metrics, rules):
        by_rule[rule].append(sets)
    return [_arrange(sets, _n_wholes(sample), attributes, references, metrics) for sets in by_rule]


def measure_overall(sample: Sample, metrics: tuple[Metric, ...]) -> Sets:
    """The whole test set alone."""
    return next(_measure(sample, [], [], metrics, [sample.rule]))[2]


def measure_both(
    samples: Sequence[Sample], attributes: Sequence[Attribute], references: Sequence[int], metrics: tuple[Metric, ...]
) -> tuple[Measured, Measured, Moves]:
    """Two samples on the same rows, and how each side moves from one to the other. `places` index those."""
    passes = (_measure(sample, attributes, references, metrics, [sample.rule]) for sample in samples)
    is_rate, n_wholes = np.array([metric.is_rate for metric in metrics]), _n_wholes(samples[0])
    before, after, moves = [], [], list[Moves]()
    for (_, old_sums, old), (_, new_sums, new) in zip(*passes, strict=True):
        before.append(old)
        after.append(new)
        overall = moves[:n_wholes] if len(moves) >= n_wholes else []
        moves.append(pair_sides((old_sums, new_sums), (old.sides, new.sides), is_rate, overall))
    baseline, candidate = (_arrange(sets, n_wholes, attributes, references, metrics) for sets in (before, after))
    return baseline, candidate, Moves.stack(moves)


def _n_wholes(sample: Sample) -> int:
    """The whole set is measured first: as it is and, if it has clusters, without them."""
    return 1 if sample.cluster is None else 2


def _measure(
    sample: Sample,
    attributes: Sequence[Attribute],
    references: Sequence[int],
    metrics: tuple[Metric, ...],
    rules: Sequence[Rule],
) -> Iterator[tuple[int, Tally, Sets]]:
    whole, n_wholes = Partition(np.zeros(len(sample.label), np.uint8), 1), _n_wholes(sample)

    n_groups = sum(len(attribute.groups) for attribute in attributes)
    check_size("The input", "groups × seeds", n_groups * len(sample.seed_index), "Take fewer of either.")

    def partitions() -> Iterator[Partition]:
        yield from [whole, replace(whole, clustered=False)][:n_wholes]
        for attribute, reference in zip(attributes, references, strict=True):
            yield from _partitions(attribute, reference)

    wholes: list[list[Sides]] = [[] for _ in rules]
    for rule, sums in tally_rules(sample, partitions(), rules, ranked=not all(metric.is_rate for metric in metrics)):
        sides = estimate_sides(sums, metrics, wholes[rule] if len(wholes[rule]) == n_wholes else [])
        wholes[rule] = [*wholes[rule], sides][:n_wholes]
        yield rule, sums, Sets(sums.counts, sums.mean[:, :4] * sums.weight_unit, sides)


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
        places=(groups, against),
    )


def _partitions(attribute: Attribute, reference: int) -> Iterator[Partition]:
    if reference != REST:
        yield Partition(attribute.codes, len(attribute.groups), reference)
        return
    for group in range(len(attribute.groups)):  # three sides: the group, the rest, and the other unknowns
        side = np.where(attribute.known, 1, 2).astype(np.uint8)
        side[group] = 0
        yield Partition(side[attribute.codes], 3, reference=1)
