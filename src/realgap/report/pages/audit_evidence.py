"""The evidence behind an audit's verdicts, each part with a word on how to read it."""

import math
from collections.abc import Iterator
from functools import partial

from realgap.analysis.audit.calibration import STATISTICS
from realgap.analysis.disclosure.bounds import WITHHELD, least
from realgap.report import numbers, words
from realgap.report.audit_words import IMPACT_MEASURES, about_impact, criterion, impact_side
from realgap.report.document import Block, Cell, Columns, Detail, Paragraph, Section, tabulate
from realgap.report.numbers import Row, with_interval
from realgap.report.pages import audit_groups
from realgap.report.view import View

_CRITERIA = {
    "statistical parity": "Groups are flagged equally often.",
    "equal opportunity": "True cases are caught equally often.",
    "error-rate balance": "Both misses and false alarms are equally common.",
    "predictive parity": "A flag is right equally often.",
    "equal predictive values": "Both a flag and an all-clear mean the same for every group.",
    "calibration": "The same score means the same risk in every group.",
}
_CALIBRATION_OF_DECISIONS = (
    "For 0/1 predictions, equal predictive values is also called calibration, as in the census post."
)


def sections(view: View) -> Iterator[Block]:
    criteria = _criteria(view)
    table = view["criteria"]
    only_repeats_the_gaps = table["criterion"].n_unique() < 2 and table["higher"].is_null().all()
    yield Detail([criteria]) if only_repeats_the_gaps and "calibration" not in table["criterion"] else criteria
    if view.audited:
        yield audit_groups.section(view)
    yield _noise_floor(view)
    yield Detail(_further(view))


def _further(view: View) -> Iterator[Block]:
    from realgap.report.plots.curves import FEWEST_ROWS

    shares = "More test rows shrink the two lighter parts. Only averaging several seeds' models shrinks the dark one."
    yield Section("Why one model's gap varies", [view.figure(shares, "variance")])
    if any(metric.base == "net_benefit" for metric in view.audited):
        yield _decision_curves(view)
    yield _calibration(view)
    yield _tradeoff(view)
    largest = (
        f"Curves show each attribute's largest groups, if they have {FEWEST_ROWS} rows, "
        f"with {words.level(view.settings)} bands."
    )
    thresholds = f"{largest} The bands are not corrected for the many thresholds, so they are no verdict."
    yield Section("Would another threshold change it?", [view.figure(thresholds, "thresholds")])
    ranking = view.figure(f"Higher curves are better. {largest}", "roc", "precision_recall")
    yield Section("How well each group is ranked", [ranking])
    yield _composition(view)
    if view.has_positives:
        yield impact(view)


def _criteria(view: View) -> Section:
    columns: Columns = {
        "criterion": lambda row: Cell(row["criterion"], _CRITERIA[row["criterion"]]),
        "verdict": lambda row: Cell(criterion(row, view.settings), verdict=row["verdict"]),
    }
    of_decisions = view.settings["score_kind"] != "score" and "equal predictive values" in view["criteria"]["criterion"]
    lead = words.sentences(
        "Each is judged on its own, and is met only if every two known groups are within tolerance of each other. "
        "When base rates differ, no imperfect model can meet them all.",
        _CALIBRATION_OF_DECISIONS if of_decisions else "",
    )
    title = words.at_first_threshold(view.settings, "Criteria of fairness")
    return Section(title, [tabulate(view.rows("criteria"), columns, "{attribute}")], lead)


def _noise_floor(view: View) -> Section:
    spreads = {"seen": "range", "typical luck": "floor_median", "luck, 1 time in 20": "floor_95"}
    columns: Columns = {name: partial(numbers.difference, column=key, signed=False) for name, key in spreads.items()}
    columns = {"measure": lambda row: row["definition"].title, **columns}
    table = tabulate(view.rows("noise_floor", "range"), columns, "{attribute}")
    caption = (
        "Even equal groups differ in a sample, and small ones differ a lot. A dot inside its grey bar is a spread "
        "that equal groups of these sizes would often show. This is context, not the test."
    )
    lead = "Highest minus lowest group, beside what equal groups of these sizes would show by luck."
    return Section("Noise floor", [view.figure(caption, "noise_floor"), table], lead)


