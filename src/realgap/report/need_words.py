"""What it would take to settle a gap, in plain words."""

import math
from collections.abc import Callable, Sequence

from realgap.analysis.disclosure.bounds import least, most
from realgap.report.numbers import Row, about, fill, times

_TO_FIND = {"confirm": "may confirm it", "detect": "to find a gap at the tolerance"}


def needs(row: Row, settings: Row) -> str:
    """What it would take to settle an inconclusive gap: to find one, and to rule one out."""
    if row["clusters_now"] is not None and most(row["clusters_now"]) == 1:
        return "one cluster cannot show how many more it would take"
    goal = _way_to_find(row)
    rule_out = _need(row, "rule_out", settings, now=goal is None or _cost(row, goal)[0])
    if row["rule_out_if"] == "as seen":
        rule_out = f"if it is as seen: {rule_out} to show it small"
    else:
        rule_out = f"if there is none: {rule_out} to rule out"
    return rule_out if goal is None else f"{_need(row, goal, settings, now=True)} {_TO_FIND[goal]}; {rule_out}"


def _way_to_find(row: Row) -> str | None:
    """The cheaper of confirming this gap and detecting any that matters. None if neither is left to do."""
    goals = [goal for goal in _TO_FIND if math.isfinite(_cost(row, goal)[1])]
    if row["rule_out_if"] == "as seen":  # the present rows nearly do to detect the tolerance
        goals = [goal for goal in goals if goal == "confirm"]
    return min(goals, key=lambda goal: _cost(row, goal), default=None)


def _cost(row: Row, goal: str) -> tuple[bool, float]:
    """Whether it takes more seeds, and how much of the first unit that would do."""
    for unit in ("rows", "clusters", "seeds"):
        if (amount := row[f"{unit}_to_{goal}"]) is not None:
            return unit == "seeds", most(amount)
    return True, math.inf


def _need(row: Row, goal: str, settings: Row, *, now: bool) -> str:
    rows, clusters, seeds = amounts = [row[f"{unit}_to_{goal}"] for unit in ("rows", "clusters", "seeds")]
    if any(each is not None and math.isnan(most(each)) for each in amounts):
        return "more data"
    if rows is not None:
        fewest, enough = times(least(rows) / most(settings["n_rows"])), times(most(rows) / least(settings["n_rows"]))
        return f"{enough} rows" if fewest == enough else f"up to {enough} rows"
    if clusters is not None:
        return f"about {about(most(clusters))}" + (f" {_like_these(row)}" if now else "")
    return "no number of rows" if seeds is None else f"{about(most(seeds))}+ seeds and far more rows"


def _like_these(row: Row) -> str:
    return fill("clusters like these (now {clusters_now:,})", row)


def to_rule_out(rows: Sequence[Row], settings: Row) -> str:
    """What it would take to rule out each of some inconclusive gaps."""
    sizes, clusters, seeds = (
        [n for row in rows if (n := most(row[f"{unit}_to_rule_out"] or 0)) > 0]
        for unit in ("rows", "clusters", "seeds")
    )
    needed = []
    if sizes:
        needed.append(f"{_span([n / least(settings['n_rows']) for n in sizes], times)} the rows")
    elif clusters:
        needed.append(f"about {_span(clusters, about)} {_like_these(rows[0])}")
    if seeds:
        needed.append(f"{about(max(seeds))} or more seeds, with far more rows")
    return f"ruling out would take {' and '.join(needed)}" if needed else "see below for what it would take"


def _span(amounts: Sequence[float], in_words: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys(map(in_words, (min(amounts), max(amounts)))))
