"""An audit for the terminal: the answer first, then the evidence."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from realgap.analysis.audit.gaps import AT_THE_EDGE, LOST_TO_CORRECTION, REAL_BUT_SMALL
from realgap.analysis.audit.result import Audit
from realgap.report import impact_words, words
from realgap.report.terminal.findings import closing, list_gaps, opening
from realgap.report.terminal.page import Page
from realgap.report.words import Row


def audit_page(audit: Audit) -> Page:
    page = opening(words.headline(audit, audit.gaps), words.subject(audit), audit.notes)
    gaps, settings = audit.gaps.to_dicts(), audit.settings

    def section(verdict: str, heading: tuple[str, str, str], details: Callable[[Row], Iterator[str]]) -> None:
        def lines(row: Row) -> list[tuple[str, str]]:
            return [
                (words.base_rates(row), ""),
                *((each, "dim") for each in (*details(row), words.seed_story(row) or "")),
            ]

        if rows := [row for row in gaps if row["verdict"] == verdict]:
            page.heading(*heading)
            list_gaps(page, rows, lambda row: f"{words.both_values(row):<17}", lines)

    section("gap", ("REAL GAPS", "red", words.NOT_UNFAIR), _real)
    section("inconclusive", ("CANNOT TELL YET", "yellow", words.ADVICE), lambda row: _undecided(row, settings))
    ruled_out = f"A gap beyond the tolerance is ruled out{', on average over seeds' * (settings['n_seeds'] > 1)}."
    section("equivalent", ("WITHIN TOLERANCE", "green", ruled_out), _small)
    section("undefined", ("UNDEFINED", "", ""), lambda row: iter(()))
    if not settings["labelled"]:
        _impact(page, audit)
    _criteria(page, audit)
    if settings["metrics"]:
        _groups(page, audit)
    _noise_floor(page, audit)
    gate = (words.gate_outcome(audit.gate), audit.gate.passed) if audit.gate else None
    return closing(page, audit.notes, words.family(audit), gate)


def _real(row: Row) -> Iterator[str]:
    worse_off = f"; worse off: {row['worse_off']}" if row["worse_off"] else ""
    yield f"{words.ratio(row)}; {row['reason']}{worse_off}"


def _undecided(row: Row, settings: Row) -> Iterator[str]:
    if row["reason"] == LOST_TO_CORRECTION:
        yield (
            f"excludes 0 ({words.p_value(row['p_value'])} alone), but does not survive the correction "
            f"for {settings['n_tests']} tests"
        )
    if row["reason"] == AT_THE_EDGE:
        yield row["reason"]
    yield words.needs(row, settings["n_rows"])


def _small(row: Row) -> Iterator[str]:
    small = f"; {REAL_BUT_SMALL}" * (row["reason"] == REAL_BUT_SMALL)
    yield f"inside the tolerance of {words.difference(row['tolerance'], row['metric'], signed=False)}{small}"


def _impact(page: Page, audit: Audit) -> None:
    page.heading("IMPACT RATIOS", explanation=impact_words.explanation(audit.settings["flag_is"]))
    for (attribute, measure), table in audit.impact.group_by("attribute", "measure", maintain_order=True):
        page.say()
        page.say(impact_words.MEASURES[measure], "bold", indent=2)
        page.table(
            [attribute, *map(str.lower, impact_words.COLUMNS)],
            ([row["group"], *(cell(row) for cell in impact_words.COLUMNS.values())] for row in table.to_dicts()),
        )


def _criteria(page: Page, audit: Audit) -> None:
    if audit.criteria["criterion"].n_unique() > 1:
        page.heading("CRITERIA OF FAIRNESS", explanation="Each is judged on its own, from the verdicts above.")
        for (attribute,), table in audit.criteria.group_by("attribute", maintain_order=True):
            page.say()
            page.table([attribute, "verdict"], ([row["criterion"], words.criterion(row)] for row in table.to_dicts()))


def _groups(page: Page, audit: Audit) -> None:
    metrics = audit.settings["metrics"]
    cells = ["tp", "fp", "fn", "tn"] * (audit.overall["tp"][0] is not None)
    averaged = "Confusion counts are averaged over seeds." * (audit.settings["n_seeds"] > 1 and bool(cells))
    page.heading("GROUPS", explanation=averaged)
    for attribute, table in audit.by_group.group_by("attribute", maintain_order=True):
        groups = [(name, list(rows)) for name, rows in groupby(table.to_dicts(), itemgetter("group"))]
        groups.append(("(all rows)", audit.overall.to_dicts()))
        page.say()
        page.table(
            [attribute[0], "rows", "positives", "base rate", *map(str.upper, cells)],
            (
                [
                    name,
                    f"{row['n']:,}",
                    "-" if row["n_positive"] is None else f"{row['n_positive']:,}",
                    words.value(row["base_rate"], "tpr"),
                ]
                + [f"{row[cell]:,.1f}".removesuffix(".0") for cell in cells]
                for name, (row, *_) in groups
            ),
        )
        page.say()
        page.table(["", *map(words.title, metrics)], ([name, *map(words.estimate, rows)] for name, rows in groups))


def _noise_floor(page: Page, audit: Audit) -> None:
    floors = audit.noise_floor.drop_nulls("range")
    if floors.is_empty():
        return
    page.heading(
        "NOISE FLOOR",
        explanation="Highest minus lowest group, beside what equal groups of these sizes would show by luck.",
    )
    for attribute, table in floors.group_by("attribute", maintain_order=True):
        page.say()
        page.table(
            [attribute[0], "seen", "typical luck", "luck, 1 time in 20"],
            (
                [words.title(row["metric"])]
                + [
                    words.difference(row[key], row["metric"], signed=False)
                    for key in ("range", "floor_median", "floor_95")
                ]
                for row in table.to_dicts()
            ),
        )
