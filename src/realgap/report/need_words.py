"""What it would take to settle a gap, in plain words."""

import math
from collections.abc import Sequence

from realgap.analysis.disclosure.bounds import Figure, least, most
from realgap.report.numbers import Row, about, times


def needs(row: Row, settings: Row) -> str:
    """What it would take to settle an inconclusive gap."""
    confirm, rule_out = (_need(row, goal, settings["n_rows"]) for goal in ("confirm", "rule_out"))
    if row["rule_out_if"] == "as seen":
        return f"if it is as seen: {confirm} to confirm, {rule_out} to show it small"
    return f"if it is as seen: {confirm} to confirm; if there is none: {rule_out} to rule out"


def _need(row: Row, goal: str, n_rows: Figure) -> str:
    rows, seeds = row[f"rows_to_{goal}"], row[f"seeds_to_{goal}"]
    if any(each is not None and math.isnan(most(each)) for each in (rows, seeds)):
        return "more data"
    if rows is None:
        return "no number of rows" if seeds is None else f"{about(most(seeds))}+ seeds"
    fewest, enough = times(least(rows) / most(n_rows)), times(most(rows) / least(n_rows))
    return f"{enough} rows" if fewest == enough else f"up to {enough} rows"


def to_rule_out(rows: Sequence[Row], settings: Row) -> str:
    """What it would take to rule out each of some inconclusive gaps."""
    sizes, seeds = ([most(row[f"{what}_to_rule_out"] or 0) for row in rows] for what in ("rows", "seeds"))
    needed = []
    if factors := [n / least(settings["n_rows"]) for n in sizes if n > 0]:
        needed.append(" to ".join(dict.fromkeys((times(min(factors)), times(max(factors))))) + " the rows")
    if seeds := [n for n in seeds if n > 0]:
        needed.append(f"{about(max(seeds))} or more seeds")
    return f"ruling out would take {' and '.join(needed)}" if needed else "see below for what it would take"
