"""What a column's name hints at. A name is only ever one piece of evidence beside the values."""

import re

from realgap.data.columns.ids import PERSON

_TAG = r"([\W_]?(id|no|nbr|num|number|name|code|key|idx|index))?"
_UNITS = (
    "site|hospital|hosp|clinic|center|centre|facility|practice|school|classroom|campus|branch|store|office"
    "|institution|template|provider|physician|doctor|interviewer|annotator|rater|village"
)
_QUALIFIERS = "study|trial|clinical|care|source|treating|question|prompt"
UNIT = rf"(({_QUALIFIERS})[\W_]?)?({_UNITS}){_TAG}|.*[\W_]({_UNITS})[\W_]?id"
"""One of a few large units. Few words may come first, since time_in_hospital and tumour_site are no units."""
TEMPLATE = rf"(.*[\W_])?template{_TAG}"
"""A unit whose rows are made from it in sets of variants."""
RUN = rf"(.*[\W_])?(seed|run|model|rep|repeat|replicate|trial|iteration|epoch|checkpoint|version){_TAG}"
MODEL = rf"(.*[\W_])?(model|checkpoint|llm|system){_TAG}"
SEED = r"((random|training|model)[\W_]?)?seed"
FOLD = rf"(.*[\W_])?(k?fold|cv|split|part|partition){_TAG}"
INDEX = r"|\(index( \d+)?\)|index|level_\d+|unnamed: \d+|__index_level_\d+__"
"""A dataframe's unnamed index, or what pandas calls it as a column."""
BIRTH = r".*(birth|born|dob).*"
ANY_HINT = re.compile(f"id|mrn|seqn|no|nbr|num|key|seed|{PERSON}|{_UNITS}")
"""Part of every name of an id, a unit or a seed: one quick search spares a wide table the patterns."""
_CODE = r"(.*[\W_])?(zip(code)?|post(al)?[\W_]?code|puma|tract|diag(nosis)?|dx|icd|drg)([\W_\d].*)?"
_OF_A_PERSON = rf"(.*[\W_])?({PERSON}){_TAG}"
"""The last word says what a column holds: dx_patient is a patient, and patient_dx a diagnosis."""


def named_as(kind: str, name: str) -> bool:
    """Whether a name fits one of these patterns, in snake case or camel case."""
    return re.fullmatch(kind, re.sub("(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()) is not None


def code_like(name: str) -> bool:
    """A zip code or a diagnosis, which describes a row and identifies no one."""
    return named_as(_CODE, name) and not named_as(_OF_A_PERSON, name)
