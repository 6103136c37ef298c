"""Writing files whole or not at all, and where caches go."""

import os
from pathlib import Path

from realgap.errors import RealgapError

_STREAMS = Path("/dev"), Path("/dev/fd")
DRAFTS = ".*.realgap-draft"


def local(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. Unlike `Path.expanduser`, it leaves a name such as ~$book.xlsx alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def write_whole(path: str | os.PathLike[str], content: bytes, *, private: bool = False) -> None:
    """Write through a draft beside the file, so that a full disk or Ctrl-C leaves the old file alone."""
    target = local(path)
    try:
        if target.exists() and (not target.is_file() or target.parent in _STREAMS):  # these cannot be replaced
            with target.open("ab") as stream:
                stream.write(content)
            return
        if target.exists() and not os.access(target, os.W_OK):
            raise RealgapError(f"Cannot write {path}: it is read-only.")
        target = target.resolve()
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


def cache_folder(given: str | os.PathLike[str] | None, kind: str) -> Path:
    """Where one kind of thing is kept that need not be fetched or worked out again."""
    from platformdirs import user_cache_dir

    return local(given or os.environ.get("REALGAP_CACHE") or user_cache_dir("realgap")) / kind
