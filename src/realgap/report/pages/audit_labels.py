"""An audit of several labels: an overview, and then each label's findings less what they all have in common."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial

from realgap.analysis.audit.labels import merge_notes
from realgap.analysis.disclosure.labels import PublishedLabels
from realgap.notes import Note, is_urgent
from realgap.report import label_words, method_words, numbers, words
from realgap.report.document import (
    Block,
    Bullets,
    Cell,
    Columns,
    Detail,
    Document,
    Figure,
    Paragraph,
    Section,
    shown,
    tabulate,
)
from realgap.report.label_words import Views
from realgap.report.numbers import Row
from realgap.report.pages import audit, parts
from realgap.report.view import View

_FEW_LABELS = 3
"""With more, each label's further evidence is left to its own report."""
_FEW_GAPS = 40
"""With more, the terminal gives only the real ones in full."""
_MOST_GROUPS = 10
_ONLY_REAL = "Only the real gaps are given in full. For all, write --html or --tables, or print result.labels[name]."
_LEFT_OUT = (
    "With so many labels, the criteria of fairness, calibration and curves are left out. Ask the analyst for a label's "
    "own report, or for the exported tables and figures."
)
Blocks = dict[str, list[Block]]
"""By label."""


def layout(view: View) -> Document:
    """With one label, it is the audit's own."""
    if "labels" not in view.settings:
        return audit.layout(view)
    if isinstance(view.published, PublishedLabels):
        views = {label: View(own.result, own) for label, own in view.published.labels.items()}
    else:
        views = {label: View(own) for label, own in view.result.labels.items()}
    documents = {label: audit.layout(own) for label, own in views.items()}
    return Document(
        "Is the gap real?",
        label_words.subject(views),
        label_words.headline(views),
        label_words.alerts(views),
        view.result.gate and label_words.gate(view.result.gate, views),
        summary=[*label_words.of_withheld(views), *_overview(views)],
        findings=_findings(view, views, documents),
        method=parts.method(_method(views), view.notes, *_families(views)),
    )


def _overview(views: Views) -> Iterator[Block]:
    rows: list[Row] = [
        {"label": label, "view": view, "tally": label_words.tally(view)} for label, view in views.items()
    ]

    def so_many(verdict: str, row: Row) -> Cell:
        n = row["tally"][verdict]
        return Cell(f"{n:,}", verdict=verdict if n and verdict == "gap" else "")

    columns: Columns = {
        "label": lambda row: row["label"],
        "rows": lambda row: numbers.fill("{n:,}", {"n": row["view"].n_rows}),
        "everyone": lambda row: _overall(row["view"]),
    }
    for verdict in label_words.VERDICTS:
        if verdict == "gap" or any(row["tally"][verdict] for row in rows):
            columns[words.heading(verdict).lower()] = partial(so_many, verdict)
    yield tabulate(rows, columns)
    yield Section("Who has real gaps", [Bullets(_by_group(views))])


def _overall(view: View) -> str:
    """The first metric's value."""
    return next(
        (f"{row['definition'].title} {numbers.value(row, 'estimate')}" for row in view.rows("overall", "estimate")), "-"
    )


def _by_group(views: Views) -> list[str]:
    labels: dict[str, list[str]] = {}
    for label, view in views.items():
        rows = view.rows("gaps", verdict="gap")
        for sides in dict.fromkeys("{group} vs {reference} ({attribute})".format_map(row) for row in rows):
            labels.setdefault(sides, []).append(label)
    ranked = sorted(labels.items(), key=lambda item: -len(item[1]))
    lines = [f"{sides}: for {label_words.named(own)}" for sides, own in ranked[:_MOST_GROUPS]]
    return lines + [f"And {len(ranked) - _MOST_GROUPS:,} more, below."] * (len(ranked) > _MOST_GROUPS)


