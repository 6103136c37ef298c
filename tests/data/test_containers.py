"""The objects that Python callers really have."""

from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from realgap import RealgapError
from realgap.data.load.predictions import load_predictions

torch = pytest.importorskip("torch")

ARGUMENTS = {
    "label": np.array([1, 0, 0, 1, 1, 0]),
    "groups": np.array([1, 1, 2, 2, 3, 3]),
    "score": np.array([0.75, 0.25, 0.5, 1, 0.625, 0]),
    "weight": np.array([1.0, 2, 3, 1, 2, 3]),
}


def tensor(values):
    return torch.tensor(values, dtype=torch.float32, requires_grad=True)


CONTAINERS = {
    "n × 1": lambda values: values[:, None],
    "1 × n": lambda values: values[None],
    "pandas frame": pd.DataFrame,
    "Polars frame": lambda values: pl.DataFrame({"x": values}),
    "Arrow table": lambda values: pa.table({"x": values}),
    "index": pd.Index,
    "cells in a list": lambda values: values[:, None].tolist(),
    "cells in pandas": lambda values: pd.Series(list(values[:, None])),
    "cells in Polars": lambda values: pl.Series(values[:, None].tolist()),
    "cells of fixed width": lambda values: pl.Series(values[:, None]),
    "generator": lambda values: (value for value in values),
    "dictionary view": lambda values: dict(enumerate(values)).values(),
    "sparse": lambda values: sparse.csr_array(values[:, None]),
    "sparse series": lambda values: pd.Series(pd.arrays.SparseArray(values)),
    "masked": np.ma.array,
    "long double": lambda values: values.astype(np.longdouble),
    "tensor": tensor,
    "bfloat16": lambda values: tensor(values).bfloat16()[:, None],
    "scalar tensors": lambda values: list(tensor(values)),
    "tensors in pandas": lambda values: pd.Series(list(tensor(values).detach()), dtype=object),
    "even batches": lambda values: list(tensor(values).split(3)),
    "uneven batches": lambda values: list(tensor(values)[:, None].split(4)),
    "squeezed batches": lambda values: [batch.squeeze() for batch in tensor(values).split(5)],
    "listed batches": lambda values: [values[:2].tolist(), values[2:].tolist()],
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("roles", [*([role] for role in ARGUMENTS), list(ARGUMENTS)])
def test_one_value_per_row(container, roles):
    loaded = load_predictions(None, **ARGUMENTS | {role: CONTAINERS[container](ARGUMENTS[role]) for role in roles})
    (attribute,) = loaded.attributes
    assert loaded.label.tolist() == ARGUMENTS["label"].tolist()
    assert [attribute.groups[code] for code in attribute.codes] == list("112233")
    assert loaded.scores.tolist() == [ARGUMENTS["score"].tolist()]
    assert loaded.weight.tolist() == ARGUMENTS["weight"].tolist()


RACE, SEX = pd.Series(list("aabbcc"), name="race"), pd.Series(list("fmfmfm"), name="sex")


@pytest.mark.parametrize(
    ("groups", "names"),
    [
        ([RACE, SEX], ["race", "sex"]),
        (["race", SEX], ["race", "sex"]),
        (["race", "RACE", "sex"], ["race", "sex"]),
        ([RACE.to_numpy(), SEX.tolist()], ["group 1", "group 2"]),
        (np.c_[RACE, SEX], ["group 1", "group 2"]),
        (list(zip(RACE, SEX, strict=True)), ["group 1", "group 2"]),
    ],
)
def test_several_attributes(groups, names):
    loaded = load_predictions(pd.concat([RACE, SEX], axis=1), **ARGUMENTS | {"groups": groups})
    assert [each.name for each in loaded.attributes] == names
    assert [each.codes.tolist() for each in loaded.attributes] == [[0, 0, 1, 1, 2, 2], [0, 1] * 3]


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        (pd.cut(pd.Series([1, 2, 7, 8, 30, 40]), [0, 5, 10, 50]), ("(0, 5]", "(5, 10]", "(10, 50]")),
        (pl.Series([timedelta(days) for days in (1, 1, 2, 2, 10, 10)]), ("1", "2", "10")),
        (np.array([1, 1, 2, 2, 10, 10], "m8[D]"), ("1", "2", "10")),
        (pd.to_timedelta([12, 12, 24, 24, 48, 48], "h"), ("0.5", "1", "2")),
    ],
)
def test_ranges_and_durations_as_groups(groups, expected):
    assert load_predictions(None, **ARGUMENTS | {"groups": groups}).attributes[0].groups == expected


