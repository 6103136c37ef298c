"""Which scores count as probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

import realgap
from realgap.analysis.probabilities import certainty
from realgap.data.predictions import Attribute, Predictions

rng = np.random.default_rng(0)
LOGIT = rng.normal(0, 1, 4000)
RISK, RARE = special.expit(LOGIT), special.expit(LOGIT / 2 - 3)
DRAW, RANK = rng.random(4000), stats.rankdata(LOGIT) / 4000


def predictions(scores, risk=RISK, **fields):
    sex = Attribute("sex", ("F", "M"), np.arange(len(scores)) % 2, known=(True, True))
    fields = {"label": risk > DRAW, "kind": "score", "seeds": ("1",)} | fields
    return Predictions(attributes=(sex,), scores=np.asarray(scores, float)[None], **fields)


@pytest.mark.parametrize(
    ("scores", "risk", "unasked", "asked"),
    [
        pytest.param(RISK, RISK, 1, 1, id="probabilities"),
        pytest.param(RISK, RARE, 1, 1, id="poor probabilities"),
        pytest.param(100 * RISK, RISK, 100, 100, id="percentages"),
        pytest.param(np.rint(100 * RISK), RISK, 100, 100, id="whole percentages"),
        pytest.param(100 * RARE, RARE, 100, 100, id="small percentages"),
        pytest.param(np.rint(100 * RARE), RARE, None, 100, id="small whole percentages"),
        pytest.param(100 * RISK, RARE, None, 100, id="an index"),
        pytest.param(100 * RANK, special.expit(LOGIT / 2), None, 100, id="percentiles with the right mean"),
        pytest.param(np.ceil(10 * RANK), RARE, None, None, id="deciles with the right mean"),
        pytest.param(np.rint(24 * RISK), RISK, None, None, id="points"),
        pytest.param(1.2 * RISK, RISK, None, None, id="a little above 1"),
        pytest.param(LOGIT, RISK, None, None, id="logits"),
        pytest.param(850 * RISK, RISK, None, None, id="a credit score"),
        pytest.param(RISK > 0.5, RISK, None, None, id="0 or 1"),
        pytest.param(100 * (RISK > 0.5), RISK, None, None, id="0 or 100"),
    ],
)
def test_the_score_that_means_certain(scores, risk, unasked, asked):
    assert [certainty(predictions(scores, risk), asked=each) for each in (False, True)] == [unasked, asked]


def test_without_outcomes_there_is_nothing_to_be_calibrated_against():
    assert certainty(predictions(RISK, labelled=False), asked=True) is None


def test_weights_count_in_whether_percentages_are_borne_out():
    full = predictions(100 * RISK)
    review = full.take(full.label | (np.arange(4000) % 5 == 0))
    assert certainty(review, asked=False) is None
    assert certainty(replace(review, weight=np.where(review.label, 1.0, 5.0)), asked=False) == 100


def test_cells_with_a_percent_sign_are_probabilities():
    table = {"y": RISK > DRAW, "risk": [f"{each:.0%}" for each in RISK], "sex": ["F", "M"] * 2000}
    assert realgap.audit(table, label="y", score="risk", groups="sex").source.certainty == 1


def test_a_decoy_keeps_the_real_scale():
    real = realgap.audit(predictions(100 * RISK)).source
    decoy = realgap.audit(predictions(100 * RISK, RARE)).source
    assert (decoy.certainty, replace(decoy, real=real).certainty) == (None, 100)
