"""`realgap.acs` and `realgap.load_acs`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from realgap.datasets.acs.download import check, fetch
from realgap.datasets.acs.records import HOUSEHOLD, WEIGHT, read_task, usual_split
from realgap.datasets.acs.tasks import QUANTITIES, TASKS, find_task
from realgap.errors import RealgapError
from realgap.files import usable_cache
from realgap.options.declare import FilePath, option, takes
from realgap.options.judging import Confidence
from realgap.options.training import Caching, Resampling
from realgap.report.progress import progress_bar
from realgap.results.audit import Audit
from realgap.results.run import Run
from realgap.training.settings import Progress, Workers
from realgap.workflows.audit import audit
from realgap.workflows.sweep import Estimator, sweep

METRICS = ("selection_rate", "fpr", "fnr", "ppv", "npv", "accuracy")
REPORT = "report.html"


class Downloads(Caching):
    states: str | Sequence[str] | None = option("CODE", default=None, spelling="--state", repeats=True)
    """A state to download, such as TN."""
    year: int | None = option("YEAR", default=None)
    """The survey's year, from 2014."""
    horizon: int | None = option("1|5", default=None)
    """The 1-year or the 5-year file. Default: 1."""
    base_url: str | None = option("URL", default=None)
    """A mirror of the Census Bureau's files."""


class CensusOptions(Downloads, Progress):
    task: str = option("NAME", default="employment", listed=TASKS)
    """What to predict."""
    file: FilePath | None = option("FILE", default=None)
    """A person file, as a zip or CSV, in place of a download."""
    all_races: bool = False
    """All nine races, not White, Black and Other."""


class AcsOptions(CensusOptions, Resampling, Workers, Confidence):
    out: FilePath = option("RUN")
    """The folder for the run, its audit and its report."""
    model: str | Estimator | Callable[..., object] = option("NAME", default="svc")
    """Any model of a sweep. svc is an RBF support vector classifier, judged by its decisions."""
    seeds: int = option("K", default=1)
    """How many pairs of a shuffle seed and an initialisation seed."""
    intersect: bool = False
    """Also audit race by sex."""
    weighted: bool = False
    """Use the survey's weights."""
    households: bool | None = option(default=None, spelling="--households/--no-households")
    """Keep each household on one side of the split (default), and do not split by person."""


@takes(CensusOptions)
def load_acs(options: CensusOptions) -> pl.DataFrame:
    """One of the eight census tasks as a plain table.

    Returns
    -------
    polars.DataFrame
        A row for each person, with the task's features, its label, ``race`` and ``sex``.

    Examples
    --------
    >>> table = load_acs(states="TN", year=2018, task="income")  # doctest: +SKIP
    """
    task, year, all_races = find_task(options.task), options.year, options.all_races
    codes = [options.states] if isinstance(options.states, str) else options.states or []
    if options.file is not None:
        given = options.of(Downloads) | {"states": codes or None}
        if unused := [each.flag for name, each in Downloads.declared.items() if given[name] is not None]:
            raise RealgapError(f"With --file nothing is downloaded, so there is no use for {', '.join(unused)}.")
        return read_task(options.file, task, all_races=all_races)
    if not codes or year is None:
        raise RealgapError("Give --state and --year to download the records, or else --file.")

    def bar(title: str, size: int) -> Any:
        return progress_bar(title, 0, size or None, shown=options.progress)

    years = 1 if options.horizon is None else options.horizon
    codes = sorted({check(code, year, years) for code in codes})
    kept = usable_cache(options.cache, "acs")
    with nullcontext(kept) if kept else TemporaryDirectory() as folder:
        files = [fetch(code, year, years, options.base_url, Path(folder), bar) for code in codes]
        return pl.concat(read_task(each, task, all_races=all_races) for each in files)


@takes(AcsOptions)
def acs(options: AcsOptions) -> Audit:
    """Train a model on census records without their race, and audit it by race and sex.

    The same call resumes the run.

    Returns
    -------
    Audit
        It is also left in `out`, beside the run, as audit.json and report.html.

    Examples
    --------
    >>> print(acs(states="TN", year=2018, out="tennessee"))  # doctest: +SKIP
    """
    run = _train(load_acs(**options.of(CensusOptions)), options)
    result = audit(run, metrics=METRICS, intersect=options.intersect, confidence_level=options.confidence_level)
    result = replace(result, settings=result.settings | _search(result, run.search))
    for write, name in ((result.to_json, "audit.json"), (result.to_html, REPORT)):
        write(file := Path(run, name))
        file.chmod(0o600)  # like the run's own files, since the folder may be another user's
    return result


def _train(table: pl.DataFrame, options: AcsOptions) -> Run:
    task, households = find_task(options.task), options.households
    for asked, flag, column in ((options.weighted, "--weighted", WEIGHT), (households, "--households", HOUSEHOLD)):
        if asked and column not in table.columns:
            raise RealgapError(f"{flag} needs the column {column}, which this file lacks.")
    if len(table) < 2:
        raise RealgapError(f"The {task.name} task keeps too few of these records to train on.")
    if households is None:
        households = HOUSEHOLD in table.columns and table[HOUSEHOLD].drop_nulls().is_duplicated().any()
    features = [name for name in task.features if not name.startswith("RAC")]
    recipe: dict[str, Any] = {"categorical": [name for name in features if name not in QUANTITIES]}
    if isinstance(options.model, str) and options.model.strip().lower() == "svc":
        recipe = {"threshold": 0, "validation_share": 0}  # it takes codes as numbers, and its own decision is at 0
    return sweep(
        table,
        label=task.label,
        groups=["race", "sex"],
        features=features,
        model=options.model,
        seeds=options.seeds,
        out=options.out,
        split=None if households else usual_split(len(table)),
        cluster=HOUSEHOLD if households else False,
        weight=WEIGHT if options.weighted else None,
        **options.of(Resampling, Workers) | recipe,
    )


def _search(result: Audit, search: pl.DataFrame) -> dict[str, Any]:
    """The search for C as settings: its table, and a sentence for the report's method."""
    if search.is_empty():
        return {}
    tried = ", ".join(f"{c:g}" for c in search["C"])
    chosen = f" Cross-validation on the training rows chose C = {search.filter('chosen')['C'].item():g} from {tried}."
    return {"search": search.to_dicts(), "training": result.settings["training"] + chosen}
