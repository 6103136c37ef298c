"""The dispersion of a proportion: its variance over that of as many 0/1 cases (Wedderburn 1974, Biometrika 61:439).

A small domain cannot show its own, and is shrunk towards that of the whole test set. The constants are choices that
were checked by simulation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from realgap.stats.arrays import Bools, Floats, divide
from realgap.stats.sample import WHOLE, WHOLE_UNCLUSTERED

PRIOR_WEIGHT = 4.0
"""How much of the whole test set's dispersion a domain borrows, in units of a binomial sum of squares."""
_WHOLE_PRIOR_WEIGHT = 0.5
"""And how much of a dispersion of 1 the whole test set does."""
_TELLING_CASES = 10
WHOLES = [WHOLE, WHOLE_UNCLUSTERED]


@dataclass(frozen=True)
class Spread:
    """Each domain's sums of squares, on a scale where each cluster is one case."""

    observed: Floats
    binomial: Floats
    """What 0/1 cases with the same mean would give."""
    averaged_away: Floats
    """What one seed's would hold beyond `observed`, which is of the mean over seeds."""
    agreement: Floats
    """The share of one seed's spread that the mean over seeds keeps, taken over all of the domain's rows."""
    lends: Bools
    """False where a domain's rows may be 0/1 cases although the whole set's vary less."""
    n: Floats
    size_ratio: Floats
    """`n` over what it would be without clusters."""

    @cached_property
    def dispersion(self) -> Floats:
        shrunk = (self.observed + PRIOR_WEIGHT * self.prior) / (self.binomial + PRIOR_WEIGHT)
        # A domain that plainly varies more keeps its own: from one standard error above the prior, and wholly from two.
        own = divide(self.observed, self.binomial, 0)
        z = (own / self.prior - 1) * np.sqrt((self.n - 1).clip(0) / 2)
        shrunk += (own - shrunk) * (z - 1).clip(0, 1)
        shrunk[WHOLES] = self.of_wholes
        return np.asarray(shrunk)

    @cached_property
    def prior(self) -> Floats:
        """The whole set's dispersion. Where seeds agree more than they do overall, averaging them removes less."""
        alone = standing_alone(self.size_ratio)
        overall = _between(self.agreement[WHOLES], alone)
        kept = divide(self.agreement - overall, 1 - overall - 1e-9, 0).clip(0, 1)
        removed = (self.averaged_away / (self.binomial + _WHOLE_PRIOR_WEIGHT))[WHOLES]
        clusters, rows = self.of_wholes
        at_least = self.size_ratio[WHOLE] * rows  # by luck, a few clusters may vary less than independent rows would
        lent = from_wholes(np.array([np.maximum(clusters, at_least), rows]), alone)
        of_cases = self.size_ratio * design_effects(self.of_wholes, self.size_ratio)
        return np.asarray(np.maximum(lent + kept * _between(removed, alone), of_cases * ~self.lends))

    @cached_property
    def of_wholes(self) -> Floats:
        """A cluster is taken for one case until rows are seen to differ within clusters."""
        (clusters, rows), ratio = self.observed[WHOLES], self.size_ratio[WHOLE]
        within = np.maximum(rows - clusters / ratio, 0)
        expected = np.array([ratio + (1 - ratio) * doubt(within), np.ones_like(ratio)])
        return np.asarray(
            (self.observed[WHOLES] + _WHOLE_PRIOR_WEIGHT * expected) / (self.binomial[WHOLES] + _WHOLE_PRIOR_WEIGHT)
        )


def design_effects(of_wholes: Floats, size_ratio: Floats) -> Floats:
    """Kish's, for each domain, at the correlation within clusters that the whole set's two dispersions show."""
    alike = divide(divide(of_wholes[0], of_wholes[1], 1) - size_ratio[WHOLE], 1 - size_ratio[WHOLE] - 1e-9, 1).clip(
        0, 1
    )
    return np.asarray(1 + (1 / size_ratio - 1) * alike)


def doubt(cases: Floats | float) -> Floats:
    """From 1, with no case that speaks against the worst, down to 0 with many."""
    return np.asarray(np.exp(-cases / _TELLING_CASES))


def standing_alone(size_ratio: Floats) -> Floats:
    """From 0 for a domain whose rows are as clustered as the whole set's, to 1 for one with a row to a cluster."""
    return divide(size_ratio - size_ratio[WHOLE], 1 - size_ratio[WHOLE] - 1e-9, 1).clip(0, 1)


def from_wholes(of_wholes: Floats, alone: Floats) -> Floats:
    """The whole set's value, raised towards its unclustered one as far as each domain's rows stand alone.

    A mean over a large cluster varies little. Lending that to a few rows from different clusters would make each of
    them count many times over.
    """
    return np.asarray(of_wholes[0] + alone * np.maximum(of_wholes[1] - of_wholes[0], 0))


def _between(of_wholes: Floats, alone: Floats) -> Floats:
    return np.asarray(of_wholes[0] + alone * (of_wholes[1] - of_wholes[0]))


def credibility(correlation: Floats, cases: Floats) -> Floats:
    """How much of a correlation to use: all of one that widens a difference's interval, and of one that narrows it,
    less the fewer the cases."""
    return np.where(correlation > 0, cases / (cases + PRIOR_WEIGHT), 1.0)
