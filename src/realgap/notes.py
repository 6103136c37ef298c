"""Caveats as data, so that every output shows the same ones, and the catalogue of their codes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Something assumed, left out or worth a second look. docs/notes.md explains each code."""

    code: str
    message: str


@dataclass(frozen=True)
class Caveat:
    """How the notes of one code are shown."""

    public: str
    """What others read in place of a message, which may name a small group or count its rows."""
    kept: str | None = None
    """A pattern for a whole message. If it fits, others read its groups, and not the general words."""

    def for_others(self, note: Note) -> str:
        fit = self.kept and re.fullmatch(self.kept, note.message, re.DOTALL)
        return "".join(fit.groups()) if fit else self.public


class Alert(Caveat):
    """A caveat that changes how the verdicts should be read, and so stands above them."""


UNKNOWN = Caveat("The analysis gave a further note, which may name people or small groups. Ask the analyst for it.")
"""For a code that is not in the catalogue, as a stored run may have."""
_AS_IT_IS, _ALERT_AS_IT_IS = Caveat(UNKNOWN.public, "(.+)"), Alert(UNKNOWN.public, "(.+)")
"""For messages that name no group and count no rows."""
_ROWS = r"[\d,]+ rows?"
_LESS_WHAT_WAS_SEEN = r"(.*?) (?:The overall AUC is|It flags) .*?\.( [A-Z].*)"

