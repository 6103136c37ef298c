"""Whether the same score means the same risk in every group."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from statsmodels.stats.contingency_tables import StratifiedTable

import realgap
from benchmarks.calibration_simulate import AT_TOLERANCE, LARGE, NO_GAP, POWER, SITES, World, shifted, sloped, verdicts
from realgap.analysis.audit.same_risk import _Attribute, calibration_criterion
from realgap.data.predictions import Attribute, Predictions
from realgap.stats import strata
from realgap.stats.strata import LEVEL, SLOPE, Strata

DECILES = replace(NO_GAP["Deciles"], risk=lambda x, group: expit(x + 0.15 * group))


def draw(world, state=0):
    return world.draw(np.random.default_rng(state))


def criterion(predictions, **options):
    found = calibration_criterion(realgap.audit(predictions, **options).source)
    return [(name, each.verdict, n_groups, each.n_groups_with_gap) for name, n_groups, each in found]


def contrasts(predictions, other=0):
    """The second group against the first."""
    source, (attribute,) = realgap.audit(predictions).source, predictions.attributes
    found = Strata.of(source.model.sample, source.model.seeds, [(attribute.codes, len(attribute.groups))])
    return _Attribute(source, found, 0).gaps(np.array([1]), other).contrast[0]


def from_counts(*groups, known=None):
    """Each group has (score, positives, negatives) for each of its scores."""
    cells = [(g, s, y, n) for g, own in enumerate(groups) for s, *ns in own for y, n in zip((1, 0), ns, strict=True)]
    group, score, label = np.repeat(np.array(cells)[:, :3], [cell[3] for cell in cells], axis=0).T
    attribute = Attribute("g", tuple("abcd"[: len(groups)]), group.astype(np.int32), known or (True,) * len(groups))
    return Predictions(label=label > 0, attributes=(attribute,), scores=score[None] * 1.0, kind="score", seeds=("1",))


def steady(n, extra=0.0):
    return [
        (score, round(n * (risk + extra)), round(n * (1 - risk - extra))) for score, risk in enumerate((0.3, 0.5, 0.7))
    ]


def test_the_gap_in_level_by_hand():
    rows = from_counts([(1, 10, 90), (2, 150, 150), (3, 40, 0)], [(1, 20, 80), (2, 80, 20)])
    assert contrasts(rows).value[LEVEL] == pytest.approx((50 * 0.1 + 75 * 0.3) / 125)  # the third score is not shared


def test_the_test_of_level_is_that_of_cochran_mantel_and_haenszel():
    rows = draw(DECILES)
    score, group = rows.scores[0], rows.attributes[0].codes
    tables = [np.bincount((2 * group + rows.label)[score == each], minlength=4).reshape(2, 2) for each in set(score)]
    found = contrasts(rows)[LEVEL]
    assert found.value**2 / found.variance == pytest.approx(
        StratifiedTable(tables).test_null_odds().statistic, rel=0.03
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"weight_sd": 0.7},
        {"stays": 3},
        {"sites": 40, "site_sd": 0.5, "site_gap_sd": 0.4},
        {"sites": (30, 30), "site_sd": 0.5},
    ],
)
@pytest.mark.parametrize("other", [0, None])
def test_weights_and_clusters_against_a_regression_on_the_strata(changes, other):
    rows = draw(replace(DECILES, **changes))
    design = np.column_stack([rows.attributes[0].codes, rows.scores[0][:, None] == np.unique(rows.scores)])
    robust = (
        {"cov_type": "HC1"} if rows.cluster is None else {"cov_type": "cluster", "cov_kwds": {"groups": rows.cluster}}
    )
    fit = sm.WLS(rows.label * 1.0, design * 1.0, 1.0 if rows.weight is None else rows.weight).fit(**robust)
    found = contrasts(rows, other)[LEVEL]
    assert found.value == pytest.approx(fit.params[0])
    # The design effect is that of all a group's rows, of which the comparison uses fewer, so it errs wide.
    assert 0.95 < np.sqrt(found.variance) / fit.bse[0] < (1.05 if rows.cluster is None else 1.2)


def test_the_slope_sees_what_a_logistic_interaction_does():
    rows = draw(World(means=(0,), risk=sloped(0.7)))
    x, group = logit(rows.scores[0]), rows.attributes[0].codes
    fit = sm.Logit(rows.label, np.column_stack([x * group, group, x, x**0])).fit(disp=0)
    found = contrasts(rows)[SLOPE]
    assert found.value / np.sqrt(found.variance) == pytest.approx(fit.tvalues[0], rel=0.1)


def test_only_the_order_of_the_scores_counts():
    rows = draw(World())
    assert contrasts(replace(rows, scores=logit(rows.scores) ** 3)).value == pytest.approx(contrasts(rows).value)


def test_seeds_are_not_more_rows_and_their_differences_add_doubt():
    alike, unlike = (draw(World(seeds=10, seed_sd=sd)) for sd in (0, 0.5))
    one = contrasts(replace(alike, scores=alike.scores[:1], seeds=("1",))).variance[LEVEL]
    assert contrasts(alike).variance[LEVEL] == pytest.approx(one, rel=0.03)
    assert contrasts(unlike).variance[LEVEL] > 3 * one


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_grid_places_scores_as_a_search_does(dtype):
    normal = np.random.default_rng(0).normal(size=5000)
    for scores in (each.astype(dtype) for each in (normal, expit(30 * normal), np.exp(15 * normal), 1 + 1e-7 * normal)):
        edges = np.unique(scores[:60])
        assert (strata._place(scores, edges) == edges.searchsorted(scores, side="right")).all()


def test_equivalent_must_be_shown():
    assert criterion(from_counts(steady(3000), steady(3000))) == [("g", "equivalent", 1, 0)]
    assert criterion(from_counts(steady(300), steady(300))) == [("g", "inconclusive", 1, 0)]
    assert criterion(from_counts(steady(300), steady(300)), tolerance=0.1) == [("g", "equivalent", 1, 0)]
    assert criterion(from_counts(steady(300), steady(300)), tolerance={"auc": 0.1})[0][1] == "inconclusive"
    assert criterion(from_counts(steady(3000), steady(3000)[:2]))[0][1] == "inconclusive"  # one has no high score


def test_every_pair_must_be_within_tolerance():
    assert criterion(from_counts(steady(30_000), steady(20_000, 0.03)))[0][1] == "equivalent"
    assert criterion(from_counts(steady(30_000), steady(20_000, 0.03), steady(20_000, -0.03)))[0][1] == "inconclusive"


def test_a_rare_outcome_that_is_twice_as_common_is_not_equivalent():
    groups = ([(1, 50 * k, 20_000), (2, 50 * k, 10_000), (3, 50 * k, 5000)] for k in (1, 2))
    assert criterion(from_counts(*groups))[0][1] == "gap"


def test_only_known_groups_are_judged_and_counted():
    groups = steady(4000), steady(3000), steady(3000, 0.2)
    assert criterion(from_counts(*groups)) == [("g", "gap", 2, 1)]
    assert criterion(from_counts(*groups, known=(True, True, False))) == [("g", "equivalent", 1, 0)]
    assert criterion(from_counts(*groups, known=(True, False, False))) == [("g", "undefined", 0, 0)]


def test_a_group_with_no_case_among_high_risks_is_a_gap():
    assert criterion(from_counts([(1, 900, 100), (2, 990, 10)], [(1, 0, 10), (2, 0, 10)]))[0][1] == "gap"


def test_what_cannot_be_tested():
    rows = from_counts(steady(100), steady(100, 0.2))
    assert criterion(from_counts([(1, 50, 50)], [(2, 10, 90)]))[0][1] == "undefined"  # no score in common
    assert criterion(replace(rows, cluster=rows.attributes[0].codes.astype(np.int64)))[0][1] == "undefined"
    assert criterion(replace(rows, scores=(rows.scores > 1) * 1.0, kind="decision")) == []
    assert criterion(replace(rows, label=rows.label & False, labelled=False)) == []


def test_a_seed_that_learnt_nothing_about_a_group_stands_in_the_way():
    rows = draw(replace(LARGE, risk=World.risk, means=(0,), seeds=20))
    assert criterion(rows)[0][1] == "equivalent"
    rows.scores[:2, 20_000:] = rows.scores[:2, :19_999:-1]
    assert criterion(rows)[0][1] == "inconclusive"


def test_false_alarms_are_rare():
    assert np.mean([verdicts(world, 8)["gap"] for world in NO_GAP.values()]) < 0.07
    assert verdicts(replace(SITES, site_gap_sd=0.5), 40)["gap"] <= 0.1


def test_a_true_difference_is_found_and_not_called_equivalent():
    assert verdicts(POWER["A slope of 0.4 in 2,000 of 5,000 rows"], 10)["gap"] == 1
    assert verdicts(AT_TOLERANCE["5 points at high scores only"], 20)["equivalent"] <= 0.1
    assert verdicts(replace(LARGE, risk=shifted(0, 0)), 5)["equivalent"] >= 0.8
