"""Columns as attributes: which group each row is in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from realgap.data.columns.categories import Categories, to_categories
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import holds_numbers
from realgap.data.columns.spelling import BLANK, bare_key, codes_among, fold, unknown_among
from realgap.data.predictions import MISSING, Attribute, compact
from realgap.errors import RealgapError, did_you_mean
from realgap.notes import Note
from realgap.wording import listing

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
    unknown = unknown_among(values.keys) | codes_among(values.keys)
    attribute = Attribute(column.name, values.names, values.codes, tuple(each not in unknown for each in values.keys))
    return attribute, (*_merged_note(column, values), *unknown_note(attribute))


def _merged_note(column: Column, values: Categories) -> Iterator[Note]:
    if values.respelled:
        yield Note(
            "merged-spellings",
            f'In "{column.name}", values that differ only in case, spaces, stray punctuation or a decimal zero are one '
            f"group: {listing(values.respelled, 5)}.",
        )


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
