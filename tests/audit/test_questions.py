"""An audit answers the question that was asked, and no other. All data here is simulated."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import realgap
from realgap import RealgapError
from tests.helpers import DATA, audit_counts, codes, from_counts, needs_data, one

approx = pytest.approx


def flat(result):
    return " ".join(str(result).split())


def hiring(**groups):
    """Each group's applicants, and how many were hired."""
    rows = [(name, int(i < hired)) for name, (n, hired) in groups.items() for i in range(n)]
    return pl.DataFrame(rows, ["race", "hired"], orient="row")


def test_scores_are_not_cut_at_the_median_unasked():
    data = {"groups": ["a"] * 4 + ["b"] * 4, "score": [0.1, 0.1, 0.2, 0.2, 0.1, 0.1, 0.9, 0.9]}
    with pytest.raises(RealgapError, match="no default threshold"):
        realgap.audit(**data, metrics="selection_rate", fail_on="not-equivalent")
    result = realgap.audit(**data)
    assert result.gaps.is_empty()
    assert result.impact.select("measure", "rate").rows() == [("above_median", 0.5)] * 2
    assert flat(result).startswith("No gap was tested")
    assert "Impact ratios" in result.to_html(min_group_size=1)


def test_impact_ratios_are_of_the_good_outcome():
    table = hiring(a=(1000, 100), b=(500, 150)).rename({"hired": "denied"})
    impact = realgap.audit(table, groups="race", prediction="denied", flag_is="harm").impact
    assert impact.select("measure", "reference", "four_fifths").rows() == [
        ("not_flagged", "a", "above"),
        ("not_flagged", "a", "below"),
    ]
    assert impact["ratio"].to_list() == approx([1, 0.7 / 0.9])
    scored = realgap.audit(groups=["a"] * 4 + ["b"] * 3, score=[1, 2, 3, 5, 3, 4, 9], flag_is="harm").impact
    assert scored.select("measure", "rate").rows() == [("not_above_median", 3 / 4), ("not_above_median", 1 / 3)]


@needs_data
def test_black_applicants_in_boston_are_below_four_fifths():
    impact = realgap.audit(DATA / "hmda.csv", groups="afam", prediction="deny", flag_is="harm").impact
    assert one(impact, group="yes")["ratio"] == approx((1 - 0.283) / (1 - 0.093), abs=0.001)
    assert impact["four_fifths"].to_list() == ["above", "below"]


@pytest.mark.parametrize(
    ("n", "hired", "side", "sure"), [(20, 5, "below", False), (2000, 500, "below", True), (20, 8, "above", False)]
)
def test_four_fifths_is_judged_as_seen_with_how_sure_beside_it(n, hired, side, sure):
    result = realgap.audit(hiring(a=(100, 50), b=(n, hired)), groups="race", prediction="hired")
    assert (one(result.impact, group="b")["four_fifths"], one(result.impact, group="b")["beyond_noise"]) == (side, sure)
    assert ("below four fifths" in flat(result)) == (side == "below")


@pytest.mark.parametrize("word", ["NA", "NULL", "\\N", ".", "?", "Unknown", "No matching concept", "-9"])
def test_a_word_for_unknown_is_no_reference_or_yardstick_unless_named(word):
    table = hiring(White=(300, 198), Black=(260, 135), **{word: (440, 400)})
    options = {"groups": "race", "prediction": "hired", "metrics": "selection_rate"}
    result = realgap.audit(table, **options, fail_on="gap")
    assert one(result.gaps, group="Black")["estimate"] == approx(135 / 260 - 198 / 300)
    assert not result.gate.passed
    assert set(result.impact["reference"]) == {"White"}
    named = realgap.audit(table, **options, reference={"race": word})
    assert set(named.gaps["reference"]) == set(named.impact["reference"]) == {word}
    assert "unknown-words" not in codes(named)


def noise(state, n, signal=0.0):
    rng = np.random.default_rng(state)
    label = rng.random(n) < 0.4
    return {"label": label, "groups": rng.integers(0, 2, n), "score": signal * label + rng.normal(size=n)}


