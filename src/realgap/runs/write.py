"""Writing a run folder, so that being killed at any moment loses no finished seed."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from realgap.data.fingerprint import fingerprint
from realgap.data.parts import PARTS, TEST, TRAIN, VALIDATION
from realgap.data.predictions import Attribute, Rows
from realgap.errors import RealgapError
from realgap.files import DRAFTS, local, write_whole
from realgap.runs import layout
from realgap.runs.layout import Pair
from realgap.runs.outdated import RULES
from realgap.runs.resume import check_same


@dataclass(frozen=True, eq=False)
class Description:
    """What makes a run this run. Only an equal one may resume it."""

    rows: Rows
    part: NDArray[np.int8]
    """Each row's part of the split."""
    settings: Mapping[str, Any]
    """Plain data, including whether the seeds are `crossed`."""
    features: str
    """A fingerprint of whatever the model is given."""
    recipe: str
    """A fingerprint of how it is trained."""


class Writer(NamedTuple):
    """An open run."""

    folder: Path
    description: Description
    pending: list[Pair]
    n_finished: int

    def save(
        self,
        pair: Pair,
        scores: Sequence[ArrayLike],
        *,
        class_scores: Sequence[ArrayLike],
        threshold: float | None,
        warnings: Sequence[str],
        remarks: object,
    ) -> None:
        """`scores`, and any `class_scores`, are those of the validation rows and of the test rows."""
        parts = PARTS[VALIDATION], PARTS[TEST]
        arrays = dict(zip(parts, scores, strict=True))
        arrays |= zip(map(layout.class_scores_key, parts), class_scores, strict=False)
        if threshold is not None:
            arrays["threshold"] = threshold
        arrays |= {"warnings": np.array(warnings, str), "remarks": json.dumps(remarks).encode()}
        _write_arrays(layout.scores_file(self.folder, pair), arrays)
        layout.failure_file(self.folder, pair).unlink(missing_ok=True)

    def fail(self, pair: Pair, cause: str) -> None:
        write_whole(layout.failure_file(self.folder, pair), cause.encode(), private=True)


@contextmanager
def open_run(
    out: str | PathLike[str], description: Description, pairs: Sequence[Pair], versions: Mapping[str, str]
) -> Iterator[Writer]:
    """Start, resume or extend a run, as its only writer."""
    from filelock import FileLock, Timeout

    folder = local(out)
    try:
        _claim(folder)
        locked = FileLock(folder / layout.LOCK, timeout=0, mode=0o600).acquire()
    except Timeout:
        raise RealgapError(f"Another sweep is writing to {folder}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise RealgapError(f"Cannot write to {folder}: {error.strerror}.") from None
    with locked:
        planned = _prepare(folder, description, _manifest(description, pairs, versions))
        pending = [pair for pair in pairs if not layout.scores_file(folder, pair).exists()]
        yield Writer(folder, description, pending, sum(layout.scores_file(folder, pair).exists() for pair in planned))


def _claim(folder: Path) -> None:
    """Refuse a folder that holds anything but a run, and make a new one private."""
    if (folder / layout.MANIFEST).exists():
        layout.read_manifest(folder)
        return
    if folder.exists() and not (folder.is_dir() and all(map(_is_scaffolding, folder.iterdir()))):
        raise RealgapError(f"{folder} exists and is not a run. Choose a new or empty folder for --out.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # it is another user's, and each file in it is private anyway
        folder.chmod(0o700)


def _is_scaffolding(path: Path) -> bool:
    return (path.name == layout.LOCK and not path.is_symlink()) or path.match(DRAFTS)


def _prepare(folder: Path, description: Description, manifest: dict[str, Any]) -> list[Pair]:
    """Check the folder against this sweep and bring its manifest up to date. Gives all its pairs."""
    seeds = folder / layout.SEEDS
    if (folder / layout.MANIFEST).exists():
        _take_over(folder, layout.read_manifest(folder), manifest)
    for stale in (*folder.glob(DRAFTS), *seeds.glob(DRAFTS)):
        stale.unlink()
    write_whole(folder / layout.MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1).encode(), private=True)
    seeds.mkdir(mode=0o700, exist_ok=True)
    _write_rows(folder, description)
    return [Pair(*pair) for pair in manifest["pairs"]]


def _take_over(folder: Path, stored: dict[str, Any], manifest: dict[str, Any]) -> None:
    """Carry a stored run's plan and versions into the new manifest, and its format, so that its release can open it."""
    if not any((folder / layout.SEEDS).glob("*.npz")):  # with no finished seed it has nothing to lose
        for pair in stored["pairs"]:
            layout.failure_file(folder, Pair(*pair)).unlink(missing_ok=True)
        return
    check_same(folder, stored, manifest)
    finished = all(layout.scores_file(folder, Pair(*pair)).exists() for pair in manifest["pairs"])
    new_versions = [] if finished or manifest["versions"][0] in stored["versions"] else manifest["versions"]
    manifest["versions"] = stored["versions"] + new_versions
    manifest["format"] = stored["format"]
    manifest["pairs"] = max(stored["pairs"], manifest["pairs"], key=len)


def _write_rows(folder: Path, description: Description) -> None:
    rows, part = description.rows, description.part
    groups = np.array([attribute.codes for attribute in rows.attributes])
    arrays = {"part": part, "label": rows.label, "groups": groups, "cluster": rows.cluster, "weight": rows.weight}
    held_out = {name: values[..., part != TRAIN] for name, values in arrays.items() if values is not None}
    if "cluster" in held_out:
        held_out["cluster"] = np.unique(held_out["cluster"], return_inverse=True)[1]
    _write_arrays(folder / layout.ROWS, held_out)


def _manifest(description: Description, pairs: Sequence[Pair], versions: Mapping[str, str]) -> dict[str, Any]:
    rows, part = description.rows, description.part
    groups = [(attribute.name, attribute.groups, attribute.codes) for attribute in rows.attributes]
    data = fingerprint([description.features, rows.label, groups, rows.cluster, rows.weight, part])
    manifest = {
        "format": layout.FORMAT,
        "rules": RULES,
        "task": rows.task,
        "outcome": rows.outcome,
        "classes": rows.classes,
        "cluster_column": rows.cluster_column,
        "settings": description.settings,
        "fingerprints": {"data": data, "recipe": description.recipe, "test_rows": fingerprint(part == TEST)},
        "versions": [versions],
        "rows": dict(zip(PARTS, np.bincount(part, minlength=3).tolist(), strict=True)),
        "attributes": [_about(attribute, part == TRAIN, rows) for attribute in rows.attributes],
        "notes": [asdict(note) for note in rows.notes],
        "pairs": pairs,
    }
    return dict(json.loads(json.dumps(manifest)))  # as it will read back


def _about(attribute: Attribute, train: NDArray[np.bool_], rows: Rows) -> dict[str, Any]:
    about = {"name": attribute.name, "groups": attribute.groups, "known": attribute.known, "parts": attribute.parts}
    sets = {"training_rows": train} | ({"training_positives": train & rows.label} if rows.has_positives else {})
    for key, counted in sets.items():
        about[key] = np.bincount(attribute.codes[counted], minlength=len(attribute.groups)).tolist()
    return about


def _write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    write_whole(path, content.getvalue(), private=True)
