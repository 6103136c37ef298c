"""Any function's influences, from balanced half-samples of the clusters (McCarthy 1969, Review of the ISI 37:239).

The clusters are dealt into blocks, and the rows of a Hadamard matrix say which blocks each half-sample holds. A
block's influence is then half the difference between the half-samples with it and without it. Unlike the jackknife
this holds for quantiles too, and it takes a tenth of a bootstrap's calls.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Floats, Ints, divide
from realgap.stats.clusters import kish_n

HALF_SAMPLES = 128
FEWEST_ROWS, FEWEST_CLUSTERS = 100, 10
"""Both are effective numbers. With fewer, resampling misses too often."""
_MOST_BIAS = 0.5
"""In standard errors."""
_N_BLOCKS = HALF_SAMPLES - 1


class Doubt(IntEnum):
    """Why a domain's resamples cannot be trusted."""

    NONE = 0
    STEADY = 1
    BIASED = 2
    UNDEFINED = 3
    TOO_FEW = 4


def resampled_terms(
    function: Callable[[Any, Any, Floats], float], predictions: NDArray[Any], truth: Any, weight: Floats, cluster: Ints
) -> tuple[Floats, Doubt]:
    """The two varying terms × seeds × one domain's rows, and any doubt about them."""
    values = np.array([function(truth, own, weight) for own in predictions])
    defined, terms = ~np.isnan(values), np.zeros((2, len(predictions), len(weight)))
    terms[0, defined], terms[1, defined] = values[defined, None], 1
    ids, unit = np.unique(cluster, return_inverse=True)
    unit_weight = np.bincount(unit, weight).astype(float)
    if not defined.any() or kish_n(weight) < FEWEST_ROWS - 1e-6 or kish_n(unit_weight) < FEWEST_CLUSTERS - 1e-6:
        return terms, Doubt.TOO_FEW

    # A block's influence goes to its first unit. Blocks follow from the ids, so domains that share clusters agree.
    block = np.arange(len(ids)) if len(ids) <= _N_BLOCKS else ids.astype(np.int64) * 2654435761 % 2**32 % _N_BLOCKS
    weighing = np.flatnonzero(unit_weight)
    used, first = np.unique(block[weighing], return_index=True)
    halves, of_row = _signs() > 0, block[unit]
    replicates = np.empty((defined.sum(), HALF_SAMPLES))
    for number, half in enumerate(halves):
        rows = np.flatnonzero(half[of_row])
        shared = truth[rows], weight[rows]
        replicates[:, number] = [
            function(shared[0], predictions[seed, rows], shared[1]) for seed in defined.nonzero()[0]
        ]
    if np.isnan(replicates).any():
        return terms, Doubt.UNDEFINED

    influence, errors = replicates @ _signs()[:, used] / HALF_SAMPLES, replicates.std(axis=1)
    influence -= influence.mean(axis=1, keepdims=True)
    influence *= divide(errors, np.linalg.norm(influence, axis=1), 0)[:, None]  # with what is not linear in the blocks
    by_unit = np.zeros((len(influence), len(ids)))
    by_unit[:, weighing[first]] = influence * weight.sum() / unit_weight[weighing[first]]
    terms[0, defined] += by_unit[:, unit]
    bias, error = (replicates.mean(axis=1) - values[defined]).mean(), errors.mean()
    if error <= 1e-12 * abs(values[defined]).mean():
        return terms, Doubt.STEADY
    return terms, Doubt.BIASED if abs(bias) > _MOST_BIAS * error else Doubt.NONE


@cache
def _signs() -> Floats:
    """Half-samples × blocks, by Sylvester's construction. Columns are flipped at random, so that no row is all of one
    sign."""
    numbers = np.arange(HALF_SAMPLES)
    flips = np.random.default_rng(0).permutation(_N_BLOCKS) % 2
    return np.asarray(1.0 - 2 * ((np.bitwise_count(numbers[:, None] & numbers[1:]) + flips) % 2))
