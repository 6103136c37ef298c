"""Whether there is a folder in which to keep things for later."""

import os
from contextlib import suppress
from pathlib import Path

from realgap.files import cache_folder


def usable_cache(given: str | os.PathLike[str] | None, kind: str) -> Path | None:
    """The folder that the user chose, whatever its state; or else the usual one, unless it cannot be written to."""
    folder = cache_folder(given, kind)
    if given or os.environ.get("REALGAP_CACHE"):
        return folder
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK | os.X_OK) else None
