"""The tasks: what each predicts, and from which notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from realgap.errors import RealgapError, did_you_mean

Window = Literal["first 48 hours", "whole stay", "first note"]


@dataclass(frozen=True)
class MimicTask:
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
PHENOTYPES = (
    MimicTask("renal-failure", "AAURF", "Acute and unspecified renal failure", (157,)),
    MimicTask("cerebrovascular", "ACD", "Acute cerebrovascular disease", (109,)),
    MimicTask("myocardial-infarction", "AMI", "Acute myocardial infarction", (100,)),
    MimicTask("dysrhythmias", "CD", "Cardiac dysrhythmias", (106,)),
    MimicTask("kidney-disease", "CKD", "Chronic kidney disease", (158,)),
    MimicTask("copd", "COPDAB", "Chronic obstructive pulmonary disease and bronchiectasis", (127,)),
    MimicTask("complications-of-care", "COSPOMC", "Complications of surgical procedures or medical care", (238,)),
    MimicTask("conduction", "CD-2", "Conduction disorders", (105,)),
    MimicTask("heart-failure", "CHFN", "Congestive heart failure; nonhypertensive", (108,)),
    MimicTask("atherosclerosis", "CAAOHD", "Coronary atherosclerosis and other heart disease", (101,)),
    MimicTask("diabetes-complicated", "DMWC", "Diabetes mellitus with complications", (50,)),
    MimicTask("diabetes", "DMWC-2", "Diabetes mellitus without complication", (49,)),
    MimicTask("lipid-disorders", "DOLM", "Disorders of lipid metabolism", (53,)),
    MimicTask("hypertension", "EH", "Essential hypertension", (98,)),
    MimicTask("fluid-disorders", "FAED", "Fluid and electrolyte disorders", (55,)),
    MimicTask("gi-hemorrhage", "GH", "Gastrointestinal hemorrhage", (153,)),
    MimicTask(
        "hypertension-complicated", "HWCASH", "Hypertension with complications and secondary hypertension", (99,)
    ),
    MimicTask("liver", "OLD", "Other liver diseases", (151,)),
    MimicTask("lower-respiratory", "OLRD", "Other lower respiratory disease", (133,)),
    MimicTask("upper-respiratory", "OURD", "Other upper respiratory disease", (134,)),
    MimicTask("pleurisy", "PPPC", "Pleurisy; pneumothorax; pulmonary collapse", (130,)),
    MimicTask(
        "pneumonia",
        "PTCBTOSTD",
        "Pneumonia (except that caused by tuberculosis or sexually transmitted disease)",
        (122,),
    ),
    MimicTask("respiratory-failure", "RFIA", "Respiratory failure; insufficiency; arrest (adult)", (131,)),
    MimicTask("septicemia", "SIL", "Septicemia (except in labor)", (2,)),
    MimicTask("shock", "S", "Shock", (249,)),
)
CATEGORIES = tuple(task.categories[0] for task in PHENOTYPES)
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
