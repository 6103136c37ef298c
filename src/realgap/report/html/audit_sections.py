"""The evidence behind an audit's first screen, each part with a word on how to read it."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from itertools import chain
from operator import itemgetter

from realgap.analysis.audit.calibration import STATISTICS
from realgap.analysis.audit.gaps import LOST_TO_CORRECTION
from realgap.analysis.disclosure.bounds import WITHHELD, least, rows_of
from realgap.analysis.disclosure.published import AmongDecoys
from realgap.report import impact_words, words
from realgap.report.html.document import Columns, Section, Table, tabulate
from realgap.report.plots import curves, gaps, groups
from realgap.report.words import Row, percent

_ATTRIBUTE, _GROUP = itemgetter("attribute"), itemgetter("group")
_LARGEST = f"Curves show each attribute's largest groups, if they have {curves.FEWEST_ROWS} rows, with 95% bands."
_CRITERIA = {
    "statistical parity": "Groups are flagged equally often.",
    "equal opportunity": "True cases are caught equally often.",
    "error-rate balance": "Both misses and false alarms are equally common.",
    "predictive parity": "A flag is right equally often.",
    "calibration": "Both a flag and an all-clear mean the same for every group.",
}


def sections(audit: AmongDecoys) -> Iterator[Section]:
    several = audit.result.settings["n_seeds"] > 1
    yield Section(
        "The gaps",
        [
            "Each mark is a group minus its reference, and its line spans the gaps that fit the data (95%). A gap "
            "is real if it stays clear of zero even after allowing for how many were tested. It is ruled out if "
            "the whole line is inside the grey band." + " The small ticks are single seeds." * several
        ],
        gaps.forest(audit),
    )
    yield Section(
        "What luck alone would show",
        [
            "Even equal groups differ in a sample, and small ones differ a lot. A dot inside its grey bar is a "
            "spread that equal groups of these sizes would often show. This is context, not the test."
        ],
        gaps.noise_floor(audit),
    )
    yield Section(
        "Why one model's gap varies",
        ["More test rows shrink the two lighter parts. Only averaging several seeds' models shrinks the dark one."],
        gaps.variance(audit),
    )
    yield Section(
        "Five ideas of fairness",
        ["Each is judged on its own. When base rates differ, no imperfect model can meet them all."],
        table=tabulate(
            audit["criteria"],
            _ATTRIBUTE,
            {
                "Criterion": lambda row: row["criterion"].capitalize(),
                "Asks that": lambda row: _CRITERIA[row["criterion"]],
                "Verdict": words.criterion,
            },
        ),
    )
    yield Section(
        "Does a prediction mean the same for everyone?",
        [
            "If so, groups have the same outcome rate after the same decision."
            + " If the scores are honest probabilities, the curves follow the diagonal, observed over expected and the "
            "slope are 1, and the intercept is 0. A lower Brier score is better." * bool(len(audit["calibration"]))
        ],
        chain(groups.outcome_rates(audit), curves.reliability(audit)),
        _calibration(audit),
    )
    yield Section(
        "What equal false alarms and equal PPV would cost",
        [
            "If flags are to be right equally often for every group, each group is confined to its line: fewer "
            "false alarms, more misses. The marks show where the groups are now. The table gives the misses that "
            "each would need to match both the lowest rate of false alarms and the lowest PPV, so the cost covers "
            "both changes. It is arithmetic, not a forecast of any model."
        ],
        curves.tradeoff(audit),
        _tradeoff(audit),
    )
    yield Section(
        "Would another threshold change it?",
        [f"{_LARGEST} The bands are not corrected for the many thresholds, so they are no verdict."],
        curves.thresholds(audit),
    )
    yield Section(
        "How well each group is ranked",
        [f"Higher curves are better. {_LARGEST}"],
        chain(curves.roc(audit), curves.precision_recall(audit)),
    )
    yield Section("The data before the model", [], groups.composition(audit), _composition(audit))
    yield Section(
        "Impact ratios",
        [impact_words.explanation(audit.result.settings["flag_is"])],
        groups.impact(audit),
        _impact(audit),
    )
    advice = "The rows needed are for a fresh test set with the same mix of groups."
    yield Section("Every gap in figures", [advice], table=_gaps(audit))
    notes = [note.message for note in audit.notes if note.code not in words.URGENT]
    yield Section(
        "Method",
        [
            *filter(
                None,
                (
                    audit.result.settings["training"],
                    _method(audit),
                    words.family(audit.result, audit.setting("n_tests")),
                ),
            )
        ],
        points=notes,
        needs_content=False,
    )


def _gaps(audit: AmongDecoys) -> Table | None:
    def heading(row: Row) -> str:
        own, other = f"{row['group']} ({row['n']} rows)", f"{row['reference']} ({row['reference_n']} rows)"
        return f"{row['attribute']}: {own} against {other}"

    def more(row: Row) -> str:
        if row["verdict"] != "inconclusive":
            return (row["reason"] or "") + f"; worse for {row['worse_off']}" * bool(row["worse_off"])
        lost = "excludes 0, but not after the correction\n" if row["reason"] == LOST_TO_CORRECTION else ""
        return lost + words.needs(row, audit.setting("n_rows")).replace("; ", "\n")

    def lines(row: Row, *parts: Callable[[Row], str]) -> str:
        return "" if row["estimate"] is None else "\n".join(part(row).replace(" ", "\xa0") for part in parts).strip()

    columns: Columns = {
        "Measure": lambda row: words.both_names(row["metric"]).replace(" (", "\n("),
        "Group vs reference": lambda row: lines(row, words.both_values, words.base_rates),
        "Gap (95% interval)": lambda row: lines(row, words.gap, words.ratio),
        "Adjusted p": lambda row: "" if row["estimate"] is None else words.p_value(row["p_adjusted"]).strip("p= "),
        "Why, or what it would take": more,
        "Verdict": lambda row: words.VERDICTS[row["verdict"]],
    }
    return tabulate(audit["gaps"], heading, columns)


def _calibration(audit: AmongDecoys) -> Table | None:
    if (long := audit["calibration"]).is_empty():
        return None
    cells = {(row["attribute"], row["group"], row["statistic"]): row for row in rows_of(long)}

    def cell(statistic: str, of: Row) -> str:
        row = cells[of["attribute"], of["group"], statistic]
        if row["estimate"] is None:
            return "too few cases" if (row["reason"] or "").startswith("needs") else "no fit"
        if math.isnan(least(row["estimate"])):
            return WITHHELD
        if statistic in ("observed", "expected"):
            return percent(row, "estimate", "conf_low", "conf_high")
        form = "z.3f" if statistic == "brier" else "z.2f"
        return f"{row['estimate']:{form}} {words.limits(row['conf_low'], row['conf_high'], form)}"

    columns = {name.replace("_", " ").capitalize(): partial(cell, name) for name in STATISTICS}
    return tabulate(long.filter(statistic="brier"), _ATTRIBUTE, {"Group": _GROUP, **columns})


def _tradeoff(audit: AmongDecoys) -> Table | None:
    def cost(row: Row) -> str:
        limits = {"metric": "fnr", "conf_low": row["cost_low"], "conf_high": row["cost_high"]}
        return "-" if row["cost"] is None else words.gap({"estimate": row["cost"], **limits})

    columns: Columns = {
        "Group": _GROUP,
        "False alarms now": lambda row: percent(row, "fpr"),
        "PPV now": lambda row: words.value(row["ppv"], "ppv"),
        "Misses now": lambda row: percent(row, "fnr"),
        "Misses needed": lambda row: percent(row, "fnr_at_target"),
        "Cost in misses": cost,
    }
    return tabulate(
        audit["tradeoff"].drop_nulls(["target_fpr", "common_ppv"]),
        lambda row: (
            f"{row['attribute']}: every group at {row['target_fpr']:.1%} false alarms and PPV {row['common_ppv']:.1%}"
        ),
        columns,
    )


def _composition(audit: AmongDecoys) -> Table | None:
    columns: Columns = {"Group": _GROUP, "Rows": itemgetter("n"), "Share": lambda row: f"{row['share']:.1%}"}
    if audit.result.settings["labelled"]:
        columns["Had the outcome"] = itemgetter("n_positive")
        columns["Base rate"] = lambda row: percent(row, "base_rate")
    return tabulate(audit["composition"], _ATTRIBUTE, columns)


def _impact(audit: AmongDecoys) -> Table | None:
    columns: Columns = {"Group": _GROUP, "Rows": itemgetter("n"), **impact_words.COLUMNS}
    return tabulate(
        audit["impact"], lambda row: f"{impact_words.MEASURES[row['measure']]}: {row['attribute']}", columns
    )


def _method(audit: AmongDecoys) -> str:
    settings = audit.result.settings
    models = "one model" if settings["n_seeds"] == 1 else f"{settings['n_seeds']:,} independently seeded trainings"
    metrics = ", ".join(map(words.title, settings["metrics"]))
    shown = dict(audit["gaps"].select("attribute", "reference").rows())
    references = "; ".join(f"{attribute}: {name}" for attribute, name in shown.items())
    design = [
        name for name, key in (("clustered rows", "clustered"), ("sampling weights", "weighted")) if settings[key]
    ]
    subject = words.subject(audit.result, audit.n_rows)
    allowing = f", allowing for {' and '.join(design)}" if design else ""
    seeds = ", with the variance between seeds added under a Student factor" if settings["n_seeds"] > 1 else ""
    return (
        f"We audited {models} with realgap {version('realgap')} ({subject}). Each group was compared with a reference "
        f"({references or 'none is shown'}) on: {metrics}. Each side received a Clopper-Pearson interval on its "
        f"effective sample size{allowing}, and the two were combined by the method of variance estimates recovery "
        f"(MOVER){seeds}. A gap was called equivalent if its interval lay within the tolerance, otherwise real if its "
        "adjusted p-value was below 0.05, and otherwise inconclusive."
    )
