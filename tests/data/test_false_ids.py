"""Counts, strata and counters tie no rows together, and the ids beside them still do."""

from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest

from benchmarks.cluster_simulate import outcome, patients, shuffled
from tests.helpers import DATA, needs_data


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def expanded(counts):
    return counts.loc[counts.index.repeat(counts["n"])]


FORMS = {
    "as it is": lambda table: table,
    "with a new index": lambda table: table.reset_index(drop=True),
    "without the counts": lambda table: table.drop(columns="n"),
    "with the index as a column": lambda table: table.reset_index(),
    "with its lines named": lambda table: table.rename_axis("line").reset_index().sample(frac=1, random_state=0),
    "only the audited columns": lambda table: table[["g", "y", "s"]],
    "half of it": lambda table: table.sample(frac=0.5, random_state=0),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("n_sites", [1, 4, 30])
def test_expanded_counts_are_different_people(rng, form, n_sites):
    counts = pd.DataFrame(product(range(n_sites), "ab", [1, 0], [0.8, 0.2]), columns=["k", "g", "y", "s"])
    for _ in range(3):
        counts["n"] = rng.integers(5, 80, len(counts)) + 100 * (counts["y"] == counts["s"].round())
        assert outcome(FORMS[form](expanded(counts))) is None


@needs_data
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("others", [[], ["sex", "age_cat"], ["sex", "age_cat", "priors_count", "score_text"]])
def test_compas_counted_and_expanded(form, others):
    table = pd.read_csv(DATA / "compas.csv").rename(columns={"race": "g", "two_year_recid": "y", "decile_score": "s"})
    assert outcome(FORMS[form](expanded(table.groupby(["g", "y", "s", *others]).size().reset_index(name="n")))) is None


@pytest.mark.parametrize("digits", [0, 1, 6])
@pytest.mark.parametrize("rows_each", [3, 40])
def test_people_whose_rows_are_copies_are_clustered(rng, digits, rows_each):
    table = patients(rng, 120, rows_each).with_columns(pl.col("y", "s").first().over("ref"))
    assert outcome(table.with_columns(pl.col("s").round(digits), band=pl.col("ref") % 3)) == "ref"


@pytest.mark.parametrize("factors", ["g sex y", "g y band", "y decile g", "age sex y g", "decile age g", "g hidden y"])
@pytest.mark.parametrize("kind", ["key", "number", "size"])
def test_strata_are_no_ids(rng, factors, kind):
    n, factors = 6000, factors.split()
    table = pd.DataFrame({"g": rng.choice(5, n, p=[0.4, 0.3, 0.15, 0.1, 0.05]), "y": rng.integers(0, 2, n)})
    table = table.assign(s=table["y"] + rng.normal(size=n), age=rng.integers(0, 4, n))
    table = table.assign(sex=rng.integers(0, 2, n), hidden=rng.integers(0, 2, n))
    table = table.assign(band=pd.qcut(table["s"], 3, labels=False), decile=pd.qcut(table["s"], 10, labels=False))
    strata = {
        "key": lambda: table[factors].astype(str).agg("_".join, axis=1),
        "number": lambda: rng.permutation(200)[table.groupby(factors).ngroup()],
        "size": lambda: table.groupby(factors)["g"].transform("size"),
    }
    assert outcome(table.assign(k=strata[kind]()).drop(columns=["band", "decile", "hidden"])) is None


@pytest.mark.parametrize("name", ["applicant_no", "person_number", "visit_id", "mrn"])
@pytest.mark.parametrize("values", [[1, 2], [1, 2, 3, 4], ["XXXX", "****"], range(12)])
def test_a_name_is_not_enough_for_a_few_values(rng, name, values):
    table = patients(rng, 2000, 1).rename({"ref": "patient_id"})
    assert outcome(table.with_columns(pl.Series(name, rng.choice(values, 2000)))) is None


@pytest.mark.parametrize(("n_patients", "rows_each", "equal"), [(300, 4, True), (300, 6, False), (60, 100, True)])
def test_a_count_of_visits_does_not_beat_the_patient(rng, n_patients, rows_each, equal):
    table = patients(rng, n_patients, rows_each, equal=equal)
    assert outcome(shuffled(table.with_columns(visit_id=pl.int_range(pl.len()).over("ref")), rng)) == "ref"


def test_a_count_of_visits_is_no_id_beside_people_who_look_like_sites(rng):
    table = patients(rng, 30, 100, equal=True, likeness=0.2)
    assert outcome(table.with_columns(visit_id=pl.int_range(pl.len()).over("ref"))) is None


def test_a_few_named_patients_with_many_like_rows_are_clustered(rng):
    table = patients(rng, 10, 300).rename({"ref": "patient_id"})
    assert outcome(table) == outcome(table.with_columns(g=rng.integers(0, 2, len(table)))) == "patient_id"


def test_a_mask_among_ids_ties_no_rows(rng):
    table = patients(rng, 1000, 1)
    masked = pl.when(pl.col("ref") % 2 == 0).then(pl.lit("***-**")).otherwise(pl.col("ref").cast(pl.String))
    assert outcome(table.with_columns(mrn=masked)) is None
