"""The cohort and labels, against SQL on the two open demos and by hand."""

import gzip
import shutil
import sqlite3
import stat

import pandas as pd
import polars as pl
import pytest

import realgap
from benchmarks import mimic_world
from benchmarks.real_scores import DATA
from realgap.datasets.mimic import diagnoses, tasks
from tests.helpers import needs_data

MIMIC = DATA / "mimic"
QUERY = """
WITH unmoved AS (SELECT * FROM icustays WHERE first_careunit = last_careunit {wards})
SELECT CAST({stay} AS INT), hadm_id, CASE WHEN CAST(los AS REAL) >= 2 THEN CAST(hospital_expire_flag AS INT) END, gender
FROM unmoved JOIN admissions USING (subject_id, hadm_id) JOIN patients USING (subject_id)
WHERE hadm_id IN (SELECT hadm_id FROM unmoved GROUP BY hadm_id HAVING count(*) = 1)
  AND {age} >= 18 AND los IS NOT NULL AND hadm_id IN (SELECT hadm_id FROM coded)
"""
RELEASES = {
    "iii-demo": {
        "wards": "AND first_wardid = last_wardid",
        "stay": "icustay_id",
        "age": "(julianday(intime) - julianday(dob)) / 365",
        "coded": "SELECT hadm_id, icd9_code AS code FROM diagnoses_icd JOIN d_icd_diagnoses USING (icd9_code)",
    },
    "iv-demo": {
        "wards": "",
        "stay": "stay_id",
        "age": "anchor_age + strftime('%Y', admittime) - anchor_year",
        "coded": "SELECT hadm_id, icd_version || ':' || trim(icd_code) AS code FROM diagnoses_icd",
    },
}


def codes(name):
    return pl.read_csv(MIMIC / f"{name}.csv", infer_schema=False).rename(lambda name: name.split("_code")[0])


@needs_data
@pytest.mark.parametrize("release", RELEASES)
def test_the_demos_agree_with_sql(release):
    store, parts = sqlite3.connect(":memory:"), RELEASES[release]
    for file in (MIMIC / release).rglob("*.csv.gz"):
        pd.read_csv(file, dtype=str).to_sql(file.name.split(".")[0].lower(), store)
    store.execute(f"CREATE TABLE coded AS {parts['coded']}")
    wanted = sorted(store.execute(QUERY.format(**parts)))
    found = realgap.load_mimic(MIMIC / release, task=["all", "combined"]).table
    assert len(wanted) > 80
    assert release == "iii-demo" or found["ihm"].sum() == 9
    assert found.select("stay_id", "ihm", pl.col("sex").str.head(1)).rows() == [(s, y, g) for s, _, y, g in wanted]

    # ICD-10 goes through another map than the reference's, so only admissions in ICD-9 must agree exactly.
    phenotypes = {
        code: rest for code, *rest in codes("ccs_phenotypes").select("icd9", "phenotype", "zhang_type").rows()
    }
    phenotypes |= {
        f"10:{c}": r for c, *r in codes("ccs_phenotypes_icd10").select("icd10", "phenotype", "zhang_type").rows()
    }
    agreements = []
    for stay, (_, admission, *_) in zip(found.to_dicts(), wanted, strict=True):
        own = [c.removeprefix("9:") for (c,) in store.execute("SELECT code FROM coded WHERE hadm_id = ?", (admission,))]
        has = {each for code in own for each in phenotypes.get(code, ())}
        same = [stay[task.name] == (task.title in has) for task in tasks.PHENOTYPES]
        same += [stay[f"any-{kind}"] == (kind in has) for kind in ("acute", "chronic")] + [
            stay["any-disease"] == bool(has)
        ]
        if own[0].startswith("10:"):
            agreements += same
        else:
            assert all(same)
    assert release == "iii-demo" or sum(agreements) / len(agreements) > 0.995


@needs_data
def test_phenotype_codes_are_the_benchmarks():
    ours = {code: ccs for code, ccs in diagnoses.categories(9).items() if ccs in tasks.CATEGORIES}
    reference = codes("ccs_phenotypes")
    assert ours == {code: int(ccs) for code, ccs in reference.select("icd9", "ccs_id").rows()}
    titles = {(task.title, str(task.categories[0])) for task in tasks.PHENOTYPES}
    assert titles == set(reference.select("phenotype", "ccs_id").rows())


def test_icd10_codes_with_several_equivalents_or_none():
    assert [diagnoses.category(code, 10)[0] for code in ("R6521", "I2510", "E1142")] == [249, 101, 50]
    found = [diagnoses.category(code, 10) for code in ("I10", "N1830", "I4820", "U071")]
    assert found == [(98, True), (158, False), (106, False), (None, False)]