@pytest.mark.parametrize("metric", ["auc", "tpr"])
def test_pure_noise_leads_with_chance_and_fails_the_strict_gate(metric):
    result = realgap.audit(**noise(0, 40_000), threshold=0, metrics=metric, fail_on="not-equivalent")
    assert result.gaps["verdict"].to_list() == ["equivalent"]
    assert not result.gate.passed
    assert flat(result).startswith("The model is no better than chance")
    assert '"headline">The model is no better than chance' in result.to_html()
    assert 'class="card equivalent"' not in result.to_html()
    assert realgap.audit(**noise(0, 40_000, 1), threshold=0, metrics=metric, fail_on="not-equivalent").gate.passed


@pytest.mark.parametrize("n", [400, 20_000])
@pytest.mark.parametrize("kind", ["score", "prediction"])
def test_noise_is_nearly_always_told_from_a_weak_model(n, kind):
    def called_chance(state, signal):
        data = noise(state, n, signal)
        score = data.pop("score")
        return "no-better-than-chance" in codes(
            realgap.audit(**data, **{kind: score if kind == "score" else score > 0})
        )

    assert sum(called_chance(state, 0) for state in range(20)) >= 19
    assert sum(called_chance(state, 0.6) for state in range(20)) <= 1  # an AUC of 0.66


def test_rare_but_telling_flags_are_not_chance():
    assert "no-better-than-chance" not in codes(audit_counts(dict.fromkeys("ab", (9990, 10, 970, 30))))


def test_a_candidate_of_pure_noise_fails_the_gate_although_no_gap_widens():
    data, useless = noise(1, 4000, 1.5), noise(2, 4000)["score"]
    result = realgap.compare(baseline=data.pop("score"), candidate=useless, **data, fail_on="widened")
    assert (result.gate.widened, result.gate.passed) == (0, False)
    assert flat(result).startswith("Candidate: The model is no better than chance")


def test_flagging_everyone_gets_no_false_sentence():
    result = audit_counts({"a": (0, 900, 0, 100), "b": (0, 500, 0, 500)})
    assert one(result.gaps, metric="ppv")["verdict"] == "gap"
    assert "cannot differ" not in flat(result)
    assert "Every row is flagged" in flat(result)


def test_scores_give_the_auc_and_decisions_the_rates():
    data = noise(3, 500, 1)
    decided = data["score"] + np.random.default_rng(4).normal(size=500) > 0.5
    overall = realgap.audit(**data, prediction=decided).overall
    assert one(overall, metric="auc")["estimate"] == approx(roc_auc_score(data["label"], data["score"]))
    assert one(overall, metric="tpr")["estimate"] == approx(recall_score(data["label"], decided))
    with pytest.raises(RealgapError, match="take no threshold="):
        realgap.audit(**data, prediction=decided, threshold=0)


def test_a_function_is_not_taken_for_the_metric_of_its_name():
    def auc(truth, flagged):
        return flagged.mean()

    data = noise(0, 50)
    flagged = np.ravel(data["score"]) >= 0
    for metrics, value in (({"fpr": recall_score}, recall_score(data["label"], flagged)), (auc, flagged.mean())):
        assert one(realgap.audit(**data, threshold=0, metrics=metrics).overall)["estimate"] == approx(value)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--prediction other", "never pooled"),
        ("--label flag", "2 labels"),
        ("--cluster a --cluster b", "--cluster is given 2 times"),
        ("--threshold 0.2 --threshold=0.7", "already 0 or 1"),
        ("--table-format md", "needs --tables"),
        ("--figure-format svg", "needs --figures"),
        ("--min-group-size 50 --json a.json", "show every group"),
    ],
)
def test_no_option_is_dropped_in_silence(cli, more, message):
    from_counts(a=(9, 9, 9, 9), b=(9, 9, 9, 9)).with_columns(other=1 - pl.col("flag")).write_csv("t.csv")
    status, _, errors = cli(f"audit t.csv --label label --group group --prediction flag {more}")
    assert (status, message in " ".join(errors.split())) == (2, True)
    assert not Path("a.json").exists()


