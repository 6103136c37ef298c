"""Libraries' errors as ours, without their text, which often quotes a cell."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from polars.exceptions import PanicException

from realgap.errors import RealgapError


@contextmanager
def reading(path: Path, kind: str, fix: str = "Export it again.") -> Iterator[None]:
    """Turn any failure to read the file into a message for the user."""
    try:
        yield
    except (RealgapError, MemoryError):
        raise
    except PermissionError:
        raise RealgapError(f"There is no permission to read {path}.") from None
    except (Exception, PanicException):
        raise RealgapError(f"{path.name} is damaged, cut short or not {kind}. {fix}") from None
