"""A study's findings in plain words.

What they say of all seeds and groups together counts no people, and has fewer digits than are published. It is read
from the result itself, since a figure that is rounded twice can end in the wrong digit.
"""

from collections.abc import Iterator, Sequence

import polars as pl

from realgap.analysis.disclosure.bounds import least, rows_of
from realgap.analysis.study.task import ALL
from realgap.report.numbers import Row, fill, span
from realgap.report.view import View
from realgap.wording import count, listing

_PICKING = 'a "fair" seed on the validation rows'
_ANSWERS = {"yes": "carries over", "no": "does not carry over", "inconclusive": "may or may not carry over"}
RECURRING = "{share:z.0%} ({conf_low:z.0%} to {conf_high:z.0%})"
"""The share of the seeds' validation leads that recurs on test, with its interval."""
_STILL = 0.0005
"""A gap that moves by less reads the same at three decimals."""


def subject(view: View) -> str:
    tasks = view.result.tasks.to_dicts()
    name, seeds = tasks[0]["task"] if len(tasks) == 1 else count(len(tasks), "task"), _extent(tasks, "n_seeds", ",")
    return f"{name}: {seeds} {'seed' if seeds == '1' else 'seeds'}, {_sizes(view, tasks, 'n')} test rows"


def headline(view: View) -> str:
    if not (ranges := _ranges(view, "all")):
        return "No two groups have an AUC to compare."
    widest = ranges[0]
    if all(row["n_seeds"] == 1 for row in ranges):
        return f"With one seed, the best group's AUC is {_extent(ranges, 'max')} above the worst's."
    if widest["moves"] < _STILL:
        return f"Whatever the seed, the best group's AUC is {_extent(ranges, 'max')} above the worst's."
    return (
        f"The seed alone moves the gap between the best and worst group's AUC from {widest['min']:.3f} to "
        f"{widest['max']:.3f}{_most_in(view, widest)}."
    )


def findings(view: View) -> Iterator[str]:
    """What the seeds do, short of whether picking one carries over."""
    exact = View(view.result)
    if near := [row for row in _ranges(view, "near_best") if row["n_seeds"] > 1]:
        widest = near[0]
        yield (
            f"Among {widest['n_seeds']:,} seeds within {view.settings['epsilon']:g} of the best validation AUC, "
            f"that gap is {span(widest['min'], widest['max'])}{_most_in(view, widest)}."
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
    if grid := exact.rows("variance", "init_share", measure="auc"):
        shuffle, init, both = (_extent(grid, f"{of}_share", ".0%") for of in ("shuffle", "init", "interaction"))
        yield (
            f"Of the overall AUC's variance, the shuffle seed causes {shuffle}, the initialisation seed {init} and "
            f"their interaction {both}."
        )


def carry_over(view: View) -> str:
    """Whether picking a fair seed works."""
    rows = View(view.result).rows("carry_over", scope=ALL)
    if len(rows) == 1:
        return _carries_over(rows[0])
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


def _carries_over(row: Row) -> str:
    if row["verdict"] == "undefined":
        return f"Picking {_PICKING} cannot be judged: {row['reason']}."
    fairest, others = row["fairest_difference"], row["others_difference"]
    joint = "but there" if row["conf_low"] > 0 and fairest >= others else "where"
    return (
        f"Picking {_PICKING} {_ANSWERS[row['verdict']]}: {fill(RECURRING, row)} of what sets the seeds apart recurs on "
        f"test, {joint} the quarter that looked fairest has a mean |difference| of {fairest:.3f} and the others "
        f"{others:.3f}."
    )


def _extent(rows: Sequence[Row], column: str, form: str = ".3f") -> str:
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
