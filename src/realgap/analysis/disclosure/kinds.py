"""The kinds of row that a result's figures count, such as true positives or a class's cases."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.analysis.disclosure import MOST_CLASSES
from realgap.analysis.model import Model
from realgap.data.predictions import Predictions, Rows
from realgap.metrics import Metric
from realgap.metrics.rules import Rule
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.sample import Sample

_AS_CASES, _AS_PREDICTED = ("cases", "others", "right", "missed"), ("predicted", "right", "false alarms")
_AS_BOTH = _AS_CASES + _AS_PREDICTED
_RESTS_ON = {"accuracy": (), "log_loss": (), "auc": ("cases", "others"), "ppv": _AS_PREDICTED}
_RESTS_ON |= dict.fromkeys(("tpr", "balanced_accuracy"), _AS_CASES)
"""The counts of a class that each metric of several classes could give back. Any other could give them all."""
_MOST_VALUES_READ = 2**21
_LEVELS = (0.1, 0.3, 0.7, 0.9)
"""The quantiles that part numbers into rows that are alike."""


class Kind(NamedTuple):
    share: NDArray[Any]
    """How far each row is of this kind. It is a fraction where only some seeds make it so."""
    settled: bool = False
    """Whether its count in the whole set follows from the settings, and so is the same in any decoy."""
    is_count: bool = True
    """Otherwise it is a sum of numbers, which is a secret only in a withheld group."""


class Kinds(NamedTuple):
    marks: Sequence[NDArray[Any]]
    """Whole numbers. Rows that share them all are of about the same kinds."""
    each: Iterable[Kind]
    """The first is the kind that every row is of."""
    class_sizes: Ints = np.zeros(0, np.int64)
    """The rows of each class, if there are several."""


def kinds_of(models: Sequence[Model], metrics: Sequence[Metric], *, quota: bool) -> Kinds:
    """For some models on the same rows. With a `quota`, a reader knows what share of all rows is flagged."""
    rows = models[0].predictions
    if rows.outcome == "binary":
        flags = [[flagged_share(model.sample, rule) for rule in model.rules] for model in models]
        return of_flags(rows, flags, quota=quota)
    parts = [part for model in models for part in _parts(model.predictions, model.seeds, metrics)]
    every_row = Kind(np.ones(len(rows.label)))
    marks, each = [mark for part in parts for mark in part.marks], chain([every_row], *(part.each for part in parts))
    return Kinds(marks, each, parts[0].class_sizes)


def of_flags(rows: Rows, flags: Sequence[Sequence[Floats]], *, quota: bool) -> Kinds:
    """Each outcome, each decision, each cell of a confusion table, and the rows between any two thresholds.

    `flags` holds, for each model and each of its thresholds, the share of its seeds that flag each row.
    """
    label, shares = rows.label, [*chain(*flags)]
    censored = np.zeros_like(label)
    if rows.follow_up:
        censored = rows.follow_up.censored(label)
    outcomes = (label, ~label & ~censored) if label.any() and not label.all() else ()
    between = (abs(one - other) for own in flags for one, other in combinations(own, 2))

    def each() -> Iterator[Kind]:
        for decision in chain([np.ones(len(label))], shares, (1 - share for share in shares), between):
            yield Kind(decision, settled=quota)
            yield from (Kind(outcome * decision) for outcome in outcomes)
        if censored.any():
            yield Kind(censored)

    return Kinds([label, censored, *map(_none_some_or_most, shares)], each())


def flagged_share(sample: Sample, rule: Rule) -> Floats:
    """For each row, the share of seeds that flag it."""
    return _mean(rule(sample.scores[seed : seed + 1], np.array([seed]))[0] for seed in sample.seed_index)


def largest_classes(sizes: Ints) -> list[int]:
    """Those that decoys keep track of."""
    return sorted(np.argsort(-sizes, kind="stable")[:MOST_CLASSES].tolist())


def _parts(rows: Predictions, seeds: Ints, metrics: Sequence[Metric]) -> Iterator[Kinds]:
    """Of one model whose outcome is no yes or no."""
    scores = [rows.scores[seed] for seed in seeds]
    if rows.outcome == "multiclass":
        sizes = np.bincount(rows.label, minlength=len(rows.classes))
        kinds = _of_classes(rows.label, scores, _counts_of_classes(largest_classes(sizes), metrics))
        yield kinds._replace(class_sizes=sizes)
    elif rows.outcome == "continuous":
        error = _mean(each - rows.label for each in scores)
        yield _of_numbers(error, _mean(abs(each - rows.label) for each in scores))
        yield _of_two_values(lambda: (abs(each - rows.label) for each in scores))
    elif rows.kind == "decision":
        ones = _mean(scores)
        yield Kinds([_none_some_or_most(ones)], [Kind(ones), Kind(1 - ones)])
    else:
        value = _mean(scores)
        yield _of_numbers(value if rows.per is None else value - rows.per * value.sum() / rows.per.sum())
        yield _of_two_values(lambda: iter(scores))


def _counts_of_classes(classes: Sequence[int], metrics: Sequence[Metric]) -> dict[int, set[str]]:
    """For each of these classes that any of the metrics rests on, which of its counts."""
    counts: dict[int, set[str]] = {}
    for metric in metrics:
        if own := _AS_BOTH if metric.is_own else _RESTS_ON.get(metric.base, _AS_BOTH):
            for number in (each for each in classes if metric.of_class in (None, each)):
                counts.setdefault(number, set()).update(own)
    return counts


def _of_classes(label: Ints, predicted: Sequence[Ints], counts: dict[int, set[str]]) -> Kinds:
    """The right and the wrong predictions, and these `counts` of each class. `predicted` holds each seed's."""
    right = _mean(each == label for each in predicted)

    def each() -> Iterator[Kind]:
        yield from (Kind(right), Kind(1 - right))
        for number, wanted in counts.items():
            cases: Bools = label == number
            caught, called = cases * right, _mean(each == number for each in predicted)
            shares = {"cases": cases, "others": ~cases, "right": caught, "missed": cases - caught}
            shares |= {"predicted": called, "false alarms": called - caught}
            yield from (Kind(share) for name, share in shares.items() if name in wanted)

    def apart(classes: Ints, count: str) -> Ints:
        """The classes that have this count, and all others as one."""
        counted = np.isin(classes, [number for number in counts if count in counts[number]])
        return np.where(counted, classes.astype(int) + 1, 0)

    return Kinds([apart(label, "cases"), apart(predicted[0], "predicted"), _none_some_or_most(right)], each())


