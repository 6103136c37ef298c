"""Each stay's notes, in one pass over the files and without holding more than the encoder will read."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from polars import col

from realgap.data.load.texts import Document
from realgap.data.tables.text import zstd
from realgap.datasets.mimic.files import Folder, stream
from realgap.datasets.mimic.stays import LASTS_48_HOURS
from realgap.datasets.mimic.tasks import Window

CATEGORIES = ("nursing", "physician", "nursing/other")
_NOISE = r"\[\*\*(?s:.*?)\*\*\]|[-_=]{2,}"  # de-identification tags and rules
_GRACE = 0.001  # hours, as in the benchmark


@dataclass(eq=False, repr=False, slots=True)
class _Packed(Sequence[str]):
    """Notes that stay compressed until they are read."""

    _notes: list[bytes]

    def __len__(self) -> int:
        return len(self._notes)

    def __getitem__(self, index: Any) -> Any:
        return zstd.decompress(self._notes[index]).decode()


@dataclass(repr=False, slots=True)
class _Newest:
    """The newest notes, as few as hold enough words. No word is less than a token."""

    notes: list[tuple[tuple[float, ...], bytes, int]] = field(default_factory=list)
    """A heap of each one's rank, text and number of words."""
    words: int = 0

    def add(self, rank: tuple[float, ...], words: int, text: bytes, enough: int) -> None:
        heapq.heappush(self.notes, (rank, text, words))
        self.words += words
        while self.words - self.notes[0][2] >= enough:
            self.words -= heapq.heappop(self.notes)[2]

    def packed(self) -> Document:
        return _Packed([text for _, text, _ in sorted(self.notes, reverse=True)])


def read_notes(
    files: dict[str, Path],
    version: int,
    stays: pl.DataFrame,
    windows: Collection[Window],
    enough: int,
    *,
    leaky: bool = False,
    advance: Callable[[int], None] = lambda _: None,
) -> dict[Window, dict[int, Document]]:
    """For each window, the notes of each stay that has any, newest first."""
    kept: dict[Window, dict[int, _Newest]] = {window: defaultdict(_Newest) for window in windows}
    hours = (col("charttime") - col("intime")).dt.total_seconds() / 3600
    inside = _inside(hours, version, leaky)
    packer = zstd.ZstdCompressor(level=1)
    known = stays.select("stay_id", "subject_id", "hadm_id", "intime", "los")
    for block in _blocks(files, version):
        advance(len(block))
        notes = block.filter("usable").drop_nulls("text").join(known, "subject_id", suffix="_of_stay")
        notes = notes.with_columns(hours=hours, **{window: inside[window].fill_null(False) for window in windows})
        notes = notes.filter(pl.any_horizontal(windows)).with_columns(col("text").str.replace_all(_NOISE, " "))
        for stay, time, category, raw, *within in notes.select("stay_id", "hours", "category", "text", *windows).rows():
            if not (words := raw.split(None, enough)[:enough]):
                continue
            text = packer.compress(" ".join(words).encode(), packer.FLUSH_FRAME)
            for window in (window for window, holds in zip(windows, within, strict=True) if holds):
                if window == "first note":  # the earliest, and one of Nursing/other only if there is nothing else
                    kept[window][stay].add((category != "nursing/other", -time), 1, text, 1)
                else:
                    kept[window][stay].add((float("-inf") if time is None else time,), len(words), text, enough)
    return {window: {stay: own.packed() for stay, own in by_stay.items()} for window, by_stay in kept.items()}


def find_notes(folder: Folder, version: int, windows: Collection[Window]) -> dict[str, Path]:
    """MIMIC-IV has no nursing notes. Its whole stay is the discharge summary, and its early notes are radiology's."""
    names = {"noteevents" if version == 3 else "discharge" if each == "whole stay" else "radiology" for each in windows}
    hint = " Give the notes' folder as --notes or, for the cohort and labels alone, add --cohort-only."
    return {name: folder.require(name, hint) for name in sorted(names)}


def _inside(hours: pl.Expr, version: int, leaky: bool) -> dict[Window, pl.Expr]:
    same_admission, summary = col("hadm_id") == col("hadm_id_of_stay"), col("category") == "discharge"
    in_stay = same_admission & ~summary & (hours >= 0) & (hours < col("los") * 24 + _GRACE)
    early = in_stay & (hours < 48 + _GRACE)
    whole = in_stay if version == 3 else same_admission & summary
    if leaky:
        return {"first 48 hours": pl.lit(True), "whole stay": pl.lit(True), "first note": early}
    return {"first 48 hours": early & LASTS_48_HOURS, "whole stay": whole, "first note": early}


def _blocks(files: dict[str, Path], version: int) -> Iterator[pl.DataFrame]:
    kinds = {"subject_id": int, "hadm_id": int, "charttime": pl.Datetime, "text": str}
    for name, file in files.items():
        if version == 4:
            yield from (block.with_columns(category=pl.lit(name), usable=True) for block in stream(file, kinds))
            continue
        for block in stream(file, kinds | {"category": str, "iserror": float}):
            category = col("category").str.to_lowercase()
            yield block.with_columns(category, usable=category.is_in(CATEGORIES) & col("iserror").fill_null(0).eq(0))
