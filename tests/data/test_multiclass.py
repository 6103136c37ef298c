"""Predicted classes, and a column of scores for each class."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from realgap import RealgapError
from realgap.data.load.predictions import load_predictions
from realgap.data.matching import on_same_rows
from realgap.data.narrow import only_seed
from tests.helpers import codes

N = 240
rng = np.random.default_rng(2)
TRUE, GROUP = rng.integers(0, 3, N), rng.integers(0, 2, N)
LOGITS = rng.normal(size=(3, N, 3)) + 2 * np.eye(3)[TRUE]
SHARES = softmax(LOGITS, axis=2)
NAMES = np.array(["<30", ">30", "no stay"])


def load(label, **options):
    return load_predictions(None, label=label, groups=np.zeros(len(label), int), **options)


def said(loaded):
    return np.array(loaded.classes)[loaded.scores].tolist()


def test_spellings_of_a_class_are_one():
    loaded = load(
        ["High", "high ", "Low", "None", "Low", "None"], prediction=["HIGH", "low", "None", "none.", "", "NA"]
    )
    assert (loaded.classes, loaded.label.tolist()) == (("High", "Low", "None"), [0, 0, 1, 2])
    assert (loaded.scores.tolist(), loaded.kind) == ([[0, 1, 2, 2]], "decision")
    loaded = load([1, 2, 10], prediction=[["1.0", "10", "2"], ["2", "2", "1"]], outcome="multiclass")
    assert (loaded.classes, loaded.scores.tolist()) == (("1", "2", "10"), [[0, 2, 1], [1, 1, 0]])


def test_na_is_a_class_only_where_it_is_predicted_as_one():
    regions, guess = np.array(["EU", "NA", "AS"]), LOGITS[0].argmax(axis=1)
    loaded = load(regions[TRUE], prediction=regions[guess])
    assert (loaded.classes, len(loaded.label)) == (("AS", "EU", "NA"), N)
    rows = np.arange(N)
    for blank in (rows < 0, rows < 12, (rows > 10) & (rows < 30)):
        loaded = load(np.where(rows < 12, "NA", NAMES[TRUE]), prediction=np.where(blank, "NA", NAMES[guess]))
        assert (loaded.classes, len(loaded.label)) == (tuple(NAMES), np.sum(~blank & (rows >= 12)))


def test_other_answers_are_wrong_and_only_short_repeated_ones_are_named():
    essay = "I cannot say, since Ada Jones is unwell"
    answers = ["A", "B", "C", "A", "B", "C", "A", "refused", "Refused", "Ada", essay, essay]
    loaded = load(list("ABC") * 4, prediction=answers)
    assert loaded.classes == ("A", "B", "C", "Refused", "(other answers)")
    assert loaded.scores.tolist() == [[0, 1, 2, 0, 1, 2, 0, 3, 3, 4, 4, 4]]
    assert "5 of 12" in loaded.notes[1].message
    assert "Ada" not in repr(loaded.notes)


@pytest.mark.parametrize("values", [SHARES, LOGITS], ids=["shares", "logits"])
@pytest.mark.parametrize("names", [NAMES, np.arange(3), np.array(["b", "Z", "a"])], ids=["words", "numbers", "cases"])
def test_every_layout_gives_the_same_scores(values, names):
    def check(loaded, seeds):
        order = [list(map(str, names)).index(each) for each in loaded.classes]
        assert np.array_equal(loaded.class_scores, values[:seeds, :, order].transpose(0, 2, 1))
        assert said(loaded) == names[values[:seeds].argmax(axis=2)].astype(str).tolist()
        assert (loaded.kind, len(loaded.seeds)) == ("score", seeds)

    table, columns = {"y": names[TRUE], "g": GROUP}, {"label": "y", "groups": "g"}
    for frame, seeds in [("p_{1}", 1), ("{1} (prob)", 1), ("seed{0}_p_{1}", 3), ("p_{1}_run_{0}", 3), ("m_{0}_{1}", 3)]:
        wide = {frame.format(seed, names[at]): values[seed, :, at] for seed in range(seeds) for at in (2, 0, 1)}
        if frame[0] != "m" or values is SHARES or names.dtype.kind == "U":
            check(load_predictions(table | wide, score="*", **columns), seeds)
    long = pl.concat(
        pl.DataFrame(table | {f"p_{names[at]}": values[seed, :, at] for at in range(3)})
        .with_columns(seed=seed)
        .with_row_index("row")
        for seed in range(3)
    )
    check(load_predictions(long, score="p_*", seed="seed", row_id="row", **columns), 3)
    as_sklearn = values[:, :, names.argsort()]
    check(load(names[TRUE], score=as_sklearn[0]), 1)
    for arrays in (as_sklearn, list(as_sklearn), as_sklearn.transpose(0, 2, 1)):
        check(loaded := load(names[TRUE], score=arrays), 3)
        assert not np.shares_memory(loaded.class_scores, as_sklearn)
    assert np.array_equal(only_seed(loaded, 2).class_scores, loaded.class_scores[2:])


@pytest.mark.parametrize(
    ("label", "score", "problem"),
    [
        (NAMES[TRUE], SHARES[0][:, [1, 2, 0]], "sorted order"),
        (TRUE, SHARES[0][:, [1, 2, 0]], "sorted order"),
        (NAMES[TRUE], SHARES[0][::-1], "sorted order"),
        (NAMES[TRUE], dict(zip("xyz", SHARES[0].T, strict=True)), "cannot be matched"),
        (NAMES[TRUE], {f"p_{NAMES[at]}": SHARES[0, :, at] for at in (0, 1)}, 'named for "no stay"'),
        (TRUE, {f"seed_{seed}": SHARES[seed, :, 0] for seed in range(3)}, "seeds of one score"),
        (TRUE, SHARES[:, :, 2], "seeds of one score"),
        (TRUE, {f"p_{at}": SHARES[0, :, at] for at in range(3)} | {"p_max": SHARES[0].max(axis=1)}, '"max"'),
        (TRUE, SHARES[0, :, 0], "numbers that are no classes"),
        (TRUE, np.where(np.arange(3 * N).reshape(N, 3) == 4, np.nan, SHARES[0]), "Only some classes.*data row 2"),
    ],
)
def test_columns_that_cannot_be_matched_are_refused(label, score, problem):
    with pytest.raises(RealgapError, match=problem):
        load(label, score=score, outcome="multiclass")


def test_one_hot_predictions_are_no_seeds_and_seeds_of_classes_no_scores():
    guesses = LOGITS.argmax(axis=2)
    for prediction, expected in [(np.eye(3, dtype=int)[guesses[0]].T, guesses[:1]), (guesses, guesses)]:
        for role in ("score", "prediction"):
            loaded = load(TRUE, outcome="multiclass", **{role: prediction})
            assert (loaded.scores.tolist(), loaded.class_scores, loaded.kind) == (expected.tolist(), None, "decision")


def test_a_class_that_the_label_lacks_and_rows_with_no_scores():
    shares = np.where(np.arange(N)[:, None] == 1, np.nan, softmax(np.c_[LOGITS[0], LOGITS[1, :, 0] - 1], axis=1))
    loaded = load(NAMES[TRUE], score=dict(zip([*NAMES, "Died"], shares.T, strict=True)))
    assert (loaded.classes, codes(loaded)) == ((*NAMES, "Died"), ["outcome", "rows-left-out"])
    assert loaded.scores.tolist() == [np.delete(shares, 1, axis=0).argmax(axis=1).tolist()]


def test_two_sides_get_the_same_classes():
    answers = np.where(GROUP, "pass", NAMES[TRUE])
    one = load(NAMES[TRUE], score=SHARES[0], prediction=answers)
    other = load(NAMES[TRUE], score=SHARES[1], prediction=np.where(GROUP, "skip", answers))
    first, second = on_same_rows(one, other, "")
    assert first.classes == second.classes == (*NAMES, "pass", "skip")
    assert (said(first), said(second)) == ([answers.tolist()], said(other))
    assert np.array_equal(second.class_scores[0].T, np.c_[SHARES[1], np.zeros((N, 2))])


def test_words_for_yes_and_no_stand_for_each_other_but_not_for_letters():
    assert said(load([1, 0], prediction=[False, True], outcome="multiclass")) == [["0", "1"]]
    assert said(load(["yes", "no", "maybe"], prediction=["Y", "false", "maybe"], outcome="multiclass")) == [
        ["yes", "no", "maybe"]
    ]
    assert said(load(list("TFA"), prediction=list("YFA"), outcome="multiclass"))[0][0] == "(other answers)"
