"""Planning a test set before it is collected, with the audit's own interval."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from realgap.errors import RealgapError
from realgap.metrics import Metric
from realgap.options.planning import PlanSettings
from realgap.results.base import Result
from realgap.stats.arrays import Floats
from realgap.stats.contrasts import Contrast
from realgap.stats.intervals import SMOOTH, Difference, Statistic, significance_level
from realgap.stats.power import Goal, auc_dispersion
from realgap.stats.roots import find_root
from realgap.stats.seeds import SeedVariation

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
    gap, rows = asked.gap, asked.rows
    reference_share = 1 - asked.share if asked.reference_share is None else asked.reference_share
    value = (0.5 if asked.metric.needs_flags else 0.75) if asked.value is None else asked.value
    widest = max(value, 1 - value)
    if gap is not None and gap > widest:
        raise RealgapError(f"A gap of {gap:g} from --value {value:g} would leave the range 0 to 1.")

    cases = _cases_per_row(asked.metric, asked.prevalence, asked.flag_rate)
    design = _Design(asked, value, cases * asked.share, cases * reference_share, asked.seeds)
    detect = (None, None) if gap is None else design.need(gap, real=True)
    rule_out = (None, None) if gap is None else design.need(gap, real=False)
    settings = vars(asked) | {"value": value, "reference_share": reference_share, "metric": asked.metric.name}
    return Plan(settings, *detect, *rule_out, None if rows is None else design.smallest_gap(rows, widest))


@dataclass(frozen=True)
class _Design:
    asked: PlanSettings
    value: float
    cases: float
    reference_cases: float
    """For each row of the test set."""
    seeds: int

    def goal(self, gap: Floats, rows: int, *, real: bool) -> Goal:
        """To detect a real gap, or to rule out one that is not there."""
        asked, none = self.asked, np.zeros(1)
        shift = none if not real else gap if self.value < 0.5 else -gap
        own, other = (
            self._statistic(self.value + shift, rows * self.cases),
            self._statistic(self.value + none, rows * self.reference_cases),
        )
        gaps = Contrast(Difference(own, other, none), SeedVariation(none + asked.seed_sd**2, none, none + self.seeds))
        alpha = significance_level(asked.confidence_level)
        return (
            Goal.detect(gaps, shift < 0, gap, alpha, asked.tests, asked.power)
            if real
            else Goal.rule_out(gaps, alpha, gap, asked.power)
        )

    def _statistic(self, value: Floats, cases: float) -> Statistic:
        if self.asked.metric.needs_flags:
            return Statistic.proportion(value, np.full(1, cases))
        return Statistic.proportion(value, cases / auc_dispersion(value), smoothing=SMOOTH)

    def need(self, gap: float, *, real: bool) -> tuple[int | None, int | None]:
        """The rows and the seeds."""
        need = self.goal(np.array([gap]), START, real=real).need(least_growth=2 / START)
        if not np.isnan(need.growth[0]):
            return math.ceil(START * need.growth[0]), self.seeds
        if np.isnan(need.seeds[0]):
            return None, None
        # The fewest seeds would take endless rows. Twice as many leave half of the room to the rows.
        return replace(self, seeds=2 * int(need.seeds[0])).need(gap, real=real)

    def smallest_gap(self, rows: int, widest: float) -> float | None:
        ends = np.array([1e-7]), np.array([widest])
        gap = find_root(lambda gap: -self.goal(gap, rows, real=True).shortfall(np.ones(1)), *ends)[0]
        return None if gap == widest else float(gap)


def _cases_per_row(metric: Metric, prevalence: float | None, flag_rate: float | None) -> float:
    """Kish's size for each row. For the AUC that is 1 / (1/positives + 1/negatives)."""
    if metric.needs_risks:
        raise RealgapError(
            f"A plan for the {metric.title} needs the spread of the risks. Audit a pilot, which gives the rows."
        )
    formula = metric.formula
    # What a denominator counts of a flagged and of an unflagged row, for each label.
    flagged, unflagged = (
        formula.denominators @ formula.terms.complete(each, np.eye(2)) for each in (np.eye(2), np.zeros((2, 2)))
    )
    by_flag, by_label = (flagged != unflagged).any(), np.ptp([flagged, unflagged], axis=-1).any()
    if by_flag and by_label:
        raise RealgapError(
            f"The rows that count for the {metric.title} depend on both label and flag. Plan for tpr and for ppv."
        )
    if flag_rate is not None and not by_flag:
        raise RealgapError(
            f"--flag-rate counts only in a plan for the PPV or NPV. Give the expected {metric.title} as --value."
        )
    if not (by_flag or by_label):
        return 1.0
    if (rate := flag_rate if by_flag else prevalence) is None:
        option, cases = "--flag-rate" if by_flag else "--prevalence", metric.cases or "positive and negative cases"
        raise RealgapError(f"The {metric.title} rests on the {cases}, so a plan for it needs {option}.")
    shares = (np.column_stack([flagged[:, 0], unflagged[:, 0]]) if by_flag else flagged) @ [rate, 1 - rate]
    return float((len(shares) / formula.degree) ** 2 / (1 / shares).sum())
