"""The eight tasks against folktables, across the years' columns, and on the prepared extracts."""

import csv
import gzip

import folktables
import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import realgap
from realgap import RealgapError
from realgap.datasets.acs.tasks import find_task
from tests.acs.files import archive, records
from tests.helpers import DATA, needs_data

NAMES = ["Income", "Employment", "EmploymentFiltered", "HealthInsurance", "PublicCoverage", "TravelTime", "Mobility"]
RAW = DATA / "acs" / "acs_pums_2011_us_sample_allcols.csv.gz"


@needs_data
@pytest.mark.parametrize("name", [*NAMES, "IncomePovertyRatio"])
def test_tasks_equal_folktables(name, tmp_path):
    raw, file, theirs, task = (
        pd.read_csv(RAW, low_memory=False),
        RAW,
        getattr(folktables, f"ACS{name}"),
        find_task(name),
    )
    if name == "HealthInsurance":
        with pytest.raises(RealgapError, match='lacks "RACNH", "RACPI"'):
            realgap.load_acs(file=RAW, task=name)
        raw, file = raw.copy().assign(RACNH=0, RACPI=1), tmp_path / "t.csv"
        raw.to_csv(file, index=False)
    features, label, _ = theirs.df_to_numpy(raw)
    ours = realgap.load_acs(file=file, task=f"ACS{name}")
    assert task.features == theirs.features
    assert np.array_equal(ours[task.features].to_numpy(), features)
    assert np.array_equal(ours[task.label], label)


def test_later_years_columns_give_the_same_table(tmp_path):
    old = records().with_columns(RELP=pl.Series([0, 1, 13, 17] * 100), JWTR=pl.Series([1, 3, 4, 5] * 100))
    new = old.drop("RELP", "JWTR").rename({"ST": "STATE"})
    new = new.with_columns(RELSHIPP=pl.Series([20, 23, 22, 38] * 100), JWTRNS=pl.Series(["01", "05", "03", "04"] * 100))
    (tmp_path / "old.zip").write_bytes(archive(old))
    new.rename(str.lower).write_csv(tmp_path / "new.csv", separator=";", null_value=" ")
    assert_frame_equal(*(realgap.load_acs(file=tmp_path / name, task="travel-time") for name in ("old.zip", "new.csv")))


@needs_data
def test_relationship_codes_follow_the_dictionaries(tmp_path):
    def labels(year, name):
        with gzip.open(DATA / f"acs/PUMS_Data_Dictionary_{year}.csv.gz", "rt") as file:
            return {int(row[4]): row[6].lower() for row in csv.reader(file) if row[:2] == ["VAL", name]}

    old, new = labels(2018, "RELP"), labels(2019, "RELSHIPP")
    records(len(new)).drop("RELP").with_columns(RELSHIPP=pl.Series(list(new))).write_csv(tmp_path / "t.csv")
    mapped = dict(zip(new.values(), realgap.load_acs(file=tmp_path / "t.csv")["RELP"], strict=True))
    same = {label: code for code, label in old.items() if label in mapped}
    assert len(same) > 10
    assert {label: mapped[label] for label in same} == same


@needs_data
def test_prepared_extracts_are_not_filtered_or_compared_again():
    tennessee = DATA / "acs/acs_income_tn_2018.csv.gz"
    table = realgap.load_acs(file=tennessee, task="income", all_races=True)
    assert table["income_over_50k"].equals(pl.read_csv(tennessee)["PINCP"].cast(pl.Int8))
    assert sorted(table["race"].unique_counts())[::8] == [2, 28_415]
    new_york = DATA / "acs/acs_employment_ny_2018_sample.csv.gz"
    assert realgap.load_acs(file=new_york)["employed"].to_list() == pl.read_csv(new_york)["ESR"].to_list()
    with pytest.raises(RealgapError, match='columns of task="income"'):
        realgap.load_acs(file=tennessee)


@needs_data
def test_a_race_of_two_people_breaks_nothing(tmp_path):
    options = {"task": "income", "model": "logistic", "all_races": True, "out": tmp_path, "progress": False}
    result = realgap.acs(file=DATA / "acs/acs_income_tn_2018.csv.gz", **options)
    assert result.by_group.filter(attribute="race")["group"].n_unique() == 9
    assert "gap" not in result.gaps.filter(pl.col("n") < 3)["verdict"]
    with pytest.raises(RealgapError, match="weighted=True needs the column PWGTP"):
        realgap.acs(file=DATA / "acs/acs_income_tn_2018.csv.gz", weighted=True, **options)
