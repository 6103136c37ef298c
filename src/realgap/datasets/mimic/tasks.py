"""The tasks: what each predicts, and from which notes."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from realgap.errors import RealgapError, did_you_mean

Window = Literal["first 48 hours", "whole stay", "first note"]


class MimicTask(NamedTuple):
    name: str
    abbreviation: str
    """The paper's, from its Table A.1."""
    title: str
    categories: tuple[int, ...] = ()
    """The CCS categories, any of which makes a stay positive. Mortality has none."""
    window: Window = "whole stay"

    def from_first_note(self) -> "MimicTask":
        name, abbreviation = f"{self.name}-first-note", f"{self.abbreviation}-first-note"
        return MimicTask(name, abbreviation, f"{self.title}, first note", self.categories, "first note")


MORTALITY = MimicTask("ihm", "IHM", "In-hospital mortality", window="first 48 hours")
_BY_CATEGORY = {
    157: ("renal-failure", "AAURF", "Acute and unspecified renal failure"),
    109: ("cerebrovascular", "ACD", "Acute cerebrovascular disease"),
    100: ("myocardial-infarction", "AMI", "Acute myocardial infarction"),
    106: ("dysrhythmias", "CD", "Cardiac dysrhythmias"),
    158: ("kidney-disease", "CKD", "Chronic kidney disease"),
    127: ("copd", "COPDAB", "Chronic obstructive pulmonary disease and bronchiectasis"),
    238: ("complications-of-care", "COSPOMC", "Complications of surgical procedures or medical care"),
    105: ("conduction", "CD-2", "Conduction disorders"),
    108: ("heart-failure", "CHFN", "Congestive heart failure; nonhypertensive"),
    101: ("atherosclerosis", "CAAOHD", "Coronary atherosclerosis and other heart disease"),
    50: ("diabetes-complicated", "DMWC", "Diabetes mellitus with complications"),
    49: ("diabetes", "DMWC-2", "Diabetes mellitus without complication"),
    53: ("lipid-disorders", "DOLM", "Disorders of lipid metabolism"),
    98: ("hypertension", "EH", "Essential hypertension"),
    55: ("fluid-disorders", "FAED", "Fluid and electrolyte disorders"),
    153: ("gi-hemorrhage", "GH", "Gastrointestinal hemorrhage"),
    99: ("hypertension-complicated", "HWCASH", "Hypertension with complications and secondary hypertension"),
    151: ("liver", "OLD", "Other liver diseases"),
    133: ("lower-respiratory", "OLRD", "Other lower respiratory disease"),
    134: ("upper-respiratory", "OURD", "Other upper respiratory disease"),
    130: ("pleurisy", "PPPC", "Pleurisy; pneumothorax; pulmonary collapse"),
    122: ("pneumonia", "PTCBTOSTD", "Pneumonia (except that caused by tuberculosis or sexually transmitted disease)"),
    131: ("respiratory-failure", "RFIA", "Respiratory failure; insufficiency; arrest (adult)"),
    2: ("septicemia", "SIL", "Septicemia (except in labor)"),
    249: ("shock", "S", "Shock"),
}
PHENOTYPES = tuple(MimicTask(*names, (category,)) for category, names in _BY_CATEGORY.items())
CATEGORIES = tuple(_BY_CATEGORY)
_CHRONIC = (49, 50, 53, 98, 99, 101, 105, 106, 127, 158)
_ACUTE = tuple(each for each in CATEGORIES if each not in _CHRONIC)
COMBINED = (
    MimicTask("any-acute", "any-acute", "Any acute phenotype", _ACUTE),
    MimicTask("any-chronic", "any-chronic", "Any chronic phenotype", _CHRONIC),
    MimicTask("any-disease", "any-disease", "Any phenotype", CATEGORIES),
)
FIRST_NOTE = tuple(task.from_first_note() for task in (*PHENOTYPES, *COMBINED))
TASKS = (MORTALITY, *PHENOTYPES, *COMBINED, *FIRST_NOTE)
SETS = {
    "all": (MORTALITY, *PHENOTYPES),
    "phenotypes": PHENOTYPES,
    "combined": COMBINED,
    "first-note": (MORTALITY, *FIRST_NOTE),
}


def find_tasks(names: str | Sequence[str]) -> list[MimicTask]:
    """Sets and tasks, by name, abbreviation or title."""

    def plain(name: str) -> str:
        return re.sub(r"[\W_]+", "-", str(name).lower()).strip("-")

    known: dict[str, Sequence[MimicTask]] = {"mortality": [MORTALITY], **SETS}
    known |= {plain(name): [task] for task in TASKS for name in (task.name, task.abbreviation, task.title)}
    typed = [names] if isinstance(names, str) else names or [""]
    for name in typed:
        if plain(name) not in known:
            single = [task.name for task in (MORTALITY, *PHENOTYPES, *COMBINED)]
            raise RealgapError(
                f'There is no task "{name}".{did_you_mean(plain(name), [*SETS, *single])} The sets are '
                f"{', '.join(SETS)}. The tasks are {', '.join(single)}; all but ihm also with -first-note added."
            )
    return list(dict.fromkeys(task for name in typed for task in known[plain(name)]))
