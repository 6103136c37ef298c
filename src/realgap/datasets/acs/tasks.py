"""The eight tasks that the folktables project defined. A comparison with a blank is false, as it is there."""

from typing import NamedTuple

import polars as pl
from polars import col

from realgap.errors import RealgapError, did_you_mean

RACES = {
    1: "White",
    2: "Black",
    3: "American Indian",
    4: "Alaska Native",
    5: "American Indian and Alaska Native, both or unspecified",
    6: "Asian",
    7: "Native Hawaiian or Pacific Islander",
    8: "Some other race",
    9: "Two or more races",
}
SEXES = {1: "Male", 2: "Female"}
QUANTITIES = ("AGEP", "SCHL", "WKHP", "PINCP", "POVPIP", "JWMNP")
"""The features whose numbers have an order. All others are codes."""
_USUAL, _SENSES = "AGEP SCHL MAR SEX DIS ESP", "DEAR DEYE DREM"
_FEATURES = {
    "employment": f"AGEP SCHL MAR RELP DIS ESP CIT MIG MIL ANC NATIVITY {_SENSES} SEX RAC1P",
    "employment-filtered": f"{_USUAL} MIG CIT MIL ANC NATIVITY RELP {_SENSES} RAC1P GCL",
    "income": "AGEP COW SCHL MAR OCCP POBP RELP WKHP SEX RAC1P",
    "health-insurance": f"{_USUAL} CIT MIG MIL ANC NATIVITY {_SENSES} "
    "RACAIAN RACASN RACBLK RACNH RACPI RACSOR RACWHT PINCP ESR ST FER",
    "public-coverage": f"{_USUAL} CIT MIG MIL ANC NATIVITY {_SENSES} PINCP ESR ST FER RAC1P",
    "travel-time": f"{_USUAL} MIG RELP RAC1P PUMA ST CIT OCCP JWTR POWPUMA POVPIP",
    "mobility": f"{_USUAL} CIT MIL ANC NATIVITY RELP {_SENSES} RAC1P GCL COW ESR WKHP JWMNP PINCP",
    "income-poverty-ratio": f"{_USUAL} MIG CIT MIL ANC NATIVITY RELP {_SENSES} RAC1P GCL ESR OCCP WKHP",
}


class CensusTask(NamedTuple):
    name: str
    label: str
    positive: pl.Expr
    keep: tuple[pl.Expr, ...] = ()
    """The conditions that its rows meet."""

    @property
    def features(self) -> list[str]:
        return _FEATURES[self.name].split()

    @property
    def target(self) -> str:
        return self.positive.meta.root_names()[0]

    @property
    def filtered_on(self) -> list[str]:
        return [name for condition in self.keep for name in condition.meta.root_names()]


_AGE, _COUNTED, _EMPLOYED = col("AGEP"), col("PWGTP") >= 1, col("ESR") == 1
_EARNS = col("PINCP") > 100, col("WKHP") > 0
_ALL = (
    CensusTask("employment", "employed", _EMPLOYED),
    CensusTask("employment-filtered", "employed", _EMPLOYED, (_AGE > 16, _AGE < 90, _COUNTED)),
    CensusTask("income", "income_over_50k", col("PINCP") > 50_000, (_AGE > 16, *_EARNS, _COUNTED)),
    CensusTask("health-insurance", "buys_insurance_directly", col("HINS2") == 1),
    CensusTask("public-coverage", "has_public_coverage", col("PUBCOV") == 1, (_AGE < 65, col("PINCP") <= 30_000)),
    CensusTask("travel-time", "commutes_over_20_minutes", col("JWMNP") > 20, (_AGE > 16, _COUNTED, _EMPLOYED)),
    CensusTask("mobility", "did_not_move", col("MIG") == 1, (_AGE > 18, _AGE < 35)),
    CensusTask("income-poverty-ratio", "under_250_percent_of_poverty", col("POVPIP") < 250),
)
TASKS = {task.name: task for task in _ALL}


def find_task(name: str) -> CensusTask:
    """By our name or folktables' own, such as ACSPublicCoverage."""
    typed = "".join(filter(str.isalpha, str(name).lower())).removeprefix("acs")
    for task in TASKS.values():
        if task.name.replace("-", "") == typed:
            return task
    raise RealgapError(f'There is no task "{name}".{did_you_mean(str(name), TASKS)} Choose from: {", ".join(TASKS)}.')
