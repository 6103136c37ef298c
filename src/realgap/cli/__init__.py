"""The command line: a thin module per command."""

import io
import os
import sys
from typing import Annotated

import typer

from realgap.cli import acs, audit, compare, demo, mimic, plan, remedy, study, sweep, text
from realgap.cli.command import Command
from realgap.errors import RealgapError
from realgap.report.progress import tell

# Typer's own tracebacks can show local variables, which here hold patients' rows.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    demo.demo,
    audit.audit,
    sweep.sweep,
    study.study,
    compare.compare,
    remedy.remedy,
    plan.plan,
    acs.acs,
    text.text,
    mimic.mimic,
):
    app.command(cls=Command)(command)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"realgap {version('realgap')}")
        raise typer.Exit


@app.callback()
def realgap(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """Is a gap between groups real, luck of the training seed, or luck of a small sample?

    Exit status: 0 done, 2 bad input or usage, 3 --fail-on tripped.

    Example: realgap demo
    """


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a group's name may not fit the console's encoding
    try:
        try:
            app(arguments, prog_name="realgap")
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
        tell(f"Error: {error.strerror or type(error).__name__}{f': {error.filename}' * bool(error.filename)}.")
        os._exit(2)  # an ordinary exit would try to flush that output again
