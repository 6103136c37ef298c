"""A tolerance for each metric."""

import pytest

import realgap
from realgap import RealgapError
from tests.helpers import audit_counts, from_counts, simulated

GROUPS = {"a": (4000, 1000, 2000, 3000), "b": (3600, 900, 1890, 2610)}
METRICS = ["tpr", "fnr", "fpr"]


@pytest.mark.parametrize("given", ["tpr=0.03", " FNR = 3% ", ["tpr=0.03"], {"tpr": 0.03}, ("tpr=.03", "fnr=3e-2")])
def test_one_metric_and_its_mirror_get_their_own(given):
    result = audit_counts(GROUPS, metrics=METRICS, tolerance=given)
    assert result.gaps["tolerance"].to_list() == pytest.approx([0.03, 0.03, 0.2 * 0.2])
    assert result.gaps["verdict"].to_list() == ["inconclusive", "inconclusive", "equivalent"]
    assert result.settings["tolerance"] == {"tpr": 0.03, "fnr": 0.03}
    assert "0.03 for the false negative rate, and otherwise 5 points" in " ".join(str(result).split())


def test_a_bare_number_serves_the_others():
    result = audit_counts(GROUPS, metrics=METRICS, tolerance=["fpr=0.01", 0.1])
    assert result.gaps["tolerance"].to_list() == [0.1, 0.1, 0.01]
    assert audit_counts(GROUPS, tolerance=["0.1"]).settings["tolerance"] == 0.1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("auc=0.03", "names auc, which is not among the metrics judged"),
        ("trp=0.03", 'Did you mean "tpr"'),
        ("tpr=3", "between 0 and 1"),
        ("tpr", "takes a number"),
        ({"tpr": None}, "takes a number"),
        ("tpr=nan", "takes a number"),
        ([0.1, 0.2], "two values that name no metric"),
        (["tpr=0.1", "fnr=0.2"], "two values for tpr and fnr, which are one test"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(RealgapError, match=message):
        audit_counts(GROUPS, tolerance=given)


def test_the_command_repeats_it(cli):
    from_counts(**GROUPS).write_csv("t.csv")
    status, out, _ = cli(
        "audit t.csv --label label --group group --prediction flag --tolerance 0.2 --tolerance tpr=0.1"
    )
    assert status == 0
    assert "0.2 for the selection rate, 0.1 for the true positive rate" in " ".join(out.split())


def test_a_comparison_takes_it():
    rows = simulated()
    scores = {"baseline": rows.pop("score")[0], "candidate": simulated(1)["score"][0]}
    changes = realgap.compare(**rows, **scores, metrics=["tpr", "fpr"], tolerance={"tpr": 0.3, "fpr": 0.2}).changes
    assert set(changes.select("metric", "tolerance").rows()) == {("tpr", 0.3), ("fpr", 0.2)}
    with pytest.raises(RealgapError, match="names f1"):
        realgap.compare(**rows, **scores, tolerance="f1=0.1")
