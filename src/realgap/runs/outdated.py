"""Runs whose rows or features were read by earlier rules, and what is wrong with them."""

import re
from collections.abc import Iterator
from typing import Any

from realgap.notes import Note

RULES = 2
"""The present rules for reading rows and features. A manifest that names none followed the first."""

_MISSED_DEATHS = Note(
    "missed-deaths",
    "This run's labels miss deaths: an earlier realgap counted a MIMIC-IV patient who died after the recorded time "
    "of discharge as a survivor. Do not use its results. It must be run again: delete its folder, or choose "
    "another --out.",
)
_SAVED_INDEX = re.compile(r"__index_level_\d+__")


def is_outdated(manifest: dict[str, Any]) -> bool:
    return bool(manifest.get("rules", 1) < RULES)


def faults(manifest: dict[str, Any]) -> Iterator[Note]:
    """What is known to be wrong with a run. Only training it again mends that."""
    if not is_outdated(manifest):
        return
    settings = manifest["settings"]
    if settings.get("release") == "MIMIC-IV" and manifest["task"] == "ihm":
        yield _MISSED_DEATHS
    if index := next(filter(_SAVED_INDEX.fullmatch, settings.get("features", ())), None):
        yield Note(
            "learnt-from-index",
            f'This run\'s model learnt from "{index}", the saved number of each row, which can give the outcome '
            "away. It must be run again: delete its folder, or choose another --out.",
        )
