"""Labels, and how a yes or no is read."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.arrays import is_container
from realgap.data.columns.categories import Categories, to_categories
from realgap.data.columns.codes import as_number, class_codes, code_advice
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import is_typed_number, is_zero_one, to_numbers
from realgap.data.columns.spelling import BLANK, TICKS, TRUTH, bare_key, spell, unknown_among
from realgap.data.predictions import FollowUp, Outcome
from realgap.errors import RealgapError, did_you_mean
from realgap.notes import Note
from realgap.wording import count, listing

ZERO_ONE = {"0": False, "1": True}
"""The classes of a column of 0 and 1."""

MAY_BE_OUTCOMES = {"none", "declined", "refused", "invalid", "unavailable", "no response", "no answer", "not given"}
"""Beside yes and no these say that nothing is known. Beside "Approved" or "Mild" they are what happened."""
_FEW_BLANKS = 0.1
"""Where a column is yes or blank, a smaller share of blanks is as likely to be missing outcomes as noes."""
_MOST_VALUES_SHOWN = 10
_MOST_NUMBERED_CLASSES = 20
_AS_AMOUNTS = (
    " To audit forecasts of an amount, pass --outcome continuous, with no threshold and no metric of a yes or no. Of "
    "free text, grade each answer, and audit the grades with --value."
)
_AS_CLASSES = (
    " To audit all the classes, pass --outcome multiclass. That takes no threshold, and needs the predicted class or "
    "a score for each class."
)


@dataclass(frozen=True, eq=False)
class Labels:
    """What happened to each row."""

    values: NDArray[Any]
    """Whether it is a positive, its index into `names`, or its number."""
    blank: NDArray[np.bool_]
    classes: Mapping[str, bool] = field(default_factory=dict)
    """Of a yes or no: for the key of each of the label's values, whether it is a positive one."""
    notes: tuple[Note, ...] = ()
    outcome: Outcome = "binary"
    names: Mapping[str, str] = field(default_factory=dict)
    """Of several classes: the name of each by its key, in order."""
    follow_up: FollowUp | None = None
    per: NDArray[np.float64] | None = None

    def take(self, rows: NDArray[np.intp]) -> Self:
        return replace(
            self,
            values=self.values[rows],
            blank=self.blank[rows],
            follow_up=self.follow_up and self.follow_up.take(rows),
            per=None if self.per is None else self.per[rows],
        )


def no_labels(rows: int) -> Labels:
    """For a table without outcomes: no row is positive, and none is left out."""
    return Labels(np.zeros(rows, bool), np.zeros(rows, bool))


def to_labels(
    column: Column, positive: object = None, *, blank_is_negative: bool = False, takes_outcome: bool = False
) -> Labels:
    """Read 0/1, yes/no and the like, or the value `positive` against all others.

    If the command `takes_outcome`, the error for any other label gives the ways to read it as another kind.
    """
    if positive is None and not (blank_is_negative or column.missing & set(TRUTH)) and (plain := _plain_labels(column)):
        return plain
    if is_container(positive):
        raise RealgapError("--positive takes one plain value. To count several as positive, give them one name.")
    _refuse_amounts(column, named=positive is not None, other_ways=_AS_AMOUNTS * takes_outcome)
    values = to_categories(replace(column, missing=frozenset()))
    wanted = None if positive is None else bare_key(positive)
    declared = set(values.keys) & set(map(bare_key, column.missing)) - {BLANK}
    blanks = declared | blank_keys([each for each in values.keys if each not in declared], keep=wanted)
    known = [each for each in values.keys if each not in blanks]
    check_declared(column.name, declared, known)
    refuse_codes(column, values, known, spared=[wanted])
    if wanted is None:
        classes = _plain_classes(column, values, known, other_ways=_AS_CLASSES * takes_outcome)
    else:
        classes = _classes(column, values, known, positive)

    sizes = values.sizes_of(set(values.keys) - declared)
    noes, notes = blanks_as_noes(column.name, sizes, blanks, set(classes.values()), asked=blank_is_negative)
    positives = {each for each in known if classes[each]}
    labels = Labels(values.rows_with(positives), values.rows_with(blanks - noes), classes)
    return replace(labels, notes=(*_about_classes(column, values, labels, named=wanted is not None), *notes))


