"""Columns as attributes: which group, or which range of numbers, each row is in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.categories import to_categories
from realgap.data.columns.codes import code_advice, stray_codes
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import Floats, holds_numbers, to_numbers
from realgap.data.columns.spelling import BLANK, bare_key, fold, spell, unknown_among
from realgap.data.predictions import MISSING, Attribute, compact
from realgap.errors import RealgapError, did_you_mean
from realgap.notes import Note
from realgap.wording import listing

Bins = Mapping[str, Sequence[float]]
"""The edges of the ranges to cut each numeric attribute into."""
MOST_GROUPS = 1_000
_MOST_SPELLINGS = 20 * MOST_GROUPS
_FEW_GROUPS = 20
"""So few are taken for groups however small the table."""
_AND = " & "


def to_attribute(column: Column) -> tuple[Attribute, tuple[Note, ...]]:
    """One group per distinct value."""
    if (spellings := len(column.distinct[0]) - 1) > _MOST_SPELLINGS:
        raise _too_many_values(column, spellings)
    values = to_categories(column)
    sizes = [size for each, size in zip(values.keys, values.sizes, strict=True) if each != BLANK]
    if len(sizes) > min(MOST_GROUPS, max(_FEW_GROUPS, sum(sizes) // 2)):
        raise _too_many_values(column, len(sizes))
    attribute = Attribute(column.name, values.names, values.codes, are_known(values.keys))
    merged = Note(
        "merged-spellings",
        f'In "{column.name}", values that differ only in case, spaces, stray punctuation or a decimal zero are one '
        f"group: {listing(values.respelled, 5)}.",
    )
    notes = tuple(unknown_note(attribute))
    return attribute, (merged, *notes) if values.respelled else notes


def are_known(keys: Sequence[str]) -> tuple[bool, ...]:
    """Whether each group is a real one, and no word or code for no answer: a lone -9, or U beside F and M."""
    unknown = unknown_among(keys) | ({"u"} if {"f", "m", "u"} <= set(keys) and len(keys) <= 5 else set())
    negatives = [each for each in keys if re.fullmatch(r"-\d+", each)]
    if len(negatives) == 1 and re.fullmatch(r"-9+", negatives[0]):
        unknown.update(negatives)
    return tuple(each not in unknown for each in keys)


def unknown_note(attribute: Attribute) -> Iterator[Note]:
    groups = zip(attribute.groups, attribute.known, strict=True)
    if words := [group for group, known in groups if not known and group != MISSING]:
        yield Note(
            "unknown-words",
            f'In "{attribute.name}", read as unknown: {listing(words, 5)}. Such rows are shown, but no group is '
            f'measured against them. If it is a real group, add --reference "{attribute.name}={words[0]}".',
        )


def intersection(attributes: Sequence[Attribute]) -> Attribute:
    """One group for each combination that occurs."""
    if len(attributes) < 2:
        raise RealgapError("--intersect crosses two or more attributes. Add another --group.")
    crossed, *others = attributes
    for other in others:
        name, width = crossed.name + _AND + other.name, len(other.groups)
        used, codes = compact(crossed.codes * np.int32(width) + other.codes)
        if len(used) > MOST_GROUPS:
            raise RealgapError(
                f'"{name}" has {len(used):,} groups; the limit is {MOST_GROUPS:,}. '
                "Cross fewer attributes, or coarsen one with --bins."
            )
        pairs = [divmod(code, width) for code in used]
        groups = tuple(crossed.groups[left] + _AND + other.groups[right] for left, right in pairs)
        known = tuple(crossed.known[left] and other.known[right] for left, right in pairs)
        crossed = Attribute(name, groups, codes, known)
    return replace(crossed, parts=tuple(attribute.name for attribute in attributes))


def with_absent(attribute: Attribute) -> Attribute:
    """The attribute with its absent groups added, as groups without rows."""
    known = (*attribute.known, *[True] * len(attribute.absent))
    return replace(attribute, groups=attribute.groups + attribute.absent, known=known, absent=())


def parts_of(group: object) -> list[str]:
    """The keys of the groups that a group of an intersection is made of."""
    return [bare_key(part) for part in str(group).split("&")]


def find_group(attribute: Attribute, name: object) -> int | None:
    """The index of the group that the user means, whatever its case, spaces or decimal zeros."""

    def parts(group: object) -> list[str]:
        return parts_of(group) if attribute.parts else [bare_key(group)]

    if isinstance(name, str) and name in attribute.groups:
        return attribute.groups.index(name)
    wanted = parts(name)
    return next((index for index, group in enumerate(attribute.groups) if parts(group) == wanted), None)


def find_attribute(attributes: Sequence[Attribute], name: object) -> Attribute:
    """The attribute that the user means, whatever its case or spaces."""
    for same in (str, lambda text: fold(text).replace(" ", "")):
        for attribute in attributes:
            if same(attribute.name) == same(str(name)):
                return attribute
    names = [attribute.name for attribute in attributes]
    raise RealgapError(
        f'"{name}" is not among the --group columns.{did_you_mean(str(name), names)} They are: {listing(names)}.'
    )


def _too_many_values(column: Column, number: int) -> RealgapError:
    fix = (
        f"Cut it into ranges with --bins {column.name}=EDGE,EDGE or, if it is an id, pass it as --cluster."
        if holds_numbers(column)
        else "Choose a column with a few categories or, if it is an id, pass it as --cluster."
    )
    return RealgapError(
        f'Column "{column.name}" has {number:,} different values in {len(column):,} rows, too many to be groups. {fix}'
    )


def to_ranges(column: Column, edges: Sequence[float]) -> Attribute:
    """One group per range that has rows. A range includes its lower edge."""
    cuts = _checked_edges(column.name, edges)
    names = [np.format_float_positional(cut, trim="-") for cut in cuts]
    groups = (f"<{names[0]}", *(f"{low} to <{high}" for low, high in pairwise(names)), f"{names[-1]}+")
    numbers = to_numbers(column)
    # In the column's own precision, so that a float32 0.7 is not below an edge of 0.7.
    codes = np.array(cuts, dtype=numbers.dtype).searchsorted(numbers, side="right").astype(np.int32)
    _refuse_codes(column, numbers, codes)
    codes[np.isnan(numbers)] = len(groups)
    return Attribute(column.name, (*groups, MISSING), codes, (True,) * len(groups) + (False,)).take()


def check_bins(bins: object) -> None:
    """Refuse edges that name no column, or one column twice."""
    if bins is not None and not isinstance(bins, Mapping):
        raise RealgapError('bins must name its column, as in bins={"age": [18, 65]}.')
    names = [fold(str(name)) for name in bins or {}]
    if twice := [name for name in names if names.count(name) > 1]:
        raise RealgapError(f'--bins names "{twice[0]}" twice. Give all its edges at once, as in {twice[0]}=18,65.')


def _refuse_codes(column: Column, numbers: Floats, ranges: NDArray[np.int32]) -> None:
    """Ask about a code such as an age of -1 or 999, unless the edges keep it apart from the real values."""
    strays = stray_codes(numbers)
    for code in strays:
        found = numbers == code
        if not np.isin(numbers[(ranges == ranges[found.argmax()]) & ~np.isnan(numbers)], strays).all():
            raise RealgapError(
                f'Column "{column.name}" is {spell(code)} in {column.locate(found)}, apart from all its other values. '
                f"{code_advice(spell(code))} If it is a real value, add an edge to --bins that sets it apart."
            )


def _checked_edges(name: str, edges: Sequence[float]) -> list[float]:
    try:
        cuts = np.atleast_1d(np.asarray(edges, dtype=np.float64))
    except (TypeError, ValueError, OverflowError):
        cuts = np.empty(0)
    if cuts.ndim == 1 and 0 < len(cuts) < MOST_GROUPS and np.isfinite(cuts).all() and all(np.diff(cuts) > 0):
        return [float(cut) for cut in cuts]
    raise RealgapError(f'--bins for "{name}" needs finite numbers in rising order, such as {name}=18,65.')
