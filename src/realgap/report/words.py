"""Numbers and findings in plain words, the same in every output."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from realgap.analysis.audit.gaps import REAL_BUT_SMALL
from realgap.analysis.audit.result import Audit
from realgap.analysis.chance import NO_SKILL
from realgap.analysis.disclosure.bounds import NEAREST, UP, WITHHELD, Bounded, Figure, least, most, rounded
from realgap.analysis.gate import Gate
from realgap.analysis.settings import METRICS
from realgap.notes import Note
from realgap.wording import count

Row = Mapping[str, Any]
NOT_UNFAIR = 'Real means "not noise". Whether it is unfair depends on what the model is used for.'
ADVICE = "Too little evidence either way. The rows needed are for a fresh test set with the same mix of groups."
URGENT = {
    "simulated",
    "repeated-ids",
    "found-clusters",
    "pooled-runs",
    "repeated-blocks",
    "few-units",
    "one-against-rest",
    "blank-means-no",
    "one-means-flagged",
    "class-columns",
    "ranked-levels",
    "missing-is-a-score",
    "encoding",
    "missed-deaths",
    "learnt-from-index",
    "rows-left-out",
    "failed-seeds",
    "seeds-crashed",
    "repeated-seeds",
    "seeds-disagree",
    "constant-scores",
    "flag-rate-missed",
    "unfinished-run",
    "backward-scores",
    "no-better-than-chance",
    "near-perfect",
    "constant-flags",
    "leaky-notes",
    "two-models",
    "unsteady-candidate",
    "target-missed",
    "group-thresholds",
}
"""Notes that change how the verdicts should be read, and so stand above them."""


PLAIN = {
    "auc": "ranking quality",
    "selection_rate": "share flagged",
    "tpr": "true cases caught",
    "fpr": "false alarms",
    "ppv": "flags that are right",
    "npv": "all-clears that are right",
    "accuracy": "decisions that are right",
    "fnr": "true cases missed",
    "specificity": "non-cases cleared",
}
VERDICTS = {
    "gap": "real gap",
    "equivalent": "within tolerance",
    "inconclusive": "cannot tell yet",
    "undefined": "undefined",
    WITHHELD: WITHHELD,
    "unchanged": "unchanged within tolerance",
    **{verdict: verdict for verdict in ("narrowed", "widened", "better", "worse", "higher", "lower")},
}


def both_names(metric: str) -> str:
    return f"{PLAIN[metric].capitalize()} ({title(metric)})"


def title(metric: str) -> str:
    return METRICS[metric].title


def about(n: float) -> str:
    """Rounded up to two digits, which is all that a forecast earns."""
    step = 10 ** max(0, math.floor(math.log10(max(n, 1))) - 1)
    return f"{math.ceil(n / step) * step:,}"


def figure(number: Figure, metric: str, *, signed: bool = False, width: float = 1.0) -> str:
    """A rate in percent or an AUC in thousandths, with more digits only for an interval that narrow."""
    scale, form = _form(metric, signed, width)
    return format(scale * number, form)


def _form(metric: str, signed: bool, width: float) -> tuple[int, str]:
    extra = 2 if width < 0.0004 else 1 if width < 0.004 else 0
    scale, digits = (100, 1) if METRICS[metric].is_rate else (1, 3)
    return scale, f"{'+' * signed}z.{digits + extra}f"


def _with_unit(number: str, unit: str, metric: str) -> str:
    return number + unit if METRICS[metric].is_rate and number != WITHHELD else number


def value(number: Figure | None, metric: str, width: float = 1.0) -> str:
    return "-" if number is None else _with_unit(figure(number, metric, width=width), "%", metric)


def difference(number: Figure, metric: str, *, signed: bool = True, width: float = 1.0) -> str:
    return _with_unit(figure(number, metric, signed=signed, width=width), " pts", metric)


def limits(low: Figure, high: Figure, form: str, between: str = " to ") -> str:
    """An interval in brackets. "Within" marks one whose limits had to be moved outwards to be shown."""
    if math.isnan(least(low) + most(high)):
        return "(interval withheld)"
    widened = any(isinstance(end, Bounded) and not end.has_digits(form) for end in (low, high))
    return f"({'within ' if widened else ''}{low:{form}}{between}{high:{form}})"


def percent(row: Row, name: str, low: str | None = None, high: str | None = None) -> str:
    """A proportion with its interval, from the columns `name`, `name_low` and `name_high` or those given."""
    ends = {"conf_low": row[low or f"{name}_low"], "conf_high": row[high or f"{name}_high"]}
    return "-" if row[name] is None else estimate({"metric": "tpr", "estimate": row[name], **ends})


def width_of(row: Row) -> float:
    return most(row["conf_high"]) - least(row["conf_low"])


def _interval(row: Row, *, signed: bool) -> str:
    scale, form = _form(row["metric"], signed, width_of(row))
    return limits(scale * row["conf_low"], scale * row["conf_high"], form, " to " if signed else "-")


def estimate(row: Row) -> str:
    """A metric's value with its interval."""
    if row["estimate"] is None:
        return "undefined"
    shown = value(row["estimate"], row["metric"], width_of(row))
    return shown if shown == WITHHELD else f"{shown} {_interval(row, signed=False)}"


