"""What a study could not do, and how far its figures reach."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from realgap.analysis.caveats import FEW_CASES
from realgap.analysis.model import distinguishing_scores
from realgap.analysis.schemas.study import is_auc
from realgap.analysis.study.equal_size import common_size
from realgap.analysis.study.metric import merit
from realgap.analysis.study.task import GROUP, Task
from realgap.analysis.study.values import Values
from realgap.notes import Note
from realgap.stats.arrays import Bools
from realgap.stats.seed_checks import count_distinct, failed_seeds
from realgap.wording import count, listing


def about_task(task: Task) -> Iterator[Note]:
    yield from task.predictions.notes
    yield from _about_seeds(task)
    yield from _about_groups(task)
    if not task.is_validated:
        rows = "validation rows of both labels" if is_auc(task.metric) else "a value on the validation rows"
        yield Note("no-validation", f"Without {rows} no seed is picked or called near-best: test rows choose nothing.")
    if task.predictions.outcome == "binary" and task.predictions.thresholds is None:
        yield Note("no-threshold", "The seeds have no thresholds, so the gaps in rates are not tested.")


def merged(notes: Mapping[str, Sequence[Note]]) -> Iterator[Note]:
    """Each note once, naming its tasks unless it holds for all."""
    tasks = defaultdict(list)
    for task, own in notes.items():
        for note in dict.fromkeys(own):
            tasks[note].append(task)
    for note, names in tasks.items():
        yield note if len(names) == len(notes) else Note(note.code, f"In {listing(names, 3)}: {note.message}")


def about_study(tests: pl.DataFrame) -> Iterator[Note]:
    if tests["match"].has_nulls():
        yield Note(
            "unmatched-seeds",
            "The tasks' seeds differ, so the counts over tasks and their correction use only the "
            f"{count(tests['match'].drop_nulls().n_unique(), 'seed')} that could be matched in all of them.",
        )
    yield Note(
        "same-rows",
        "All seeds are scored on the same rows. Spreads, lines and correlations over seeds describe those rows, "
        "and leave out the luck of drawing them. Intervals and verdicts include it.",
    )


def _about_seeds(task: Task) -> Iterator[Note]:
    seeds, values = task.predictions.seeds, task.test.overall[task.test.valued]
    distinct = count_distinct(distinguishing_scores(task.predictions), np.arange(len(seeds)))
    if len(seeds) == 1:
        yield Note("one-seed", "One seed: nothing can be said of the spread over seeds, or of picking one.")
    elif distinct == 1:
        yield Note("identical-seeds", f"All {len(seeds):,} seeds have identical scores, so there is none to pick.")
    elif distinct < len(seeds):
        yield Note("repeated-seeds", f"The {len(seeds):,} seeds have only {distinct:,} different sets of scores.")
    if len(failed := failed_seeds(merit(task.metric, values) / task.unit)):
        scale = task.metric.scale
        digits, whose = (2, "an AUC") if is_auc(task.metric) else (scale.digits, f"an overall {task.metric.title}")
        own, others = (
            f"{scale.factor * each.mean():,.{digits}f}{scale.unit}"
            for each in (values[failed], np.delete(values, failed))
        )
        yield Note(
            "failed-seeds",
            f"{len(failed):,} of {len(seeds):,} seeds form a failed cluster, with {whose} of {own} against {others}. "
            "They widen the spreads and can drive the correlations.",
        )
    if task.predictions.crossed and task.predictions.pairs is not None:
        cells = np.prod([len(np.unique(levels)) for levels in task.predictions.pairs.T])
        yield Note(
            "grid-shares",
            f"The shares of the two seeds rest on {len(seeds):,} of a grid's {count(int(cells), 'cell')}. They need "
            "a grid of 2 x 2, and are rough below 10 x 10.",
        )


def _about_groups(task: Task) -> Iterator[Note]:
    def names(chosen: Bools) -> str:
        return listing([": ".join(key) for key in task.groups.filter(chosen).select(GROUP).rows()], 5)

    parts = {"test": task.test, "validation": task.validation} if task.predictions.validation else {"test": task.test}
    for part, values in parts.items():
        missing = int(np.isnan(values.groups).sum())
        if missing and is_auc(task.metric):
            yield Note(
                "undefined-aucs",
                f"On the {part} rows, {names(~values.defined)} lack positives or negatives, and so an AUC. "
                f"Missing and left out: {count(missing, 'AUC')}.",
            )
        elif missing:
            yield Note("undefined-values", _about_missing(task, part, values, names(~values.defined)))
    known, has_rates = task.groups["compared"].to_numpy(), task.predictions.outcome == "binary"
    thin = np.any([each.defined & (each.cases[:-1] < FEW_CASES - 1e-6) for each in parts.values()], axis=0) & known
    if thin.any():
        cases = "positive or negative cases" if is_auc(task.metric) else "cases that the metric rests on"
        harmed = "best minus worst, the picks and the bootstrap test" if has_rates else "best minus worst and the picks"
        yield Note(
            "few-cases", f"Fewer than {FEW_CASES} {cases} in {names(thin)}. Such a group's noise can decide {harmed}."
        )
    if not known.all():
        why = "too small"
        if not is_auc(task.metric) and (task.test.cases[:-1] < task.test.counts.sum(axis=1) - 1e-6).any():
            why = f"with under {task.settings.min_group_size:,} test cases that the {task.metric.title} rests on"
        uses = "best minus worst, the picks and the gaps in rates" if has_rates else "best minus worst and the picks"
        yield Note("unknown-groups", f"Unknown or {why}, so left out of {uses}: {names(~known)}.")
    size = common_size(task)
    if (small := task.test.counts.sum(axis=1) < size).any():
        yield Note("too-small-to-cut", f"The equal-size experiment draws {size:,} rows, so it omits {names(small)}.")


def _about_missing(task: Task, part: str, values: Values, groups: str) -> str:
    lacking = [f"in {groups}"] if not values.defined.all() else []
    if values.valued.any() and (n_seeds := int((~values.valued).sum())):
        lacking.append(f"under {count(n_seeds, 'seed')}")
    return f"On the {part} rows, the {task.metric.title} is undefined, and so left out, {' and '.join(lacking)}."
