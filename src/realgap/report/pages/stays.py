"""A MIMIC cohort: how it was chosen, who is in it, and how common each outcome is."""

from typing import TYPE_CHECKING

from realgap.data.parts import PARTS
from realgap.report.document import Bullets, Columns, Document, Section, tabulate
from realgap.wording import count

if TYPE_CHECKING:
    from realgap.results.stays import Stays

_FLOW: Columns = {"": "{step}", "stays": "{stays:,}", "patients": "{patients:,}"}
_SIZES: Columns = {"": "{attribute}: {group}", **{part: f"{{{part}:,}}" for part in PARTS}}
_TASKS: Columns = {
    "task": "{task}",
    "in the paper": lambda row: "" if row["abbreviation"] == row["task"] else row["abbreviation"],
    "stays": "{n:,}",
    "positives": "{n_positive:,}",
    "prevalence": "{prevalence:.2f}",
}


def layout(stays: "Stays") -> Document:
    return Document(
        headline=f"{stays.release}: {count(len(stays.table), 'stay')} for {count(len(stays.prevalence), 'task')}",
        findings=[
            Section("Flow", [tabulate(stays.flow.to_dicts(), _FLOW)]),
            Section("Sample sizes (Table 1)", [tabulate(stays.sizes.to_dicts(), _SIZES, "{window}")]),
            Section("Tasks (Table A.1)", [tabulate(stays.prevalence.to_dicts(), _TASKS)]),
        ],
        method=[Section("", [Bullets([note.message for note in stays.notes])])],
    )
