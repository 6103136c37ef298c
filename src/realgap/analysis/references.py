"""Which group each attribute's other groups are compared with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from realgap.data.columns.groups import find_attribute, find_group, intersection, parts_of, unknown_note
from realgap.data.columns.spelling import key
from realgap.data.predictions import MISSING, Attribute, Predictions
from realgap.errors import RealgapError, did_you_mean
from realgap.stats.arrays import Bools, Floats
from realgap.wording import listing

REST = -1
"""In place of a reference's index: each group is compared with the other known groups, pooled."""


def with_named_references(predictions: Predictions, named: Sequence[tuple[str, str]]) -> Predictions:
    """A group such as "NA" is a real one once it is named as a reference, and so are its intersections."""
    if not named:
        return predictions
    attributes = {attribute.name: attribute for attribute in predictions.attributes}
    for column, value in named:
        attribute = attributes[find_attribute(predictions.attributes, column).name]
        index = find_group(attribute, value)
        if index is not None and key(MISSING) not in parts_of(attribute.groups[index]):
            known = tuple(is_known or place == index for place, is_known in enumerate(attribute.known))
            attributes[attribute.name] = replace(attribute, known=known)
    for name, crossed in attributes.items():
        if crossed.parts and set(crossed.parts) <= attributes.keys():
            by_parts = intersection([attributes[part] for part in crossed.parts])
            now_known = {group for group, known in zip(by_parts.groups, by_parts.known, strict=True) if known}
            known = tuple(was or group in now_known for group, was in zip(crossed.groups, crossed.known, strict=True))
            attributes[name] = replace(crossed, known=known)
    notes = [note for note in predictions.notes if note.code != "unknown-words"]
    notes += [note for attribute in attributes.values() if not attribute.parts for note in unknown_note(attribute)]
    return replace(predictions, attributes=tuple(attributes.values()), notes=tuple(notes))


def choose_references(
    attributes: Sequence[Attribute], named: Sequence[tuple[str, str]], weight: Floats | None
) -> list[int]:
    """Each attribute's reference: the one named, or else its largest known group."""
    chosen: dict[str, int] = {}
    for column, value in named:
        attribute = find_attribute(attributes, column)
        is_rest = value.strip().lower() == "rest" and find_group(attribute, value) is None
        index = REST if is_rest else require_group(attribute, value, "--reference")
        if not is_rest and not attribute.known[index]:
            raise RealgapError(f'--reference cannot be the rows where "{attribute.name}" is missing.')
        if chosen.setdefault(attribute.name, index) != index:
            raise RealgapError(f'--reference names two groups for "{attribute.name}". Give one.')
    return [
        chosen[attribute.name] if attribute.name in chosen else _unnamed(attribute, attributes, chosen, weight)
        for attribute in attributes
    ]


def require_group(attribute: Attribute, name: str, option: str) -> int:
    index = find_group(attribute, name)
    if index is None:
        hint = f"{did_you_mean(name, attribute.groups)} It has {listing(attribute.groups, 12)}."
        raise RealgapError(f'{option}: "{attribute.name}" has no group "{name}".{hint}')
    return index


def excluded_groups(
    attributes: Sequence[Attribute], named: Sequence[tuple[str, str]]
) -> tuple[Bools, list[tuple[str, str]]]:
    """For each group of each attribute in turn, whether `--exclude` names it or a part of it. Then those named."""
    found = []
    for column, value in named:
        attribute = find_attribute(attributes, column)
        found.append((attribute.name, attribute.groups[require_group(attribute, value, "--exclude")]))

    def is_excluded(own: Attribute, group: str) -> bool:
        parts = dict(zip(own.parts, parts_of(group), strict=False))
        return (own.name, group) in found or any([parts.get(name)] == parts_of(each) for name, each in found)

    return np.array([is_excluded(own, group) for own in attributes for group in own.groups], bool), found


def _unnamed(
    attribute: Attribute, attributes: Sequence[Attribute], chosen: dict[str, int], weight: Floats | None
) -> int:
    """An intersection follows its parts if all their references were named. Otherwise the largest wins."""
    if attribute.parts and all(part in chosen for part in attribute.parts):
        if all(chosen[part] == REST for part in attribute.parts):
            return REST
        in_all = np.all([find_attribute(attributes, p).codes == chosen[p] for p in attribute.parts], axis=0)
        if in_all.any():
            return int(attribute.codes[in_all.argmax()])
    if not any(attribute.known):
        raise RealgapError(f'"{attribute.name}" is missing in every row, so it has no groups to compare.')
    sizes = np.bincount(attribute.codes, None if weight is None else weight > 0, len(attribute.groups))
    return int((sizes * attribute.known).argmax())
