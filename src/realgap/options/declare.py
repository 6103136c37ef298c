"""How an option and a group of them are declared, and how a function comes to take a keyword for each."""

import ast
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache, wraps
from inspect import Parameter, Signature, cleandoc, get_annotations, getsource
from itertools import pairwise
from os import PathLike
from textwrap import fill, indent
from typing import Any, ClassVar, ParamSpec, TypeVar, cast, dataclass_transform, get_type_hints

from realgap.checks import check_choice
from realgap.errors import did_you_mean

FilePath = str | PathLike[str]
Group = TypeVar("Group", bound="Options")
Keywords = ParamSpec("Keywords")
Result = TypeVar("Result")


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


def takes(group: Callable[Keywords, Group]) -> Callable[[Callable[[Group], Result]], Callable[Keywords, Result]]:
    """Have a function be called with the arguments of `group`, and receive them as one checked object.

    Type checkers, `inspect.signature` and `help` all see the flat signature. The docstring gains a section of
    Parameters, ahead of its Returns.
    """
    declared = cast(type[Options], group).declared.values()
    options = sorted(declared, key=lambda each: (each.kw_only, each.default is not MISSING))

    def decorate(function: Callable[[Group], Result]) -> Callable[Keywords, Result]:
        returns = function.__annotations__["return"]
        signature = Signature([*map(_parameter, options)], return_annotation=returns)

        @wraps(function)
        def public(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Result:
            if unknown := [name for name in keywords if name not in signature.parameters]:
                hint = did_you_mean(unknown[0], signature.parameters)
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {unknown[0]!r}.{hint}")
            signature.bind(*arguments, **keywords)
            return function(group(*arguments, **keywords))

        vars(public).update(__signature__=signature, options=options)
        types = {name: hint for name, hint in get_type_hints(group).items() if name in signature.parameters}
        public.__annotations__ = types | {"return": returns}
        section = "\nParameters\n----------\n" + "".join(map(_entry, options))
        public.__doc__ = cleandoc(function.__doc__ or "").replace("\nReturns\n", f"{section}\nReturns\n")
        return public

    return decorate


def _parameter(option: Option) -> Parameter:
    kind = Parameter.KEYWORD_ONLY if option.kw_only else Parameter.POSITIONAL_OR_KEYWORD
    default = Parameter.empty if option.default is MISSING else option.default
    return Parameter(option.name, kind, default=default, annotation=option.annotation)


def _entry(option: Option) -> str:
    """An option among the Parameters of a NumPy-style docstring."""
    values = "{" + ", ".join(map(repr, option.choices)) + "}" if option.choices else option.annotation
    default = "" if option.default is MISSING else f", default {option.default!r}"
    return f"{option.name} : {values}{default}\n{indent(fill(' '.join(option.paragraphs), 100), '    ')}\n"
