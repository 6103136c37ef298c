"""Comparisons and remedies in plain words, the same in every output."""

from collections.abc import Callable, Iterator
from dataclasses import asdict

import polars as pl

from realgap.analysis.audit.gaps import LOST_TO_CORRECTION, REAL_BUT_SMALL
from realgap.analysis.compare.changes import UNSTEADY
from realgap.analysis.compare.result import ROLES, ChangeGate, ChangeTables
from realgap.analysis.disclosure.bounds import WITHHELD, Figure, rows_of
from realgap.report import words
from realgap.report.words import Row
from realgap.wording import count

MEANINGS = {
    "widened": "The gap is larger under the candidate, whichever side it favours.",
    "narrowed": "The gap is smaller under the candidate. It need not have closed.",
    "inconclusive": "This is not the same as no change.",
    "unchanged": "Any change in the gap's size is within the tolerance.",
}
REMEDIES = {
    "ensemble": "Average the seeds",
    "recalibration": "Recalibrate each group",
    "equal-tpr": "Equal true positive rates",
    "equal-fpr": "Equal false positive rates",
    "equal-selection-rate": "Equal selection rates",
}
FITTED = "Each remedy was fitted on the validation rows, and is judged against the run on the test rows."


def headline(result: ChangeTables, changes: pl.DataFrame) -> str:
    if changes.is_empty():
        return "No gap can be shown." if len(result.changes) else "There are no two groups to compare."
    verdicts = changes["verdict"].to_list()
    narrowed, widened = (f"{n:,}" if (n := verdicts.count(each)) else "none" for each in ("narrowed", "widened"))
    rest = [
        f"{n:,} {words.VERDICTS[v]}"
        for v in ("unchanged", "inconclusive", "undefined", WITHHELD)
        if (n := verdicts.count(v))
    ]
    whom = "recipes" if all(result.settings[role]["n_seeds"] > 1 for role in ROLES) else "models"
    found = f"Of {count(len(verdicts), 'gap')} between these {whom}, {narrowed} narrowed and {widened} widened."
    found = found.replace("none narrowed and none widened", "none is shown to have narrowed or widened")
    levelled = changes["levelled_down"].count()
    down = f" {count(levelled, 'gap')} narrowed because the better-served group got worse." * bool(levelled)
    return found + f" The rest: {', '.join(rest)}." * bool(rest) + down + _flips(int(changes["flipped"].sum()))


def _flips(number: int) -> str:
    return f" {count(number, 'gap')} changed sides." * bool(number)


def subject(result: ChangeTables, rows: str | None = None) -> str:
    settings = result.settings
    sides = [
        f"{role} {count(settings[role]['n_seeds'], 'seed')}{_cut(settings[role])}" for role in ROLES if role in settings
    ]
    parts = [f"{rows} rows" if rows else count(settings["n_rows"], "row"), *sides]
    return f"{settings['task']}: " + ", ".join(parts + [how for how in ("clustered", "weighted") if settings[how]])


def _cut(side: Row) -> str:
    if side["threshold"] is not None:
        return f" at score >= {side['threshold']:.10g}"
    return "" if side["flag_rate"] is None else f" at the top {100 * side['flag_rate']:g}%"


def gap_moved(row: Row) -> str:
    if row["estimate"] is None:
        return "-"
    before = words.figure(row["baseline_gap"], row["metric"], signed=True)
    return f"was {before}, now {words.difference(row['candidate_gap'], row['metric'])}"


def value_moved(row: Row) -> str:
    return "was {}, now {}".format(*(words.value(row[role], row["metric"]) for role in ROLES))


def change(row: Row) -> str:
    return str(row["reason"]) if row["estimate"] is None else words.gap(row)


def asides(row: Row) -> Iterator[str]:
    """What a reader must know beside a gap's verdict."""
    if row["levelled_down"]:
        yield f"narrowed because {row['levelled_down']}, the better served, got worse"
    if row["flipped"]:
        yield "the gap has changed sides, which does not close it"
    if row["reason"] in (REAL_BUT_SMALL, LOST_TO_CORRECTION, UNSTEADY):
        yield row["reason"]


def family(result: ChangeTables, n_tests: Figure | None = None) -> str:
    tests = words.tests(n_tests or result.settings["n_tests"])
    return (
        f"P-values are Holm-adjusted for one family of {tests}: the changes "
        "overall, in each group and in each gap's size. Intervals are 95% and not adjusted. A change is the candidate "
        f"minus the baseline, on the same rows. The tolerance is {words.tolerance(result.settings['tolerance'])}."
    )


def gate_outcome(gate: ChangeGate) -> str:
    counts = {name: n for name, n in asdict(gate).items() if name in words.VERDICTS}
    listed = ", ".join(f"{n:,} {words.VERDICTS[name]}" for name, n in counts.items() if n)
    total = count(sum(counts.values()), "gap")
    outcome = f"Gate '{gate.fail_on}' {'passed' if gate.passed else 'FAILED'} on {total}: {listed}."
    if gate.reason:
        outcome += f" {gate.reason}"
    open_ = gate.inconclusive + gate.undefined
    return outcome + _flips(gate.flipped) + f" {open_:,} of them may yet have widened." * bool(gate.passed and open_)


def remedies_headline(result: ChangeTables, changes: pl.DataFrame) -> str:
    tried = len(result.settings["remedies"])
    narrowing, widening = (changes.filter(verdict=each)["remedy"].n_unique() for each in ("narrowed", "widened"))
    found = f"{narrowing} narrowed a gap" if narrowing else "none is shown to narrow a gap"
    return (
        f"Of {tried} {'remedy' if tried == 1 else 'remedies'} tried, {found}"
        + f", and {widening} widened one" * bool(widening)
        + "."
    )


def consequences(
    remedy: str, overall: pl.DataFrame, by_group: pl.DataFrame, changes: pl.DataFrame
) -> dict[str, list[str]]:
    """What a remedy is shown to do, under headings."""

    def listed(table: pl.DataFrame, verdicts: list[str], say: Callable[[Row], str]) -> list[str]:
        rows = rows_of(table.filter(pl.col("verdict").is_in(verdicts), remedy=remedy))
        return [f"{row['group']} ({row['attribute']}), {words.PLAIN[row['metric']]}: {say(row)}" for row in rows]

    def with_asides(row: Row) -> str:
        return "; ".join((gap_moved(row), *asides(row)))

    (accuracy,) = rows_of(overall.filter(remedy=remedy, metric="accuracy"))
    found = {
        "Overall accuracy": [f"{value_moved(accuracy)}: {change(accuracy)}"],
        "Gaps narrowed": listed(changes, ["narrowed"], with_asides) or ["none is shown"],
        "Gaps widened": listed(changes, ["widened"], with_asides),
        "Who gains": listed(by_group, ["better"], value_moved),
        "Who loses": listed(by_group, ["worse"], value_moved),
        "Who is flagged more or less": listed(by_group, ["higher", "lower"], value_moved),
    }
    return {heading: lines for heading, lines in found.items() if lines}
