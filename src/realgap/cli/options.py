"""Options that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from realgap.analysis.settings import named_pairs
from realgap.errors import RealgapError


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


FORMATS = "CSV, TSV, Excel, Parquet, Feather or JSON"
Table = Annotated[Path, typer.Argument(metavar="TABLE", help=f"{FORMATS}.")]
Label = Annotated[str | None, option("COL", "The true outcome.")]
RequiredLabel = Annotated[str, option("COL", "The true outcome.")]
Groups = Annotated[list[str] | None, option("COL", "An attribute to audit. Repeat for more.", "--group")]
Positive = Annotated[str | None, option("VALUE", "The label's positive value, against all others.")]
Cluster = Annotated[
    str | None, option("COL|none", "What ties rows together, such as a patient's id. Default: found in the table.")
]
Weight = Annotated[str | None, option("COL", "Sampling weights.")]
Missing = Annotated[list[str] | None, option("VALUE", "A value that means blank, such as '?'. Repeat for more.")]
BlankIsNegative = Annotated[bool, switch("--blank-is-negative", "An empty label means no.")]
Encoding = Annotated[str | None, option("NAME", "A text file's encoding, such as cp1251. Default: detected.")]
Bins = Annotated[list[str] | None, option("COL=18,65", "Cut a numeric attribute at these edges.")]
Intersect = Annotated[bool, switch("--intersect", "Also audit the intersection of the attributes.")]
Json = Annotated[Path | None, option("FILE", "Also write the result as JSON.", "--json")]

Threshold = Annotated[float | None, option("T", "Flag rows with score >= T. There is no default.")]
FlagRate = Annotated[float | None, option("R", "Flag each seed's top share R of rows.")]
Metrics = Annotated[
    list[str] | None,
    option(
        "NAME", "auc, selection_rate, tpr, fpr, ppv, npv, accuracy (the default set), fnr, specificity.", "--metric"
    ),
]
Reference = Annotated[
    list[str] | None, option("COL=VALUE", "Compare with this group, or with COL=rest. Default: the largest.")
]
Tolerance = Annotated[float | None, option("D", "The largest gap that does not matter, such as 0.05.")]
FlagIs = Annotated[str | None, option("benefit|harm", "What a flag is to a person, to say who is worse off.")]

Seeds = Annotated[int, option("K", "How many pairs of a shuffle seed and an initialisation seed.")]
Crossed = Annotated[bool, switch("--crossed", "Train the K x K grid, to learn which of the two seeds matters.")]
Out = Annotated[Path, option("RUN", "The folder for the run.")]
Split = Annotated[str | None, option("COL", "Your own split: train, validation or test.")]
SplitSeed = Annotated[int, option("N", "Another split. Default: 0.")]
SweepThreshold = Annotated[float | None, option("T", "Default: each seed's best F1 on the validation rows.")]
ResampleTrain = Annotated[bool, switch("--resample-train", "Draw each seed's training rows afresh.")]
Cache = Annotated[Path | None, option("DIR", "Where to keep what need not be fetched or worked out again.")]
Jobs = Annotated[int | None, option("N", "Trainings at a time. Default: all cores.")]
Scheduler = Annotated[str | None, option("ADDRESS", "Train on this Dask cluster. The rows travel to it.")]


def arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """A command's options as the arguments of its function, which has the same names and the same defaults."""
    chosen = {name: value for name, value in given.items() if value is not None}
    return chosen | ({"bins": _parse_bins(chosen["bins"])} if "bins" in chosen else {})


def _parse_bins(bins: list[str]) -> dict[str, list[float]]:
    try:
        return {column: [float(edge) for edge in edges.split(",")] for column, edges in named_pairs("--bins", bins)}
    except ValueError:
        raise RealgapError("--bins takes a column and its edges, as in --bins age=18,65.") from None
