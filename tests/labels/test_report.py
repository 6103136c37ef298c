"""What others see of several labels."""

import numpy as np
import polars as pl
import pytest

import realgap
from realgap.analysis.disclosure.bounds import least, most, rows_of
from realgap.report.label_exports import _folder_names
from realgap.report.plots import gaps, groups
from realgap.report.plots.labels import of_each_label
from tests.labels.cases import PAIRS, table


@pytest.fixture(scope="module")
def result():
    data = table(600, small=6).rename({"aki": "<b>aki"})
    return realgap.audit(data, **PAIRS | {"label": ["sepsis", "<b>aki"]}, threshold=0.8, metrics="tpr")


def test_a_small_group_is_in_no_output(result, tmp_path):
    assert "tiny" in str(result)
    outputs = [result.to_markdown(), result._repr_mimebundle_()["text/plain"]]
    assert all("tiny" not in each and "1 group of under 11 rows was withheld" in each for each in outputs)
    assert "<b>" not in outputs[0]
    assert outputs[0].count("Real means") + outputs[0].count("Too little evidence either way") == 2
    assert "tiny" not in result.publish()["by_group"]["group"]


def test_the_labels_decoys_agree_on_the_groups_sizes(result):
    """Otherwise one label's sizes would rule out another's decoys."""
    sepsis, aki = result.publish().labels.values()
    for ours, theirs in zip(sepsis.decoys, aki.decoys, strict=True):
        assert ours.by_group["n"].equals(theirs.by_group["n"])
    for own in (sepsis, aki):
        tiny = pl.concat(each.by_group.filter(group="tiny") for each in (own.result, *own.decoys))
        assert all(tiny[count].n_unique() > 1 for count in ("n", "n_positive", "tp", "fp", "fn", "tn"))


def test_decoys_are_corrected_in_the_whole_family(result):
    published = result.publish()
    assert min(decoy.settings["n_tests"] for decoy in published.labels["sepsis"].decoys) > 3  # which is one label's
    assert result.labels["sepsis"].publish() is published.labels["sepsis"]
    real = result.gaps.filter(pl.col("group") != "tiny")["p_adjusted"]
    for row, p in zip(rows_of(published["gaps"]), real, strict=True):
        assert least(row["p_adjusted"]) <= p <= most(row["p_adjusted"])


def test_figures_name_the_labels(result):
    (panel,) = of_each_label(gaps.forest, result.publish())
    assert [row for row in panel.rows if isinstance(row, str)] == ["sepsis", "<b>aki"] * 2
    assert {each.about[0] for each in of_each_label(groups.composition, result.publish())} == {"sepsis", "<b>aki"}
    assert _folder_names(["../a", "b"]) == ["label-a", "label-b"]
    assert _folder_names(["a/b", "A b"]) == ["label-a-b-1", "label-A-b-2"]


def test_exports_have_every_label(tmp_path):
    result = realgap.audit(table(), **PAIRS)
    result.export_tables(tmp_path)
    exported = pl.read_csv(tmp_path / "gaps.csv")
    assert exported["label"].equals(result.gaps["label"])
    assert exported["estimate"].to_numpy() == pytest.approx(result.gaps["estimate"].to_numpy())


def test_many_labels_print_an_overview_and_only_their_real_gaps():
    rng = np.random.default_rng(0)
    label, group = rng.random((2000, 11)) < 0.4, rng.integers(0, 5, 2000)
    score = 2 * label * ~((group == 4)[:, None] & (np.arange(11) == 2)) + rng.normal(size=(2000, 11))
    text = str(realgap.audit(label=label, score=score, groups=group))
    assert text.startswith("Of 44 gaps measured for 11 labels, 1 is real, for label 3.")
    assert text.count("LABEL: ") == text.count("One seed") == 1
    assert len(text.splitlines()) < 50
