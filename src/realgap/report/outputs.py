"""A result's layout in each output: the analyst's view in the terminal, and the published one everywhere else."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from realgap.analysis.disclosure.published import Published
from realgap.files import marked_by
from realgap.report.document import Document, Paragraph, Section
from realgap.report.pages import audit_labels, comparison, plan, remedies, run, stays, study
from realgap.report.render import html, markdown, terminal
from realgap.report.view import View

_REPORTS = {
    "audit": audit_labels.layout,
    "comparison": comparison.layout,
    "remedies": remedies.layout,
    "study": study.layout,
}
_SUMMARIES: dict[str, Callable[[Any], Document]]
_SUMMARIES = {"plan": plan.layout, "run": run.layout, "runs": run.layout_of_several, "stays": stays.layout}
"""Of the results that are only for the analyst."""
_IS_PAGE = marked_by(rb'<body>\n<main class="realgap">')
_SEAL = "<!-- realgap sha256 {} -->\n"


def _for_analyst(result: Any) -> Document:
    return _REPORTS[result.kind](View(result)) if result.kind in _REPORTS else _SUMMARIES[result.kind](result)


def _for_others(published: Published, context: str | None) -> Document:
    document = _REPORTS[published.result.kind](View(published.result, published))
    paragraphs = (context or "").replace("\r\n", "\n").split("\n\n")
    intended_use = Section("Intended use, in the authors' words", [Paragraph(each.strip()) for each in paragraphs])
    return document._replace(method=[intended_use, *document.method])


def _for_notebook(published: Published) -> Document:
    hint = Paragraph("print(result) shows every group, and result.to_html(path) writes the full report.", "remark")
    document = _for_others(published, None)
    return document._replace(findings=[*document.findings, hint], evidence=())


def as_text(result: object) -> str:
    return terminal.plain(terminal.render(_for_analyst(result)))


def show(result: object) -> None:
    """Print a result, in colour if standard output is a terminal."""
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    lines = terminal.render(_for_analyst(result))
    segments = [part for text, style in lines for part in (Segment(text, Style.parse(style)), Segment.line())]
    Console(width=terminal.WIDTH).print(Segments(segments), crop=False)


def as_html(published: Published, context: str | None) -> str:
    return _sealed(html.render(_for_others(published, context), "page.html", detail=True) + "\n")


def as_markdown(published: Published, context: str | None) -> str:
    return _sealed(markdown.render(_for_others(published, context)) + "\n\n")


def as_notebook_html(published: Published) -> str:
    return html.render(_for_notebook(published), "notebook.html", detail=False)


def as_notebook_text(published: Published) -> str:
    return terminal.plain(terminal.render(_for_notebook(published)))


def is_report(path: Path) -> bool:
    """Whether a file is one of our pages, unedited. The earliest have no seal to tell that by."""
    return _IS_PAGE(path) and (_SEAL.partition("{")[0].encode() not in path.read_bytes() or _is_sealed(path))


def is_markdown(path: Path) -> bool:
    """Whether a file is one of our reports in Markdown, unedited."""
    return marked_by(rb"\A# ")(path) and _is_sealed(path)


def _is_sealed(path: Path) -> bool:
    text = path.read_bytes().decode(errors="replace")
    return _sealed(text.rpartition(_SEAL.partition("{")[0])[0]) == text


def _sealed(report: str) -> str:
    return report + _SEAL.format(hashlib.sha256(report.encode(errors="replace")).hexdigest())