CATALOGUE = {
    # About the input
    "positive-label": Caveat(
        "The label is not plain 0/1. Ask the analyst which of its values counts as positive.",
        rf'(.*Positive label: .*") \([\d,]+ of {_ROWS}\)(\.).*',
    ),
    "blank-means-no": Alert("A blank was read as no.", r"(.* read as no) \([\d,]+ cells?\)(\.).*"),
    "found-clusters": Alert(
        "A column ties rows together, and each of its values is kept as one cluster.",
        rf"(.* belong together): it has [\d,]+ values in {_ROWS}(\. .* as one cluster\.).*",
    ),
    "few-units": Alert(
        "The rows come from a few sites or the like, and the verdicts are about those only.",
        rf"(.* units) in place of {_ROWS}(, and .*)",
    ),
    "rows-left-out": Alert("Some rows lacked a label, score or text and were left out, which can make or hide a gap."),
    "repeated-ids": Alert(
        "Some people seem to have several rows, and this was not allowed for. Intervals may be too narrow."
    ),
    "encoding": Alert("A file was read in an encoding other than UTF-8, which can garble names."),
    "merged-spellings": Caveat("Values that differ only in case, spaces, punctuation or a decimal zero are one group."),
    "unknown-words": Caveat("A group named by a word for unknown is shown, but no other is measured against it."),
    "blank-clusters": Caveat("Rows with no cluster id each count as a cluster of their own."),
    "not-cases": Caveat("Rows of totals or of text, which are no cases, were left out."),
    **dict.fromkeys(("one-against-rest", "one-means-flagged", "class-columns", "ranked-levels"), _ALERT_AS_IT_IS),
    **dict.fromkeys(("missing-is-a-score", "pooled-runs", "repeated-blocks"), _ALERT_AS_IT_IS),
    "outcome": Caveat(
        "The kind of outcome was taken from the table.", r"(.* was read as .*?\.) (?:They include|If that).*"
    ),
    "horizon": Caveat("A positive is an event by the horizon.", r'(.*"\.) Of .* are censored\.(.*)'),
    "class-order": Caveat("The columns of scores were matched to the classes in sorted order."),
    "lone-classes": Caveat("Some values of the label are very rare, and each counts as a class."),
    "other-answers": Alert("Some predictions are no class of the label, and count as wrong."),
    "averaged-samples": Alert(
        "Each question's samples were averaged, as one model, so that each question counts once."
    ),
    "unknown-is-a-class": Alert("A word for unknown was read as a class, because the model predicts it too."),
    "minus-one": _ALERT_AS_IT_IS,
    "uneven-clusters": _AS_IT_IS,
    # About a run
    "seeds-crashed": Alert("Some trainings gave no scores. The results speak only for trainings that finish."),
    **dict.fromkeys(("unfinished-run", "learnt-from-index", "untrained-classes"), _ALERT_AS_IT_IS),
    **dict.fromkeys(("seeds-changed-nothing", "training-warnings", "epoch-limit", "repeated-texts"), _AS_IT_IS),
    **dict.fromkeys(("columns-left-out", "stray-words", "mixed-features", "mixed-versions"), _AS_IT_IS),
    # About an audit
    "no-better-than-chance": Alert(
        "The model is not shown to beat chance. Small gaps are then no sign of fairness.", _LESS_WHAT_WAS_SEEN
    ),
    "backward-scores": Alert(
        "The model is worse than chance. Its scores may point the wrong way.", _LESS_WHAT_WAS_SEEN
    ),
    "failed-seeds": Alert(
        "Some seeds did far worse than the rest. They are kept, but intervals can then be too narrow."
    ),
    "seeds-disagree": Alert(
        "Some gaps are within tolerance on average over seeds, although many single models are not. "
        "Audit the model that is deployed."
    ),
    "flag-rate-missed": Alert("Tied scores are flagged together, so the share flagged is not quite the one asked for."),
    "few-cases": Caveat("Some groups have only a handful of positive or negative cases, and say almost nothing."),
    "few-clusters": Caveat("The rows fall into few clusters, which is little evidence however many rows they hold."),
    "confined-groups": Caveat("Some groups lie in one or two clusters, and cannot be told from those."),
    "one-group": Caveat("An attribute has one group only, so it has no gaps."),
    "weights": Caveat("Rows carry sampling weights."),
    **dict.fromkeys(("repeated-seeds", "constant-flags", "constant-scores", "near-perfect"), _ALERT_AS_IT_IS),
    **dict.fromkeys(("percentages", "miscalibrated"), _ALERT_AS_IT_IS),
    **dict.fromkeys(("one-seed", "few-seeds", "rough-shares", "identical-seeds", "crossed-seeds"), _AS_IT_IS),
    **dict.fromkeys(("no-label", "no-threshold"), _AS_IT_IS),
    **dict.fromkeys(("no-direction", "censored"), _AS_IT_IS),
    **dict.fromkeys(("own-function", "competing-events", "no-net-benefit", "rare-classes"), _ALERT_AS_IT_IS),
    "several-labels": _AS_IT_IS,
    "thresholds-not-paired": _ALERT_AS_IT_IS,
    "short-follow-up": Alert("In some groups nobody was followed up to the horizon, so their errors are undefined."),
    "simulated": _ALERT_AS_IT_IS,
    # About a study
    "undefined-aucs": Caveat("A group with no positive or no negative cases has no AUC, and is left out."),
    "undefined-values": Caveat("A group or seed for which the metric is undefined is left out."),
    "unknown-groups": Caveat(
        "Groups that are unknown or have too few cases take no part in comparisons between groups."
    ),
    "too-small-to-cut": Caveat("The equal-size experiment omits groups with fewer rows than it draws."),
    **dict.fromkeys(("same-rows", "no-validation", "grid-shares", "unmatched-seeds"), _AS_IT_IS),
    # About a comparison or remedies
    "too-few-to-fit": Caveat("Groups with too few validation cases kept the common threshold or calibration."),
    "target-missed": Alert(
        "Too many scores are tied for some group to reach its rate. Its cost is that of a partial remedy."
    ),
    **dict.fromkeys(("two-models", "unsteady-candidate", "group-thresholds", "coin-toss"), _ALERT_AS_IT_IS),
    **dict.fromkeys(("many-remedies", "one-ensemble"), _AS_IT_IS),
    # About MIMIC
    "icd-10": Caveat("Diagnoses in ICD-10 reach their category through ICD-9, which is approximate."),
    **dict.fromkeys(("missed-deaths", "leaky-notes"), _ALERT_AS_IT_IS),
    **dict.fromkeys(("no-vital-signs", "tasks-skipped", "states-outcome"), _AS_IT_IS),
}


def is_urgent(note: Note) -> bool:
    return isinstance(CATALOGUE.get(note.code), Alert)


def public_notes(notes: Iterable[Note]) -> tuple[Note, ...]:
    """Every note in words that name no group and count no rows. Those that then read alike are given once."""
    return tuple(dict.fromkeys(Note(note.code, CATALOGUE.get(note.code, UNKNOWN).for_others(note)) for note in notes))
