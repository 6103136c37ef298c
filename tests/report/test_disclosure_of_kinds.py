"""Small counts stay withheld with classes, values, numbers and several thresholds. All data is simulated."""

import re
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pytest
from scipy.special import softmax

import realgap
from tests.report.reader import exported, span, untrue


class World(NamedTuple):
    """Rows that fall into a few cells. The reader knows the large group's, and looks for the small one's."""

    columns: dict[str, list]
    """What a row of each cell holds."""
    options: dict[str, Any]
    large: list[int]
    small: list[int]
    rates: dict[str, tuple]
    """Each metric's numerator and denominator, as weights on the cells."""
    counts: list

    def audit(self, small):
        sizes = [*self.large, *small]
        columns = {name: np.repeat(2 * cells, sizes) for name, cells in self.columns.items()}
        groups = np.repeat(["large", "small"], [sum(self.large), sum(small)])
        return realgap.audit(groups=groups, **columns, **self.options)


def classes(metrics, small):
    """Each class's cases that are predicted right, and those that are taken for the next class."""
    label, predicted = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 1, 2, 2, 0])
    right, names = label == predicted, np.array(["a", "b", "c"])
    rates, counts = {"accuracy": (right, label >= 0)}, [right, ~right]
    for metric, side in {"recall": label, "precision": predicted}.items():
        for k in range(3) if metric in metrics else ():
            rates[f"{metric}[{names[k]}]"] = (right & (side == k), side == k)
            counts += [side == k, right & (side == k), ~right & (side == k)]
    columns = {"label": list(names[label]), "prediction": list(names[predicted])}
    return World(columns, {"metrics": metrics}, [90, 20, 70, 25, 60, 15], small, rates, counts)


def two_thresholds(small):
    label, band = np.indices((2, 3)).reshape(2, -1)
    rates = {f"tpr@{cut}": ((label == 1) & (band > k), label == 1) for k, cut in enumerate((0.2, 0.4))}
    rates |= {f"fpr@{cut}": ((label == 0) & (band > k), label == 0) for k, cut in enumerate((0.2, 0.4))}
    decisions = [band == 0, band == 1, band == 2, band > 0, band < 2]
    counts = [decision & outcome for decision in decisions for outcome in (label == 0, label == 1, True)]
    columns = {"label": list(label), "score": list(0.1 + band / 5)}
    options = {"threshold": [0.2, 0.4], "metrics": ["tpr", "fpr"]}
    return World(columns, options, [120, 50, 30, 25, 40, 90], small, rates, counts)


def ones(small):
    return World({"value": [0, 1]}, {}, [60, 240], small, {"mean": ([0, 1], [1, 1])}, [[1, 0], [0, 1]])


WORLDS = {
    "errors": classes(["accuracy"], [20, 1, 20, 2, 20, 0]),
    "recall": classes(["accuracy", "recall"], [30, 14, 3, 2, 25, 12]),
    "precision": classes(["precision"], [30, 2, 3, 14, 25, 12]),
    "between": two_thresholds([30, 2, 20, 15, 1, 25]),
    "zeros": ones([3, 40]),
}


def printed(row, column):
    stated = re.search(rf"\b{column} (\S+) to ([^;]+)", row.get("ranges", ""))
    if stated:
        return float(stated[1]) - 1e-12, float(stated[2]) + 1e-12
    return span(row[column], column) if row[column] else (-np.inf, np.inf)


def pinned(world, tables):
    """The small counts that are the same in all nearby cells which fit every exported figure and verdict."""
    truth = np.array(world.small)
    reach = np.arange(-2, 3, dtype=np.int16)
    near = np.stack(np.meshgrid(*(own[own >= 0] for own in truth[:, None] + reach), copy=False), -1)
    near = near.reshape(-1, len(truth))
    own_rows = [(row, 0) for row in tables["by_group"] if row["group"] == "small"]
    for row, others in own_rows + [(row, np.array(world.large)) for row in tables["overall"]]:
        top, bottom = ((near + others) @ np.array(weights, float) for weights in world.rates[row["metric"]])
        figures = {"n": (near + others).sum(axis=1), "estimate": top / np.maximum(bottom, 1e-9)}
        fits = [
            (low <= figures[name]) & (figures[name] <= high) for name in figures for low, high in [printed(row, name)]
        ]
        near = near[np.all(fits, axis=0)]
    secrets = np.array([count for count in world.counts if 0 < truth @ count < 11], int)
    assert len(secrets)
    for cells in near[abs(near - truth).sum(axis=1).argsort(kind="stable")]:
        same = secrets @ cells == secrets @ truth
        if not same.all() and not any(untrue(tables, world.audit(cells))):
            secrets = secrets[same]
    return secrets.tolist()


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_no_small_count_can_be_worked_out(world, tmp_path):
    result = world.audit(world.small)
    tables = exported(result, tmp_path)
    assert list(untrue(tables, result)) == []
    assert pinned(world, tables) == []


