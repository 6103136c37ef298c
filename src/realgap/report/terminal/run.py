"""A run for the terminal."""

import shlex

from realgap.analysis.run import Run, Runs
from realgap.report.terminal.page import Page
from realgap.wording import count, listing


def run_page(run: Run) -> Page:
    page, settings, aucs = Page(), run.settings, run.seeds["validation_auc"].drop_nulls().to_numpy()
    page.say(f"{count(len(run.seeds), 'seed')} of {settings['model']} for {settings['task']} in {run.path}", "bold")
    page.say(f"Rows: {', '.join(f'{n:,} {part}' for part, n in settings['rows'].items())}.")
    if len(aucs):
        page.say(f"Validation AUC: {aucs.mean():.3f} on average, from {aucs.min():.3f} to {aucs.max():.3f}.")
    if "chosen" in run.search.columns:
        page.say()
        page.table(
            ["search for C", "folds run", "accuracy", "against the chosen"],
            (
                [f"{c:g}", str(folds), f"{accuracy:.2%}", "chosen" if chosen else f"{100 * lead:+.2f} pts"]
                for c, folds, accuracy, lead, chosen in run.search.rows()
            ),
        )
        page.say("A value that fell behind ran fewer folds. The last column compares on those folds alone.", "dim", 2)
    for note in run.notes:
        page.say(f"! {note.message}", "yellow", hang=2)
    page.say()
    _next_steps(page, run.path, run.path)
    return page


def runs_page(runs: Runs) -> Page:
    first = runs.runs[0]
    if first.path == runs.path:
        return run_page(first)
    page = Page()
    page.say(f"{count(len(runs), 'run')} of {first.settings['model']} in {runs.path}", "bold")
    page.say()
    page.table(["task", "seeds", *first.settings["rows"], "validation AUC"], map(_line, runs.runs))
    told: dict[str, list[str]] = {note.message: [] for note in runs.notes}
    for run in runs.runs:
        for note in run.notes:
            told.setdefault(note.message, []).append(run.settings["task"])
    for message, tasks in told.items():
        page.say(
            f"! {listing(tasks, 3)}: {message}" if 0 < len(tasks) < len(runs) else f"! {message}", "yellow", hang=2
        )
    page.say()
    _next_steps(page, first.path, runs.path)
    return page


def _line(run: Run) -> list[str]:
    aucs, sizes = run.seeds["validation_auc"].to_numpy(), (len(run.seeds), *run.settings["rows"].values())
    return [run.settings["task"], *(f"{n:,}" for n in sizes), f"{aucs.mean():.3f} ({aucs.min():.3f}-{aucs.max():.3f})"]


def _next_steps(page: Page, to_audit: str, to_study: str) -> None:
    page.say(f"Are its gaps real?     realgap audit {shlex.quote(to_audit)}")
    page.say(f"What do the seeds do?  realgap study {shlex.quote(to_study)}")
