"""What a model learns from, and what is taken from it."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import realgap
from realgap import RealgapError
from realgap.data.load.cohort import load_cohort
from realgap.data.load.features import Choice, load_features
from realgap.training.tabular.returned import read_returned
from tests.helpers import codes

N = 600
RNG = np.random.default_rng(0)
BASE = {"y": RNG.integers(0, 2, N), "g": RNG.choice(["a", "b"], N), "noise": RNG.normal(size=N)}
DAYS = RNG.integers(0, 365, N)
DATES = [datetime(2023, 1, 1) + timedelta(days=int(days)) for days in DAYS]
NEW_YEAR = 19_358  # days from 1970 to 2023
AMOUNTS = RNG.integers(1, 400_000, N) / 100


def to_scores(returned):
    three = realgap.Part(pl.DataFrame(), np.empty((3, 0)), None, None)
    return read_returned([returned, returned], realgap.TrainingData(three, three, three), np.arange(3))[0]


def read(values, name="x", kind=pl.DataFrame, label=BASE["y"], **choice):
    table = kind(BASE | {"y": label, name: values})
    return load_features(load_cohort(table, label="y", groups="g", cluster=False), Choice(**choice))


def with_cells(values, first):
    return [*first, *map(str, values[len(first) :])]


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize(
    ("form", "scale"), [("${:,.2f}", 1), ("{:.2f} €", 1), ("{}%", 0.01), ("{} kg", 1), (" {} ", 1)]
)
def test_amounts_and_measurements_are_numbers(kind, form, scale):
    found = read([form.format(each) for each in AMOUNTS], kind=kind)
    np.testing.assert_allclose(found.frame["x"], AMOUNTS * scale)
    assert found.notes == ()


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize("values", [DAYS, AMOUNTS, DAYS % 7])
def test_stray_words_are_blanks_and_bounds_are_their_numbers(kind, values):
    found = read(with_cells(values, first=[".", "?", "pending", "see note 2", "<0.5", "900+"]), kind=kind)
    assert found.frame["x"].to_list() == [None] * 4 + [0.5, 900, *values[6:]]
    assert codes(found) == ["stray-words"]


def test_a_measurement_that_is_mostly_not_done_is_a_number():
    assert read(with_cells(DAYS, first=["not done"] * 400)).frame["x"].to_list() == [None] * 400 + [*DAYS[400:]]


@pytest.mark.parametrize(
    "words",
    [
        ["1", "2", "3", "other"],
        [">7", ">8", "Norm"],
        ["10-19", "20-29", "30-39"],
        ["March", "May", "June"],
        ["1.2.10", "1.3.11", "2.1.10"],
        ["Marketing 1", "Marketing 2", "Decatur 3"],
        ["2010-11", "2013-14", "2016-17"],
    ],
)
def test_categories_stay_categories(words):
    found = read(np.resize(words, N).tolist())
    assert (list(found.codes), found.notes) == (["x"], ())


def test_diagnosis_codes_stay_categories_and_it_is_said():
    found = read(with_cells(DAYS % 90 + 400, first=["V57", "E909"]))
    assert (list(found.codes), codes(found)) == (["x"], ["mixed-features"])


@pytest.mark.parametrize(
    ("form", "hours"),
    [
        *((form, 0) for form in ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%y-%m-%d")),
        *((form, 0) for form in ("%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%A, %d %B %Y", "%a %d/%m/%Y")),
        ("%Y年%m月%d日", 0),
        ("%Y%m%dT183000", 18.5),
        ("%Y-%m-%dT18:30:00.000Z", 18.5),
        ("%Y-%m-%d 18:30:00-05:00", 23.5),
        ("%m/%d/%Y 6:30 PM", 18.5),
        ("%m/%d/%Y 12:30:00 am", 0.5),
        ("%d%b%Y:18:30:00", 18.5),
        ("%a %b %d 18:30:00 UTC %Y", 18.5),
    ],
)
def test_written_dates_are_days_since_1970(form, hours):
    found = read([each.strftime(form) for each in DATES])
    np.testing.assert_allclose(found.frame["x"], NEW_YEAR + DAYS + hours / 24, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("values", "kind", "wanted"),
    [
        (DATES, pl.DataFrame, NEW_YEAR + DAYS),
        (DATES, pd.DataFrame, NEW_YEAR + DAYS),
        ([each.date() for each in DATES], pl.DataFrame, NEW_YEAR + DAYS),
        ([each.replace(tzinfo=UTC) for each in DATES], pd.DataFrame, NEW_YEAR + DAYS),
        (np.array(DATES, "datetime64[ns]"), dict, NEW_YEAR + DAYS),
        ([time(each % 24, 30) for each in DAYS], pl.DataFrame, (DAYS % 24 + 0.5) / 24),
        ([f"{each % 24}:30" for each in DAYS], pl.DataFrame, (DAYS % 24 + 0.5) / 24),
        (pd.to_timedelta(DAYS - 9, "h"), pd.DataFrame, (DAYS - 9) / 24),
        ([timedelta(minutes=int(each) * 50 - 900) for each in DAYS], pl.DataFrame, (DAYS * 50 - 900) / 1440),
        (DAYS.astype("timedelta64[h]"), dict, DAYS / 24),
        (list(map(str, pd.to_timedelta(DAYS - 9, "h"))), pl.DataFrame, (DAYS - 9) / 24),
        ([Decimal(int(each)) / 4 for each in DAYS], pd.DataFrame, DAYS / 4),
    ],
)
def test_typed_times_are_days(values, kind, wanted):
    np.testing.assert_allclose(read(values, kind=kind).frame["x"], wanted, rtol=0, atol=1e-6)


def test_a_month_and_a_year_as_excel_shows_them():
    assert read(["Dec-99", "Jan-00", "Feb-11"] * 200).frame["x"].to_list()[:3] == [10_926, 10_957, 15_006]


def test_two_digit_years_of_birth_keep_their_order():
    born = [date(1930 + int(days) % 76, 3, 14) for days in DAYS]
    assert read([f"{each:%d/%m/%y}" for each in born]).frame["x"].to_list() == read(born).frame["x"].to_list()


@pytest.mark.parametrize(
    ("dates", "message"),
    [(["01/02/2023", "03/04/2023"], "could have the day first"), (["13/02/2023", "02/13/2023"], "some with the day")],
)
def test_dates_whose_order_is_in_doubt_are_refused(dates, message):
    with pytest.raises(RealgapError, match=message):
        read(dates * (N // 2))
    assert list(read(dates * (N // 2), categorical=["x"]).codes) == ["x"]


def test_a_date_that_only_the_dead_have_is_no_feature():
    found = read([each if died else None for each, died in zip(DATES, BASE["y"], strict=True)])
    assert (found.frame.columns, codes(found)) == (["noise"], ["columns-left-out"])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", DAYS),
        ("index", np.arange(N) % 250),
        ("level_0", RNG.choice(10**7, N, replace=False)),
        ("x", RNG.permutation(N) + 1),
        ("x", RNG.permutation(N) * 1000),
        ("x", RNG.choice(10 * N, N, replace=False)),
        ("x", np.sort(RNG.choice(10**7, N, replace=False))),
    ],
)
def test_a_row_number_is_no_feature_under_any_name(name, values):
    assert read(values, name).frame.columns == ["noise"]
    assert read(values, name, features=[name]).frame.columns == [name]


def test_a_sparse_row_number_that_sorts_the_labels_is_asked_about():
    values = RNG.choice(10**7, N, replace=False)
    with pytest.raises(RealgapError, match="name it in drop="):
        read(values, label=values < 3e6)
    assert read(values, label=values < 3e6, features=["*", "x"]).frame.columns == ["noise", "x"]


@pytest.mark.parametrize("state", range(20))
def test_measurements_are_not_taken_for_row_numbers(state):
    rng = np.random.default_rng(state)
    income = rng.lognormal(rng.uniform(8, 15), 1, N).round()
    label = rng.logistic(size=N) < 4 * np.log(income / np.median(income))
    assert "x" in read(income, label=label).numeric
    assert "x" in read(np.sort(income)).numeric
    assert "body_mass_index" in read(rng.normal(27, 5, N), "body_mass_index").numeric


def test_a_saved_index_does_not_give_the_outcome_away(tmp_path):
    frame = pd.DataFrame(BASE).sort_values("y").reset_index(drop=True).sample(frac=0.8, random_state=0)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv")
    for number, table in enumerate((tmp_path / "t.parquet", tmp_path / "t.csv", frame, frame.reset_index())):
        run = realgap.sweep(table, label="y", groups="g", model="logistic", seeds=1, out=tmp_path / str(number))
        assert run.settings["features"] == ["noise"]


@pytest.mark.parametrize(
    ("cell", "kind"),
    [([1, 2], pl.DataFrame), ([1, 2], pd.DataFrame), ({"a": 1}, pl.DataFrame), ({1, 2}, pd.DataFrame), ([1, 2], dict)],
)
def test_lists_in_cells_are_left_out_and_it_is_said(cell, kind):
    found = read([cell] * N, kind=kind)
    assert (found.frame.columns, codes(found)) == (["noise"], ["columns-left-out"])


def test_a_pipeline_gets_the_users_own_pandas_columns(tmp_path):
    frame = pd.DataFrame(BASE | {"day": DATES, "fee": [f"${each}" for each in AMOUNTS], "ward": DAYS % 3})

    def prepare(own):
        return np.column_stack([own["day"].dt.month, own["fee"].str.len(), own["ward"]])

    model = make_pipeline(FunctionTransformer(prepare), LogisticRegression())
    options = {"label": "y", "groups": "g", "model": model, "seeds": 1}
    assert len(realgap.sweep(frame, out=tmp_path / "a", **options).seeds) == 1
    named = {"features": ["day", "fee", "ward"]}
    assert len(realgap.sweep(frame.set_index("ward"), out=tmp_path / "b", **options, **named).seeds) == 1


@pytest.mark.parametrize(
    "form",
    [
        lambda p: torch.tensor(p, requires_grad=True),
        lambda p: torch.tensor(p, requires_grad=True).bfloat16()[:, None],
        lambda p: list(torch.tensor(p, requires_grad=True)),
        lambda p: np.array(p, np.float16),
        lambda p: np.column_stack([1 - np.array(p), p]),
        lambda p: torch.tensor([[1 - each, each] for each in p]).half(),
        pd.Series,
    ],
)
def test_a_models_output_is_taken_as_a_training_loop_leaves_it(form):
    returned = form([0.25, 0.5, 0.875])
    assert [each.tolist() for each in to_scores(returned)] == [[0.25, 0.5, 0.875]] * 2


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_a_score_in_half_precision_reaches_the_threshold_that_it_equals(precision):
    returned = to_scores(torch.tensor([0.7, 0.1, 0.3], dtype=precision))[1]
    assert (returned >= np.float32([0.7, 0.1, 0.3])).all()


@pytest.mark.parametrize(("returned", "message"), [([[2.0, -1]] * 3, "softmax"), (["Jane"] * 3, "not numbers")])
def test_output_that_is_no_score_is_refused(returned, message):
    with pytest.raises(RealgapError, match=message):
        to_scores(returned)
