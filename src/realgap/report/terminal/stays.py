"""A MIMIC cohort for the terminal."""

from realgap.analysis.stays import Stays
from realgap.report.terminal.page import Page
from realgap.wording import count


def stays_page(stays: Stays) -> Page:
    page = Page()
    page.say(f"{stays.release}: {count(len(stays.table), 'stay')} for {count(len(stays.prevalence), 'task')}", "bold")
    page.heading("FLOW")
    page.table(["", "stays", "patients"], ([step, f"{n:,}", f"{people:,}"] for step, n, people in stays.flow.rows()))
    page.heading("SAMPLE SIZES (Table 1)")
    for (window,), sizes in stays.sizes.group_by("window", maintain_order=True):
        page.say()
        rows = [[f"{attribute}: {group}", *(f"{n:,}" for n in parts)] for _, attribute, group, *parts in sizes.rows()]
        page.table([window, *sizes.columns[3:]], rows)
    page.heading("TASKS (Table A.1)")
    page.table(
        ["task", "in the paper", "stays", "positives", "prevalence"],
        (
            [task, short * (short != task), f"{n:,}", f"{positives:,}", "-" if rate is None else f"{rate:.2f}"]
            for task, short, _, _, n, positives, rate in stays.prevalence.rows()
        ),
    )
    page.say()
    for note in stays.notes:
        page.say(f"- {note.message}", hang=2)
    return page