def gap(row: Row) -> str:
    """A signed difference with its interval."""
    shown = difference(row["estimate"], row["metric"], width=width_of(row))
    return shown if shown == WITHHELD else f"{shown} {_interval(row, signed=True)}"


def both_values(row: Row) -> str:
    return " vs ".join(value(row[f"{side}_estimate"], row["metric"], width_of(row)) for side in ("group", "reference"))


def ratio(row: Row) -> str:
    if row["ratio"] is None:
        return "no ratio"
    if math.isnan(least(row["ratio"])):
        return f"ratio {WITHHELD}"
    if row["ratio_high"] is None or math.isnan(most(row["ratio_high"])):
        return f"ratio {row['ratio']:.2f} ({row['ratio_low']:.2f} to any)"
    return f"ratio {row['ratio']:.2f} {limits(row['ratio_low'], row['ratio_high'], '.2f')}"


def p_value(p: Figure) -> str:
    if most(p) < 0.001:
        return "p < 0.001"
    if least(p) < 0.001 or most(p) > 2 * least(p):
        return f"p < {rounded(most(p), 3 if most(p) < 0.01 else 2, UP):g}"
    form = ".4f" if 0.049 < most(p) < 0.051 else ".3f" if most(p) < 0.1 else ".2f"
    return f"p = {replace(p, rounding=NEAREST) if isinstance(p, Bounded) else p:{form}}"


def base_rates(row: Row) -> str:
    """Beside a gap in the selection rate, where they are known."""
    own, other = row["base_rate"], row["reference_base_rate"]
    return "" if row["metric"] != "selection_rate" or None in (own, other) else f"base rates {own:.1%} vs {other:.1%}"


def seed_story(row: Row) -> str | None:
    """How the seeds' own gaps range, and why one model's gap varies."""
    if row["seed_share"] is None or row["seed_low"] is None:
        return None
    low, high = (
        figure(row["seed_low"], row["metric"], signed=True),
        difference(row["seed_high"], row["metric"]),
    )
    return (
        f"by seed {low} to {high}; variance: seed {row['seed_share']:.0%}, "
        f"sampling {row['sampling_share']:.0%}, interaction {row['interaction_share']:.0%}"
    )


def needs(row: Row, n_rows: Figure) -> str:
    """What it would take to settle an undecided gap."""
    confirm, rule_out = (need(row, goal, n_rows) for goal in ("confirm", "rule_out"))
    if row["rule_out_if"] == "as seen":
        return f"if it is as seen: {confirm} to confirm, {rule_out} to show it small"
    return f"if it is as seen: {confirm} to confirm; if there is none: {rule_out} to rule out"


def need(row: Row, goal: str, n_rows: Figure) -> str:
    rows, seeds = row[f"rows_to_{goal}"], row[f"seeds_to_{goal}"]
    if any(each is not None and math.isnan(most(each)) for each in (rows, seeds)):
        return "more data"
    if rows is None:
        return "no number of rows" if seeds is None else f"{about(most(seeds))}+ seeds"
    fewest, enough = times(least(rows) / most(n_rows)), times(most(rows) / least(n_rows))
    return f"{enough} rows" if fewest == enough else f"up to {enough} rows"


def times(factor: float) -> str:
    return f"{math.ceil(10 * factor) / 10:.1f}x" if factor < 9.9 else f"{about(factor)}x"


def subject(audit: Audit, rows: str | None = None) -> str:
    """What was audited."""
    settings = audit.settings
    parts = [
        f"{rows} rows" if rows else count(settings["n_rows"], "row"),
        "1 model" if settings["n_seeds"] == 1 else f"{settings['n_seeds']:,} seeds",
    ]
    if settings["threshold"] is not None:
        parts.append(f"flagged at score >= {settings['threshold']:.10g}")
    if settings["seed_thresholds"]:
        parts.append("flagged at the run's thresholds")
    if settings["flag_rate"] is not None:
        parts.append(f"top {100 * settings['flag_rate']:g}% flagged")
    return f"{settings['task']}: " + ", ".join(parts + [how for how in ("clustered", "weighted") if settings[how]])


