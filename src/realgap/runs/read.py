"""From a run folder to `Predictions`."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.groups import are_known
from realgap.data.columns.spelling import key
from realgap.data.parts import PARTS, TEST, VALIDATION
from realgap.data.predictions import Attribute, Origin, Predictions, Rows
from realgap.errors import RealgapError
from realgap.files import local
from realgap.notes import Note
from realgap.runs import layout
from realgap.runs.layout import Pair
from realgap.runs.outdated import faults
from realgap.wording import count, listing

UNCHANGED = 1e-3
"""Seeds whose scores differ by less than this share of their spread differ by rounding alone."""


def load_run(path: str | PathLike[str]) -> Predictions:
    """The finished seeds' scores on the test rows, with those on the validation rows attached."""
    folder = local(path)
    manifest = layout.read_manifest(folder)
    try:
        return _load(folder, manifest)
    except (KeyError, TypeError, IndexError):
        raise RealgapError(f"{folder} is damaged: its files do not agree. Sweep again into a new folder.") from None


def load_remarks(folder: Path, pair: Pair) -> dict[str, Any]:
    """What one seed's training had to say, such as the table of a search."""
    return dict(json.loads(_arrays(layout.scores_file(folder, pair)).get("remarks", np.bytes_(b"{}")).item()))


def _load(folder: Path, manifest: dict[str, Any]) -> Predictions:
    planned = [Pair(*pair) for pair in manifest["pairs"]]
    finished = [pair for pair in planned if layout.scores_file(folder, pair).exists()]
    if not finished:
        raise RealgapError(f"No seed of {folder} has finished. Run the command that made it again.")
    rows, part = _rows(folder, manifest)

    saved = [_arrays(layout.scores_file(folder, pair)) for pair in finished]
    thresholds = np.array([seed["threshold"] for seed in saved], np.float64) if rows.has_positives else None
    warned = Counter(name for seed in saved for name in seed["warnings"].tolist())

    def on(which: int) -> Predictions:
        chosen = np.flatnonzero(part == which)
        by_class, class_scores = layout.class_scores_key(PARTS[which]), None
        if all(by_class in seed for seed in saved):
            class_scores = _stacked(saved, by_class, (len(rows.classes), len(chosen)))
        return Predictions(
            **vars(rows.take(chosen)),
            scores=_stacked(saved, PARTS[which], chosen.shape),
            class_scores=class_scores,
            kind="decision" if rows.classes and class_scores is None else "score",
            seeds=tuple(map(str, finished)),
            thresholds=thresholds,
            pairs=np.array(finished),
            training=_in_words(manifest),
            crossed=manifest["settings"]["crossed"],
        )

    test = on(TEST)
    outputs = test.scores if test.class_scores is None else test.class_scores
    notes = (*rows.notes, *_missing_seeds(folder, planned, finished), *_about_training(manifest, outputs, warned))
    origin = Origin(sum(manifest["rows"].values()), manifest["fingerprints"]["test_rows"])
    return replace(test, notes=notes, origin=origin, validation=on(VALIDATION) if (part == VALIDATION).any() else None)


def _stacked(saved: list[dict[str, NDArray[Any]]], name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    """One array of every seed, which is taken out of `saved` so that it is not held twice."""
    arrays = [seed.pop(name) for seed in saved]
    if any(each.shape != shape for each in arrays):
        raise IndexError
    return np.stack(arrays)


def _in_words(manifest: dict[str, Any]) -> str:
    settings, rows = manifest["settings"], manifest["rows"]
    shares = ", ".join(f"{n / sum(rows.values()):.0%} {part}" for part, n in rows.items() if n)
    threshold = "each seed's best F1 on the validation rows" if settings["threshold"] is None else settings["threshold"]
    words = f"The model ({settings['model']}) was trained on one fixed split: {shares}."
    if manifest["outcome"] == "binary":
        words += f" The threshold was {threshold}."
    if settings.get("resample_train"):
        words += " Each seed drew its training rows afresh, with replacement, so the verdicts cover that sample too."
    return words


def _rows(folder: Path, manifest: dict[str, Any]) -> tuple[Rows, NDArray[Any]]:
    arrays = _arrays(folder / layout.ROWS)
    rows = Rows(
        label=arrays["label"],
        outcome=manifest["outcome"],
        classes=tuple(manifest["classes"]),
        attributes=tuple(starmap(_attribute, zip(manifest["attributes"], arrays["groups"], strict=True))),
        cluster=arrays.get("cluster"),
        cluster_column=layout.cluster_column(manifest),
        weight=arrays.get("weight"),
        task=manifest["task"],
        notes=(*faults(manifest), *(_for_a_run(note["code"], note["message"]) for note in manifest["notes"])),
    )
    return rows, arrays["part"]


def _attribute(stored: dict[str, Any], codes: NDArray[np.int32]) -> Attribute:
    """An earlier run calls a group known even if its name is a word for unknown."""
    known = np.logical_and(stored["known"], are_known([key(group) for group in stored["groups"]]))
    return Attribute(stored["name"], tuple(stored["groups"]), codes, tuple(known.tolist()), tuple(stored["parts"]))


def _for_a_run(code: str, message: str) -> Note:
    """A stored note on the input. A run's clusters were fixed when it was trained, and they shaped its split."""
    if code == "repeated-ids":
        message += " The model may also have been tested on people that it was trained on, which flatters it."
    message = message.replace("--outcome says otherwise", "To read it otherwise, train again with --outcome")
    return Note(code, message.replace("pass --cluster", "train again with --cluster"))


def _arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file:
            return dict(np.load(file, allow_pickle=False))
    except (OSError, ValueError, EOFError, BadZipFile):
        raise RealgapError(f"{path} cannot be read. Delete it, and run the command that made the run again.") from None


def _missing_seeds(folder: Path, planned: list[Pair], finished: list[Pair]) -> Iterator[Note]:
    done = set(finished)
    absent = {pair: layout.failure_file(folder, pair) for pair in planned if pair not in done}
    failures = {str(pair): file.read_text("utf-8") for pair, file in absent.items() if file.exists()}
    if failures:
        yield Note(
            "seeds-crashed",
            f"{len(failures):,} of {count(len(planned), 'seed')} gave no scores ({listing(list(failures), 5)}), the "
            f"first with {next(iter(failures.values()))}. The results speak only for trainings that finish. "
            "Run the same command to try them again.",
        )
    if waiting := len(absent) - len(failures):
        yield Note(
            "unfinished-run",
            f"{waiting:,} of {count(len(planned), 'seed')} have not been trained yet. Run the same command to resume.",
        )


def _about_training(manifest: dict[str, Any], scores: NDArray[Any], warned: Counter[str]) -> Iterator[Note]:
    glance = scores[..., :: max(1, scores.shape[-1] // 500)]
    if len(scores) > 1 and glance.std(axis=0, dtype=float).mean() <= UNCHANGED * glance.std(dtype=float):
        yield Note(
            "seeds-changed-nothing",
            "The seeds changed nothing: every one gave the same scores, up to rounding. To see how much the "
            "gaps owe to the training sample, sweep with --resample-train.",
        )
    if times := warned.pop(layout.EPOCH_LIMIT, 0):
        seeds = f"{times:,} of {count(len(scores), 'seed')}"
        yield Note("epoch-limit", f"{seeds} were still improving at the last epoch. More --epochs may help.")
    for name, times in warned.items():
        yield Note("training-warnings", f"Training raised a {name} in {times:,} of {count(len(scores), 'seed')}.")
    if len(manifest["versions"]) > 1:
        yield Note("mixed-versions", "The run was resumed under other library versions, so its seeds may differ.")
