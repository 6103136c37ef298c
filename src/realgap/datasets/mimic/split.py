"""One split by patient, the same for every task."""

import hashlib
from os import PathLike

import polars as pl

from realgap.checks import check_count
from realgap.data.tables.failures import reading
from realgap.data.tables.sources import existing_file
from realgap.data.tables.text import find_encoding, open_text
from realgap.errors import RealgapError

TEST_SHARE, VALIDATION_SHARE = 0.15, 0.2
"""Of all patients, and of the others."""


def split_patients(subjects: pl.Series, test_list: str | PathLike[str] | None, state: int) -> pl.Series:
    """Each stay's part. It follows from a hash of the patient's id, so it is the same whoever else is in the files."""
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
