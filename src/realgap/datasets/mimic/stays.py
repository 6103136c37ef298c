"""The benchmark's cohort of ICU stays, with each one's outcomes and groups."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
from polars import col

from realgap.datasets.mimic.diagnoses import read_diagnoses
from realgap.datasets.mimic.files import Folder, has_column, read
from realgap.errors import RealgapError
from realgap.notes import Note

GROUPS = ("sex", "ethnicity", "language", "insurance")
LASTS_48_HOURS = col("los") * 24 >= 48 - 1e-6
_ADMISSION = ["subject_id", "hadm_id"]
_FLAG = "hospital_expire_flag"
_UNKNOWN = ("UNKNOWN", "UNKNOWN/NOT SPECIFIED", "UNABLE TO OBTAIN", "PATIENT DECLINED TO ANSWER")
_NO_VITALS = Note(
    "no-vital-signs",
    "The benchmark also drops stays with no vital sign or lab result, under 1% of them. That step is skipped.",
)


@dataclass(frozen=True, eq=False)
class MimicCohort:
    version: int
    stays: pl.DataFrame
    flow: list[tuple[str, pl.DataFrame]]
    """Each step, with the stays that it leaves."""
    notes: list[Note]


def select_stays(folder: Folder) -> MimicCohort:
    icu, admissions, patients = map(folder.require, ("icustays", "admissions", "patients"))
    version = 3 if has_column(icu, "icustay_id") else 4
    time, ids = pl.Datetime, dict.fromkeys(_ADMISSION, int)
    places = [(f"first_{place}", f"last_{place}") for place in ("careunit", "wardid")[: 2 if version == 3 else 1]]
    stay_id = "icustay_id" if version == 3 else "stay_id"
    race = "race" if has_column(admissions, "race") else "ethnicity"
    stays = read(icu, ids | {stay_id: int, "intime": time, "los": float} | {c: str for pair in places for c in pair})
    admitted = _read_admissions(admissions, race)
    birth = {"dob": time} if version == 3 else {"anchor_age": int, "anchor_year": int}
    people = read(patients, {"subject_id": int, "gender": str, "dod": time} | birth)
    for file, ids_in_it in ((icu, stays[stay_id]), (admissions, admitted["hadm_id"]), (patients, people["subject_id"])):
        if ids_in_it.is_duplicated().any():
            raise RealgapError(f"{ids_in_it.name} repeats in {file.name}, which has one row for each.")
    diagnoses, notes = read_diagnoses(folder, version)

    flow = {"ICU stays": stays}
    unmoved = (col(first).str.to_lowercase() == col(last).str.to_lowercase() for first, last in places)
    flow["with no transfer"] = stays = stays.filter(unmoved)
    stays = stays.join(admitted, _ADMISSION).join(people, "subject_id")
    flow["alone in their admission"] = stays = stays.filter(col("hadm_id").is_unique())
    if version == 3:  # in microseconds, which hold the 300 years that stand for an age over 89
        age = (col("intime") - col("dob")).dt.total_seconds() / 86_400 / 365
    else:
        age = col("anchor_age") + col("admittime").dt.year() - col("anchor_year")
    flow["aged 18 or more"] = stays = stays.filter(age >= 18)
    flow["with a length and a diagnosis"] = stays = stays.drop_nulls("los").join(diagnoses, "hadm_id")

    stays = stays.select(
        col(stay_id).alias("stay_id"), *_ADMISSION, "intime", "los", "categories", *_groups(race), died=_died(version)
    )
    return MimicCohort(version, stays.sort("stay_id"), list(flow.items()), [_NO_VITALS, *notes])


def _read_admissions(file: Path, race: str) -> pl.DataFrame:
    kinds: dict[str, type] = dict.fromkeys(_ADMISSION, int)
    kinds |= dict.fromkeys(("admittime", "dischtime", "deathtime"), pl.Datetime)
    kinds |= dict.fromkeys((race, *GROUPS[2:]), str)
    if has_column(file, _FLAG):
        return read(file, kinds | {_FLAG: int})
    return read(file, kinds).with_columns(pl.lit(None, pl.Int64).alias(_FLAG))


def _died(version: int) -> pl.Expr:
    """The hospital's own word: its flag, or a time of death, which often lies after the time of discharge.

    Only where MIMIC-III has no flag does the patient's date of death count, as in the benchmark. It has no time, so
    it may be a death at home on the evening of discharge.
    """
    by_date = col("dod").is_between("admittime", "dischtime") if version == 3 else pl.lit(False)
    return (col(_FLAG) == 1).fill_null(by_date).fill_null(False) | col("deathtime").is_not_null()


def _groups(race: str) -> list[pl.Expr]:
    """Null for what is unknown, and for the kinds of insurance that are too rare to compare."""
    stated, language = col(race).str.to_uppercase(), col("language").str.to_uppercase()
    named = stated.str.extract("^(WHITE|BLACK|HISPANIC|ASIAN)").str.to_titlecase().fill_null("Other")
    spoken = pl.when(language.is_in(["ENGL", "ENGLISH"])).then(pl.lit("English")).otherwise(pl.lit("Other"))
    insurance = col("insurance").str.to_titlecase()
    # Before version 3, MIMIC-IV had only Medicare, Medicaid and Other, and Other was mostly private.
    stands_for_private = (insurance == "Other") & (insurance != "Private").all()
    compared = insurance.is_in(["Medicare", "Medicaid", "Private"]) | stands_for_private
    return [
        col("gender").str.to_uppercase().replace_strict({"M": "Male", "F": "Female"}, default=None).alias("sex"),
        pl.when(~stated.is_in(_UNKNOWN)).then(named).alias("ethnicity"),
        pl.when(language.is_not_null()).then(spoken).alias("language"),
        pl.when(compared).then(insurance).alias("insurance"),
    ]
