"""`realgap compare`."""

from pathlib import Path
from typing import Annotated

import typer

from realgap.cli import options, outputs
from realgap.cli.options import option
from realgap.workflows import compare as workflow


def compare(
    data: Annotated[Path, typer.Argument(metavar="RUN|TABLE", help="The baseline's run, or a table with both sides.")],
    other: Annotated[Path | None, typer.Argument(metavar="[RUN]", help="The candidate's run.")] = None,
    label: options.Label = None,
    groups: options.Groups = None,
    baseline: Annotated[str | None, option("COL|GLOB", "Its scores or 0/1 decisions, a column a seed.")] = None,
    candidate: Annotated[str | None, option("COL|GLOB", "The same for the candidate.")] = None,
    threshold: options.Threshold = None,
    candidate_threshold: Annotated[float | None, option("T", "The candidate's own, if it differs.")] = None,
    flag_rate: options.FlagRate = None,
    metrics: options.Metrics = None,
    reference: options.Reference = None,
    tolerance: Annotated[float | None, option("D", "The largest change that does not matter.")] = None,
    intersect: options.Intersect = False,
    bins: options.Bins = None,
    cluster: options.Cluster = None,
    weight: options.Weight = None,
    positive: options.Positive = None,
    missing: options.Missing = None,
    blank_is_negative: options.BlankIsNegative = False,
    encoding: options.Encoding = None,
    flag_is: options.FlagIs = None,
    fail_on: Annotated[str | None, option("widened", "Exit with 3 if a gap widened.")] = None,
    json: options.Json = None,
    html: outputs.Html = None,
    context: outputs.Context = None,
    figures: outputs.Figures = None,
    figure_format: outputs.FigureFormat = None,
    tables: outputs.Tables = None,
    table_format: outputs.TableFormat = None,
    min_group_size: outputs.MinGroupSize = None,
) -> None:
    """Say whether a candidate narrowed a baseline's gaps.

    Example: realgap compare runs/before runs/after --metric tpr --fail-on widened
    """
    outputs.run(workflow.compare, locals())
