"""From the commands' declared options to Click's parser for them."""

import re
from collections import Counter
from dataclasses import MISSING
from pathlib import Path
from typing import Any

import click

import realgap
from realgap.analysis.settings import named_pairs
from realgap.cli.commands import COMMANDS, OWN_OPTIONS, Command, audit
from realgap.data.arguments.several import PAIRED, PAIRED_OR_SHARED, name_columns
from realgap.errors import RealgapError
from realgap.options.declare import Option, Options

_ABOUT = """Is a gap between groups real, luck of the training seed, or luck of a small sample?

Exit status: 0 done, 2 bad input or usage, 3 --fail-on or --require tripped.

Example: realgap demo"""
_MODELS = ("--score", "--prediction", "--baseline", "--candidate")
_INTERRUPTED = 130
"""The shell's exit status for Ctrl-C."""


def _whole_number(text: str) -> int:
    """Also from "20.0", as a script may write it."""
    try:
        return int(re.sub(r"\.0+$", "", text))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a whole number.") from None


_TYPES = {"bool": bool, "int": _whole_number, "float": float, "FilePath": Path}
"""What is parsed, by the first type in an option's annotation. All else stays text."""


def make_parser(first: str) -> click.Group:
    """For a line that starts with this word. If that is a command, no other is loaded."""
    commands = [each for each in COMMANDS if each.__name__ == first] or COMMANDS
    root = _InOrder(commands=[*map(_parser_of, commands)], help=_ABOUT)
    return click.version_option(package_name="realgap", message="realgap %(version)s", help="Show the version.")(root)


def _parser_of(command: Command) -> click.Command:
    options = {each.name: each for each in getattr(realgap, command.__name__).options if each.name != "progress"}
    options |= OWN_OPTIONS.get(command, Options).declared

    per_label = ("label", *PAIRED, *PAIRED_OR_SHARED) if command is audit else ()

    def run(**values: Any) -> None:
        typed = {name: value for name, value in values.items() if value not in (None, ())}
        given = {name: list(value) if options[name].repeats else value for name, value in typed.items()}
        given |= _by_label({name: typed[name] for name in per_label if name in typed})
        try:
            command(given | ({"bins": _parse_bins(given["bins"])} if "bins" in given else {}))
        except KeyboardInterrupt:
            raise SystemExit(_INTERRUPTED) from None

    parameters = [_parameter(each, per_label=each.name in per_label) for each in options.values()]
    return _Strict(command.__name__, params=parameters, callback=run, help=command.__doc__)


def _by_label(typed: dict[str, tuple[str, ...]]) -> dict[str, str | list[str]]:
    """Options that are given once for each label. With one label, a list of scores would be taken for seeds."""
    labels = typed.get("label", ())
    for name, values in typed.items():
        if len(labels) < 2 <= len(values):
            raise RealgapError(_repeated(f"--{name}", len(values)))
    name_columns(labels)
    return {name: list(values) if len(values) > 1 else values[0] for name, values in typed.items()}


def _parameter(option: Option, *, per_label: bool) -> click.Parameter:
    """One that is not typed is None, so that its default stands in one place."""
    kind, words = _TYPES.get(option.annotation.partition(" | ")[0], str), option.paragraphs[0]
    if option.repeats and option.kw_only:
        words += " Repeat for more."
    if kind is not bool and option.default not in (MISSING, None, ()):
        words += f" Default: {option.default}."
    required = option.default is MISSING or option.name == "data"  # no arrays can take a table's place
    metavar, names = option.metavar or "|".join(option.choices), [option.name, option.spelling or option.flag]
    if not option.kw_only:
        return click.Argument(names[:1], required, words, type=kind, metavar=metavar, nargs=-1 if option.repeats else 1)
    if kind is bool:
        return click.Option(names, is_flag=True, default=None, help=words)
    multiple = option.repeats or per_label
    return click.Option(names, type=kind, metavar=metavar, multiple=multiple, required=required, help=words)


def _parse_bins(bins: list[str]) -> dict[str, list[float]]:
    try:
        return {column: [float(edge) for edge in edges.split(",")] for column, edges in named_pairs("--bins", bins)}
    except ValueError:
        raise RealgapError("--bins takes a column and its edges, as in --bins age=18,65.") from None


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class _Strict(click.Command):
    """Refuses a repeat of an option that takes one value, of which the parser would keep only the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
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
            f"Only if the columns are seeds of one recipe, or one for each class, name them with one pattern, as in "
            f"{option} 'seed_*'."
        )
    return f"{option} is given {times} times, and takes one value. Run the command once for each."
