"""Sums for the whole test set and for several divisions of it, one after another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from realgap.metrics.formulas import Terms
from realgap.stats.sample import AgainstRest, Partition, Sample
from realgap.stats.sums.passes import Pass, is_large, make_passes
from realgap.stats.sums.rest import sum_against_rest
from realgap.stats.sums.sufficient import SufficientStatistics

Division = Partition | AgainstRest
MANY_GROUPS = 12
"""From so many groups against the rest on, a pass for each is the slower way."""


def sum_domains(
    sample: Sample, divisions: Sequence[Division], all_terms: Sequence[Terms]
) -> dict[Terms, SufficientStatistics]:
    """Those divisions that are `AgainstRest` must come last."""
    pooled = [each for each in divisions if isinstance(each, AgainstRest)]
    n_pooled = sum(len(each.known) for each in pooled)
    if n_pooled < MANY_GROUPS or not is_large(sample, n_pooled) or not all(each.known.any() for each in pooled):
        pooled = []
    parts = defaultdict(list)
    for each in all_passes(sample, divisions[: len(divisions) - len(pooled)], all_terms):
        parts[each.terms].append(each.sums)
    for groups in pooled:
        for terms, sums in zip(all_terms, sum_against_rest(sample, groups, all_terms), strict=True):
            parts[terms].append(sums)
    return {terms: SufficientStatistics.concatenate(each) for terms, each in parts.items()}


def all_passes(sample: Sample, divisions: Sequence[Division], all_terms: Sequence[Terms]) -> Iterator[Pass]:
    """For `WHOLE`, `WHOLE_UNCLUSTERED` and then each partition of the divisions."""
    whole = Partition(np.zeros(len(sample.label), np.uint8), 1)
    wholes = [whole] if sample.cluster is None else [whole, replace(whole, clustered=False)]
    partitions = (each for division in [*wholes, *divisions] for each in _partitions(division))
    n_partitions = len(wholes) + sum(len(each.known) if isinstance(each, AgainstRest) else 1 for each in divisions)
    for each in make_passes(sample, partitions, all_terms, large=is_large(sample, n_partitions * len(all_terms))):
        yield each
        if each.layout.partition is whole and sample.cluster is None:
            yield each


def _partitions(division: Division) -> Iterator[Partition]:
    return iter([division] if isinstance(division, Partition) else division)
