"""`realgap.mimic` and `realgap.load_mimic`."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from realgap.analysis.result import Place
from realgap.analysis.run import Runs, summarise_runs
from realgap.analysis.stays import Stays, summarise_stays
from realgap.data.load.cohort import load_cohort
from realgap.data.load.texts import Document
from realgap.datasets.mimic.cohort import caveats, label_stays, load_stays
from realgap.datasets.mimic.files import Folder
from realgap.datasets.mimic.notes import find_notes, read_notes
from realgap.datasets.mimic.stays import GROUPS, MimicCohort
from realgap.datasets.mimic.tasks import MimicTask, Window, find_tasks
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.report.progress import progress_bar
from realgap.runs.layout import run_folders
from realgap.training.run import Problem, train_runs
from realgap.training.settings import SweepSettings, WorkerSettings
from realgap.training.split import check_parts
from realgap.training.text.corpus import Corpus, load_encoder
from realgap.training.text.recipe import Recipe, require
from realgap.training.text.trainer import HeadTrainer, get_ready
from realgap.wording import listing

ENCODER = "emilyalsentzer/Bio_ClinicalBERT"


def load_mimic(
    folder: Place, *, task: str | Sequence[str] = "all", test_patients: Place | None = None, split_seed: int = 0
) -> Stays:
    """The cohort, labels, groups and split of some tasks. It needs neither the notes nor PyTorch.

    Parameters
    ----------
    folder
        MIMIC-III or MIMIC-IV, as .csv or .csv.gz files.
    task
        "ihm", a phenotype such as "shock" or "shock-first-note", "any-acute", "any-chronic" or "any-disease"; or a
        set: "all" (the paper's 26), "phenotypes", "combined" or "first-note" (the 29 of its Table B.1).
    test_patients, split_seed
        A file with the benchmark's test patients; and the random state of the split by patient.
    """
    tasks = find_tasks(task)
    return _summary(load_stays(folder, test_patients, split_seed), tasks)


def mimic(
    folder: Place,
    *,
    task: str | Sequence[str],
    seeds: int,
    out: Place,
    test_patients: Place | None = None,
    split_seed: int = 0,
    notes: Place | None = None,
    leaky_notes: bool = False,
    encoder: Place | None = None,
    threshold: float | None = None,
    crossed: bool = False,
    cache: Place | None = None,
    device: str | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
    **recipe: Any,
) -> Runs:
    """Train the clinical paper's classifier on its MIMIC tasks under many seeds. Needs the extra `text`.

    Arguments that are not listed here are as in `load_mimic` and `text`. The same call resumes or extends the runs.

    Parameters
    ----------
    notes
        The folder of the notes, if they are not in `folder`.
    leaky_notes
        Whether to use all of a patient's notes, even those written after the outcome, as the paper's code did.
    encoder
        By default Bio_ClinicalBERT.
    recipe
        The settings of the chunks and heads that `text` takes, such as `preset` or `batch_size`.
    """
    if "keep" in recipe:
        raise RealgapError("MIMIC's chunks are always the most recent, so there is no `keep`.")
    recipe |= {"encoder": encoder or ENCODER, "keep": "first"}  # the newest note comes first
    tasks, settings = find_tasks(task), Recipe.of(**recipe)
    if leaky_notes and all(each.window == "first note" for each in tasks):
        raise RealgapError("A first-note task reads one note, so --leaky-notes does nothing. Leave it out.")
    require("torch", "transformers")
    sweep, workers = SweepSettings(seeds, crossed, threshold), WorkerSettings(jobs, scheduler=scheduler)
    get_ready(settings, sweep, workers)
    folders = dict(zip(tasks, run_folders(out, [each.name for each in tasks]), strict=True))
    cohort, windows = load_stays(folder, test_patients, split_seed), list(dict.fromkeys(each.window for each in tasks))
    files = find_notes(Folder(notes or folder), cohort.version, windows)
    model, bar = load_encoder(settings, device), partial(progress_bar, shown=progress)
    enough = settings.chunks * model.chunk_tokens  # a wrong encoder should fail before the long read
    with bar("Reading notes", 0, None) as advance:
        found = read_notes(files, cohort.version, cohort.stays, windows, enough, leaky=leaky_notes, advance=advance)
    if not any(found.values()):
        raise RealgapError(
            f"No stay has a usable note in {listing([file.name for file in files.values()])}. The open demos have "
            "none. For the cohort and labels alone, add --cohort-only."
        )
    stays = _summary(cohort, tasks, found)
    if progress:
        print(stays, end="\n\n", file=sys.stderr)

    ready, refusals = {}, {}
    for each in tasks:
        try:
            ready[each] = _problem(stays, each, folders[each], split_seed, leaky=leaky_notes)
        except RealgapError as error:
            refusals[each.name] = error
    if not ready:
        raise next(iter(refusals.values()))
    for window in windows:
        if own := {each: made for each, made in ready.items() if each.window == window}:
            by_stay, ids = found.pop(window), stays.table.drop_nulls(next(iter(own)).name)["stay_id"]
            corpus = Corpus.of_texts([by_stay[stay] for stay in ids], model, cache, bar)
            train_runs(HeadTrainer(settings, corpus, device), list(own.values()), sweep, workers, bar)
    skipped = f"Not trained, since a part of the split lacks positives or negatives: {listing(list(refusals), 60)}."
    return summarise_runs(
        out, [made.folder for made in ready.values()], [Note("tasks-skipped", skipped)] * bool(refusals)
    )


def _summary(
    cohort: MimicCohort, tasks: Sequence[MimicTask], notes: Mapping[Window, Mapping[int, Document]] | None = None
) -> Stays:
    table, flow = label_stays(cohort, tasks, notes)
    return summarise_stays(
        "MIMIC-III" if cohort.version == 3 else "MIMIC-IV",
        table,
        flow,
        {task.name: (task.abbreviation, task.title, task.window) for task in tasks},
        GROUPS,
        cohort.notes,
    )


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