def _of_numbers(*columns: Floats) -> Kinds:
    """Each column's distances from its mean. Two standard deviations count as one row, as from a 0 to a 1."""
    varied = [column for column in columns if column.std() > 0]
    marks = [np.quantile(column, _LEVELS).searchsorted(column) for column in varied]
    return Kinds(marks, [Kind((each - each.mean()) / (2 * each.std()), is_count=False) for each in varied])


def _of_two_values(by_seed: Callable[[], Iterator[Floats]]) -> Kinds:
    """Where numbers are of two values, such as 0 and 100, their mean counts the rows of each.

    It still does if some rows have other values, as long as they are fewer than those of either.
    """
    n_seeds = max(1, _MOST_VALUES_READ // len(next(by_seed())))
    values, sizes = np.unique([*islice(by_seed(), n_seeds)], return_counts=True)
    commonest = sizes.argsort(kind="stable")[-2:]
    if len(values) < 2 or sizes.sum() - sizes[commonest].sum() >= sizes[commonest].min():
        return Kinds([], [])
    shares = [_mean(each == value for each in by_seed()) for value in values[commonest]]
    return Kinds([*map(_none_some_or_most, shares)], [*map(Kind, shares)])


def _mean(by_seed: Iterable[NDArray[Any]]) -> Floats:
    total, n_seeds = np.float64(0), 0
    for each in by_seed:
        total, n_seeds = total + each, n_seeds + 1
    return np.asarray(total / n_seeds)


def _none_some_or_most(share: Floats) -> Ints:
    return np.asarray(np.ceil(2 * share), np.int64)
