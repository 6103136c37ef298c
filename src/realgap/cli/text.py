"""`realgap text`."""

from pathlib import Path
from typing import Annotated

from realgap.cli import heads, options
from realgap.cli.options import option
from realgap.cli.sweep import Share, SplitSeed
from realgap.report.terminal import show
from realgap.workflows import text as workflow


def text(
    data: options.Table,
    label: Annotated[list[str], option("COL", "The true outcome. Repeat for a run each, in the folder --out.")],
    groups: options.Groups,
    seeds: options.Seeds,
    out: options.Out,
    text: Annotated[str | None, option("COL", "The column of texts.", "--text")] = None,
    encoder: Annotated[str | None, option("ID", "A Hugging Face id or a folder. Default: all-MiniLM-L6-v2.")] = None,
    embeddings: Annotated[Path | None, option("FILE.npy", "Or else your own rows x chunks x width array.")] = None,
    blank_is_negative: options.BlankIsNegative = False,
    chunks: heads.Chunks = None,
    chunk_tokens: heads.ChunkTokens = None,
    keep: Annotated[
        str | None, option("last|first", "The end of a long text that is most recent. Default: last.")
    ] = None,
    preset: heads.Preset = None,
    pooling: heads.Pooling = None,
    init: heads.Init = None,
    fixed_n: heads.FixedN = None,
    learning_rate: heads.LearningRate = None,
    epochs: heads.Epochs = None,
    patience: heads.Patience = None,
    batch_size: heads.BatchSize = None,
    precision: heads.Precision = None,
    encoder_precision: heads.EncoderPrecision = None,
    cluster: options.Cluster = None,
    weight: options.Weight = None,
    split: options.Split = None,
    test_share: Share = None,
    validation_share: Share = None,
    split_seed: SplitSeed = None,
    threshold: options.SweepThreshold = None,
    crossed: options.Crossed = False,
    positive: options.Positive = None,
    missing: options.Missing = None,
    encoding: options.Encoding = None,
    bins: options.Bins = None,
    cache: options.Cache = None,
    device: heads.Device = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a text classifier under many seeds. The same command resumes or extends it.

    Example: realgap text notes.csv --text note --label died --group sex --seeds 1000 --out run
    """
    show(workflow.text(**options.arguments(locals())))
