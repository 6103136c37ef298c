"""A run for the terminal."""

import shlex

from realgap.analysis.run import Run
from realgap.report.terminal.page import Page
from realgap.wording import count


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
    for note in run.notes:
        page.say(f"! {note.message}", "yellow", hang=2)
    page.say()
    for verb, purpose in (("audit", "Are its gaps real?"), ("study", "What do the seeds do?")):
        page.say(f"{purpose:<23}realgap {verb} {shlex.quote(run.path)}")
    return page
