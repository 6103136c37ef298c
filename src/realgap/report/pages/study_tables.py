"""A study's tables."""

from collections.abc import Iterable
from functools import partial

from realgap.analysis.disclosure.bounds import Figure
from realgap.analysis.schemas.study import is_auc
from realgap.analysis.study.task import ALL
from realgap.report import numbers, study_words, words
from realgap.report.document import Block, Columns, Paragraph, Table, tabulate
from realgap.report.numbers import Row, fill
from realgap.report.pages import parts
from realgap.report.study_metric import Studied
from realgap.report.view import View

_GROUP = "{attribute}: {group}"
_PAPERS_NAMES = {"tpr": "recall", "selection_rate": "parity"}


def _rate(row: Row) -> str:
    return _PAPERS_NAMES.get(row["metric"], row["definition"].title)


def _ends(row: Row | None) -> tuple[Figure | None, ...]:
    return (None,) if row is None else (row["min"], row["max"])


def _criteria(studied: Studied) -> dict[str, str]:
    name = f" {studied.title}" if is_auc(studied.metric) else ""
    criteria = {
        "overall_value": f"best overall{name}",
        "macro_value": f"best macro{name}" if name else "best mean of groups",
        "least_difference": "least |difference|",
        "value_minus_difference": "AUC - |difference|" if name else "both together",
    }
    return {studied.named(key): words for key, words in criteria.items()}


def _by(rows: Iterable[Row], *keys: str) -> dict[tuple[str, ...], Row]:
    return {tuple(row[key] for key in keys): row for row in rows}


def tasks(view: View) -> list[Block]:
    studied = Studied.of(view)
    overall = _by(view.rows("spread", measure=studied.named("value"), seeds="all"), "task")
    ranges = _by(view.rows("spread", measure="range", scope=ALL), "task", "seeds")
    columns: Columns = {
        "task": "{task}",
        f"overall {studied.title}": lambda row: studied.value(*_ends(overall[row["task"],])),
        " - ".join(studied.high_to_low): lambda row: studied.gap(*_ends(ranges.get((row["task"], "all")))),
        "if near-best": lambda row: studied.gap(*_ends(ranges.get((row["task"], "near_best")))),
        "carries over": parts.verdict,
    }
    lead = Paragraph("From the lowest seed to the highest, on the test rows.", "remark")
    return [lead, tabulate(view.rows("carry_over", scope=ALL), columns)]


def groups(view: View) -> list[Block]:
    """For a study of one task."""
    spread = _by(view.rows("spread", measure="difference", seeds="all"), "attribute", "group")
    fits, studied = _by(view.rows("fits"), "attribute", "group", "relation"), Studied.of(view)

    def correlation(how: str, row: Row) -> str:
        return fill("{correlation:+.2f}", fits[row["attribute"], row["group"], f"validation_to_test_{how}"])

    columns: Columns = {
        "group": _GROUP,
        "rows": "{n:,}",
        "difference": lambda row: studied.gap(spread[row["attribute"], row["group"]]["mean"], signed=True),
        "by seed": lambda row: studied.gap(*_ends(spread[row["attribute"], row["group"]]), signed=True),
        "SD": lambda row: studied.gap(row["sd"]),
        "cut": lambda row: studied.gap(row["same_rows_sd"]),
        "signed r": partial(correlation, "signed"),
        "abs r": partial(correlation, "absolute"),
    }
    (overall,), (task,) = view.rows("spread", measure=studied.named("value"), seeds="all"), view.rows("tasks")
    lead = (
        f"A difference is the group's test {studied.title} minus the overall one, which is "
        f"{studied.value(*_ends(overall))}. Cut: its SD over seeds on {fill('{equal_size:,}', task)} rows. r: its "
        "correlation over seeds between validation and test, signed and absolute."
    )
    return [Paragraph(lead, "remark"), tabulate(view.rows("by_group"), columns)]


def picks(view: View) -> Table:
    studied = Studied.of(view)
    columns: Columns = {
        "picked for": lambda row: _criteria(studied)[row["criterion"]],
        "seed": "{seed}",
        "test AUC" if is_auc(studied.metric) else "overall": partial(
            studied.with_interval, column=studied.named("value")
        ),
        "validation": lambda row: studied.gap(row["validation_mean_difference"]),
        "test": partial(studied.with_interval, column="mean_difference", is_gap=True),
        "average": lambda row: studied.gap(row["average_seed_mean_difference"]),
    }
    return tabulate(view.rows("picks", "seed", scope=ALL), columns, "{task}")


def scopes(view: View) -> Table:
    """Picking by each attribute, in a study of one task that has several."""
    rows = [row for row in view.rows("carry_over", "share") if row["scope"] != ALL]
    columns: Columns = {"picking by": "{scope}", "recurs on test": study_words.RECURRING, "carries over": parts.verdict}
    return tabulate(rows if len(rows) > 1 and view.has_one_task else [], columns)


def grid(view: View) -> Table:
    columns: Columns = {
        "of": lambda row: f"overall {Studied.of(view).title}" if row["group"] is None else fill(_GROUP, row),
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
