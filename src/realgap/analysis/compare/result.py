"""The comparison: did a change narrow the gaps, and at whose cost?"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import polars as pl

from realgap.analysis.caveats import caveats
from realgap.analysis.compare.changes import UNSTEADY, Both, change_tables
from realgap.analysis.compare.matchup import Matchup
from realgap.analysis.disclosure import MIN_GROUP_SIZE
from realgap.analysis.disclosure.counts import Counts, Group, flagged_share
from realgap.analysis.disclosure.decoys import Edit, Replay, make_decoys
from realgap.analysis.disclosure.published import AmongDecoys, Published, dissenting_groups
from realgap.analysis.gate import lacks_skill, refuse_constant, refuse_pooled
from realgap.analysis.measure import measure_both
from realgap.analysis.record import how_judged
from realgap.analysis.result import Reportable
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import count

ROLES = ("baseline", "candidate")
_NOT_SHOWN = ("one-seed", "rough-shares")


@dataclass(frozen=True)
class ChangeGate:
    """The outcome of `fail_on`, with the count of each verdict."""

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


@dataclass(frozen=True, repr=False, eq=False)
class ChangeTables(Reportable):
    settings: dict[str, Any]
    notes: tuple[Note, ...]
    overall: pl.DataFrame
    """A row per metric: the change over all rows."""
    by_group: pl.DataFrame
    """A row per group and metric: the change in the group's own value."""
    changes: pl.DataFrame
    """A row per compared group and metric: the change in its gap's size, with the verdict."""

    matchups: dict[str, Matchup] = field(repr=False)
    """What was compared, by the candidate's name."""

    def _publish(self, min_group_size: int | None) -> Published:
        first, *others = self.matchups.values()
        samples = first.samples[:1] if others else first.samples  # what several remedies would decide is no record
        flags = [flagged_share(sample) for sample in samples if sample.flagged]
        quota = any(each.flag_rate for each in first.settings)
        counts = Counts.of(first.attributes, samples[0].label, flags, min_group_size or MIN_GROUP_SIZE, quota=quota)

        def dissent(decoy: Self) -> set[Group]:
            tables = ((self.changes, decoy.changes), (self.by_group, decoy.by_group))
            return {group for both in tables for group in dissenting_groups(*both, counts.withheld_groups)}

        decoys = make_decoys(counts, Replay(self._on_decoy, dissent), samples[0].scores)
        return AmongDecoys(self, counts.min_size, counts.withheld_groups, decoys, counts)

    @abstractmethod
    def _on_decoy(self, edit: Edit) -> Self: ...


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(ChangeTables):
    """A comparison's findings. Print it to read them; docs/compare.md lists the tables' columns."""

    kind: ClassVar[str] = "comparison"

    gate: ChangeGate | None

    def _on_decoy(self, edit: Edit) -> "Comparison":
        return run_comparison(self.matchups["candidate"].on_decoy(edit))


def run_comparison(matchup: Matchup, fail_on: str | None = None) -> Comparison:
    models, samples, settings, same_seeds = matchup.models, matchup.samples, matchup.settings, matchup.same_seeds
    rows, shared = models[0], settings[0]
    old, new, moves = measure_both(samples, matchup.attributes, matchup.references, matchup.metrics)
    overall, by_group, changes, n_tests = change_tables(Both(old, new, moves, same_seeds), shared)

    seeds = [len(sample.seed_index) for sample in samples]
    each_side = zip(models, samples, (old, new), settings, strict=True)
    notes = [[*model.notes, *caveats(model, sample, measured, None, own)] for model, sample, measured, own in each_side]
    return Comparison(
        settings={
            "task": rows.task,
            "n_rows": len(rows.label),
            **{
                role: {"n_seeds": n, "score_kind": model.kind, "training": model.training or None, **own.cut}
                for role, n, model, own in zip(ROLES, seeds, models, settings, strict=True)
            },
            "same_seeds": same_seeds,
            **how_judged(rows, old, shared, n_tests),
        },
        notes=(*_about_seeds(seeds, changes), *_merged(notes)),
        overall=overall,
        by_group=by_group,
        changes=changes,
        matchups={"candidate": matchup},
        gate=_gate(changes, notes, fail_on) if fail_on else None,
    )


def _about_seeds(seeds: Sequence[int], changes: pl.DataFrame) -> Iterator[Note]:
    if unsteady := len(changes.filter(reason=UNSTEADY)):
        yield Note(
            "unsteady-candidate",
            f"In {count(unsteady, 'gap')} the candidate is no worse on average, but its single models are: its seeds "
            "disagree more. Audit the one that you deploy.",
        )
    if single := [role for role, n in zip(ROLES, seeds, strict=True) if n == 1]:
        yield Note(
            "two-models",
            f"The {' and the '.join(single)} {'has' if len(single) == 1 else 'have'} one seed. A verdict says only "
            "that these models differ, and nothing is shown about the recipes: another seed may undo it.",
        )


def _merged(notes: Sequence[Sequence[Note]]) -> Iterator[Note]:
    """What holds of both sides once, and the rest with its side's name."""
    yield from (note for note in notes[0] if note in notes[1] and note.code not in _NOT_SHOWN)
    for role, own, other in zip(ROLES, notes, notes[::-1], strict=True):
        for note in own:
            if note not in other and note.code not in _NOT_SHOWN:
                yield replace(note, message=f"{role.capitalize()}: {note.message}")


def _gate(changes: pl.DataFrame, notes: Sequence[Sequence[Note]], fail_on: str) -> ChangeGate:
    refuse_constant(notes[1], " of the candidate")
    verdicts = changes["verdict"].to_list()
    if set(verdicts) <= {"undefined"}:
        raise RealgapError("The gate would check nothing: no gap is defined under both the baseline and the candidate.")
    counts = {each: verdicts.count(each) for each in ("narrowed", "widened", "unchanged", "inconclusive", "undefined")}
    broken = lacks_skill(notes[1]) and not lacks_skill(notes[0])
    reason = "Unlike the baseline, the candidate is no better than chance, which closes any gap." if broken else None
    if passed := "widened" not in verdicts and not broken:
        refuse_pooled(notes[1])
    return ChangeGate(fail_on, passed, **counts, flipped=int(changes["flipped"].sum()), reason=reason)
