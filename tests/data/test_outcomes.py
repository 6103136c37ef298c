"""The kind of outcome is taken from the table where that is certain, and asked for where it is not."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax

import realgap
from realgap import RealgapError
from realgap.data.arguments.inputs import gather_inputs
from realgap.data.load.predictions import load_predictions
from realgap.data.outputs.outcome import read_labels
from tests.helpers import codes

N = 300
rng = np.random.default_rng(1)
GRADE, NOISE = rng.integers(0, 3, N), rng.normal(size=N)
GUESS = np.where(rng.random(N) < 0.7, GRADE, rng.integers(0, 3, N))
LOGITS = rng.normal(size=(N, 3)) + 2 * np.eye(3)[GRADE]
DAYS, AGE, COST = rng.integers(1, 15, N), rng.integers(18, 91, N), rng.lognormal(5, 1, N)
CODE = rng.integers(0, 60, N)
WORDS, ANSWERS = np.array(["low", "medium", "high"]), np.array(["no", "yes", "maybe"])
ACCURACY, MAE = {"outcomes": {"binary", "multiclass"}}, {"outcomes": {"continuous"}}


def load(label, **options):
    return load_predictions(None, label=label, groups=np.zeros(len(label), int), **options)


@pytest.mark.parametrize(
    ("outcome", "label", "options"),
    [
        ("multiclass", WORDS[GRADE], {"prediction": WORDS[GUESS]}),
        ("multiclass", ANSWERS[GRADE], {"prediction": ANSWERS[GUESS]}),
        ("multiclass", GRADE, {"score": softmax(LOGITS, axis=1)}),
        ("multiclass", GRADE, {"score": LOGITS}),
        ("multiclass", GRADE, {"prediction": GUESS, **ACCURACY}),
        ("continuous", COST, {"score": COST + 50 * NOISE}),
        ("continuous", COST, {"prediction": np.full(N, 200)}),
        ("continuous", DAYS, {"prediction": 4 + DAYS / 2 + NOISE}),
        ("continuous", GRADE, {"score": 0.4 + 0.6 * GRADE + 0.2 * LOGITS.T[::-1] / 5 + NOISE / 4}),
        ("continuous", AGE, {"prediction": (AGE + 6 * NOISE).round()}),
        ("continuous", DAYS, {"prediction": DAYS[::-1], **MAE}),
        ("continuous", expit(NOISE), {"score": expit(NOISE / 2), **MAE}),
        ("binary", WORDS[GRADE], {"prediction": WORDS[GUESS], "positive": "high"}),
        (
            "binary",
            np.array(["no", "yes", "unknown"])[GRADE],
            {"prediction": np.array(["no", "yes", "unknown"])[GUESS]},
        ),
        ("binary", GRADE > 0, {"score": softmax(LOGITS, axis=1)[:, 0]}),
    ],
)
def test_what_is_certain_is_taken(outcome, label, options):
    loaded = load(label, **options)
    assert loaded.outcome == outcome
    assert ("outcome" in codes(loaded)) == (outcome != "binary")


@pytest.mark.parametrize(
    ("label", "options", "advice"),
    [
        (GRADE, {"prediction": GUESS}, 'outcome="continuous".*outcome="multiclass".*positive='),
        (DAYS, {"prediction": np.clip(DAYS + NOISE.round(), 1, 14)}, 'outcome="continuous"'),
        (CODE, {"prediction": np.where(NOISE > 0.5, CODE, CODE[::-1])}, 'outcome="multiclass"'),
        (GRADE / 2 + 1, {"prediction": GUESS / 2 + 1}, 'outcome="multiclass"'),
        (GRADE, {"score": expit(LOGITS[:, 2])}, "risk.*positive="),
        (GRADE, {"score": LOGITS[:, 2] - 2}, "scale.*positive="),
        (GRADE, {"score": 100 * expit(LOGITS[:, 2])}, "scale.*positive="),
        (GRADE, {"prediction": GUESS == 2, **ACCURACY}, "positive="),
        (COST, {"score": expit(NOISE)}, "risk.*column of 0 and 1"),
        (COST, {"score": np.log(COST)}, "scale"),
        (expit(NOISE), {"score": expit(NOISE / 2)}, 'share.*outcome="continuous"'),
        (np.array([0, 1, 9])[GRADE], {"prediction": GUESS % 2, **ACCURACY}, "missing=9"),
        (np.array([0, 1, -999])[GRADE], {"score": NOISE}, "missing=-999"),
        (ANSWERS[GRADE], {"prediction": ANSWERS[GUESS % 2]}, "missing="),
        (WORDS[GRADE], {"score": expit(NOISE)}, 'positive=.*outcome="multiclass"'),
        (WORDS[GRADE], {"prediction": ANSWERS[GUESS % 2]}, "positive="),
        (WORDS[GRADE], {"prediction": GUESS}, "nothing says which class"),
        (GRADE + 1, {"prediction": GUESS, "outcome": "multiclass"}, "from one lower"),
        (COST, {"score": COST + NOISE, "outcomes": {"binary"}}, 'outcome="continuous", with no threshold'),
        (GRADE, {"prediction": GUESS, "outcome": "multiclass", "positive": 1}, "Omit one"),
        ([f"answer {row}" for row in range(N)], {"prediction": WORDS[GUESS]}, "value="),
        (np.arange(5000) // 2, {"prediction": np.zeros(5000), "outcome": "multiclass"}, "limit of 2,000 classes"),
    ],
)
def test_what_is_in_doubt_is_asked(label, options, advice):
    with pytest.raises(RealgapError, match=advice):
        load(label, **options)


@pytest.mark.parametrize(
    ("label", "hint", "outcome"),
    [
        (WORDS[GRADE], None, "multiclass"),
        (COST, None, "continuous"),
        (AGE, None, "continuous"),
        (GRADE, "multiclass", "multiclass"),
        (GRADE, "continuous", "continuous"),
        (GRADE % 2, "continuous", "binary"),
        (GRADE, None, None),
        (CODE, None, None),
        (ANSWERS[GRADE], None, None),
    ],
)
def test_a_label_alone(label, hint, outcome):
    inputs = gather_inputs(None, {}, label=label, groups=GUESS)
    if outcome is None:
        with pytest.raises(RealgapError, match='outcome="multiclass"'):
            read_labels(inputs, hint=hint)
    else:
        assert read_labels(inputs, hint=hint).outcome == outcome


def test_forecasts_from_a_continental_file(tmp_path):
    (file := tmp_path / "t.csv").write_text("g;y;f\na;1,5;-0,25\nb;;2\na;3,25;NA\nb;99;80,5\na;40;41\nb;-999;2\n")
    with pytest.raises(RealgapError, match=r"data row 6.*missing=-999"):
        load_predictions(file, label="y", groups="g", prediction="f", **MAE)
    loaded = load_predictions(file, label="y", groups="g", prediction="f", missing=-999)
    assert (loaded.label.tolist(), loaded.scores.tolist()) == ([1.5, 99, 40], [[-0.25, 80.5, 41]])


@pytest.mark.parametrize(
    ("truth", "forecast", "problem"),
    [
        ([np.inf], [3], "infinite"),
        ([3], [9.97e36], "beyond"),
        ([-1] * 40, [3] * 40, "missing=-1"),
        ([999], [3], "missing=999"),
        ([3], [-999], "missing=-999"),
        ([3, 3], [-1, -1], "missing=-1"),
        ([3], [-1], None),
        ([3, 3], [-0.4, -2], None),
        ([30, 60, 99, 99, 400, 700, 999], [30] * 7, None),
    ],
)
def test_codes_among_amounts(truth, forecast, problem):
    arrays = {"label": np.append(DAYS, truth), "score": np.append(DAYS + expit(NOISE), forecast), **MAE}
    if problem is None:
        assert load(**arrays).scores.tolist() == [arrays["score"].tolist()]
    else:
        with pytest.raises(RealgapError, match=f"data row 301.*{problem}|{problem}.*data row 301"):
            load(**arrays)


def test_seeds_of_forecasts_wide_and_long():
    forecasts = COST + rng.normal(size=(3, N))
    long = pl.DataFrame({"y": np.tile(COST, 3), "g": np.tile(GRADE, 3), "f": forecasts.ravel()})
    long = long.with_columns(seed=np.arange(3).repeat(N), row=np.tile(np.arange(N), 3))
    loaded = load_predictions(long, label="y", groups="g", score="f", seed="seed", row_id="row")
    for each in (loaded, load(COST, score=forecasts)):
        assert (each.label.tolist(), each.scores.tolist()) == (COST.tolist(), forecasts.tolist())
    with pytest.raises(RealgapError, match="same cases seem to come 3 times"):
        load_predictions(long.drop("seed", "row"), label="y", groups="g", score="f")


TIMES = {"label": [1, 1, 0, 0, 0, 1, 1], "time": [2, 8, 3, 5, 9, 5, None], "horizon": 5, "score": NOISE[:7]}


def test_an_event_by_the_horizon():
    loaded = load(**TIMES)
    assert loaded.label.tolist() == [True, False, False, False, False, True]
    assert (loaded.follow_up.time.tolist(), loaded.follow_up.horizon) == ([2, 8, 3, 5, 9, 5], 5)
    assert "Of 6 rows, 2 had one, and 1 left earlier" in loaded.notes[0].message
    assert "1 with no time" in loaded.notes[1].message
    tenths = TIMES | {"time": np.float32([0.1, 0.2, 0.1, 0.1, 0.3, 0.1, 0.2]), "horizon": 0.1}
    assert load(**tenths).label.tolist() == [True, False, False, False, False, True, False]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"time": [2, 8, -3, 5, 9, 5, 1]}, "negative in data row 3"),
        ({"time": ["2020-01-05"] * 7}, "Of dates"),
        ({"time": np.arange(7) + np.datetime64("2020-01-05")}, "Of dates"),
        ({"time": np.arange(7) + 20200105}, "No event was seen"),
        ({"horizon": 365}, "No row was followed"),
        ({"horizon": None}, "go together"),
        ({"time": None}, "go together"),
        ({"outcome": "continuous"}, "time= is for a yes or no"),
    ],
)
def test_bad_times(change, problem):
    with pytest.raises(RealgapError, match=problem):
        load(**TIMES | change)


def test_stray_words_make_no_classes():
    strays = np.where(NOISE > 1.5, "pending", np.where(NOISE < -1.5, "moved", ANSWERS[GRADE % 2]))
    for label, prediction in [(strays, ANSWERS[GUESS % 2]), (np.where(NOISE > 1.5, "pending", DAYS), DAYS)]:
        with pytest.raises(RealgapError, match="pass it as missing="):
            load(label, prediction=prediction)


def test_minus_one_is_a_class_where_it_is_predicted_as_one():
    for options in ({"prediction": GUESS - 1, **ACCURACY}, {"score": softmax(LOGITS, axis=1)}):
        assert load(GRADE - 1, **options).classes == ("-1", "0", "1")
    with pytest.raises(RealgapError, match="missing=-1"):
        load(GRADE - 1, prediction=np.where(GRADE == 0, -1, GUESS % 2), **ACCURACY)


def test_quantiles_are_no_seeds():
    with pytest.raises(RealgapError, match="quantiles of one forecast"):
        load(COST, score={f"q{share}": COST * share / 50 + NOISE for share in (10, 50, 90)})


@pytest.mark.parametrize(
    ("outcome", "options", "metric", "before", "after"),
    [
        (
            "continuous",
            {"label": [1.5, 4, 2.5, 9], "baseline": [2.5, 5, 5.5, 6], "candidate": [2, 4.5, 2, 8]},
            "mae",
            2,
            0.25,
        ),
        (
            "multiclass",
            {"label": list("xyzx"), "baseline": list("xyzy"), "candidate": list("xyzx")},
            "accuracy",
            -0.5,
            0,
        ),
        ("value", {"baseline": [1, 1, 3, 3], "candidate": [1, 1, 1, 2], "per": [5, 5, 2, 8]}, "mean", 0.4, 0.1),
    ],
)
def test_two_models_of_any_kind(outcome, options, metric, before, after):
    result = realgap.compare(groups=list("aabb"), reference="group=a", **options)
    change = result.changes.filter(metric=metric).row(0, named=True)
    assert result.settings["outcome"] == outcome
    assert (change["baseline_gap"], change["candidate_gap"]) == pytest.approx((before, after))


@pytest.mark.parametrize("kind", ["continuous", "multiclass", "value"])
def test_an_id_is_found_and_a_name_of_the_label_is_not(kind):
    rng = np.random.default_rng(3)
    person = rng.permutation(np.arange(1200) // 3)
    truth = rng.integers(0, 60, 400)[person]
    table = {"g": rng.integers(0, 2, 1200), "y": truth, "f": np.where(rng.random(1200) < 0.8, truth, truth[::-1])}
    options = {"label": None, "value": "f"} if kind == "value" else {"label": "y", "prediction": "f", "outcome": kind}
    assert load_predictions(table | {"zz": person}, groups="g", **options).cluster_column == "zz"
    if kind == "multiclass":
        assert load_predictions(table | {"zz": rng.permutation(60)[truth]}, groups="g", **options).cluster is None


def test_variants_of_a_templates_question_are_no_runs():
    pairs = {"g": (np.arange(N) // 100).repeat(2), "y": WORDS[GRADE].repeat(2), "f": WORDS[np.c_[GUESS, GRADE].ravel()]}
    pairs |= {"template": np.arange(2 * N) // 40}
    options = {"label": "y", "prediction": "f", "groups": "g"}
    loaded = load_predictions(pairs | {"polarity": ["neg", "nonneg"] * N}, **options)
    assert (loaded.cluster, codes(loaded)) == (None, ["outcome", "repeated-blocks", "few-units"])
    with pytest.raises(RealgapError, match="same cases"):
        load_predictions(pairs | {"model": ["old", "new"] * N}, **options)


@pytest.mark.parametrize("state", range(12))
def test_as_many_seeds_of_a_forecast_as_grades_are_no_classes(state):
    rng = np.random.default_rng(state)
    forecasts = 1 + np.sort(rng.random((3, 1)), axis=0) * (GRADE - 1) + rng.normal(0, 0.1, (3, N))
    assert load(GRADE, score=forecasts).outcome == "continuous"
