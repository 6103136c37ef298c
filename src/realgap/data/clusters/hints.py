"""What a column's name hints at. A name is only ever one piece of evidence beside the values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from realgap.data.columns.ids import PERSON, id_like

_TAG = r"([\W_]?(id|no|nbr|num|number|name|code|key|idx|index))?"
_UNITS = (
    "site|hospital|hosp|clinic|center|centre|facility|practice|school|classroom|campus|branch|store|office"
    "|institution|template|provider|physician|doctor|interviewer|annotator|rater|village"
)
_UNIT = re.compile(
    rf"((study|trial|clinical|care|source|treating|question|prompt)[\W_]?)?({_UNITS}){_TAG}|.*[\W_]({_UNITS})[\W_]?id"
)
"""Few words may come first, since time_in_hospital and tumour_site are no units."""
_RUN = re.compile(rf"(.*[\W_])?(seed|run|model|rep|repeat|replicate|trial|iteration|epoch|checkpoint|version){_TAG}")
_SEED = re.compile(r"((random|training|model)[\W_]?)?seed")
_FOLD = re.compile(rf"(.*[\W_])?(k?fold|cv|split|part|partition){_TAG}")
_CODE = re.compile(r"(.*[\W_])?(zip(code)?|post(al)?[\W_]?code|puma|tract|diag(nosis)?|dx|icd|drg)([\W_\d].*)?")
_OF_A_PERSON = re.compile(rf"(.*[\W_])?({PERSON}){_TAG}")
"""The last word says what a column holds: dx_patient is a patient, and patient_dx a diagnosis."""
_INDEX = re.compile(r"|\(index( \d+)?\)|index|level_\d+|unnamed: \d+|__index_level_\d+__")
_BIRTH = re.compile(r".*(birth|born|dob).*")
_ANY_HINT = re.compile(f"id|mrn|seqn|no|nbr|num|key|seed|{PERSON}|{_UNITS}")
"""Part of every name of an id, a unit or a seed: one quick search spares a wide table the patterns."""


@dataclass(frozen=True)
class Named:
    """The columns whose names alone are reason to look at them."""

    ids: list[str]
    units: list[str]
    seeds: list[str]


def by_name(names: Sequence[str]) -> Named:
    hinted = [name for name in names if _ANY_HINT.search(name.lower())]
    return Named(
        ids=[name for name in hinted if id_like(name)],
        units=[name for name in hinted if unit_like(name)],
        seeds=[name for name in hinted if _fits(_SEED, name)],
    )


def unit_like(name: str) -> bool:
    """A site, a school, a template: one of a few large units."""
    return _fits(_UNIT, name)


def run_like(name: str) -> bool:
    return _fits(_RUN, name)


def fold_like(name: str) -> bool:
    return _fits(_FOLD, name)


def code_like(name: str) -> bool:
    """A zip code or a diagnosis, which describes a row and identifies no one."""
    return _fits(_CODE, name) and not _fits(_OF_A_PERSON, name)


def index_like(name: str) -> bool:
    """A dataframe's unnamed index, or what pandas calls it as a column."""
    return _fits(_INDEX, name)


def birth_like(name: str) -> bool:
    return _fits(_BIRTH, name)


def _fits(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.fullmatch(re.sub("(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()) is not None
