"""Decoys: test sets that give the same verdicts as the real one, and between them differ in every withheld count."""

import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from realgap.analysis.disclosure.counts import Counts, Group
from realgap.analysis.disclosure.moves import Round, Search
from realgap.analysis.model import Model
from realgap.stats.arrays import Ints

Result = TypeVar("Result")
Replay = Callable[["Edit"], Result]
"""Works a result out again on a decoy."""
Dissent = Callable[[Result], Collection[Group]]
"""The groups on which a decoy's result says something else than the real one does in words."""

_ROUNDS = (
    *[Round(reward=2)] * 2,
    Round(reward=6),
    *[Round(reward=20, wander=True)] * 4,
    *[Round(reward=60, wander=True, stay_small=False)] * 4,
)
"""Each looks for one decoy. The first change the counts that cost the others little, and the later ones try harder."""
_FOR_EVERY_COUNT = 2
"""So many rounds try to change every withheld count, and the later ones only those that none has changed."""
_LAST_RESORT = Round(reward=200, stay_small=False)
"""Its decoys are kept even if their verdicts differ, and those are then withheld."""
_REVISIONS, _RETREATS = 2, 2


@dataclass(frozen=True)
class Edit:
    """How a decoy's rows are made from the real ones."""

    rows: Ints
    """For each, the real row that it copies."""
    groups_of: Ints
    """And the one whose groups it has instead."""

    def apply(self, model: Model) -> Model:
        """The decoy, whose seeds keep the real thresholds."""
        real = model.predictions
        attributes = tuple(replace(each, codes=each.codes[self.groups_of]) for each in real.attributes)
        return replace(model, predictions=replace(real.take(self.rows), attributes=attributes, validation=None))


def make_decoys(counts: Counts, run: Replay[Result], dissent: Dissent[Result], scores: NDArray[Any]) -> list[Result]:
    """The result on each decoy. There is none if nothing is withheld."""
    if not counts.secret.any():
        return []
    # The same rows must always get the same decoys, or two outputs together would single the real ones out.
    # A reader has neither the scores nor their order, and so cannot repeat the draw.
    rng = np.random.default_rng([zlib.crc32(each.tobytes()) for each in (counts.stratum, scores[0])])
    search, decoys = Search(counts, rng), []
    unmoved = counts.secret
    for number, each in enumerate(_ROUNDS):
        if not (wanted := counts.secret if number < _FOR_EVERY_COUNT else unmoved).any():
            break
        search.begin(each, wanted)
        if (decoy := _agreeing(counts, search, run, dissent, rng)) is not None:
            decoys.append(decoy)
            unmoved = unmoved & ~search.moved
    while unmoved.any():
        search.forget()
        search.begin(_LAST_RESORT, unmoved)
        if not search.gains:  # the settings fix what is left, such as the size of a group of under 2 rows
            break
        decoys.append(run(_edit(counts, search.moves, rng)))
        unmoved = unmoved & ~search.moved
    return decoys


def _agreeing(
    counts: Counts, search: Search, run: Replay[Result], dissent: Dissent[Result], rng: Generator
) -> Result | None:
    """Revise the search's moves until a reader could not tell the decoy by its verdicts, or else give them up."""
    for attempt in range(_REVISIONS + _RETREATS + 1):
        if not search.gains:
            return None
        decoy = run(_edit(counts, search.moves, rng))
        telling = search.implausible | counts.sets_of(dissent(decoy))
        if attempt >= _REVISIONS:  # a close verdict between large groups tells next to nothing of a small one
            telling &= counts.with_secrets
        if not telling.any():
            return decoy
        if (with_secrets := telling & counts.with_secrets).any():  # spare the rest of a large reference's strata
            telling = with_secrets
        (search.turn_back if attempt < _REVISIONS else search.undo)(telling)
    return None


def _edit(counts: Counts, moves: Ints, rng: Generator) -> Edit:
    """A row that one stratum loses is the one that another gains, so that the sets which hold both do not change."""
    kept, member = np.ones(len(counts.stratum), bool), np.zeros(len(counts.sets), np.int64)
    member[counts.stratum] = np.arange(len(counts.stratum))
    added, groups_of = [], []
    for pattern in np.flatnonzero(moves.any(axis=0)):
        rows = rng.permutation(np.flatnonzero(counts.pattern == pattern))
        lost = _first_in_each(rows, counts.stratum[rows], -moves[:, pattern])
        kept[lost] = False
        for stratum in np.arange(len(moves)).repeat(moves[:, pattern].clip(0)):
            if len(lost):
                nearest = (counts.sets[counts.stratum[lost]] == counts.sets[stratum]).sum(axis=1).argmax()
                added.append(lost[nearest])
                lost = np.delete(lost, nearest)
            else:
                added.append(rng.choice(rows))
            groups_of.append(member[stratum])
    real = np.flatnonzero(kept)
    return Edit(np.append(real, added).astype(np.int64), np.append(real, groups_of).astype(np.int64))


def _first_in_each(rows: Ints, stratum: Ints, wanted: Ints) -> Ints:
    """Of each stratum's rows, as many as are wanted."""
    order = np.flatnonzero(wanted[stratum] > 0)
    order = order[stratum[order].argsort(kind="stable")]
    place = np.arange(len(order)) - stratum[order].searchsorted(stratum[order])
    return np.asarray(rows[order[place < wanted[stratum[order]]]])
