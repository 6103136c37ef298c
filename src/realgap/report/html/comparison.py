"""A comparison's page."""

from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from operator import itemgetter

import polars as pl

from realgap.analysis.compare.result import ROLES
from realgap.analysis.disclosure.published import AmongDecoys
from realgap.report import change_words, words
from realgap.report.html.document import (
    Columns,
    Document,
    Section,
    Table,
    card,
    gate_remark,
    tabulate,
    unshown_findings,
    withholding,
)
from realgap.report.plots import changes
from realgap.report.words import Row


def comparison_document(published: AmongDecoys) -> Document:
    result, shown = published.result, published["changes"]
    cards = [
        card(
            published,
            "changes",
            verdict,
            words.VERDICTS[verdict].capitalize().removesuffix(" within tolerance"),
            meaning,
            _lines,
        )
        for verdict, meaning in change_words.MEANINGS.items()
    ]
    remarks = [withholding(published) + unshown_findings(published, "changes", "widened", "widened gap")]
    remarks += [gate_remark(published, "changes", change_words.gate_outcome(result.gate))] if result.gate else []
    subject = change_words.subject(result, published.n_rows)
    headline = words.lead(published.notes) + change_words.headline(result, shown)
    return Document(
        "Did the fix work?", subject, headline, cards, words.alerts(published.notes), remarks, _sections(published)
    )


def _lines(rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        yield "; ".join((f"{words.PLAIN[row['metric']]}: {change_words.gap_moved(row)}", *change_words.asides(row)))


def _sections(published: AmongDecoys) -> Iterator[Section]:
    yield Section(
        "How each gap's size changed",
        [
            "Left of the line a gap is smaller under the candidate, and right of it larger. Each bar spans the "
            "changes that fit the data (95%). A change is ruled out if the whole bar is inside the grey band."
        ],
        changes.gap_changes(published),
    )
    yield Section(
        "The gaps, before and after",
        [
            "Each is a group minus its reference. The two bars can overlap although the change is real, because "
            "both models met the same people."
        ],
        changes.before_and_after(published),
    )
    yield Section(
        "Who gains and who loses",
        ["A gap can also be narrowed by serving the better-served group worse. These are the groups' own changes."],
        changes.group_changes(published),
    )
    yield Section("Everyone together", table=own_table(published["overall"], lambda _: ""))
    yield Section("Every gap", table=gap_table(published["changes"], against))
    yield method(published)


def against(row: Row) -> str:
    return f"{row['attribute']}: {row['group']} against {row['reference']}"


def gap_table(table: pl.DataFrame, heading: Callable[[Row], str]) -> Table | None:
    columns: Columns = {
        "Measure": lambda row: words.both_names(row["metric"]),
        "The gap": change_words.gap_moved,
        "Change in its size": change_words.change,
        "Adjusted p": lambda row: "" if row["p_adjusted"] is None else words.p_value(row["p_adjusted"]),
        "Verdict": lambda row: "\n".join((words.VERDICTS[row["verdict"]], *change_words.asides(row))),
    }
    return tabulate(table, heading, columns)


def own_table(table: pl.DataFrame, heading: Callable[[Row], str]) -> Table | None:
    columns: Columns = {
        **({"Group": itemgetter("group")} if "group" in table.columns else {}),
        "Measure": lambda row: words.both_names(row["metric"]),
        "Its value": change_words.value_moved,
        "Change": change_words.change,
        "Verdict": lambda row: words.VERDICTS[row["verdict"]],
    }
    return tabulate(table, heading, columns)


def method(published: AmongDecoys, *more: str) -> Section:
    result = published.result
    text = (
        f"We compared the two on the same rows with realgap {version('realgap')}. Each group's change received a "
        "Clopper-Pearson interval for its gains and for its losses, joined by the method of variance estimates "
        "recovery, with the variance between any seeds added under a Student factor. A gap was called narrowed or "
        "widened only if both the difference and the sum of its two values differed from zero."
    )
    trained = {role: result.settings.get(role, {}).get("training") for role in ROLES}
    training = [f"{role.capitalize()}: {how}" for role, how in trained.items() if how]
    notes = [note.message for note in published.notes if note.code not in words.URGENT]
    return Section(
        "Method",
        [*more, text, change_words.family(result, published.setting("n_tests")), *training],
        points=notes,
        needs_content=False,
    )
