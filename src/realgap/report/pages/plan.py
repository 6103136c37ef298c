"""A plan: the rows that a gap needs, or the gap that some rows can show."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from realgap.metrics import METRICS
from realgap.report import numbers, words
from realgap.report.document import Document, Paragraph, Section
from realgap.report.numbers import Row, about
from realgap.wording import count

if TYPE_CHECKING:
    from realgap.results.plan import Plan

_SHARES = {"prevalence": "prevalence", "flag_rate": "flag rate", "share": "group", "reference_share": "reference"}


def layout(plan: "Plan") -> Document:
    assumed = f"For a chance of {plan.settings['power']:.0%}, assuming: {'; '.join(_assumptions(plan.settings))}."
    return Document(findings=_answers(plan), method=[Section("", [Paragraph(assumed, "remark")])])


def _answers(plan: "Plan") -> Iterator[Paragraph]:
    settings, metric = plan.settings, METRICS[plan.settings["metric"]]

    def gap(size: float) -> str:
        shown = numbers.difference({"definition": metric, "gap": size}, "gap", signed=False)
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
        yield Paragraph(f"To rule it out, audit with --tolerance {settings['gap']:g} {level}.")
    if settings["rows"] is not None:
        found = "no gap, however large" if plan.smallest_gap is None else f"{gap(plan.smallest_gap)}, or larger"
        yield Paragraph(f"{count(settings['rows'], 'row')} can detect {found}.", "strong")


def _assumptions(settings: Row) -> Iterator[str]:
    metric, seed_sd = METRICS[settings["metric"]], settings["seed_sd"]
    yield from (f"{name} {100 * settings[key]:.3g}%" for key, name in _SHARES.items() if settings[key] is not None)
    yield f"{metric.title} {numbers.value({**settings, 'definition': metric}, 'value')} in the reference"
    yield f"{count(settings['tests'], 'test')} in the audit (--tests), with {words.level(settings)} intervals"
    yield f"seeds move the gap with SD {seed_sd:g}" if seed_sd else "seeds change nothing (--seed-sd)"
    yield "independent, equally weighted rows"
