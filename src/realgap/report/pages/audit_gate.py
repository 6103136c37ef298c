"""An audit's gate: what passed or failed, for which groups, and what a pass holds for."""

import re
from collections.abc import Iterator
from dataclasses import asdict

from realgap.analysis.audit.pairs import Pair
from realgap.analysis.disclosure.bounds import WITHHELD, least
from realgap.analysis.gate import Gate
from realgap.metrics import Metric
from realgap.options.amounts import IMPACT_RATIO
from realgap.report import numbers, words
from realgap.report.document import Cell, Columns, Paragraph, Section, tabulate
from realgap.report.numbers import Row
from realgap.report.pages import parts, withheld
from realgap.report.view import View
from realgap.wording import count

_MOST_NAMED = 3
_CEILING = re.compile(r"<[^<>\]]*$")
"""A class's name may hold either sign too, as in recall[<30]>=0.5."""
_COLOURS = {"missed": "gap", "inconclusive": "inconclusive"}


def outcome(view: View) -> Paragraph:
    """What failed comes first."""
    gate: Gate = view.result.gate
    parts = {gate.fail_on: _on_gaps(view, gate, gate.fail_on)} if gate.fail_on else {}
    parts |= {each: _on_level(view, each, each not in gate.tripped) for each in gate.require}
    said = [parts[name] for name in sorted(parts, key=lambda name: name not in gate.tripped)]
    scope = _scope(view, gate)
    return Paragraph(words.sentences(*said, scope, _excluded(view, gate)), "passed" if gate.passed else "failed")


def _on_gaps(view: View, gate: Gate, fail_on: str) -> str:
    fields = asdict(gate) | {"passed": fail_on not in gate.tripped}
    in_full = [words.gate_counts(fields)]
    if fields["passed"] and (unsettled := gate.inconclusive + gate.undefined):
        in_full += [
            f"{unsettled} of {unsettled + gate.equivalent} remain open, so this does not show the groups equal."
        ]
    if fail_on == "not-equivalent" and gate.undefined:
        in_full += ["An undefined gap fails this gate unless --exclude names its group."]
    if gate.pair and not withheld.hides_any(view):
        in_full += [_apart(gate.pair, view.metrics[gate.pair.metric])]
    return withheld.gate_verdicts(view, "gaps", fields, in_full)


def _apart(pair: Pair, metric: Metric) -> str:
    row = asdict(pair) | {"definition": metric}
    return (
        f"In {pair.attribute}, the {metric.title} of {pair.higher} less that of {pair.lower} is "
        f"{numbers.gap(row)}, and the tolerance is {numbers.difference(row, 'tolerance', signed=False)}."
    )


def _on_level(view: View, requirement: str, passed: bool) -> str:
    metrics = view.result.requirements.filter(requirement=requirement)["metric"]
    unshown = metrics.is_in(list(view.published.withheld_metrics) if view.published else [])
    if len(metrics) and unshown.all():
        return f"The gate on a class that is withheld {'passed' if passed else 'FAILED'}."
    result = words.gate_result(requirement, passed)
    if unshown.any():
        result += ", counting the classes and any groups that are withheld too"
    elif view.published and view.published.withheld:
        result += ", counting the groups that are withheld too"
    if passed:
        return f"{result}: every known group is shown to meet it{_on_average(view, requirement)}."
    found = []
    for verdict, meaning in _meanings(requirement).items():
        if rows := view.rows("requirements", requirement=requirement, verdict=verdict):
            names = ", ".join(f"{row['attribute']}={row['group']}{_which(row)}" for row in rows[:_MOST_NAMED])
            more = f" and {len(rows) - _MOST_NAMED:,} more" if len(rows) > _MOST_NAMED else ""
            found.append(f"{meaning.capitalize()}: {names}{more}.")
    return words.sentences(f"{result}.", *found)


def _which(row: Row) -> str:
    """A requirement may hold for every class or threshold."""
    metric = row["definition"]
    return f" ({metric.title})" if metric and (metric.of_class is not None or metric.threshold is not None) else ""


def _on_average(view: View, requirement: str) -> str:
    if (n_seeds := view.settings["n_seeds"]) == 1:
        return ""
    rows = view.rows("requirements", "n_seeds_missing", requirement=requirement)
    missing = max((least(row["n_seeds_missing"]) for row in rows), default=0)
    but = f", though {missing:,.0f} of the {n_seeds:,} single models miss it for some group" if missing > 0 else ""
    return f" on average over seeds{but}"


def _meanings(requirement: str) -> dict[str, str]:
    wrong, right = ("above", "below") if _CEILING.search(requirement) else ("below", "above")
    return {
        "missed": f"shown to be {wrong} it",
        "inconclusive": f"not shown to be {right} it",
        "undefined": "undefined",
    }


def _scope(view: View, gate: Gate) -> str:
    if gate.scope == "seeds":
        seeds = None if withheld.hides_any(view) else gate.seeds_for_recipe  # it follows from an exact estimate
        return f"The pass holds {words.for_these_seeds(view.settings, [seeds])}."
    return {"model": "The pass holds for this one model.", "recipe": "The pass holds for the recipe's average."}.get(
        gate.scope or "", ""
    )


def _excluded(view: View, gate: Gate) -> str:
    if not gate.excluded:
        return ""
    unnamed = f"It left out {count(len(gate.excluded), 'group')}."
    return unnamed if view.published else f"Excluded: {', '.join(gate.excluded)}."


def unmet(view: View) -> Iterator[Section]:
    """The groups that stand in the way of a requirement."""

    def value(row: Row) -> str:
        if row["estimate"] is None:
            return row["reason"] or "-"
        if row["metric"] != IMPACT_RATIO:
            return numbers.with_interval(row)
        as_ratio = {"ratio": row["estimate"], "ratio_low": row["conf_low"], "ratio_high": row["conf_high"]}
        return numbers.ratio(as_ratio).removeprefix("ratio ")

    def verdict(row: Row) -> Cell:
        meaning = _meanings(row["requirement"]).get(row["verdict"], WITHHELD)
        return Cell(meaning, verdict=_COLOURS.get(row["verdict"], ""))

    if view.result.gate and view.result.gate.require:
        columns: Columns = {"group": "{attribute}: {group}", "rows": "{n:,}"}
        columns |= {f"value ({words.level(view.settings)} interval)": value, "against the level": verdict}
        rows = [row for row in view.rows("requirements") if row["verdict"] != "met"]
        lead = (
            "A group meets a level only if its whole interval does, so it can fail merely by having few rows. It is "
            "shown to be on the wrong side only if that holds after allowing for the other groups."
        )
        table = tabulate(rows, columns, lambda row: row["requirement"] + _which(row))
        yield Section("Groups that do not meet a required level", [table, *parts.without_limits(rows)], lead)
