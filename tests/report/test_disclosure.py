"""What is withheld cannot be worked out, what is printed is true, and no more is hidden than that needs."""

import itertools
import re
from decimal import Decimal

import numpy as np
import pytest

import realgap
from tests.helpers import DATA, needs_data
from tests.report import cases
from tests.report.reader import COUNTED, audit_of, exported, fitting, span, total, untrue, worked_out


def small_case(state):
    """Two sizeable groups and a small one, which may be withheld. In odd cases they are crossed with two sites."""
    rng = np.random.default_rng(state)
    sizes = {("small", None): rng.integers(3, 40), ("b", None): 150, ("c", None): 300}
    if state % 2:
        sizes = {
            ("small", "x"): rng.integers(2, 9),
            ("small", "y"): rng.integers(25, 60),
            ("c", "x"): 150,
            ("c", "y"): 300,
        }
    return {key: tuple(rng.multinomial(size, [0.25, 0.2, 0.15, 0.4])) for key, size in sizes.items()}


ONE_SMALL_COUNT = {
    ("Asian", None): (1, 15, 2, 22),
    ("Black", None): (25, 24, 16, 55),
    ("White", None): (63, 68, 17, 152),
}


@pytest.mark.parametrize("strata", [ONE_SMALL_COUNT, *map(small_case, [*range(7), 38])])
def test_no_withheld_count_can_be_worked_out(strata, tmp_path):
    result = audit_of(strata)
    tables = exported(result, tmp_path)
    assert list(untrue(tables, result)) == []
    assert worked_out(strata, tables, result.publish().decoys) == []


def test_the_search_does_work_a_count_out_where_it_is_only_masked():
    result = audit_of(ONE_SMALL_COUNT)

    def masked(column, value):
        return "" if value is None else "<11" if column in COUNTED and 0 < value < 11 else f"{value:.6g}"

    tables = {
        name: [
            {column: value if isinstance(value, str) else masked(column, value) for column, value in row.items()}
            for row in getattr(result, name).drop("conf_low", "conf_high").to_dicts()
        ]
        for name in ("overall", "by_group")
    }
    assert ("origin", "Asian", "n_positive") in worked_out(ONE_SMALL_COUNT, tables)


def test_only_what_must_be_is_coarsened(tmp_path):
    by_group = exported(audit_of(ONE_SMALL_COUNT), tmp_path)["by_group"]
    tpr = {row["group"]: (row["n"], row["n_positive"], row["estimate"]) for row in by_group if row["metric"] == "tpr"}
    assert tpr["White"] == ("300", "80", "0.7875")
    assert tpr["Black"] == ("120", "41", "0.609756098")
    assert tpr["Asian"][1] == "<11"
    result = audit_of(ONE_SMALL_COUNT)
    assert result.publish()["gaps"]["verdict"].equals(result.gaps["verdict"])


def test_nothing_is_coarsened_where_nothing_is_withheld(tmp_path):
    result = audit_of({("a", None): (25, 24, 16, 55), ("b", None): (63, 68, 17, 152)})
    assert [float(row["conf_low"]) for row in exported(result, tmp_path)["gaps"]] == result.gaps["conf_low"].to_list()
    assert "fewer digits" not in result.to_html()


def test_the_same_rows_are_always_published_alike(tmp_path):
    """Or else two exports together would single the real counts out."""
    assert exported(audit_of(small_case(1)), tmp_path / "a") == exported(audit_of(small_case(1)), tmp_path / "b")


def test_a_verdict_does_not_give_a_count_away():
    """With none of 10 positives caught the gap is real, and with none of 9 it is not. So "<11" would mean 10."""
    large = {("large", None): (3100, 1000, 6900, 9000)}
    nine, ten = (audit_of(large | {("small", None): (0, 20, n, 30)}, metrics="tpr") for n in (9, 10))
    assert (nine.gaps["verdict"].item(), ten.gaps["verdict"].item()) == ("inconclusive", "gap")
    assert ten.publish()["gaps"]["verdict"].item() == "gap"
    assert ten.publish()["by_group"].filter(group="small")["n_positive"].item() == "~10"


@pytest.mark.parametrize("options", [{}, {"seeds": 1}, {"reference": "origin=rest"}, {"intersect": True}])
def test_every_exported_digit_is_true_of_scores_too(options, tmp_path):
    result = cases.audit_of({"a": 700, "b": 300, "few": 25, "Rockall": 6}, second=["x", "y"], **options)
    tables = exported(result, tmp_path)
    assert {"calibration", "curves", "reliability", "impact"} < set(tables)
    assert list(untrue(tables, result)) == []


def test_a_comparison_hides_what_an_audit_does(tmp_path):
    rng = np.random.default_rng(0)
    group, label = np.repeat(["a", "b", "Rockall"], [900, 500, 4]), rng.random(1404) < 0.4
    baseline, candidate = (label + rng.normal(0, noise, 1404) for noise in (1, 0.7))
    result = realgap.compare(label=label, groups=group, baseline=baseline, candidate=candidate, threshold=0.5)
    tables = exported(result, tmp_path)
    assert list(untrue(tables, result)) == []
    assert {row["n"] for row in tables["by_group"]} == {"900", "500"}
    assert "1,404" not in result.to_html()
    # The overall accuracy times 1,404, less the two groups' own, would count the withheld group's errors.
    row = next(row for row in tables["overall"] if row["metric"] == "accuracy")
    stated = re.search(r"baseline (\S+) to ([^;]+)", row["ranges"])
    low, high = map(float, stated.groups()) if stated else span(row["baseline"], "baseline")
    assert (high - low) * 1404 > 1


