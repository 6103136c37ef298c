"""Rows with no id. Each counts as a cluster of its own, unless the table shows that to be wrong."""

import numpy as np
from numpy.typing import NDArray

from realgap.data.clusters.judge import Suspect
from realgap.data.clusters.likeness import VERY_SURE, RowPairs, Traits, fixed_draws
from realgap.errors import RealgapError

_MANY_BLANKS = 0.1
"""With a smaller share of blank ids, intervals are at most 5% too narrow."""
_ALIKE = 0.3
_ENOUGH_PAIRS = 10_000


def filled_down(codes: NDArray[np.int64], traits: Traits) -> NDArray[np.int64]:
    """The ids copied downwards, if each is written only in its first row, as reports and pivot tables have it."""
    written = np.flatnonzero(codes >= 0)
    if codes[0] < 0 or len(written) > (1 - _MANY_BLANKS) * len(codes) or np.bincount(codes[written]).max() > 1:
        return codes
    filled = codes[written][np.cumsum(codes >= 0) - 1]
    suspect = Suspect("", filled, traits)
    return filled if suspect.fixes_a_group or (suspect.nested and suspect.sways_outcomes) else codes


def check_blanks(name: str, codes: NDArray[np.int64], traits: Traits) -> None:
    """Refuse many rows with no id that plainly belong together: each is far more like the next than strangers are."""
    if (blank := codes < 0).mean() < _MANY_BLANKS:
        return
    rows = np.flatnonzero(blank[:-1] & blank[1:])[:_ENOUGH_PAIRS]
    strangers = np.flatnonzero((codes[:-1] != codes[1:]) & ~blank[:-1] & ~blank[1:])[:_ENOUGH_PAIRS]
    if not len(rows) or not len(strangers):
        return
    pool, places = np.concatenate([rows, rows + 1]), np.arange(len(rows))
    ours = RowPairs(pool, places, places + len(rows), fixed_draws().permutation(places))
    others = np.concatenate([strangers, strangers + 1])
    places = np.arange(len(strangers))
    theirs = RowPairs(others, places, places + len(strangers), places)
    for among_blanks, among_others in zip(traits.of_outcomes(pool), traits.of_outcomes(others), strict=True):
        likeness = ours.likeness(among_blanks)
        if likeness.z >= VERY_SURE and likeness.within - max(0, theirs.likeness(among_others).within) >= _ALIKE:
            raise RealgapError(
                f'"{name}" has no id in {np.count_nonzero(blank):,} of {len(codes):,} rows, and those that stand '
                "together are alike, as one person's are. Counted as independent, they would make chance gaps look "
                "real. Fill in their ids."
            )