def as_truths(keys: Collection[str]) -> dict[str, bool] | None:
    """What each value means if all say yes or no by themselves. -1 is a no only where nothing else is."""
    truths = {each: TRUTH.get(each) for each in keys}
    if len(keys) == 1:
        truths |= {each: True for each in keys if each in TICKS}
    if "-1" in keys and False not in truths.values():
        truths["-1"] = False
    return None if None in truths.values() else {each: bool(truth) for each, truth in truths.items()}


def blank_keys(keys: Collection[str], keep: str | None = None) -> set[str]:
    """Those of a column's values that say that the outcome is not known, but never `keep`."""
    unknown = unknown_among(keys) | {"none"} & set(keys)
    others = set(keys) - unknown
    if keep is not None and not (len(others) > 1 and as_truths(others)):
        unknown -= MAY_BE_OUTCOMES
    elif not as_truths(others) or all(TRUTH.get(each, True) for each in others):
        unknown -= MAY_BE_OUTCOMES - {"none"}
    return unknown - ({keep} - {BLANK})


def check_declared(name: str, declared: Collection[str], known: Collection[str]) -> None:
    """Refuse a --missing that was meant for another column, and would take every yes or every no from this one."""
    for each in declared:
        with_it = as_truths([*known, each])
        if with_it and known and with_it[each] not in [with_it[other] for other in known]:
            raise RealgapError(
                f'--missing {each} applies to every column used, so it would leave out every {each} in "{name}", '
                "and with it one of the two outcomes. Omit it, and empty the cells where it does mean a blank."
            )


def blanks_as_noes(
    name: str, sizes: Mapping[str, int], blanks: set[str], answers: set[bool], *, asked: bool
) -> tuple[set[str], list[Note]]:
    """Which kinds of blank mean no, and a note if any does.

    `sizes` counts each value. Unless it is `asked` for, a blank is a no only where all the other `answers` are yes.
    """
    noes = blanks & set(sizes)
    if answers != {True}:
        noes &= {BLANK} if asked else set()
    elif BLANK in noes and (asked or sizes[BLANK] >= _FEW_BLANKS * sum(sizes.values())):
        noes = {BLANK}
    elif noes and not asked:
        words = listing(sorted(noes), 3)
        doubt = "so few cells are empty that they" if BLANK in noes else f"the cells that say {words}"
        raise RealgapError(
            f'"{name}" is positive or blank in every row, and {doubt} may mean either no or not known. If they mean '
            "no, add --blank-is-negative. If not, remove those rows."
        )
    cells = count(sum(sizes[each] for each in noes), "cell")
    message = f'In "{name}", a blank was read as no ({cells}). If it means not known, remove those rows.'
    return noes, [Note("blank-means-no", message)] if noes else []


def _plain_labels(column: Column) -> Labels | None:
    """The commonest case, without a look at spellings: stored as 0 and 1, and not as 1 or blank."""
    if not (is_typed_number(column.values) and is_zero_one(numbers := to_numbers(column))):
        return None
    return Labels(numbers == 1, np.isnan(numbers), ZERO_ONE) if (numbers == 0).any() else None


def _refuse_amounts(column: Column, *, named: bool, other_ways: str) -> None:
    """Refuse measurements, shares, dates and free text. A value that is `named` may be one of many codes."""
    distinct = column.distinct[0].drop_nulls()
    filled = distinct.filter(~distinct.is_in(column.missing))
    numbers = filled.str.replace(",", ".").cast(float, strict=False).drop_nulls().drop_nans()
    fractions = numbers.filter(numbers % 1 != 0)
    shares = len(fractions) > 0 and len(numbers) > 2 and fractions.is_between(0, 1).all()
    amounts = (len(fractions) > 0 and len(numbers) > 2) or len(numbers) > _MOST_NUMBERED_CLASSES
    mostly_unique = len(distinct) > max(_MOST_VALUES_SHOWN, len(column) / 2)
    if mostly_unique or (shares if named else amounts or column.values.dtype.is_temporal()):
        raise RealgapError(
            f'Column "{column.name}" has {count(len(distinct), "different value")}, like an amount, a date or free '
            "text, and is no yes or no. Add a column of 0 and 1 for the one that matters, such as being above a "
            f"cut-off, and name that.{other_ways}"
        )


