"""A MIMIC cohort in brief: how it was chosen, who is in it, and how common each outcome is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import polars as pl

from realgap.data.load.texts import Document
from realgap.data.parts import PARTS
from realgap.data.predictions import MISSING
from realgap.datasets.mimic.cohort import label_stays
from realgap.datasets.mimic.stays import GROUPS, MimicCohort
from realgap.datasets.mimic.tasks import MimicTask, Window
from realgap.files import marked_by, write_output
from realgap.notes import Note
from realgap.options.declare import FilePath
from realgap.results.base import Result

_IS_COHORT = marked_by(rb"\Asubject_id,hadm_id,stay_id,sex,ethnicity,language,insurance,split,")


@dataclass(frozen=True, repr=False, eq=False)
class Stays(Result):
    """The cohort of some MIMIC tasks, as `load_mimic` gives it. Printing it and its JSON give counts, and no rows.

    Attributes
    ----------
    release : {"MIMIC-III", "MIMIC-IV"}
        Which one the files are from.
    notes : tuple of Note
        Where the cohort departs from the benchmark's.
    flow : polars.DataFrame
        A row for each `step` of the selection, with the `stays` and `patients` that it leaves.
    sizes : polars.DataFrame
        The paper's Table 1: for each `window`, `attribute` and `group`, the stays in `train`, `validation` and `test`.
    prevalence : polars.DataFrame
        The paper's Table A.1: for each `task`, its `abbreviation`, `title` and `window`, its stays (`n`), the positive
        ones (`n_positive`) and their share (`prevalence`).
    table : polars.DataFrame
        A row for each stay, which is patient data: `subject_id`, `hadm_id`, `stay_id`, `sex`, `ethnicity`,
        `language`, `insurance`, `split`, and a 0/1 column for each task, null where the stay takes no part in it.

    See Also
    --------
    load_mimic : Reads the files.
    mimic : Also trains on the stays' notes.

    Examples
    --------
    With MIMIC's files in a folder:

    >>> stays = realgap.load_mimic("mimic-iv", task=["ihm", "shock"])  # doctest: +SKIP
    >>> stays.prevalence["task"].to_list()  # doctest: +SKIP
    ['ihm', 'shock']
    """

    kind: ClassVar[str] = "stays"

    release: str
    notes: tuple[Note, ...]
    flow: pl.DataFrame
    sizes: pl.DataFrame
    prevalence: pl.DataFrame
    table: pl.DataFrame = field(repr=False)

    def to_csv(self, path: FilePath) -> Path:
        """Write `table` to a CSV file that only you can read.

        Parameters
        ----------
        path : str or path-like
            A new file, or an earlier copy of a cohort. Any other file is not overwritten.

        Returns
        -------
        pathlib.Path
            The file.
        """
        write_output(path, self.table.write_csv().encode(), _IS_COHORT, private=True)
        return Path(path)


def summarise_stays(
    cohort: MimicCohort, tasks: Sequence[MimicTask], texts: Mapping[Window, Mapping[int, Document]] | None = None
) -> Stays:
    table, steps = label_stays(cohort, tasks, texts)
    kept = [(step, len(left), left["subject_id"].n_unique()) for step, left in steps]
    flow = pl.DataFrame(kept, ["step", "stays", "patients"], orient="row")
    by_part = [(pl.col("split") == part).sum().cast(pl.Int64).alias(part) for part in PARTS]
    sizes = [
        table.drop_nulls(name)
        .group_by(group=pl.col(attribute).fill_null(MISSING))
        .agg(by_part)
        .sort(pl.sum_horizontal(PARTS), "group", descending=[True, False])
        .select(pl.lit(window).alias("window"), pl.lit(attribute).alias("attribute"), pl.all())
        for window, name in {task.window: task.name for task in tasks}.items()
        for attribute in GROUPS
    ]
    labels = {(task.name, task.abbreviation, task.title, task.window): table[task.name] for task in tasks}
    rates = [(*about, label.count(), label.sum(), label.mean()) for about, label in labels.items()]
    columns = ["task", "abbreviation", "title", "window", "n", "n_positive", "prevalence"]
    prevalence = pl.DataFrame(rates, columns, orient="row", infer_schema_length=None)
    release = "MIMIC-III" if cohort.version == 3 else "MIMIC-IV"
    return Stays(release, tuple(cohort.notes), flow, pl.concat(sizes), prevalence, table)
