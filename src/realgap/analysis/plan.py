"""Planning a test set before it is collected, with the audit's own interval."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from realgap.analysis.result import Result
from realgap.analysis.settings import PlanSettings
from realgap.errors import RealgapError
from realgap.metrics import Metric
from realgap.stats import power as needs
from realgap.stats.arrays import Floats, crossing
from realgap.stats.intervals import Gaps

START = 10_000  # the size of test set from which the search sets out


@dataclass(frozen=True, repr=False, eq=False)
class Plan(Result):
    """What a test set needs. Rows are those of the whole set; None means not asked, or not possible."""

    kind: ClassVar[str] = "plan"

    settings: dict[str, Any]
    rows_to_detect: int | None
    seeds_to_detect: int | None
    """The seeds that go with those rows: as planned, or more if no number of rows would do."""
    rows_to_rule_out: int | None
    seeds_to_rule_out: int | None
    smallest_gap: float | None
    """The smallest gap that the given rows can detect."""


def run_plan(asked: PlanSettings) -> Plan:
    metric, gap, rows = asked.metric, asked.gap, asked.rows
    reference_share = 1 - asked.share if asked.reference_share is None else asked.reference_share
    value = (0.5 if metric.is_rate else 0.75) if asked.value is None else asked.value
    widest = max(value, 1 - value)
    if gap is not None and gap > widest:
        raise RealgapError(f"A gap of {gap:g} from --value {value:g} would leave the range 0 to 1.")

    cases = _cases_per_row(metric, asked.prevalence, asked.flag_rate)
    study = _Study(
        metric,
        value,
        cases * asked.share,
        cases * reference_share,
        asked.seeds,
        asked.seed_sd,
        asked.tests,
        asked.power,
    )
    detect = (None, None) if gap is None else study.need(gap, real=True)
    rule_out = (None, None) if gap is None else study.need(gap, real=False)
    settings = vars(asked) | {"value": value, "reference_share": reference_share, "metric": metric.name}
    return Plan(settings, *detect, *rule_out, None if rows is None else study.smallest_gap(rows, widest))


@dataclass(frozen=True)
class _Study:
    metric: Metric
    value: float
    cases: float
    reference_cases: float
    seeds: int
    seed_sd: float
    tests: int
    power: float

    def gaps(self, gap: Floats, rows: int) -> Gaps:
        one = np.ones(1)
        a, b = self.value + (gap if self.value < 0.5 else -gap), self.value * one
        size_a, size_b = rows * self.cases * one, rows * self.reference_cases * one
        if not self.metric.is_rate:
            size_a, size_b = size_a / needs.auc_dispersion(a), size_b / needs.auc_dispersion(b)
        return Gaps(a, b, size_a, size_b, 0 * one, self.seed_sd**2 * one, 0 * one, self.seeds * one)

    def need(self, gap: float, *, real: bool) -> tuple[int | None, int | None]:
        """Rows and seeds to detect a real gap, or to rule out one that is not there."""
        size, least = np.array([gap]), 2 / START
        if real:
            need = needs.to_confirm(self.gaps(size, START), self.tests, self.power, least)
        else:
            need = needs.to_rule_out(self.gaps(0 * size, START), size, self.power, least)
        if not np.isnan(need.growth[0]):
            return math.ceil(START * need.growth[0]), self.seeds
        if np.isnan(need.seeds[0]):
            return None, None
        # The fewest seeds would take endless rows. Twice as many leave half of the room to the rows.
        return replace(self, seeds=2 * int(need.seeds[0])).need(gap, real=real)

    def smallest_gap(self, rows: int, widest: float) -> float | None:
        ends = np.array([1e-7]), np.array([widest])
        gap = crossing(lambda gap: -needs.shortfall(self.gaps(gap, rows), self.tests, self.power), *ends)[0]
        return None if gap == widest else float(gap)


def _cases_per_row(metric: Metric, prevalence: float | None, flag_rate: float | None) -> float:
    """The share of rows that the metric rests on. For the AUC, 1 / (1/positives + 1/negatives)."""
    by_flag = metric.bottom in (("tp", "fp"), ("tn", "fn"))
    if flag_rate is not None and not by_flag:
        raise RealgapError(
            f"--flag-rate counts only in a plan for the PPV or NPV. Give the expected {metric.title} as --value."
        )
    if len(metric.bottom) == 4:
        return 1.0
    rate = flag_rate if by_flag else prevalence
    if rate is None:
        option = "--flag-rate" if by_flag else "--prevalence"
        raise RealgapError(f"The {metric.title} rests on the {metric.cases}, so a plan for it needs {option}.")
    if not metric.is_rate:
        return rate * (1 - rate)
    return rate if "tp" in metric.bottom else 1 - rate
