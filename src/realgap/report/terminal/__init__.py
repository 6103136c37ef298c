"""Results as text."""

from collections.abc import Callable
from typing import Any

from realgap.analysis.result import Result
from realgap.report.terminal.audit import audit_page
from realgap.report.terminal.comparison import comparison_page, remedies_page
from realgap.report.terminal.page import WIDTH, Page
from realgap.report.terminal.plan import plan_page
from realgap.report.terminal.run import run_page, runs_page
from realgap.report.terminal.stays import stays_page
from realgap.report.terminal.study import study_page

_PAGES: dict[str, Callable[[Any], Page]] = {
    "audit": audit_page,
    "comparison": comparison_page,
    "remedies": remedies_page,
    "plan": plan_page,
    "run": run_page,
    "runs": runs_page,
    "stays": stays_page,
    "study": study_page,
}


def as_text(result: Result) -> str:
    return str(_PAGES[result.kind](result))


def show(result: Result) -> None:
    """Print a result, in colour if standard output is a terminal."""
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    lines = _PAGES[result.kind](result).lines
    segments = [part for line, style in lines for part in (Segment(line, Style.parse(style)), Segment.line())]
    Console(width=WIDTH).print(Segments(segments), crop=False)
