"""Simulated files in the layout of MIMIC-III. No row or note is real."""

from datetime import datetime

import numpy as np
import polars as pl

CODES = ("78552", "0389", "4019", "4280", "V5861")  # shock, septicemia, hypertension, heart failure, and no phenotype
WORDS = "patient stable overnight pain lungs clear fluids given plan continue monitor family visited awake".split()  # noqa: SIM905
TIME = "%Y-%m-%d %H:%M:%S"


def write_tables(folder, n, state=0):
    """`n` stays, each in an admission of its own."""
    rng, number = np.random.default_rng(state), np.arange(n)
    stays = pl.DataFrame({"SUBJECT_ID": 1 + number * 4 // 5, "HADM_ID": 100_000 + number, "LOS": rng.uniform(1, 6, n)})
    start = pl.lit(datetime(2150, 1, 1)) + pl.duration(days=pl.col("HADM_ID") % 5 * 30)
    end = start + pl.duration(days=8)
    tables = {
        "ICUSTAYS": stays.with_columns(
            ICUSTAY_ID=200_000 + number,
            INTIME=start,
            **dict.fromkeys(("FIRST_CAREUNIT", "LAST_CAREUNIT"), pl.lit("MICU")),
            **dict.fromkeys(("FIRST_WARDID", "LAST_WARDID"), 52),
        ),
        "ADMISSIONS": stays.drop("LOS").with_columns(
            ADMITTIME=start,
            DISCHTIME=end,
            DEATHTIME=pl.when(pl.Series(rng.random(n) < 0.3)).then(end),
            INSURANCE=rng.choice(["Medicare", "Private", "Medicaid", "Self Pay"], n),
            LANGUAGE=rng.choice(["ENGL", "SPAN", ""], n),
            ETHNICITY=rng.choice(["WHITE", "WHITE - RUSSIAN", "BLACK/HAITIAN", "ASIAN", "HISPANIC OR LATINO"], n),
        ),
        "PATIENTS": stays.select(pl.col("SUBJECT_ID").unique()).with_columns(
            GENDER=pl.col("SUBJECT_ID").mod(2).replace_strict({0: "M", 1: "F"}), DOB=datetime(2090, 1, 1), DOD=None
        ),
        "DIAGNOSES_ICD": pl.concat([stays.select("HADM_ID", ICD9_CODE=rng.choice(CODES, n)) for _ in range(2)]),
        "D_ICD_DIAGNOSES": pl.DataFrame({"ICD9_CODE": CODES}),
    }
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv", datetime_format=TIME)
    return folder


def notes_at(stays, hours, text, category="Nursing", error=None):
    """A note for each stay, so many hours after it began."""
    stays = stays.rename(str.upper)
    return stays.select(
        "SUBJECT_ID",
        "HADM_ID",
        CHARTTIME=pl.col("INTIME").str.to_datetime() + pl.duration(seconds=(3600 * pl.lit(hours)).cast(int)),
        CATEGORY=pl.lit(category),
        ISERROR=pl.lit(error, pl.Int8),
        TEXT=pl.lit(text),
    )


def sentences(rng, n, words=12):
    return pl.Series([" ".join(each) for each in rng.choice(WORDS, (n, words))])


def write_many_notes(folder, n):
    """Notes of 2,000 letters. More of them count than in MIMIC: three in four, all within their stay."""
    rng, stays = np.random.default_rng(0), pl.read_csv(folder / "ICUSTAYS.csv")
    bodies = sentences(rng, 1000, 270).str.replace_all("plan ", "plan:\n") + ' "seen" by [**Name (NI) 12**] ----'
    with (folder / "NOTEEVENTS.csv").open("w") as file:
        for start in range(0, n, step := 50_000):
            chosen = stays[rng.integers(0, len(stays), step)]
            kinds = pl.Series(rng.choice(["Nursing", "Physician ", "Nursing/other", "Radiology"], step))
            notes = notes_at(chosen, chosen["LOS"] * 24 * rng.random(step), bodies[rng.integers(0, 1000, step)], kinds)
            notes.write_csv(file, include_header=not start, datetime_format=TIME)
