"""`realgap.mimic` and `realgap.load_mimic`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from realgap.data.load.cohort import load_cohort
from realgap.datasets.mimic.cohort import caveats, load_stays
from realgap.datasets.mimic.files import Folder
from realgap.datasets.mimic.notes import find_notes, read_notes
from realgap.datasets.mimic.stays import GROUPS
from realgap.datasets.mimic.tasks import MimicTask, find_tasks
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.options.declare import FilePath, Options, option, takes
from realgap.options.training import Caching, Devices
from realgap.report.progress import progress_bar
from realgap.results.run import Runs, summarise_runs
from realgap.results.stays import Stays, summarise_stays
from realgap.runs.layout import run_folders
from realgap.training.run import Problem, train_runs
from realgap.training.settings import SweepSettings, Workers, WorkerSettings
from realgap.training.split import check_parts
from realgap.training.text.corpus import Corpus, load_encoder
from realgap.training.text.recipe import Heads, Recipe, require
from realgap.training.text.trainer import HeadTrainer, get_ready
from realgap.wording import listing

ENCODER = "emilyalsentzer/Bio_ClinicalBERT"


class CohortOptions(Options):
    folder: FilePath = option("DIR", kw_only=False)
    """MIMIC-III or MIMIC-IV, as .csv or .csv.gz files."""
    task: str | Sequence[str] = "all"
    """ihm; a phenotype such as shock or shock-first-note; any-acute, any-chronic or any-disease; or a set: all (the
    paper's 26), phenotypes, combined or first-note (the 29 of its Table B.1)."""
    test_patients: FilePath | None = option("FILE", default=None)
    """The benchmark's list of test patients."""
    split_seed: int = option("N", default=0)
    """The random state of the split by patient."""


class MimicOptions(CohortOptions, SweepSettings, Heads, Caching, Devices, Workers):
    task: str | Sequence[str] = option("NAME", repeats=True)
    notes: FilePath | None = option("DIR", default=None)
    """Where the notes are, if not in the same folder."""
    leaky_notes: bool = False
    """Use all of a patient's notes, even later ones, as the paper's code did."""
    encoder: str | FilePath = option("ID", default=ENCODER)
    """A Hugging Face id or a folder."""


@takes(CohortOptions)
def load_mimic(options: CohortOptions) -> Stays:
    """The cohort, labels, groups and split of some tasks. It needs neither the notes nor PyTorch.

    Returns
    -------
    Stays
        Its ``table`` has a row for each stay, and a column for each task. Print it to see how they were chosen.

    Examples
    --------
    >>> load_mimic("mimic-iii", task=["ihm", "shock"]).table.write_parquet("cohort.parquet")  # doctest: +SKIP
    """
    tasks = find_tasks(options.task)
    return summarise_stays(load_stays(options.folder, options.test_patients, options.split_seed), tasks)


@takes(MimicOptions)
def mimic(options: MimicOptions) -> Runs:
    """Train the clinical paper's classifier on its MIMIC tasks under many seeds. Needs the extra `text`.

    It builds the cohort of `load_mimic`, reads each stay's notes, and trains heads on them as `text` does. The same
    call resumes or extends the runs.

    Returns
    -------
    Runs
        A `Run` for each task that could be trained, and a note that names any other.

    Examples
    --------
    >>> runs = mimic("mimic-iii", task="all", seeds=1000, out="runs", preset="paper")  # doctest: +SKIP
    >>> runs["ihm"].seeds  # doctest: +SKIP
    """
    tasks, leaky = find_tasks(options.task), options.leaky_notes
    recipe = Recipe.with_preset(**options.of(Heads), encoder=options.encoder, keep="first")  # the newest note is first
    if leaky and all(each.window == "first note" for each in tasks):
        raise RealgapError("A first-note task reads one note, so --leaky-notes does nothing. Leave it out.")
    require("torch", "transformers")
    workers = WorkerSettings(**options.of(Workers))
    get_ready(recipe, options, workers)
    folders = dict(zip(tasks, run_folders(options.out, [each.name for each in tasks]), strict=True))

    cohort = load_stays(options.folder, options.test_patients, options.split_seed)
    windows = list(dict.fromkeys(each.window for each in tasks))
    files = find_notes(Folder(options.notes or options.folder), cohort.version, windows)
    encoder, bar = load_encoder(recipe, options.device), partial(progress_bar, shown=options.progress)
    enough = recipe.chunks * encoder.chunk_tokens  # a wrong encoder should fail before the long read
    with bar("Reading notes", 0, None) as advance:
        found = read_notes(files, cohort.version, cohort.stays, windows, enough, leaky=leaky, advance=advance)
    if not any(found.values()):
        raise RealgapError(
            f"No stay has a usable note in {listing([file.name for file in files.values()])}. The open demos have "
            "none. For the cohort and labels alone, add --cohort-only."
        )
    stays = summarise_stays(cohort, tasks, found)
    if options.progress:
        print(stays, end="\n\n", file=sys.stderr)

    ready, refusals = {}, {}
    for each in tasks:
        try:
            ready[each] = _problem(stays, each, folders[each], options.split_seed, leaky=leaky)
        except RealgapError as error:
            refusals[each.name] = error
    if not ready:
        raise next(iter(refusals.values()))
    for window in windows:
        if own := {each: made for each, made in ready.items() if each.window == window}:
            by_stay, ids = found.pop(window), stays.table.drop_nulls(next(iter(own)).name)["stay_id"]
            corpus = Corpus.of_texts([by_stay[stay] for stay in ids], encoder, options.cache, bar)
            train_runs(HeadTrainer(recipe, corpus, options.device), list(own.values()), options, workers, bar)
    skipped = f"Not trained, since a part of the split lacks positives or negatives: {listing(list(refusals), 60)}."
    notes = [Note("tasks-skipped", skipped)] if refusals else []
    return summarise_runs(options.out, [made.folder for made in ready.values()], notes)


def _problem(stays: Stays, task: MimicTask, folder: Path, split_seed: int, *, leaky: bool) -> Problem:
    if (own := stays.table.drop_nulls(task.name)).is_empty():
        raise RealgapError(f"No stay has a usable note for {task.name}.")
    # An attribute that is known of nobody has nothing to compare.
    groups = [name for name in GROUPS if own[name].count()]
    cohort = load_cohort(own, label=task.name, groups=groups, cluster="subject_id", split="split")
    assert cohort.part is not None
    check_parts(cohort.rows, cohort.part)
    leaky = bool(leaky) and task.window != "first note"
    rows = replace(cohort.rows, notes=caveats(task, stays.release, leaky=leaky))
    settings = {"release": stays.release, "window": task.window, "leaky_notes": leaky, "split_seed": int(split_seed)}
    return Problem(rows, cohort.part, np.arange(len(own)), folder, settings)
