"""Decoys: test sets that differ from the real one in every withheld count, yet give the same verdicts."""

import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from realgap.analysis.disclosure.counts import Counts, Group
from realgap.analysis.disclosure.moves import Leaning, Search
from realgap.data.predictions import Predictions
from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.tally import Sample

Result = TypeVar("Result")

N_DECOYS = 2
_FEWEST_TRIES, _MOST_TRIES = 3, 12
_SCORES_TRIED = 10_000_000
"""Each try works the result out again, so a large input gets fewer."""


@dataclass(frozen=True)
class Edit:
    """How a decoy's rows are made from the real ones. An added row is a stranger's outcome in a member's place."""

    outcome: Ints
    """For each row, the real one whose label and scores it has."""
    place: Ints
    """And the one whose groups, cluster and weight it has."""

    def apply(self, predictions: Predictions, sample: Sample) -> tuple[Predictions, Sample]:
        """The decoy, whose seeds keep the real thresholds."""
        cluster, weight, decisions = predictions.cluster, predictions.weight, predictions.decisions
        rows: dict[str, Any] = {
            "label": predictions.label[self.outcome],
            "scores": predictions.scores.take(self.outcome, axis=1),
            "decisions": None if decisions is None else decisions.take(self.outcome, axis=1),
            "cluster": None if cluster is None else np.unique(cluster[self.place], return_inverse=True)[1],
            "weight": None if weight is None else weight[self.place],
        }
        attributes = tuple(replace(each, codes=each.codes[self.place]) for each in predictions.attributes)
        return replace(predictions, attributes=attributes, validation=None, **rows), replace(sample, **rows)


@dataclass(frozen=True)
class Replay(Generic[Result]):
    """How to work a result out again on a decoy."""

    run: Callable[[Edit], Result]
    dissent: Callable[[Result], Collection[Group]]
    """The groups on which a decoy's result says something else than the real one does in words."""


def make_decoys(
    counts: Counts, references: Collection[Group], replay: Replay[Result], samples: Sequence[Sample]
) -> list[Result]:
    """The result on each decoy. There is none if nothing is withheld."""
    if not counts.secret.any():
        return []
    # The same rows must always get the same decoys, or two outputs together would single the real ones out.
    # A reader has neither the scores nor their order, and so cannot repeat the draw.
    rng = np.random.default_rng([zlib.crc32(each.tobytes()) for each in (counts.stratum, samples[0].scores[0])])
    most_tries = np.clip(_SCORES_TRIED // sum(sample.scores.size for sample in samples), _FEWEST_TRIES, _MOST_TRIES)
    taken, decoys = [counts.values], []
    for _ in range(N_DECOYS):
        leaning = Leaning.drawn(counts, rng)
        tries: list[tuple[tuple[int, int], Floats, Result]] = []
        while len(tries) < most_tries:
            search = Search(counts, taken, leaning, _sets(counts, references)).run()
            decoy = replay.run(_edit(counts, search.moves, rng))
            dissent = _sets(counts, replay.dissent(decoy))
            tries.append(((search.unsettled.sum(), dissent.sum()), search.values, decoy))
            if not (troubled := search.unsettled | dissent).any():
                break
            leaning = leaning.redrawn(_overlapping(counts, troubled), rng)
        _, values, decoy = min(tries, key=lambda each: each[0])
        taken.append(values)
        decoys.append(decoy)
    return decoys


def _sets(counts: Counts, groups: Collection[Group]) -> Bools:
    numbers = [counts.groups[group] for group in groups if group in counts.groups]
    return np.isin(np.arange(len(counts.values)), numbers)


def _overlapping(counts: Counts, sets: Bools) -> Bools:
    """The sets that share rows with these."""
    inside = np.append(sets, False)[counts.sets].any(axis=1)
    return np.isin(np.arange(len(sets)), counts.sets[inside])


def _edit(counts: Counts, moves: Ints, rng: np.random.Generator) -> Edit:
    n_patterns, kept = moves.shape[1], np.ones(len(counts.stratum), bool)
    cell = counts.stratum * n_patterns + counts.pattern
    order = cell.argsort(kind="stable")
    starts = cell[order].searchsorted(np.arange(moves.size + 1))
    strangers = [np.flatnonzero(counts.pattern == pattern) for pattern in range(n_patterns)]
    outcomes, places = [], []
    for stratum, pattern in np.argwhere(moves):
        first, number = stratum * n_patterns, moves[stratum, pattern]
        if number < 0:
            kept[rng.choice(order[starts[first + pattern] : starts[first + pattern + 1]], -number, False)] = False
        else:
            outcomes.append(rng.choice(strangers[pattern], number))
            places.append(rng.choice(order[starts[first] : starts[first + n_patterns]], number))
    real = np.flatnonzero(kept)
    return Edit(np.concatenate([real, *outcomes]), np.concatenate([real, *places]))
