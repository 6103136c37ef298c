"""The stays of a MIMIC folder, split by patient and labelled for some tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike

import polars as pl

from realgap.data.load.texts import Document
from realgap.datasets.mimic.files import Folder
from realgap.datasets.mimic.split import split_patients
from realgap.datasets.mimic.stays import GROUPS, MimicCohort, is_eligible, outcome, select_stays
from realgap.datasets.mimic.tasks import MimicTask, Window
from realgap.errors import RealgapError
from realgap.notes import Note

_LEAKY = Note(
    "leaky-notes",
    "The model read all of each patient's notes, including those written after the outcome. "
    "Its scores are no predictions.",
)
_CODING = Note("states-outcome", "The model read discharge summaries, which list the diagnoses: this is coding.")


def load_stays(folder: str | PathLike[str], test_patients: str | PathLike[str] | None, split_seed: int) -> MimicCohort:
    cohort = select_stays(Folder(folder))
    if cohort.stays.is_empty():
        step = next(name for name, left in cohort.flow if left.is_empty())
        raise RealgapError(f"No stay is left in the cohort: there is none {step}. Are the files of one release?")
    split = split_patients(cohort.stays["subject_id"], test_patients, split_seed)
    return replace(cohort, stays=cohort.stays.with_columns(split))


def label_stays(
    cohort: MimicCohort, tasks: Sequence[MimicTask], notes: Mapping[Window, Mapping[int, Document]] | None
) -> tuple[pl.DataFrame, list[tuple[str, pl.DataFrame]]]:
    """The stays that take part in any of the tasks, with a column for each; and the stays that each step leaves."""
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
    return table.filter(pl.any_horizontal(pl.col(*labels).is_not_null())), flow


def caveats(task: MimicTask, release: str, *, leaky: bool) -> tuple[Note, ...]:
    """What a run of this task must say of the notes that it read."""
    if leaky:
        return (_LEAKY,)
    return (_CODING,) if release == "MIMIC-IV" and task.window == "whole stay" else ()
