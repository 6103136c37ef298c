"""The change in the worst group's value: by hand, on a page and by simulation."""

import numpy as np
import pytest
from scipy import stats

import realgap
from benchmarks import change_simulate as simulate
from tests.helpers import one


def compared(metrics="tpr", level=0.95, **groups):
    """Each group's positives that neither model flags, the baseline alone, the candidate alone, and both."""
    counts = np.ravel([*groups.values()])
    names = np.repeat([*groups], 4).repeat(counts)
    old, new = (np.tile(cells, len(groups)).repeat(counts) for cells in ([0, 1, 0, 1], [0, 0, 1, 1]))
    return realgap.compare(
        label=np.ones(len(names)), groups=names, baseline=old, candidate=new, metrics=metrics, confidence_level=level
    )


def test_a_group_that_is_plainly_worst_keeps_its_paired_interval():
    """That a falls by 10 points says nothing of the worst. A fifth of each tail is spent on showing so."""
    groups = {"a": (100, 100, 0, 800), "b": (500, 10, 90, 400)}
    row, own = one(compared(**groups).worst_group), one(compared(level=0.96, **groups).by_group, group="b")
    assert [row[each] for each in ("baseline_group", "baseline", "candidate_group", "candidate")] == [
        "b",
        0.41,
        "b",
        0.49,
    ]
    assert [row["conf_low"], row["estimate"], row["conf_high"]] == pytest.approx(
        [own["conf_low"], 0.08, own["conf_high"]]
    )


def test_where_the_worst_switches_the_limits_are_scipys_for_the_two_levels():
    result = compared(["tpr", "fnr", "selection_rate"], a=(100, 400, 0, 500), b=(100, 0, 500, 400))

    def exact(hits, tail):
        return stats.binomtest(hits, 1000).proportion_ci(1 - 2 * tail)

    low = exact(500, 0.0025).low - exact(400, 0.00125).high
    high = exact(500, 0.00125).high - exact(400, 0.0025).low
    caught, missed = result.worst_group.select("baseline_group", "candidate_group", "conf_low", "conf_high").rows()
    assert caught == ("b", "a", pytest.approx(low, abs=0.002), pytest.approx(high, abs=0.002))
    assert missed == ("b", "a", pytest.approx(-caught[3]), pytest.approx(-caught[2]))


def test_a_group_without_a_value_could_be_the_worst_and_an_unknown_one_is_not():
    label, groups = np.arange(1200) < 1000, np.repeat(["a", "Unknown", "c"], [800, 200, 200])
    old, new = np.arange(1200) < 400, np.arange(1200) < 700
    result = realgap.compare(label=label, groups=groups, baseline=old, candidate=new, metrics="tpr")
    row = one(result.worst_group)
    assert (row["baseline_group"], row["estimate"], row["n_groups"]) == ("a", 0.375, 2)
    assert row["conf_low"] < -0.5 < 0.875 < row["conf_high"]
    assert "a group has none" in str(result)


def test_a_withheld_group_is_the_worst_only_for_the_analyst(tmp_path):
    result = compared(Coast=(100, 50, 50, 800), Hills=(300, 40, 160, 500), Rockall=(5, 1, 0, 1))
    assert "(Rockall)" in str(result)
    result.export_tables(tmp_path)
    page = result.to_markdown()
    assert "Rockall" not in page + (tmp_path / "worst_group.csv").read_text()
    assert "among the groups shown" in page
    shown = one(result.publish()["worst_group"])
    assert (shown["baseline_group"], shown["n_groups"], shown["conf_low"] > 0.05) == ("Hills", 2, True)


@pytest.mark.parametrize("world", ["Two groups, which switch", "Two groups, the worse 0.06 better"])
def test_coverage(world):
    covered, _, excludes_0 = simulate.worst_changes(simulate.worst_worlds()[world], 40)
    assert covered >= 0.92
    assert "switch" in world or excludes_0 > 0.9
