"""The files of a run folder, and its manifest."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from realgap.errors import RealgapError
from realgap.files import local

FORMAT = 2
MANIFEST = "realgap-run.json"
ROWS = "rows.npz"
SEEDS = "seeds"
LOCK = "realgap.lock"
_KEYS = {"task", "settings", "fingerprints", "versions", "rows", "attributes", "notes", "pairs"}
_OF_FORMAT_1 = {"outcome": "binary", "classes": []}
"""Format 2 names these. Otherwise its files are those of format 1, which knew no other outcome."""
_OUTCOMES = ("binary", "multiclass", "continuous")

EPOCH_LIMIT = "EpochLimit"
"""Among a seed's warnings: it was still improving when it ran out of epochs."""


class Pair(NamedTuple):
    """The two seeds of one training."""

    shuffle: int
    init: int

    def __str__(self) -> str:
        return f"{self.shuffle}-{self.init}"


def class_scores_key(part: str) -> str:
    return f"{part}_class_scores"


def scores_file(folder: Path, pair: Pair) -> Path:
    return folder / SEEDS / f"{pair}.npz"


def failure_file(folder: Path, pair: Pair) -> Path:
    return folder / SEEDS / f"{pair}.failed.txt"


def runs_in(folder: Path) -> list[Path]:
    """The runs of a folder that holds one for each task. A run, or anything else, stands for itself."""
    inside = [] if os.path.exists(folder / MANIFEST) else sorted(path.parent for path in folder.glob(f"*/{MANIFEST}"))  # noqa: PTH110 - never raises
    return inside or [folder]


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        newer = manifest["format"] > FORMAT
        if manifest["format"] == 1:
            manifest |= _OF_FORMAT_1
        if not newer and not (manifest.keys() >= {*_KEYS, *_OF_FORMAT_1} and manifest["outcome"] in _OUTCOMES):
            raise KeyError
    except (FileNotFoundError, NotADirectoryError):
        if (first := runs_in(folder)[0]) != folder:
            raise RealgapError(f"{folder} holds a run for each task. Name one, such as {first}.") from None
        raise RealgapError(f"{folder} is not a run: it has no {MANIFEST}. `realgap sweep` makes one.") from None
    except OSError as error:
        raise RealgapError(f"Cannot read {folder}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise RealgapError(f"{folder / MANIFEST} is damaged. Restore it, or sweep again into a new folder.") from None
    if newer:
        raise RealgapError(
            f"{folder} is a run of format {manifest['format']}, which needs a newer realgap. "
            f"This one reads formats up to {FORMAT}."
        )
    return manifest


def cluster_column(manifest: dict[str, Any]) -> str | None:
    """The column that gave a run's clusters. An earlier sweep has it among its settings alone."""
    name: str | None = manifest.get("cluster_column") or manifest["settings"].get("columns", {}).get("cluster")
    return name


def run_folders(out: str | os.PathLike[str], names: Sequence[str]) -> list[Path]:
    """`out` itself for one task. For several, or if it holds runs already, a folder in it for each."""
    folder = local(out)
    if len(names) == 1 and runs_in(folder) == [folder]:
        return [folder]
    if (folder / MANIFEST).exists():
        raise RealgapError(f"{folder} is one run, and several tasks need a folder of runs. Choose another --out.")
    safe = [re.sub(r"[^\w-]+", "_", name)[:60] for name in names]
    if len({name.casefold() for name in safe}) < len(safe):
        raise RealgapError("Two labels have names so alike that their runs would share a folder. Rename one.")
    return [folder / name for name in safe]
