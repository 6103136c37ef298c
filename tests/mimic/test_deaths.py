"""A death in hospital is what the hospital says it is."""

import polars as pl
import pytest

import realgap
from benchmarks import mimic_world

CASES = [  # the admission runs from 1 to 9 January
    ("1", "2150-01-09 14:00:00", "2150-01-09", 1),  # after the recorded discharge
    ("1", None, None, 1),
    (None, "2150-01-09 14:00:00", None, 1),
    ("0", None, "2150-01-09", 0),  # at home, on the day of discharge
    ("0", None, None, 0),
]


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize(("flag", "deathtime", "dod", "died"), CASES)
def test_deaths_by_hand(tmp_path, version, flag, deathtime, dod, died):
    folder = mimic_world.write_tables(tmp_path, 1)
    values = {
        "ADMISSIONS": {"HOSPITAL_EXPIRE_FLAG": flag, "DEATHTIME": deathtime},
        "PATIENTS": {"DOD": dod, "ANCHOR_AGE": 60, "ANCHOR_YEAR": 2150},
        "ICUSTAYS": {"LOS": 3},
        "DIAGNOSES_ICD": {"ICD_CODE": "4019", "ICD_VERSION": 9},
    }
    for name, cells in values.items():
        table = pl.read_csv(folder / f"{name}.csv", infer_schema=False)
        table = table.rename({"ICUSTAY_ID": "STAY_ID"} if version == 4 else {}, strict=False)
        table.with_columns(**{key: pl.lit(cell) for key, cell in cells.items()}).write_csv(folder / f"{name}.csv")
    stays = realgap.load_mimic(folder, task="ihm")
    assert (stays.release, stays.table["ihm"].item()) == ("MIMIC-III" if version == 3 else "MIMIC-IV", died)