def test_the_reader_does_work_them_out_where_nothing_is_coarsened(tmp_path):
    world = WORLDS["zeros"]
    assert pinned(world, exported(world.audit(world.small), tmp_path, min_group_size=1)) == [[1, 0]]


def test_a_class_that_no_metric_rests_on_costs_no_digits():
    world = classes(["accuracy"], [30, 12, 2, 1, 25, 12])
    assert not world.audit(world.small).publish().is_coarsened
    assert classes(["balanced_accuracy"], world.small).audit(world.small).publish().is_coarsened


def possible_means(kind, state, folder):
    """How far apart the withheld group's means are that fit the overall and the other groups', even knowing its size.

    It is in standard deviations of a row's value.
    """
    rng = np.random.default_rng(state)
    size, scale = rng.integers(2, 11), 10.0 ** rng.integers(-7, 7)
    groups = np.repeat(["a", "b", "Rockall"], [300, 200, size])
    values = scale * (rng.lognormal(size=len(groups)) if state % 2 else rng.normal(size=len(groups)))
    truth = scale * rng.normal(size=len(groups))
    given = {"value": values} if kind == "mean" else {"label": truth, "score": truth + values, "outcome": "continuous"}
    result = realgap.audit(groups=groups, metrics=kind, **given)
    tables = exported(result, folder)
    assert list(untrue(tables, result)) == []
    others = sum(int(row["n"]) * np.array(printed(row, "estimate")) for row in tables["by_group"])
    low, high = len(groups) * np.array(printed(tables["overall"][0], "estimate")) - others[::-1]
    return (high - low) / size / (abs(values) if kind == "mae" else values).std()


@pytest.mark.parametrize(("kind", "state"), [("mean", 0), ("mae", 4)])
def test_a_withheld_groups_mean_does_not_follow_from_the_others(kind, state, tmp_path):
    assert possible_means(kind, state, tmp_path) > 0.5


def test_a_rare_class_is_not_named(tmp_path):
    rng = np.random.default_rng(0)
    label = rng.permutation(np.repeat(["flu", "cold", "kuru"], [200, 196, 4]))
    rows = {"label": label, "groups": ["a", "b"] * 200, "metrics": "recall", "tolerance": {"recall[kuru]": 0.3}}
    old, new = (np.where(rng.random(400) < 0.7, label, "cold") for _ in range(2))
    audit = realgap.audit(**rows, prediction=old, require=["recall>=0.5", "recall[kuru]>=0.5"], fail_on="gap")
    for result in (audit, realgap.compare(**rows, baseline=old, candidate=new)):
        shared = result.to_markdown() + str(exported(result, tmp_path / result.kind))
        assert "The metrics of 1 class with under 11 rows were withheld." in shared
        assert "recall for flu" in shared
        assert "kuru" not in shared
    assert "The gate on a class that is withheld FAILED." in audit.to_markdown()
    assert "recall for kuru" in audit.to_markdown(min_group_size=1)


def test_no_two_points_of_any_curves_are_a_few_rows_apart():
    rng = np.random.default_rng(0)
    group, score = np.repeat(["a", "b"], [500, 150]), rng.beta(2, 4, 650)
    options = {"threshold": [0.22, 0.41], "metrics": "net_benefit"}
    published = realgap.audit(label=rng.random(650) < score, groups=group, score=score, **options).publish()
    for name in "ab":
        decision, other = (
            {*published[table].filter(group=name)["threshold"]} for table in ("decision_curves", "curves")
        )
        assert len(decision) > 3
        below = [(score[group == name] < cut).sum() for cut in (0, 1, *decision, *other)]
        own = [(score[group == name] < cut).sum() for cut in options["threshold"]]
        assert not any(0 < abs(a - b) < 11 for a, b in combinations(below + own, 2))


def test_a_decoy_keeps_each_rows_fields_together():
    """Each field is made a function of another."""
    number, groups = np.arange(1, 125), np.repeat(["a", "b", "Rockall"], [60, 60, 4])

    def decoys(**given):
        found = [each.source.predictions for each in realgap.audit(groups=groups, **given).publish().decoys]
        assert found
        return found

    for rows in decoys(value=number, per=2 * number + number % 7):
        assert (rows.per == 2 * rows.scores[0] + rows.scores[0] % 7).all()
    for rows in decoys(label=number % 2, score=number, time=1 + number % 7, horizon=5):
        assert (rows.follow_up.time == 1 + rows.scores[0] % 7).all()
    chances = softmax(np.eye(3)[number % 3] * number[:, None] / 50, axis=1)
    for rows in decoys(label=number % 3, score=chances, metrics="log_loss"):
        assert (rows.class_scores[0].argmax(axis=0) == rows.label).all()
