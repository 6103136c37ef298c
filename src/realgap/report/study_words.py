"""A study's findings in plain words.

What they say of all seeds and groups together counts no people, and has fewer digits than are published. It is read
from the result itself, since a figure that is rounded twice can end in the wrong digit.
"""

from collections.abc import Iterator, Sequence

import polars as pl

from realgap.analysis.disclosure.bounds import least, rows_of
from realgap.analysis.schemas.study import is_auc
from realgap.analysis.study.task import ALL, GROUP
from realgap.report.numbers import Row, fill, span
from realgap.report.study_metric import Studied
from realgap.report.view import View
from realgap.wording import count, listing

_PICKING = 'a "fair" seed on the validation rows'
_QUARTERS = ("fairest", "others")
_ANSWERS = {"yes": "carries over", "no": "does not carry over", "inconclusive": "may or may not carry over"}
RECURRING = "{share:z.0%} ({conf_low:z.0%} to {conf_high:z.0%})"
"""The share of the seeds' validation leads that recurs on test, with its interval."""


def subject(view: View) -> str:
    tasks = view.result.tasks.to_dicts()
    name, seeds = tasks[0]["task"] if len(tasks) == 1 else count(len(tasks), "task"), _extent(tasks, "n_seeds", ",")
    return f"{name}: {seeds} {'seed' if seeds == '1' else 'seeds'}, {_sizes(view, tasks, 'n')} test rows"


def headline(view: View) -> str:
    """With a word on groups that lack cases, since they may well be the worst."""
    left_out = (~pl.col("compared") & pl.col("step").is_infinite()) | (pl.col("step") == 0)
    lacking = view.result.steps.drop_nulls("group").filter(left_out).n_unique(GROUP)
    if is_auc(view.result.metric) or not lacking or not _ranges(view, "all"):
        return _headline(view)
    return f"{_headline(view)} That leaves out {count(lacking, 'group')} with too few cases."


def _headline(view: View) -> str:
    studied = Studied.of(view)
    if not (ranges := _ranges(view, "all")):
        if is_auc(studied.metric):
            return "No two groups have an AUC to compare."
        return f"No two groups have enough cases to compare their {studied.title}."
    widest, (high, low), gaps = ranges[0], studied.high_to_low, sorted((row["max"] for row in ranges), key=least)
    apart = f"the {high} group's {studied.title} is {studied.gap(gaps[0], gaps[-1])} above the {low}'s."
    if all(row["n_seeds"] == 1 for row in ranges):
        return f"With one seed, {apart}"
    exact = widest if is_auc(studied.metric) else _ranges(View(view.result), "all")[0]  # a step may hide a move
    if exact["moves"] < studied.least_move:
        return f"Whatever the seed, {apart}"
    moves = f"from {studied.gap(widest['min'])} to {studied.gap(widest['max'])}"
    if "–" in moves:  # its ends are published as ranges
        moves = f"within {studied.gap(widest['min'], widest['max'])}"
    return (
        f"The seed alone moves the gap between the {' and '.join(studied.ends)} group's {studied.title} "
        f"{moves}{_most_in(view, widest)}."
    )


def findings(view: View) -> Iterator[str]:
    """What the seeds do, short of whether picking one carries over."""
    exact, studied = View(view.result), Studied.of(view)
    if near := [row for row in _ranges(view, "near_best") if row["n_seeds"] > 1]:
        widest = near[0]
        (task,) = exact.rows("tasks", task=widest["task"])
        yield (
            f"Among {widest['n_seeds']:,} seeds within {studied.margin(task['epsilon'])} of the best validation "
            f"{studied.title}, that gap is {studied.gap(widest['min'], widest['max'])}{_most_in(view, widest)}."
        )
    if sloped := exact.rows("tasks", "size_slope"):
        yield (
            f"A group's variance over seeds goes as its size to the power {_extent(sloped, 'size_slope', '.1f')}. "
            "At -1, size alone would explain it."
        )
    if cut := exact.rows("tasks", "same_rows_sd_ratio"):
        yield (
            f"The shakiest group's SD over seeds is {_extent(cut, 'sd_ratio', '.1f')} times the steadiest's, and "
            f"{_extent(cut, 'same_rows_sd_ratio', '.1f')} times with each cut to "
            f"{_sizes(view, cut, 'equal_size')} rows."
        )
    if grid := exact.rows("variance", "init_share", measure=studied.named("value")):
        shuffle, init, both = (_extent(grid, f"{of}_share", ".0%") for of in ("shuffle", "init", "interaction"))
        yield (
            f"Of the overall {studied.title}'s variance, the shuffle seed causes {shuffle}, the initialisation seed "
            f"{init} and their interaction {both}."
        )


def carry_over(view: View) -> str:
    """Whether picking a fair seed works."""
    rows = View(view.result).rows("carry_over", scope=ALL)
    if len(rows) == 1:
        shown = rows if is_auc(view.result.metric) else view.rows("carry_over", scope=ALL)
        return _carries_over(rows[0], *(Studied.of(view).gap(shown[0][f"{of}_difference"]) for of in _QUARTERS))
    yes, no = ([row["task"] for row in rows if row["verdict"] == verdict] for verdict in ("yes", "no"))
    parts = [f"carries over in {len(yes)} ({listing(yes, 3)})" if yes else "is shown to carry over in none"]
    if no:
        parts.append(f"does not in {len(no)}")
    if rest := len(rows) - len(yes) - len(no):
        parts.append(f"cannot be judged in {rest}")
    answer = " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
    return f"Of {len(rows)} tasks, picking {_PICKING} {answer}."


def tasks_found(test: str, row: Row) -> str:
    """A cell of Table B.1, for the "significant" or the "corrected" test."""
    sd, favouring = row[f"{test}_sd"], row[f"{test}_favouring"]
    spread, share = "" if sd is None else f" ± {sd:.1f}", "" if favouring is None else f" ({favouring:.0%})"
    return fill("{tasks:.1f}", {"tasks": row[test]}) + spread + share


def _carries_over(row: Row, fairest: str, others: str) -> str:
    if row["verdict"] == "undefined":
        return f"Picking {_PICKING} cannot be judged: {row['reason']}."
    joint = "but there" if row["conf_low"] > 0 and row["fairest_difference"] >= row["others_difference"] else "where"
    return (
        f"Picking {_PICKING} {_ANSWERS[row['verdict']]}: {fill(RECURRING, row)} of what sets the seeds apart recurs on "
        f"test, {joint} the quarter that looked fairest has a mean |difference| of {fairest} and the others {others}."
    )


def _extent(rows: Sequence[Row], column: str, form: str) -> str:
    values = sorted((row[column] for row in rows if row[column] is not None), key=least)
    return span(values[0], values[-1], form)


def _sizes(view: View, rows: Sequence[Row], column: str) -> str:
    return " to ".join(dict.fromkeys(view.count(end(row[column] for row in rows)) for end in (min, max)))


def _ranges(view: View, seeds: str) -> Sequence[Row]:
    """Each task's best minus worst group over some seeds. The one that `moves` most comes first."""
    ranges = view["spread"].filter(measure="range", scope=ALL, seeds=seeds).drop_nulls("max")
    return rows_of(ranges.with_columns(moves=pl.col("max") - pl.col("min")).sort(-pl.col("moves"), maintain_order=True))


def _most_in(view: View, row: Row) -> str:
    return "" if view.has_one_task else f' in "{row["task"]}", the task where it moves most'
