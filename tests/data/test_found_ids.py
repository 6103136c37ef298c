"""Ids are found by what the table holds, and ordinary columns are not taken for them."""

import numpy as np
import polars as pl
import pytest

import realgap
from benchmarks import cluster_simulate as worlds
from benchmarks.cluster_simulate import COLUMNS, outcome, patients, people, shuffled
from realgap import RealgapError
from realgap.data.load.cohort import load_cohort
from realgap.data.load.predictions import load_predictions
from realgap.data.load.texts import load_texts
from tests.helpers import DATA, codes, needs_data


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def load(table, **options):
    return load_predictions(table, **(COLUMNS | options))


def assert_clustered_on(loaded, ids):
    """The clusters and the ids divide the rows alike."""
    both = pl.DataFrame({"cluster": loaded.cluster, "id": ids})
    assert both.n_unique() == both["cluster"].n_unique() == both["id"].n_unique()


def message(loaded, code):
    (note,) = (note for note in loaded.notes if note.code == code)
    return note.message


def test_a_found_id_gives_what_naming_it_gives_and_none_turns_it_off(rng):
    table = patients(rng, 40, 10, equal=True)
    found, named, off = (realgap.audit(table, **COLUMNS, cluster=each) for each in (None, "ref", "none"))
    assert found.gaps.equals(named.gaps)
    assert off.gaps.equals(realgap.audit(table.drop("ref"), **COLUMNS, cluster=False).gaps)
    assert all(part in message(found, "found-clusters") for part in ('"ref"', "40 values in 400", "--cluster none"))
    assert "found-clusters" not in codes(named) + codes(off)


def unrelated(table, rng):
    """Unused columns of every kind on both sides of the id."""
    n = len(table)
    kinds = [rng.random, lambda n: rng.integers(0, 9, n), lambda n: rng.integers(0, n, n), rng.permutation]
    columns = pl.DataFrame({f"x{number}": kinds[number % 4](n) for number in range(40)})
    return columns[:, :20].hstack(table).hstack(columns[:, 20:].cast(pl.String))


ORDERS = {
    "by patient": lambda table, rng: table,
    "by group": lambda table, rng: table.sort("g", "ref"),
    "by score": lambda table, rng: table.sort("s"),
    "shuffled": shuffled,
    "in waves": lambda table, rng: table.with_columns(wave=pl.int_range(pl.len()).over("ref")).sort("wave", "ref"),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("n_patients", "rows_each"), [(150, 2), (15_000, 2), (250, 200)])
def test_an_id_is_found_in_any_order_among_many_columns(rng, order, n_patients, rows_each):
    table = ORDERS[order](patients(rng, n_patients, rows_each), rng)
    assert_clustered_on(load(unrelated(table, rng)), table["ref"])


@pytest.mark.parametrize("form", ["csv", "parquet", "pandas", "index", "floats", "words", "dict"])
def test_an_id_is_found_in_any_form(rng, form, tmp_path):
    table = shuffled(patients(rng, 300, 3), rng)
    table.write_csv(tmp_path / "csv")
    table.write_parquet(tmp_path / "t.parquet")
    forms = {
        "csv": lambda: tmp_path / "csv",
        "parquet": lambda: tmp_path / "t.parquet",
        "pandas": lambda: table.cast({"ref": pl.String}).to_pandas(),
        "index": lambda: table.to_pandas().set_index("ref").rename_axis(None),
        "floats": lambda: table.cast({"ref": float}),
        "words": lambda: table.with_columns(pl.format("A-{}", "ref").cast(pl.Categorical).alias("ref")),
        "dict": lambda: table.to_dict(as_series=False),
    }
    assert_clustered_on(load(forms[form]()), table["ref"])


