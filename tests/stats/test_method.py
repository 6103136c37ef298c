"""The statistics against the method in plain loops, and against other libraries."""

import numpy as np
import pytest
from fairlearn import metrics as fairlearn
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import realgap
from realgap.stats.sums import domains, passes
from tests.helpers import ALL_METRICS, audit_counts, one, simulated
from tests.stats import oracle

approx = pytest.approx


@pytest.fixture(params=["NumPy", "compiled"])
def _either_way(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(passes, "WORTH_COMPILING", 0)
        monkeypatch.setattr(domains, "MANY_GROUPS", 0)


pytestmark = pytest.mark.usefixtures("_either_way")


@pytest.mark.parametrize("reference", ["a", "rest"])
@pytest.mark.parametrize("seeds", [1, 2, 6])
@pytest.mark.parametrize("options", [{}, {"ties": True, "weights": True, "clusters": "within"}], ids=["plain", "all"])
def test_every_figure_matches_the_plain_loops(reference, seeds, options):
    data = simulated(3, 200, seeds, **options)
    result = realgap.audit(**data, metrics=ALL_METRICS, reference={"group": reference})
    for row in result.gaps.filter(group="b").vstack(result.gaps.filter(group="c")).to_dicts():
        inside = data["groups"] == row["group"]
        a = oracle.side(data, row["metric"], inside)
        b = oracle.side(data, row["metric"], ~inside if reference == "rest" else data["groups"] == "a")
        assert row["estimate"] == approx(a.theta - b.theta)
        assert (row["conf_low"], row["conf_high"]) == approx(np.clip(oracle.interval(a, b), -1, 1))
        assert row["p_value"] == approx(oracle.p_value(a, b), rel=1e-5)
        if row["ratio_low"]:
            assert oracle.interval(a, b, ratio=row["ratio_low"])[0] == approx(0, abs=1e-7)
        if row["ratio_high"]:
            assert oracle.interval(a, b, ratio=row["ratio_high"])[1] == approx(0, abs=1e-7)
        own = one(result.by_group, group=row["group"], metric=row["metric"])
        assert (own["conf_low"], own["conf_high"]) == approx(np.clip(oracle.interval(a, b, ratio=0), 0, 1))
        if seeds > 1:
            interaction = a.interaction + b.interaction
            seed = max(0, (a.per_seed - b.per_seed).var(ddof=1) - interaction)
            _, rows = oracle.over_rows(a, b, 0.05, 1)
            parts = np.array([seed, max(0, rows - interaction / seeds), interaction])
            shares = [row[f"{part}_share"] for part in ("seed", "sampling", "interaction")]
            assert shares == approx(parts / parts.sum())


@pytest.mark.parametrize("metric", ["auc", "ppv", "accuracy"])
@pytest.mark.parametrize("n_sites", [7, 200])
def test_shared_clusters_match_the_plain_loops(metric, n_sites):
    data = simulated(1, 600, weights=True, clusters="across")
    data["cluster"] %= n_sites
    data["score"] += np.sin(data["cluster"])
    a, b = (oracle.side(data, metric, data["groups"] == name) for name in "ba")
    row = one(realgap.audit(**data).gaps, group="b", metric=metric)
    assert (row["conf_low"], row["conf_high"]) == approx(oracle.interval(a, b))


@pytest.mark.parametrize("weights", [False, True])
def test_point_estimates_equal_scikit_learn_and_fairlearn(weights):
    data = simulated(2, 500, 3, ties=True, weights=weights)
    result, weight = realgap.audit(**data, metrics=ALL_METRICS), data["weight"] if weights else np.ones(500)
    theirs = {
        "auc": sk.roc_auc_score,
        "selection_rate": fairlearn.selection_rate,
        "tpr": fairlearn.true_positive_rate,
        "fpr": fairlearn.false_positive_rate,
        "fnr": fairlearn.false_negative_rate,
        "specificity": fairlearn.true_negative_rate,
        "ppv": sk.precision_score,
        "npv": lambda y, flag, sample_weight: sk.precision_score(y, flag, pos_label=0, sample_weight=sample_weight),
        "accuracy": sk.accuracy_score,
    }
    for metric, function in theirs.items():
        frames = [
            fairlearn.MetricFrame(
                metrics=function,
                y_true=1 * data["label"],
                y_pred=score if metric == "auc" else 1 * (score >= 0.5),
                sensitive_features=data["groups"],
                sample_params={"sample_weight": weight},
            )
            for score in data["score"]
        ]
        by_seed = np.array([frame.by_group for frame in frames]).T
        assert result.by_seed.filter(metric=metric)["estimate"].to_numpy() == approx(by_seed.ravel(), abs=1e-12)
        if metric not in ("ppv", "npv"):  # those two are pooled over seeds, not averaged
            assert result.by_group.filter(metric=metric)["estimate"].to_numpy() == approx(by_seed.mean(axis=1))
            assert one(result.overall, metric=metric)["estimate"] == approx(np.mean([f.overall for f in frames]))
    cells = np.mean([sk.confusion_matrix(data["label"], s >= 0.5, sample_weight=weight) for s in data["score"]], axis=0)
    assert result.overall.select("tn", "fp", "fn", "tp").row(0) == approx(cells.ravel())


def test_auc_by_hand():
    # Of the four pairs of a positive and a negative, the positive wins two and ties one.
    result = realgap.audit(label=[1, 1, 0, 0], groups=["a"] * 4, score=[3, 2, 2, 2.5])
    assert result.overall["estimate"][0] == approx(2.5 / 4)


def test_three_of_three_is_no_certainty():
    row = one(audit_counts({"large": (0, 0, 5000, 5000), "tiny": (0, 0, 0, 3)}).by_group, group="tiny", metric="tpr")
    assert (row["conf_low"], row["conf_high"]) == approx((0.292, 1), abs=5e-4)


def test_one_model_gets_clopper_pearson_limits():
    row = one(audit_counts({"a": (0, 0, 7000, 3000), "b": (0, 0, 900, 100)}).by_group, group="b", metric="tpr")
    assert (row["conf_low"], row["conf_high"]) == approx(proportion_confint(100, 1000, method="beta"), abs=2e-5)


def test_blocks_batches_and_threads_change_nothing(monkeypatch):
    data = simulated(5, 300, 7, ties=True, weights=True, clusters="across") | {"reference": "group=rest"}
    whole = realgap.audit(**data).gaps
    monkeypatch.setattr(passes, "BLOCK", 700)
    monkeypatch.setattr(passes, "BATCH", 700)
    for column in ("estimate", "conf_low", "p_value", "seed_share"):
        assert realgap.audit(**data).gaps[column].to_numpy() == approx(whole[column].to_numpy())
