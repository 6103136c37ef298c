"""`realgap study`."""

from pathlib import Path
from typing import Annotated

import typer

from realgap.cli import options, outputs
from realgap.cli.options import option, switch
from realgap.workflows import study as workflow


def study(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="A run for each task, or a folder of them.")],
    groups: Annotated[list[str] | None, option("COL", "Study this attribute only. Repeatable.", "--group")] = None,
    epsilon: Annotated[float, option("D", "Near-best seeds are within D of the best on validation (0.01).")] = 0.01,
    equal_size: Annotated[int | None, option("N", "Cut groups to N rows. Default: the smallest of 30 or more.")] = None,
    draws: Annotated[int, option("N", "Equal-size draws for each seed (5).")] = 5,
    resamples: Annotated[int, option("N", "Bootstrap resamples for the gaps in rates (1000).")] = 1000,
    resample_rows: Annotated[bool, switch("--resample-rows", "Bootstrap rows even if the run has clusters.")] = False,
    random_state: Annotated[int, option("N", "Fixes the draws and the resamples (0).")] = 0,
    json: options.Json = None,
    html: outputs.Html = None,
    context: outputs.Context = None,
    figures: outputs.Figures = None,
    figure_format: outputs.FigureFormat = None,
    tables: outputs.Tables = None,
    table_format: outputs.TableFormat = None,
    min_group_size: outputs.MinGroupSize = None,
) -> None:
    """Say what the training seed does to each group.

    Example: realgap study runs/mortality runs/shock --json study.json
    """
    outputs.run(workflow.study, locals())
