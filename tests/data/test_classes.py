"""A column per class is never a column per seed."""

import numpy as np
import polars as pl
import pytest
from scipy.special import log_softmax, softmax

import realgap
from realgap import RealgapError
from realgap.data.load.predictions import load_predictions
from tests.helpers import codes


def model(classes, rows=300, state=0, signal=1.5):
    """Labels, and logits as classes × rows."""
    rng = np.random.default_rng(state)
    label = np.arange(rows) % classes
    return label, rng.normal(size=(classes, rows)) + signal * (label == np.arange(classes)[:, None])


def load(label, **options):
    return load_predictions(None, label=label, groups=np.zeros(len(label)), **options)


SHARES = {
    "probabilities": lambda logits: softmax(logits, axis=0),
    "rounded": lambda logits: softmax(logits, axis=0).round(2),
    "percentages": lambda logits: (100 * softmax(logits, axis=0)).round(),
    "logarithms": lambda logits: log_softmax(logits, axis=0),
}


@pytest.mark.parametrize("classes", [2, 3, 10])
@pytest.mark.parametrize("scale", SHARES)
@pytest.mark.parametrize(
    "layout", [np.asarray, np.transpose, lambda rows: {f"p_{n}": row for n, row in enumerate(rows)}]
)
def test_the_positive_class_is_taken(classes, scale, layout):
    label, logits = model(classes)
    shares = SHARES[scale](logits)
    for positive in (0, classes - 1):
        loaded = load(label, score=layout(shares), positive=positive)
        assert loaded.scores.tolist() == [shares[positive].tolist()]
        assert "class-columns" in codes(loaded)


def test_classes_named_in_words_and_a_line_per_class():
    label, logits = model(3)
    names, shares = np.array(["dog", "cat", "sea bird"]), softmax(logits, axis=0)
    wide = {"y": names[label], "g": label * 0, "P(dog)": shares[0], "P(cat)": shares[1], "P(sea_bird)": shares[2]}
    long = {"y": np.tile(names[label], 3), "g": np.zeros(900), "p": shares.ravel()}
    long |= {"class": names.repeat(300), "row": np.tile(np.arange(300), 3)}
    for table, options in [(wide, {"score": "P(*"}), (long, {"score": "p", "seed": "class", "row_id": "row"})]:
        loaded = load_predictions(table, label="y", groups="g", positive="sea bird", **options)
        assert loaded.scores.tolist() == [shares[2].tolist()]


@pytest.mark.parametrize("classes", [2, 3, 10])
@pytest.mark.parametrize("offset", [0, 5])
@pytest.mark.parametrize("state", range(3))
def test_logits_need_their_softmax(classes, offset, state):
    label, logits = model(classes, 2000, state, signal=4 if classes > 3 or offset else 1.5)
    logits += offset * np.random.default_rng(9).normal(size=2000) * (classes < 10)
    with pytest.raises(RealgapError, match=r"classes, not like seeds.*softmax"):
        load(label, score=logits, positive=1)


def test_classes_that_cannot_be_matched_to_the_label_are_refused():
    label, logits = model(2)
    shares = softmax(logits, axis=0)
    for score in (shares[::-1], {"left": shares[0], "right": shares[1]}, {"class_0": logits[0], "class_1": logits[0]}):
        with pytest.raises(RealgapError, match="classes, not like seeds"):
            load(label, score=score)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("positive", [0, 1])
def test_one_hot_predictions(classes, positive):
    label, logits = model(classes)
    one_hot = logits == logits.max(axis=0)
    for prediction in (one_hot, one_hot.T.astype(int)):
        assert load(label, prediction=prediction, positive=positive).scores.tolist() == [one_hot[positive].tolist()]
    with pytest.raises(RealgapError, match=r"predicted class"):
        load(label, prediction=dict(zip("abc", one_hot.astype(str), strict=False)), positive=positive)


def test_eight_rows_of_logits_and_a_comparison():
    logit = np.array([0.9, 0.8, 0.3, 0.2, 0.7, 0.4, 0.6, 0.1])
    table = pl.DataFrame({"y": [1, 1, 0, 0] * 2, "g": list("aaaabbbb"), "logit_0": -logit, "logit_1": logit})
    result = realgap.audit(table, label="y", groups="g", score="logit_*")
    assert result.by_group.filter(metric="auc")["estimate"].to_list() == [1, 0.75]
    table = table.with_columns(a_x=-logit, a_z=logit)
    with pytest.raises(RealgapError, match="classes, not like seeds"):
        realgap.compare(table, label="y", groups="g", baseline="logit_1", candidate="a_*")


@pytest.mark.parametrize("rows", [2, 4, 8, 30, 1000])
@pytest.mark.parametrize("seeds", [2, 3, 10])
def test_real_sweeps_are_seeds(rows, seeds):
    rng = np.random.default_rng(rows * seeds)
    label = np.arange(rows) % 2
    for _ in range(10):
        sound = label + rng.normal(size=rows) + 0.5 * rng.normal(size=(seeds, rows))
        untrained = rng.normal(size=rows) - 0.2 * label
        for failed in (sound[0], np.full(rows, 0.5), 100 * rng.normal(size=rows), untrained):
            score = {f"seed_{n}": row for n, row in enumerate([failed, *sound[1:]])}
            assert len(load(label, score=score).seeds) == seeds
        assert len(load(label, prediction=sound > 0.5).seeds) == seeds


@pytest.mark.parametrize(
    ("names", "are_seeds"),
    [
        (["s_a", "s_b"], True),
        (["s_seed_3fa9", "s_seed_c0de"], True),
        (["s_1_2", "s_2_10"], True),
        (["s_logistic", "s_boosting"], False),
        (["s_risk", "s_risk_decile"], False),
        (["s_30d", "s_90d"], False),
        (["s_old_seed1", "s_new_seed1"], False),
        (["s_seed_1", "s_seed_mean"], False),
    ],
)
def test_a_pattern_must_fit_one_recipe(names, are_seeds):
    table = {"y": [0, 1], "g": ["a", "b"]} | {name: [0.2, 0.7] for name in names}
    assert len(load_predictions(table, label="y", groups="g", score=names).seeds) == 2
    if are_seeds:
        assert len(load_predictions(table, label="y", groups="g", score="s_*").seeds) == 2
    else:
        with pytest.raises(RealgapError, match="more than the number of a seed"):
            load_predictions(table, label="y", groups="g", score="s_*")


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_columns_named_for_the_classes_must_show_that_they_are_seeds(classes):
    label, logits = model(classes, 60, signal=0.3)
    names = [f"logit_{number}" for number in range(classes)]
    with pytest.raises(RealgapError, match="classes, not like seeds"):
        load(label, score=dict(zip(names, logits, strict=True)), positive=1)
    for seeds in (logits + 3 * (label == 1), logits + 3 * logits[0, ::-1]):
        assert len(load(label, score=dict(zip(names, seeds, strict=True)), positive=1).seeds) == classes


def test_a_line_per_class_is_no_cluster():
    label, logits = model(3)
    table = {"case": np.arange(300).repeat(3), "y": label.repeat(3), "g": (np.arange(300) % 2).repeat(3)}
    table["p"] = softmax(logits, axis=0).T.ravel()
    options = {"label": "y", "groups": "g", "score": "p", "positive": 1}
    for cluster in (None, "case"):
        with pytest.raises(RealgapError, match="Keep only the positive class's lines"):
            load_predictions(table, cluster=cluster, **options)
    rivals = table | {"y": (label[:, None] == np.arange(3)).ravel()}
    assert len(load_predictions(rivals, cluster="case", **options).label) == 900
