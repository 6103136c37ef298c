"""An audit's release gate: one pass or fail from the gaps and the required levels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import polars as pl

from realgap.analysis import scope
from realgap.analysis.audit.pairs import AllPairs, Pair
from realgap.analysis.audit.source import Source
from realgap.analysis.chance import NO_SKILL
from realgap.analysis.references import excluded_groups
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.stats.arrays import Bools


@dataclass(frozen=True)
class Gate:
    """The outcome of `fail_on` and `require`, with the count of each verdict among the gaps that it looked at."""

    fail_on: str | None
    passed: bool
    gap: int
    equivalent: int
    inconclusive: int
    undefined: int
    excluded: tuple[str, ...]
    reason: str | None
    """Why `fail_on` tripped, if not for its verdicts."""
    pair: Pair | None
    """The two groups that tripped it, though each is within tolerance of the reference."""
    require: tuple[str, ...]
    tripped: tuple[str, ...]
    """Those of `fail_on` and `require` that failed."""
    scope: str | None
    """What a pass holds for: "model", "seeds" or "recipe". None for a failure, and where a pass shows nothing."""
    seeds_for_recipe: int | None


@dataclass(frozen=True)
class GateOfLabels(Gate):
    """It passes if every label's own does. The counts are over all labels, and `pair` is of the first with a reason."""

    failed_labels: tuple[str, ...]


_FAILING = {"gap": {"gap"}, "not-equivalent": {"gap", "inconclusive", "undefined"}}
"""The verdicts that fail each kind of gate."""
_USELESS = "Equal treatment by a model that is no better than chance shows nothing."
_APART = "Two groups are each within tolerance of their reference, but not shown to be so of each other."
_VERDICTS = ("gap", "equivalent", "inconclusive", "undefined")


def run_gate(source: Source, gaps: pl.DataFrame, requirements: pl.DataFrame, notes: Sequence[Note]) -> Gate | None:
    fail_on, required = source.settings.fail_on, source.settings.require
    if not (fail_on or required):
        return None
    excluded, named = excluded_groups(source.grouping.attributes, source.settings.exclude)
    if fail_on:
        refuse_constant(notes)
    gaps = _gaps_to_check(source, gaps, excluded, named) if fail_on else gaps.clear()
    if required and requirements.is_empty():
        raise RealgapError("--exclude leaves --require no known group to check.")
    verdicts, reason, pair = Counter(gaps["verdict"]), None, None
    claims: list[scope.Scope] = requirements.select(scope.COLUMNS).rows()
    if fail_on == "not-equivalent" and lacks_skill(notes):
        reason = _USELESS
    elif fail_on == "not-equivalent" and verdicts.keys() == {"equivalent"}:
        found = _over_pairs(source, ~excluded)
        if isinstance(found, Pair):
            reason, pair = _APART, found
        else:
            claims += [*gaps.select(scope.COLUMNS).rows(), *found]
    tripped = [fail_on] if fail_on and (reason or _FAILING[fail_on] & verdicts.keys()) else []
    tripped += requirements.remove(verdict="met")["requirement"].unique(maintain_order=True).to_list()
    if not tripped:
        refuse_constant(notes)
        refuse_pooled(notes)
    holds_for, seeds = scope.NO_CLAIM if tripped else scope.weakest(claims)
    return Gate(
        fail_on,
        not tripped,
        **{each: verdicts[each] for each in _VERDICTS},
        excluded=tuple(f"{attribute}={group}" for attribute, group in named),
        reason=reason,
        pair=pair,
        require=tuple(map(str, required)),
        tripped=tuple(tripped),
        scope=holds_for,
        seeds_for_recipe=seeds,
    )


def join_gates(gates: Mapping[str, Gate]) -> GateOfLabels:
    """From each label's."""
    first, failed = next(iter(gates.values())), tuple(label for label, gate in gates.items() if not gate.passed)
    reasons = [(f'For the label "{label}": {gate.reason}', gate.pair) for label, gate in gates.items() if gate.reason]
    reason, pair = reasons[0] if reasons else (None, None)
    claims = [(gate.scope, gate.seeds_for_recipe) for gate in gates.values() if gate.scope]
    holds_for, seeds = scope.NO_CLAIM if failed else scope.weakest(claims)
    return GateOfLabels(
        first.fail_on,
        not failed,
        **{each: sum(getattr(gate, each) for gate in gates.values()) for each in _VERDICTS},
        excluded=first.excluded,
        reason=reason,
        pair=pair,
        require=tuple(dict.fromkeys(each for gate in gates.values() for each in gate.require)),
        tripped=tuple(dict.fromkeys(each for gate in gates.values() for each in gate.tripped)),
        scope="model" if holds_for == "recipe" and ("model", None) in claims else holds_for,
        seeds_for_recipe=seeds,
        failed_labels=failed,
    )


def _gaps_to_check(
    source: Source, gaps: pl.DataFrame, excluded: Bools, named: Sequence[tuple[str, str]]
) -> pl.DataFrame:
    for each in source.grouping.attributes:
        if each.name not in gaps["attribute"]:
            raise RealgapError(f'"{each.name}" has one group only, so a gate on it would check nothing.')
    for attribute, group in named:
        if gaps.filter(attribute=attribute, reference=group).height:
            raise RealgapError(f'--exclude names "{group}", which is the reference for "{attribute}". Name another.')
    gaps = gaps.filter(~excluded[source.measured.gap_rows[0]])
    if gaps.is_empty():
        raise RealgapError("--exclude leaves the gate nothing to check.")
    if source.settings.fail_on == "gap" and (gaps["verdict"] == "undefined").all():
        raise RealgapError(f"The gate would check nothing: every gap is undefined ({gaps['reason'][0]}).")
    return gaps


def _over_pairs(source: Source, included: Bools) -> Pair | list[scope.Scope]:
    pairs, scopes = AllPairs(source, source.grouping.known & included), []
    for attribute, metric in product(range(len(source.grouping.attributes)), range(len(source.measured.metrics))):
        if isinstance(found := pairs.judge(attribute, metric), Pair):
            return found
        scopes += found
    return scopes


def refuse_pooled(notes: Sequence[Note]) -> None:
    for note in notes:
        if note.code == "pooled-runs":  # two models' opposite gaps cancel, so a pass would be true of neither
            raise RealgapError(f"The gate cannot pass on pooled runs, whose gaps may cancel. {note.message}")


def lacks_skill(notes: Sequence[Note]) -> bool:
    return any(note.code in NO_SKILL for note in notes)


def refuse_constant(notes: Sequence[Note], of_whom: str = "") -> None:
    """A model that treats every row alike would pass a gate on its errors, or trip one on the base rates."""
    for note in notes:
        if note.code in ("constant-flags", "constant-scores"):
            raise RealgapError(f"The gate would check nothing{of_whom}. {note.message}")
