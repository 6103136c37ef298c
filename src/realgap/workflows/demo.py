"""`realgap.demo`."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from realgap.analysis.audit.result import Audit
from realgap.datasets.simulated import THRESHOLD, simulated_predictions
from realgap.files import marked_by, write_output
from realgap.notes import Note
from realgap.workflows.audit import audit

REPORT = "simulated-report.html"
SIMULATED = Note(
    "simulated",
    "This is simulated data, so the truth is known: the model really serves South worse. "
    "East and Island are served exactly like North, and Island's alarming gap is the luck of 40 rows.",
)


def demo(out: str | PathLike[str] | None = None) -> Audit:
    """Audit 20 seeds of a simulated model. With `out`, leave the table, audit and report in that folder."""
    table = simulated_predictions()
    result = audit(table, label="outcome", groups="region", score="seed_*", threshold=THRESHOLD, metrics="tpr")
    result = replace(result, notes=(SIMULATED, *result.notes), settings=result.settings | {"task": "SIMULATED outcome"})
    if out is not None:
        is_ours = marked_by(rb"\A" + re.escape(table.head().write_csv().encode()))
        write_output(Path(out, "simulated-predictions.csv"), table.write_csv().encode(), is_ours)
        result.to_html(Path(out, REPORT))
        result.to_json(Path(out, "simulated-audit.json"))
    return result
