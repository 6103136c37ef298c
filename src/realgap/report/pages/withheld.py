"""What a report says of the things that it withholds. The analyst's view withholds nothing, and says none of it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from realgap.analysis.disclosure import MOST_CLASSES, SMALL_COUNT, WITHHOLD_NOTHING
from realgap.analysis.disclosure.bounds import WITHHELD
from realgap.analysis.disclosure.published import AmongDecoys, Published
from realgap.report import words
from realgap.report.document import Paragraph
from realgap.report.numbers import Row
from realgap.report.view import View
from realgap.wording import count, listing

_COARSENED = (
    f"So that no small group or count under {SMALL_COUNT} can be worked out, some figures have fewer digits or are "
    "given as ranges, which the plots draw as broad strokes. Counts marked ~ are rounded."
)


def groups(view: View) -> Paragraph:
    if not (published := view.published) or published.min_size == WITHHOLD_NOTHING:
        return Paragraph("Nothing was withheld for privacy." if published else "", "remark")
    number, rows = len(published.withheld), published.least_size
    some = f"{count(number, 'group')} of under {rows} {'was' if number == 1 else 'were'} withheld for privacy."
    text = some if number else f"0 groups were withheld: none has under {rows}."
    classes = _classes(view, published) if published.withheld_metrics else ""
    coarsened = _COARSENED if published.is_coarsened else ""
    return Paragraph(words.sentences(text, classes, _functions(published), coarsened), "remark")


def _functions(published: Published) -> str:
    names = published.withheld_functions
    return f"Values of {listing(names, 5)} are withheld where they may be those of single rows." if names else ""


def _classes(view: View, published: Published) -> str:
    number = len({metric.of_class for metric in published.withheld_metrics.values()})
    whose = "1 class" if number == 1 else f"{number:,} classes"
    many = f", or not among the {MOST_CLASSES} largest," if len(view.settings["classes"]) > MOST_CLASSES else ""
    return f"The metrics of {whose} with under {published.min_size:,} rows{many} were withheld."


def remarks(view: View, table: str, verdict: str, noun: str) -> Iterator[Paragraph]:
    """What is withheld, and whether a finding is among it. That is the one thing said of it."""
    yield groups(view)
    decoys = view.published.decoys if isinstance(view.published, AmongDecoys) else ()
    shown = len(view[table].filter(verdict=verdict))
    unshown = [len(getattr(version, table).filter(verdict=verdict)) - shown for version in (view.result, *decoys)]
    if (fewest := min(unshown)) > 0:
        found = count(fewest, noun) if fewest == max(unshown) else f"At least {count(fewest, noun)}"
        yield Paragraph(f"{found} among what is withheld {'is' if fewest == 1 else 'are'} not counted above.", "remark")
    elif max(unshown) > 0:
        yield Paragraph(f"A {noun} may be among what is withheld.", "remark")


def hides_any(view: View) -> bool:
    """Whether a name or an exact figure from outside the published tables could give something away."""
    return bool(view.published and (view.published.omits_rows or view.published.is_coarsened))


def gate(view: View, table: str, in_full: Iterable[str]) -> Paragraph:
    fields = asdict(view.result.gate)
    return Paragraph(gate_verdicts(view, table, fields, in_full), "passed" if fields["passed"] else "failed")


def gate_verdicts(view: View, table: str, gate: Row, in_full: Iterable[str]) -> str:
    """From a gate's fields, its outcome. Where some verdicts are not shown, its count of each would tell them."""
    if not (view.published and (view.published.omits_rows or WITHHELD in view[table]["verdict"])):
        return words.sentences(*in_full)
    lenient = gate["passed"] and gate["fail_on"] != "not-equivalent"
    reason = gate["reason"] or ("That does not show the groups to be equal." if lenient else "")
    result = words.gate_result(gate["fail_on"], gate["passed"])
    return words.sentences(f"{result}, on the gaps that are withheld too.", reason)