def _decision_curves(view: View) -> Section:
    caption = (
        "Someone who would act at a given risk weighs a false alarm at its odds. The net benefit is the true cases "
        "caught, less the false alarms at that weight, for each row. The model helps a group where its curve is above "
        f"both treating all and treating none. The {words.level(view.settings)} bands are not corrected for the many "
        "thresholds, so they are no verdict."
    )
    return Section("Is the model worth acting on?", [view.figure(caption, "decision_curves")])


def _calibration(view: View) -> Section:
    by_key = {(row["attribute"], row["group"], row["statistic"]): row for row in view.rows("calibration")}

    def cell(statistic: str, of: Row) -> str:
        row = by_key[of["attribute"], of["group"], statistic]
        if row["estimate"] is None:
            return "too few cases" if (row["reason"] or "").startswith("needs") else "no fit"
        if math.isnan(least(row["estimate"])):
            return WITHHELD
        if statistic in ("observed", "expected"):
            return with_interval(row)
        form = "z.3f" if statistic == "brier" else "z.2f"
        return f"{row['estimate']:{form}} {numbers.limits(row['conf_low'], row['conf_high'], form)}"

    columns: Columns = {"group": "{group}", **{name.replace("_", " "): partial(cell, name) for name in STATISTICS}}
    table = tabulate((row for row in by_key.values() if row["statistic"] == "brier"), columns, "{attribute}")
    honest = (
        "If the scores are honest probabilities, the curves follow the diagonal, observed over expected and the "
        "slope are 1, and the intercept is 0. A lower Brier score is better."
    )
    blocks = Paragraph(honest if by_key else ""), view.figure("", "outcome_rates", "reliability"), table
    lead = "If so, groups have the same outcome rate after the same decision."
    return Section("Does a prediction mean the same for everyone?", blocks, lead)


def _tradeoff(view: View) -> Section:
    columns: Columns = {
        "group": "{group}",
        "false alarms now": lambda row: with_interval(row, "fpr"),
        "PPV now": "{ppv:.1%}",
        "misses now": lambda row: with_interval(row, "fnr"),
        "misses needed": lambda row: with_interval(row, "fnr_at_target"),
        "cost in misses": lambda row: with_interval(row, "cost", signed=True),
    }
    caption = (
        "If flags are to be right equally often for every group, each group is confined to its line: fewer false "
        "alarms, more misses. The marks show where the groups are now."
    )
    lead = (
        "The table gives the misses that each group would need to match both the lowest rate of false alarms and the "
        "lowest PPV, so the cost covers both changes. It is arithmetic, not a forecast of any model."
    )
    target = "{attribute}: every group at {target_fpr:.1%} false alarms and PPV {common_ppv:.1%}"
    table = tabulate(view.rows("tradeoff", "target_fpr", "common_ppv"), columns, target)
    title = words.at_first_threshold(view.settings, "What equal false alarms and equal PPV would cost")
    return Section(title, [view.figure(caption, "tradeoff"), table], lead)


def _composition(view: View) -> Section:
    columns: Columns = {**audit_groups.SIZES, "share": "{share:.1%}"}
    if view.has_positives:
        positives, base_rate = audit_groups.outcome_columns(view)
        columns |= {positives: "{n_positive:,}", base_rate: lambda row: with_interval(row, "base_rate")}
    table = tabulate(view.rows("composition"), columns, "{attribute}")
    return Section("The data before the model", [view.figure("", "composition"), table])


def impact(view: View) -> Section:
    def ratio(row: Row) -> str:
        return numbers.ratio(row).removeprefix("ratio ")

    def side(row: Row) -> str:
        is_yardstick = row["group"] == row["reference"]
        return "highest as seen" if is_yardstick else impact_side(row["four_fifths"], row["beyond_noise"])

    columns: Columns = {
        **audit_groups.SIZES,
        "rate": partial(with_interval, column="rate"),
        "ratio": ratio,
        "four fifths": side,
    }
    table = tabulate(view.rows("impact"), columns, lambda r: f"{IMPACT_MEASURES[r['measure']]}: {r['attribute']}")
    lead = about_impact(view.settings["flag_is"])
    return Section(words.at_first_threshold(view.settings, "Impact ratios"), [view.figure("", "impact"), table], lead)
