"""The tasks: what each predicts, and from which notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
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


def _phenotype(name: str, abbreviation: str, category: int, title: str) -> MimicTask:
    return MimicTask(name, abbreviation, title, (category,))


MORTALITY = MimicTask("ihm", "IHM", "In-hospital mortality", window="first 48 hours")
PHENOTYPES = (
    _phenotype("renal-failure", "AAURF", 157, "Acute and unspecified renal failure"),
    _phenotype("cerebrovascular", "ACD", 109, "Acute cerebrovascular disease"),
    _phenotype("myocardial-infarction", "AMI", 100, "Acute myocardial infarction"),
    _phenotype("dysrhythmias", "CD", 106, "Cardiac dysrhythmias"),
    _phenotype("kidney-disease", "CKD", 158, "Chronic kidney disease"),
    _phenotype("copd", "COPDAB", 127, "Chronic obstructive pulmonary disease and bronchiectasis"),
    _phenotype("complications-of-care", "COSPOMC", 238, "Complications of surgical procedures or medical care"),
    _phenotype("conduction", "CD-2", 105, "Conduction disorders"),
    _phenotype("heart-failure", "CHFN", 108, "Congestive heart failure; nonhypertensive"),
    _phenotype("atherosclerosis", "CAAOHD", 101, "Coronary atherosclerosis and other heart disease"),
    _phenotype("diabetes-complicated", "DMWC", 50, "Diabetes mellitus with complications"),
    _phenotype("diabetes", "DMWC-2", 49, "Diabetes mellitus without complication"),
    _phenotype("lipid-disorders", "DOLM", 53, "Disorders of lipid metabolism"),
    _phenotype("hypertension", "EH", 98, "Essential hypertension"),
    _phenotype("fluid-disorders", "FAED", 55, "Fluid and electrolyte disorders"),
    _phenotype("gi-hemorrhage", "GH", 153, "Gastrointestinal hemorrhage"),
    _phenotype("hypertension-complicated", "HWCASH", 99, "Hypertension with complications and secondary hypertension"),
    _phenotype("liver", "OLD", 151, "Other liver diseases"),
    _phenotype("lower-respiratory", "OLRD", 133, "Other lower respiratory disease"),
    _phenotype("upper-respiratory", "OURD", 134, "Other upper respiratory disease"),
    _phenotype("pleurisy", "PPPC", 130, "Pleurisy; pneumothorax; pulmonary collapse"),
    _phenotype(
        "pneumonia", "PTCBTOSTD", 122, "Pneumonia (except that caused by tuberculosis or sexually transmitted disease)"
    ),
    _phenotype("respiratory-failure", "RFIA", 131, "Respiratory failure; insufficiency; arrest (adult)"),
    _phenotype("septicemia", "SIL", 2, "Septicemia (except in labor)"),
    _phenotype("shock", "S", 249, "Shock"),
)
CATEGORIES = tuple(task.categories[0] for task in PHENOTYPES)
_CHRONIC = (49, 50, 53, 98, 99, 101, 105, 106, 127, 158)
COMBINED = (
    MimicTask(
        "any-acute", "any-acute", "Any acute phenotype", tuple(each for each in CATEGORIES if each not in _CHRONIC)
    ),
    MimicTask("any-chronic", "any-chronic", "Any chronic phenotype", _CHRONIC),
    MimicTask("any-disease", "any-disease", "Any phenotype", CATEGORIES),
)
FIRST_NOTE = tuple(
    replace(
        task,
        name=f"{task.name}-first-note",
        abbreviation=f"{task.abbreviation}-first-note",
        title=f"{task.title}, first note",
        window="first note",
    )
    for task in (*PHENOTYPES, *COMBINED)
)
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
