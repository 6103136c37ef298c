"""Notes in words that name no group and count no rows."""

from collections.abc import Iterable

from realgap.analysis.chance import NO_SKILL
from realgap.notes import Note

_AS_THEY_ARE = {"one-seed", "few-seeds", "rough-shares", "identical-seeds", "repeated-seeds", "crossed-seeds"}
_AS_THEY_ARE |= {"no-label", "no-threshold", "constant-flags", "constant-scores", "near-perfect", "simulated"}
_AS_THEY_ARE |= {"unfinished-run", "seeds-changed-nothing", "training-warnings", "mixed-versions", "epoch-limit"}
_AS_THEY_ARE |= {"repeated-texts", "leaky-notes", "states-outcome", "two-models", "unsteady-candidate"}
_AS_THEY_ARE |= {"target-missed", "group-thresholds", "many-remedies", "one-ensemble"}
_AS_THEY_ARE |= {"no-validation", "unmatched-seeds", "same-rows", "grid-shares"}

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
    "weights": "Rows carry sampling weights.",
    "undefined-aucs": "A group with no positive or no negative cases has no AUC, and is left out.",
    "unknown-groups": "Rows of unknown group take no part in best minus worst, the picks or the gaps in rates.",
    "too-few-to-fit": "Groups with too few validation cases kept the common threshold or calibration.",
    "one-group": "An attribute has one group only, so it has no gaps.",
}


def public_notes(notes: Iterable[Note]) -> tuple[Note, ...]:
    """A note that has no such words is left out."""
    public = (Note(note.code, _wording(note)) for note in notes)
    return tuple(dict.fromkeys(note for note in public if note.message))


def _wording(note: Note) -> str:
    if note.code in NO_SKILL:  # its second sentence has the figures
        verdict, _, advice = note.message.split(". ", 2)
        return f"{verdict}. {advice}"
    return note.message if note.code in _AS_THEY_ARE else _REWORDED.get(note.code, "")
