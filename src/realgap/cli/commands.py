"""The commands. Each has the options of the public function of its name, and its docstring is its help."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import realgap
from realgap.checks import whole
from realgap.errors import RealgapError
from realgap.files import check_replaceable, local
from realgap.options.declare import FilePath, Options, option
from realgap.report.exports import FIGURE_FORMATS
from realgap.report.outputs import is_report, show
from realgap.report.progress import tell
from realgap.report.table_formats import TABLE_FORMATS
from realgap.results.base import IS_RESULT, Reportable

Given = dict[str, Any]
"""The options that the user typed, by their names in Python."""
Command = Callable[[Given], None]


class JsonOutput(Options):
    json: FilePath | None = option("FILE", default=None)
    """Also write the result as JSON."""


class Outputs(JsonOutput):
    """The files that a command writes. They are checked before the work starts, so a slip costs no time or file."""

    html: FilePath | None = option("FILE", default=None)
    """Also write the report, as one self-contained page."""
    context: str | None = option("TEXT", default=None)
    """Your own words on the model's intended use, for the report."""
    figures: FilePath | None = option("DIR", default=None)
    """Also write every figure into this folder."""
    figure_format: str | None = option(default=None, choices=FIGURE_FORMATS)
    """Default: png."""
    tables: FilePath | None = option("DIR", default=None)
    """Also write every table into this folder."""
    table_format: str | None = option(default=None, choices=TABLE_FORMATS)
    """Default: csv."""
    min_group_size: int | None = option("N", default=None, check=whole(1))
    """Withhold smaller groups from the report and exports. Default: 11. With 1, nothing is."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.context and not self.html:
            raise RealgapError("--context goes into the report, so it needs --html.")
        if self.figure_format and not self.figures:
            raise RealgapError("--figure-format needs --figures, the folder to write them into.")
        if self.table_format and not self.tables:
            raise RealgapError("--table-format needs --tables, the folder to write them into.")
        if self.json and self.html and local(self.json).resolve() == local(self.html).resolve():
            raise RealgapError("--json and --html name the same file.")
        if self.json:
            check_replaceable(self.json, IS_RESULT)
        if self.html:
            check_replaceable(self.html, is_report)

    def deliver(self, result: Reportable) -> None:
        size, written = self.min_group_size, []
        if self.tables:
            result.export_tables(self.tables, self.table_format or "csv", min_group_size=size)
            written.append(f"The tables are in {self.tables}")
        if self.figures:
            result.export_figures(self.figures, self.figure_format or "png", min_group_size=size)
            written.append(f"The figures are in {self.figures}")
        if self.html:
            result.to_html(self.html, context=self.context, min_group_size=size)
            written.append(f"The report is in {self.html}")
        if self.json:
            result.to_json(self.json)
        show(result)
        if written:
            tell(*written)


class DemoFolder(Options):
    out: FilePath = option("DIR", default=Path("realgap-demo"))
    """Where to leave the table and report."""


class CohortOnly(Options):
    """With it, `seeds` and `out` are not required."""

    seeds: int | None = option("K", default=None)
    """How many pairs of a shuffle seed and an initialisation seed."""
    out: FilePath | None = option("RUN", default=None)
    """The folder for the run, or for a run of each task."""
    cohort_only: bool = False
    """Read no notes and train nothing. With --out, write cohort.csv there."""


def demo(given: Given) -> None:
    """Audit 20 seeds of a simulated model. It needs no network.

    Example: realgap demo --out demo
    """
    from realgap.workflows.demo import REPORT

    show(realgap.demo(out := DemoFolder(**given).out))
    print(f"\nOpen the report: {Path(out, REPORT)}\nThe simulated table and its audit are beside it.")


def audit(given: Given) -> None:
    """Say of each gap between groups whether it is real.

    Example: realgap audit preds.csv --label died --score 'seed_*' --threshold 0.5 --group race --group sex
    """
    _report(realgap.audit, given)


def sweep(given: Given) -> None:
    """Train one recipe under many seeds. The same command resumes or extends a run.

    Example: realgap sweep stays.csv --label died --group race --cluster patient --model mlp --seeds 20 --out run
    """
    show(realgap.sweep(**given))


def study(given: Given) -> None:
    """Say what the training seed does to each group.

    Example: realgap study runs/mortality runs/shock --json study.json
    """
    _report(realgap.study, given)


def compare(given: Given) -> None:
    """Say whether a candidate narrowed a baseline's gaps.

    Example: realgap compare runs/before runs/after --metric tpr --fail-on widened
    """
    _report(realgap.compare, given)


def remedy(given: Given) -> None:
    """Show what closing a run's gaps would cost, and who would pay. The metrics are by default the rates.

    Example: realgap remedy run --by race --html remedies.html
    """
    _report(realgap.remedy, given)


def plan(given: Given) -> None:
    """Find the rows and seeds that would settle a gap.

    Example: realgap plan --gap 0.05 --prevalence 0.13 --share 0.09 --tests 20
    """
    result = realgap.plan(**_among(given, realgap.plan))
    if "json" in given:
        result.to_json(given["json"])
    show(result)


def acs(given: Given) -> None:
    """Train a model on census records, and audit it by race and sex.

    Example: realgap acs --state TN --year 2018 --out tennessee
    """
    from realgap.results.run import summarise_run
    from realgap.workflows.acs import REPORT

    show(realgap.acs(**given))
    print()
    show(replace(summarise_run(local(given["out"])), notes=()))  # the audit has given them
    print(f"\nThe report, with calibration and the trade-off plot: {given['out'] / REPORT}")


def text(given: Given) -> None:
    """Train a text classifier under many seeds. The same command resumes or extends it.

    Example: realgap text notes.csv --text note --label died --group sex --seeds 1000 --out run
    """
    show(realgap.text(**given))


def mimic(given: Given) -> None:
    """Build the clinical paper's tasks from MIMIC, and train its classifier under many seeds.

    Example: realgap mimic mimic-iii --task all --seeds 1000 --out runs
    """
    if given.pop("cohort_only", False):
        _cohort(given)
    elif not given.keys() >= {"seeds", "out"}:
        raise RealgapError("Training needs --seeds and --out. For the cohort and labels alone, add --cohort-only.")
    else:
        show(realgap.mimic(**given))


def _report(verb: Callable[..., Reportable], given: Given) -> None:
    """Deliver a result with its files, and exit with 3 if it fails a gate."""
    outputs, arguments = Outputs(**_among(given, Outputs)), _among(given, verb)
    is_shared = outputs.html or outputs.figures or outputs.tables
    if outputs.min_group_size and "min_group_size" not in arguments and not is_shared:
        raise RealgapError(
            "--min-group-size applies to --html, --figures and --tables. The terminal and --json show every group."
        )
    outputs.deliver(result := verb(**arguments))
    if (gate := getattr(result, "gate", None)) and not gate.passed:
        raise SystemExit(3)


def _cohort(given: Given) -> None:
    arguments = _among(given, realgap.load_mimic)
    if unused := [f"--{name.replace('_', '-')}" for name in given if name not in {*arguments, "out"}]:
        raise RealgapError(
            f"--cohort-only reads no notes and trains nothing, so it has no use for {', '.join(unused)}. "
            "Leave out one or the other."
        )
    show(cohort := realgap.load_mimic(**arguments))
    if "out" in given:
        print(f"\nThe stays, with their labels, groups and split: {cohort.to_csv(given['out'] / 'cohort.csv')}")


def _among(given: Given, function: Callable[..., object]) -> Given:
    """The options that a function takes."""
    names = signature(function).parameters
    return {name: value for name, value in given.items() if name in names}


COMMANDS = demo, audit, sweep, study, compare, remedy, plan, acs, text, mimic
OWN_OPTIONS: dict[Command, type[Options]] = {demo: DemoFolder, plan: JsonOutput, mimic: CohortOnly}
"""Those that a command's function lacks, or has in another form."""
OWN_OPTIONS |= dict.fromkeys((audit, study, compare, remedy), Outputs)
