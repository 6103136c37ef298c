"""A run, or several: what was trained, and what to do next."""

import shlex
from collections.abc import Iterator
from operator import itemgetter
from typing import TYPE_CHECKING

from realgap.report.document import Block, Columns, Document, Paragraph, Section, tabulate
from realgap.report.numbers import Row, value
from realgap.wording import count, listing

if TYPE_CHECKING:
    from realgap.results.run import Run, Runs

_SEARCH: Columns = {
    "search for C": "{C:g}",
    "folds run": "{folds}",
    "accuracy": "{accuracy:.2%}",
    "against the chosen": lambda row: "chosen" if row["chosen"] else f"{100 * row['lead']:+.2f} pts",
}


def layout(run: "Run") -> Document:
    headline = f"{count(len(run.seeds), 'seed')} of {run.settings['model']} for {run.settings['task']} in {run.path}"
    notes = [Paragraph(note.message, "alert") for note in run.notes]
    return Document(headline=headline, findings=[*_findings(run), *notes, _next_steps(run.path, run.path)])


def _findings(run: "Run") -> Iterator[Block]:
    yield Paragraph(f"Rows: {', '.join(f'{n:,} {part}' for part, n in run.settings['rows'].items())}.")
    if classes := run.settings["classes"]:
        yield Paragraph(f"Classes: {listing(classes, 10)}.")
    if len(values := run.seeds[f"validation_{run.metric.name}"].drop_nulls().to_numpy()):
        figures = values.mean(), values.min(), values.max()
        mean, least, most = (value({"definition": run.metric, "value": each}, "value") for each in figures)
        over_seeds = "" if least == most else f" on average, from {least} to {most}"
        yield Paragraph(f"Validation {run.metric.title}: {mean}{over_seeds}.")
    if len(run.search):
        yield tabulate(run.search.to_dicts(), _SEARCH)
        yield Paragraph("A value that fell behind ran fewer folds. The last column compares on those alone.", "remark")


def layout_of_several(runs: "Runs") -> Document:
    first = runs.runs[0]
    if first.path == runs.path:
        return layout(first)
    told: dict[str, list[str]] = {note.message: [] for note in runs.notes}
    for run in runs.runs:
        for note in run.notes:
            told.setdefault(note.message, []).append(run.settings["task"])
    notes = [
        Paragraph(f"{listing(tasks, 3)}: {message}" if 0 < len(tasks) < len(runs) else message, "alert")
        for message, tasks in told.items()
    ]
    rows = [*map(_row, runs.runs)]
    table = tabulate(rows, {name: itemgetter(name) for name in rows[0]})
    headline = f"{count(len(runs), 'run')} of {first.settings['model']} in {runs.path}"
    return Document(headline=headline, findings=[table, *notes, _next_steps(first.path, runs.path)])


def _row(run: "Run") -> Row:
    aucs = run.seeds["validation_auc"].to_numpy()
    sizes = {name: f"{n:,}" for name, n in {"seeds": len(run.seeds), **run.settings["rows"]}.items()}
    auc = f"{aucs.mean():.3f} ({aucs.min():.3f}-{aucs.max():.3f})"
    return {"task": run.settings["task"], **sizes, "validation AUC": auc}


def _next_steps(to_audit: str, to_study: str) -> Section:
    audit = Paragraph(f"Are its gaps real?     realgap audit {shlex.quote(to_audit)}")
    return Section("", [audit, Paragraph(f"What do the seeds do?  realgap study {shlex.quote(to_study)}")])
