"""Comparisons and remedies in plain words."""

from collections.abc import Callable, Iterator

from realgap.analysis.compare.changes import UNSTEADY
from realgap.analysis.disclosure.bounds import WITHHELD
from realgap.analysis.tables import LOST_TO_CORRECTION, REAL_BUT_SMALL
from realgap.metrics import METRICS
from realgap.report import numbers, words
from realgap.report.numbers import Row
from realgap.report.view import View
from realgap.wording import count

REMEDIES = {
    "ensemble": "Average the seeds",
    "recalibration": "Recalibrate each group",
    "equal-tpr": "Equal true positive rates",
    "equal-fpr": "Equal false positive rates",
    "equal-selection-rate": "Equal selection rates",
}


def models(view: View) -> dict[str, Row]:
    """The settings of the baseline, and of the candidate if there is just one."""
    return {role: view.settings[role] for role in ("baseline", "candidate") if role in view.settings}


def subject(view: View) -> str:
    sides = [f"{role} {count(own['n_seeds'], 'seed')}{_cut(own)}" for role, own in models(view).items()]
    return words.subject(view.settings, words.rows(view.n_rows), *sides)


def _cut(model: Row) -> str:
    if model["threshold"] is not None:
        return f" at score >= {model['threshold']:.10g}"
    return "" if model["flag_rate"] is None else f" at the top {100 * model['flag_rate']:g}%"


def headline(view: View) -> Iterator[str]:
    changes = view["changes"]
    if not (verdicts := changes["verdict"].to_list()):
        yield "No gap can be shown." if len(view.result.changes) else "There are no two groups to compare."
        return
    whom = "recipes" if all(model["n_seeds"] > 1 for model in models(view).values()) else "models"
    found = "none is shown to have narrowed or widened"
    if moved := {each: verdicts.count(each) for each in ("narrowed", "widened") if each in verdicts}:
        found = " and ".join(f"{moved[v]:,} {v}" if v in moved else f"none {v}" for v in ("narrowed", "widened"))
    yield f"Of {count(len(verdicts), 'gap')} between these {whom}, {found}."
    if rest := words.tally({v: verdicts.count(v) for v in ("unchanged", "inconclusive", "undefined", WITHHELD)}):
        yield f"The rest: {rest}."
    if levelled := changes["levelled_down"].count():
        yield f"{count(levelled, 'gap')} narrowed because the better-served group got worse."
    yield _flips(int(changes["flipped"].sum()))


def _flips(number: int) -> str:
    return f"{count(number, 'gap')} changed sides." if number else ""


def gap_moved(row: Row) -> str:
    if row["estimate"] is None:
        return row["reason"] or "-"
    return f"was {numbers.difference(row, 'baseline_gap', unit=False)}, now {numbers.difference(row, 'candidate_gap')}"


def value_moved(row: Row) -> str:
    return f"was {numbers.value(row, 'baseline')}, now {numbers.value(row, 'candidate')}"


def asides(row: Row) -> Iterator[str]:
    """What a reader must know beside a gap's verdict."""
    if row["levelled_down"]:
        yield f"narrowed because {row['levelled_down']}, the better served, got worse"
    if row["flipped"]:
        yield "the gap has changed sides, which does not close it"
    if row["reason"] in (REAL_BUT_SMALL, LOST_TO_CORRECTION, UNSTEADY):
        yield row["reason"]


def gap_story(row: Row) -> str:
    return "; ".join((f"{METRICS[row['metric']].plain}: {gap_moved(row)}", *asides(row)))


def gate_outcome(gate: Row) -> Iterator[str]:
    """From a gate's fields."""
    yield words.gate_counts(gate)
    yield _flips(gate["flipped"])
    if gate["passed"] and (unsettled := gate["inconclusive"] + gate["undefined"]):
        yield f"{unsettled:,} of them may yet have widened."


def remedies_headline(view: View) -> str:
    tried = len(view.settings["remedies"])
    narrowing, widening = (view["changes"].filter(verdict=v)["remedy"].n_unique() for v in ("narrowed", "widened"))
    found = f"{narrowing} narrowed a gap" if narrowing else "none is shown to narrow a gap"
    harm = f", and {widening} widened one" if widening else ""
    return f"Of {tried} {'remedy' if tried == 1 else 'remedies'} tried, {found}{harm}."


def consequences(view: View, remedy: str) -> dict[str, list[str]]:
    """What a remedy is shown to do, under headings."""

    def listed(table: str, say: Callable[[Row], str], *verdicts: str) -> list[str]:
        rows = (row for row in view.rows(table, remedy=remedy) if row["verdict"] in verdicts)
        return [f"{row['group']} ({row['attribute']}), {say(row)}" for row in rows]

    def value_story(row: Row) -> str:
        return f"{METRICS[row['metric']].plain}: {value_moved(row)}"

    (accuracy,) = view.rows("overall", remedy=remedy, metric="accuracy")
    return {
        "Overall accuracy": [f"{value_moved(accuracy)}: {numbers.gap(accuracy)}"],
        "Gaps narrowed": listed("changes", gap_story, "narrowed") or ["none is shown"],
        "Gaps widened": listed("changes", gap_story, "widened"),
        "Who gains": listed("by_group", value_story, "better"),
        "Who loses": listed("by_group", value_story, "worse"),
        "Who is flagged more or less": listed("by_group", value_story, "higher", "lower"),
    }