def refuse_codes(column: Column, values: Categories, known: list[str], spared: Collection[object]) -> None:
    """Ask about a number such as 9 or -999 beside the `known` classes."""
    if not as_truths(known) and (codes := [each for each in class_codes(known) if each not in spared]):
        raise RealgapError(
            f'Column "{column.name}" has {codes[0]} in {column.locate(values.rows_with({codes[0]}))}, apart from its '
            f"other values. {code_advice(codes[0])} If it is an outcome, write it as a word."
        )


def _plain_classes(column: Column, values: Categories, known: list[str], other_ways: str) -> dict[str, bool]:
    if (truths := as_truths(known)) is not None:
        return truths
    fix = "Name the value that counts as positive with --positive."
    if len(known) > 2:
        fix = (
            "If a value means that the outcome is not known, pass it as --missing. If there are several classes, "
            "--positive audits one class against the rest: accuracy is then of that yes-or-no question, not the "
            "share of rows put in the right class."
        )
    raise RealgapError(
        f'Column "{column.name}" is not 0/1, true/false or yes/no.{_contents(values)}'
        f"{_strays(column, values, set(known) - set(TRUTH))} {fix}{other_ways}"
    )


def _classes(column: Column, values: Categories, known: list[str], positive: object) -> dict[str, bool]:
    """`positive`, and any other word for the same yes or no, against the rest."""
    wanted, truths = bare_key(positive), as_truths(known)
    if truths is None:
        # Among other classes a letter may be a grade or a sex, and a number a class's.
        is_clear = len(wanted) > 1 and all(each in TRUTH or as_number(each) is None for each in known)
        truths = {each: TRUTH[each] for each in known if is_clear and each in TRUTH}
    truth = truths.get(wanted, TRUTH.get(wanted))
    classes = {each: each == wanted or (each in truths and truths[each] == truth) for each in known}
    if any(classes.values()):
        return classes
    if wanted in values.keys:
        raise RealgapError(f'--positive "{spell(positive)}" is a blank, or given as --missing. Name an outcome.')
    raise RealgapError(
        f'--positive "{spell(positive)}" never occurs in column "{column.name}".'
        f"{did_you_mean(spell(positive), repeated(values))}{_contents(values)}"
    )


def _about_classes(column: Column, values: Categories, labels: Labels, *, named: bool) -> Iterator[Note]:
    """Which values are positive, unless that is plain, and whether the others are several classes."""
    names = [name for each, name in zip(values.keys, values.names, strict=True) if labels.classes.get(each)]
    negatives = {each for each, is_positive in labels.classes.items() if not is_positive}
    if names and not labels.classes.items() <= ZERO_ONE.items():
        positives, rows = int(labels.values.sum()), int((~labels.blank).sum())
        message = f'Positive label: {listing(names)} in "{column.name}" ({positives:,} of {count(rows, "row")}).'
        yield Note("positive-label", message + (_strays(column, values, negatives) if named else ""))
    if (others := len({TRUTH.get(each, each) for each in negatives})) > 1:
        yield Note(
            "one-against-rest",
            f'"{column.name}" has {others + 1:,} classes, and this audits {listing(names)} against the rest. Accuracy '
            "and every other figure are of that yes-or-no question: taking one of the other classes for another is no "
            "error here.",
        )


def repeated(values: Categories) -> list[str]:
    """The values that are safe to show: categories, as opposed to someone's name or free text."""
    if len(values.keys) > _MOST_VALUES_SHOWN:
        return []
    return [name for name, size in zip(values.names, values.sizes, strict=True) if size > 1]


def _strays(column: Column, values: Categories, suspects: set[str]) -> str:
    """A sentence that points at the suspect values that occur only once, if most values repeat."""
    once = {each for each, size in values.sizes_of(suspects).items() if size == 1}
    if not 0 < len(once) <= len(repeated(values)) or len(values.keys) <= 2:
        return ""
    return (
        f" The value in {column.locate(values.rows_with(once))} occurs only once: correct it or, if the row "
        "holds totals or units, remove it."
    )


def _contents(values: Categories) -> str:
    shown = repeated(values)
    examples = f"{':' if len(shown) == len(values.keys) else ', among them'} {listing(shown)}"
    return f" It has {count(len(values.keys), 'value')}{examples if shown else ''}."
