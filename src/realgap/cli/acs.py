"""`realgap acs`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from realgap.analysis.run import summarise_run
from realgap.cli import options
from realgap.cli.options import option, switch
from realgap.datasets.acs.tasks import TASKS
from realgap.files import local
from realgap.report.terminal import show
from realgap.workflows import acs as workflow


def acs(
    out: options.Out,
    states: Annotated[
        list[str] | None, option("CODE", "A state to download, such as TN. Repeat for more.", "--state")
    ] = None,
    year: Annotated[int | None, option("YEAR", "The survey's year, from 2014.", "--year")] = None,
    horizon: Annotated[int | None, option("1|5", "The 1-year or the 5-year file. Default: 1.")] = None,
    file: Annotated[Path | None, option("FILE", "Or else a person file, as a zip or CSV.", "--file")] = None,
    task: Annotated[str, option("NAME", f"{', '.join(TASKS)}. Default: employment.")] = "employment",
    model: Annotated[str, option("NAME", "Any model of `realgap sweep`. Default: svc.")] = "svc",
    seeds: options.Seeds = 1,
    all_races: Annotated[bool, switch("--all-races", "All nine races, not White, Black and Other.")] = False,
    intersect: Annotated[bool, switch("--intersect", "Also audit race by sex.")] = False,
    weighted: Annotated[bool, switch("--weighted", "Use the survey's weights.")] = False,
    households: Annotated[
        bool | None,
        switch("--households/--no-households", "Keep each household together (default), or split by person."),
    ] = None,
    resample_train: options.ResampleTrain = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    base_url: Annotated[str | None, option("URL", "A mirror of the Census Bureau's files.")] = None,
    cache: options.Cache = None,
) -> None:
    """Train a model on census records, and audit it by race and sex.

    Example: realgap acs --state TN --year 2018 --out tennessee
    """
    show(workflow.acs(**options.arguments(locals())))
    print()
    show(replace(summarise_run(local(out)), notes=()))  # the audit has given them
    print(f"\nThe report, with calibration and the trade-off plot: {out / workflow.REPORT}")
