"""A comparison: which gaps narrowed or widened, and at whose cost."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from realgap.report import change_words, method_words, numbers, words
from realgap.report.document import Block, Cards, Cell, Columns, Detail, Document, Paragraph, Section, tabulate
from realgap.report.numbers import Row
from realgap.report.pages import parts, withheld
from realgap.report.view import View

_MEANINGS = {
    "widened": "The gap is larger under the candidate, whichever side it favours.",
    "narrowed": "The gap is smaller under the candidate. It need not have closed.",
    "inconclusive": "This is not the same as no change.",
    "unchanged": "Any change in the gap's size is within the tolerance.",
}


def layout(view: View) -> Document:
    gate = view.result.gate
    return Document(
        "Did the fix work?",
        change_words.subject(view),
        parts.headline(view, *change_words.headline(view)),
        parts.alerts(view.notes),
        gate and withheld.gate(view, "changes", change_words.gate_outcome(asdict(gate))),
        summary=[
            Paragraph(change_words.scope(view)),
            *withheld.remarks(view, "changes", "widened", "widened gap"),
            Detail(_cards(view)),
        ],
        findings=_findings(view),
        evidence=_evidence(view),
        method=method(view),
    )


def _cards(view: View) -> Iterator[Block]:
    stories = partial(map, partial(change_words.gap_story, change_words.marker(view)))
    yield Cards([parts.card(view, "changes", verdict, meaning, stories) for verdict, meaning in _MEANINGS.items()])


def _findings(view: View) -> Iterator[Block]:
    caption = (
        "Left of the line a gap is smaller under the candidate, and right of it larger. Each bar spans the changes "
        f"that fit the data ({words.level(view.settings)}). A change is ruled out if the whole bar is inside the grey "
        "band."
    )
    yield Section("How each gap's size changed", [view.figure(caption, "gap_changes")])
    yield Paragraph("Each line below gives the gap before and after, and then the change in its size.", "remark")
    yield from parts.by_verdict(view, "changes", _MEANINGS, gap_columns(view), remarks)
    yield _worst_group(view)


def _worst_group(view: View) -> Section:
    was, now = (partial(change_words.worst_value, role) for role in ("baseline", "candidate"))
    columns: Columns = {"measure": parts.measure, "was": was, "now": now, "change": change_words.worst_change}
    lead = f"{change_words.about_worst(view)}. The interval allows for another being truly the worst."
    return Section("The worst group", [tabulate(change_words.worst_rows(view), columns, "{attribute}")], lead)


def gap_columns(view: View) -> Columns:
    mark = change_words.marker(view)
    return {
        "measure": parts.measure,
        "the gap": change_words.gap_moved,
        "change in its size": lambda row: numbers.gap(row) + mark(row),
        "adjusted p": partial(parts.p_value, view, "p_adjusted"),
    }


def value_columns(view: View) -> Columns:
    """For the change in a group's own value, or in everyone's."""
    mark = change_words.marker(view)

    def verdict(row: Row) -> Cell:
        effect = f": the group {row['effect']}" if row.get("effect") else ""
        return Cell(words.VERDICTS[row["verdict"]] + effect + mark(row), verdict=row["verdict"])

    return {
        "was": lambda row: numbers.value(row, "baseline"),
        "now": lambda row: numbers.value(row, "candidate"),
        "change": lambda row: numbers.gap(row) or row["reason"] or "-",
        "verdict": verdict,
    }


def remarks(row: Row) -> Iterator[Paragraph]:
    yield from map(Paragraph, change_words.asides(row))
    if row["verdict"] in ("narrowed", "widened"):
        moved = (f"{row[side]} {numbers.difference(row, f'{side}_change')}" for side in ("group", "reference"))
        yield Paragraph(", ".join(moved), "remark")


def _evidence(view: View) -> Iterator[Block]:
    overlap = (
        "Each is a group minus its reference. The two bars can overlap although the change is real, because both "
        "models met the same people."
    )
    yield Section("The gaps, before and after", [view.figure(overlap, "before_and_after")])
    levelling = "A gap can also be narrowed by making things worse for the side that was better off."
    rows = [{**row, "name": "(all rows)"} for row in view.rows("overall")]
    rows += [{**row, "name": f"{row['attribute']}: {row['group']}"} for row in view.rows("by_group")]
    own = tabulate(rows, {"group": "{name}", **value_columns(view)}, lambda row: row["definition"].title)
    better = "" if view.settings["outcome"] == "value" else "Better means that the model makes fewer errors."
    lead = words.sentences("From the baseline to the candidate.", better, change_words.about_effects(view))
    yield Section(
        "Each group's own value", [view.figure(levelling, "group_changes"), own, *parts.without_limits(rows)], lead
    )


def method(view: View, how: str = "") -> list[Block]:
    members = "the changes overall, in each group and in each gap's size"
    family = words.family(view, members, "A change is the candidate minus the baseline, on the same rows.")
    return parts.method(_method(view, how), view.notes, family)


def _method(view: View, how: str) -> Iterator[str]:
    yield how
    yield method_words.of_comparison(view, parts.software())
    models = change_words.models(view)
    yield from (f"{role.capitalize()}: {model['training']}" for role, model in models.items() if model["training"])
