"""Signs that labels were paired with the wrong columns."""

import re
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from realgap.data.arguments.several import PAIRED, Arguments, are_names
from realgap.data.tables.names import Header, is_pattern
from realgap.errors import RealgapError


def check_order(by_label: Mapping[str, Arguments]) -> None:
    """Refuse two labels whose names say that they have each other's columns."""
    words = {label: _words(label) for label in by_label}
    common = set.intersection(*words.values())
    for role in PAIRED:
        given = {label: names[0] for label, own in by_label.items() if (names := names_in(own[role], of_arrays=True))}
        theirs = {label: _words(name) for label, name in given.items()}
        fits = {(a, b): bool(own := words[a] - common) and own <= theirs[b] for a in given for b in given}
        for a, b in combinations(given, 2):
            if fits[a, b] + fits[b, a] > fits[a, a] + fits[b, b]:
                raise RealgapError(
                    f'The label "{a}" would get "{given[a]}", and "{b}" would get "{given[b]}". Give --{role} in the '
                    "order of the labels. If that pairing is meant, rename the columns."
                )


def check_patterns(by_label: Mapping[str, Arguments], header: Header) -> None:
    """Refuse a pattern that also fits another label, or a part of what is another label's. They may share it all."""
    labels = {place: label for label, own in by_label.items() for place in header.places_of(names_in(own["label"]))}
    for role in PAIRED:
        fitting = {
            label: {place for place in header.places_of(names_in(own[role])) if labels.get(place) != label}
            for label, own in by_label.items()
        }
        for label, own in by_label.items():
            if not (patterns := [*filter(is_pattern, names_in(own[role]))]):
                continue
            others = labels | {place: other for other, its in fitting.items() if its != fitting[label] for place in its}
            if caught := sorted(others.keys() & set(header.places_of(patterns)) & fitting[label]):
                place = caught[0]
                whose = "is a label" if place in labels else f'is also given for "{others[place]}"'
                raise RealgapError(
                    f'"{patterns[0]}", for the label "{label}", fits the column "{header.names[place]}", which '
                    f"{whose}. Give each label a pattern that fits only its own columns."
                )


def names_in(argument: Any, *, of_arrays: bool = False) -> list[str]:
    """The columns that an argument names or, if asked, the name that an array bears."""
    if isinstance(argument, str):
        return [argument]
    if of_arrays and isinstance(name := getattr(argument, "name", None), str):
        return [name]
    return list(argument) if are_names(argument) else []


def _words(name: str) -> set[str]:
    """Runs of letters and runs of digits. A capital after a small letter starts a word."""
    return set(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
