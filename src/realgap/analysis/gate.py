"""Release gates: one pass or fail from a table of gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from realgap.analysis.references import require_group
from realgap.data.groups import find_attribute, parts_of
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
    passed = counts["gap"] == 0 if fail_on == "gap" else counts["equivalent"] == len(verdicts)
    return Gate(fail_on, passed, **counts, excluded=tuple(excluded))


def refuse_constant(notes: Sequence[Note], of_whom: str = "") -> None:
    """A model that treats every row alike has no gaps, so it would pass any gate."""
    for note in notes:
        if note.code in ("constant-flags", "constant-scores"):
            raise RealgapError(f"The gate would check nothing{of_whom}. {note.message}")
