"""Results as one self-contained page."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from realgap.analysis.disclosure.published import Published
from realgap.report.html.audit import audit_document
from realgap.report.html.comparison import comparison_document
from realgap.report.html.document import Document, Section
from realgap.report.html.remedies import remedies_document
from realgap.report.html.study import study_document
from realgap.report.plots.panel import Panel

_DOCUMENTS: dict[str, Callable[[Any], Document]] = {
    "audit": audit_document,
    "comparison": comparison_document,
    "remedies": remedies_document,
    "study": study_document,
}


def render_page(published: Published, context: str | None) -> str:
    document = _DOCUMENTS[published.result.kind](published)
    sections = [replace(section, panels=[*section.panels]) for section in document.sections]
    sections = [each for each in sections if each.panels or each.table or each.points or not each.needs_content]
    if context and context.strip():
        paragraphs = context.strip().replace("\r\n", "\n").split("\n\n")
        sections.insert(-1, Section("Intended use, in the authors' words", paragraphs))
    return _templates().get_template("page.html").render(document=document, sections=sections, svg=_svg)


def render_notebook(published: Published) -> str:
    """The first screen alone, which needs no figure and no further analysis."""
    document = _DOCUMENTS[published.result.kind](published)
    return _templates().get_template("notebook.html").render(document=document)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__name__)
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def _svg(panel: Panel) -> Markup:
    from realgap.report.plots.canvas import draw, render

    svg = render(draw([panel]), "svg", dpi=130).decode()
    opening, _, rest = svg[svg.index("<svg") :].partition("<metadata>")
    return Markup(
        opening.replace("<svg", f'<svg role="img" aria-label="{escape(panel.title)}"')
        + rest.partition("</metadata>")[2]
    )
