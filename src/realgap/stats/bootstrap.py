"""Zhang's gap, a group's rate minus that of the group farthest from it, and its percentile bootstrap.

The gap is that of Zhang, Lu, Abdalla, McDermott and Ghassemi (2020, "Hurtful words", ACM CHIL), and the interval
that of Efron and Tibshirani (An Introduction to the Bootstrap, 1993).
A resample is a count for each row, so its confusion cells for all seeds are one matrix product.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from realgap.metrics.rules import Rule
from realgap.stats.arrays import Bools, Floats, Ints, blocks
from realgap.stats.sample import Sample

RATES = ("tpr", "selection_rate", "specificity")
RESULTS = ("gap", "conf_low", "conf_high", "p_value", "leaning", "n_resamples")
HELD = 2**23  # numbers in a working array


def bootstrap_gaps(
    sample: Sample, rule: Rule, attributes: Sequence[Sequence[Ints]], resamples: int, state: int, alpha: float
) -> Floats:
    """`RESULTS` × groups × `RATES` × seeds. An attribute is a list of its groups' rows.

    The gap is the mean over the resamples in which it is defined, and the leaning the sign of most of them.
    """
    groups = [rows for attribute in attributes for rows in attribute]
    cells = [rows[sample.label[rows] == label] for rows in groups for label in (True, False)]
    bounds = np.cumsum([len(attribute) for attribute in attributes])[:-1]
    results = np.full((len(RESULTS), len(groups), len(RATES), len(sample.scores)), np.nan)
    step = min(HELD // (len(groups) * resamples), 4 * HELD // len(sample.label))
    for seeds in blocks(np.arange(len(sample.scores)), step):
        sums = _resampled_sums(sample, rule(sample.scores[seeds], seeds), cells, resamples, state)
        for rate, rates in enumerate(_rates(sums[0::2], sums[1::2])):
            gaps = (gap for attribute in np.split(rates, bounds) for gap in farthest_gaps(attribute))
            for group, gap in enumerate(gaps):
                results[:, group, rate, seeds] = _summarise(gap, alpha)
    return results


def resample_counts(sample: Sample, resamples: int, state: int) -> Iterator[Floats]:
    """Blocks of resamples × units: how often each cluster, or else each row, is drawn.

    Units with a positive and those without are drawn apart, which for rows is stratifying by label.
    """
    positive = sample.label if sample.cluster is None else np.bincount(sample.cluster, sample.label) > 0
    present = True if sample.cluster is None else np.bincount(sample.cluster) > 0
    strata = np.flatnonzero(positive), np.flatnonzero(present & ~positive)
    rng, step = np.random.default_rng(state), max(1, HELD // len(sample.label))
    for start in range(0, resamples, step):
        counts = np.zeros((min(step, resamples - start), len(positive)), np.float32)
        for line in counts:
            for units in filter(len, strata):
                line[units] = np.bincount(rng.integers(0, len(units), len(units)), minlength=len(units))
        yield counts


def farthest_gaps(rates: Floats) -> Iterator[Floats]:
    """Each group's rate minus the one farthest from it. Groups lie along the first axis."""
    lowest, highest = np.fmin.reduce(rates), np.fmax.reduce(rates)
    lowest[(~np.isnan(rates)).sum(axis=0, dtype=np.uint32) < 2] = np.nan
    for rate in rates:
        above, below = rate - lowest, highest - rate
        gap = np.where(above < below - _rounding(rates), -below, above)
        yield gap * (abs(gap) > _rounding(rates))


def _rounding(rates: Floats) -> float:
    """Unweighted sums are exact, and weighted ones are kept in double precision."""
    return 2e-7 if rates.dtype == np.float32 else 1e-10


def _resampled_sums(sample: Sample, flags: Bools, cells: Sequence[Ints], resamples: int, state: int) -> Floats:
    """Cells × (seeds + 1) × resamples: the weight that each seed flags, and then the whole weight."""
    flags = np.vstack([flags, np.ones(len(sample.label), bool)])
    weight = np.ones(len(sample.label), np.float32) if sample.weight is None else sample.relative_weight
    terms = [flags.take(rows, axis=1) * weight[rows] for rows in cells]
    units = cells if sample.cluster is None else [sample.cluster[rows] for rows in cells]
    sums, start = np.empty((len(cells), len(flags), resamples), weight.dtype), 0
    for counts in resample_counts(sample, resamples, state):
        for cell, (term, unit) in enumerate(zip(terms, units, strict=True)):
            sums[cell, :, start : start + len(counts)] = term @ counts.take(unit, axis=1).T
        start += len(counts)
    return sums


def _rates(positives: Floats, negatives: Floats) -> Iterator[Floats]:
    """Each of `RATES`, as groups × seeds × resamples."""

    def flagged(sums: Floats) -> Floats:
        return sums[:, :-1] / np.where(sums[:, -1:] > 0, sums[:, -1:], np.nan)

    yield flagged(positives)
    yield flagged(positives + negatives)
    yield 1 - flagged(negatives)


def _summarise(gaps: Floats, alpha: float) -> Floats:
    """`RESULTS` × seeds. Whether a resample's gap is defined does not depend on the seed."""
    gaps = np.sort(gaps)
    n = np.count_nonzero(~np.isnan(gaps[0]))
    results = np.full((len(RESULTS), len(gaps)), np.nan)
    results[-1] = n
    if n:
        gaps = gaps[:, :n]
        above, below = np.count_nonzero(gaps > 0, axis=1), np.count_nonzero(gaps < 0, axis=1)
        p_value = np.minimum(2 * (n - np.maximum(above, below)) / n, 1)
        limits = _percentile(gaps, alpha / 2), _percentile(gaps, 1 - alpha / 2)
        results[:-1] = gaps.mean(axis=1), *limits, p_value, np.sign(above - below)
    return results


def _percentile(ranked: Floats, share: float) -> Floats:
    """NumPy's default percentile, of lines that are sorted already."""
    place = share * (ranked.shape[1] - 1)
    low, high = ranked[:, int(place)], ranked[:, int(np.ceil(place))]
    return np.asarray(low + (high - low) * (place % 1))
