"""`realgap audit`."""

from pathlib import Path
from typing import Annotated

import typer

from realgap.cli import options, outputs
from realgap.cli.options import option
from realgap.workflows import audit as workflow


def audit(
    data: Annotated[Path, typer.Argument(metavar="TABLE|RUN", help=f"{options.FORMATS}, or a run.")],
    label: options.Label = None,
    groups: options.Groups = None,
    score: Annotated[str | None, option("COL|GLOB", "Scores: a column, or one per seed as 'seed_*'.")] = None,
    prediction: Annotated[str | None, option("COL|GLOB", "0/1 decisions, in place of scores or beside them.")] = None,
    threshold: options.Threshold = None,
    flag_rate: options.FlagRate = None,
    metrics: options.Metrics = None,
    reference: options.Reference = None,
    tolerance: options.Tolerance = None,
    intersect: options.Intersect = False,
    bins: options.Bins = None,
    cluster: options.Cluster = None,
    weight: options.Weight = None,
    seed: Annotated[str | None, option("COL", "Long form: the column that names each row's seed.")] = None,
    row_id: Annotated[str | None, option("COL", "Long form: the column that names each case.")] = None,
    only_seed: Annotated[str | None, option("NAME", "Audit this one seed, such as the deployed model.")] = None,
    positive: options.Positive = None,
    missing: options.Missing = None,
    blank_is_negative: options.BlankIsNegative = False,
    encoding: options.Encoding = None,
    flag_is: options.FlagIs = None,
    fail_on: Annotated[
        str | None, option("gap|not-equivalent", "Exit with 3 on such a verdict. Needs --metric.")
    ] = None,
    exclude: Annotated[list[str] | None, option("COL=VALUE", "Leave this group out of the gate.")] = None,
    json: options.Json = None,
    html: outputs.Html = None,
    context: outputs.Context = None,
    figures: outputs.Figures = None,
    figure_format: outputs.FigureFormat = None,
    tables: outputs.Tables = None,
    table_format: outputs.TableFormat = None,
    min_group_size: outputs.MinGroupSize = None,
) -> None:
    """Say of each gap between groups whether it is real.

    Example: realgap audit preds.csv --label died --score 'seed_*' --threshold 0.5 --group race --group sex
    """
    outputs.run(workflow.audit, locals())
