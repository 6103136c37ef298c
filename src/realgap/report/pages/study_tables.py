"""A study's tables."""

from collections.abc import Iterable
from functools import partial

from realgap.analysis.study.task import ALL
from realgap.metrics import METRICS
from realgap.report import numbers, study_words, words
from realgap.report.document import Block, Columns, Paragraph, Table, tabulate
from realgap.report.numbers import Row, fill, span
from realgap.report.pages import parts
from realgap.report.view import View

_GROUP = "{attribute}: {group}"
_CRITERIA = {
    "overall_auc": "best overall AUC",
    "macro_auc": "best macro AUC",
    "least_difference": "least |difference|",
    "auc_minus_difference": "AUC - |difference|",
}
_PAPERS_NAMES = {"tpr": "recall", "selection_rate": "parity"}


def _rate(row: Row) -> str:
    return _PAPERS_NAMES.get(row["metric"], METRICS[row["metric"]].title)


def _extent(row: Row | None, form: str = ".3f") -> str:
    return "-" if row is None or row["min"] is None else span(row["min"], row["max"], form)


def _by(rows: Iterable[Row], *keys: str) -> dict[tuple[str, ...], Row]:
    return {tuple(row[key] for key in keys): row for row in rows}


def tasks(view: View) -> list[Block]:
    aucs = _by(view.rows("spread", measure="auc", seeds="all"), "task")
    ranges = _by(view.rows("spread", measure="range", scope=ALL), "task", "seeds")
    columns: Columns = {
        "task": "{task}",
        "overall AUC": lambda row: _extent(aucs[row["task"],]),
        "best - worst": lambda row: _extent(ranges.get((row["task"], "all"))),
        "if near-best": lambda row: _extent(ranges.get((row["task"], "near_best"))),
        "carries over": parts.verdict,
    }
    lead = Paragraph("From the lowest seed to the highest, on the test rows.", "remark")
    return [lead, tabulate(view.rows("carry_over", scope=ALL), columns)]


def groups(view: View) -> list[Block]:
    """For a study of one task."""
    spread = _by(view.rows("spread", measure="difference", seeds="all"), "attribute", "group")
    fits = _by(view.rows("fits"), "attribute", "group", "relation")

    def correlation(how: str, row: Row) -> str:
        return fill("{correlation:+.2f}", fits[row["attribute"], row["group"], f"validation_to_test_{how}"])

    columns: Columns = {
        "group": _GROUP,
        "rows": "{n:,}",
        "difference": lambda row: fill("{mean:+.3f}", spread[row["attribute"], row["group"]]),
        "by seed": lambda row: _extent(spread[row["attribute"], row["group"]], "+.3f"),
        "SD": "{sd:.3f}",
        "cut": "{same_rows_sd:.3f}",
        "signed r": partial(correlation, "signed"),
        "abs r": partial(correlation, "absolute"),
    }
    (overall,), (task,) = view.rows("spread", measure="auc", seeds="all"), view.rows("tasks")
    lead = (
        f"A difference is the group's test AUC minus the overall one, which is {_extent(overall)}. Cut: its SD over "
        f"seeds on {fill('{equal_size:,}', task)} rows. r: its correlation over seeds between validation and test, "
        "signed and absolute."
    )
    return [Paragraph(lead, "remark"), tabulate(view.rows("by_group"), columns)]


def picks(view: View) -> Table:
    columns: Columns = {
        "picked for": lambda row: _CRITERIA[row["criterion"]],
        "seed": "{seed}",
        "test AUC": "{auc:.3f} ({auc_low:.3f}-{auc_high:.3f})",
        "validation": "{validation_mean_difference:.3f}",
        "test": "{mean_difference:.3f} ({mean_difference_low:.3f}-{mean_difference_high:.3f})",
        "average": "{average_seed_mean_difference:.3f}",
    }
    return tabulate(view.rows("picks", "seed", scope=ALL), columns, "{task}")


def scopes(view: View) -> Table:
    """Picking by each attribute, in a study of one task that has several."""
    rows = [row for row in view.rows("carry_over", "share") if row["scope"] != ALL]
    columns: Columns = {"picking by": "{scope}", "recurs on test": study_words.RECURRING, "carries over": parts.verdict}
    return tabulate(rows if len(rows) > 1 and view.has_one_task else [], columns)


def grid(view: View) -> Table:
    columns: Columns = {
        "of": lambda row: "overall AUC" if row["group"] is None else fill(_GROUP, row),
        "shuffle": "{shuffle_share:.0%}",
        "initialisation": "{init_share:.0%}",
        "interaction": "{interaction_share:.0%}",
    }
    return tabulate(view.rows("variance", "init_share"), columns, "{task}")


def gap_tests(view: View) -> Table:
    columns: Columns = {
        "group": _GROUP,
        "mean gap": lambda row: numbers.difference(row, "gap"),
        "significant": "{significant:.0%}",
        "the audit's verdict": lambda row: parts.verdict(row) if row["verdict"] else "-",
    }
    return tabulate(view.rows("gap_tests"), columns, _rate)


def gap_counts(view: View) -> Table:
    def verdicts(row: Row) -> str:
        return words.tally({each: row[f"audit_{each}"] for each in ("gap", "equivalent", "inconclusive")}) or "-"

    columns: Columns = {
        "group": _GROUP,
        "uncorrected": partial(study_words.tasks_found, "significant"),
        "corrected": partial(study_words.tasks_found, "corrected"),
        "the audit's verdicts": verdicts,
    }
    return tabulate(view.rows("gap_counts"), columns, _rate)
