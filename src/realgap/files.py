"""Writing files whole or not at all, never over someone else's, and where caches go."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from realgap.errors import RealgapError

_STREAMS = Path("/dev"), Path("/dev/fd")
DRAFTS = ".*.realgap-draft"
_BYTES_SEARCHED = 2**16

Recogniser = Callable[[Path], bool]
"""Whether a file is an earlier copy of some output."""


def local(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. Unlike `Path.expanduser`, it leaves a name such as ~$book.xlsx alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def marked_by(pattern: bytes) -> Recogniser:
    """Recognises the files that have this pattern near their start."""

    def is_marked(path: Path) -> bool:
        with path.open("rb") as file:
            return re.search(pattern, file.read(_BYTES_SEARCHED)) is not None

    return is_marked


def check_replaceable(path: str | os.PathLike[str], is_ours: Recogniser) -> None:
    """Refuse a path that holds anything but an earlier copy of the same output."""
    try:
        target = local(path).resolve()
        if _is_stream(local(path)) or not target.is_file() or not target.stat().st_size or is_ours(target):
            return
    except OSError as error:
        raise RealgapError(f"Cannot write {path}: {error.strerror}.") from None
    raise RealgapError(
        f"{path} would be overwritten, and is not an earlier copy of this output. Choose another name or folder."
    )


def write_output(path: str | os.PathLike[str], content: bytes, is_ours: Recogniser, *, private: bool = False) -> None:
    """Write to a place that the user chose, which may hold a file of their own."""
    check_replaceable(path, is_ours)
    write_whole(path, content, private=private)


def write_whole(path: str | os.PathLike[str], content: bytes, *, private: bool = False) -> None:
    """Write through a draft beside the file, so that a full disk or Ctrl-C leaves the old file alone."""
    target = local(path)
    try:
        if _is_stream(target):
            with target.open("ab") as stream:
                stream.write(content)
            return
        target = target.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise RealgapError(f"Cannot write {path}: it is read-only.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(DRAFTS.replace("*", f"{target.name}.{os.getpid()}"))
        try:
            with draft.open("wb") as file:
                if private or target.exists():
                    draft.chmod(0o600 if private else target.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RealgapError(f"Cannot write {path}: {error.strerror}.") from None


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which can be written to but not replaced."""
    return path.exists() and (not path.is_file() or path.parent in _STREAMS)


def usable_cache(given: str | os.PathLike[str] | None, kind: str) -> Path | None:
    """Where one kind of thing is kept that need not be fetched or worked out again.

    It is the folder that the user chose, whatever its state; or else the usual one, unless that cannot be written to.
    """
    from platformdirs import user_cache_dir

    if chosen := given or os.environ.get("REALGAP_CACHE"):
        return local(chosen) / kind
    folder = local(user_cache_dir("realgap")) / kind
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK | os.X_OK) else None
