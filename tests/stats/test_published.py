"""Published figures, to every printed digit."""

import polars as pl
import pytest

import realgap
from tests.helpers import DATA, audit_counts, needs_data, one

CENSUS_POST = {"white": (4921, 1198, 712, 4387), "black": (800, 201, 100, 588), "other": (330, 69, 45, 239)}


@needs_data
def test_propublica_tables():
    published = pl.read_csv(DATA / "reference" / "propublica_tables.csv")
    assert len(published) == 5
    for expected in published.to_dicts():
        threshold = {"Medium or High": 5, "High": 8}[expected["positive_if"]]
        result = realgap.audit(
            DATA / "compas.csv",
            label="two_year_recid",
            groups="race",
            score="decile_score",
            threshold=threshold,
            metrics=["fpr", "fnr"],
        )
        rows = result.overall if expected["group"] == "All" else result.by_group.filter(group=expected["group"])
        for row in rows.to_dicts():
            assert [row[cell] for cell in ("tn", "fp", "fn", "tp")] == [expected[c] for c in ("tn", "fp", "fn", "tp")]
            assert round(100 * row["estimate"], 2) == expected[f"published_{row['metric']}_pct"]


@pytest.mark.parametrize(
    ("metric", "percents"),
    [
        ("accuracy", (82.97379211980746, 82.17880402605093, 83.30893118594437)),
        ("ppv", (78.5496866606983, 74.52471482889734, 77.59740259740259)),
        ("fpr", (19.57836247752901, 20.07992007992008, 17.293233082706767)),
        ("fnr", (13.963522259266522, 14.534883720930234, 15.845070422535212)),
    ],
)
def test_census_post_rates(metric, percents):
    by_group = audit_counts(CENSUS_POST, metrics=metric).by_group
    assert tuple(100 * one(by_group, group=group)["estimate"] for group in CENSUS_POST) == percents


@pytest.mark.parametrize(
    ("metric", "gap", "p"),
    [
        ("tpr", (-0.0057, -0.0358, 0.0216), "0.716"),
        ("fpr", (0.0050, -0.0214, 0.0330), "0.734"),
        ("ppv", (-0.0402, -0.0739, -0.0082), "0.0129"),
        ("selection_rate", (-0.0307, -0.0565, -0.0049), "0.0197"),
    ],
)
def test_check_values_of_the_method(metric, gap, p):
    row = one(audit_counts(CENSUS_POST).gaps, group="black", metric=metric)
    assert tuple(round(row[key], 4) for key in ("estimate", "conf_low", "conf_high")) == gap
    assert f"{row['p_value']:.3g}" == p
