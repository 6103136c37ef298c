"""Planning a test set before it is collected, with the audit's own interval."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from realgap.analysis.plan.assumptions import assume, planned_metric
from realgap.analysis.plan.design import Design
from realgap.errors import RealgapError
from realgap.metrics import Metric
from realgap.options.planning import PlanOptions
from realgap.results.base import Result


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
    metric: Metric = field(repr=False)


def run_plan(asked: PlanOptions, chosen: Metric) -> Plan:
    gap, rows, metric = asked.gap, asked.rows, planned_metric(chosen, asked)
    side = assume(metric, asked)
    if gap is not None and gap > side.widest and (metric.scale.is_proportion or metric.formula.support):
        raise RealgapError(f"A gap of {gap:g} from --value {side.value:g} would leave the range 0 to 1.")

    reference_share = 1 - asked.share if asked.reference_share is None else asked.reference_share
    design = Design(asked, side, reference_share, asked.seeds)
    detect = (None, None) if gap is None else design.need(gap, real=True)
    rule_out = (None, None) if gap is None else design.need(gap, real=False)
    settings = vars(asked) | {
        "prevalence": [*asked.shares] if asked.has_classes else min(asked.shares, default=None),
        "value": side.value or asked.value,
        "reference_share": reference_share,
        "metric": metric.name,
        "assumes": side.assumes,
    }
    return Plan(settings, *detect, *rule_out, None if rows is None else design.smallest_gap(rows), metric)
