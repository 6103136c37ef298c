"""The command line: its entry point, and what it does with errors."""

import gc
import io
import os
import sys

from realgap.errors import RealgapError


def app(arguments: list[str] | None = None, *, standalone_mode: bool = True) -> None:
    """Run a command line, by default the process's own."""
    gc.disable()  # imports make no garbage, and searching all that they do make takes a tenth of a small audit's time
    from realgap.cli.parser import make_parser

    parser = make_parser(next(iter(sys.argv[1:] if arguments is None else arguments), ""))
    if arguments is None:
        gc.freeze()
    gc.enable()
    parser(arguments, prog_name="realgap", standalone_mode=standalone_mode)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a group's name may not fit the console's encoding
    try:
        try:
            app(arguments)
        finally:
            sys.stdout.flush()
    except RealgapError as error:
        _tell(error.on_command_line)
        sys.exit(2)
    except MemoryError:
        _tell("There is not enough memory for this input. Take fewer seeds or rows, or a larger machine.")
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os._exit(1)
    except OSError as error:  # such as a full disk under standard output
        place = f": {error.filename}" if error.filename else ""
        _tell(f"{error.strerror or type(error).__name__}{place}.")
        os._exit(2)  # an ordinary exit would try to flush that output again


def _tell(error: str) -> None:
    from realgap.report.progress import tell

    tell(f"Error: {error}")
