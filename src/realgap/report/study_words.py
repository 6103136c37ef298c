"""A study's findings in plain words, the same in every output."""

from collections.abc import Callable, Iterable, Iterator

import polars as pl

from realgap.analysis.study.result import Study
from realgap.analysis.study.task import ALL
from realgap.report.words import Row
from realgap.wording import count, listing

Counted = Callable[[int], str | None]
"""How a number of rows is shown."""

CRITERIA = {
    "overall_auc": "best overall AUC",
    "macro_auc": "best macro AUC",
    "least_difference": "least |difference|",
    "auc_minus_difference": "AUC - |difference|",
}
RATES = {"tpr": "recall", "selection_rate": "parity", "specificity": "specificity"}
ANSWERS = {"yes": "yes", "no": "no", "inconclusive": "cannot tell", "undefined": "-"}
PICKING = 'Picking a "fair" seed on the validation rows'
GAP_COUNTS = (
    "Zhang's test compares a group with the one farthest from it, seed by seed, and is too bold in small groups. "
    "The audit judges the recipe, against the largest group."
)


def number(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def span(lows: Iterable[float], highs: Iterable[float] | None = None, form: str = ".3f") -> str:
    """From the least to the most, or one number if they read the same."""
    low, high = format(min(lows), form), format(max(lows if highs is None else highs), form)
    return low if low == high else f"{low} to {high}"


def subject(study: Study, counted: Counted = "{:,}".format) -> str:
    tasks = study.tasks
    name = tasks["task"][0] if len(tasks) == 1 else count(len(tasks), "task")
    seeds = span(tasks["n_seeds"], form=",")
    rows = _rows(tasks["n"], counted)
    return f"{name}: {seeds} seed{'s' * (seeds != '1')}, {rows} test rows"


def headline(study: Study) -> str:
    ranges = _ranges(study, "all")
    if ranges.is_empty():
        return "No two groups have an AUC to compare."
    if ranges["n_seeds"].max() == 1:
        return f"With one seed, the best group's AUC is {span(ranges['max'])} above the worst's."
    widest = _widest(ranges)
    if widest["max"] - widest["min"] < 0.0005:
        return f"Whatever the seed, the best group's AUC is {span(ranges['max'])} above the worst's."
    return (
        f"The seed alone moves the gap between the best and worst group's AUC from {widest['min']:.3f} to "
        f"{widest['max']:.3f}{_most_in(study, widest)}."
    )


def findings(study: Study, counted: Counted = "{:,}".format) -> Iterator[str]:
    """What the seeds do, short of whether picking one carries over."""
    near = _ranges(study, "near_best").filter(pl.col("n_seeds") > 1)
    if len(near):
        widest = _widest(near)
        yield (
            f"Among {widest['n_seeds']:,} seeds within {study.settings['epsilon']:g} of the best validation AUC, "
            f"that gap is {span([widest['min']], [widest['max']])}{_most_in(study, widest)}."
        )
    if len(slopes := study.tasks["size_slope"].drop_nulls()):
        yield (
            f"A group's variance over seeds goes as its size to the power {span(slopes, form='.1f')}. "
            "At -1, size alone would explain it."
        )
    if len(cut := study.tasks.drop_nulls("same_rows_sd_ratio")):
        yield (
            f"The shakiest group's SD over seeds is {span(cut['sd_ratio'], form='.1f')} times the steadiest's, and "
            f"{span(cut['same_rows_sd_ratio'], form='.1f')} times with each cut to "
            f"{_rows(cut['equal_size'], counted)} rows."
        )
    if len(grid := study.variance.filter(measure="auc").drop_nulls("init_share")):
        shuffle, init, both = (span(grid[f"{of}_share"], form=".0%") for of in ("shuffle", "init", "interaction"))
        yield (
            f"Of the overall AUC's variance, the shuffle seed causes {shuffle}, the initialisation seed {init} and "
            f"their interaction {both}."
        )


def carry_over(study: Study) -> str:
    """The closing sentence."""
    rows = study.carry_over.filter(scope=ALL)
    if len(rows) == 1:
        return _carries_over(rows.row(0, named=True))
    yes, no = (rows.filter(verdict=verdict)["task"].to_list() for verdict in ("yes", "no"))
    parts = [f"carries over in {len(yes)} ({listing(yes, 3)})" if yes else "is shown to carry over in none"]
    parts += [f"does not in {len(no)}"] * bool(no)
    if rest := len(rows) - len(yes) - len(no):
        parts.append(f"cannot be judged in {rest}")
    answer = " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
    return f"Of {len(rows)} tasks, {PICKING[0].lower()}{PICKING[1:]} {answer}."


def recurring(row: Row) -> str:
    """The share of the seeds' validation leads that recurs on test, with its interval."""
    return "-" if row["share"] is None else f"{row['share']:z.0%} ({row['conf_low']:z.0%} to {row['conf_high']:z.0%})"


def tasks_found(row: Row, test: str) -> str:
    """A cell of Table B.1, for the "significant" or the "corrected" test."""
    sd, favouring = row[f"{test}_sd"], row[f"{test}_favouring"]
    spread, share = "" if sd is None else f" ± {sd:.1f}", "" if favouring is None else f" ({favouring:.0%})"
    return number(row[test], ".1f") + spread + share


def _carries_over(row: Row) -> str:
    if row["verdict"] == "undefined":
        return f"{PICKING} cannot be judged: {row['reason']}."
    answer = {"yes": "carries over", "no": "does not carry over", "inconclusive": "may or may not carry over"}
    joint = "but there" if row["conf_low"] > 0 and row["fairest_difference"] >= row["others_difference"] else "where"
    return (
        f"{PICKING} {answer[row['verdict']]}: {recurring(row)} of what sets the seeds apart recurs on test, "
        f"{joint} the quarter that looked fairest has a mean |difference| of {row['fairest_difference']:.3f} and the "
        f"others {row['others_difference']:.3f}."
    )


def _rows(sizes: pl.Series, counted: Counted) -> str:
    return " to ".join(dict.fromkeys(str(counted(n)) for n in (min(sizes), max(sizes))))


def _ranges(study: Study, seeds: str) -> pl.DataFrame:
    return study.spread.filter(measure="range", scope=ALL, seeds=seeds).drop_nulls("max")


def _widest(ranges: pl.DataFrame) -> Row:
    return ranges.sort(pl.col("min") - pl.col("max"), maintain_order=True).row(0, named=True)


def _most_in(study: Study, row: Row) -> str:
    return f' in "{row["task"]}", the task where it moves most' * (len(study.tasks) > 1)
