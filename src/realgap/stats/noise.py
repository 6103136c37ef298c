"""The noise floor: how far apart the best and worst of equal groups would look."""

import numpy as np

from realgap.stats.arrays import Floats

DRAWS = 2000


def noise_floor(value: float, sizes: Floats) -> tuple[float, float]:
    """The median and 95th percentile of best minus worst, for groups of these effective sizes that all
    truly have `value`."""
    if not 0 < value < 1:
        return 0.0, 0.0
    strengths = np.maximum(np.sort(sizes) - 1, 0.01).tolist()
    # A fixed stream and sorted sizes: the floor depends on the data alone, not on the groups' names.
    rng = np.random.default_rng(0)
    draws = [rng.beta(value * strength, (1 - value) * strength, DRAWS) for strength in strengths]
    ranges = np.sort(np.ptp(draws, axis=0))
    return float(ranges[DRAWS // 2]), float(ranges[DRAWS * 95 // 100])
