"""The command line: its entry point, and what it does with errors."""

import io
import os
import sys
from typing import Annotated

import typer

import realgap
from realgap.cli.commands import COMMANDS
from realgap.cli.parser import add_command
from realgap.errors import RealgapError
from realgap.report.progress import tell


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


def app(arguments: list[str] | None = None, *, standalone_mode: bool = True) -> None:
    """Run a command line. If it names a command, only that one is loaded."""
    # Typer's own tracebacks can show local variables, which here hold patients' rows.
    root = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    root.callback()(_about)
    first = (sys.argv[1:] if arguments is None else arguments)[:1]
    for command in [each for each in COMMANDS if each.__name__ in first] or COMMANDS:
        add_command(root, command)
    root(arguments, prog_name="realgap", standalone_mode=standalone_mode)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a group's name may not fit the console's encoding
    try:
        try:
            app(arguments)
        finally:
            sys.stdout.flush()
    except RealgapError as error:
        tell(f"Error: {error.on_command_line}")
        sys.exit(2)
    except MemoryError:
        tell("Error: There is not enough memory for this input. Take fewer seeds or rows, or a larger machine.")
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os._exit(1)
    except OSError as error:  # such as a full disk under standard output
        place = f": {error.filename}" if error.filename else ""
        tell(f"Error: {error.strerror or type(error).__name__}{place}.")
        os._exit(2)  # an ordinary exit would try to flush that output again
