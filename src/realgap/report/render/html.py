"""A document as one self-contained page, or as a notebook's output."""

from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from realgap.report.document import Document, shown
from realgap.report.text import capitalised

if TYPE_CHECKING:
    from realgap.report.plots.panel import Panel


def render(document: Document, template: str, *, detail: bool) -> str:
    parts = document.summary, chain(document.findings, document.evidence, document.method)
    summary, body = ([*shown(blocks, detail=detail, figures=True)] for blocks in parts)
    return _template(template)(document=document, summary=summary, body=body)


@cache
def _template(name: str) -> Callable[..., str]:
    import jinja2  # slow to import, and the terminal does without

    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters |= {"svg": _svg, "capitalised": capitalised, "kind": lambda block: type(block).__name__}
    return templates.get_template(name).render


def _svg(panel: "Panel") -> str:
    from markupsafe import Markup, escape

    from realgap.report.plots.canvas import draw, render

    svg = render(draw([panel]), "svg", dpi=130).decode()
    opening, _, rest = svg[svg.index("<svg") :].partition("<metadata>")
    labelled = opening.replace("<svg", f'<svg role="img" aria-label="{escape(panel.title)}"')
    return Markup(labelled + rest.partition("</metadata>")[2])