def _findings(family: View, views: Views, documents: Mapping[str, Document]) -> Iterator[Block]:
    are_few, in_full = len(views) <= _FEW_LABELS, len(family.result.gaps) <= _FEW_GAPS
    findings, meanings = _less_common({label: _materialised(each.findings) for label, each in documents.items()})
    are_alike, common = len(set(map(label_words.design, views.values()))) == 1, label_words.common_notes(views)

    @cache
    def evidence() -> tuple[Blocks, list[str]]:
        return _less_common({label: _materialised(each.evidence, figures=True) for label, each in documents.items()})

    def further(label: str) -> Iterator[Block]:
        yield Section("Further evidence", evidence()[0][label] if are_few else (), folded=True)

    def about_further() -> Iterator[Block]:
        yield Bullets(evidence()[1]) if are_few else Paragraph(_LEFT_OUT, "remark")

    yield Section("The gaps", [_forest(family)], folded=not are_few)
    for label, view in views.items():
        # Others have read a label's alerts above, in the same words. The analyst has read only the general ones.
        alerts = [] if view.published else [note for note in view.notes if is_urgent(note) and note not in common]
        blocks: list[Block] = [Paragraph("" if are_alike else label_words.design(view), "remark")]
        blocks += [*(Paragraph(note.message, "alert") for note in alerts), *filter(None, [documents[label].outcome])]
        blocks += [*(findings[label] if in_full else map(_brief, findings[label])), Detail(further(label))]
        has_gap, has_failed = label_words.tally(view)["gap"] > 0, view.result.gate and not view.result.gate.passed
        section = Section(f"Label: {label}", blocks, verdict="gap" if has_gap else "", folded=not are_few)
        yield section if in_full or has_gap or has_failed or alerts else Detail([section])
    guide = Bullets(meanings)
    yield Section("How to read the findings", [guide if in_full else Detail([guide]), Detail(about_further())])
    if not (in_full or family.published):
        yield Section("", [Paragraph(_ONLY_REAL, "remark")])


def _forest(family: View) -> Figure:
    if not isinstance(family.published, PublishedLabels):
        return Figure("", ())
    from realgap.report.plots.labels import MOST_PANELS, forest

    panels = [*forest(family.published)]
    caption = words.sentences(
        "Each mark is a group minus its reference for one label, and its line spans the gaps that fit the data "
        f"({words.level(family.settings)}). A gap is real if it stays clear of zero even after allowing for how many "
        "were tested, for all labels. It is within tolerance if the whole line is inside the grey band.",
        f"At most {MOST_PANELS} panels are drawn, those with real gaps first." if len(panels) == MOST_PANELS else "",
    )
    return Figure(caption, panels)


def _materialised(blocks: Iterable[Block], *, figures: bool = False) -> list[Block]:
    return [*shown(blocks, detail=True, figures=figures)]


def _brief(block: Block) -> Block:
    return block if isinstance(block, Section) and block.title == words.heading("gap") else Detail([block])


def _less_common(by_label: Blocks) -> tuple[Blocks, list[str]]:
    """The blocks without the explanations that several labels share, and those once each."""
    sections = [block for blocks in by_label.values() for block in blocks if isinstance(block, Section)]
    times = Counter((section.title, _explanation(section)) for section in sections)
    common = [key for key, n in times.items() if n > 1 and key[1] and sum(key[0] == other[0] for other in times) == 1]

    def bare(block: Block) -> Block:
        if not (isinstance(block, Section) and (block.title, _explanation(block)) in common):
            return block
        inner = [each._replace(caption="") if isinstance(each, Figure) else each for each in block.blocks]
        return block._replace(lead="", blocks=inner)

    said = [f"{title}{'' if title.endswith('?') else ':'} {explanation}" for title, explanation in common]
    return {label: [*map(bare, blocks)] for label, blocks in by_label.items()}, said


def _explanation(section: Section) -> str:
    return words.sentences(section.lead, *(each.caption for each in section.blocks if isinstance(each, Figure)))


def _method(views: Views) -> Iterator[str]:
    """One paragraph for the labels that were judged alike."""
    alike: dict[str, list[str]] = {}
    for label, view in views.items():
        alike.setdefault(method_words.of_audit(view, parts.software(), "on the rows that have this label"), []).append(
            label
        )
    for text, labels in alike.items():
        yield f"For {'each label' if len(alike) == 1 else label_words.named(labels)}: {text}"


def _families(views: Views) -> list[str]:
    """What was tested together, once, and the tolerances of the labels that differ in theirs."""
    members = "every defined gap of every label, with mirror images counted once"
    definition = "A gap is the group minus its reference."
    said = {label: words.family(view, members, definition).partition(definition) for label, view in views.items()}
    tolerances = merge_notes({label: [Note("", rest.strip())] for label, (*_, rest) in said.items()})
    return [next(iter(said.values()))[0] + definition, *(note.message for note in tolerances)]