def test_a_study_rounds_counts_and_the_aucs_that_would_give_them_back(tmp_path):
    study = cases.study_of(["one"], sizes=[1373, 529, 20, 7])
    assert 0 < study.by_group.filter(group="Hills")["n_positive"].item() < 11
    tables = exported(study, tmp_path)
    assert {row["n_positive"][0] for row in (*tables["tasks"], *tables["by_group"])} == {"~", "<"}
    for row in tables["differences"]:
        truth = study.differences.filter(group=row["group"], seed=row["seed"])["auc"].item()
        decimals = -Decimal(row["auc"]).as_tuple().exponent
        assert abs(float(row["auc"]) - truth) <= 0.5 * 10.0**-decimals + 1e-9
        assert decimals <= {"Mainland": 5, "Coast": 4, "Hills": 1}[row["group"]]
    assert all(row["auc_low"] == "" for row in tables["pick_groups"] if row["group"] == "Hills")


def test_a_thin_step_of_one_curve_does_not_follow_from_the_others():
    result = cases.audit_of({"a": 900, "b": 400, "c": 120}, seeds=1, second=["x", "y"], intersect=True)
    shown = result.publish()["curves"].filter(metric="selection_rate")
    sums = [["a", "b", "c"], ["x", "y"], *([each, f"{each} & x", f"{each} & y"] for each in "abc")]
    hidden = [
        len(set(members) - set(shown.filter(threshold=threshold)["group"]))
        for threshold in result.curves["threshold"].unique()
        for members in sums
    ]
    assert 1 not in hidden
    assert {0, 2} <= set(hidden)


@needs_data
def test_compas_by_race_and_sex(tmp_path):
    options = {"label": "two_year_recid", "score": "decile_score", "threshold": 5, "intersect": True}
    result = realgap.audit(DATA / "compas.csv", groups=["race", "sex"], **options)
    tables = exported(result, tmp_path)
    assert list(untrue(tables, result)) == []
    assert "withheld" not in {row["verdict"] for row in tables["gaps"]}
    assert "false alarms: 23.5% vs 44.8%" in result.to_html()
    near = np.array(list(itertools.product(range(30), repeat=4)))
    asian, men = (
        near[fitting(near, [row for row in tables["by_group"] if row["group"] == group and row["metric"] != "auc"])]
        for group in ("Asian", "Asian & Male")
    )
    women = (asian[:, None] - men).reshape(-1, 4)
    women = women[(women >= 0).all(axis=1) & (women.sum(axis=1) > 0)]
    assert all(len(set(total(women, cells))) > 2 for cells in COUNTED.values())


def test_a_flag_rate_does_not_give_away_how_many_of_a_small_group_were_flagged(tmp_path):
    """Of 1,000 rows 200 are flagged. So the large groups' counts must not both be exact."""
    rng = np.random.default_rng(0)
    group, label = np.repeat(["a", "b", "few"], [600, 380, 20]), rng.random(1000) < 0.4
    result = realgap.audit(label=label, groups=group, score=label + rng.normal(size=1000), flag_rate=0.2)
    large = [row for row in exported(result, tmp_path)["by_group"] if row["group"] != "few"]
    assert not all(row[cell].isdigit() for row in large for cell in ("tp", "fp"))


def test_public_data_can_be_shown_whole(tmp_path):
    result = audit_of(ONE_SMALL_COUNT, metrics="tpr")
    asian = exported(result, tmp_path, min_group_size=1)["by_group"][0]
    assert (asian["n_positive"], float(asian["estimate"])) == ("3", 1 / 3)


def test_a_criterion_is_not_met_by_leaving_a_withheld_group_out():
    result = audit_of(
        {("a", None): (1600, 1200, 800, 4400), ("b", None): (1600, 1200, 800, 4400), ("c", None): (5, 5, 0, 0)}
    )
    assert "equivalent" not in result.criteria["verdict"]
    assert "equivalent" not in result.publish()["criteria"]["verdict"]
    assert "met, within tolerance" not in result.to_html()


@pytest.mark.parametrize("state", range(4))
def test_no_point_of_a_curve_is_a_few_rows_from_the_audits_own_threshold(state):
    rng = np.random.default_rng(state)
    group, label = np.repeat(["a", "b"], [600, 300]), rng.random(900) < 0.4
    score = 1 / (1 + np.exp(0.4 - label - rng.normal(size=900)))
    curves = realgap.audit(label=label, groups=group, score=score, threshold=0.5).publish()["curves"]
    points = curves.select("group", "threshold").unique().rows()
    steps = [
        abs(((score >= cut) & (group == name)).sum() - ((score >= 0.5) & (group == name)).sum()) for name, cut in points
    ]
    assert len(steps) > 10
    assert not any(0 < step < 11 for step in steps)


def test_an_export_does_not_make_a_real_gap_look_doubtful(tmp_path):
    for row in exported(audit_of(ONE_SMALL_COUNT), tmp_path)["gaps"]:
        assert row["verdict"] != "gap" or float(row["p_adjusted"] or 0) <= 0.05


def test_a_study_is_coarsened_for_a_small_confusion_cell_too(tmp_path):
    study = cases.study_of(["one"], sizes=[900, 45])
    assert min(study.by_group["n_positive"].min(), study.by_group["validation_n_positive"].min()) >= 11
    assert all(row["n_positive"].startswith("~") for row in exported(study, tmp_path)["by_group"])


def test_the_notes_do_not_tell_that_nobody_in_a_withheld_group_had_the_outcome():
    large = {("a", None): (25, 24, 16, 55), ("b", None): (63, 68, 17, 152)}
    none, some = (audit_of(large | {("c", None): small}, metrics="fpr") for small in ((0, 2, 0, 4), (1, 2, 1, 2)))
    assert set(none.publish().notes) == set(some.publish().notes)
