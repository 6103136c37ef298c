"""Groups, ranges and intersections."""

from typing import Any

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realgap.data.columns.groups import find_attribute, find_group
from realgap.data.load.predictions import load_predictions
from realgap.data.predictions import Attribute, Predictions
from realgap.errors import RealgapError


def load(groups: dict[str, Any], **options: Any) -> Predictions:
    zeros = np.zeros(len(next(iter(groups.values()))))
    return load_predictions(None, label=zeros, score=zeros, groups=groups, **options)


def row_groups(attribute: Attribute) -> list[str]:
    return [attribute.groups[code] for code in attribute.codes]


def test_spellings_merge_under_the_commonest() -> None:
    loaded = load({"race": ["white ", "White", "White", "None", "NA", "?", " ", "Me\u0301tis", "Métis"]}, missing="?")
    (race,) = loaded.attributes
    assert row_groups(race) == ["White"] * 3 + ["None", "NA"] + ["(missing)"] * 2 + ["Métis"] * 2
    assert race.known == (True, False, True, True, False)
    assert [note.code for note in loaded.notes] == ["merged-spellings", "unknown-words"]


def test_numbers_merge_only_when_they_are_the_same_code() -> None:
    cells = ["1", "1.0", "-2", "-10", "250.1", "250.10", "9007199254740993.0", "9007199254740992"]
    groups = load({"code": cells}).attributes[0].groups
    assert groups == ("-10", "-2", "1", "250.1", "250.10", "9007199254740992", "9007199254740993")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.data(), st.lists(st.text("aA1 .0-é", max_size=4), min_size=1, max_size=15))
def test_groups_depend_on_neither_row_order_nor_container(data: st.DataObject, cells: list[str]) -> None:
    order = data.draw(st.permutations(range(len(cells))))
    (before,) = load({"g": cells}).attributes
    (after,) = load({"g": np.array(cells)[order]}).attributes
    assert after.groups == before.groups
    assert after.codes.tolist() == before.codes[order].tolist() == [find_group(after, cells[row]) for row in order]


def test_ranges_include_their_lower_edge_and_skip_empty_ones() -> None:
    ages = ["100", "18", "17,5", "64", "NA", "65"]
    (age,) = load({"age": ages}, bins={"AGE": [0.5, 18, 65]}).attributes
    assert age.groups == ("0.5 to <18", "18 to <65", "65+", "(missing)")
    assert age.codes.tolist() == [2, 1, 0, 1, 3, 2]
    assert row_groups(load({"x": np.float32([0.7, 0.6])}, bins={"x": [0.7]}).attributes[0]) == ["0.7+", "<0.7"]


def test_intersection_and_lookups() -> None:
    groups = {"race": ["White", "Black", "Black", None], "sex": [1.0, 2.0, 1.0, 1.0]}
    attributes = load(groups, intersect=True).attributes
    both = find_attribute(attributes, "Race&Sex")
    assert (both.name, both.parts, both.known) == ("race & sex", ("race", "sex"), (True, True, True, False))
    assert row_groups(both) == ["White & 1", "Black & 2", "Black & 1", "(missing) & 1"]
    assert [find_group(both, name) for name in ("black&2.0", "White & 2")] == [1, None]
    assert find_group(attributes[1], 2.0) == 1
    with pytest.raises(RealgapError, match='Did you mean "race"'):
        find_attribute(attributes, "rase")


@pytest.mark.parametrize(
    ("groups", "options", "cause"),
    [
        ({"age": np.arange(5000) % 1001}, {}, r'1,001 different values.*bins={"age": \[EDGE, EDGE\]}'),
        ({"age": np.arange(30_000)}, {}, "30,000 different values"),
        ({"name": [f"person {row}" for row in range(30)]}, {}, "a few categories"),
        ({"age": [1, 2]}, {"bins": {"age": [65, 18]}}, "rising order"),
        ({"age": [1, 2]}, {"bins": {"age": ["old"]}}, "finite numbers"),
        ({"age": [1, 2]}, {"bins": {"aeg": [18]}}, 'No column "aeg" in the groups= columns'),
        ({"age": [1, 2]}, {"intersect": True}, "two or more"),
        ({"a": np.arange(1600) % 40, "b": np.arange(1600) // 40}, {"intersect": True}, "1,600 groups"),
    ],
)
def test_bad_groups(groups: dict[str, Any], options: dict[str, Any], cause: str) -> None:
    with pytest.raises(RealgapError, match=cause):
        load(groups, **options)