def test_the_sets_have_the_papers_sizes():
    assert [len(tasks.find_tasks(name)) for name in ("all", "first-note", "Shock", "S", "CD-2")] == [26, 29, 1, 1, 1]


@pytest.fixture
def folder(tmp_path):
    return mimic_world.write_tables(tmp_path / "mimic", 60)


def change(folder, name, where, **values):
    table = pl.read_csv(folder / f"{name}.csv", infer_schema=False)
    chosen = pl.col(where[0]) == where[1]
    changed = {key: pl.when(chosen).then(pl.lit(value)).otherwise(key) for key, value in values.items()}
    table.with_columns(**changed).write_csv(folder / f"{name}.csv")


def test_each_step_by_hand(folder):
    change(folder, "ICUSTAYS", ("HADM_ID", "100002"), LAST_WARDID="7")
    change(folder, "ICUSTAYS", ("HADM_ID", "100001"), HADM_ID="100000")
    change(folder, "PATIENTS", ("SUBJECT_ID", "3"), DOB="2140-01-01 00:00:00")
    change(folder, "PATIENTS", ("SUBJECT_ID", "4"), DOB="1850-01-01 00:00:00", DOD="2150-05-02")  # over 89
    change(folder, "ICUSTAYS", ("HADM_ID", "100004"), LOS="2")
    change(folder, "ADMISSIONS", ("HADM_ID", "100004"), DEATHTIME=None, ETHNICITY="ASIAN - OTHER", LANGUAGE="SPAN")
    change(folder, "ICUSTAYS", ("HADM_ID", "100005"), LOS=None)
    change(folder, "DIAGNOSES_ICD", ("HADM_ID", "100006"), ICD9_CODE="99999")
    change(folder, "ICUSTAYS", ("HADM_ID", "100007"), LOS="1.999")
    change(folder, "ADMISSIONS", ("HADM_ID", "100007"), ETHNICITY="UNABLE TO OBTAIN", INSURANCE="Government")
    stays = realgap.load_mimic(folder)
    assert stays.flow["stays"].to_list()[:5] == [60, 59, 57, 56, 54]
    oldest, short = stays.table.head(2).to_dicts()
    assert (oldest["hadm_id"], oldest["ihm"], oldest["ethnicity"], oldest["language"]) == (100004, 1, "Asian", "Other")
    assert (short["hadm_id"], short["ihm"], short["ethnicity"], short["insurance"]) == (100007, None, None, None)
    assert (
        stays.sizes.filter(window="whole stay", attribute="sex").select("train", "validation", "test").to_numpy().sum()
        == 54
    )


def test_files_saved_another_way_give_the_same_cohort(folder, tmp_path):
    (other := tmp_path / "other/hosp").mkdir(parents=True)
    for file in folder.iterdir():
        header, _, rows = file.read_text().replace(",", ";").replace(" 00:00:00", "T00:00").partition("\n")
        (other / f"{file.name.lower()}.gz").write_bytes(gzip.compress(f"Export\n{header.lower()}\n\n{rows}".encode()))
    assert realgap.load_mimic(other.parent).table.equals(realgap.load_mimic(folder).table)


@pytest.mark.parametrize("content", ["subject_id\n1\n9\n", "1,1\r\n2,0\r\n9,1\r\n"])
def test_the_benchmarks_list_is_the_test_set(folder, tmp_path, content):
    (tmp_path / "list.csv").write_text(content)
    table = realgap.load_mimic(folder, test_patients=tmp_path / "list.csv").table
    assert set(table.filter(split="test")["subject_id"]) == {1, 9}
    assert table.group_by("subject_id").agg(pl.col("split").n_unique())["split"].max() == 1


def test_the_cohort_alone_from_the_command_line(cli, folder, tmp_path):
    status, output, _ = cli("mimic mimic --task all --cohort-only --out cohort")
    assert status == 0
    assert all(part in output for part in ("FLOW", "Table 1", "Table A.1", "COPDAB"))
    assert "100001" not in output + realgap.load_mimic(folder).to_json()
    assert stat.S_IMODE((tmp_path / "cohort/cohort.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "PATIENTS.csv").unlink(), "no patients.csv"),
        (lambda f: change(f, "ICUSTAYS", ("HADM_ID", "100003"), INTIME="1/2/2150 10:00"), "year first, but data row 4"),
        (lambda f: change(f, "DIAGNOSES_ICD", ("ICD9_CODE", "0389"), ICD9_CODE="389"), "lost their leading zeros"),
        (lambda f: change(f, "PATIENTS", ("SUBJECT_ID", "2"), SUBJECT_ID="1"), "subject_id repeats"),
        (lambda f: shutil.copytree(f, f / "copy"), "is in both"),
    ],
)
def test_spoilt_files_get_a_message(folder, spoil, message):
    spoil(folder)
    with pytest.raises(realgap.RealgapError, match=message):
        realgap.load_mimic(folder)
