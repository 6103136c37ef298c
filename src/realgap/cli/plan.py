"""`realgap plan`."""

from typing import Annotated

import realgap
from realgap.cli import options
from realgap.cli.options import option
from realgap.report.terminal import show


def plan(
    share: Annotated[float, option("S", "The group's share of the rows, such as 0.09.")],
    gap: Annotated[float | None, option("D", "The gap to detect or rule out, such as 0.05.")] = None,
    rows: Annotated[int | None, option("N", "A test set's size, to find the smallest gap it can detect.")] = None,
    metric: Annotated[str, option("NAME", "Default: auc.")] = "auc",
    prevalence: Annotated[float | None, option("P", "The share of rows that are positive.")] = None,
    value: Annotated[float | None, option("V", "The reference's value. Default: AUC 0.75, rates 0.5.")] = None,
    reference_share: Annotated[float | None, option("S", "The reference's share. Default: all others.")] = None,
    flag_rate: Annotated[float | None, option("R", "The share of rows flagged, for ppv and npv.")] = None,
    seeds: Annotated[int, option("K", "The seeds to be trained. Default: 1.")] = 1,
    seed_sd: Annotated[float, option("SD", "How much the seed alone moves the gap. Default: 0.")] = 0.0,
    tests: Annotated[int, option("T", "Gaps in the audit: groups compared x metrics. Default: 1.")] = 1,
    power: Annotated[float, option("P", "The chance of success to plan for. Default: 0.8.")] = 0.8,
    json: options.Json = None,
) -> None:
    """Find the rows and seeds that would settle a gap.

    Example: realgap plan --gap 0.05 --prevalence 0.13 --share 0.09 --tests 20
    """
    result = realgap.plan(**options.arguments(locals() | {"json": None}))
    if json:
        result.to_json(json)
    show(result)
