"""How an option, and a group of them, is declared."""

import ast
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache
from inspect import get_annotations, getsource
from itertools import pairwise
from os import PathLike
from typing import Any, ClassVar, TypeVar, dataclass_transform

from realgap.checks import check_choice

FilePath = str | PathLike[str]
Group = TypeVar("Group", bound="Options")


@dataclass(frozen=True)
class Option:
    """All that is known of one option. `option` takes the first fields, and the rest come from its declaration."""

    metavar: str = ""
    """What stands for its value in ``--help``. By default the choices; a switch has none."""
    choices: Collection[str] = ()
    """What a value must be among."""
    listed: Collection[str] = ()
    """The names that its help lists, where the verb looks them up for itself."""
    check: Callable[[str, Any], None] | None = None
    """Takes the flag and a value, and raises a `RealgapError` if that will not do."""
    spelling: str = ""
    """Its flag, if that is not its name with dashes, or two flags for true and false: ``--fixed-n/--own-n``."""
    repeats: bool = False
    """Whether the flag may be given again, to make a list."""
    kw_only: bool = True
    default: object = None
    """`dataclasses.MISSING` if it is required."""
    name: str = ""
    annotation: str = ""
    """As written. The command line reads the first type in it."""
    doc: str = ""
    """The first paragraph suits both interfaces, and the rest is for Python."""

    @property
    def flag(self) -> str:
        return self.spelling.partition("/")[0] or "--" + self.name.replace("_", "-")

    @property
    def paragraphs(self) -> list[str]:
        first, *others = (" ".join(paragraph.split()) for paragraph in self.doc.split("\n\n"))
        return [f"{first} Choose from: {', '.join(self.listed)}." if self.listed else first, *others]


def option(metavar: str = "", *, default: object = MISSING, kw_only: bool = True, **about: Any) -> Any:
    """A field of a group, which is required unless it has a default. `about` is more fields of its `Option`."""
    return field(default=default, kw_only=kw_only, metadata={"option": Option(metavar, kw_only=kw_only, **about)})


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(option,))
class Options:
    """The base of the groups. Each subclass is a frozen dataclass, which checks its values when it is made.

    A field's docstring is its help, and one that overrides another may leave that out. None means the default.
    A group may hold the user's rows, so its repr shows no values.
    """

    declared: ClassVar[dict[str, Option]] = {}
    """By name: the class's own options, and then those of each base in turn."""
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        found = {each.name: each for each in fields(dataclass(frozen=True, kw_only=True, repr=False)(cls))}
        places = [(base, name) for base in cls.__mro__ for name in get_annotations(base) if name in found]
        docs = {name: doc for base, name in places[::-1] if (doc := _docs(base.__module__).get((base.__name__, name)))}
        cls.declared = {}
        for _, name in places:
            own = {"annotation": found[name].type, "default": found[name].default, "doc": docs.get(name, "")}
            cls.declared[name] = replace(found[name].metadata.get("option", Option()), name=name, **own)

    def __post_init__(self) -> None:
        for name, each in self.declared.items():
            if (value := getattr(self, name)) is None and each.default is not MISSING:
                object.__setattr__(self, name, each.default)
            elif each.choices:
                check_choice(each.flag, value, each.choices)
            elif each.check:
                each.check(each.flag, value)

    def of(self, *groups: type["Options"]) -> dict[str, Any]:
        """The values of some of the groups that this inherits, by name."""
        return {name: getattr(self, name) for group in groups for name in group.declared}

    def part(self, group: type[Group]) -> Group:
        """One of those groups on its own, without the table or any other option."""
        return group(**self.of(group))


@cache
def _docs(module: str) -> dict[tuple[str, str], str]:
    """The docstrings of a module's fields, by class and name. Python keeps none, so they are read from the source."""
    classes, docs = [], {}
    with suppress(OSError):  # a frozen program has no source, and so no help
        classes = [node for node in ast.parse(getsource(sys.modules[module])).body if isinstance(node, ast.ClassDef)]
    for group in classes:
        for pair in pairwise(group.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(doc))):
                    docs[group.name, name] = doc
    return docs
