"""What a plan is asked, checked once."""

from realgap.checks import FRACTION, between, whole
from realgap.errors import RealgapError
from realgap.metrics import METRICS, Metric
from realgap.options.declare import option
from realgap.options.judging import Confidence
from realgap.stats.power import MOST_SEEDS


class PlanOptions(Confidence):
    """The options of `realgap.plan`, in the order in which its result records them."""

    share: float = option("S", check=FRACTION)
    """The group's share of the rows, such as 0.09."""
    gap: float | None = option("D", default=None, check=FRACTION)
    """The gap to detect or rule out, such as 0.05."""
    prevalence: float | None = option("P", default=None, check=FRACTION)
    """The share of rows that are positive."""
    value: float | None = option("V", default=None, check=FRACTION)
    """The reference's expected value. Default: 0.75 for the AUC, and 0.5, the hardest case, for a rate."""
    reference_share: float | None = option("S", default=None, check=FRACTION)
    """The reference's share of the rows. Default: all the others."""
    flag_rate: float | None = option("R", default=None, check=FRACTION)
    """The share of rows flagged, for ppv and npv."""
    seed_sd: float = option("SD", default=0.0)
    """How much the seed alone moves the gap, as a pilot audit gives it."""
    metric: str = option("NAME", default="auc", listed=METRICS)
    """The metric to plan for. One that counts rows by both label and flag, as f1 does, cannot be planned."""
    rows: int | None = option("N", default=None, check=whole(2, 10**10))
    """A test set's size, to find the smallest gap that it can detect."""
    seeds: int = option("K", default=1, check=whole(1, int(MOST_SEEDS)))
    """The seeds to be trained."""
    tests: int = option("T", default=1, check=whole(1, 10**6))
    """Gaps in the audit: groups compared x metrics."""
    power: float = option("P", default=0.8, check=between(0.499, 1))
    """The chance of success to plan for."""

    def __post_init__(self) -> None:
        super().__post_init__()
        FRACTION("--seed-sd", self.seed_sd or None)
        if self.gap is None and self.rows is None:
            raise RealgapError("Give --gap to learn the rows needed, or --rows to learn the smallest detectable gap.")
        if self.seed_sd and self.seeds == 1:
            raise RealgapError("One seed cannot measure how seeds vary. With --seed-sd, give --seeds 2 or more.")
        if self.share + (self.reference_share or 0) > 1 + 1e-9:
            raise RealgapError("--share and --reference-share add up to more than 1.")


class PlanSettings(PlanOptions):
    """The same, with the metric in the place of its name."""

    metric: Metric  # type: ignore[assignment]
