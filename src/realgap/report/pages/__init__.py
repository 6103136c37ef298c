"""One layout for each kind of result. It serves the terminal, the page, Markdown and the notebook."""

from collections.abc import Callable
from typing import Any

from realgap.report.document import Document
from realgap.report.pages import audit, comparison, plan, remedies, run, stays, study
from realgap.report.view import View

REPORTS: dict[str, Callable[[View], Document]] = {
    "audit": audit.layout,
    "comparison": comparison.layout,
    "remedies": remedies.layout,
    "study": study.layout,
}
SUMMARIES: dict[str, Callable[[Any], Document]] = {
    "plan": plan.layout,
    "run": run.layout,
    "runs": run.layout_of_several,
    "stays": stays.layout,
}
"""Of the results that are only for the analyst."""
