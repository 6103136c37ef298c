"""A plan: the rows that a gap needs, or the gap that some rows can show."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from realgap.metrics import Metric
from realgap.report import numbers, words
from realgap.report.document import Document, Paragraph, Section
from realgap.report.numbers import Row, about
from realgap.wording import count

if TYPE_CHECKING:
    from realgap.results.plan import Plan

_SHARES = {"flag_rate": "flag rate", "threshold": "threshold", "share": "group", "reference_share": "reference"}
_MOST_LISTED = 8
_SKEWED = "Skewed or heavy-tailed values need more rows, at times many more. Audit a pilot if you can."


def layout(plan: "Plan") -> Document:
    assumed = "; ".join(_assumptions(plan.settings, plan.metric))
    remarks = [f"For a chance of {plan.settings['power']:.0%}, assuming: {assumed}."]
    if not (plan.metric.scale.is_proportion or plan.metric.formula.support):
        remarks.append(_SKEWED)
    return Document(findings=_answers(plan), method=[Section("", [Paragraph(each, "remark") for each in remarks])])


def _answers(plan: "Plan") -> Iterator[Paragraph]:
    settings, metric = plan.settings, plan.metric

    def gap(size: float) -> str:
        row = {"definition": metric, "gap": size}
        shown = numbers.difference(row, "gap", signed=False) if metric.is_out_of_one else _amount(size)
        return f"a gap of {shown} in the {metric.title}"

    def needs(rows: int | None, seeds: int | None) -> str:
        if rows is None:
            return "out of reach."
        trained = f" and {seeds:,} seeds" if seeds != 1 else ""
        more = f" With {settings['seeds']:,} seeds no number of rows would do." if seeds != settings["seeds"] else ""
        return f"{about(rows)} rows ({about(rows * settings['share'])} of the group){trained}.{more}"

    if settings["gap"] is not None:
        detect = needs(plan.rows_to_detect, plan.seeds_to_detect)
        rule_out = needs(plan.rows_to_rule_out, plan.seeds_to_rule_out)
        yield Paragraph(f"To detect {gap(settings['gap'])}: {detect}", "strong")
        yield Paragraph(f"To rule it out, if there is none: {rule_out}", "strong")
        level = f"--confidence-level {settings['confidence_level']:g}"
        whose = "" if metric.is_out_of_one else f"{metric.name}="
        yield Paragraph(f"To rule it out, audit with --tolerance {whose}{settings['gap']:g} {level}.")
    if settings["rows"] is not None:
        found = "no gap, however large" if plan.smallest_gap is None else f"{gap(plan.smallest_gap)}, or larger"
        yield Paragraph(f"{count(settings['rows'], 'row')} can detect {found}.", "strong")


def _amount(number: float) -> str:
    """In units of any size, with three significant digits or all those before the point."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _assumptions(settings: Row, metric: Metric) -> Iterator[str]:
    prevalence, seed_sd = settings["prevalence"], settings["seed_sd"]
    if isinstance(prevalence, list) and len(prevalence) > _MOST_LISTED:
        yield f"{len(prevalence):,} classes, the rarest {_percent(min(prevalence))}"
    elif isinstance(prevalence, list):
        yield f"classes of {', '.join(map(_percent, prevalence))}"
    elif prevalence is not None:
        yield f"prevalence {_percent(prevalence)}"
    yield from (f"{name} {_percent(settings[key])}" for key, name in _SHARES.items() if settings[key] is not None)
    if (value := settings["value"]) is not None:
        shown = (
            numbers.value({"definition": metric, "value": value}, "value") if metric.is_out_of_one else _amount(value)
        )
        yield f"{metric.title} {shown} in the reference"
    if settings["assumes"]:
        yield settings["assumes"]
    yield f"{count(settings['tests'], 'test')} in the audit (--tests), with {words.level(settings)} intervals"
    yield f"seeds move the gap with SD {seed_sd:g}" if seed_sd else "seeds change nothing (--seed-sd)"
    yield "independent, equally weighted rows"