@pytest.mark.parametrize("form", ["text", "csv", "floats", "parquet", "bytes", "binary"])
def test_a_named_id_may_look_like_a_fraction_or_be_bytes(rng, form, tmp_path):
    table = patients(rng, 300, 3)
    text = table.with_columns(patient_id=pl.format("{}.00{}", pl.col("ref") // 9, pl.col("ref") % 9 + 1)).drop("ref")
    text.write_csv(tmp_path / "t.csv")
    text.cast({"patient_id": float}).write_parquet(tmp_path / "t.parquet")
    forms = {
        "text": text,
        "csv": tmp_path / "t.csv",
        "floats": text.cast({"patient_id": float}).to_pandas(),
        "parquet": tmp_path / "t.parquet",
        "bytes": text.cast({"patient_id": pl.Binary}).to_pandas(),
        "binary": text.cast({"patient_id": pl.Binary}),
    }
    assert_clustered_on(load(forms[form]), table["ref"])


@pytest.mark.parametrize("name", ["patient_id", "ref", None])
def test_the_index_of_series_may_be_the_id(rng, name):
    table = patients(rng, 100, 3).to_pandas().set_index("ref").rename_axis(name)
    assert_clustered_on(load(None, label=table.y, groups=table.g, score=table.s.to_numpy()), table.index.to_numpy())


def test_the_last_word_of_a_name_tells_a_person_from_a_code(rng):
    table, names = patients(rng, 100, 3), ["dx_patient", "zip_member", "patient_dx", "member_zip"]
    assert [outcome(table.rename({"ref": name})) for name in names] == [*names[:2], None, None]


def with_slips(table, rng):
    return table.with_columns(g=np.where(rng.random(len(table)) < 0.02, 1 - table["g"], table["g"]))


def with_a_group_that_varies(table, rng):
    return table.with_columns(g=rng.integers(0, 3, len(table)))


HARD = {
    "a few slips in the group": lambda rng: with_slips(patients(rng, 500, 3, likeness=0), rng),
    "a majority of 95%": lambda rng: patients(rng, 600, 3, shares=(0.95, 0.05), likeness=0),
    "few rows repeat": lambda rng: patients(rng, 3000, 1.03, likeness=0),
    "numbered by group": lambda rng: patients(rng, 200, 4).with_columns(pl.col("ref") + 200 * pl.col("g")),
    "two dozen with a fixed label": lambda rng: patients(rng, 24, 300, equal=True).with_columns(
        pl.col("y").first().over("ref")
    ),
    "only the outcomes are alike": lambda rng: with_a_group_that_varies(patients(rng, 300, 4, likeness=0.8), rng),
    "another column is constant": lambda rng: with_a_group_that_varies(
        patients(rng, 400, 4, likeness=0.3).with_columns(sex="g"), rng
    ),
}


@pytest.mark.parametrize("case", HARD)
def test_ids_with_less_to_show(rng, case):
    table = shuffled(HARD[case](rng), rng)
    assert_clustered_on(load(table), table["ref"])


def test_a_name_is_enough_unless_it_may_be_a_category(rng):
    table = with_a_group_that_varies(patients(rng, 100, 3, likeness=0), rng)
    assert [outcome(table.rename({"ref": name})) for name in ("ref", "mrn", "patient")] == [None, "mrn", "patient"]
    assert outcome(table.with_columns(subject=pl.col("ref") % 4)) is None


def test_the_id_that_ties_the_most_rows_wins(rng):
    table = patients(rng, 600, 6)
    born = rng.integers(0, 5000, 2000)[table["ref"]]
    table = table.select(pl.all(), hadm_id=pl.col("ref") * 9 + rng.integers(0, 2, len(table)), born=born)
    assert outcome(table) == "ref"


@pytest.mark.parametrize("site", ["k", "g"])
@pytest.mark.parametrize("order", ["by patient", "shuffled"])
def test_numbers_that_start_afresh_at_each_site(rng, site, order):
    table = patients(rng, 400, 4).with_columns(k=pl.col("ref") // 100)
    table = ORDERS[order](table.with_columns(number=pl.col("ref").rank("dense").over(site)), rng)
    loaded = load(table.drop("ref"))
    assert_clustered_on(loaded, table["ref"])
    assert f'"number" within "{site}"' in message(loaded, "found-clusters")


@pytest.mark.parametrize("placeholder", ["0", "-1", "unknown", "99999", None])
@pytest.mark.parametrize("cluster", [None, "ref"])
def test_a_placeholder_ties_no_rows(rng, placeholder, cluster):
    table = shuffled(patients(rng, 300, 4, equal=True), rng)
    table = table.with_columns(pl.col("ref").cast(pl.String).replace([str(1000 + n) for n in range(60)], [placeholder]))
    loaded = load(table, cluster=cluster)
    assert np.bincount(np.bincount(loaded.cluster)).tolist() == [0, 240, 0, 0, 240]
    assert "240 rows" in message(loaded, "blank-clusters")


def test_the_largest_of_a_few_sites_is_no_placeholder(rng):
    sites = rng.choice(4, 600, p=[0.7, 0.1, 0.1, 0.1])
    assert_clustered_on(load(people(rng, 600), cluster=sites), sites)


@pytest.mark.parametrize("cluster", [None, "mrn"])
def test_an_id_written_only_in_its_first_row_covers_the_rows_below(rng, cluster):
    table = patients(rng, 100, 4)
    sparse = table.with_columns(mrn=pl.when(pl.col("ref").is_first_distinct()).then("ref")).drop("ref")
    assert_clustered_on(load(sparse, cluster=cluster), table["ref"])


def test_many_rows_with_no_id_that_belong_together_are_refused(rng):
    table = patients(rng, 300, 5).with_columns(ref=pl.when(pl.col("ref") < 1150).then("ref"))
    with pytest.raises(RealgapError, match="Fill in their ids"):
        load(table, cluster="ref")


def test_rows_that_are_left_out_and_the_long_form_keep_their_ids(rng):
    table = shuffled(patients(rng, 200, 3), rng).with_row_index("row")
    patchy = table.with_columns(y=pl.when(pl.col("row") % 3 > 0).then("y"))
    assert_clustered_on(load(patchy), patchy.drop_nulls()["ref"])
    long = shuffled(table.join(pl.DataFrame({"k": range(4)}), how="cross"), rng)
    assert_clustered_on(
        load(long, seed="k", row_id="row"), long.unique("row", maintain_order=True, keep="first")["ref"]
    )


def test_a_sweep_learns_nothing_from_random_labels_of_repeated_patients(rng, tmp_path):
    who = np.arange(400).repeat(8)
    features = {name: rng.normal(size=400)[who] + rng.normal(0, 0.02, len(who)) for name in "abcd"}
    table = pl.DataFrame(features | {"ref": who, "g": rng.integers(0, 2, 400)[who], "y": rng.integers(0, 2, 400)[who]})
    assert load_cohort(table, label="y", groups="g").roles["ref"] == "cluster"
    options = {"label": "y", "groups": "g", "model": "boosting", "seeds": 1, "jobs": 1, "progress": False}
    run = realgap.sweep(table, out=tmp_path, **options)
    assert run.seeds["validation_auc"][0] == pytest.approx(0.5, abs=0.2)


def test_every_task_of_a_text_table_has_the_same_clusters(rng):
    table = patients(rng, 100, 3).with_columns(text=pl.lit("a note"), other=pl.when(pl.col("s") > 0).then("y"))
    loaded = load_texts(table, ["y", "other"], groups="g", text="text")
    for rows, among in [(loaded.rows, np.arange(len(table))), *loaded.tasks]:
        assert_clustered_on(rows, table["ref"].gather(among))
        assert "found-clusters" in codes(rows)


@pytest.mark.parametrize("n", [60, 200, 1000, 30_000])
@pytest.mark.parametrize("group", ["g", "band"])
def test_ordinary_columns_are_neither_ids_nor_units(rng, n, group):
    for order in ("number", group, "age", "s"):
        assert load(people(rng, n).sort(order), groups=group).notes == ()


def test_days_are_no_id_beside_the_weekday(rng):
    table = people(rng, 1000).with_columns(g=pl.col("day").str.to_date().dt.weekday())
    assert outcome(table) is outcome(table.with_columns(pl.col("day").str.to_date())) is None


@pytest.mark.parametrize(("name", "nested"), [("site", False), ("Hospital ID", True), ("k", True)])
def test_a_few_large_units_are_not_clustered_on_but_bound_the_claim(rng, name, nested):
    table = patients(rng, 12, 200, equal=True, likeness=0.2).with_columns(g=pl.col("ref") % 2)
    table = (table if nested else with_a_group_that_varies(table, rng)).rename({"ref": name})
    loaded = load(table)
    assert loaded.cluster is None
    assert f'these 12 values of "{name}"' in message(loaded, "few-units")
    assert f"--cluster {name}" in message(loaded, "few-units")
    assert load(table, cluster=name).notes == ()


@pytest.mark.parametrize("cluster", [None, "ref"])
def test_sites_are_noted_beside_patients(rng, cluster):
    table = patients(rng, 300, 3).with_columns(clinic=pl.col("ref") % 7, time_in_hospital=pl.col("ref") % 9)
    loaded = load(table, cluster=cluster)
    assert (loaded.cluster_column, '7 values of "clinic"' in message(loaded, "few-units")) == ("ref", True)


def test_false_alarms_of_repeated_patients(rng):
    found, alarms, without = worlds.rates(shuffled(patients(rng, 150, 6), rng) for _ in range(60))
    assert (found, alarms <= 0.1, without > 0.4) == (1, True, True)


@needs_data
def test_diabetes130_with_its_id_renamed():
    found, alarms, without = worlds.rates(worlds.diabetes_tables(60, 3000))
    assert (found, alarms <= 0.05, without > 0.1) == (1, True, True)


@needs_data
@pytest.mark.parametrize(
    "name",
    [
        "compas.csv",
        "hmda.csv",
        "acs/acs_income_tn_2018.csv.gz",
        "acs/acs_employment_ny_2018_sample.csv.gz",
        "acs/acs_pums_2011_us_sample_allcols.csv.gz",
    ],
)
def test_no_column_of_public_data_is_taken_for_an_id(name, rng):
    table = pl.read_csv(DATA / name, infer_schema_length=None).drop("SERIALNO", strict=False)[:, :120]
    groups = [each.name for each in table if each.n_unique() <= 20]
    for rows in (table.sample(200, seed=0), table.sample(1000, seed=0), table):
        for group in groups[:: 1 + len(groups) // 12]:
            loaded = load_predictions(rows, label=None, groups=group, score=rng.random(len(rows)))
            assert loaded.cluster is None, group


@needs_data
def test_diabetes130_by_an_attribute_that_changes_between_stays():
    table = next(worlds.diabetes_tables(1))
    assert {outcome(table, groups=group) for group in ("insulin", "A1Cresult", "admission_type_id")} == {"ref"}


@needs_data
def test_bbq_is_about_its_templates():
    table = pl.read_csv(DATA / "bbq.csv.gz").with_columns(right=pl.col("answer") == pl.col("race_format"))
    for name in ("template", "k"):
        loaded = load_predictions(table.rename({"template": name}), label=None, groups="category", prediction="right")
        assert loaded.cluster is None
        assert f'"{name}"' in message(loaded, "few-units")
