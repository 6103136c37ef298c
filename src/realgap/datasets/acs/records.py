"""From a file of person records, of any year, to a task's table."""

from os import PathLike

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import Column
from realgap.data.columns.numbers import to_numbers
from realgap.data.columns.spelling import BLANK, TRUTH, key
from realgap.data.tables.names import Header
from realgap.data.tables.sources import open_table
from realgap.datasets.acs.tasks import RACES, SEXES, TASKS, CensusTask
from realgap.errors import RealgapError
from realgap.wording import listing

# Columns that later years renamed, and their codes in the old terms: RELSHIPP and JWTRNS came in 2019, STATE in 2023.
_RELATIONSHIPS = (0, 1, 13, 1, 13, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 17)
_SUCCESSORS = {
    "RELP": ("RELSHIPP", dict(enumerate(_RELATIONSHIPS, start=20))),
    "JWTR": ("JWTRNS", {3: 4, 4: 5, 5: 3}),
    "ST": ("STATE", {}),
}
WEIGHT, HOUSEHOLD = "PWGTP", "SERIALNO"


def read_task(file: str | PathLike[str], task: CensusTask, *, all_races: bool = False) -> pl.DataFrame:
    """The task's features and label, `race` and `sex` by name, and the weight and household if the file has them."""
    table = open_table(file, ["RAC1P", "SEX"])
    header = table.header
    if lacking := _lacking(header, task):
        fitting = [other.name for other in TASKS.values() if not _lacking(header, other)]
        hint = f" It does have the columns of --task {' or '.join(fitting)}." if fitting else ""
        raise RealgapError(f"{header.source} lacks {listing(lacking)}, which the {task.name} task needs.{hint}")
    wanted = [*task.features, task.target, "RAC1P", *task.filtered_on, WEIGHT, HOUSEHOLD]
    sources = {name: source for name in wanted if (source := _source(header, name))}

    # Each run of rows becomes numbers at once, so that the text of a large file is never held.
    pieces: dict[str, list[pl.Series]] = {source: [] for source in sources.values()}
    for piece in table.pieces(list(pieces)):
        pieces[piece.name].append(_values(piece, is_target=piece.name == sources[task.target]))
    if not any(map(len, pieces[sources["SEX"]])):
        raise RealgapError(f"There are no rows in {header.source}, only column names.")
    records = pl.DataFrame({name: pl.concat(pieces.pop(source)) for name, source in sources.items()})
    renamed = {name: _SUCCESSORS[name][1] for name in sources if not header.holds(name)}
    records = records.with_columns(pl.col(name).replace(codes) for name, codes in renamed.items() if codes)

    # A prepared extract's target is already 0 or 1, as no raw one is, and its rows are already chosen.
    target = records[task.target]
    if (target == 0).any() and target.drop_nulls().is_in([0.0, 1.0]).all():
        label = pl.col(task.target)
    else:
        if unfiltered := [name for name in task.filtered_on if name not in sources]:
            raise RealgapError(f"{header.source} lacks {listing(unfiltered)}, by which the task chooses its rows.")
        records, label = records.filter(*task.keep or [True]), task.positive.fill_null(False)

    races = RACES if all_races else {code: name if code <= 2 else "Other" for code, name in RACES.items()}
    return records.select(
        pl.col(task.features).fill_null(0),
        label.cast(pl.Int8).alias(task.label),
        pl.col("RAC1P").cast(int).replace_strict(races, default=None).alias("race"),
        pl.col("SEX").cast(int).replace_strict(SEXES, default=None).alias("sex"),
        *(name for name in (WEIGHT, HOUSEHOLD) if name in sources),
    )


def _source(header: Header, name: str) -> str | None:
    """The file's own column for one of ours."""
    candidates = (name, _SUCCESSORS[name][0]) if name in _SUCCESSORS else (name,)
    return next((header.find(each) for each in candidates if header.holds(each)), None)


def _lacking(header: Header, task: CensusTask) -> list[str]:
    return [name for name in (*task.features, task.target) if not _source(header, name)]


def _values(piece: Column, *, is_target: bool) -> pl.Series:
    if piece.name.strip().upper() == HOUSEHOLD:
        return piece.values.cast(pl.String)
    if is_target and key(piece.values.cast(pl.String).str.strip_chars().max()) in TRUTH.keys() - {"0", "1"}:
        texts, codes = piece.distinct
        if set(words := [*map(key, texts)]) <= {BLANK, *TRUTH}:
            return pl.Series(np.array([TRUTH.get(word, np.nan) for word in words], float)[codes], nan_to_null=True)
    numbers = to_numbers(piece, "Correct the cell, or empty it.")
    return pl.Series(numbers.astype(np.float64, copy=False), nan_to_null=True)


def usual_split(n_rows: int) -> NDArray[np.str_]:
    """The usual notebook's 80/20 split, so that its figures can be matched."""
    from sklearn.model_selection import train_test_split

    _, test = train_test_split(rows := np.arange(n_rows), test_size=0.2, random_state=0)
    return np.where(np.isin(rows, test), "test", "train")
