"""A MIMIC cohort in brief: how it was chosen, who is in it, and how common each outcome is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import polars as pl

from realgap.analysis.result import Place, Result
from realgap.data.parts import PARTS
from realgap.data.predictions import MISSING
from realgap.files import marked_by, write_output
from realgap.notes import Note

_IS_COHORT = marked_by(rb"\Asubject_id,hadm_id,stay_id,sex,ethnicity,language,insurance,split,")


@dataclass(frozen=True, repr=False, eq=False)
class Stays(Result):
    """The cohort of some MIMIC tasks. Printing it and its JSON give counts, and no rows."""

    kind: ClassVar[str] = "stays"

    release: str
    notes: tuple[Note, ...]
    flow: pl.DataFrame
    """The stays and patients that each step leaves."""
    sizes: pl.DataFrame
    """The paper's Table 1: stays by window, attribute, group and part of the split."""
    prevalence: pl.DataFrame
    """The paper's Table A.1: a row per task."""
    table: pl.DataFrame = field(repr=False)
    """A row per stay: its ids, groups and split, and a 0/1 column for each task, null where it takes no part."""

    def to_csv(self, path: Place) -> Path:
        """Write the rows to a file that only you can read."""
        write_output(path, self.table.write_csv().encode(), _IS_COHORT, private=True)
        return Path(path)


def summarise_stays(
    release: str,
    table: pl.DataFrame,
    flow: Sequence[tuple[str, pl.DataFrame]],
    tasks: Mapping[str, tuple[str, str, str]],
    groups: Sequence[str],
    notes: Sequence[Note],
) -> Stays:
    """`tasks` gives each label column's abbreviation, title and window."""
    steps = [(step, len(left), left["subject_id"].n_unique()) for step, left in flow]
    by_part = [(pl.col("split") == part).sum().cast(pl.Int64).alias(part) for part in PARTS]
    sizes = [
        table.drop_nulls(name)
        .group_by(group=pl.col(attribute).fill_null(MISSING))
        .agg(by_part)
        .sort(pl.sum_horizontal(PARTS), "group", descending=[True, False])
        .select(pl.lit(window).alias("window"), pl.lit(attribute).alias("attribute"), pl.all())
        for window, name in {about[2]: name for name, about in tasks.items()}.items()
        for attribute in groups
    ]
    rates = [
        (name, *about, table[name].count(), table[name].sum(), table[name].mean()) for name, about in tasks.items()
    ]
    columns = ["task", "abbreviation", "title", "window", "n", "n_positive", "prevalence"]
    return Stays(
        release,
        tuple(notes),
        pl.DataFrame(steps, ["step", "stays", "patients"], orient="row"),
        pl.concat(sizes),
        pl.DataFrame(rates, columns, orient="row", infer_schema_length=None),
        table,
    )
