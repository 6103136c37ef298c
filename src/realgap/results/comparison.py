"""The comparison: did a change narrow the gaps, and at whose cost?"""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import polars as pl

from realgap.analysis.caveats import caveats
from realgap.analysis.compare.changes import UNSTEADY, Changes
from realgap.analysis.compare.gate import ChangeGate, run_change_gate
from realgap.analysis.compare.matchup import Matchup
from realgap.analysis.compare.measure import measure_paired
from realgap.analysis.compare.worst import PublishedChanges, worst_group
from realgap.analysis.disclosure import MIN_GROUP_SIZE
from realgap.analysis.disclosure.counts import Counts, Group
from realgap.analysis.disclosure.decoys import Edit, make_decoys
from realgap.analysis.disclosure.kinds import kinds_of
from realgap.analysis.disclosure.published import Published, dissenting_groups
from realgap.analysis.disclosure.small_groups import people_of
from realgap.analysis.model import Model
from realgap.analysis.record import how_judged
from realgap.analysis.schemas import conform
from realgap.analysis.settings import Settings
from realgap.analysis.tables import ROLES
from realgap.metrics import METRICS, Metric
from realgap.notes import Note
from realgap.results.base import Reportable
from realgap.wording import count

_NOT_SHOWN = ("one-seed", "rough-shares")


@dataclass(frozen=True, repr=False, eq=False)
class ChangeTables(Reportable):
    """What a comparison and remedies have in common."""

    further = ("worst_group",)

    settings: dict[str, Any]
    notes: tuple[Note, ...]
    overall: pl.DataFrame
    by_group: pl.DataFrame
    changes: pl.DataFrame
    matchups: dict[str, Matchup] = field(repr=False)
    """What was compared, by the candidate's name."""
    measured: dict[str, Changes] = field(repr=False)
    """The same, as it was measured."""

    @cached_property
    def worst_group(self) -> pl.DataFrame:
        """The change in the worst true value among the known groups, whichever of them has it under each model."""
        return self._worst_group(())

    @property
    def metrics(self) -> dict[str, Metric]:
        """What the tables' metrics are, by name."""
        return METRICS | {each.name: each for matchup in self.matchups.values() for each in matchup.metrics}

    @abstractmethod
    def _worst_group(self, left_out: Collection[Group]) -> pl.DataFrame: ...

    @property
    def _on_record(self) -> Collection[Matchup]:
        """Whose decisions the published counts are of."""
        return self.matchups.values()

    def _publish(self, min_group_size: int | None) -> Published:
        first, *others = self._on_record
        models = first.models[:1] if others else first.models  # what several remedies would decide is no record
        kinds = kinds_of(models, first.metrics, quota=any(each.flag_rate for each in first.settings))
        people = people_of(models[0].predictions)
        counts = Counts.of(first.grouping.attributes, kinds, min_group_size or MIN_GROUP_SIZE, people)

        def dissent(decoy: Self) -> set[Group]:
            tables = ((self.changes, decoy.changes), (self.by_group, decoy.by_group))
            return {group for both in tables for group in dissenting_groups(*both, counts.withheld_groups)}

        decoys = make_decoys(counts, self._on_decoy, dissent, models[0].predictions.scores)
        measured = (side for each in self.measured.values() for side in (each.old, each.new))
        return PublishedChanges.of(self, measured, decoys, counts)

    @abstractmethod
    def _on_decoy(self, edit: Edit) -> Self: ...


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(ChangeTables):
    """A comparison's findings. Print it to read them; docs/compare.md lists the tables' columns.

    Attributes
    ----------
    settings : dict
        What was compared and how, with every default filled in.
    notes : tuple of Note
        What was assumed, left out or is worth a second look.
    overall : polars.DataFrame
        A row per metric: the change over all rows.
    by_group : polars.DataFrame
        A row per group and metric: the change in the group's own value.
    changes : polars.DataFrame
        A row per compared group and metric: the change in its gap's size, with the verdict.
    worst_group : polars.DataFrame
        A row per attribute and metric of errors: the change in the worst known group's value.
    gate : ChangeGate or None
        The outcome of `fail_on`.
    """

    kind: ClassVar[str] = "comparison"

    gate: ChangeGate | None

    def _worst_group(self, left_out: Collection[Group]) -> pl.DataFrame:
        return conform(self.kind, "worst_group", worst_group(self.measured["candidate"], left_out))

    def _on_decoy(self, edit: Edit) -> "Comparison":
        return run_comparison(self.matchups["candidate"].on_decoy(edit))


def run_comparison(matchup: Matchup, fail_on: str | None = None) -> Comparison:
    models, settings = matchup.models, matchup.settings
    metrics = [[metric.at(model.rule) for metric in matchup.metrics] for model in models]
    old, new, paired = measure_paired([model.sample for model in models], matchup.grouping, metrics)
    changes = Changes(old, new, paired, matchup.same_seeds, settings[0])
    tables, n_tests = changes.judge()
    old_notes, new_notes = (
        [*model.predictions.notes, *caveats(model, measured, None, own)]
        for model, measured, own in zip(models, (old, new), settings, strict=True)
    )
    rows = models[0].predictions
    return Comparison(
        settings={
            "task": rows.task,
            "n_rows": len(rows.label),
            **dict(zip(ROLES, map(_described, models, settings), strict=True)),
            "same_seeds": matchup.same_seeds,
            **how_judged(models[0], old, settings[0], n_tests),
        },
        notes=(*_about_seeds(models, tables["changes"]), *_merged([old_notes, new_notes])),
        **{name: conform(Comparison.kind, name, each) for name, each in tables.items()},
        matchups={"candidate": matchup},
        measured={"candidate": changes},
        gate=run_change_gate(tables["changes"], old_notes, new_notes, fail_on) if fail_on else None,
    )


def _described(model: Model, settings: Settings) -> dict[str, Any]:
    rows = model.predictions
    return {"n_seeds": len(model.seeds), "score_kind": rows.kind, "training": rows.training or None, **settings.cut}


def _about_seeds(models: Sequence[Model], changes: pl.DataFrame) -> Iterator[Note]:
    if unsteady := len(changes.filter(reason=UNSTEADY)):
        yield Note(
            "unsteady-candidate",
            f"In {count(unsteady, 'gap')} the candidate is no worse on average, but its single models are: its seeds "
            "disagree more. Audit the one that you deploy.",
        )
    if single := [role for role, model in zip(ROLES, models, strict=True) if len(model.seeds) == 1]:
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
