"""What must hold of every metric. One that is listed in `METRICS` gets these tests with no edit here."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import special
from sklearn import metrics as sk

import realgap
from realgap.metrics import METRICS
from realgap.report.plots import canvas
from tests import helpers
from tests.helpers import one

FIGURES = "estimate", "conf_low", "conf_high", "p_value", "seed_sd"


@pytest.fixture(params=METRICS)
def metric(request):
    return request.param


def simulated(*size, **design):
    """With probabilities, which every metric takes."""
    data = helpers.simulated(*size, **design)
    return data | {"score": special.expit(data["score"] - 0.5)}


def figures(result):
    return result.gaps.sort("group").select(FIGURES).to_numpy()


def same(first, second, atol=1e-9):
    np.testing.assert_allclose(figures(first), figures(second), rtol=1e-6, atol=atol)


def test_the_order_of_rows_and_seeds_changes_nothing(metric):
    data = simulated(1, 300, 4, ties=True, weights=True, clusters="across") | {"metrics": metric}
    order = np.random.default_rng(0).permutation(300)
    shuffled = {name: data[name][order] for name in ("label", "groups", "weight", "cluster")}
    same(realgap.audit(**data), realgap.audit(**data | shuffled | {"score": data["score"][::-1, order]}))


def test_names_and_the_scales_of_weights_and_scores_change_nothing(metric):
    data = simulated(2, 300, 3, ties=True, weights=True) | {"metrics": metric}
    other = {"groups": np.char.add("group ", data["groups"]), "weight": data["weight"] * 1e9}
    scale = (
        {"score": 100 * data["score"], "threshold": 50}
        if METRICS[metric].needs_risks
        else {"score": 2 ** data["score"], "threshold": 2**0.5}
    )
    same(realgap.audit(**data), realgap.audit(**data | other | scale))


def test_pandas_and_polars_agree(metric):
    data = simulated(3)
    columns = {"label": data["label"], "group": data["groups"], "score": data["score"][0]}
    asked = {"label": "label", "groups": "group", "score": "score", "threshold": 0.5, "metrics": metric}
    same(realgap.audit(pd.DataFrame(columns), **asked), realgap.audit(pl.DataFrame(columns), **asked))


def test_copies_of_a_row_in_its_cluster_add_no_evidence(metric):
    data = simulated(4, 400) | {"metrics": metric}
    thrice = {name: data[name].repeat(3, axis=-1) for name in ("label", "groups", "score")}
    once, copied = realgap.audit(**data), realgap.audit(**data | thrice | {"cluster": np.arange(400).repeat(3)})
    # Average precision varies more than 0/1 cases would, so its clusters are not known for single cases.
    same(once, copied, atol=0.002 if metric == "average_precision" else 1e-9)


def test_swapping_the_reference_mirrors_the_gap(metric):
    data = simulated(5, 400, 3, clusters="across") | {"metrics": metric}
    there = one(realgap.audit(**data, reference="group=a").gaps, group="b")
    back = one(realgap.audit(**data, reference="group=b").gaps, group="a")
    assert (there["conf_low"], there["conf_high"]) == pytest.approx((-back["conf_high"], -back["conf_low"]))


def test_the_variance_is_the_jackknifes(metric):
    data, cluster = simulated(6, 2400, weights=True) | {"metrics": metric}, np.arange(2400) % 600
    gaps = realgap.audit(**data | {"groups": cluster}, reference="group=rest").gaps
    clustered = realgap.audit(**data | {"cluster": cluster})
    row = clustered.overall.row(0, named=True)
    error = gaps["reference_estimate"].std(ddof=0) * np.sqrt(599)
    if METRICS[metric].formula.terms.is_skewed:  # its limits allow for one more extreme cluster
        assert clustered.source.measured.overall.rows.standard_error == pytest.approx(error, rel=0.08)
        assert 1 < (row["conf_high"] - row["conf_low"]) / (2 * 1.96 * error) < 1.25
    else:
        assert row["conf_high"] - row["conf_low"] == pytest.approx(2 * 1.96 * error, rel=0.08)


def test_it_equals_scikit_learns_function_of_its_name(metric):
    names = {"auc": "roc_auc", "tpr": "recall", "ppv": "precision"}
    if (function := getattr(sk, f"{names.get(metric, metric)}_score", None)) is None:
        pytest.skip("scikit-learn has none, and tests/stats has Fairlearn's")
    data = simulated(7, 500, ties=True, weights=True)
    predicted = data["score"][0] >= 0.5 if METRICS[metric].needs_flags else data["score"][0]
    for row in realgap.audit(**data, metrics=metric).by_group.to_dicts():
        own = data["groups"] == row["group"]
        assert row["estimate"] == pytest.approx(
            function(data["label"][own], predicted[own], sample_weight=data["weight"][own])
        )


@pytest.mark.parametrize(("label", "score"), [(0, 0.1), (0, 0.9), (1, 0.1), (1, 0.9)])
@pytest.mark.parametrize("n", [1, 5])
def test_a_group_of_one_kind_has_a_wide_interval_or_a_reason(metric, label, score, n):
    data = simulated(8)
    lone = {"label": [label] * n, "groups": ["lone"] * n, "score": [score] * n}
    result = realgap.audit(**data | {name: np.append(data[name], more) for name, more in lone.items()}, metrics=metric)
    row = one(result.by_group, group="lone")
    if row["estimate"] is None:
        assert row["reason"].startswith("no ")
        assert one(result.gaps, group="lone")["verdict"] == "undefined"
    else:
        assert row["conf_low"] <= row["estimate"] <= row["conf_high"]
        assert row["conf_high"] - row["conf_low"] > 0.3


def test_its_direction_is_as_declared(metric):
    data = simulated(9, 4000)
    sharper = special.expit(special.logit(data["score"]) + 2 * (data["label"] - 0.5))
    changed = realgap.compare(baseline=data.pop("score"), candidate=sharper, metrics=metric, **data).overall.row(
        0, named=True
    )
    if METRICS[metric].better:
        assert (changed["verdict"], np.sign(changed["estimate"])) == ("better", METRICS[metric].better)
    elif (ideal := METRICS[metric].ideal) is not None:
        nearer = abs(changed["candidate"] - ideal) < abs(changed["baseline"] - ideal)
        assert changed["verdict"] == ("better" if nearer else "worse")
    else:
        assert changed["verdict"] not in ("better", "worse")


@pytest.fixture(scope="module")
def drawn():
    return set()


@pytest.fixture
def _no_redrawing(metric, drawn, monkeypatch):
    """Most of a page's panels are the same for every metric. Those are left blank once they have been drawn."""
    draw = canvas.draw

    def once(panels):
        (title,) = (panel.title for panel in panels)
        if title in drawn and METRICS[metric].title not in title:
            return canvas.Figure()
        drawn.add(title)
        return draw(panels)

    monkeypatch.setattr(canvas, "draw", once)


@pytest.mark.usefixtures("_no_redrawing")
def test_it_reaches_every_output(metric, cli, tmp_path):
    data, title = helpers.simulated(10, 3000), METRICS[metric].title
    risks = {"old": special.expit(data["score"][0]), "new": special.expit(data["score"][0] + data["label"])}
    pl.DataFrame({"label": data["label"], "group": data["groups"], **risks}).write_csv("t.csv")
    shared = f"t.csv --label label --group group --threshold 0.6 --metric {metric} --json out.json --html out.html"
    for line, table in (("audit --score old", "gaps"), ("compare --baseline old --candidate new", "changes")):
        status, printed, _ = cli(f"{line} {shared}")
        page = (tmp_path / "out.html").read_text()
        assert status == 0
        assert title in printed
        assert [row["metric"] for row in json.loads((tmp_path / "out.json").read_text())[table]] == [metric] * 2
        assert any(title in figure.partition(">")[0] for figure in page.split("<svg")[1:])
