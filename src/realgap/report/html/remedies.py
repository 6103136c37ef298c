"""The remedies' page."""

from collections.abc import Iterator

import polars as pl

from realgap.analysis.disclosure.bounds import WITHHELD
from realgap.analysis.disclosure.published import AmongDecoys
from realgap.report import change_words, words
from realgap.report.html.comparison import against, gap_table, method, own_table
from realgap.report.html.document import Card, Document, Section, unshown_findings, withholding
from realgap.report.plots import changes
from realgap.report.words import Row

_MOST_LINES = 3
_HOW = (
    "The ensemble and the recalibration flag as many validation rows as the run did. Recalibration is Platt's, within "
    "each group. A threshold for each group gives it the rate that its seed had over all validation rows."
)


def remedies_document(published: AmongDecoys) -> Document:
    result, cards = published.result, []
    for remedy in result.settings["remedies"]:
        found = change_words.consequences(remedy, *(published[name] for name in ("overall", "by_group", "changes")))
        more = "And more, below." * any(len(lines) > _MOST_LINES for lines in found.values())
        items = [(heading, lines[:_MOST_LINES]) for heading, lines in found.items()]
        cards.append(Card("", change_words.REMEDIES[remedy], "", items, more))
    subject = change_words.subject(result, published.n_rows)
    unshown = unshown_findings(published, "by_group", "worse", "harm")
    remarks = [f"{change_words.FITTED} Groups are those of {result.settings['by']}.", withholding(published) + unshown]
    headline = words.lead(published.notes) + change_words.remedies_headline(result, published["changes"])
    return Document(
        "What would closing the gap cost?",
        subject,
        headline,
        cards,
        words.alerts(published.notes),
        remarks,
        _sections(published),
    )


def _sections(published: AmongDecoys) -> Iterator[Section]:
    def remedy(row: Row) -> str:
        return change_words.REMEDIES[row["remedy"]]

    yield Section(
        "The gap against the accuracy",
        ["A remedy near the level line has closed the gap. The further left it is, the more accuracy that costs."],
        changes.gap_against_accuracy(published),
    )
    shown = pl.col("verdict").is_in(["inconclusive", "unchanged", "undefined", WITHHELD]).not_()
    yield Section(
        "Who gains and who loses",
        ["Only the changes that are shown to be real."],
        table=own_table(published["by_group"].filter(shown), lambda row: f"{remedy(row)}: {row['attribute']}"),
    )
    yield Section("Everyone together", table=own_table(published["overall"], remedy))
    yield Section("Every gap", table=gap_table(published["changes"], lambda row: f"{remedy(row)}. {against(row)}"))
    yield method(published, _HOW)
