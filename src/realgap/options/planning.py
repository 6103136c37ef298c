"""What a plan is asked, checked once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from realgap.checks import FINITE, FRACTION, between, check_positive, check_range, whole
from realgap.errors import RealgapError
from realgap.metrics import ANY_METRIC
from realgap.options.amounts import each_of
from realgap.options.declare import option
from realgap.options.judging import Confidence
from realgap.stats.power import MOST_SEEDS

MOST_ROWS = 10**10
AMOUNTS = (1e-30, 1e30)
"""The range of a gap, an error or a spread in the user's units."""
_ROUNDING = 0.021
"""How far from 1 the classes' shares may add up."""


def _check_size(flag: str, size: object) -> None:
    check_positive(flag, size)
    check_range(flag, size, *AMOUNTS)


def _check_shares(flag: str, given: object) -> None:
    for share in (shares := cast(list[float], each_of(given))):
        FRACTION(flag, share or 0)
    if len(shares) > 1 and abs(sum(shares) - 1) > _ROUNDING:
        raise RealgapError(
            f"Several shares in {flag} are those of all the classes, and must add up to 1, not {sum(shares):.3g}."
        )


class PlanOptions(Confidence):
    """The options of `realgap.plan`, in the order in which its result records them."""

    share: float = option("S", check=FRACTION)
    """The group's share of the rows, such as 0.09."""
    gap: float | None = option("D", default=None, check=_check_size)
    """The gap to detect or rule out, such as 0.05. That of a mean or an error is in its own units."""
    prevalence: float | Sequence[float] | None = option("P", default=None, check=_check_shares, repeats=True)
    """The share of rows that are positive or, with several classes, each class's share."""
    value: float | None = option("V", default=None, check=FINITE)
    """The reference's expected value. Default: 0.5, the hardest case, for a rate, and that of a model with an AUC of
    0.75 for a metric of scores."""
    sd: float | None = option("SD", default=None, check=_check_size)
    """The standard deviation of what is averaged: the rows' values, errors, absolute errors or log losses."""
    threshold: float | None = option("T", default=None, check=FRACTION)
    """The risk at which you would act, for net_benefit."""
    reference_share: float | None = option("S", default=None, check=FRACTION)
    """The reference's share of the rows. Default: all the others."""
    flag_rate: float | None = option("R", default=None, check=FRACTION)
    """The share of rows flagged, for ppv, npv and f1."""
    seed_sd: float = option("SD", default=0.0)
    """How much the seed alone moves the gap, as a pilot audit gives it."""
    metric: str = option("NAME", default="auc", listed=ANY_METRIC)
    """The metric to plan for. Only observed_over_expected and calibration_slope need a pilot instead."""
    rows: int | None = option("N", default=None, check=whole(2, MOST_ROWS))
    """A test set's size, to find the smallest gap that it can detect."""
    seeds: int = option("K", default=1, check=whole(1, int(MOST_SEEDS)))
    """The seeds to be trained."""
    tests: int = option("T", default=1, check=whole(1, 10**6))
    """Gaps in the audit: groups compared x metrics."""
    power: float = option("P", default=0.8, check=between(0.499, 1))
    """The chance of success to plan for."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_size("--seed-sd", self.seed_sd or None)
        if self.gap is None and self.rows is None:
            raise RealgapError("Give --gap to learn the rows needed, or --rows to learn the smallest detectable gap.")
        if self.seed_sd and self.seeds == 1:
            raise RealgapError("One seed cannot measure how seeds vary. With --seed-sd, give --seeds 2 or more.")
        if self.share + (self.reference_share or 0) > 1 + 1e-9:
            raise RealgapError("--share and --reference-share add up to more than 1.")

    @property
    def shares(self) -> list[float]:
        """Of the positives alone, or of every class."""
        return [float(cast(float, each)) for each in each_of(self.prevalence)]

    @property
    def has_classes(self) -> bool:
        return len(self.shares) > 1
