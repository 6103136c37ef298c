"""Remedies: what each does to the gaps, and what it costs."""

from collections import Counter
from collections.abc import Iterator
from itertools import starmap

from realgap.report import change_words, numbers, words
from realgap.report.change_words import REMEDIES
from realgap.report.document import Block, Bullets, Cards, Columns, Detail, Document, Paragraph, Section, tabulate
from realgap.report.numbers import Row
from realgap.report.pages import comparison, parts, withheld
from realgap.report.view import View

_CARD_LINES = 3
_HOW = (
    "The ensemble and the recalibration flag as many validation rows as the run did. Recalibration is Platt's, within "
    "each group. A threshold for each group gives it the rate that its seed had over all validation rows, or the "
    "reference's rate if any group keeps the common threshold. Its chance to narrow a gap allows for the noise of the "
    "fit and for doubt about the gap itself."
)


def layout(view: View) -> Document:
    fitted = (
        "Each remedy was fitted on the validation rows, and is judged against the run on the test rows. "
        f"Groups of {view.settings['by']} get their own thresholds or calibrations."
    )
    found = {remedy: change_words.consequences(view, remedy) for remedy in view.settings["remedies"]}
    cards = Cards([*starmap(_card, found.items())])
    return Document(
        "What would closing the gap cost?",
        change_words.subject(view),
        parts.headline(view, change_words.remedies_headline(view)),
        parts.alerts(view.notes),
        summary=[
            Paragraph(change_words.scope(view)),
            Paragraph(words.sentences(fitted, change_words.about_effects(view)), "remark"),
            *withheld.remarks(view, "by_group", "worse", "worse value"),
            Detail([cards] if found else []),
        ],
        findings=[_overview(view), *(_in_full(view, *each) for each in found.items()), _not_offered(view)],
        evidence=[Detail(_evidence(view))],
        method=comparison.method(view, _HOW),
    )


def _card(remedy: str, consequences: dict[str, list[str]]) -> Section:
    blocks: list[Block] = [Bullets(lines[:_CARD_LINES], heading) for heading, lines in consequences.items()]
    if any(len(lines) > _CARD_LINES for lines in consequences.values()):
        blocks.append(Paragraph("And more, below."))
    return Section(REMEDIES[remedy], blocks)


def _in_full(view: View, remedy: str, consequences: dict[str, list[str]]) -> Section:
    blocks = [Bullets(lines, heading) for heading, lines in consequences.items()]
    worst = change_words.worst_rows(view, remedy=remedy, attribute=view.settings["by"])
    blocks.append(Bullets([*map(change_words.worst_story, worst)], change_words.about_worst(view)))
    return Section(f"{REMEDIES[remedy]} ({remedy})", blocks, folded=True)


def _not_offered(view: View) -> Section:
    def reasons(remedy: str) -> Bullets:
        lines = [*change_words.prospects(view, remedy)] or ["no group that is shown can be fitted"]
        return Bullets(lines, f"{REMEDIES[remedy]} ({remedy})")

    lead = "The validation rows do not show that these would narrow any gap. To see one anyway, name it with --remedy."
    return Section("Not offered", [*map(reasons, view.settings["not_offered"])], lead)


def _overview(view: View) -> Section:
    def gaps(row: Row) -> str:
        own = view["changes"].filter(remedy=row["remedy"])
        marks = "".join(set(map(change_words.marker(view), view.rows("changes", remedy=row["remedy"]))))
        return words.tally(Counter(own["verdict"].sort(descending=True))) + (marks and " (some *)")

    columns: Columns = {"remedy": "{remedy}", "overall accuracy": numbers.gap, "gaps": gaps}
    caption = "A remedy near the level line has closed the gap. The further left it is, the more accuracy that costs."
    table = tabulate(view.rows("overall", metric="accuracy"), columns)
    return Section("The gap against the accuracy", [view.figure(caption, "gap_against_accuracy"), table])


def _evidence(view: View) -> Iterator[Block]:
    def remedy(row: Row) -> str:
        return REMEDIES[row["remedy"]]

    values: Columns = {"measure": parts.measure, **comparison.value_columns(view)}
    real = [row for row in view.rows("by_group") if row["verdict"] in change_words.REAL]
    own = tabulate(real, {"group": "{group}", **values}, lambda row: f"{remedy(row)}: {row['attribute']}")
    yield Section("Each group's own value", [own], "Only the changes that are shown to be real.")
    yield Section("Everyone together", [tabulate(view.rows("overall"), values, remedy)])
    columns = comparison.gap_columns(view) | {"verdict": parts.verdict}
    gaps = tabulate(view.rows("changes"), columns, lambda row: f"{remedy(row)}. {words.sides(row)}", comparison.remarks)
    yield Section("Every gap", [gaps])
