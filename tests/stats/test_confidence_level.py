"""Every interval and test obeys the level that is asked for."""

import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import realgap
from tests.frozen.cases import STORED_RUN, people, two_models
from tests.helpers import audit_counts, one

VERBS = {
    "audit": lambda **level: realgap.audit(**people(1, 3000, 3), **level),
    "compare": lambda **level: realgap.compare(**two_models(2, 2, 2, n=3000), **level),
    "remedy": lambda **level: realgap.remedy(STORED_RUN, remedies="equal-tpr", **level),
    "study": lambda **level: realgap.study(STORED_RUN, resamples=200, **level),
}


@pytest.mark.parametrize("level", [0.8, 0.99])
def test_one_rate_gets_the_exact_limits_of_that_level(level):
    result = audit_counts({"a": (0, 0, 7000, 3000), "b": (0, 0, 900, 100)}, confidence_level=level)
    row = one(result.by_group, group="b", metric="tpr")
    assert (row["conf_low"], row["conf_high"]) == pytest.approx(
        proportion_confint(100, 1000, 1 - level, "beta"), abs=3e-5
    )


def test_a_gap_is_real_at_the_levels_that_its_p_value_allows():
    def gap(level):
        counts = {"a": (0, 0, 50, 50), "b": (0, 0, 66, 33)}
        return audit_counts(counts, metrics="tpr", confidence_level=level).gaps.row(0, named=True)

    p = gap(0.95)["p_value"]
    assert (gap(1 - 1.01 * p)["verdict"], gap(1 - 0.99 * p)["verdict"]) == ("gap", "inconclusive")
    assert gap(1 - p)["conf_high"] == pytest.approx(0, abs=1e-7)
    assert gap(1 - p)["ratio_high"] == pytest.approx(1)


@pytest.mark.parametrize("verb", VERBS)
def test_every_interval_widens_with_the_level(verb):
    usual, stricter = VERBS[verb](), VERBS[verb](confidence_level=0.99)
    assert stricter.settings["confidence_level"] == 0.99
    tables = [name for name in usual.parts if isinstance(getattr(usual, name), pl.DataFrame)]
    limits = [(name, column) for name in tables for column in getattr(usual, name).columns if column.endswith("_high")]
    limits = [(name, column) for name, column in limits if column not in ("seed_high", "bin_high")]
    assert len(limits) > 4
    for name, column in limits:
        rise = (getattr(stricter, name)[column] - getattr(usual, name)[column]).drop_nulls()
        assert rise.is_empty() or (rise.min() > -1e-9 and rise.max() > 1e-4), (name, column)


def test_a_plan_follows_the_textbook_at_another_level():
    rows = realgap.plan(metric="accuracy", gap=0.01, share=0.5, confidence_level=0.99).rows_to_detect
    assert rows == pytest.approx((stats.norm.isf(0.005) + stats.norm.ppf(0.8)) ** 2 / 0.01**2, rel=0.01)
