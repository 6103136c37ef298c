"""The stays of a MIMIC folder, split by patient and labelled for some tasks."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike

import polars as pl

from realgap.checks import check_count
from realgap.data.load.texts import Document
from realgap.data.tables.failures import reading
from realgap.data.tables.sources import existing_file
from realgap.data.tables.text import find_encoding, open_text
from realgap.datasets.mimic.files import Folder
from realgap.datasets.mimic.stays import GROUPS, LASTS_48_HOURS, MimicCohort, select_stays
from realgap.datasets.mimic.tasks import MimicTask, Window
from realgap.errors import RealgapError
from realgap.notes import Note

TEST_SHARE, VALIDATION_SHARE = 0.15, 0.2
"""Of all patients, and of the others."""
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
    split = _split_patients(cohort.stays["subject_id"], test_patients, split_seed)
    return replace(cohort, stays=cohort.stays.with_columns(split))


def _split_patients(subjects: pl.Series, test_list: str | PathLike[str] | None, state: int) -> pl.Series:
    """Each stay's part, by a hash of the patient's id: the same for every task, whoever else is in the files."""
    check_count("--split-seed", state, 0, 2**32)
    listed = None if test_list is None else _test_patients(test_list)
    if listed is not None and not subjects.is_in(listed).any():
        raise RealgapError(f"No patient of {test_list} is in this cohort. The benchmark's list is for MIMIC-III.")

    def part(subject: int) -> str:
        digest = hashlib.sha256(f"{int(state)}:{subject}".encode()).digest()
        first, second = (int.from_bytes(half) / 2**128 for half in (digest[:16], digest[16:]))
        if first < TEST_SHARE if listed is None else subject in listed:
            return "test"
        return "validation" if second < VALIDATION_SHARE else "train"

    return pl.Series("split", list(map(part, subjects)), pl.String)


def _test_patients(file: str | PathLike[str]) -> set[int]:
    """An id a line, or the benchmark's own id and 0/1 flag. A header or title is passed over."""
    path = existing_file(str(file))
    with reading(path, "a list of patients"), open_text(path, find_encoding(path)) as stream:
        lines = pl.Series(stream.read().splitlines(), dtype=pl.String)
    lines = lines.str.replace_all(r'["\s,;|]+', " ").str.strip_chars()
    found = lines.str.extract_groups(r"^(?<subject>\d{1,15})(?:\.0+)?(?: (?<flag>[01])(?:\.0+)?)?$").struct.unnest()
    listed = found["subject"].is_not_null()
    unread = ~listed & (lines != "") & ((listed.cum_sum() > 0) | lines.str.contains(r"^\d"))
    unread |= listed & found["flag"].is_null() & (found["flag"].count() > 0)
    if unread.any() or not listed.any():
        raise RealgapError(
            f"{path.name} must list a subject_id a line, alone or with a 0/1 test flag, but line "
            f"{(unread.arg_max() or 0) + 1} does not."
        )
    return set(found.filter(listed, pl.col("flag").ne_missing("0"))["subject"].cast(int))


def label_stays(
    cohort: MimicCohort, tasks: Sequence[MimicTask], notes: Mapping[Window, Mapping[int, Document]] | None
) -> tuple[pl.DataFrame, list[tuple[str, pl.DataFrame]]]:
    """The stays that take part in any of the tasks, with a column for each; and the stays that each step leaves."""
    flow, takes_part = list(cohort.flow), {}
    for window, task in {each.window: each for each in tasks}.items():
        takes_part[window] = pl.lit(True) if task.categories else LASTS_48_HOURS
        if not task.categories:  # mortality is predicted after 48 hours, so only for stays that long
            flow.append(("mortality: 48 hours or more", cohort.stays.filter(takes_part[window])))
        if notes is not None:
            takes_part[window] &= pl.col("stay_id").is_in(list(notes[window]))
            flow.append((f"{window}: with a note", cohort.stays.filter(takes_part[window])))
    labels = {task.name: pl.when(takes_part[task.window]).then(_outcome(task).cast(pl.Int8)) for task in tasks}
    table = cohort.stays.select("subject_id", "hadm_id", "stay_id", *GROUPS, "split", **labels)
    return table.filter(pl.any_horizontal(pl.col(*labels).is_not_null())), flow


def _outcome(task: MimicTask) -> pl.Expr:
    is_diagnosed = pl.col("categories").list.eval(pl.element().is_in(task.categories)).list.any()
    return is_diagnosed if task.categories else pl.col("died")


def caveats(task: MimicTask, release: str, *, leaky: bool) -> tuple[Note, ...]:
    """What a run of this task must say of the notes that it read."""
    if leaky:
        return (_LEAKY,)
    return (_CODING,) if release == "MIMIC-IV" and task.window == "whole stay" else ()
