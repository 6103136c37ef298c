"""From the commands' declared options to Typer's parser for them."""

from collections import Counter
from dataclasses import MISSING
from inspect import Parameter, Signature
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import realgap
from realgap.analysis.settings import named_pairs
from realgap.cli.commands import COMMANDS, OWN_OPTIONS, Command
from realgap.errors import RealgapError
from realgap.options.declare import Option, Options

_TYPES = {"bool": bool, "int": int, "float": float, "FilePath": Path}
"""What is parsed, by the first type in an option's annotation. All else stays text."""
_MODELS = ("--score", "--prediction", "--baseline", "--candidate")


def _version(asked: bool) -> None:
    if asked:
        print(f"realgap {realgap.__version__}")
        raise typer.Exit


def _about(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """Is a gap between groups real, luck of the training seed, or luck of a small sample?

    Exit status: 0 done, 2 bad input or usage, 3 --fail-on tripped.

    Example: realgap demo
    """


def make_parser(first: str) -> typer.Typer:
    """For a line that starts with this word. If that is a command, no other is loaded."""
    # Typer's own tracebacks can show local variables, which here hold patients' rows.
    root = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    root.callback()(_about)
    for command in [each for each in COMMANDS if each.__name__ == first] or COMMANDS:
        _add_command(root, command)
    return root


def _add_command(root: typer.Typer, command: Command) -> None:
    options = {each.name: each for each in getattr(realgap, command.__name__).options if each.name != "progress"}
    options |= OWN_OPTIONS.get(command, Options).declared

    def run(typed: typer.Context, **values: Any) -> None:
        given = {name: values[name] for name in typed.params if values[name] is not None}  # in the order typed
        command(given | ({"bins": _parse_bins(given["bins"])} if "bins" in given else {}))

    context = Parameter("typed", Parameter.KEYWORD_ONLY, annotation=typer.Context)
    vars(run)["__signature__"] = Signature([context, *map(_parameter, options.values())])
    root.command(command.__name__, cls=_Strict, help=command.__doc__)(run)


def _parameter(option: Option) -> Parameter:
    """An option as Typer reads it. One that is not typed is None, so that its default stands in one place."""
    kind, words = _TYPES.get(option.annotation.partition(" | ")[0], str), option.paragraphs[0]
    if option.repeats and option.kw_only:
        words += " Repeat for more."
    if kind is not bool and option.default not in (MISSING, None, ()):
        words += f" Default: {option.default}."
    default = ... if option.default is MISSING or option.name == "data" else None  # no arrays take a table's place
    about: dict[str, Any] = {"metavar": option.metavar or "|".join(option.choices) or None, "help": words}
    flag = option.spelling or option.flag
    parser = typer.Option(default, flag, **about) if option.kw_only else typer.Argument(default, **about)
    annotation = GenericAlias(list, kind) if option.repeats else kind
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=parser, annotation=annotation)


def _parse_bins(bins: list[str]) -> dict[str, list[float]]:
    try:
        return {column: [float(edge) for edge in edges.split(",")] for column, edges in named_pairs("--bins", bins)}
    except ValueError:
        raise RealgapError("--bins takes a column and its edges, as in --bins age=18,65.") from None


class _Strict(TyperCommand):
    """Refuses a repeat of an option that takes one value, of which the parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            is_switch = getattr(option, "is_flag", False) and not option.secondary_opts
            if times > 1 and not option.multiple and not is_switch:
                raise RealgapError(_repeated(option.opts[0], times))
        return super().parse_args(ctx, args)


def _repeated(option: str, times: int) -> str:
    if option in _MODELS:
        return (
            f"{option} is given {times} times. Different models are never pooled: run the command once for each. "
            f"Only if the columns are seeds of one recipe, name them with one pattern, as in {option} 'seed_*'."
        )
    return f"{option} is given {times} times, and takes one value. Run the command once for each."
