"""What is said of all the labels of an audit together. Each label's findings are read through its own view."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from realgap.analysis.audit.labels import merge_notes
from realgap.analysis.chance import NO_SKILL
from realgap.analysis.disclosure.bounds import WITHHELD
from realgap.analysis.gate import GateOfLabels
from realgap.analysis.tables import REAL_BUT_SMALL
from realgap.notes import Note, is_urgent, public_notes
from realgap.report import audit_words, words
from realgap.report.document import Paragraph
from realgap.report.pages import withheld
from realgap.report.view import View
from realgap.wording import count

Views = Mapping[str, View]
VERDICTS = ("gap", "equivalent", "inconclusive", "undefined", WITHHELD)
_MOST_NAMED = 6
_SCOPES = {
    "model": "The pass holds for the models that were audited, and not for their recipes.",
    "seeds": "The pass holds for these seeds only.",
    "recipe": "The pass holds for each recipe's average.",
}


def named(labels: Sequence[str]) -> str:
    """As in "a, b and 3 more"."""
    more = [f"{len(labels) - _MOST_NAMED + 1:,} more"] if len(labels) > _MOST_NAMED else []
    return words.listed([*labels[: _MOST_NAMED - len(more)], *more])


def design(view: View) -> str:
    """A label's rows, seeds and thresholds."""
    return audit_words.subject(view).removeprefix(f"{view.settings['task']}: ")


def subject(views: Views) -> str:
    designs = set(map(design, views.values()))
    return f"{len(views):,} labels ({named([*views])})" + (f": {designs.pop()}" if len(designs) == 1 else "")


def tally(view: View) -> Counter[str]:
    return Counter(view["gaps"]["verdict"])


def headline(views: Views) -> str:
    unskilled = [label for label, view in views.items() if any(note.code in NO_SKILL for note in view.notes)]
    lead = f"The model is not shown to beat chance for {named(unskilled)}." if unskilled else ""
    counts = sum(map(tally, views.values()), Counter())
    if not counts:
        return words.sentences(lead, audit_words.headline(next(iter(views.values()))))
    if real := counts["gap"]:
        whose = [label for label, view in views.items() if tally(view)["gap"]]
        where = "at least one for each" if len(whose) == len(views) else f"for {named(whose)}"
        found = f"{real:,} {'is' if real == 1 else 'are'} real, {where}"
    else:
        is_small = any(view["gaps"]["reason"].str.starts_with(REAL_BUT_SMALL).any() for view in views.values())
        found = f"none is shown to be {'beyond tolerance' if is_small else 'real'}"
    rest = ", ".join(_so_many(views, verdict, counts[verdict]) for verdict in VERDICTS[1:] if counts[verdict])
    measured = f"Of {count(counts.total(), 'gap')} measured for {len(views):,} labels, {found}."
    return words.sentences(lead, measured, rest and f"{rest}.")


def _so_many(views: Views, verdict: str, n: int) -> str:
    if verdict == "inconclusive":
        return f"{n:,} cannot be told yet"
    limited = sum(len(audit_words.for_seeds_only(view)[0]) for view in views.values()) if verdict == "equivalent" else 0
    scope = "" if not limited else " for these seeds only" if limited == n else f" ({limited:,} for these seeds only)"
    return f"{n:,} {'is' if n == 1 else 'are'} {words.VERDICTS[verdict]}{scope}"


def common_notes(views: Views) -> list[Note]:
    first, *others = views.values()
    return [note for note in first.notes if all(note in view.notes for view in others)]


def alerts(views: Views) -> list[str]:
    """Those of some labels only are given in general words, which many share. Their own sections have the rest."""
    common = common_notes(views)
    own = {label: [note for note in view.notes if note not in common] for label, view in views.items()}
    general = {label: notes if views[label].published else public_notes(notes) for label, notes in own.items()}
    return [note.message for note in (*common, *merge_notes(general)) if is_urgent(note)]


def of_withheld(views: Views) -> Iterator[Paragraph]:
    said = {
        label: [Note("", each.text) for each in withheld.remarks(view, "gaps", "gap", "real gap") if each.text]
        for label, view in views.items()
    }
    return (Paragraph(note.message, "remark") for note in merge_notes(said))


def gate(outcome: GateOfLabels, views: Views) -> Paragraph:
    n_gated = sum(view.result.gate is not None for view in views.values())
    whole = f"{n_gated:,} labels" if n_gated == len(views) else f"the {count(n_gated, 'label')} that it applies to"
    if failed := outcome.failed_labels:
        lead = f"Gate {_quoted(outcome.tripped)} FAILED for {len(failed):,} of {whole}: {named(failed)}."
        return Paragraph(words.sentences(lead, outcome.reason), "failed")
    asked = _quoted([*filter(None, (outcome.fail_on, *outcome.require))])
    is_lenient = outcome.fail_on == "gap"
    return Paragraph(
        words.sentences(
            f"Gate {asked} passed for {'every label' if n_gated == len(views) else whole}.",
            "No real gap was shown, which does not show the groups to be equal." if is_lenient else "",
            _SCOPES.get(outcome.scope or ""),
            f"It left out {count(len(outcome.excluded), 'group')}." if outcome.excluded else "",
        ),
        "passed",
    )


def _quoted(gates: Sequence[str]) -> str:
    return words.listed([f"'{each}'" for each in gates])
