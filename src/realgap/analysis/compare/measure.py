"""Measure a baseline and a candidate on the same rows, and pair their estimates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import Measured, as_needed, check_domains, terms_of
from realgap.metrics import Metric
from realgap.stats.across_metrics import joint_products
from realgap.stats.arrays import Floats, Ints
from realgap.stats.paired import PairedEstimate, PairedSums, across_metrics, pair, sum_pairs
from realgap.stats.sample import Sample
from realgap.stats.sums.domains import all_passes, by_view
from realgap.stats.sums.passes import Pass
from realgap.stats.sums.sufficient import SufficientStatistics


def measure_paired(
    samples: Sequence[Sample], grouping: Grouping, metrics: Sequence[Sequence[Metric]]
) -> tuple[Measured, Measured, PairedEstimate]:
    """A baseline and a candidate on the same rows, each with the same metrics at its own threshold."""
    for sample in samples:
        check_domains(sample, grouping)
    metrics = [as_needed(samples[0], own) for own in metrics]
    passes = [_passes(sample, grouping, own) for sample, own in zip(samples, metrics, strict=True)]
    old_sums, new_sums, paired_sums, joint = (defaultdict(list) for _ in range(4))
    for before, after in zip(*passes, strict=True):
        old_sums[before.terms].append(before.sums)
        new_sums[after.terms].append(after.sums)
        joint[before.terms].append(before.layout.products_between(before.units, after.units))
        for metric in metrics[0]:
            if metric.formula.terms == before.terms:
                paired_sums[metric].append(sum_pairs(metric, before, after))
    sums = [{terms: SufficientStatistics.concatenate(own[terms]) for terms in own} for own in (old_sums, new_sums)]
    old, new = (Measured.of(samples[side], grouping, metrics[side], sums[side]) for side in range(2))
    reference = next(iter(old.sums.values())).reference
    related, paired = _related(old, new, [*map(np.concatenate, joint.values())], reference), []
    for m, metric in enumerate(metrics[0]):
        both = PairedSums.concatenate(paired_sums[metric])
        paired.append(pair(metric, old.estimates[:, m], new.estimates[:, m], both, reference, related[:, :, m]))
    return old, new, PairedEstimate.column_stack(paired)


def _passes(sample: Sample, grouping: Grouping, metrics: Sequence[Metric]) -> Iterator[Pass]:
    for seen, terms in by_view(sample, terms_of(metrics)):
        yield from all_passes(seen, grouping.divisions, terms)


def _related(old: Measured, new: Measured, joint: Sequence[Floats], reference: Ints) -> Floats:
    """`joint` has the products between the two models, for each kind of terms."""
    between = {(kind, len(joint) + kind): each for kind, each in enumerate(joint)}
    products = joint_products([each.products for side in (old, new) for each in side.sums.values()], between)
    per_seed = old.estimates.per_seed, new.estimates.per_seed
    return across_metrics((old.influence, new.influence), products, per_seed, reference)