@pytest.mark.parametrize(
    ("no", "yes", "positive"), [(1, 0, 0), (-1, 1, None), (1, 2, 2), ("High", "Low", "Low"), (None, "Y", None)]
)
def test_a_comparison_reads_decisions_as_an_audit_does(no, yes, positive):
    data = noise(5, 400, 2)
    flags = data["score"] > 1
    label, before, after = (
        [yes if each else no for each in column] for column in (data["label"], flags, data["label"])
    )
    result = realgap.compare(label=label, groups=data["groups"], baseline=before, candidate=after, positive=positive)
    tpr = one(result.overall, metric="tpr")
    assert (tpr["baseline"], tpr["candidate"]) == approx((recall_score(data["label"], flags), 1))


def test_labels_that_mostly_the_selected_have_are_refused():
    data = noise(6, 4000, 1)
    rng, hired = np.random.default_rng(7), data.pop("score") > 0.5 + 0.8 * data["groups"]

    def with_labels(known):
        return realgap.audit(**data | {"label": np.where(known, data["label"], np.nan)}, prediction=hired)

    with pytest.raises(RealgapError, match="For selection rates, omit label="):
        with_labels(hired | (rng.random(4000) < 0.1))
    truth = hired[data["groups"] == 1].mean() - hired[data["groups"] == 0].mean()
    at_random = one(with_labels(rng.random(4000) < 0.9 - 0.4 * data["groups"]).gaps, metric="selection_rate")
    assert at_random["conf_low"] < truth < at_random["conf_high"]


def test_an_id_that_only_one_side_shows_counts_for_both():
    rng = np.random.default_rng(8)
    person, label = np.arange(2000) // 5, rng.random(2000) < 0.4
    table = pl.DataFrame({"ref": rng.permutation(400)[person], "y": label, "ward": rng.integers(0, 2, 2000)})
    table = table.with_columns(old=label + rng.normal(size=2000), new=label + 3 * rng.normal(size=400)[person])
    assert not realgap.audit(table.drop("new"), label="y", groups="ward", score="old").settings["clustered"]
    assert (
        realgap.compare(table, label="y", groups="ward", baseline="old", candidate="new").settings["cluster"] == "ref"
    )


@pytest.mark.parametrize("fail_on", ["gap", "not-equivalent"])
def test_two_models_that_each_fail_do_not_pass_together(fail_on):
    rng = np.random.default_rng(0)
    group = rng.choice(["a", "b"], 6000)
    flags = {
        f"model_{name}": rng.random(6000) < np.where(group == "a", p, 1 - p) for name, p in (("a", 0.6), ("b", 0.4))
    }
    wide = pl.DataFrame({"mrn": range(6000), "g": group, **flags})
    options = {"groups": "g", "metrics": "selection_rate", "fail_on": fail_on}
    stacked = wide.unpivot(list(flags), index=["mrn", "g"], variable_name="model", value_name="flag")
    with pytest.raises(RealgapError, match="cannot pass on pooled runs"):
        realgap.audit(stacked, prediction="flag", **options)
    with pytest.raises(RealgapError, match="differ by more than"):
        realgap.audit(wide, prediction="model_*", **options)


def test_a_patient_whose_diagnosis_is_all_is_no_row_of_totals():
    data = noise(9, 20, 1)
    table = pl.DataFrame(
        {"g": ["A", "B"] * 9 + ["A", None], "y": data["label"] * 1, "s": data["score"], "dx": ["AML"] * 19 + ["ALL"]}
    )
    assert realgap.audit(table, label="y", groups="g", score="s").settings["n_rows"] == 20


def test_the_waves_of_a_panel_can_pass_a_gate():
    rng = np.random.default_rng(0)
    people = pl.DataFrame({"mrn": range(3000), "g": rng.choice(["a", "b"], 3000)})
    waves = pl.concat(people.with_columns(flag=rng.random(3000) < 0.5) for _ in range(3))
    result = realgap.audit(waves, groups="g", prediction="flag", metrics="selection_rate", fail_on="not-equivalent")
    assert (result.gate.passed, result.settings["cluster"]) == (True, "mrn")
