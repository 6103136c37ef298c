"""Each row's varying terms: at once or, if they depend on the other rows, domain by domain."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.metrics.formulas import (
    Benefits,
    ClassAverage,
    Confusion,
    OneClass,
    Placements,
    Precisions,
    Recalibration,
    Resampled,
    RowValues,
    Terms,
)
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.calibration import log_odds, recalibration_terms
from realgap.stats.class_averages import class_average_terms
from realgap.stats.half_samples import resampled_terms
from realgap.stats.ranking import placements, precision_terms, rank
from realgap.stats.sample import Sample
from realgap.stats.sums.layout import Layout

_ALL = slice(None)


@dataclass(frozen=True)
class Block:
    """Some seeds' scores, with their varying terms or, for placements, perhaps their ranking."""

    scores: NDArray[Any]
    truth: NDArray[Any]
    values: NDArray[Any] | None = None
    ranking: tuple[Ints, Bools] | None = None


def prepare(sample: Sample, terms: Terms, seeds: Ints, rows: Ints | slice = _ALL, *, large: bool = False) -> Block:
    """All that is the same for every partition."""
    truth, scores = (
        sample.label if sample.truth is None or isinstance(terms.view, OneClass) else sample.truth,
        _read(sample, terms, seeds),
    )
    if isinstance(terms, Confusion | Benefits | RowValues):
        return Block(scores, truth, np.ascontiguousarray(terms.values(truth, scores, seeds)[..., rows]))
    scores = scores[:, rows]
    return Block(scores, truth[rows], ranking=rank(scores) if large and isinstance(terms, Placements) else None)


def _read(sample: Sample, terms: Terms, seeds: Ints) -> NDArray[Any]:
    """What the terms take of these seeds' outputs, with the rows along the second axis."""
    by_class, in_a_row = sample.class_scores, (np.diff(seeds) == 1).all()
    if isinstance(terms, Resampled) and terms.of_class_scores and by_class is not None:
        return by_class[seeds].swapaxes(1, 2)
    if isinstance(terms, RowValues) and terms.of_true_class and by_class is not None:
        scores = by_class[seeds[:, None], sample.truth, np.arange(len(sample.label))]
    else:
        scores = np.ascontiguousarray(sample.scores[seeds[0] : seeds[-1] + 1] if in_a_row else sample.scores[seeds])
    if isinstance(terms, Resampled) and terms.rule:
        return terms.rule(scores, seeds).astype(int)
    if isinstance(terms, RowValues | Recalibration) and (scores.dtype.kind == "f" or sample.truth is None):
        scores = scores.astype(np.float64, copy=False)
        scores = scores if sample.certainty == 1 else scores / sample.certainty
    return log_odds(scores) if isinstance(terms, Recalibration) else scores


def within_domains(terms: Terms, block: Block, layout: Layout, doubts: Ints) -> Floats:
    """The terms that depend on the other rows of a row's domain. Each domain's `doubts` are raised where need be."""
    found = np.zeros((2, *block.scores.shape[:2]))
    for domain, rows in enumerate(layout.members):
        if not len(rows):
            continue
        scores, truth, weight = block.scores.take(rows, 1), block.truth[rows], layout.weight[rows]
        match terms:
            case Recalibration():
                own = recalibration_terms(terms, scores, truth, weight)
            case ClassAverage():
                own = class_average_terms(terms, scores, truth, weight)
            case Precisions():
                own = precision_terms(scores, truth, weight)
            case Resampled(function=function) if function:
                cluster = np.arange(len(rows)) if layout.cluster is None else layout.cluster[rows]
                own, doubt = resampled_terms(function, scores, truth, weight, cluster)
                doubts[domain] = max(doubts[domain], doubt)
            case _:
                by_label = np.stack([truth, ~truth])
                own = placements(scores, *by_label * weight) * by_label[:, None]
        if len(rows) == len(layout.label):
            return own
        for line, values in zip(found.reshape(-1, len(layout.label)), own.reshape(-1, len(rows)), strict=True):
            line[rows] = values
    return found
