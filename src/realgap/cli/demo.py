"""`realgap demo`."""

from pathlib import Path
from typing import Annotated

from realgap.cli.options import option
from realgap.report.terminal import show
from realgap.workflows import demo as workflow


def demo(
    out: Annotated[Path, option("DIR", "Where to leave the table and report. Default: realgap-demo.")] = Path(
        "realgap-demo"
    ),
) -> None:
    """Audit 20 seeds of a simulated model. It needs no network.

    Example: realgap demo --out demo
    """
    show(workflow.demo(out))
    print(f"\nOpen the report: {out / workflow.REPORT}\nThe simulated table and its audit are beside it.")
