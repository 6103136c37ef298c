"""Notes in words that name no group and count no rows."""

import re
from collections.abc import Iterable

from realgap.notes import Note

_AS_THEY_ARE = {"one-seed", "few-seeds", "rough-shares", "identical-seeds", "repeated-seeds", "crossed-seeds"}
_AS_THEY_ARE |= {"no-label", "no-threshold", "constant-flags", "constant-scores", "near-perfect", "simulated"}
_AS_THEY_ARE |= {"unfinished-run", "seeds-changed-nothing", "training-warnings", "mixed-versions", "epoch-limit"}
_AS_THEY_ARE |= {"leaky-notes", "states-outcome", "two-models", "unsteady-candidate", "repeated-texts"}
_AS_THEY_ARE |= {"target-missed", "group-thresholds", "many-remedies", "one-ensemble"}
_AS_THEY_ARE |= {"no-validation", "unmatched-seeds", "same-rows", "grid-shares", "missed-deaths", "learnt-from-index"}
_AS_THEY_ARE |= {"one-against-rest", "one-means-flagged", "class-columns", "ranked-levels", "pooled-runs"}
_AS_THEY_ARE |= {"columns-left-out", "stray-words", "mixed-features", "missing-is-a-score", "repeated-blocks"}

_REWORDED = {
    "rows-left-out": "Some rows lacked a label, score or text and were left out, which can make or hide a gap.",
    "repeated-ids": "Some people seem to have several rows, and this was not allowed for. Intervals may be too narrow.",
    "blank-clusters": "Rows with no cluster id each count as a cluster of their own.",
    "failed-seeds": "Some seeds did far worse than the rest. They are kept, but intervals can then be too narrow.",
    "seeds-crashed": "Some trainings gave no scores. The results speak only for trainings that finish.",
    "seeds-disagree": "Some gaps are within tolerance on average over seeds, although many single models are not. "
    "Audit the model that is deployed.",
    "few-cases": "Some groups have only a handful of positive or negative cases, and say almost nothing.",
    "few-clusters": "The rows fall into few clusters, which is little evidence however many rows they hold.",
    "flag-rate-missed": "Tied scores are flagged together, so the share flagged is not quite the one asked for.",
    "unknown-words": "A group named by a word for unknown is shown, but no other is measured against it.",
    "not-cases": "Rows of totals or of text, which are no cases, were left out.",
    "weights": "Rows carry sampling weights.",
    "undefined-aucs": "A group with no positive or no negative cases has no AUC, and is left out.",
    "unknown-groups": "Rows of unknown group take no part in best minus worst, the picks or the gaps in rates.",
    "too-few-to-fit": "Groups with too few validation cases kept the common threshold or calibration.",
    "one-group": "An attribute has one group only, so it has no gaps.",
}

_SEEN = r" (The overall AUC is|It flags) .*?\.(?= )"
_FIGURES = {
    "no-better-than-chance": _SEEN,
    "backward-scores": _SEEN,
    "found-clusters": r": it has [\d,]+ values in [\d,]+ rows?| If it is no id.*",
    "few-units": r" in place of [\d,]+ rows?",
    "blank-means-no": r" \([\d,]+ cells?\)| If it means not known.*",
    "positive-label": r" \([\d,]+ of [\d,]+ rows?\)| The value in .*",
}
"""What must be cut from a note's own words."""


def public_notes(notes: Iterable[Note]) -> tuple[Note, ...]:
    """A note that has no such words is left out."""
    public = (Note(note.code, _wording(note)) for note in notes)
    return tuple(dict.fromkeys(note for note in public if note.message))


def _wording(note: Note) -> str:
    if note.code in _FIGURES:
        message, cuts = re.subn(_FIGURES[note.code], "", note.message)
        return message if cuts else ""
    return note.message if note.code in _AS_THEY_ARE else _REWORDED.get(note.code, "")
