"""`realgap.mimic` and `realgap.load_mimic`."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from realgap.analysis.result import Place
from realgap.analysis.run import Runs, summarise_runs
from realgap.analysis.stays import Stays, summarise_stays
from realgap.data.load.cohort import load_cohort
from realgap.data.load.texts import Document
from realgap.datasets.mimic.files import Folder
from realgap.datasets.mimic.notes import find_notes, read_notes
from realgap.datasets.mimic.split import split_patients
from realgap.datasets.mimic.stays import GROUPS, Cohort, is_eligible, outcome, select_stays
from realgap.datasets.mimic.tasks import Task, Window, find_tasks
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.report.progress import progress_bar
from realgap.training.split import check_parts
from realgap.training.text.recipe import Recipe, require
from realgap.wording import listing
from realgap.workflows import heads

ENCODER = "emilyalsentzer/Bio_ClinicalBERT"
_LEAKY = Note(
    "leaky-notes",
    "The model read all of each patient's notes, including those written after the outcome. "
    "Its scores are no predictions.",
)
_CODING = Note("states-outcome", "The model read discharge summaries, which list the diagnoses: this is coding.")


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
    return _summary(_cohort(folder, test_patients, split_seed), tasks)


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
    training = heads.Training(settings, seeds, crossed, threshold, cache, device, jobs, scheduler, progress)
    folders = dict(zip(tasks, heads.run_folders(out, [each.name for each in tasks]), strict=True))
    cohort, windows = _cohort(folder, test_patients, split_seed), list(dict.fromkeys(each.window for each in tasks))
    files = find_notes(Folder(notes or folder), cohort.version, windows)
    enough = settings.chunks * training.encoder.chunk_tokens  # a wrong encoder should fail before the long read
    with progress_bar("Reading notes", 0, None, shown=progress) as advance:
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
            ready[each] = _task(stays.table, each, folders[each], _caveats(each, cohort.version, leaky_notes))
        except RealgapError as error:
            refusals[each.name] = error
    if not ready:
        raise next(iter(refusals.values()))
    for window in windows:
        if own := {each: made for each, made in ready.items() if each.window == window}:
            by_stay = found.pop(window)
            corpus = training.of_texts(
                [by_stay[stay] for stay in stays.table.drop_nulls(next(iter(own)).name)["stay_id"]]
            )
            about = {
                "release": stays.release,
                "window": window,
                "leaky_notes": bool(leaky_notes) and window != "first note",
            }
            training.run(corpus, list(own.values()), about | {"split_seed": int(split_seed)})
    skipped = f"Not trained, since a part of the split lacks positives or negatives: {listing(list(refusals), 60)}."
    return summarise_runs(
        out, [made.folder for made in ready.values()], [Note("tasks-skipped", skipped)] * bool(refusals)
    )


def _cohort(folder: Place, test_patients: Place | None, split_seed: int) -> Cohort:
    cohort = select_stays(Folder(folder))
    if cohort.stays.is_empty():
        step = next(name for name, left in cohort.flow if left.is_empty())
        raise RealgapError(f"No stay is left in the cohort: there is none {step}. Are the files of one release?")
    split = split_patients(cohort.stays["subject_id"], test_patients, split_seed)
    return replace(cohort, stays=cohort.stays.with_columns(split))


def _summary(
    cohort: Cohort, tasks: Sequence[Task], notes: Mapping[Window, Mapping[int, Document]] | None = None
) -> Stays:
    flow, takes_part = list(cohort.flow), {}
    for window, task in {each.window: each for each in tasks}.items():
        takes_part[window] = is_eligible(task)
        if not task.categories:
            flow.append(("mortality: 48 hours or more", cohort.stays.filter(takes_part[window])))
        if notes is not None:
            takes_part[window] &= pl.col("stay_id").is_in(list(notes[window]))
            flow.append((f"{window}: with a note", cohort.stays.filter(takes_part[window])))
    labels = {task.name: pl.when(takes_part[task.window]).then(outcome(task).cast(pl.Int8)) for task in tasks}
    table = cohort.stays.select("subject_id", "hadm_id", "stay_id", *GROUPS, "split", **labels)
    return summarise_stays(
        "MIMIC-III" if cohort.version == 3 else "MIMIC-IV",
        table.filter(pl.any_horizontal(pl.col(*labels).is_not_null())),
        flow,
        {task.name: (task.abbreviation, task.title, task.window) for task in tasks},
        GROUPS,
        cohort.notes,
    )


def _task(table: pl.DataFrame, task: Task, folder: Path, caveats: tuple[Note, ...]) -> heads.Task:
    if (own := table.drop_nulls(task.name)).is_empty():
        raise RealgapError(f"No stay has a usable note for {task.name}.")
    # An attribute that is known of nobody has nothing to compare.
    groups = [name for name in GROUPS if own[name].count()]
    cohort = load_cohort(own, label=task.name, groups=groups, cluster="subject_id", split="split")
    assert cohort.part is not None
    check_parts(cohort.rows, cohort.part)
    return heads.Task(replace(cohort.rows, notes=caveats), cohort.part, np.arange(len(own)), folder)


def _caveats(task: Task, version: int, leaky: bool) -> tuple[Note, ...]:
    if leaky and task.window != "first note":
        return (_LEAKY,)
    return (_CODING,) if version == 4 and task.window == "whole stay" else ()
