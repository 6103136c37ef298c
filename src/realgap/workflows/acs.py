"""`realgap.acs` and `realgap.load_acs`."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from realgap.analysis.audit.result import Audit
from realgap.data.cache import usable_cache
from realgap.datasets.acs.download import check, fetch
from realgap.datasets.acs.records import HOUSEHOLD, WEIGHT, read_task, usual_split
from realgap.datasets.acs.tasks import QUANTITIES, find_task
from realgap.errors import RealgapError
from realgap.report.progress import progress_bar
from realgap.workflows.audit import audit
from realgap.workflows.sweep import sweep

METRICS = ("selection_rate", "fpr", "fnr", "ppv", "npv", "accuracy")
REPORT = "report.html"


def load_acs(
    *,
    states: str | Sequence[str] | None = None,
    year: int | None = None,
    horizon: int | None = None,
    file: str | PathLike[str] | None = None,
    task: str = "employment",
    all_races: bool = False,
    base_url: str | None = None,
    cache: str | PathLike[str] | None = None,
    progress: bool = True,
) -> pl.DataFrame:
    """One of the eight census tasks as a plain table: its features, its label, `race` and `sex`.

    Parameters
    ----------
    states, year, horizon
        What to download: two-letter codes, and the 1-year file (the default) or the 5-year file.
    file
        Or else a person file of your own, as the Bureau's zip or a CSV.
    task
        employment, employment-filtered, income, health-insurance, public-coverage, travel-time,
        mobility or income-poverty-ratio.
    all_races
        All nine races, in place of White, Black and Other.
    base_url, cache
        Another server, and another folder for downloads.
    """
    chosen, codes = find_task(task), [states] if isinstance(states, str) else states or []
    if file is not None:
        of_downloads = {"state": codes or None, "year": year, "horizon": horizon, "base-url": base_url, "cache": cache}
        if unused := [f"--{name}" for name, value in of_downloads.items() if value is not None]:
            raise RealgapError(f"With --file nothing is downloaded, so there is no use for {', '.join(unused)}.")
        return read_task(file, chosen, all_races=all_races)
    if not codes or year is None:
        raise RealgapError("Give --state and --year to download the records, or else --file.")

    def bar(title: str, size: int) -> Any:
        return progress_bar(title, 0, size or None, shown=progress)

    years = 1 if horizon is None else horizon
    codes = sorted({check(code, year, years) for code in codes})
    kept = usable_cache(cache, "acs")
    with nullcontext(kept) if kept else TemporaryDirectory() as folder:
        files = [fetch(code, year, years, base_url, Path(folder), bar) for code in codes]
        return pl.concat(read_task(each, chosen, all_races=all_races) for each in files)


def acs(
    *,
    out: str | PathLike[str],
    states: str | Sequence[str] | None = None,
    year: int | None = None,
    horizon: int | None = None,
    file: str | PathLike[str] | None = None,
    task: str = "employment",
    all_races: bool = False,
    base_url: str | None = None,
    cache: str | PathLike[str] | None = None,
    model: Any = "svc",
    seeds: int = 1,
    intersect: bool = False,
    weighted: bool = False,
    households: bool | None = None,
    resample_train: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> Audit:
    """Train a model on census records without their race, and audit it by race and sex.

    The run is left in `out`, with the audit as audit.json and report.html. The same call resumes it.

    Parameters
    ----------
    model, seeds, resample_train, jobs, scheduler
        As in `sweep`. The default is an RBF support vector classifier, judged by its own decisions.
    intersect
        Also audit race by sex.
    weighted
        Use the survey's weights.
    households
        Whether each household is a cluster, on one side of the split. By default it is, if any has several of the
        rows. False gives the usual notebook's split by person.
    states, year, horizon, file, task, all_races, base_url, cache
        As in `load_acs`.
    """
    table = load_acs(
        states=states,
        year=year,
        horizon=horizon,
        file=file,
        task=task,
        all_races=all_races,
        base_url=base_url,
        cache=cache,
        progress=progress,
    )
    chosen = find_task(task)
    for asked, option, column in ((weighted, "--weighted", WEIGHT), (households, "--households", HOUSEHOLD)):
        if asked and column not in table.columns:
            raise RealgapError(f"{option} needs the column {column}, which this file lacks.")
    if len(table) < 2:
        raise RealgapError(f"The {chosen.name} task keeps too few of these records to train on.")
    if households is None:
        households = HOUSEHOLD in table.columns and table[HOUSEHOLD].drop_nulls().is_duplicated().any()
    features = [name for name in chosen.features if not name.startswith("RAC")]
    is_svc = isinstance(model, str) and model.strip().lower() == "svc"
    recipe: dict[str, Any] = (
        {"threshold": 0, "validation_share": 0}  # it takes codes as numbers, and its own decision is at 0
        if is_svc
        else {"categorical": [name for name in features if name not in QUANTITIES]}
    )
    run = sweep(
        table,
        label=chosen.label,
        groups=["race", "sex"],
        features=features,
        model=model,
        seeds=seeds,
        out=out,
        split=None if households else usual_split(len(table)),
        cluster=HOUSEHOLD if households else False,
        weight=WEIGHT if weighted else None,
        resample_train=resample_train,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
        **recipe,
    )
    result = audit(run, metrics=METRICS, intersect=intersect)
    result = replace(result, settings=result.settings | _search(result, run.search))
    for write, name in ((result.to_json, "audit.json"), (result.to_html, REPORT)):
        write(file := Path(run, name))
        file.chmod(0o600)  # like the run's own files, since the folder may be another user's
    return result


def _search(result: Audit, search: pl.DataFrame) -> dict[str, Any]:
    """The search for C as settings: its table, and a sentence for the report's method."""
    if search.is_empty():
        return {}
    tried = ", ".join(f"{c:g}" for c in search["C"])
    chosen = f" Cross-validation on the training rows chose C = {search.filter('chosen')['C'].item():g} from {tried}."
    return {"search": search.to_dicts(), "training": result.settings["training"] + chosen}
