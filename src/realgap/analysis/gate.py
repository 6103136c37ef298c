"""Release gates: one pass or fail from a table of gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from realgap.analysis.chance import NO_SKILL
from realgap.analysis.references import require_group
from realgap.data.columns.groups import find_attribute, parts_of
from realgap.data.predictions import Attribute
from realgap.errors import RealgapError
from realgap.notes import Note


@dataclass(frozen=True)
class Gate:
    """The outcome of `fail_on`, with the count of each verdict among the gaps that it looked at."""

    fail_on: str
    passed: bool
    gap: int
    equivalent: int
    inconclusive: int
    undefined: int
    excluded: tuple[str, ...]
    reason: str | None
    """Why it failed, if not for its verdicts."""


def run_gate(
    gaps: pl.DataFrame,
    attributes: Sequence[Attribute],
    notes: Sequence[Note],
    fail_on: str,
    exclude: Sequence[tuple[str, str]],
) -> Gate:
    refuse_constant(notes)
    compared = set(gaps["attribute"])
    for attribute in attributes:
        if attribute.name not in compared:
            raise RealgapError(f'"{attribute.name}" has one group only, so a gate on it would check nothing.')
    excluded = []
    for column, value in exclude:
        attribute = find_attribute(attributes, column)
        group = attribute.groups[require_group(attribute, value, "--exclude")]
        if gaps.filter(attribute=attribute.name, reference=group).height:
            raise RealgapError(f'--exclude: "{group}" is the reference for "{attribute.name}". Name another.')
        gaps = gaps.remove(attribute=attribute.name, group=group)
        for crossed in attributes:
            if attribute.name in crossed.parts:
                place = crossed.parts.index(attribute.name)
                inside = [name for name in crossed.groups if parts_of(name)[place : place + 1] == parts_of(group)]
                gaps = gaps.remove(pl.col("group").is_in(inside), attribute=crossed.name)
        excluded.append(f"{attribute.name}={group}")
    if gaps.is_empty():
        raise RealgapError("--exclude leaves the gate nothing to check.")
    verdicts = gaps["verdict"].to_list()
    counts = {verdict: verdicts.count(verdict) for verdict in ("gap", "equivalent", "inconclusive", "undefined")}
    if fail_on == "gap" and counts["undefined"] == len(verdicts):
        raise RealgapError(f"The gate would check nothing: every gap is undefined ({gaps['reason'][0]}).")
    useless = fail_on == "not-equivalent" and lacks_skill(notes)
    reason = "Equal treatment by a model that is no better than chance shows nothing." if useless else None
    passed = counts["gap"] == 0 if fail_on == "gap" else counts["equivalent"] == len(verdicts) and not useless
    if passed:
        refuse_pooled(notes)
    return Gate(fail_on, passed, **counts, excluded=tuple(excluded), reason=reason)


def refuse_pooled(notes: Sequence[Note]) -> None:
    """Two models' opposite gaps cancel, so a pass would be true of neither."""
    for note in notes:
        if note.code == "pooled-runs":
            raise RealgapError(f"The gate cannot pass on pooled runs, whose gaps may cancel. {note.message}")


def lacks_skill(notes: Sequence[Note]) -> bool:
    return any(note.code in NO_SKILL for note in notes)


def refuse_constant(notes: Sequence[Note], of_whom: str = "") -> None:
    """A model that treats every row alike would pass a gate on its errors, or trip one on the base rates."""
    for note in notes:
        if note.code in ("constant-flags", "constant-scores"):
            raise RealgapError(f"The gate would check nothing{of_whom}. {note.message}")
