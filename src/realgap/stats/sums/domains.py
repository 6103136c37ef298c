"""Sums for the whole test set and for several divisions of it, one after another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from realgap.metrics.formulas import Confusion, Placements, RowValues, Terms
from realgap.stats.arrays import Floats, Ints
from realgap.stats.censoring import censoring_weights
from realgap.stats.sample import AgainstRest, Partition, Sample
from realgap.stats.sums.layout import Layout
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
    found: dict[Terms, SufficientStatistics] = {}
    for seen, own in by_view(sample, all_terms):
        found |= _sum_domains(seen, divisions, own)
    return {terms: found[terms] for terms in all_terms}


def by_view(sample: Sample, all_terms: Sequence[Terms]) -> Iterator[tuple[Sample, list[Terms]]]:
    """The sample in each way that some of the terms see it, with those."""
    for view in dict.fromkeys(terms.view for terms in all_terms):
        yield sample.seen_as(view), [terms for terms in all_terms if terms.view == view]


def _sum_domains(
    sample: Sample, divisions: Sequence[Division], all_terms: Sequence[Terms]
) -> dict[Terms, SufficientStatistics]:
    pooled = [each for each in divisions if isinstance(each, AgainstRest)]
    n_pooled = sum(len(each.known) for each in pooled)
    subtracts = not sample.follow_up and all(type(terms) in (Confusion, Placements, RowValues) for terms in all_terms)
    if (
        not subtracts
        or n_pooled < MANY_GROUPS
        or not is_large(sample, n_pooled)
        or not all(each.known.any() for each in pooled)
    ):
        pooled = []
    parts = defaultdict(list)
    placed: dict[Layout, Floats] = {}
    ranking_first = sorted(all_terms, key=lambda terms: not isinstance(terms, Placements))
    for each in all_passes(sample, divisions[: len(divisions) - len(pooled)], ranking_first):
        parts[each.terms].append(each.sums)
        if isinstance(each.terms, Placements):
            if len(all_terms) > 1 and _is_among(each.layout.partition, divisions):
                placed[each.layout] = each.units
        elif each.layout in placed:
            units = placed.pop(each.layout) if each.terms == ranking_first[-1] else placed[each.layout]
            each.sums.ranking_products[:] = each.layout.products_between(units, each.units)
    for groups in pooled:
        for terms, sums in zip(all_terms, sum_against_rest(sample, groups, all_terms), strict=True):
            parts[terms].append(sums)
    return {terms: SufficientStatistics.concatenate(parts[terms]) for terms in all_terms}


def all_passes(sample: Sample, divisions: Sequence[Division], all_terms: Sequence[Terms]) -> Iterator[Pass]:
    """For `WHOLE`, `WHOLE_UNCLUSTERED` and then each partition of the divisions."""
    whole = Partition(np.zeros(len(sample.label), np.uint8), 1)
    if sample.follow_up:  # the whole set gets the mean of the weights that each division's groups give
        weights = [censoring_weights(sample, _groups(each)) for each in divisions or [whole]]
        divisions = [replace(each, reweighting=own) for each, own in zip(divisions, weights, strict=False)]
        whole = replace(whole, reweighting=np.mean(weights, axis=0))
    wholes = [whole] if sample.cluster is None else [whole, replace(whole, clustered=False)]
    partitions = (each for division in [*wholes, *divisions] for each in _partitions(division))
    n_partitions = len(wholes) + sum(len(each.known) if isinstance(each, AgainstRest) else 1 for each in divisions)
    for each in make_passes(sample, partitions, all_terms, large=is_large(sample, n_partitions * len(all_terms))):
        yield each
        if each.layout.partition is whole and sample.cluster is None:
            yield each


def domain_totals(divisions: Sequence[Division], values: Floats) -> Floats:
    """From … × rows to domains × …: plain totals, for what needs no variance."""

    def by_code(codes: Ints, n_codes: int) -> Floats:
        return np.array([np.bincount(codes, each, n_codes)[:n_codes] for each in values], np.float64).T

    totals = [values.sum(axis=1)[None]] * 2
    for each in divisions:
        if isinstance(each, Partition):
            totals.append(by_code(each.domain, each.n_domains))
        else:
            own = by_code(each.group, len(each.known))
            inside = own * each.known[:, None]
            totals.append(np.stack([own, inside.sum(axis=0) - inside], axis=1).reshape(-1, len(values)))
    return np.concatenate(totals)


def _groups(division: Division) -> Ints:
    return division.domain if isinstance(division, Partition) else division.group


def _is_among(partition: Partition, divisions: Sequence[Division]) -> bool:
    return any(partition.domain is _groups(each) for each in divisions)


def _partitions(division: Division) -> Iterator[Partition]:
    return iter([division] if isinstance(division, Partition) else division)
