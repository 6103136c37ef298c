"""How likely thresholds that were fitted to close a gap are to truly narrow it.

A threshold fitted on n cases has a true rate that is beta-distributed about its target. So the gap that remains is the
error of the gap that was seen, and the fit narrows the true gap only if that is over half of the move, and on its side.
The chance of this is a posterior probability, which selection does not spoil as long as the prior is right. Where
gaps are smaller than the prior says, those that look large are the very ones that a fit overshoots. So the chance is
never put above that of narrowing a modest gap, unless the rows show a larger one beyond doubt.

Gaps are in points at a rate of 50%: see `unit`.
"""

import numpy as np
from scipy import special

from realgap.stats.arrays import Floats, divide
from realgap.stats.intervals import DOWN, UP, Uncertain, critical_z

MODEST_GAP = 0.05
WORTH_TRYING = 0.65
"""The least chance that is no coin toss: about two to one."""
_SHARES, _SPREADS = np.array([0.1, 0.75, 0.15]), np.array([0.0, 0.1, 0.3])
"""The prior: a tenth of true gaps are 0, most are normal with an SD of 10 points, and some with one of 30."""
_BEYOND_DOUBT = 0.99
_FACTORS = np.geomspace(1, 1e4, 400)


def unit(rate: float) -> float:
    """What a gap near this rate is divided by, so that n cases measure it as well as they do one near 50%."""
    return 2 * float(np.sqrt(max(rate * (1 - rate), 0.01)))


def chance_to_narrow(before: Uncertain, after: Uncertain, scale: float) -> tuple[Floats, Floats]:
    """From gaps on the rows that the thresholds were fitted on, and their `unit`.

    Gives the chance, and how many times the rows would make a fit worth trying on a gap that is modest or sure.
    """
    z = critical_z(0.05)
    error = np.max([each.margin(z, UP) + each.margin(z, DOWN) for each in (before, after)], axis=0) / (2 * z * scale)
    low, high = before.interval(_BEYOND_DOUBT)
    believed = np.maximum(np.maximum(low, -high) / scale, MODEST_GAP)
    chance = _chance(before.value / scale, (before.value - after.value) / scale, error, believed)
    enough = _chance(believed, believed, error / np.sqrt(_FACTORS[:, None]), believed) >= WORTH_TRYING
    return chance, np.where(enough.any(axis=0), _FACTORS[enough.argmax(axis=0)], np.nan)


def _chance(seen: Floats, move: Floats, error: Floats, believed: Floats) -> Floats:
    modest = 2 * special.ndtr(believed / error) - 1
    seen, move, error = (each[..., None] for each in (seen, move, error))  # the prior's parts lie along the last axis
    variance = _SPREADS**2 + error**2
    weight = special.softmax(np.log(_SHARES) - (np.log(variance) + seen**2 / variance) / 2, axis=-1)
    kept = _SPREADS**2 / variance
    narrows = special.ndtr(divide(np.sign(move) * kept * seen - abs(move) / 2, np.sqrt(kept) * error, -np.inf))
    return np.asarray(np.minimum((weight * narrows * (move != 0)).sum(axis=-1), modest))
