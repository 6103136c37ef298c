"""`realgap remedy`."""

from pathlib import Path
from typing import Annotated

import typer

from realgap.analysis.remedy.fixes import REMEDIES
from realgap.cli import options, outputs
from realgap.cli.options import option
from realgap.workflows import remedy as workflow


def remedy(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run with validation rows.")],
    by: Annotated[str | None, option("COL", "The attribute to close gaps in. Default: the first.", "--by")] = None,
    remedies: Annotated[list[str] | None, option("NAME", f"{', '.join(REMEDIES)}. Default: all.", "--remedy")] = None,
    groups: options.Groups = None,
    intersect: options.Intersect = False,
    metrics: Annotated[
        list[str] | None, option("NAME", "As in `realgap audit`. Default: the rates.", "--metric")
    ] = None,
    reference: options.Reference = None,
    tolerance: Annotated[float | None, option("D", "The largest change that does not matter.")] = None,
    flag_is: options.FlagIs = None,
    only_seed: Annotated[str | None, option("NAME", "Remedy this one seed, such as the deployed model.")] = None,
    json: options.Json = None,
    html: outputs.Html = None,
    context: outputs.Context = None,
    figures: outputs.Figures = None,
    figure_format: outputs.FigureFormat = None,
    tables: outputs.Tables = None,
    table_format: outputs.TableFormat = None,
    min_group_size: outputs.MinGroupSize = None,
) -> None:
    """Show what closing a run's gaps would cost, and who would pay.

    Example: realgap remedy run --by race --html remedies.html
    """
    outputs.run(workflow.remedy, locals())
