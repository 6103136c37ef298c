"""What the messages and caveats advise applies to what the user gave."""

import pandas as pd
import pytest

import realgap
from tests.frozen.cases import STORED_RUN, run
from tests.helpers import simulated


def test_a_run_refuses_a_group_for_each_row_and_quotes_none():
    with pytest.raises(realgap.RealgapError, match='groups= takes the names of its own attributes: "region"') as caught:
        realgap.audit(STORED_RUN, groups=pd.Series(["private"] * 300))
    assert "private" not in str(caught.value)


def test_predictions_take_their_clusters_when_they_are_built():
    with pytest.raises(realgap.RealgapError, match="Build the Predictions with it"):
        realgap.audit(run(1, 2), cluster=list(range(1200)))


def test_a_frames_columns_are_not_taken_for_runs():
    with pytest.raises(realgap.RealgapError, match="takes runs, not the type DataFrame"):
        realgap.study(pd.DataFrame({"sex": ["F"]}))


def test_a_notebook_says_that_one_model_is_no_recipe():
    assert "speak only for this model" in realgap.audit(**simulated())._repr_html_()


def test_a_plan_states_its_level():
    printed = str(realgap.plan(gap=0.05, prevalence=0.13, share=0.09, confidence_level=0.99))
    assert "--confidence-level 0.99" in printed
    assert "99% intervals" in " ".join(printed.split())