def headline(audit: Audit, gaps: pl.DataFrame) -> str:
    verdicts = gaps["verdict"].to_list()
    if not audit.settings["metrics"]:
        return "No gap was tested: these scores have neither a label nor a threshold. See the impact ratios."
    if not verdicts:
        withheld = "No gap can be shown: in each, the group or its reference is withheld."
        return withheld if len(audit.gaps) else "There are no two groups to compare."
    real, small, open_, undefined = map(verdicts.count, ("gap", "equivalent", "inconclusive", "undefined"))
    rest = [
        f"{n:,} {one if n == 1 else many}"
        for n, one, many in (
            (small, "is within tolerance", "are within tolerance"),
            (open_, "cannot be told yet", "cannot be told yet"),
            (undefined, "is undefined", "are undefined"),
            (verdicts.count(WITHHELD), "is withheld", "are withheld"),
        )
        if n
    ]
    whom = "this model" if audit.settings["n_seeds"] == 1 else "this training recipe"
    found = f"{real:,} {'is' if real == 1 else 'are'} real" if real else "none is shown to be real"
    if not real and gaps["reason"].eq(REAL_BUT_SMALL).any():
        found = "none is shown to be beyond tolerance"
    return f"Of {count(len(verdicts), 'gap')} measured for {whom}, {found}." + f" {', '.join(rest)}." * bool(rest)


def lead(notes: Sequence[Note]) -> str:
    """What must come before any headline: that the model does not work. It is such a note's first sentence."""
    return "".join(dict.fromkeys(f"{note.message.partition('. ')[0]}. " for note in notes if note.code in NO_SKILL))


def alerts(notes: Sequence[Note]) -> list[str]:
    """What stands between the headline and the verdicts."""
    rest_of_lead = [note.message.partition(". ")[2] for note in notes if note.code in NO_SKILL]
    return rest_of_lead + [note.message for note in notes if note.code in URGENT and note.code not in NO_SKILL]


def tolerance(given: float | None) -> str:
    return f"{given:g}" if given else "0.05 for the AUC and 5 points for a rate (less for rates near 0 or 100%)"


def sides(row: Row) -> str:
    """Who is compared with whom."""
    both = (f"{row[name]} ({count(row[n], 'row')})" for name, n in (("group", "n"), ("reference", "reference_n")))
    return f"{row['attribute']}: {' against '.join(both)}"


def tests(number: Figure) -> str:
    if least(number) < most(number):
        return f"{least(number):,} to {most(number):,} tests"
    return count(int(most(number)), "test")


def family(audit: Audit, n_tests: Figure | None = None) -> str:
    settings = audit.settings
    return (
        f"P-values are Holm-adjusted for one family of {tests(n_tests or settings['n_tests'])}: every defined gap "
        "in this audit, with mirror images counted once. Intervals are 95% and not adjusted. A gap is the "
        f"group minus its reference. The tolerance is {tolerance(settings['tolerance'])}."
    )


def criterion(row: Row) -> str:
    if row["verdict"] == "gap":
        if any(isinstance(row[name], Bounded) for name in ("n_groups", "n_groups_with_gap")):
            gaps = row["n_groups_with_gap"]
            groups = count(int(least(gaps)), "group")
            return f"not met: real gaps in {groups}" + (" or more" if least(gaps) < most(gaps) else "")
        return f"not met: real gaps in {row['n_groups_with_gap']} of {count(row['n_groups'], 'group')}"
    return "met, within tolerance" if row["verdict"] == "equivalent" else VERDICTS[row["verdict"]]


def gate_outcome(gate: Gate) -> str:
    return gate_counts(gate) + f" Excluded: {', '.join(gate.excluded)}." * bool(gate.excluded)


def gate_counts(gate: Gate) -> str:
    total = gate.gap + gate.equivalent + gate.inconclusive + gate.undefined
    counts = f"{gate.gap} real, {gate.equivalent} equivalent, {gate.inconclusive} undecided, {gate.undefined} undefined"
    sentences = [f"Gate '{gate.fail_on}' {'passed' if gate.passed else 'FAILED'} on {count(total, 'gap')}: {counts}."]
    if gate.reason:
        sentences.append(gate.reason)
    if gate.passed and gate.equivalent < total:
        sentences.append(f"{total - gate.equivalent} of {total} remain open, so this does not show the groups equal.")
    if not gate.passed and gate.fail_on == "not-equivalent" and gate.undefined:
        sentences.append("An undefined gap fails this gate unless --exclude names its group.")
    return " ".join(sentences)
