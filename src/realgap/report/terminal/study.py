"""A study for the terminal: the findings, one task's groups or a line for each of many, then the answer."""

from itertools import groupby
from operator import itemgetter

import polars as pl

from realgap.analysis.study.result import Study
from realgap.analysis.study.task import ALL
from realgap.report import study_words as words
from realgap.report.study_words import number
from realgap.report.terminal.page import Page
from realgap.report.words import URGENT, Row


def study_page(study: Study) -> Page:
    page = Page()
    page.say(words.headline(study), "bold")
    page.say(words.subject(study), "dim")
    notes = _first_of_each_code(study)
    for code in filter(URGENT.__contains__, notes):
        page.say(f"! {notes[code]}", "yellow", hang=2)
    for finding in words.findings(study):
        page.say(f"- {finding}", hang=2)
    for section in (_groups, _picks, _grid, _gap_tests) if len(study.tasks) == 1 else (_tasks, _gap_counts):
        section(page, study)
    page.heading("NOTES")
    for code, message in notes.items():
        if code not in URGENT:
            page.say(f"- {message}", hang=2)
    page.say()
    page.say(words.carry_over(study), "bold")
    return page


def _first_of_each_code(study: Study) -> dict[str, str]:
    messages: dict[str, list[str]] = {}
    for note in study.notes:
        messages.setdefault(note.code, []).append(note.message)
    return {
        code: " ".join(same) if len(same) <= 2 else f"{same[0]} The JSON has {len(same) - 1} more such notes."
        for code, same in messages.items()
    }


def _name(row: Row) -> str:
    return "overall AUC" if row["group"] is None else f"{row['attribute']}: {row['group']}"


def _extent(row: Row | None, form: str = ".3f") -> str:
    return "-" if row is None or row["min"] is None else words.span([row["min"]], [row["max"]], form)


def _by(table: pl.DataFrame, *keys: str, **where: str) -> dict[tuple[str, ...], Row]:
    return {tuple(row[key] for key in keys): row for row in table.filter(**where).to_dicts()}


def _tasks(page: Page, study: Study) -> None:
    aucs = _by(study.spread, "task", measure="auc", seeds="all")
    ranges = _by(study.spread, "task", "seeds", measure="range", scope=ALL)
    page.heading("TASKS", explanation="From the lowest seed to the highest, on the test rows.")
    page.table(
        ["", "overall AUC", "best - worst", "if near-best", "carries over"],
        (
            [
                task,
                _extent(aucs[task,]),
                *(_extent(ranges.get((task, seeds))) for seeds in ("all", "near_best")),
                words.ANSWERS[verdict],
            ]
            for task, verdict in study.carry_over.filter(scope=ALL).select("task", "verdict").rows()
        ),
    )


def _groups(page: Page, study: Study) -> None:
    spread = _by(study.spread, "attribute", "group", measure="difference", seeds="all")
    fits = _by(study.fits, "attribute", "group", "relation", task=study.tasks["task"][0])
    page.heading(
        "GROUPS",
        explanation=f"A difference is the group's test AUC minus the overall one, which is "
        f"{_extent(study.spread.row(0, named=True))}. Cut: its SD over seeds on {study.tasks['equal_size'][0]:,} "
        "rows. r: its correlation over seeds between validation and test, signed and absolute.",
    )

    def cells(row: Row) -> list[str]:
        key = row["attribute"], row["group"]
        correlations = (fits[*key, f"validation_to_test_{how}"]["correlation"] for how in ("signed", "absolute"))
        return [
            *(_name(row), f"{row['n']:,}", number(spread[key]["mean"], "+.3f"), _extent(spread[key], "+.3f")),
            *(number(row["sd"]), number(row["same_rows_sd"]), *(number(r, "+.2f") for r in correlations)),
        ]

    page.table(["", "rows", "difference", "by seed", "SD", "cut", "r", "abs r"], map(cells, study.by_group.to_dicts()))


def _picks(page: Page, study: Study) -> None:
    def interval(row: Row, name: str) -> str:
        low, high = number(row[f"{name}_low"]), number(row[f"{name}_high"])
        return "-" if row[name] is None else f"{row[name]:.3f} ({low}-{high})"

    if picks := study.picks.filter(scope=ALL).to_dicts():
        average = number(picks[0]["average_seed_mean_difference"])
        page.heading("PICKS", explanation=f"Picked on validation. The average seed's |difference| on test: {average}.")
        page.table(
            ["", "seed", "test AUC", "|difference|: validation", "test"],
            (
                [
                    *(words.CRITERIA[row["criterion"]], row["seed"], interval(row, "auc")),
                    *(number(row["validation_mean_difference"]), interval(row, "mean_difference")),
                ]
                for row in picks
            ),
        )
    scopes = study.carry_over.filter(pl.col("scope") != ALL).drop_nulls("share").to_dicts()
    if len(scopes) > 1:
        page.say()
        page.table(
            ["picking by", "recurs on test", "carries over"],
            ([row["scope"], words.recurring(row), words.ANSWERS[row["verdict"]]] for row in scopes),
        )


def _grid(page: Page, study: Study) -> None:
    if rows := study.variance.drop_nulls("init_share").to_dicts():
        page.heading("WHICH SEED", explanation="Shares of the variance of the overall AUC and of each difference.")
        shares = ("shuffle_share", "init_share", "interaction_share")
        page.table(
            ["", "shuffle", "initialisation", "interaction"],
            ([_name(row), *(f"{row[share]:.0%}" for share in shares)] for row in rows),
        )


def _gap_tests(page: Page, study: Study) -> None:
    if study.gap_tests.is_empty():
        return
    page.heading(
        "GAPS IN RATES",
        explanation="The mean gap in points, the share of seeds in which it is significant, and the audit's "
        f"verdict. {words.GAP_COUNTS}",
    )
    verdicts = {"gap": "real", "equivalent": "small", "inconclusive": "open", None: "-"}

    def cell(row: Row) -> str:
        if row["gap"] is None:
            return "-"
        return f"{100 * row['gap']:+.1f} {row['significant']:>4.0%} {verdicts[row['verdict']]:>5}"

    groups = (list(rows) for _, rows in groupby(study.gap_tests.to_dicts(), itemgetter("attribute", "group")))
    page.table(["", *words.RATES.values()], ([_name(rows[0]), *map(cell, rows)] for rows in groups))


def _gap_counts(page: Page, study: Study) -> None:
    if study.gap_counts.is_empty():
        return
    page.heading(
        "GAPS IN RATES",
        explanation="Tasks with a significant gap, as mean ± SD over seeds, and the share of them that favour the "
        f"group. {words.GAP_COUNTS}",
    )

    def cells(row: Row) -> list[str]:
        tests = (words.tasks_found(row, test) for test in ("significant", "corrected"))
        ours = (number(row[f"audit_{verdict}"], "d") for verdict in ("gap", "equivalent", "inconclusive"))
        return [_name(row), *tests, *ours]

    for metric, title in words.RATES.items():
        page.say()
        page.table(
            [title, "uncorrected", "corrected", "audit: real", "small", "open"],
            map(cells, study.gap_counts.filter(metric=metric).to_dicts()),
        )
