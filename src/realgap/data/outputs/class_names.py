"""Which class and which seed a column's name stands for, as in seed1_p_cat."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from realgap.data.columns.codes import as_number
from realgap.data.columns.spelling import BLANK, bare_key, fold, tidy

_SEED = r"seed|(?<![a-z])(?:run|fold|rep|repeat|trial|init|iter)"
_ENDS_IN_SEED = re.compile(rf"(?:{_SEED})[\W_]?$")
_NUMBERED_SEED = re.compile(rf"(?:{_SEED})[\W_]?\d+")
_EDGE = re.compile(r"[\W_]|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
_MOST_EDGES = 24


class Frame(NamedTuple):
    """What stands before and after the class in the names of one seed's columns."""

    before: str
    after: str

    @property
    def seed(self) -> str:
        return " ".join(filter(None, (part.strip(" _-.:/([])") for part in self)))

    def inner(self, name: str) -> str | None:
        """What a name has in the place of the class, if it fits."""
        name = tidy(name)
        end = len(name) - len(self.after)
        fits = end > len(self.before) and (fold(name[: len(self.before)]), fold(name[end:])) == tuple(map(fold, self))
        return name[len(self.before) : end] if fits else None


class Layout(NamedTuple):
    seeds: tuple[str, ...]
    places: list[list[int]]
    """For each seed, the column of each class."""
    extra: dict[str, str]
    """By key, the names of further classes, which the label lacks. Their columns come after the others."""


def layouts(names: Sequence[str], classes: Collection[str]) -> list[Layout]:
    """Each way in which the names give every seed a column for each class. Only numbered classes can have several."""
    families: dict[tuple[str, ...], dict[Frame, dict[str, int]]] = defaultdict(dict)
    for frame, found in _frames(names, classes).items():
        if len(found) == len(classes):
            families[tuple(re.sub(r"\d+", "#", part) for part in frame)][frame] = found
    everything = {frame: found for family in families.values() for frame, found in family.items()}
    choices = [*families.values(), *([everything] if len(families) > 1 else [])]
    return [layout for frames in choices if (layout := _layout(names, list(classes), frames))]


def numbered_layouts(names: Sequence[str], classes: int) -> list[Layout]:
    """The layouts of columns that number so many classes, from 0 or else from 1."""
    found = (layouts(names, [str(start + place) for place in range(classes)]) for start in (0, 1))
    return [layout for each in found for layout in each if not layout.extra]


def classes_named(names: Sequence[str], classes: Collection[str]) -> set[str]:
    """The classes that one seed's columns are named for, if there are several such."""
    most = max(_frames(names, classes).values(), key=len, default={})
    return set(most) if len(most) > 1 else set()


def are_words(classes: Collection[str]) -> bool:
    """Whether no seed would be named as these classes are, with a number or a letter."""
    return any(len(each) > 1 and as_number(each) is None for each in classes)


def name_seeds(names: Sequence[str]) -> bool:
    """Whether each name has a seed of its own in it."""
    seeds = [found.group() if (found := _NUMBERED_SEED.search(fold(name))) else None for name in names]
    return None not in seeds and len(set(seeds)) == len(seeds)


def _frames(names: Sequence[str], classes: Collection[str]) -> dict[Frame, dict[str, int]]:
    spellings = {_loose(each): each for each in classes if each != BLANK} | {each: each for each in classes if each}
    frames: dict[Frame, dict[str, int]] = defaultdict(dict)
    for place, name in enumerate(map(fold, names)):
        for start, end in _spans(name):
            inner = name[start:end]
            found = spellings.get(inner) or spellings.get(_loose(inner)) or spellings.get(_number_key(inner))
            if found and not _ENDS_IN_SEED.search(name[:start]):
                frames[Frame(name[:start], name[end:])].setdefault(found, place)
    return frames


def _spans(name: str) -> Iterator[tuple[int, int]]:
    """Each run of whole words, numbers and marks in a name."""
    edges = sorted({0, len(name), *(edge for mark in _EDGE.finditer(name) for edge in mark.span())})
    edges = edges if len(edges) <= _MOST_EDGES else edges[: _MOST_EDGES // 2] + edges[-_MOST_EDGES // 2 :]
    return ((start, end) for at, start in enumerate(edges) for end in edges[at + 1 :])


def _loose(text: str) -> str:
    """A class as a column's name may spell it, with another mark between its words."""
    return re.sub(r"(?<=[^\W\d])[ _.-](?=\w)", " ", text)


def _number_key(text: str) -> str:
    return bare_key(text) if text[0].isdigit() and text[-1].isdigit() else BLANK


def _layout(names: Sequence[str], classes: list[str], frames: dict[Frame, dict[str, int]]) -> Layout | None:
    """None unless every column has one place, and every seed has the same further classes."""
    places = [[found[each] for each in classes] for found in frames.values()]
    taken = {place for each in places for place in each}
    if len(taken) < len(frames) * len(classes):
        return None
    others: list[dict[str, int]] = [{} for _ in frames]
    extra = {}
    for place in sorted(set(range(len(names))) - taken):
        fits = [(own, inner) for own, frame in zip(others, frames, strict=True) if (inner := frame.inner(names[place]))]
        if len(fits) != 1 or (key := bare_key(fits[0][1])) in classes or key in fits[0][0]:
            return None
        fits[0][0][key], extra[key] = place, fits[0][1]
    if any(own.keys() != extra.keys() for own in others):
        return None
    places = [[*own, *(more[each] for each in extra)] for own, more in zip(places, others, strict=True)]
    return Layout(_seed_names(list(frames)), places, extra)


def _seed_names(frames: list[Frame]) -> tuple[str, ...]:
    numbered = [found.group() for frame in frames if (found := _NUMBERED_SEED.search(frame.seed))]
    if len(set(numbered)) == len(frames):
        return tuple(numbered)
    if len({frame.seed for frame in frames}) == len(frames):
        return tuple(frame.seed or "score" for frame in frames)
    return tuple(f"{frame.before}*{frame.after}" for frame in frames)
