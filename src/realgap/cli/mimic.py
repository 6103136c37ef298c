"""`realgap mimic`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from realgap.cli import heads, options
from realgap.cli.options import option, switch
from realgap.errors import RealgapError
from realgap.report.terminal import show
from realgap.workflows import mimic as workflow

_OF_THE_COHORT = ("folder", "task", "out", "test_patients", "split_seed")


def mimic(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="MIMIC-III or MIMIC-IV, as .csv or .csv.gz files.")],
    task: Annotated[
        list[str], option("NAME", "ihm, a phenotype such as shock, or a set: all, phenotypes, first-note. Repeatable.")
    ],
    seeds: Annotated[int | None, option("K", "How many pairs of a shuffle seed and an initialisation seed.")] = None,
    out: Annotated[Path | None, option("RUN", "The folder for the run, or for a run of each task.")] = None,
    cohort_only: Annotated[
        bool, switch("--cohort-only", "Read no notes and train nothing. With --out, write cohort.csv there.")
    ] = False,
    test_patients: Annotated[Path | None, option("FILE", "The benchmark's list of test patients.")] = None,
    split_seed: options.SplitSeed = 0,
    notes: Annotated[Path | None, option("DIR", "Where the notes are, if not in the same folder.")] = None,
    leaky_notes: Annotated[
        bool, switch("--leaky-notes", "Use all of a patient's notes, even later ones, as the paper's code did.")
    ] = False,
    encoder: Annotated[str | None, option("ID", "A Hugging Face id or a folder. Default: Bio_ClinicalBERT.")] = None,
    chunks: heads.Chunks = None,
    chunk_tokens: heads.ChunkTokens = None,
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
    threshold: options.SweepThreshold = None,
    crossed: options.Crossed = False,
    cache: options.Cache = None,
    device: heads.Device = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Build the clinical paper's tasks from MIMIC, and train its classifier under many seeds.

    Example: realgap mimic mimic-iii --task all --seeds 1000 --out runs
    """
    given = options.arguments(locals() | {"cohort_only": None})
    if cohort_only:
        _check_no_training(given)
        cohort = workflow.load_mimic(folder, task=task, test_patients=test_patients, split_seed=split_seed)
        show(cohort)
        if out:
            print(f"\nThe stays, with their labels, groups and split: {cohort.to_csv(out / 'cohort.csv')}")
    elif seeds is None or out is None:
        raise RealgapError("Training needs --seeds and --out. For the cohort and labels alone, add --cohort-only.")
    else:
        show(workflow.mimic(**given))


def _check_no_training(given: Mapping[str, Any]) -> None:
    unset = {name for name in ("leaky_notes", "crossed") if not given[name]}
    if unused := [f"--{name.replace('_', '-')}" for name in given if name not in {*_OF_THE_COHORT, *unset}]:
        raise RealgapError(
            f"--cohort-only reads no notes and trains nothing, so it has no use for {', '.join(unused)}. "
            "Leave out one or the other."
        )
