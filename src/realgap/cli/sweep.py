"""`realgap sweep`."""

from typing import Annotated

from realgap.cli import options
from realgap.cli.options import option, switch
from realgap.report.terminal import show
from realgap.workflows import sweep as workflow

Share = Annotated[float | None, option("S", "Default: 0.2.")]
SplitSeed = Annotated[int | None, option("N", "Another split. Default: 0.")]


def sweep(
    data: options.Table,
    label: options.RequiredLabel,
    groups: options.Groups,
    model: Annotated[str, option("NAME", "logistic, mlp, forest, boosting, svc, or your own as module:factory.")],
    seeds: options.Seeds,
    out: options.Out,
    features: Annotated[list[str] | None, option("COL", "Learn from these columns only.", "--feature")] = None,
    drop: Annotated[list[str] | None, option("COL", "Do not learn from this column.")] = None,
    categorical: Annotated[list[str] | None, option("COL", "Its numbers are codes. Takes patterns: '*_id'.")] = None,
    group_features: Annotated[bool, switch("--group-features", "Learn from the --group columns too.")] = False,
    cluster: options.Cluster = None,
    weight: options.Weight = None,
    split: options.Split = None,
    test_share: Share = None,
    validation_share: Share = None,
    split_seed: SplitSeed = None,
    threshold: options.SweepThreshold = None,
    crossed: options.Crossed = False,
    resample_train: options.ResampleTrain = False,
    positive: options.Positive = None,
    missing: options.Missing = None,
    blank_is_negative: options.BlankIsNegative = False,
    encoding: options.Encoding = None,
    bins: options.Bins = None,
    jobs: options.Jobs = None,
    threads: Annotated[int, option("N", "Threads for each training. Default: 1.")] = 1,
    scheduler: options.Scheduler = None,
    debug: Annotated[bool, switch("--debug", "Show a training's full error, which may quote your data.")] = False,
) -> None:
    """Train one recipe under many seeds. The same command resumes or extends a run.

    Example: realgap sweep stays.csv --label died --group race --cluster patient --model mlp --seeds 20 --out run
    """
    show(workflow.sweep(**options.arguments(locals())))
