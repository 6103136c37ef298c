"""A comparison's release gate: one pass or fail from its table of changes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from realgap.analysis.gate import _lacks_skill, _passes, _refuse_constant
from realgap.errors import RealgapError
from realgap.notes import Note


@dataclass(frozen=True)
class ChangeGate:
    """The outcome of a comparison's `fail_on`, with the count of each verdict."""

    fail_on: str
    passed: bool
    narrowed: int
    widened: int
    unchanged: int
    inconclusive: int
    undefined: int
    flipped: int
    reason: str | None
    """Why it failed, if not for its verdicts."""
    scope: str | None
    """What all the narrowed and unchanged gaps hold for: "model", "seeds" or "recipe". None if there are none."""
    seeds_for_recipe: int | None
    """How many seeds, with no failure among them, would make that "recipe". None if one has failed already."""


def run_change_gate(
    changes: pl.DataFrame, old_notes: Sequence[Note], notes: Sequence[Note], fail_on: str
) -> ChangeGate:
    _refuse_constant(notes, " of the candidate")
    verdicts = Counter(changes["verdict"])
    if verdicts.keys() <= {"undefined"}:
        raise RealgapError("The gate would check nothing: no gap is defined under both the baseline and the candidate.")
    broken = _lacks_skill(notes) and not _lacks_skill(old_notes)
    reason = "Unlike the baseline, the candidate is no better than chance, which closes any gap." if broken else None
    counts = {each: verdicts[each] for each in ("narrowed", "widened", "unchanged", "inconclusive", "undefined")}
    counts["flipped"] = int(changes["flipped"].sum())
    needed = changes.filter(scope="seeds")["seeds_for_recipe"].to_list()
    return ChangeGate(
        fail_on,
        _passes(fail_on, verdicts, notes, reason),
        **counts,
        reason=reason,
        scope=next((each for each in ("model", "seeds", "recipe") if each in changes["scope"]), None),
        seeds_for_recipe=None if None in needed else max(needed, default=None),
    )
