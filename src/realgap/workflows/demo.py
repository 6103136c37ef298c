"""`realgap.demo`."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from realgap.datasets.simulated import THRESHOLD, simulated_predictions
from realgap.files import marked_by, write_output
from realgap.notes import Note
from realgap.options.declare import FilePath, Options, option, takes
from realgap.results.audit import Audit
from realgap.workflows.audit import audit

REPORT = "simulated-report.html"
SIMULATED = Note(
    "simulated",
    "This is simulated data, so the truth is known: the model really serves South worse. "
    "East and Island are served exactly like North, and Island's alarming gap is the luck of 40 rows.",
)


class DemoOptions(Options):
    out: FilePath | None = option("DIR", default=None, kw_only=False)
    """A folder for the table, audit and report."""


@takes(DemoOptions)
def demo(options: DemoOptions) -> Audit:
    """Audit 20 seeds of a simulated model, which serves one of four regions worse.

    Returns
    -------
    Audit
        It has one real gap, one within tolerance and one that cannot be told yet.

    Examples
    --------
    >>> sorted(demo().gaps.select("group", "verdict").rows())
    [('East', 'equivalent'), ('Island', 'inconclusive'), ('South', 'gap')]
    """
    table = simulated_predictions()
    result = audit(table, label="outcome", groups="region", score="seed_*", threshold=THRESHOLD, metrics="tpr")
    result = replace(result, notes=(SIMULATED, *result.notes), settings=result.settings | {"task": "SIMULATED outcome"})
    if (out := options.out) is not None:
        is_ours = marked_by(rb"\A" + re.escape(table.head().write_csv().encode()))
        write_output(Path(out, "simulated-predictions.csv"), table.write_csv().encode(), is_ours)
        result.to_html(Path(out, REPORT))
        result.to_json(Path(out, "simulated-audit.json"))
    return result
