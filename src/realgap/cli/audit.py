"""`realgap audit`."""

from pathlib import Path
from typing import Annotated

import typer

from realgap.cli import options, outputs
from realgap.cli.options import option
from realgap.workflows import audit as workflow


def audit(
    table: Annotated[Path, typer.Argument(metavar="TABLE|RUN", help="CSV, TSV, Parquet, xlsx, JSON Lines or a run.")],
    label: options.Label = None,
    groups: options.Groups = None,
    score: Annotated[list[str] | None, option("COL|GLOB", "Scores: a column, or one per seed as 'seed_*'.")] = None,
    prediction: Annotated[list[str] | None, option("COL|GLOB", "0/1 predictions, in place of scores.")] = None,
    threshold: Annotated[float | None, option("T", "Flag rows with score >= T. There is no default.")] = None,
    flag_rate: Annotated[float | None, option("R", "Flag each seed's top share R of rows.")] = None,
    metrics: Annotated[
        list[str] | None,
        option(
            "NAME",
            "auc, selection_rate, tpr, fpr, ppv, npv, accuracy (the default set), fnr, specificity.",
            "--metric",
        ),
    ] = None,
    reference: Annotated[
        list[str] | None,
        option("COL=VALUE", "Compare with this group, or with COL=rest. Default: the largest."),
    ] = None,
    tolerance: Annotated[float | None, option("D", "The largest gap that does not matter, such as 0.05.")] = None,
    intersect: options.Intersect = False,
    bins: options.Bins = None,
    cluster: options.Cluster = None,
    weight: options.Weight = None,
    seed: Annotated[str | None, option("COL", "Long form: the column that names each row's seed.")] = None,
    row_id: Annotated[str | None, option("COL", "Long form: the column that names each case.")] = None,
    only_seed: Annotated[str | None, option("NAME", "Audit this one seed, such as the deployed model.")] = None,
    positive: options.Positive = None,
    missing: options.Missing = None,
    flag_is: Annotated[
        str | None, option("benefit|harm", "What a flag is to a person, to say who is worse off.")
    ] = None,
    fail_on: Annotated[
        str | None, option("gap|not-equivalent", "Exit with 3 on such a verdict. Needs --metric.")
    ] = None,
    exclude: Annotated[list[str] | None, option("COL=VALUE", "Leave this group out of the gate.")] = None,
    json: options.Json = None,
    html: outputs.Html = None,
    context: outputs.Context = None,
    figures: outputs.Figures = None,
    figure_format: outputs.FigureFormat = "png",
    tables: outputs.Tables = None,
    table_format: outputs.TableFormat = "csv",
    min_group_size: outputs.MinGroupSize = outputs.MIN_GROUP_SIZE,
) -> None:
    """Say of each gap between groups whether it is real.

    Example: realgap audit preds.csv --label died --score 'seed_*' --threshold 0.5 --group race --group sex
    """
    files = outputs.Outputs([table], json, html, context, figures, figure_format, tables, table_format, min_group_size)
    result = workflow.audit(
        table,
        label=label,
        groups=groups,
        score=score,
        prediction=prediction,
        threshold=threshold,
        flag_rate=flag_rate,
        metrics=metrics,
        reference=reference,
        tolerance=tolerance,
        intersect=intersect,
        bins=options.parse_bins(bins),
        cluster=cluster,
        weight=weight,
        seed=seed,
        row_id=row_id,
        only_seed=only_seed,
        positive=positive,
        missing=missing or (),
        flag_is=flag_is,
        fail_on=fail_on,
        exclude=exclude,
    )
    files.deliver(result)
    if result.gate and not result.gate.passed:
        raise typer.Exit(3)
