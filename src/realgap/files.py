"""Writing files whole or not at all."""

import os
from pathlib import Path

from realgap.errors import RealgapError


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write through a draft beside the file, so that a full disk or Ctrl-C leaves the old file alone."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not target.is_file():  # a pipe or /dev/stdout cannot be replaced
            target.write_bytes(content)
            return
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
        try:
            with draft.open("wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RealgapError(f"Cannot write {path}: {error.strerror}.") from None
