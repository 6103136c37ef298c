"""The metrics of several classes."""

import numpy as np
import pytest
from scipy import special
from sklearn import metrics as sk

import realgap
from tests.helpers import codes, one

NAMES = np.array(["<30", "high", "low"])
FIGURES = "estimate", "conf_low", "conf_high", "p_value"


def classified(state=0, n=600, seeds=2, skill=1.5):
    rng = np.random.default_rng(state)
    truth = rng.choice(3, n, p=[0.15, 0.35, 0.5])
    scores = special.softmax(rng.normal(size=(seeds, n, 3)) + skill * np.eye(3)[truth], axis=-1)
    return {"label": NAMES[truth], "groups": rng.choice(["a", "b"], n, p=[0.7, 0.3]), "score": scores}


def by_scikit_learn(truth, scores, weight):
    called, weighted = NAMES[scores.argmax(axis=1)], {"sample_weight": weight}
    found = {
        "accuracy": sk.accuracy_score(truth, called, **weighted),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, called, **weighted),
        "macro_f1": sk.f1_score(truth, called, average="macro", **weighted),
        "log_loss": sk.log_loss(truth, scores, **weighted),
    }
    precision, recall, f1, _ = sk.precision_recall_fscore_support(truth, called, **weighted)
    for k, name in enumerate(NAMES):
        auc = sk.roc_auc_score(truth == name, scores[:, k], **weighted)
        found |= {
            f"recall[{name}]": recall[k],
            f"precision[{name}]": precision[k],
            f"f1[{name}]": f1[k],
            f"auc[{name}]": auc,
        }
    return found


def test_every_metric_is_scikit_learns():
    data, weight = classified(seeds=1), np.random.default_rng(1).lognormal(size=600)
    asked = ["accuracy", "balanced_accuracy", "macro_f1", "log_loss", "recall", "precision", "f1", "roc_auc"]
    result = realgap.audit(**data, weight=weight, metrics=asked)
    for group in "ab":
        own = data["groups"] == group
        found = dict(result.by_group.filter(group=group).select("metric", "estimate").rows())
        assert found == pytest.approx(by_scikit_learn(data["label"][own], data["score"][0, own], weight[own]))


def test_the_defaults_are_means_over_seeds():
    data = classified()
    each = [by_scikit_learn(data["label"], seed, None) for seed in data["score"]]
    found = dict(realgap.audit(**data).overall.select("metric", "estimate").rows())
    assert list(found) == ["accuracy", "balanced_accuracy", "macro_f1", "log_loss"]
    assert found == pytest.approx({name: np.mean([seed[name] for seed in each]) for name in found})


def test_a_classs_recall_is_judged_as_that_class_against_the_rest():
    data = classified() | {"cluster": np.arange(600) // 3}
    called = NAMES[data.pop("score").argmax(axis=-1)]
    ours = realgap.audit(**data, prediction=called, metrics="recall").gaps.filter(metric="recall[high]")
    binary = realgap.audit(**data | {"label": data["label"] == "high"}, prediction=called == "high", metrics="tpr")
    np.testing.assert_allclose(ours.select(FIGURES), binary.gaps.select(FIGURES))


@pytest.mark.parametrize("metric", ["balanced_accuracy", "macro_f1"])
def test_the_variance_of_a_mean_over_classes_is_the_jackknifes(metric):
    data, cluster = classified(2, 3000, 1), np.arange(3000) % 300
    called = NAMES[(data["score"][0] * [0.2, 1, 2]).argmax(axis=1)]  # so that the recalls differ widely
    asked = {"label": data["label"], "prediction": called, "metrics": metric}
    left_out = realgap.audit(**asked, groups=cluster, reference="group=rest").gaps["reference_estimate"]
    row = one(realgap.audit(**asked, groups=data["groups"]).overall)
    assert row["conf_high"] - row["conf_low"] == pytest.approx(2 * 1.96 * left_out.std(ddof=0) * np.sqrt(299), rel=0.1)


def test_a_group_without_a_class_has_no_mean_over_classes():
    data = classified()
    data["groups"] = np.where(data["label"] == "<30", "a", data["groups"])
    gaps = realgap.audit(**data).gaps
    assert one(gaps, metric="balanced_accuracy")["reason"].startswith("no cases of some class")
    assert gaps["estimate"].is_null().to_list() == [False, True, True, False]


def test_a_level_is_required_of_one_class_or_of_each():
    data = classified(n=3000, seeds=1)
    result = realgap.audit(**data, require=["recall[<30]>=0.5", "precision>=0.6"])
    assert result.gate.tripped == ("precision>=0.6",)
    assert set(result.requirements.remove(verdict="met")["metric"]) == {"precision[<30]"}
    with pytest.raises(realgap.RealgapError, match="fits none of"):
        realgap.audit(**data, require="recall[none]>=0.5")


def test_seeds_that_predict_alike_still_differ_by_their_scores():
    data = classified(seeds=3)
    data["score"] = (data["score"] + [0, 0, 2]) / 3
    assert realgap.audit(**data).settings["n_seeds"] == 3


def test_guessing_is_called_no_better_than_chance():
    guesses = classified(skill=0)
    guesses["prediction"] = NAMES[guesses.pop("score").argmax(axis=-1)]
    assert "no-better-than-chance" in codes(realgap.audit(**guesses))
    assert "no-better-than-chance" not in codes(realgap.audit(**classified()))


def test_one_stray_label_is_pointed_out_and_says_nothing_of_the_models_skill():
    data = classified(n=3000, seeds=1, skill=0.4)
    data["prediction"], data["label"][0] = NAMES[data.pop("score").argmax(axis=-1)], "odd"
    assert {"rare-classes", "no-better-than-chance"} & set(codes(realgap.audit(**data))) == {"rare-classes"}


def test_logits_do_not_rank_the_rows_for_a_class():
    data = classified(seeds=1)
    data["score"] = np.log(data["score"]) + np.random.default_rng(0).normal(0, 3, (600, 1))
    with pytest.raises(realgap.RealgapError, match="take the softmax"):
        realgap.audit(**data, metrics="auc")


def test_a_metric_of_another_outcome_gets_plain_advice():
    with pytest.raises(realgap.RealgapError, match=r"it needs label= of another kind\. Here, choose from: accuracy"):
        realgap.audit(**classified(n=90), outcome="multiclass", metrics="mae")
