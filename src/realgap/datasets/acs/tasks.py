"""The eight tasks that the folktables project defined. A comparison with a blank is false, as it is there."""

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class CensusTask:
    name: str
    label: str
    positive: pl.Expr
    keep: tuple[pl.Expr, ...]
    columns: str

    @property
    def features(self) -> list[str]:
        return self.columns.split()

    @property
    def target(self) -> str:
        return self.positive.meta.root_names()[0]

    @property
    def filtered_on(self) -> list[str]:
        return [name for condition in self.keep for name in condition.meta.root_names()]


_AGE, _COUNTED, _SENSES = col("AGEP"), col("PWGTP") >= 1, "DEAR DEYE DREM"
TASKS = {
    task.name: task
    for task in (
        CensusTask(
            "employment",
            "employed",
            col("ESR") == 1,
            (),
            f"AGEP SCHL MAR RELP DIS ESP CIT MIG MIL ANC NATIVITY {_SENSES} SEX RAC1P",
        ),
        CensusTask(
            "employment-filtered",
            "employed",
            col("ESR") == 1,
            (_AGE > 16, _AGE < 90, _COUNTED),
            f"AGEP SCHL MAR SEX DIS ESP MIG CIT MIL ANC NATIVITY RELP {_SENSES} RAC1P GCL",
        ),
        CensusTask(
            "income",
            "income_over_50k",
            col("PINCP") > 50_000,
            (_AGE > 16, col("PINCP") > 100, col("WKHP") > 0, _COUNTED),
            "AGEP COW SCHL MAR OCCP POBP RELP WKHP SEX RAC1P",
        ),
        CensusTask(
            "health-insurance",
            "buys_insurance_directly",
            col("HINS2") == 1,
            (),
            f"AGEP SCHL MAR SEX DIS ESP CIT MIG MIL ANC NATIVITY {_SENSES} "
            "RACAIAN RACASN RACBLK RACNH RACPI RACSOR RACWHT PINCP ESR ST FER",
        ),
        CensusTask(
            "public-coverage",
            "has_public_coverage",
            col("PUBCOV") == 1,
            (_AGE < 65, col("PINCP") <= 30_000),
            f"AGEP SCHL MAR SEX DIS ESP CIT MIG MIL ANC NATIVITY {_SENSES} PINCP ESR ST FER RAC1P",
        ),
        CensusTask(
            "travel-time",
            "commutes_over_20_minutes",
            col("JWMNP") > 20,
            (_AGE > 16, _COUNTED, col("ESR") == 1),
            "AGEP SCHL MAR SEX DIS ESP MIG RELP RAC1P PUMA ST CIT OCCP JWTR POWPUMA POVPIP",
        ),
        CensusTask(
            "mobility",
            "did_not_move",
            col("MIG") == 1,
            (_AGE > 18, _AGE < 35),
            f"AGEP SCHL MAR SEX DIS ESP CIT MIL ANC NATIVITY RELP {_SENSES} RAC1P GCL COW ESR WKHP JWMNP PINCP",
        ),
        CensusTask(
            "income-poverty-ratio",
            "under_250_percent_of_poverty",
            col("POVPIP") < 250,
            (),
            f"AGEP SCHL MAR SEX DIS ESP MIG CIT MIL ANC NATIVITY RELP {_SENSES} RAC1P GCL ESR OCCP WKHP",
        ),
    )
}


def find_task(name: str) -> CensusTask:
    """By our name or folktables' own, such as ACSPublicCoverage."""
    typed = "".join(filter(str.isalpha, str(name).lower())).removeprefix("acs")
    for task in TASKS.values():
        if task.name.replace("-", "") == typed:
            return task
    raise RealgapError(f'There is no task "{name}".{did_you_mean(str(name), TASKS)} Choose from: {", ".join(TASKS)}.')
