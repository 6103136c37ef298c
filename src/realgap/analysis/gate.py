"""Release gates: one pass or fail from a table of gaps, or of changes in them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from realgap.analysis.chance import NO_SKILL
from realgap.analysis.references import require_group
from realgap.analysis.settings import Settings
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


_FAILING = {"gap": {"gap"}, "not-equivalent": {"gap", "inconclusive", "undefined"}, "widened": {"widened"}}
"""The verdicts that fail each kind of gate."""


def run_gate(
    gaps: pl.DataFrame, attributes: Sequence[Attribute], notes: Sequence[Note], settings: Settings
) -> Gate | None:
    if (fail_on := settings.fail_on) is None:
        return None
    _refuse_constant(notes)
    for attribute in attributes:
        if attribute.name not in gaps["attribute"]:
            raise RealgapError(f'"{attribute.name}" has one group only, so a gate on it would check nothing.')
    excluded = []
    for column, value in settings.exclude:
        attribute = find_attribute(attributes, column)
        group = attribute.groups[require_group(attribute, value, "--exclude")]
        gaps = _without(gaps, attributes, attribute.name, group)
        excluded.append(f"{attribute.name}={group}")
    if gaps.is_empty():
        raise RealgapError("--exclude leaves the gate nothing to check.")
    verdicts = Counter(gaps["verdict"])
    if fail_on == "gap" and verdicts.keys() == {"undefined"}:
        raise RealgapError(f"The gate would check nothing: every gap is undefined ({gaps['reason'][0]}).")
    useless = fail_on == "not-equivalent" and _lacks_skill(notes)
    reason = "Equal treatment by a model that is no better than chance shows nothing." if useless else None
    counts = {each: verdicts[each] for each in ("gap", "equivalent", "inconclusive", "undefined")}
    return Gate(fail_on, _passes(fail_on, verdicts, notes, reason), **counts, excluded=tuple(excluded), reason=reason)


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
    return ChangeGate(fail_on, _passes(fail_on, verdicts, notes, reason), **counts, reason=reason)


def _passes(fail_on: str, verdicts: Counter[str], notes: Sequence[Note], reason_to_fail: str | None) -> bool:
    if reason_to_fail or _FAILING[fail_on] & verdicts.keys():
        return False
    for note in notes:
        if note.code == "pooled-runs":  # two models' opposite gaps cancel, so a pass would be true of neither
            raise RealgapError(f"The gate cannot pass on pooled runs, whose gaps may cancel. {note.message}")
    return True


def _without(gaps: pl.DataFrame, attributes: Sequence[Attribute], attribute: str, group: str) -> pl.DataFrame:
    """Less a group, and the intersections that it is part of."""
    if gaps.filter(attribute=attribute, reference=group).height:
        raise RealgapError(f'--exclude names "{group}", which is the reference for "{attribute}". Name another.')
    for crossed in attributes:
        if attribute in crossed.parts:
            place = crossed.parts.index(attribute)
            inside = [name for name in crossed.groups if parts_of(name)[place : place + 1] == parts_of(group)]
            gaps = gaps.remove(pl.col("group").is_in(inside), attribute=crossed.name)
    return gaps.remove(attribute=attribute, group=group)


def _lacks_skill(notes: Sequence[Note]) -> bool:
    return any(note.code in NO_SKILL for note in notes)


def _refuse_constant(notes: Sequence[Note], of_whom: str = "") -> None:
    """A model that treats every row alike would pass a gate on its errors, or trip one on the base rates."""
    for note in notes:
        if note.code in ("constant-flags", "constant-scores"):
            raise RealgapError(f"The gate would check nothing{of_whom}. {note.message}")