ODD = [
    *[set(range(6)), 0.5, object(), b"abcdef", print, {}, {"a": 1, "b": 2}, [[]] * 6, [{"a": 1}] * 6, [[1, 2]] * 5],
    *[np.ones((6, 2, 2)), np.ones((0, 6)), np.array(1.0), [np.ones((3, 2)), np.ones(3)], [np.ones((6, 2))] * 2],
    *[pd.Series([[1, 2]] * 6), pd.Series([{}] * 6), pl.Series([{"a": 1}] * 6), pd.DataFrame(), [1, [1, 2]] * 3],
]


@pytest.mark.parametrize("role", [*ARGUMENTS, "prediction", "cluster"])
@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
def test_anything_else_gets_an_error_of_ours(role, odd):
    with pytest.raises(RealgapError):
        load_predictions(None, **ARGUMENTS | {role: odd})


def test_batches_that_could_be_columns_are_refused():
    halves = [np.array([0, 1, 1]), np.array([1, 0, 1])]
    with pytest.raises(RealgapError, match="could be batches"):
        load_predictions(None, label=None, groups=halves, prediction=halves)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda scores: scores,
        lambda scores: scores[0],
        torch.from_numpy,
        lambda scores: pl.Series(scores[0]),
        lambda scores: pd.Series(scores[0], copy=False),
        lambda scores: pd.DataFrame(scores.T, copy=False),
        lambda scores: pl.DataFrame(scores.T, orient="row"),
    ],
)
def test_nothing_is_shared_with_the_caller(wrap):
    scores, weight, cluster = np.array([ARGUMENTS["score"]] * 2), ARGUMENTS["weight"].copy(), np.arange(6)
    label, groups = ARGUMENTS["label"] == 1, np.zeros(6, np.int32)
    loaded = load_predictions(None, label=label, groups=groups, score=wrap(scores), weight=weight, cluster=cluster)
    kept = (loaded.scores, loaded.weight, loaded.cluster, loaded.label, loaded.attributes[0].codes)
    assert not any(
        np.shares_memory(ours, theirs) for ours in kept for theirs in (scores, weight, cluster, label, groups)
    )


FRAME = pd.DataFrame(ARGUMENTS, index=[40, 12, 7, 33, 21, 5])
ORDER = [3, 0, 5, 1, 4, 2]


@pytest.mark.parametrize(
    ("data", "arguments"),
    [
        (FRAME, {"score": FRAME["score"].iloc[ORDER]}),
        (FRAME, {"score": FRAME[["score", "score"]].set_axis(["a", "b"], axis=1).iloc[ORDER]}),
        (FRAME, {"score": [FRAME["score"], FRAME["score"].iloc[ORDER]]}),
        (FRAME, {"groups": FRAME[["groups"]].iloc[ORDER], "label": FRAME["label"].sort_index()}),
        (FRAME, {"score": pd.Series(ARGUMENTS["score"])}),
        (FRAME.set_axis([0, 1, 2, 0, 1, 2]), {"score": pd.Series(ARGUMENTS["score"])}),
        (FRAME.set_axis([0, 1, 2, 0, 1, 2]), {"score": FRAME["score"].set_axis([0, 1, 2, 0, 1, 2])}),
        (None, {"label": FRAME["label"], "groups": FRAME["groups"].sort_index(), "score": FRAME["score"].iloc[ORDER]}),
        (dict(FRAME) | {"score": FRAME["score"].iloc[ORDER]}, {}),
    ],
)
def test_an_index_in_another_order_is_aligned(data, arguments):
    loaded = load_predictions(data, **{"label": "label", "groups": "groups", "score": "score"} | arguments)
    assert loaded.label.tolist() == ARGUMENTS["label"].tolist()
    assert loaded.attributes[0].codes.tolist() == [0, 0, 1, 1, 2, 2]
    assert loaded.scores[-1].tolist() == ARGUMENTS["score"].tolist()


@pytest.mark.parametrize(
    ("own", "other", "arguments", "cause"),
    [
        (ORDER, range(6), {}, "only counts from 0"),
        (range(6), ORDER, {}, "only counts from 0"),
        (list("aabbcc"), list("abcabc"), {}, "labels repeat"),
        (list("abcdef"), list("fedcba"), {"weight": ARGUMENTS["weight"]}, "weight could follow either"),
        (list("abcdef"), list("bcdefg"), {}, "only some of their labels"),
    ],
)
def test_an_index_that_leaves_the_match_in_doubt_is_refused(own, other, arguments, cause):
    with pytest.raises(RealgapError, match=cause):
        load_predictions(
            FRAME.set_axis(own), label="label", groups="groups", score=FRAME["score"].set_axis(other), **arguments
        )
