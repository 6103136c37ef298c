"""A function of one group of options, as its users see it: with a keyword for each option."""

from collections.abc import Callable
from dataclasses import MISSING
from functools import wraps
from inspect import Parameter, Signature, cleandoc
from textwrap import fill, indent
from typing import ParamSpec, TypeVar, cast, get_type_hints

from realgap.errors import did_you_mean
from realgap.options.declare import Group, Option, Options

Keywords = ParamSpec("Keywords")
Result = TypeVar("Result")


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
