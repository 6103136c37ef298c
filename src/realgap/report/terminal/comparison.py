"""A comparison, or some remedies, for the terminal."""

from collections.abc import Iterator

from realgap.analysis.compare.result import Comparison
from realgap.analysis.remedy.result import Remedies
from realgap.report import change_words, words
from realgap.report.terminal.findings import closing, list_gaps, opening
from realgap.report.terminal.page import Page
from realgap.report.words import Row

_COLOURS = {"widened": "red", "narrowed": "green", "inconclusive": "yellow", "unchanged": "", "undefined": ""}


def comparison_page(result: Comparison) -> Page:
    page = opening(change_words.headline(result, result.changes), change_words.subject(result), result.notes)
    page.say("Each line gives the gap before and after, and then the change in its size.", "dim")
    for verdict, colour in _COLOURS.items():
        if rows := result.changes.filter(verdict=verdict).to_dicts():
            page.heading(words.VERDICTS[verdict].upper(), colour, change_words.MEANINGS.get(verdict, ""))
            list_gaps(page, rows, lambda row: f"{change_words.gap_moved(row):<25}", _details)

    page.heading("WHO GAINS AND WHO LOSES", explanation="Each group's own value, from the baseline to the candidate.")
    for (metric,), own in result.by_group.group_by("metric", maintain_order=True):
        named = [("(all rows)", row) for row in result.overall.filter(metric=metric).to_dicts()]
        named += [(f"{row['attribute']}: {row['group']}", row) for row in own.to_dicts()]
        page.say()
        page.table([words.title(metric), "", "change", "verdict"], (_own(*each) for each in named))
    gate = (change_words.gate_outcome(result.gate), result.gate.passed) if result.gate else None
    return closing(page, result.notes, change_words.family(result), gate)


def _details(row: Row) -> Iterator[tuple[str, str]]:
    yield from ((aside, "") for aside in change_words.asides(row))
    if row["verdict"] in ("narrowed", "widened"):
        yield (
            ", ".join(
                f"{row[s]} {words.difference(row[f'{s}_change'], row['metric'])}" for s in ("group", "reference")
            ),
            "dim",
        )


def _own(name: str, row: Row) -> list[str]:
    change = "-" if row["estimate"] is None else words.gap(row)
    return [
        name,
        change_words.value_moved(row),
        change,
        words.VERDICTS[row["verdict"]].removesuffix(" within tolerance"),
    ]


def remedies_page(result: Remedies) -> Page:
    page = opening(change_words.remedies_headline(result, result.changes), change_words.subject(result), result.notes)
    page.say(
        f"{change_words.FITTED} Groups of {result.settings['by']} get their own thresholds or calibrations.", "dim"
    )
    page.say()
    page.table(["remedy", "overall accuracy", "narrowed", "widened", "unchanged", "cannot tell"], _summary(result))
    for remedy in result.settings["remedies"]:
        page.heading(f"{change_words.REMEDIES[remedy].upper()} ({remedy})")
        for heading, lines in change_words.consequences(
            remedy, result.overall, result.by_group, result.changes
        ).items():
            page.say(heading, "bold", indent=2)
            for line in lines:
                page.say(line, indent=4, hang=2)
    return closing(page, result.notes, change_words.family(result))


def _summary(result: Remedies) -> Iterator[list[str]]:
    for row in result.overall.filter(metric="accuracy").to_dicts():
        verdicts = result.changes.filter(remedy=row["remedy"])["verdict"].to_list()
        counts = map(verdicts.count, ("narrowed", "widened", "unchanged", "inconclusive"))
        yield [row["remedy"], words.gap(row), *map(str, counts)]
