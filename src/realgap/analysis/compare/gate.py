"""A comparison's release gate: one pass or fail from its table of changes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from realgap.analysis import scope
from realgap.analysis.gate import lacks_skill, refuse_constant, refuse_pooled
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
    """What a pass's narrowed and unchanged gaps all hold for: "model", "seeds" or "recipe". None without any."""
    seeds_for_recipe: int | None
    """How many seeds, with no failure among them, would make that "recipe". None if one has failed already."""


def run_change_gate(
    changes: pl.DataFrame, old_notes: Sequence[Note], notes: Sequence[Note], fail_on: str
) -> ChangeGate:
    refuse_constant(notes, " of the candidate")
    verdicts = Counter(changes["verdict"])
    if verdicts.keys() <= {"undefined"}:
        raise RealgapError("The gate would check nothing: no gap is defined under both the baseline and the candidate.")
    broken = lacks_skill(notes) and not lacks_skill(old_notes)
    reason = "Unlike the baseline, the candidate is no better than chance, which closes any gap." if broken else None
    counts = {each: verdicts[each] for each in ("narrowed", "widened", "unchanged", "inconclusive", "undefined")}
    counts["flipped"] = int(changes["flipped"].sum())
    if passed := not (reason or verdicts[fail_on]):
        refuse_pooled(notes)
    holds_for, seeds = (
        scope.weakest(changes.select(scope.COLUMNS).drop_nulls("scope").rows()) if passed else scope.NO_CLAIM
    )
    return ChangeGate(fail_on, passed, **counts, reason=reason, scope=holds_for, seeds_for_recipe=seeds)
